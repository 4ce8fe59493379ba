"""`Library.topics`: repairs of one node of the tree."""

from __future__ import annotations

from collections.abc import Callable

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS
from organizer.errors import OrganizerError
from organizer.feedback.adjustment_edits import create_adjustment, replace_adjustments
from organizer.formatting import format_list, format_quoted
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.library.export_api import find_branch
from organizer.library.labels_api import LabelsApi
from organizer.library.path_resolution import PhotoSelection
from organizer.model.feedback import Adjustment, Feedback
from organizer.model.tree import Folder, Tree
from organizer.storage.feedback_store import FeedbackStore


class TopicsApi:
    """Each method takes a node with the tree that it belongs to, which must not be filtered."""

    def __init__(
        self, store: FeedbackStore, labels: LabelsApi, build_trial_tree: Callable[[Feedback, Tree, Job], Tree]
    ) -> None:
        self._store, self._labels, self._build_trial_tree = store, labels, build_trial_tree

    def find(self, tree: Tree, name: str) -> Folder:
        """Return the node called `name`, which may be a path such as "Animals/Dogs"."""
        return find_branch(tree, name)

    def add(self, tree: Tree, topic: Folder, photos: PhotoSelection) -> EditResult:
        """Turn `topic` into a label, at the same position in `tree`, and place `photos` there."""
        topic, label_id = _resolve_node(tree, topic)
        return self._labels.adopt(topic, photos, parent=label_id)

    def rename(self, tree: Tree, topic: Folder, name: str) -> EditResult:
        """Turn `topic` into the label `name`, or merge it into that label if there is one."""
        topic, label_id = _resolve_node(tree, topic)
        return self._labels.adopt(topic, name=name, parent=label_id)

    def merge(self, tree: Tree, topic: Folder, into: Folder) -> EditResult:
        """Merge `topic` into the label `into`, or into the topic `into`, which becomes a label."""
        (topic, source_label_id), (into, target_label_id) = _resolve_node(tree, topic), _resolve_node(tree, into)
        if topic.kind != "topic" or into.kind == "unsorted":
            raise OrganizerError("Only a topic can be merged, and only into a topic or a label.")
        if into in topic.walk():
            raise OrganizerError(f"{format_quoted(topic.name)} cannot be merged into itself or its own sub-folder.")
        return self._labels.merge_topic(topic, source_label_id, into, target_label_id)

    def is_adjusted(self, tree: Tree, folder: Folder) -> bool:
        return bool(_resolve_node(tree, folder)[0].adjustment_ids)

    def finer(self, tree: Tree, folder: Folder, job: Job | None = None) -> EditResult:
        return self._step_granularity(tree, folder, 1, "made finer", job)

    def broader(self, tree: Tree, folder: Folder, job: Job | None = None) -> EditResult:
        return self._step_granularity(tree, folder, -1, "made broader", job)

    def split(self, tree: Tree, folder: Folder, parts: int, job: Job | None = None) -> EditResult:
        """Split `folder` into `parts` sub-folders by WIC-IVTF. A topic with that many is replaced by them."""
        name = format_quoted(folder.name)
        if not 2 <= parts <= MAX_BRANCHES:
            raise OrganizerError(f"A folder can be split into 2 to {MAX_BRANCHES} parts, not {parts}.")
        if folder.count < parts * MIN_PHOTOS:
            raise OrganizerError(f"{name} has too few photos for {parts} parts.")
        feedback = self._store.read()
        siblings = path[-2].folders if len(path := tree.find_node_path(folder.id)) > 1 else tree.folders
        has_room = sum(node.kind == "topic" for node in siblings) + parts <= MAX_BRANCHES
        if folder.kind == "topic" and len(folder.folders) == parts and has_room:
            summary = f"{name} split into {format_list([format_quoted(child.name) for child in folder.folders])}"
            return self._save_adjustment(summary, [], create_adjustment(feedback, folder, "promote"))
        split = create_adjustment(feedback, folder)._replace(parts=parts)
        previous_ids = [adjustment.id for adjustment in _list_partitions(feedback, folder, split)]
        result = self._try_partition(tree, folder, replace_adjustments(feedback, previous_ids, split), job)
        if len(result.folders) < 2:
            raise OrganizerError(f"{name} cannot be split: its photos have the same tags and look.")
        return self._save_adjustment(f"{name} split into {len(result.folders)} by tags and look", previous_ids, split)

    def reset(self, tree: Tree, folder: Folder) -> EditResult:
        """Remove the adjustments of `folder`, so that it depends on the vigilance alone."""
        summary = f"{format_quoted(folder.name)} follows the slider again"
        return self._save_adjustment(summary, list(_resolve_node(tree, folder)[0].adjustment_ids), None)

    def _step_granularity(self, tree: Tree, node: Folder, step: int, outcome: str, job: Job | None) -> EditResult:
        feedback = self._store.read()
        adjustment = create_adjustment(feedback, node)
        previous = _list_partitions(feedback, node, adjustment)
        previous_ids, steps = [other.id for other in previous], step + sum(other.steps for other in previous)
        stepped = adjustment._replace(steps=steps) if steps and adjustment.sample else None
        result = self._try_partition(tree, node, replace_adjustments(feedback, previous_ids, stepped), job)
        if [child.count for child in result.walk()] == [child.count for child in node.walk()]:
            raise OrganizerError(f"{format_quoted(node.name)} cannot be {outcome} than it is.")
        return self._save_adjustment(f"{format_quoted(node.name)} {outcome}", previous_ids, stepped)

    def _try_partition(self, tree: Tree, node: Folder, feedback: Feedback, job: Job | None) -> Folder:
        """Return what `node` becomes with `feedback`, or `node` itself if no node inherits its ID."""
        if len(tree.find_node_path(node.id)) >= MAX_DEPTH:
            raise OrganizerError(
                f"{format_quoted(node.name)} is at the deepest level; divide the folder above it instead."
            )
        return _resolve_node(self._build_trial_tree(feedback, tree, job or Job()), node)[0]

    def _save_adjustment(self, summary: str, removed_ids: list[int], adjustment: Adjustment | None) -> EditResult:
        self._store.edit(summary, lambda feedback: replace_adjustments(feedback, removed_ids, adjustment))
        return EditResult(summary)


def _resolve_node(tree: Tree, node: Folder) -> tuple[Folder, int | None]:
    """Return the node of `tree` that has the ID of `node`, and the ID of the innermost label on the path to it."""
    path = tree.find_node_path(node.id) or (node,)
    return path[-1], next((ancestor.label for ancestor in reversed(path) if ancestor.label is not None), None)


def _list_partitions(feedback: Feedback, node: Folder, replacement: Adjustment) -> list[Adjustment]:
    """List the adjustments that partition `node`, including one that was saved after its tree was built."""
    return [
        adjustment
        for adjustment in feedback.adjustments
        if adjustment.action == "partition"
        and (adjustment.id in node.adjustment_ids or adjustment[1:3] == (replacement.sample, replacement.size))
    ]
