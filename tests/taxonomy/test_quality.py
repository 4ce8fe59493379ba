"""Quality floors of the topic tree on real tags and photos."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.datasets import read_groups, read_items
from benchmarks.scoring import compute_folder_f
from organizer.cluster.topics.model import fit_topic_model
from organizer.features.zero_shot_tags import classify_embeddings
from organizer.jobs import Job
from organizer.tags.matrix import TagTable
from organizer.taxonomy.builder import build_taxonomy
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.params import AUTO_VIGILANCE
from organizer.taxonomy.topic_tree import build_topic_tree
from organizer.taxonomy.tree_cut import cut_topic_tree
from tests.cluster.datasets import build_features, find_limit_violations, get_top_nodes, load_dataset, select_rows
from tests.evaluation_data import DATA_DIRECTORY, requires_evaluation_data
from tests.extraction import embed_photos
from tests.taxonomy.topic_builders import build_photos, build_topics, map_rows_by_path

pytestmark = requires_evaluation_data

FLOORS = {"mirflickr-8": 0.58, "landmarks": 0.88, "hashtags": 0.87, "nuswide-tags": 0.82}  # Of folder_f.


def fit_topics(tags, rows=slice(None)):
    features = select_rows(build_features(tags), rows)
    tags = TagTable(tags.names, features.tags, tags.columns_by_key)
    evidence = collect_evidence(build_taxonomy(tags), tags)
    return build_topic_tree(fit_topic_model(features).hierarchy, evidence, tags, Job())


@cache
def fit_dataset_topics(name):
    return fit_topics(load_dataset(name)[0])


def compute_group_f(topics, class_names, dataset_name, group, node_name):
    """Return the F1 of the largest node called `node_name` against the photos of the data set's `group`."""
    groups = read_groups(DATA_DIRECTORY, dataset_name)[0]
    expected = set(np.flatnonzero(np.isin(class_names, groups[group]["classes"])).tolist())
    rows = max((rows for path, rows in map_rows_by_path(topics).items() if path.split(" > ")[-1] == node_name), key=len)
    return 2 * len(rows & expected) / (len(rows) + len(expected))


@pytest.mark.parametrize("name", FLOORS)
def test_auto_tree_real_tags_meets_f_score_floors(name):
    tree, _ = cut_topic_tree(fit_dataset_topics(name), AUTO_VIGILANCE)

    assert compute_folder_f(tree, load_dataset(name)[1]) >= FLOORS[name]
    assert np.mean(tree.node_indices < 0) <= 0.1


@pytest.mark.parametrize(
    ("name", "group", "node_name", "floor"),
    [
        ("nuswide-tags", "animals", "Animals", 0.88),
        ("nuswide-tags", "vehicles", "Vehicles", 0.88),
        ("landmarks", "italy", "Italy", 0.88),
        ("landmarks", "china", "China", 0.95),
    ],
)
def test_auto_tree_real_tags_has_named_groups(name, group, node_name, floor):
    _, classes, class_names = load_dataset(name)
    assert compute_group_f(fit_dataset_topics(name), np.array(class_names)[classes], name, group, node_name) >= floor


@pytest.mark.usefixtures("embedding_model")
def test_auto_tree_untagged_photos_has_named_groups():
    items = read_items(DATA_DIRECTORY, "taxonomy")[::12]
    embeddings = embed_photos([item.image_path for item in items])
    probabilities = classify_embeddings(embeddings, np.arange(len(items)), Job())
    topics = build_topics(build_photos([""] * len(items)), probabilities, embeddings)

    for group in ("animals", "dogs", "cats", "vehicles"):
        assert compute_group_f(topics, [item.class_name for item in items], "taxonomy", group, group.title()) >= 0.9


@pytest.mark.parametrize("name", FLOORS)
def test_cut_topic_tree_real_tags_adds_nodes_within_limits(name):
    trees = [cut_topic_tree(fit_dataset_topics(name), vigilance)[0] for vigilance in np.linspace(0, 1, 6)]

    assert not any(map(find_limit_violations, trees))
    assert np.count_nonzero(trees[0].parents < 0) <= 13
    assert all(len(broader.parents) < len(finer.parents) for broader, finer in pairwise(trees))


@pytest.mark.parametrize("name", ["mirflickr-8", "landmarks", "nuswide-tags"])
def test_auto_tree_one_percent_more_photos_keeps_top_level(name):
    full_top_nodes = get_top_nodes(cut_topic_tree(fit_dataset_topics(name), AUTO_VIGILANCE)[0])
    scores = []
    for seed in range(3):
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(full_top_nodes)) > 0.01)
        tree, _ = cut_topic_tree(fit_topics(load_dataset(name)[0], rows), AUTO_VIGILANCE)
        scores.append(adjusted_rand_score(get_top_nodes(tree), full_top_nodes[rows]))
    assert np.mean(scores) >= 0.85


def test_topic_tree_does_not_depend_on_row_order():
    order = np.random.default_rng(0).permutation(len(load_dataset("mirflickr-8")[1]))
    expected = map_rows_by_path(fit_dataset_topics("mirflickr-8"), 1)
    shuffled = map_rows_by_path(fit_topics(load_dataset("mirflickr-8")[0], order), 1)
    assert {path: set(order[list(rows)].tolist()) for path, rows in shuffled.items()} == expected
