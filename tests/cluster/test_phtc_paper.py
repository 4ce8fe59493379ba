from itertools import combinations
from math import exp, log

import numpy as np
import pytest
from scipy.sparse import csr_array

from organizer.cluster.phtc_paper import linkage, model
from organizer.cluster.phtc_paper.linkage import MAX_LEVELS, compute_category_relevance, merge_categories
from organizer.cluster.phtc_paper.model import DEFAULT_VIGILANCE, build_phtc_tree
from organizer.cluster.phtc_paper.params import DEFAULT_PHTC_PARAMS
from organizer.cluster.types import ClusterTree
from organizer.errors import OrganizerError
from organizer.jobs import Job
from tests.cluster.datasets import (
    build_binary_tag_matrix,
    build_features,
    compute_best_f_score,
    generate_keywords,
    get_node_path,
    list_subtree_rows,
    select_rows,
)

TOLERANCE = DEFAULT_PHTC_PARAMS.adoption_tolerance


def compute_tag_relevance(photos, x, y):
    """Compute eqs. 8 and 9 for the tag columns `x` and `y`."""
    fx, fy, fxy = photos[:, x].sum(), photos[:, y].sum(), (photos[:, x] & photos[:, y]).sum()
    return exp(-(log(max(fx, fy)) - log(fxy)) / (log(len(photos)) - log(min(fx, fy)))) if fxy else 0


def run_reference_merging(relevance, sizes, root_count):
    """Run section V-B, always merging the most relevant pair. Return the categories in each node's subtree."""
    relevance, sizes = relevance.copy(), list(sizes)
    clusters = {category: ({category}, None) for category in range(len(sizes))}
    inner_nodes = []
    while len(clusters) > root_count:
        i, j = max(combinations(clusters, 2), key=lambda pair: relevance[pair])
        score, (first, first_relevance), (second, second_relevance) = relevance[i, j], clusters[i], clusters.pop(j)
        if first_relevance and score >= first_relevance * (1 - TOLERANCE):
            children, merged_relevance = [second], first_relevance
        elif second_relevance and score >= second_relevance * (1 - TOLERANCE):
            children, merged_relevance = [first], second_relevance
        else:
            children, merged_relevance = [first, second], score
        inner_nodes += children
        clusters[i] = (first | second, merged_relevance)
        relevance[i] = relevance[:, i] = (sizes[i] * relevance[i] + sizes[j] * relevance[j]) / (sizes[i] + sizes[j])
        sizes[i] += sizes[j]
    return inner_nodes + [members for members, _ in clusters.values()]


def get_lower_triangle(matrix):
    return matrix[np.tril_indices(len(matrix), -1)].astype(np.float32)


def build_leaf_tree(parents, leaves):
    return ClusterTree(parents, leaves, np.ones(len(leaves), np.float32))


@pytest.mark.parametrize("seed", range(5))
def test_category_relevance_random_input_equals_reference(seed, monkeypatch):
    monkeypatch.setattr(linkage, "_BLOCK_SIZE", 4)
    rng = np.random.default_rng(seed)
    photos = rng.random((30, 8)) < 0.25
    key_tag_weights = rng.random((10, 8)) * (rng.random((10, 8)) < 0.4)
    tag_relevances = [[compute_tag_relevance(photos, x, y) for y in range(8)] for x in range(8)]
    pairs = [(x, y) for x in range(8) for y in range(8)]
    expected = [
        [sum(p[x] * q[y] * tag_relevances[x][y] for x, y in pairs) for q in key_tag_weights] for p in key_tag_weights
    ]  # Eq. 10

    actual = compute_category_relevance(csr_array(key_tag_weights), csr_array(photos.astype(np.float32)), Job())

    assert actual == pytest.approx(get_lower_triangle(np.array(expected)), abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_merge_categories_random_input_equals_reference(seed):
    rng = np.random.default_rng(seed)
    relevance = rng.random((25, 25)) ** 3
    relevance += relevance.T
    sizes, root_count = rng.integers(1, 9, 25).astype(float), int(rng.integers(1, 6))

    actual = list_subtree_rows(
        build_leaf_tree(*merge_categories(get_lower_triangle(relevance), sizes, root_count, TOLERANCE))
    )

    assert sorted(map(sorted, actual)) == sorted(map(sorted, run_reference_merging(relevance, sizes, root_count)))


def test_merge_categories_long_chain_stops_at_max_levels():
    relevances = 0.8 ** np.arange(200)
    tree = build_leaf_tree(
        *merge_categories(get_lower_triangle(np.minimum.outer(relevances, relevances)), np.ones(200), 1, TOLERANCE)
    )

    assert max(len(get_node_path(tree, leaf)) for leaf in tree.node_indices) == MAX_LEVELS
    assert len(set(tree.node_indices.tolist())) == 200


def test_phtc_tree_shuffled_rows_finds_same_subjects():
    keywords, subjects, _ = generate_keywords(300, 4)
    features = build_features(build_binary_tag_matrix(keywords))
    order = np.random.default_rng(1).permutation(300)

    tree, _ = build_phtc_tree(features, 0.2, root_count=4)
    shuffled, _ = build_phtc_tree(select_rows(features, order), 0.2, root_count=4)

    assert np.count_nonzero(tree.parents < 0) == 4
    assert compute_best_f_score(tree, subjects) > 0.85
    assert shuffled.node_indices.tolist() == tree.node_indices[order].tolist()


def test_phtc_tree_labels_with_equal_tags_share_category():
    keywords = [["dog"], ["dog"], ["cat", "sofa"], ["dog"], ["cat"], ["car"], []]
    seeds = np.array([0, 1, 2, -1, -1, -1, -1], np.int32)

    tree, labels = build_phtc_tree(build_features(build_binary_tag_matrix(keywords)), 0.9, seed_labels=seeds)

    assert labels.tolist() == [0, 0, 2, 0, 2, -1, -1]
    assert tree.node_indices[-1] == -1


@pytest.mark.parametrize("keywords", [[], [[]], [["dog"]], [["dog"], ["dog"]]])
def test_phtc_tree_tiny_library_assigns_tagged_photos(keywords):
    tree, _ = build_phtc_tree(build_features(build_binary_tag_matrix(keywords)), DEFAULT_VIGILANCE)
    assert tree.node_indices.tolist() == [0 if words else -1 for words in keywords]


def test_phtc_tree_above_max_categories_raises(monkeypatch):
    monkeypatch.setattr(model, "MAX_CATEGORIES", 3)
    assert len(build_phtc_tree(build_features(build_binary_tag_matrix([["a"], ["b"], ["c"]])), 0.9)[0].parents) == 3
    with pytest.raises(OrganizerError, match="lower the vigilance"):
        build_phtc_tree(build_features(build_binary_tag_matrix([["a"], ["b"], ["c"], ["d"]])), 0.9)
