"""The result of an edit, and the message that reports it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from organizer.formatting import format_list, format_quoted
from organizer.model.tree import Tree
from organizer.model.tree_arrays import build_tree_arrays, map_row_values

if TYPE_CHECKING:
    from numpy.typing import NDArray


class EditResult(NamedTuple):
    """A saved step of the undo history."""

    summary: str  # Such as: 3 photos labelled “Our dog”
    label: int | None = None  # The ID of the label that was created or changed.
    photos: tuple[int, ...] = ()  # The fingerprints of the photos that the user moved.
    kind: Literal["edit", "undo", "redo", "unchanged"] = "edit"  # "unchanged" saved no step.
    affects_tree: bool = True  # False for a rating, after which the tree need not be rebuilt.

    def add_note(self, note: str) -> EditResult:
        """Return this result with `note`, unless it is empty, appended to the summary."""
        return self._replace(summary=f"{self.summary}; {note}") if note else self

    def format_message(self, before: Tree | None, after: Tree) -> str:
        """Extend the summary with the photos' previous labels, and the counts of predictions added and removed."""
        if self.label is None or before is None:
            return f"{self.summary}."
        old_names, old_labels = _index_labels(before)
        old_labels = map_row_values(after.table, old_labels, before.table)
        was_member = np.isin(old_labels, _find_subtree_indices(before, self.label, list(old_names)))
        new_names, new_labels = _index_labels(after)
        is_member = np.isin(new_labels, _find_subtree_indices(after, self.label, list(new_names)))
        is_selected = np.isin(after.table.fingerprints, np.array(self.photos, np.int64))

        def format_old_labels(is_moved: NDArray[np.bool_]) -> str:
            labels = list(old_names.items())
            sources = (labels[index] for index in np.unique(old_labels[is_moved & (old_labels >= 0)]))
            return format_list([format_quoted(name) for label_id, name in sources if label_id != self.label])

        source_names = format_old_labels(is_selected & is_member)
        clauses = [self.summary + (f" (moved from {source_names})" if source_names else "")]
        is_added = is_member & ~was_member & ~is_selected
        if added_count := np.count_nonzero(is_added):
            taken_count = np.count_nonzero(is_added & (old_labels >= 0))
            note = f", {taken_count:,} of them from {format_old_labels(is_added)}" if taken_count else ""
            clauses.append(f"{added_count:,} more followed{note}")
        if removed_count := np.count_nonzero(was_member & ~is_member & ~is_selected):
            clauses.append(f"{removed_count:,} no longer {'follows' if removed_count == 1 else 'follow'}")
        return "; ".join(clauses) + "."


def _index_labels(tree: Tree) -> tuple[dict[int, str], NDArray[np.int32]]:
    """Return the label names by ID and, per row, the index among them of the photo's innermost label, or -1."""
    arrays = build_tree_arrays(tree)
    label_names: dict[int, str] = {}
    indices = [-1] * (len(arrays.nodes) + 1)  # The extra last element is for index -1.
    for index, (node, parent) in enumerate(zip(arrays.nodes, arrays.parents.tolist(), strict=True)):
        indices[index] = indices[parent]
        if node.label is not None:
            indices[index] = len(label_names)
            label_names[node.label] = node.name
    return label_names, np.array(indices, np.int32)[arrays.node_indices]


def _find_subtree_indices(tree: Tree, label: int, label_ids: list[int]) -> list[int]:
    node = tree.find_label_node(label)
    return [label_ids.index(child.label) for child in node.walk() if child.label is not None] if node else []
