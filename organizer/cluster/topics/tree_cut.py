"""Selection of the clusters that become tree nodes at a given vigilance.

A cluster becomes a node if its match with its parent is below a threshold; otherwise its photos stay in the parent.
The vigilance, which is the slider's value in [0, 1], sets that threshold as a quantile of the matches.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import count_groups
from organizer.cluster.topics.params import CutParams
from organizer.cluster.topics.recursive_partition import CategoryHierarchy
from organizer.cluster.types import MIN_PHOTOS
from organizer.model.tree_arrays import count_subtree_photos


class NodeCandidates(NamedTuple):
    """The possible nodes for a set of photos: `top_count` top-level nodes, then one per cluster."""

    parents: NDArray[np.int64]  # (top_count + cluster_count,): the parent candidate, or -1.
    sizes: NDArray[np.int64]  # (top_count + cluster_count,): photos in the subtree.
    matches: NDArray[np.float64]  # (cluster_count,): infinite for a cluster that can never be a node.
    top_count: int
    vigilance_exponent: float

    def compute_threshold(self, vigilance: float) -> float:
        """Map `vigilance` to a match threshold by rank, so that every interval of the slider adds nodes."""
        sorted_matches = np.append(np.sort(self.matches[np.isfinite(self.matches)]), np.inf)
        return float(sorted_matches[round(vigilance**self.vigilance_exponent * (len(sorted_matches) - 1))])

    def compute_vigilance(self, threshold: float) -> float:
        """Invert `compute_threshold`."""
        fraction = np.count_nonzero(self.matches < threshold) / max(np.isfinite(self.matches).sum(), 1)
        return float(fraction ** (1 / self.vigilance_exponent))

    def select_nodes(self, vigilance: float) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the parent of each selected node, largest node first, and the node of each cluster, or -1.

        The second array has an extra last element of -1, so that it maps cluster -1 to node -1.
        """
        is_distinct = self.matches < self.compute_threshold(vigilance)
        selected = np.flatnonzero(np.append(self.sizes[: self.top_count], is_distinct))
        selected = selected[np.argsort(-self.sizes[selected], kind="stable")]
        nodes = np.full(len(self.parents) + 1, -1, np.int32)
        nodes[selected] = np.arange(len(selected))
        _fill_from_parents(self.parents, nodes)
        return nodes[self.parents[selected]], nodes[self.top_count :]


def build_candidates(
    hierarchy: CategoryHierarchy,
    sizes: NDArray[np.int64],
    top_nodes: NDArray[np.int32] | None,
    photo_count: int,
    params: CutParams,
) -> NodeCandidates:
    """Build the candidates for `photo_count` photos, of which each cluster's subtree holds `sizes`.

    `top_nodes` gives the top-level node of each root cluster; None means no merged top level.
    """
    top_sizes = sizes[:0] if top_nodes is None else np.bincount(top_nodes, sizes[: len(top_nodes)]).astype(np.int64)
    top_count = len(top_sizes)
    parents = np.append(np.full(top_count, -1), np.where(hierarchy.parents < 0, -1, hierarchy.parents + top_count))
    if top_nodes is not None:
        parents[top_count : top_count + len(top_nodes)] = top_nodes
    parent_sizes = np.concatenate([top_sizes, sizes, [photo_count]])[parents[top_count:]]
    # A small cluster differs from its parent by chance, so its match is shrunk toward 1.
    matches = 1 - (1 - hierarchy.matches) * sizes / (sizes + np.sqrt(photo_count) + params.smoothing_photos)
    matches[(sizes < MIN_PHOTOS) | (sizes >= params.max_parent_fraction * parent_sizes)] = np.inf
    matches[np.argsort(matches, kind="stable")[round(params.max_node_factor * np.sqrt(photo_count)) :]] = np.inf
    return NodeCandidates(parents, np.append(top_sizes, sizes), matches, top_count, params.vigilance_exponent)


def compute_auto_vigilance(hierarchy: CategoryHierarchy, params: CutParams) -> float:
    """Return the vigilance whose threshold is `params.auto_match`, clipped so that the slider can move either way."""
    sizes = count_subtree_photos(hierarchy.parents, hierarchy.cluster_indices)
    top_nodes = assign_top_nodes(hierarchy, sizes, 0.5, 0.5, params)  # Any equal pair gives Auto's top level.
    candidates = build_candidates(hierarchy, sizes, top_nodes, len(hierarchy.cluster_indices), params)
    vigilance = candidates.compute_vigilance(params.auto_match)
    return round(min(max(vigilance, params.min_auto_vigilance), params.max_auto_vigilance), 2)


def assign_top_nodes(
    hierarchy: CategoryHierarchy, sizes: NDArray[np.int64], vigilance: float, auto_vigilance: float, params: CutParams
) -> NDArray[np.int32]:
    """Return the top-level node of each root cluster. A lower `vigilance` applies more of the dendrogram's merges.

    `sizes` is the photo count of each cluster's subtree. Each residual cluster gets a node of its own.
    """
    dendrogram = hierarchy.dendrogram
    node_counts = dendrogram.count_large_groups(sizes, MIN_PHOTOS)
    max_count = node_counts[dendrogram.count_merges(params.auto_merge_relevance)]
    min_count = node_counts[dendrogram.count_merges(params.min_auto_merge_relevance)]
    auto_count = np.clip(np.sqrt(sizes[: dendrogram.cluster_count].sum()), min_count, max_count)
    auto_count = np.clip(auto_count, params.min_auto_top_nodes, params.max_auto_top_nodes)
    broadest_count = min(auto_count, params.max_broadest_top_nodes)
    finest_count = np.clip(node_counts[0], auto_count, params.max_finest_top_nodes)
    target_count = round(np.interp(vigilance, [0, auto_vigilance, 1], [broadest_count, auto_count, finest_count]))
    top_nodes = dendrogram.apply_merges(next(step for step, count in enumerate(node_counts) if count <= target_count))
    residual_count = np.count_nonzero(hierarchy.parents < 0) - len(top_nodes)
    return np.append(top_nodes, np.arange(residual_count, dtype=np.int32) + count_groups(top_nodes))


@njit(cache=True, nogil=True)
def _fill_from_parents(parents: NDArray[np.int64], nodes: NDArray[np.int32]) -> None:
    """Replace each -1 in `nodes` with the value of the candidate's parent, in place."""
    for candidate, parent in enumerate(parents):
        if nodes[candidate] < 0:
            nodes[candidate] = nodes[parent]
