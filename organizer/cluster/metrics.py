"""Quality metrics of a tree against known classes: those of Meng and Tan 2012 (section VI-A), and NMI."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import entr

from organizer.cluster.sparse_ops import build_membership, count_groups, get_entry_rows, keep_top_k

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import NDArray
    from scipy.sparse import csr_array

    Doubles = NDArray[np.float64]

METRIC_NAMES = (
    "average_precision",
    "f_score",
    "cluster_entropy",
    "class_entropy",
    "max_cluster_entropy",
    "max_class_entropy",
    "nmi",
)
_KEY_TAG_COUNT = 5  # Part of the entropies' definition.


def evaluate_tree(
    parents: NDArray[np.int32], node_indices: NDArray[np.int32], classes: NDArray[np.int32], tags: csr_array
) -> dict[str, float]:
    """Compute `METRIC_NAMES` for the tree given by `parents` and `node_indices`, as in `ClusterTree`.

    `classes` is (photo_count,), with -1 for an unknown class, and `tags` is (photo_count, tag_count).

    Every node counts once, with all photos of its subtree. Precision and F-score are those of its most frequent class.
    Its cluster entropy (eq. 16) is that of the counts of its five key tags, in nats; its class entropy (eq. 17) is the
    mean entropy of those tags over the nodes when the tree is cut at its depth. NMI is that of the top level, where the
    photos without a node are one more group. A metric with nothing to average is 0.
    """
    has_class = classes >= 0
    class_indicators = build_membership(classes, count_groups(classes)).T.tocsr()
    class_sizes = np.bincount(classes[has_class])
    tag_indicators = (tags > 0).astype(np.float64)
    precisions, f_scores, cluster_entropies, class_entropies = ([np.empty(0)] for _ in range(4))
    top_nodes = node_indices
    for level_nodes, cut_indices in _iterate_cuts(parents, node_indices):
        membership = build_membership(np.where(cut_indices >= 0, cut_indices, len(parents)), len(parents) + 1)
        precision, f_score = _compute_class_metrics((membership @ class_indicators)[level_nodes], class_sizes)
        cluster_entropy, class_entropy = _compute_tag_entropies(membership @ tag_indicators, level_nodes)
        precisions.append(precision)
        f_scores.append(f_score)
        cluster_entropies.append(cluster_entropy)
        class_entropies.append(class_entropy)
        top_nodes = cut_indices
    node_metrics = [np.concatenate(values) for values in (precisions, f_scores, cluster_entropies, class_entropies)]
    means = [values.mean() if len(values) else 0 for values in node_metrics]
    maxima = [values.max(initial=0) for values in node_metrics[2:]]
    top_nmi = compute_nmi(top_nodes[has_class], classes[has_class])
    return dict(zip(METRIC_NAMES, map(float, [*means, *maxima, top_nmi]), strict=True))


def compute_nmi(first: NDArray[np.int32], second: NDArray[np.int32]) -> float:
    """Divide the mutual information of the labelings `first` and `second` by the geometric mean of their entropies.

    This is eq. 18 of Xia, Xiang and Zou 2015. The result is 0 if either labeling is constant.
    """
    first_entropy, second_entropy, joint_entropy = (
        entr(np.unique(labeling, return_counts=True)[1] / len(labeling)).sum()
        for labeling in (first, second, (first.astype(np.int64) << 32) + second)
    )
    information = max(first_entropy + second_entropy - joint_entropy, 0)
    return float(information / np.sqrt(first_entropy * second_entropy)) if first_entropy and second_entropy else 0.0


def _iterate_cuts(
    parents: NDArray[np.int32], node_indices: NDArray[np.int32]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int32]]]:
    """Yield, from the deepest level up, the level's nodes and each photo's node in the tree cut at that level."""
    depths = np.zeros(len(parents) + 1, np.int32)  # The extra last element is the depth of index -1.
    for node, parent in enumerate(parents.tolist()):
        depths[node] = depths[parent] + 1
    for depth in range(depths.max(), 0, -1):
        yield np.flatnonzero(depths == depth), node_indices
        node_indices = np.where(depths[node_indices] == depth, parents[node_indices], node_indices)


def _compute_class_metrics(class_counts: csr_array, class_sizes: NDArray[np.intp]) -> tuple[Doubles, Doubles]:
    """Compute precision and F-score for each non-empty row of `class_counts`, of shape (node_count, class_count)."""
    majority = keep_top_k(class_counts, 1)
    true_positives, totals = majority.data.astype(np.float64), class_counts.sum(axis=1)[get_entry_rows(majority)]
    return true_positives / totals, 2 * true_positives / (totals + class_sizes[majority.indices])


def _compute_tag_entropies(tag_counts: csr_array, level_nodes: NDArray[np.intp]) -> tuple[Doubles, Doubles]:
    """Compute cluster and class entropy for each of `level_nodes` with a non-empty row in `tag_counts`."""
    key_tags = keep_top_k(tag_counts[level_nodes], _KEY_TAG_COUNT)
    nodes = np.unique(get_entry_rows(key_tags), return_inverse=True)[1]
    tag_entropies = _compute_group_entropies(tag_counts.indices, tag_counts.data)
    class_entropies = np.bincount(nodes, tag_entropies[key_tags.indices]) / np.bincount(nodes)
    return _compute_group_entropies(nodes, key_tags.data), class_entropies


def _compute_group_entropies(group_indices: NDArray[np.intp], counts: Doubles) -> Doubles:
    """Compute the entropy, in nats, of the `counts` within each group."""
    probabilities = counts / np.bincount(group_indices, counts)[group_indices]
    return np.bincount(group_indices, entr(probabilities)).astype(np.float64)
