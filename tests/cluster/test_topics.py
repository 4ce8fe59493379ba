from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from organizer.cluster.topics.model import cut_tree, fit_topic_model
from organizer.errors import Cancelled
from organizer.jobs import Job
from tests.cluster.datasets import (
    build_auto_tree,
    build_binary_tag_matrix,
    build_features,
    compute_best_f_score,
    find_limit_violations,
    generate_embeddings,
    generate_keywords,
    get_top_nodes,
    list_subtree_rows,
    select_rows,
)

KEYWORDS, SUBJECTS, SUBTOPICS = generate_keywords(1800, 12)
FEATURES = build_features(build_binary_tag_matrix(KEYWORDS))
VIGILANCES = np.linspace(0, 1, 11)


@pytest.fixture(scope="module")
def model():
    return fit_topic_model(FEATURES)


@pytest.mark.parametrize(("photo_count", "subject_count"), [(50, 3), (500, 2), (500, 10), (3000, 20)])
def test_cut_tree_synthetic_subjects_become_top_nodes(photo_count, subject_count):
    keywords, classes, _ = generate_keywords(photo_count, subject_count, seed=photo_count)
    tree = build_auto_tree(build_features(build_binary_tag_matrix(keywords)))

    assert compute_best_f_score(tree, classes, top_only=True) > 0.9
    assert np.mean(tree.node_indices < 0) < 0.05


def test_cut_tree_synthetic_subtopics_become_inner_nodes(model):
    assert compute_best_f_score(cut_tree(model, model.auto_vigilance), SUBTOPICS) > 0.75


def test_cut_tree_higher_vigilance_adds_nodes_within_limits(model):
    trees = [cut_tree(model, vigilance) for vigilance in VIGILANCES]
    node_counts = [len(tree.parents) for tree in trees]

    assert all(broader < finer for broader, finer in pairwise(node_counts))
    assert node_counts[0] <= 6
    assert not any(map(find_limit_violations, trees))
    assert all(np.array_equal(tree.node_indices < 0, trees[0].node_indices < 0) for tree in trees)


def test_cut_tree_siblings_are_in_descending_size(model):
    tree = cut_tree(model, 0.7)
    sizes = np.array(list(map(len, list_subtree_rows(tree))))
    assert all((np.diff(sizes[tree.parents == parent]) <= 0).all() for parent in set(tree.parents.tolist()))


def test_cut_tree_photos_with_subject_tag_have_higher_typicality(model):
    typicality = cut_tree(model, model.auto_vigilance).typicality
    has_subject_tag = np.array([f"s{subject}." in words for subject, words in zip(SUBJECTS, KEYWORDS, strict=True)])

    assert 0 <= typicality.min() <= typicality.max() <= 1
    assert typicality[has_subject_tag].mean() > typicality[~has_subject_tag].mean() + 0.1


def test_topic_model_shuffled_rows_gives_same_tree():
    features = FEATURES._replace(embeddings=generate_embeddings(SUBTOPICS))
    order = np.random.default_rng(1).permutation(len(KEYWORDS))

    tree, shuffled = build_auto_tree(features), build_auto_tree(select_rows(features, order))

    assert shuffled.parents.tolist() == tree.parents.tolist()
    assert shuffled.node_indices.tolist() == tree.node_indices[order].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_topic_model_one_percent_more_photos_keeps_top_level(model, seed):
    is_retained = np.random.default_rng(seed).random(len(KEYWORDS)) > 0.01
    full_top_nodes = get_top_nodes(cut_tree(model, model.auto_vigilance))[is_retained]
    assert (
        adjusted_rand_score(get_top_nodes(build_auto_tree(select_rows(FEATURES, is_retained))), full_top_nodes) > 0.95
    )


def test_cut_tree_row_subset_is_partitioned_by_subject(model):
    rows = np.flatnonzero(SUBJECTS < 3)[::5].astype(np.int32)
    tree = cut_tree(model, model.auto_vigilance, rows=rows)

    assert set(np.flatnonzero(tree.node_indices >= 0)) <= set(rows)
    assert adjusted_rand_score(get_top_nodes(tree)[rows], SUBJECTS[rows]) > 0.85
    assert not find_limit_violations(tree)


def test_cut_tree_single_subject_is_partitioned_by_subtopic(model):
    rows = np.flatnonzero(SUBJECTS == 0).astype(np.int32)
    trees = [cut_tree(model, vigilance, rows=rows, max_depth=2) for vigilance in VIGILANCES]
    node_counts = [len(tree.parents) for tree in trees]

    assert node_counts[0] == 0
    assert node_counts == sorted(node_counts)
    assert adjusted_rand_score(get_top_nodes(trees[6])[rows], SUBTOPICS[rows]) > 0.5
    assert not any(find_limit_violations(tree, 2) for tree in trees)


