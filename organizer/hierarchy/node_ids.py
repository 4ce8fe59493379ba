"""Topic IDs that are stable across trees, by matching nodes on their shared photos."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.types import ClusterTree
from organizer.model.photos import PhotoTable
from organizer.model.tree import Tree
from organizer.model.tree_arrays import build_tree_arrays, count_subtree_photos, map_row_values

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MIN_MATCH_F1 = 0.4
_MAX_ANCESTOR_COUNT = 8  # Per photo. Trees of the method "phtc-paper" are hundreds of levels deep.


def assign_topic_ids(
    cluster_tree: ClusterTree, is_topic: Sequence[bool], table: PhotoTable, previous_tree: Tree | None
) -> list[str | None]:
    """Return for each node the ID of its match in `previous_tree`, or else a new ID; None where not `is_topic`."""
    prefix = os.urandom(4).hex()
    ids = [f"topic-{prefix}-{node}" if needs_id else None for node, needs_id in enumerate(is_topic)]
    if not previous_tree or not previous_tree.folders or not ids:
        return ids
    previous = build_tree_arrays(previous_tree)
    old_nodes, new_nodes = map_row_values(table, previous.node_indices, previous_tree.table), cluster_tree.node_indices
    rows = np.flatnonzero((old_nodes >= 0) & (new_nodes >= 0))
    direct_overlap = csr_array(
        (np.ones(len(rows), np.float32), (old_nodes[rows], new_nodes[rows])), (len(previous.parents), len(ids))
    )
    old_ancestors, new_ancestors = map(_build_ancestor_matrix, (previous.parents, cluster_tree.parents))
    overlap = (old_ancestors.T @ direct_overlap @ new_ancestors).tocoo()
    old_sizes = count_subtree_photos(previous.parents, old_nodes)
    new_sizes = count_subtree_photos(cluster_tree.parents, new_nodes)
    f1_scores = 2 * overlap.data / (old_sizes[overlap.row] + new_sizes[overlap.col])
    candidates = np.flatnonzero(f1_scores >= _MIN_MATCH_F1)
    candidates = candidates[np.lexsort((overlap.col[candidates], overlap.row[candidates], -f1_scores[candidates]))]
    unmatched_old = {index for index, node in enumerate(previous.nodes) if node.kind == "topic"}
    unmatched_new = {index for index, needs_id in enumerate(is_topic) if needs_id}
    for old_node, new_node in zip(overlap.row[candidates].tolist(), overlap.col[candidates].tolist(), strict=True):
        if old_node in unmatched_old and new_node in unmatched_new:
            unmatched_old.remove(old_node)
            unmatched_new.remove(new_node)
            ids[new_node] = previous.nodes[old_node].id
    return ids


def _build_ancestor_matrix(parents: NDArray[np.int32]) -> csr_array:
    """Return a (node_count, node_count) matrix whose row has a 1 for the node itself and for each ancestor."""
    nodes: NDArray[np.int32] = np.arange(len(parents), dtype=np.int32)
    ancestors = nodes
    pairs = []
    for _ in range(_MAX_ANCESTOR_COUNT):
        pairs.append((nodes, ancestors))
        has_parent = parents[ancestors] >= 0
        nodes, ancestors = nodes[has_parent], parents[ancestors[has_parent]]
    rows, columns = np.concatenate(pairs, axis=1)
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(parents), len(parents)))
