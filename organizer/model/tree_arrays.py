"""Array forms of a tree, and mappings between the rows and nodes of two trees."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder, Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray


class TreeArrays(NamedTuple):
    """A tree as arrays."""

    nodes: list[Folder]  # Parents first.
    parents: NDArray[np.int32]  # Shape (node_count,); -1 for a top-level node.
    node_indices: NDArray[np.int32]  # Shape (photo_count,): the node that directly contains the photo, or -1.


def find_matching_node(node: Folder, tree: Tree) -> Folder | None:
    """Return the node of `tree` with the ID of `node`, or else the one whose photos overlap it best."""
    if node_path := tree.find_node_path(node.id):
        return node_path[-1]
    arrays = build_tree_arrays(tree)
    rows = PhotoSet(node.table, node.get_subtree_rows()).map_rows(tree.table)
    sizes = count_subtree_photos(arrays.parents, arrays.node_indices)
    index, _ = match_nodes(arrays.parents, sizes, arrays.node_indices[rows], len(rows), len(rows))
    return None if index is None else arrays.nodes[index]


def match_nodes(
    parents: NDArray[np.int32], sizes: NDArray[np.int64], sample_nodes: NDArray[np.int32], sample_size: int, size: int
) -> tuple[int | None, float]:
    """Return the first node whose subtree best matches a set of `size` photos, and its F1 score; None if none overlaps.

    `sizes` has each subtree's photo count. `sample_nodes` has the nodes of those of `sample_size` photos, sampled from
    the set, that the tree contains.
    """
    hit_counts = count_subtree_photos(parents, sample_nodes)
    if not hit_counts.any():
        return None, 0
    scores = 2 * np.minimum(hit_counts / sample_size * size, sizes) / (size + sizes)
    return int(scores.argmax()), float(scores.max())


def count_subtree_photos(parents: NDArray[np.int32], node_indices: NDArray[np.int32]) -> NDArray[np.int64]:
    """Count the photos in each node's subtree. The arguments are as in `TreeArrays`: a parent precedes its children."""
    sizes = np.bincount(node_indices + 1, minlength=len(parents) + 1).tolist()  # Element 0 absorbs index -1.
    for node, parent in zip(range(len(parents), 0, -1), parents[::-1].tolist(), strict=True):
        sizes[parent + 1] += sizes[node]
    return np.array(sizes[1:], np.int64)


def build_tree_arrays(tree: Tree) -> TreeArrays:
    nodes, parents = list(tree.folders), [-1] * len(tree.folders)
    for index, node in enumerate(nodes):
        nodes += node.folders
        parents += [index] * len(node.folders)
    node_indices = np.full(len(tree.table), -1, np.int32)
    if nodes:
        rows = [node.rows for node in nodes]
        node_indices[np.concatenate(rows)] = np.repeat(np.arange(len(nodes), dtype=np.int32), list(map(len, rows)))
    return TreeArrays(nodes, np.array(parents, np.int32), node_indices)


def map_row_values(table: PhotoTable, values: NDArray[np.int32], previous_table: PhotoTable) -> NDArray[np.int32]:
    """Reindex `values` from the rows of `previous_table` to those of `table`, by fingerprint; -1 for a new photo."""
    if table is previous_table or np.array_equal(table.fingerprints, previous_table.fingerprints):
        return values
    return lookup_values(previous_table.fingerprints, values, table.fingerprints).astype(np.int32)


def lookup_values(
    known_keys: NDArray[np.int64], values: NDArray[np.integer], keys: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Return for each of `keys` the element of `values` at its position in `known_keys`, or -1."""
    if not len(known_keys):
        return np.full(len(keys), -1, np.int64)
    order = known_keys.argsort()
    positions = order[np.minimum(known_keys[order].searchsorted(keys), len(known_keys) - 1)]
    return np.where(known_keys[positions] == keys, values[positions], np.int64(-1))
