"""Plans merges into a label that remove no photo from it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from organizer.feedback import label_edits as edits
from organizer.indexing.index import Index
from organizer.model.feedback import Feedback, Label

_MAX_ROUND_COUNT = 3


def plan_merge(index: Index, feedback: Feedback, source: Label, target: Label) -> Callable[[Feedback], Feedback]:
    """Return the edit that merges `source` into `target`.

    Photos rejected from `source` stay out if they are in this library and not in `target`.
    """
    members = _find_members(index, feedback, target.id)
    rejected = {photo for photo, label_id in feedback.rejections if label_id == source.id}
    still_rejected = rejected.intersection(index.data.table.fingerprints.tolist()) - members.keys()

    def merge(feedback: Feedback) -> Feedback:
        return edits.merge_labels(
            feedback, edits.get_label(feedback, source.id), edits.get_label(feedback, target.id), still_rejected
        )

    return retain_members(index, feedback, merge, target)


def retain_members(
    index: Index, feedback: Feedback, merge: Callable[[Feedback], Feedback], target: Label
) -> Callable[[Feedback], Feedback]:
    """Return `merge`, extended to adopt the photos that follow `target` now and would stop once its examples change."""
    members = _find_members(index, feedback, target.id)
    adoptions: dict[int, int] = {}

    def edit(feedback: Feedback) -> Feedback:
        merged = merge(feedback)
        valid_adoptions = {
            photo: label_id if label_id in merged.labels else target.id
            for photo, label_id in adoptions.items()
            if photo not in merged.placements
        }
        return replace(merged, adopted={**merged.adopted, **valid_adoptions})

    # Adopted photos are examples too, so adopting some can displace others.
    for _ in range(_MAX_ROUND_COUNT):
        if not (evicted := members.keys() - _find_members(index, edit(feedback), target.id).keys()):
            return edit
        adoptions |= {photo: members[photo] for photo in evicted}
    adoptions |= members
    return edit


def _find_members(index: Index, feedback: Feedback, label_id: int) -> dict[int, int]:
    """Map the fingerprint of each photo in the subtree of `label_id` to the ID of its innermost label."""
    from organizer.hierarchy.label_assignment import assign_labels

    assignment = assign_labels(index, feedback)
    label_ids = np.array([*(label.id for label in assignment.labels), -1])[assignment.label_indices]
    is_member = np.isin(label_ids, list(edits.get_subtree_ids(feedback, label_id)))
    return dict(zip(index.data.table.fingerprints[is_member].tolist(), label_ids[is_member].tolist(), strict=True))
