"""Average linkage of the default method's clusters, on a cosine relevance."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import renumber_groups
from organizer.cluster.topics.channels import ClusterPrototypes
from organizer.cluster.topics.params import LinkageParams

_EPSILON = 1e-9


class Dendrogram(NamedTuple):
    """The sequence of merges that joins `cluster_count` clusters into one."""

    cluster_count: int
    pairs: NDArray[np.int64]  # (cluster_count - 1, 2). The merged group takes the first index of its pair.
    relevances: NDArray[np.float64]  # (cluster_count - 1,): the relevance of each pair.

    def count_merges(self, min_relevance: float) -> int:
        """Count the merges before the first one whose relevance is below `min_relevance`."""
        return int(np.append(self.relevances >= min_relevance, False).argmin())

    def apply_merges(self, merge_count: int) -> NDArray[np.int32]:
        """Return each cluster's group index after the first `merge_count` merges."""
        group_indices = np.arange(self.cluster_count)
        for target, source in self.pairs[:merge_count][::-1].tolist():
            group_indices[source] = group_indices[target]
        return renumber_groups(group_indices)

    def count_large_groups(self, cluster_sizes: NDArray[np.int64], min_size: int) -> list[int]:
        """Count the groups with at least `min_size` photos after 0, 1, 2, ... merges."""
        sizes = cluster_sizes[: self.cluster_count].tolist()
        group_counts = [sum(size >= min_size for size in sizes)]
        for target, source in self.pairs.tolist():
            removed_count = (sizes[target] >= min_size) + (sizes[source] >= min_size)
            sizes[target] += sizes[source]
            group_counts.append(group_counts[-1] - removed_count + (sizes[target] >= min_size))
        return group_counts


def link_clusters(
    prototypes: ClusterPrototypes, params: LinkageParams, is_connected: NDArray[np.bool_] | bool = False
) -> Dendrogram:
    """Merge clusters by average linkage on their relevance.

    Pairs marked in `is_connected`, of shape (cluster_count, cluster_count), get at least `params.connected_relevance`.
    """
    relevance = _subtract_baseline(_compute_relevance(prototypes), params)
    relevance = np.maximum(relevance, params.connected_relevance * is_connected)
    sizes = prototypes.sizes.astype(np.float64)
    return Dendrogram(len(sizes), *_run_linkage(relevance, sizes, params.weak_relevance, params.priority_offset))


def _compute_relevance(prototypes: ClusterPrototypes) -> NDArray[np.float64]:
    """Average each pair's IDF-weighted tag cosine and centroid cosine, weighted by the pair's channel coverage."""
    sizes, weights, centroids, tag_coverage, embedding_coverage = prototypes
    tag_priors = np.maximum(sizes @ weights / max(sizes.sum(), 1), _EPSILON)
    idf_weights = -np.log(tag_priors.clip(max=1))
    products = (weights.multiply(idf_weights) @ weights.T).toarray()
    norms = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    tag_factors, embedding_factors = (np.outer(coverage, coverage) for coverage in (tag_coverage, embedding_coverage))
    embedding_cosines = np.maximum(centroids @ centroids.T, 0)
    weighted_sums = tag_factors * products / np.outer(norms, norms) + embedding_factors * embedding_cosines
    return np.asarray(weighted_sums / np.maximum(tag_factors + embedding_factors, _EPSILON), np.float64)


def _subtract_baseline(relevance: NDArray[np.float64], params: LinkageParams) -> NDArray[np.float64]:
    """Remove the relevance common to all pairs, which is high if each photo has dozens of tags, and rescale."""
    cluster_count = len(relevance)
    if cluster_count < 2:
        return relevance
    median = float(np.median(relevance[~np.eye(cluster_count, dtype=bool)]))
    baseline = max(median - params.max_baseline_relevance, 0) / (1 - params.max_baseline_relevance)
    baseline *= min((cluster_count - 2) / (params.full_baseline_clusters - 2), 1)
    return ((relevance - baseline) / max(1 - baseline, _EPSILON)).clip(0)


@njit(cache=True, nogil=True)
def _run_linkage(
    relevance: NDArray[np.float64], sizes: NDArray[np.float64], weak_relevance: float, priority_offset: float
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the `pairs` and `relevances` of a `Dendrogram`, overwriting `relevance` and `sizes`.

    There are at most a few hundred clusters, so each step searches all pairs.
    """
    cluster_count = len(sizes)
    pairs = np.zeros((max(cluster_count - 1, 0), 2), np.int64)
    relevances = np.zeros(len(pairs))
    for step in range(len(pairs)):
        best_priority, target, source = -1.0, 0, 0
        for first in range(cluster_count):
            for second in range(first + 1, cluster_count if sizes[first] else 0):
                if sizes[second]:
                    priority = relevance[first, second] + priority_offset
                    if relevance[first, second] < weak_relevance:
                        priority /= np.sqrt(sizes[first] + sizes[second])
                    if priority > best_priority:
                        best_priority, target, source = priority, first, second
        pairs[step, 0], pairs[step, 1], relevances[step] = target, source, relevance[target, source]
        weight = sizes[target] / (sizes[target] + sizes[source])
        for other in range(cluster_count):
            mean = weight * relevance[target, other] + (1 - weight) * relevance[source, other]  # Eq. 15.
            relevance[target, other] = relevance[other, target] = mean
        sizes[target] += sizes[source]
        sizes[source] = 0
    return pairs, relevances
