"""The sub-folders of labels that were made from topics: those that the same photos have in the tree without labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS
from organizer.hierarchy.adjustments import find_adjusted_node
from organizer.hierarchy.mutable_tree import MutableTree
from organizer.model.feedback import Adjustment
from organizer.model.tree_arrays import count_subtree_photos, match_nodes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MIN_INHERITED_SHARE = 0.9  # Of a label's adopted photos, for the label to inherit the adjustments of their topic.


class SubtopicCopier:
    """Copies topics from `source`, the tree without labels. `unlabeled_rows` are the rows that no label has."""

    def __init__(
        self,
        source: MutableTree,
        unlabeled_rows: NDArray[np.int32],
        adjustments: Sequence[Adjustment],
        fingerprints: NDArray[np.int64],
    ) -> None:
        self._source, self._parents, self._fingerprints = source, source.parents, fingerprints
        self._merges = [adjustment for adjustment in adjustments if adjustment.action == "merge"]
        self._unlabeled_sizes = self._count_photos(unlabeled_rows)

    def copy_subtopics(
        self, tree: MutableTree, label_node: int, rows: NDArray[np.int32], adopted_rows: NDArray[np.int32]
    ) -> None:
        """Add the topics of `adopted_rows` under `label_node`, and move the label's `rows` into them.

        The topics that the label was made from, and their ancestors, are omitted: the label replaces them.
        """
        source = self._source
        adopted_sizes, label_sizes = self._count_photos(adopted_rows), self._count_photos(rows)
        sizes = self._unlabeled_sizes + label_sizes
        fingerprints, node_indices = self._fingerprints[adopted_rows], source.node_indices[adopted_rows]
        topic = match_nodes(self._parents, sizes, node_indices, len(adopted_rows), len(adopted_rows))[0] or 0
        if adopted_sizes[topic] >= _MIN_INHERITED_SHARE * len(adopted_rows):
            tree.add_adjustment_ids(label_node, source.nodes[topic].adjustment_ids)
        merged = (find_adjusted_node(merge, source, fingerprints, node_indices, sizes) for merge in self._merges)
        omitted = {ancestor for node in (topic, *merged) if node is not None for ancestor in source.get_ancestors(node)}

        node_map = np.full(len(source.nodes) + 1, label_node, np.int32)  # ROOT indexes the extra last element.
        child_counts = Counter(node.parent for node in tree.nodes)
        for index, node in enumerate(source.nodes):
            node_map[index] = parent = int(node_map[node.parent])
            if label_sizes[index] < MIN_PHOTOS or not adopted_sizes[index] or index in omitted or node.kind != "topic":
                continue
            if child_counts[parent] < MAX_BRANCHES and len(tree.get_ancestors(parent)) < MAX_DEPTH:
                node_map[index] = tree.add_node(node._replace(parent=parent))
                child_counts[parent] += 1
        tree.node_indices[rows] = node_map[source.node_indices[rows]]

    def _count_photos(self, rows: NDArray[np.int32]) -> NDArray[np.int64]:
        return count_subtree_photos(self._parents, self._source.node_indices[rows])
