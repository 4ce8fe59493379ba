"""Label edits, as pure functions from `Feedback` to `Feedback`."""

import time
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar, get_args

from organizer.errors import OrganizerError
from organizer.formatting import format_quoted
from organizer.model.feedback import Feedback, FollowChoice, Label, normalize_name
from organizer.model.photos import NameOrigin

Value = TypeVar("Value")

MAX_LABEL_NAME_LENGTH = 200
MAX_NESTING = 20


def normalize_label_name(name: str) -> str:
    """Return `name` in NFC, without control characters. Raise `OrganizerError` if it is empty or too long."""
    if not (sanitized := _sanitize_name(name)):
        raise OrganizerError("A name cannot be empty.")
    if len(sanitized) > MAX_LABEL_NAME_LENGTH:
        raise OrganizerError(f"A name can have at most {MAX_LABEL_NAME_LENGTH} characters, not {len(sanitized)}.")
    return sanitized


def clamp_label_names(names: Iterable[str]) -> tuple[str, ...]:
    """Normalize the label path `names`, truncating it to the length and depth limits instead of raising."""
    return tuple(sanitized for name in names if (sanitized := _sanitize_name(name)[:MAX_LABEL_NAME_LENGTH]))[
        -MAX_NESTING:
    ]


def find_label_by_name(feedback: Feedback, name: str) -> Label | None:
    key = normalize_name(_sanitize_name(name))
    return next((label for label in feedback.labels.values() if normalize_name(label.name) == key), None)


def get_label(feedback: Feedback, label: str | int) -> Label:
    """Return the label whose name or ID is `label`, or raise `OrganizerError`."""
    if match := find_label_by_name(feedback, label) if isinstance(label, str) else feedback.labels.get(label):
        return match
    raise OrganizerError(f"There is no label {format_quoted(label) if isinstance(label, str) else f'with ID {label}'}.")


def get_ancestor_ids(feedback: Feedback, label: int | None) -> list[int]:
    """Return `label` and the IDs of its ancestors, innermost first; an empty list for None."""
    ancestor_ids: list[int] = []
    while label is not None and label not in ancestor_ids:
        ancestor_ids.append(label)
        label = feedback.labels[label].parent
    return ancestor_ids


def get_subtree_ids(feedback: Feedback, label: int) -> set[int]:
    """Return `label` and the IDs of its descendants."""
    return {other for other in feedback.labels if label in get_ancestor_ids(feedback, other)}


