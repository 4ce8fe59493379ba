import numpy as np
import pytest

from organizer.cluster.types import MAX_NAME_LENGTH, ClusterTree
from organizer.hierarchy.topic_names import compute_key_tags, list_key_tags, name_topics
from tests.cluster.datasets import build_binary_tag_matrix


def build_topic_names(nodes, parents=None, suggested=None):
    """Name a tree. `nodes` lists the photos directly in each node, each photo as space-separated tags."""
    node_indices = np.repeat(np.arange(len(nodes)), list(map(len, nodes))).astype(np.int32)
    cluster_tree = ClusterTree(
        np.array(parents or [-1] * len(nodes), np.int32), node_indices, np.ones(len(node_indices), np.float32)
    )
    tags = build_binary_tag_matrix([photo.split() for node in nodes for photo in node])
    return name_topics(
        cluster_tree, tags, suggested_tags=suggested and build_binary_tag_matrix([text.split() for text in suggested])
    )


def list_names(*arguments, **options):
    return [topic_name.name for topic_name in build_topic_names(*arguments, **options)]


def test_name_topics_uses_discriminative_tags():
    dogs, cats = build_topic_names(
        [["holiday dog"] * 9 + ["holiday dog ball"], ["holiday cat sofa"] * 7 + ["holiday cat"] * 3]
    )

    assert (dogs.name, cats.name) == ("dog", "cat, sofa")
    assert cats.name_tags == ("cat", "sofa")


def test_list_key_tags_returns_frequencies():
    tags = build_binary_tag_matrix(
        [["holiday", "dog"]] * 10 + [["holiday", "cat", "sofa"]] * 7 + [["holiday", "cat"]] * 3
    )
    cluster_tree = ClusterTree(
        np.array([-1, -1], np.int32), np.arange(20, dtype=np.int32) // 10, np.ones(20, np.float32)
    )

    assert list_key_tags(cluster_tree, tags)[1] == {"cat": 1, "holiday": 1, "sofa": pytest.approx(0.7)}


def test_name_topics_uses_at_most_three_distinct_tags():
    assert list_names([["a b c d e"] * 3, ["newyork newyorkcity lisboa lisbon"] * 3]) == ["a, b, c", "lisboa, newyork"]


def test_name_topics_joins_overlapping_character_pairs():
    nodes = [["哈尔 尔滨"] * 3, ["西红 红柿 柿炒 炒鸡 鸡蛋"] * 3, ["东京 京都"] * 5 + ["东京"] * 3]
    assert list_names(nodes) == ["哈尔滨", "西红柿炒鸡蛋", "东京, 京都"]


def test_name_topics_prefers_words_to_numbers():
    nodes = [["2365m 350 alps hut snow"] * 3, ["747"] * 8 + ["747 runway"]]
    assert list_names(nodes) == ["alps, hut, snow", "747"]


def test_name_topics_parent_uses_shared_tag():
    nodes = [[], ["animal cat"] * 5, ["animal dog"] * 5, ["car"] * 5]
    assert list_names(nodes, [-1, 0, 0, -1]) == ["animal", "cat", "dog", "car"]


def test_name_topics_without_dominant_child_gives_parent_remaining_tags():
    nodes = [[], ["egypt pyramid"] * 6, ["peru"] + ["peru titicaca"] * 5, ["car"] * 5]
    assert list_names(nodes, [-1, 0, 0, -1]) == ["pyramid, titicaca", "egypt", "peru", "car"]


def test_name_topics_parent_uses_dominant_child_tag():
    nodes = [[], ["flower"] * 10 + ["flower rose"] * 10, ["garden"] * 4, ["pink"] * 4, ["car"] * 5]
    assert list_names(nodes, [-1, 0, 0, 0, -1]) == ["flower", "rose", "garden", "pink", "car"]


def test_name_topics_mixed_parent_shares_no_tag_with_children():
    nodes = [[], *([f"{letter} {letter.upper()}{letter}x"] * 3 for letter in "abcdefghijkl")]
    topic_names = build_topic_names([*nodes, ["car"] * 5], [-1] + [0] * 12 + [-1])

    assert not any(set(child.name_tags) & set(topic_names[0].name_tags) for child in topic_names[1:])


def test_name_topics_child_omits_ancestor_tags():
    assert list_names([["dog"] * 20, ["dog puppy"] * 3], [-1, 0]) == ["dog", "puppy"]


def test_name_topics_siblings_with_equal_tags_differ():
    topic_names = list_names([["Dog"] * 3, ["dog"] * 3, ["dog"] * 3, [""] * 3, [""] * 3])
    assert len({text.casefold() for text in topic_names}) == 5
    assert all(topic_names)


def test_name_topics_long_tags_respect_length_limit():
    topic_names = list_names(
        [["x" * 80] * 3, ["x" * 80] * 3, [f"{'a' * 30} {'b' * 30} c"] * 3, [f"{'y' * 80} short"] * 3]
    )

    assert max(map(len, topic_names)) <= MAX_NAME_LENGTH
    assert len(set(topic_names)) == 4
    assert topic_names[2:] == ["a" * 30 + ", c", "short"]


def test_name_topics_suggested_tags_name_untagged_node():
    tagged, untagged = build_topic_names([["Rex"] * 3, [""] * 3], suggested=["dog", "", "", "beach", "beach", "beach"])

    assert (tagged.name, untagged.name) == ("Rex", "beach")


def test_name_topics_empty_tree_returns_no_names():
    assert (
        name_topics(
            ClusterTree(np.zeros(0, np.int32), np.full(1, -1, np.int32), np.zeros(1)), build_binary_tag_matrix([["a"]])
        )
        == []
    )


def test_compute_key_tags_returns_most_frequent_tags():
    tags = build_binary_tag_matrix([["dog", "park"], ["dog"], ["cat"]])
    assert compute_key_tags(tags, [0, 1]) == {"dog": 1, "park": 0.5}
    assert compute_key_tags(tags, []) == {}