def test_topic_model_common_independent_tags_are_ignored():
    rng = np.random.default_rng(0)
    probabilities = {"outdoor": 0.8, "Anna": 0.6, "color": 0.5} | {
        f"auto{number}": 0.5 / (1 + number / 20) for number in range(200)
    }
    keywords = [
        words + [word for word, probability in probabilities.items() if rng.random() < probability]
        for words in KEYWORDS
    ]
    assert (
        compute_best_f_score(
            build_auto_tree(build_features(build_binary_tag_matrix(keywords))), SUBJECTS, top_only=True
        )
        > 0.85
    )


def test_topic_model_hundreds_of_unrelated_tags_gives_one_node_each():
    events = np.arange(2400) // 4
    tree = build_auto_tree(build_features(build_binary_tag_matrix([[f"event{event}"] for event in events])))

    assert compute_best_f_score(tree, events) == 1
    assert not find_limit_violations(tree)


@pytest.mark.parametrize(
    ("keywords", "node_count"),
    [
        ([], 0),
        ([["dog"]], 0),
        ([[]] * 40, 0),
        ([[f"tag{row}"] for row in range(40)], 0),
        ([["dog"]] * 40, 1),
        ([["dog"]] * 3 + [["cat"]] * 3, 2),
    ],
)
@pytest.mark.parametrize("embedding_value", [None, 0, 1])
def test_topic_model_degenerate_library_gives_expected_node_count(keywords, node_count, embedding_value):
    vectors = None if embedding_value is None else np.full((len(keywords), 16), embedding_value / 4, np.float16)
    model = fit_topic_model(build_features(build_binary_tag_matrix(keywords), vectors))
    for vigilance in 0, model.auto_vigilance, 1:
        assert len(cut_tree(model, vigilance).parents) == node_count
        assert len(cut_tree(model, vigilance, rows=np.zeros(0, np.int32)).parents) == 0


@pytest.mark.parametrize(("photo_count", "subject_count"), [(18, 3), (60, 5), (3000, 15)])
def test_topic_model_embeddings_only_finds_subjects(photo_count, subject_count):
    classes = np.arange(photo_count) % subject_count
    tree = build_auto_tree(build_features(build_binary_tag_matrix([[]] * photo_count), generate_embeddings(classes)))
    assert compute_best_f_score(tree, classes, top_only=True) > 0.95


def test_topic_model_two_broad_embedding_classes_gives_two_top_nodes():
    rng = np.random.default_rng(0)
    classes = (np.arange(400) % 4 == 0).astype(int)
    # Each class varies continuously in its own 12-dimensional subspace.
    variation_axes = rng.standard_normal((2, 12, 96))[classes]
    vectors = generate_embeddings(classes, noise=0.3) + 0.012 * np.einsum(
        "ij,ijk->ik", rng.standard_normal((400, 12)), variation_axes
    )
    tree = build_auto_tree(build_features(build_binary_tag_matrix([[]] * 400), vectors.astype(np.float16)))
    assert compute_best_f_score(tree, classes, top_only=True) > 0.95


def test_topic_model_tag_on_half_of_small_library_becomes_subject():
    rng = np.random.default_rng(0)
    classes = np.repeat(np.arange(5), [108, 30, 27, 25, 10])
    keywords = [[f"s{group}.", *(f"c{number}." for number in rng.integers(30, size=3))] for group in classes]
    assert (
        compute_best_f_score(build_auto_tree(build_features(build_binary_tag_matrix(keywords))), classes, top_only=True)
        > 0.95
    )


def test_topic_model_above_max_tag_pairs_assigns_all_photos():
    keywords, classes, _ = generate_keywords(4000, 8)
    rng = np.random.default_rng(0)
    for words, subject in zip(keywords, classes, strict=True):
        words += [f"any{number}" for number in rng.integers(1500, size=110)]
        words += [f"own{subject}.{number}" for number in rng.integers(100, size=10)]
    tree = build_auto_tree(build_features(build_binary_tag_matrix(keywords)))

    assert compute_best_f_score(tree, classes, top_only=True) > 0.9
    assert tree.node_indices.min() >= 0


def test_topic_model_photos_missing_one_channel_join_their_subject():
    group = np.arange(len(KEYWORDS)) % 3
    tags = build_binary_tag_matrix(
        [[] if untagged else words for words, untagged in zip(KEYWORDS, group == 0, strict=True)]
    )
    embeddings = generate_embeddings(SUBJECTS) * (group != 1)[:, None]
    assert compute_best_f_score(build_auto_tree(build_features(tags, embeddings)), SUBJECTS, top_only=True) > 0.95


def test_topic_model_embeddings_independent_of_tags_keep_f_score(model):
    colors = np.random.default_rng(5).integers(6, size=len(KEYWORDS))
    tree = build_auto_tree(FEATURES._replace(embeddings=generate_embeddings(colors)))
    tag_only_tree = cut_tree(model, model.auto_vigilance)
    assert (
        compute_best_f_score(tree, SUBJECTS, top_only=True)
        > compute_best_f_score(tag_only_tree, SUBJECTS, top_only=True) - 0.02
    )


def test_fit_topic_model_cancelled_job_raises():
    job = Job(lambda _: job.cancel())
    with pytest.raises(Cancelled):
        fit_topic_model(FEATURES, job)
