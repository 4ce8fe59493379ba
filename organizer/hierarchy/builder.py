"""Construction of a tree from an index, the user's feedback and a vigilance."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH
from organizer.hierarchy.adjustments import apply_adjustments
from organizer.hierarchy.adopted_subtopics import SubtopicCopier
from organizer.hierarchy.finalization import finalize_tree
from organizer.hierarchy.label_assignment import LabelAssignment, assign_labels
from organizer.hierarchy.mutable_tree import ROOT, MutableTree, NodeSpec
from organizer.hierarchy.partitioners import Partitioners
from organizer.hierarchy.reference_methods import ReferenceMethod
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.model.feedback import Adjustment, Feedback
from organizer.model.tree import UNSORTED_NAME, Tree
from organizer.taxonomy.tree_cut import cut_topic_tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.hierarchy.partitioners import DescriptorLoader

_MIN_PARTITIONED_LABEL_SIZE = 60  # Photos; about two screens.
_MAX_LABEL_TOPIC_DEPTH = 2
_MAX_NESTED_EVENT_SHARE = 0.1  # Up to this share of unassigned photos, their events go under Unsorted.
_MAX_FLAT_UNSORTED_SIZE = 30  # Photos.


class TreeBuilder:
    """Builds the trees of one index. Caches the label assignment by feedback."""

    def __init__(
        self, index: Index, reference_method: ReferenceMethod | None, load_descriptors: DescriptorLoader
    ) -> None:
        self.index, self._load_descriptors = index, load_descriptors
        self._reference_method = reference_method
        self._partitioners = Partitioners(index, load_descriptors)
        self._cached_assignment: tuple[Feedback, LabelAssignment] | None = None
        self._assignment_lock = Lock()

    def get_label_assignment(self, feedback: Feedback) -> LabelAssignment:
        with self._assignment_lock:
            if not self._cached_assignment or not self._cached_assignment[0].gives_same_tree(feedback):
                self._cached_assignment = (feedback, assign_labels(self.index, feedback))
            return self._cached_assignment[1]

    def build_tree(
        self, feedback: Feedback, vigilance: float, subset: NDArray[np.int32] | None, previous: Tree | None, job: Job
    ) -> Tree:
        """Build the tree of the rows in `subset`, or of all rows. Topics inherit IDs from the `previous` tree."""
        assignment = self.get_label_assignment(feedback)
        job.raise_if_cancelled()
        tree, assignment = self._assemble_tree(assignment, feedback.adjustments, vigilance, subset, job)
        job.raise_if_cancelled()
        return finalize_tree(tree, self.index.data, assignment.is_placed, vigilance, previous)

    def _assemble_tree(
        self,
        assignment: LabelAssignment,
        adjustments: Sequence[Adjustment],
        vigilance: float,
        subset: NDArray[np.int32] | None,
        job: Job,
    ) -> tuple[MutableTree, LabelAssignment]:
        photo_count = len(assignment.label_indices)
        rows = np.arange(photo_count, dtype=np.int32) if subset is None else np.unique(subset)
        topic_names = None
        if self._reference_method:
            topic_tree, assignment = self._reference_method.cluster_photos(
                self.index, assignment, vigilance, self._load_descriptors, job
            )
        else:
            topic_tree, topic_names = cut_topic_tree(
                self.index.models.topics,
                vigilance,
                rows=None if subset is None else rows,
                is_removed=assignment.label_indices >= 0 if assignment.labels else None,
            )
        job.raise_if_cancelled()

        tree = MutableTree(photo_count)
        has_label = assignment.label_indices[rows] >= 0
        copier = None
        if assignment.is_adopted.any() and not self._reference_method:
            source, _ = self._assemble_tree(assign_labels(self.index, Feedback()), adjustments, vigilance, subset, job)
            copier = SubtopicCopier(source, rows[~has_label], adjustments, self.index.data.table.fingerprints)
        self._add_labels(tree, assignment, rows[has_label], vigilance, copier)
        tree.attach_subtree(topic_tree, rows[~has_label], ROOT, topic_names=topic_names)
        self._add_unassigned_rows(tree, rows[tree.node_indices[rows] == ROOT], len(rows), vigilance)
        if not self._reference_method:
            apply_adjustments(tree, adjustments, self._partitioners, vigilance, job)
        return tree, assignment

    def _add_labels(
        self,
        tree: MutableTree,
        assignment: LabelAssignment,
        rows: NDArray[np.int32],
        vigilance: float,
        copier: SubtopicCopier | None,
    ) -> None:
        """Add the labels as the first nodes of `tree`, so that a label index equals its node index."""
        parents = assignment.constraints.parents.tolist()
        for label, parent, rule in zip(assignment.labels, parents, assignment.rules, strict=True):
            tree.add_node(NodeSpec(parent, "label", label.name, label.id, follow_rule=rule))
        label_indices = assignment.label_indices[rows]
        tree.node_indices[rows], tree.typicality[rows] = label_indices, assignment.typicality[rows]
        if self._reference_method:
            return
        sizes = np.bincount(label_indices, minlength=len(assignment.labels))
        for node, label_rows in enumerate(np.split(rows[label_indices.argsort(kind="stable")], sizes.cumsum()[:-1])):
            is_large = len(label_rows) >= _MIN_PARTITIONED_LABEL_SIZE
            adopted_rows = label_rows[assignment.is_adopted[label_rows]]
            if copier and len(adopted_rows) > (len(label_rows) / 2 if is_large else 0):
                copier.copy_subtopics(tree, node, label_rows, adopted_rows)
                continue
            max_depth = min(_MAX_LABEL_TOPIC_DEPTH, MAX_DEPTH - len(tree.get_ancestors(node))) if is_large else 0
            if max_depth > 0:
                partition = self._partitioners.partition_by_topic(label_rows, vigilance, max_depth)
                tree.attach_subtree(partition.cluster_tree, label_rows, node, topic_names=partition.topic_names)

    def _add_unassigned_rows(
        self, tree: MutableTree, rows: NDArray[np.int32], photo_count: int, vigilance: float
    ) -> None:
        """Partition by occasion the `rows` that have no label or topic. Those without one go to Unsorted."""
        free_slot_count = MAX_BRANCHES - sum(node.parent == ROOT and node.kind == "topic" for node in tree.nodes)
        is_top_level = (
            free_slot_count > 0 and len(rows) > _MAX_NESTED_EVENT_SHARE * photo_count and not self._reference_method
        )
        if is_top_level:
            occasion_tree, names, _ = self._partitioners.partition_by_occasion(
                rows, vigilance, MAX_DEPTH, free_slot_count
            )
            tree.attach_subtree(occasion_tree, rows, ROOT, names)
            rows = rows[tree.node_indices[rows] == ROOT]
        tree.node_indices[rows] = unsorted_node = tree.add_node(NodeSpec(ROOT, "unsorted", UNSORTED_NAME))
        if not is_top_level and len(rows) > _MAX_FLAT_UNSORTED_SIZE:
            occasion_tree, names, _ = self._partitioners.partition_by_occasion(rows, vigilance, MAX_DEPTH - 1)
            tree.attach_subtree(occasion_tree, rows, unsorted_node, names)
