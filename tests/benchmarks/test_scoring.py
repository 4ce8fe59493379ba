from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage, to_tree

from benchmarks.datasets import Dataset, DatasetItem
from benchmarks.quality.tree_scores import score_tree
from benchmarks.scoring import Clustering, compute_folder_f, compute_label_f
from organizer.model.photos import Photo, PhotoTable
from organizer.model.tree import Folder, Tree


@pytest.mark.parametrize("method", ["single", "ward"])
def test_folder_f_of_linkage_equals_exhaustive_search(method):
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 4, 80)
    merges = linkage(np.eye(4)[classes] + rng.normal(0, 0.4, (80, 4)), method)
    nodes = [classes[node.pre_order()] for node in to_tree(merges, rd=True)[1]]
    best_scores = [max(2 * sum(node == c) / (len(node) + sum(classes == c)) for node in nodes) for c in range(4)]
    expected = np.array(best_scores)[classes].mean()
    assert compute_folder_f(Clustering.from_linkage(merges), classes) == pytest.approx(expected)


def test_label_f_excludes_examples_and_weights_by_class_size():
    score = compute_label_f([{0, 1, 2}, {4}], [{0, 1, 2, 3}, {4, 5}], examples={0, 4})
    assert score == pytest.approx((3 * 0.8 + 1 * 0) / 4)


def test_score_tree_handmade_tree_matches_manual_scores():
    classes = ["dog"] * 4 + ["cat"] * 4 + ["car"] * 4
    items = {f"{row:02}.jpg": DatasetItem((name,), name) for row, name in enumerate(classes)}
    table = PhotoTable.from_photos([Photo(path, row) for row, path in enumerate(items)])

    def create_node(name, rows, *children, kind="topic"):
        return Folder(name, name, kind, {}, np.int32(rows), children, table)

    roots = (
        create_node("Animals", [], create_node("Dogs", [0, 1, 2, 3]), create_node("Cars", [4, 5, 6, 7])),
        create_node("Other", [8, 9]),
        create_node("Unsorted", [10, 11], kind="unsorted"),
    )
    tree = Tree(roots, 0.5, table, np.zeros(12, bool), np.zeros(12, np.float32))
    scores = score_tree(tree, Dataset(Path(), items, {"animals": {"names": ["animal"], "classes": ["dog", "cat"]}}))

    assert scores.pop("shape") == ["too small"]
    assert scores == pytest.approx(
        {
            "folder_f": (1 + 1 + 2 / 3) / 3,
            "named": 1 / 3,
            "true_names": 1 / 2,
            "false_names": 1 / 3,
            "group_f": 1,
            "group_named": 1,
            "top_purity": 1,
            "unsorted": 2 / 12,
            "catch_all": 4 / 12,
            "node_count": 4,
            "top_level_count": 3,
        }
    )