def allocate_id(used_ids: Iterable[int]) -> int:
    # A timestamp prevents the reuse of an ID whose creation was undone.
    return max(time.time_ns() // 1000, max(used_ids, default=0) + 1)


def ensure_label(
    feedback: Feedback, name: str, origin_root: str, parent: int | None = None, name_origin: NameOrigin = "unknown"
) -> tuple[Feedback, Label]:
    """Return the label called `name`, created if there is none. Refuse one that is not inside `parent`, if given."""
    if existing := find_label_by_name(feedback, name):
        if parent is not None and parent not in get_ancestor_ids(feedback, existing.id):
            raise OrganizerError(
                f"There is already a label {format_quoted(existing.name)} "
                f"outside {format_quoted(feedback.labels[parent].name)}. "
                "Label names are unique; choose another name."
            )
        return feedback, existing
    _check_depth(len(get_ancestor_ids(feedback, parent)) + 1)
    label = Label(allocate_id(feedback.labels), normalize_label_name(name), parent, origin_root, name_origin)
    return upsert_labels(feedback, label), label


def upsert_labels(feedback: Feedback, *labels: Label) -> Feedback:
    """Add or replace `labels`, and record the former name and parent of each one that is renamed or moved."""
    former_names = {
        (old.name, old.parent): old.id
        for label in labels
        if (old := feedback.labels.get(label.id)) and (old.name, old.parent) != (label.name, label.parent)
    }
    return replace(
        feedback,
        labels={**feedback.labels, **{label.id: label for label in labels}},
        former_names={**feedback.former_names, **former_names},
    )


def place_photos(feedback: Feedback, placements: Mapping[int, int]) -> Feedback:
    """Add `placements` (fingerprint to label ID), which override rejections from the label and its ancestors."""
    placed = {**feedback.placements, **placements}
    return _resolve_conflicts(replace(_remove_adoptions(feedback, placements), placements=placed))


def adopt_photos(feedback: Feedback, label: int, photos: Iterable[int]) -> Feedback:
    """Assign a topic's `photos` to the `label` created from it, without counting them as placements."""
    adoptions = {photo: label for photo in photos if photo not in feedback.placements}
    return _resolve_conflicts(replace(feedback, adopted={**feedback.adopted, **adoptions}))


def adopt_topic(feedback: Feedback, label: int, photos: Collection[int]) -> Feedback:
    """Like `adopt_photos`, but those `photos` that are placed in another label move too, and remain placed."""
    placements = {photo: label for photo in photos if photo in feedback.placements}
    return place_photos(adopt_photos(feedback, label, photos), placements)


def release_photos(feedback: Feedback, photos: Collection[int]) -> Feedback:
    """Remove the placements and adoptions of `photos`."""
    return replace(_remove_adoptions(feedback, photos), placements=_omit_keys(feedback.placements, photos))


def reject_photos(feedback: Feedback, label: int, photos: Collection[int]) -> Feedback:
    """Exclude `photos` from `label` and its descendants."""
    labels = get_subtree_ids(feedback, label)
    assigned_photos = {p for p in photos if feedback.placements.get(p, feedback.adopted.get(p)) in labels}
    return replace(
        release_photos(feedback, assigned_photos), rejections=feedback.rejections | {(photo, label) for photo in photos}
    )


def rename_label(feedback: Feedback, label: Label, name: str) -> Feedback:
    if (other := find_label_by_name(feedback, name)) and other.id != label.id:
        raise OrganizerError(f"There is already a label {format_quoted(other.name)}; merge the two instead.")
    return upsert_labels(feedback, label._replace(name=normalize_label_name(name), name_origin="typed"))


def set_follow_mode(feedback: Feedback, label: Label, mode: FollowChoice) -> Feedback:
    if mode not in get_args(FollowChoice):
        raise OrganizerError(f"The follow mode {mode!r} is not one of {', '.join(get_args(FollowChoice))}.")
    return upsert_labels(feedback, label._replace(follow_mode=None if mode == "auto" else mode))


def nest_label(feedback: Feedback, label: Label, parent: int | None) -> Feedback:
    if label.id in get_ancestor_ids(feedback, parent):
        raise OrganizerError(f"The label {format_quoted(label.name)} cannot be nested inside itself.")
    nested = upsert_labels(feedback, label._replace(parent=parent))
    _check_depth(max(len(get_ancestor_ids(nested, member)) for member in get_subtree_ids(nested, label.id)))
    return _resolve_conflicts(nested)


def delete_label(feedback: Feedback, label: Label) -> Feedback:
    """Remove `label` with its placements, adoptions and rejections. Its children move up one level."""
    children = [child._replace(parent=label.parent) for child in feedback.labels.values() if child.parent == label.id]
    feedback = upsert_labels(feedback, *children)
    return replace(
        _remove_photos(feedback, label.id, lambda _: True),
        labels=_omit_keys(feedback.labels, {label.id}),
        former_names={**feedback.former_names, (label.name, label.parent): label.id},
        partly_deleted_ids=feedback.partly_deleted_ids - {label.id},
    )


def delete_in_library(feedback: Feedback, label: Label, origin_root: str, fingerprints: Collection[int]) -> Feedback:
    """Remove `label` from the library `origin_root`, whose photos are `fingerprints`; keep it for other photos."""
    assignments = {**feedback.adopted, **feedback.placements}
    local_ids = {label_id for fingerprint, label_id in assignments.items() if fingerprint in fingerprints}
    local_ids |= {other.id for other in feedback.labels.values() if other.origin_root == origin_root}
    children = [
        child._replace(parent=label.parent)
        for child in feedback.labels.values()
        if child.parent == label.id and get_subtree_ids(feedback, child.id) & local_ids
    ]
    feedback = upsert_labels(
        feedback, label._replace(origin_root="" if label.origin_root == origin_root else label.origin_root), *children
    )
    feedback = _remove_photos(feedback, label.id, fingerprints.__contains__)
    return replace(feedback, partly_deleted_ids=feedback.partly_deleted_ids | {label.id})


def merge_labels(feedback: Feedback, label: Label, into: Label, still_rejected: Collection[int] = ()) -> Feedback:
    """Move the photos and children of `label` to `into`, and remove `label`.

    Of the photos that were rejected from `label`, only those in `still_rejected` are rejected from `into`.
    """
    if label.id == into.id:
        raise OrganizerError(f"The label {format_quoted(label.name)} cannot be merged with itself.")
    if label.id in get_ancestor_ids(feedback, into.id):
        feedback = upsert_labels(feedback, into._replace(parent=label.parent))
    children = [child._replace(parent=into.id) for child in feedback.labels.values() if child.parent == label.id]
    feedback = upsert_labels(feedback, *children)

    def redirect_id(label_id: int) -> int:
        return into.id if label_id == label.id else label_id

    merged = replace(
        feedback,
        placements={photo: redirect_id(label_id) for photo, label_id in feedback.placements.items()},
        adopted={photo: redirect_id(label_id) for photo, label_id in feedback.adopted.items()},
        rejections=feedback.rejections
        | {(photo, into.id) for photo in still_rejected if (photo, label.id) in feedback.rejections},
    )
    merged = delete_label(merged, label)
    former_names = {
        (name, parent_id and redirect_id(parent_id)): redirect_id(label_id)
        for (name, parent_id), label_id in merged.former_names.items()
    }
    return _resolve_conflicts(replace(merged, former_names=former_names))


def _remove_adoptions(feedback: Feedback, photos: Collection[int]) -> Feedback:
    """Remove the adoptions of `photos`. They are the evidence that an "unknown" name is a topic's, so record that."""
    label_ids = {feedback.adopted[photo] for photo in photos if photo in feedback.adopted}
    labels = {
        label.id: label._replace(name_origin="generated")
        for label in feedback.labels.values()
        if label.id in label_ids and label.name_origin == "unknown"
    }
    return replace(
        feedback,
        labels={**feedback.labels, **labels} if labels else feedback.labels,
        adopted=_omit_keys(feedback.adopted, photos),
    )


def _remove_photos(feedback: Feedback, label_id: int, is_selected: Callable[[int], bool]) -> Feedback:
    """Remove the placements, adoptions and rejections of `label_id` whose fingerprint `is_selected`."""

    def filter_pairs(pairs: Iterable[tuple[int, int]]) -> Iterable[tuple[int, int]]:
        return ((photo, other_id) for photo, other_id in pairs if other_id != label_id or not is_selected(photo))

    return replace(
        feedback,
        placements=dict(filter_pairs(feedback.placements.items())),
        adopted=dict(filter_pairs(feedback.adopted.items())),
        rejections=frozenset(filter_pairs(feedback.rejections)),
    )


def _resolve_conflicts(feedback: Feedback) -> Feedback:
    """Remove contradictions: a placement overrides a rejection, and a rejection overrides an adoption."""
    overridden_rejections = {
        (p, label)
        for p, label in feedback.rejections
        if label in get_ancestor_ids(feedback, feedback.placements.get(p))
    }
    rejected_adoptions = {
        p for p, label in feedback.rejections if label in get_ancestor_ids(feedback, feedback.adopted.get(p))
    }
    return replace(
        feedback,
        rejections=feedback.rejections - overridden_rejections,
        adopted=_omit_keys(feedback.adopted, rejected_adoptions),
    )


def _sanitize_name(name: str) -> str:
    printable = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    return unicodedata.normalize("NFC", printable).strip()


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise OrganizerError(f"Labels can be nested at most {MAX_NESTING} deep, not {depth}.")


def _omit_keys(values: Mapping[int, Value], keys: Collection[int]) -> Mapping[int, Value]:
    return {key: value for key, value in values.items() if key not in keys}
