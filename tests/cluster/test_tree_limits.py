import numpy as np
import pytest

from organizer.cluster.tree_limits import enforce_tree_limits
from organizer.cluster.types import MAX_BRANCHES, ClusterTree
from organizer.model.tree_arrays import count_subtree_photos
from tests.cluster.datasets import find_limit_violations, list_subtree_rows


def build_tree(parents, node_indices):
    return ClusterTree(
        np.array(parents, np.int32), np.array(node_indices, np.int32), np.ones(len(node_indices), np.float32)
    )


def generate_tree(seed):
    """Generate a random tree, from very deep to very wide."""
    rng = np.random.default_rng(seed)
    node_count, bias = int(rng.integers(1, 150)), rng.choice([0.05, 1, 20])
    parents = [int((node + 1) * rng.random() ** bias) - 1 for node in range(node_count)]
    return build_tree(parents, rng.integers(-1, node_count, int(rng.integers(0, 800))))


@pytest.mark.parametrize("seed", range(60))
def test_enforce_tree_limits_random_tree_is_valid_and_idempotent(seed):
    tree, max_depth = generate_tree(seed), 1 + seed % 4

    limited_tree = enforce_tree_limits(tree, max_depth)

    assert not find_limit_violations(limited_tree, max_depth)
    assert list_subtree_rows(enforce_tree_limits(limited_tree, max_depth)) == list_subtree_rows(limited_tree)
    assert count_subtree_photos(tree.parents, tree.node_indices).tolist() == list(map(len, list_subtree_rows(tree)))
    retained_subtrees = [
        rows
        for rows, parent in zip(list_subtree_rows(tree), tree.parents, strict=True)
        if parent < 0 and len(rows) >= 3
    ]
    assert set(np.flatnonzero(limited_tree.node_indices >= 0).tolist()) == set().union(*retained_subtrees)


def test_enforce_tree_limits_small_node_merges_into_parent():
    limited_tree = enforce_tree_limits(build_tree([-1, 0, 0, -1], [1, 1, 1, 2, 2, 3]))
    assert (limited_tree.parents.tolist(), limited_tree.node_indices.tolist()) == ([-1, 0], [1, 1, 1, 0, 0, -1])
    assert limited_tree.typicality[-1] == 0


def test_enforce_tree_limits_excess_siblings_groups_smallest():
    sibling_count = MAX_BRANCHES + 2
    limited_tree = enforce_tree_limits(
        build_tree([-1] * sibling_count, np.repeat(np.arange(sibling_count), np.arange(sibling_count, 0, -1) + 2))
    )

    assert np.count_nonzero(limited_tree.parents < 0) == MAX_BRANCHES
    assert count_subtree_photos(limited_tree.parents, limited_tree.node_indices).tolist()[MAX_BRANCHES - 1 :] == [
        12,
        3,
        4,
        5,
    ]


def test_enforce_tree_limits_thousands_of_siblings_retains_all():
    limited_tree = enforce_tree_limits(build_tree([-1] * 2000, np.arange(6000) // 3))
    assert not find_limit_violations(limited_tree)
    assert len(set(limited_tree.node_indices.tolist())) == 2000
