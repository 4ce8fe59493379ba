"""Enforcement of the tree limits `MAX_BRANCHES`, `MAX_DEPTH` and `MIN_PHOTOS`."""

from __future__ import annotations

import numpy as np

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS, ClusterTree
from organizer.model.tree_arrays import count_subtree_photos

_ROOT = -1


def enforce_tree_limits(tree: ClusterTree, max_depth: int = MAX_DEPTH) -> ClusterTree:
    """Enforce the tree limits on `tree`, preserving the order of siblings.

    A node that is too small or deeper than `max_depth` is merged into its parent, as is a single child with all of its
    parent's photos. If there are too many siblings, the smallest are grouped under new nodes.
    """
    editor = _TreeEditor(tree)
    parents: list[int] = []
    new_indices = {_ROOT: _ROOT}
    queue = [(_ROOT, 0)]
    for node, depth in queue:
        for child in editor.limit_children(node) if depth < max_depth else ():
            new_indices[child] = len(parents)
            parents.append(new_indices[node])
            queue.append((child, depth + 1))

    # The extra last element maps -1 to itself.
    node_map = np.array([*editor.map_to_retained_nodes(new_indices)[: len(tree.parents)], -1], np.int32)
    node_indices = node_map[tree.node_indices]
    typicality = np.where(node_indices < 0, 0, tree.typicality).astype(np.float32)
    return ClusterTree(np.array(parents, np.int32), node_indices, typicality)


class _TreeEditor:
    """A mutable copy of a tree's nodes."""

    def __init__(self, tree: ClusterTree) -> None:
        self._parents: list[int] = tree.parents.tolist()
        self._sizes: list[int] = count_subtree_photos(tree.parents, tree.node_indices).tolist()
        self._children: dict[int, list[int]] = {}
        for node, parent in enumerate(self._parents):
            if self._sizes[node] >= MIN_PHOTOS:
                self._children.setdefault(parent, []).append(node)

    def limit_children(self, node: int) -> list[int]:
        """Return the children of `node` after collapsing single children and grouping excess ones."""
        children = self._children.get(node, [])
        while node != _ROOT and len(children) == 1 and self._sizes[children[0]] == self._sizes[node]:
            children = self._children.get(children[0], [])
        while len(children) > MAX_BRANCHES:
            children = self._group_smallest(children, node)
        return children

    def map_to_retained_nodes(self, new_indices: dict[int, int]) -> list[int]:
        """Map each node to the new index of its nearest ancestor-or-self in `new_indices`, which is extended."""
        node_map = []
        for node in range(len(self._parents)):
            path = [node]
            while path[-1] not in new_indices:
                path.append(self._parents[path[-1]])
            new_indices |= dict.fromkeys(path, new_indices[path[-1]])
            node_map.append(new_indices[node])
        return node_map

    def _group_smallest(self, children: list[int], parent: int) -> list[int]:
        excess_count = len(children) - MAX_BRANCHES
        group_count = min(-(-excess_count // (MAX_BRANCHES - 1)), len(children) // MAX_BRANCHES)
        moved_count = min(excess_count + group_count, group_count * MAX_BRANCHES)
        smallest = sorted(children, key=self._sizes.__getitem__)[:moved_count]
        groups = [smallest[start : start + MAX_BRANCHES] for start in range(0, len(smallest), MAX_BRANCHES)]
        moved = set(smallest)
        return [child for child in children if child not in moved] + [self._add_node(group, parent) for group in groups]

    def _add_node(self, children: list[int], parent: int) -> int:
        node = len(self._parents)
        self._parents.append(parent)
        self._sizes.append(sum(self._sizes[child] for child in children))
        self._children[node] = children
        for child in children:
            self._parents[child] = node
        return node
