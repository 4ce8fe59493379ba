"""The mutable tree that is assembled from cluster trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.types import ClusterTree
from organizer.hierarchy.label_following import FollowRule
from organizer.model.tree import NodeKind
from organizer.model.tree_arrays import count_subtree_photos

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.taxonomy.topic_tree import TopicName

ROOT = -1  # The parent of top-level nodes, and the node index of unassigned rows.


class NodeSpec(NamedTuple):
    parent: int
    kind: NodeKind = "topic"
    name: str | None = None  # None for a topic that will be named by its tags.
    label_id: int | None = None
    by_date: bool = False
    adjustment_ids: tuple[int, ...] = ()
    follow_rule: FollowRule = FollowRule()
    name_tags: tuple[str, ...] = ()  # The user's tags that `name` stands for.


class MutableTree:
    """Nodes are indexed in insertion order, so a parent precedes its children. Arrays have shape (photo_count,)."""

    def __init__(self, photo_count: int) -> None:
        self.nodes: list[NodeSpec] = []
        self.node_indices = np.full(photo_count, ROOT, np.int32)
        self.typicality = np.zeros(photo_count, np.float32)

    @property
    def parents(self) -> NDArray[np.int32]:
        return np.array([node.parent for node in self.nodes], np.int32)

    def add_node(self, node: NodeSpec) -> int:
        """Append `node` and return its index."""
        self.nodes.append(node)
        return len(self.nodes) - 1

    def add_adjustment_ids(self, node: int, adjustment_ids: Sequence[int]) -> None:
        spec = self.nodes[node]
        self.nodes[node] = spec._replace(adjustment_ids=(*spec.adjustment_ids, *adjustment_ids))

    def attach_subtree(
        self,
        subtree: ClusterTree,
        rows: NDArray[np.int32],
        parent: int,
        date_names: Sequence[str] | None = None,
        topic_names: Sequence[TopicName] | None = None,
    ) -> None:
        """Add `subtree` under `parent` and move `rows` into it. Rows that it leaves unassigned move to `parent`."""
        offset = len(self.nodes)
        self.nodes += [
            NodeSpec(
                parent if local_parent < 0 else offset + local_parent,
                name=date_names[node] if date_names else topic_names[node].name if topic_names else None,
                name_tags=topic_names[node].name_tags if topic_names else (),
                by_date=bool(date_names),
            )
            for node, local_parent in enumerate(subtree.parents.tolist())
        ]
        local_indices = subtree.node_indices[rows]
        self.node_indices[rows] = np.where(local_indices < 0, parent, offset + local_indices)
        if parent == ROOT:  # In a nested subtree, a photo keeps the typicality of its first assignment.
            self.typicality[rows] = subtree.typicality[rows]

    def get_ancestors(self, node: int) -> list[int]:
        """Return `node` and its ancestors, innermost first."""
        ancestors = []
        while node != ROOT:
            ancestors.append(node)
            node = self.nodes[node].parent
        return ancestors

    def list_subtopics(self, node: int) -> list[int]:
        """List the topics that descend from `node`, except those under its nested labels."""
        subtree = {node}
        for index in range(node + 1, len(self.nodes)):
            if self.nodes[index].parent in subtree and self.nodes[index].kind == "topic":
                subtree.add(index)
        return sorted(subtree - {node})

    def get_rows(self, nodes: Sequence[int]) -> NDArray[np.int32]:
        """Return the rows that are directly in any of `nodes`."""
        is_selected = np.zeros(len(self.nodes) + 1, bool)  # ROOT indexes the extra last element.
        is_selected[list(nodes)] = True
        return np.flatnonzero(is_selected[self.node_indices]).astype(np.int32)

    def drop_empty_topics(self) -> None:
        sizes = count_subtree_photos(self.parents, self.node_indices).tolist()
        retained = [index for index, node in enumerate(self.nodes) if sizes[index] or node.kind == "label"]
        if len(retained) < len(self.nodes):
            new_indices = np.full(len(self.nodes) + 1, ROOT, np.int32)
            new_indices[retained] = np.arange(len(retained))
            retained_nodes = (self.nodes[index] for index in retained)
            self.nodes = [node._replace(parent=int(new_indices[node.parent])) for node in retained_nodes]
            self.node_indices = new_indices[self.node_indices]

    def to_cluster_tree(self) -> ClusterTree:
        return ClusterTree(self.parents, self.node_indices, self.typicality)
