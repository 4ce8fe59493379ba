"""Resolves the label paths in tables, sidecars and feedback files, such as ("Anna", "Birthday"), to labels.

Label names are unique, so a name that is in use under another parent is qualified: "Birthday (Anna)".
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import chain, count

from organizer.feedback import label_edits as edits
from organizer.model.feedback import Feedback, normalize_name
from organizer.model.photos import NameOrigin

LabelPath = tuple[str, ...]  # Names, outermost first.

_MAX_QUALIFIER_LENGTH = 40


def import_assignments(
    feedback: Feedback,
    placements: Mapping[int, LabelPath],
    adoptions: Mapping[int, LabelPath],
    origin_root: str,
    name_origin: NameOrigin,
) -> Feedback:
    """Apply the `placements` and `adoptions` of a table, by fingerprint, creating labels in `origin_root`."""
    members = {**adoptions, **placements}
    paths = _list_paths(placements, adoptions)
    resolver = LabelResolver(feedback, paths, members, origin_root, name_origin)
    label_ids = {path: resolver.resolve_or_create(path) for path in paths}
    return _assign_photos(resolver.feedback, placements, adoptions, label_ids)


def restore_assignments(
    feedback: Feedback,
    placements: Mapping[int, LabelPath],
    adoptions: Mapping[int, LabelPath],
    origin_root: str,
    undecided: Set[int],
    local_fingerprints: Set[int],
) -> Feedback:
    """Apply the `placements` and `adoptions` of sidecars to the `undecided` photos of the library `origin_root`.

    Sidecars can be older than the user's edits, so renames, moves, merges and deletions apply to their paths.
    """
    members = {**adoptions, **placements}
    deleted_ids = find_locally_deleted_ids(feedback, local_fingerprints)
    resolver = LabelResolver(feedback, members.values(), members, origin_root, deleted_ids=deleted_ids)
    placements, adoptions = (
        {p: path for p, path in part.items() if p in undecided} for part in (placements, adoptions)
    )
    label_ids = {path: resolver.resolve_or_create(path) for path in _list_paths(placements, adoptions)}
    label_ids = {path: label_id for path, label_id in label_ids.items() if resolver.is_available(label_id)}
    return _assign_photos(resolver.feedback, placements, adoptions, label_ids)


def find_locally_deleted_ids(feedback: Feedback, local_fingerprints: Set[int]) -> frozenset[int]:
    """Return the labels that were deleted in some library and have none of `local_fingerprints` in their subtree."""
    assignments = chain(feedback.placements.items(), feedback.adopted.items())
    local_ids = {label_id for photo, label_id in assignments if photo in local_fingerprints}
    return feedback.partly_deleted_ids.difference(
        *(edits.get_ancestor_ids(feedback, label_id) for label_id in local_ids)
    )


def _list_paths(placements: Mapping[int, LabelPath], adoptions: Mapping[int, LabelPath]) -> list[LabelPath]:
    """List the distinct paths, adopted ones last: a newer label can take photos from an older adopted one."""
    adopted_paths = dict.fromkeys(adoptions.values())
    return [*(path for path in dict.fromkeys(placements.values()) if path not in adopted_paths), *adopted_paths]


def _assign_photos(
    feedback: Feedback,
    placements: Mapping[int, LabelPath],
    adoptions: Mapping[int, LabelPath],
    label_ids: Mapping[LabelPath, int],
) -> Feedback:
    """Assign the photos whose path is in `label_ids`. An adoption does not replace a placement."""
    adopted = {
        p: label_ids[path] for p, path in adoptions.items() if path in label_ids and p not in feedback.placements
    }
    placed = {photo: label_ids[path] for photo, path in placements.items() if path in label_ids}
    return edits.place_photos(replace(feedback, adopted={**feedback.adopted, **adopted}), placed)


class LabelResolver:
    """Finds or creates the labels of one source, whose label `paths` hold the photos `members`.

    `feedback` accumulates the created labels. `deleted_ids` is None for an explicit import, which creates deleted and
    renamed labels again; otherwise it holds the labels that exist but count as deleted.
    """

    def __init__(
        self,
        feedback: Feedback,
        paths: Iterable[LabelPath],
        members: Mapping[int, LabelPath],
        origin_root: str,
        name_origin: NameOrigin = "unknown",
        deleted_ids: Set[int] | None = None,
    ) -> None:
        self.feedback = feedback
        self._members, self._origin_root, self._deleted_ids = members, origin_root, deleted_ids
        self._name_origin: NameOrigin = name_origin
        self._labels_by_name = {normalize_name(label.name): label for label in feedback.labels.values()}
        self._former_ids = {(normalize_name(name), parent): id for (name, parent), id in feedback.former_names.items()}
        # Undo can bring a former name back, so a restore, which is outside the history, must not reuse it.
        self._reserved_names = set() if deleted_ids is None else {name for name, _ in self._former_ids}
        prefixes = {_normalize_path(path[:end]) for path in set(paths) for end in range(1, len(path) + 1)}
        self._name_counts = Counter(prefix[-1] for prefix in prefixes)
        self._resolved_ids: dict[LabelPath, int] = {}

    def is_available(self, label_id: int) -> bool:
        return label_id in self.feedback.labels and label_id not in (self._deleted_ids or ())

    def resolve_or_create(self, path: LabelPath) -> int:
        """Return the ID of the label at `path`. In a restore, it can be that of a deleted label."""
        key = _normalize_path(path)
        if key not in self._resolved_ids:
            ancestor_ids = [self.resolve_or_create(path[:end]) for end in range(1, len(path))]
            parent_id = next(filter(self.is_available, reversed(ancestor_ids)), None)
            label_id = self._find_label(key, ancestor_ids[-1] if ancestor_ids else None, parent_id)
            self._resolved_ids[key] = label_id or self._create_label(path[-1], parent_id)
        return self._resolved_ids[key]

    def _find_label(self, key: LabelPath, recorded_parent_id: int | None, parent_id: int | None) -> int | None:
        """Find the label for `key`. `parent_id` is the nearest ancestor that has not been deleted."""
        label = self._labels_by_name.get(key[-1])
        if label and label.parent == recorded_parent_id:
            return label.id
        former_id = self._former_ids.get((key[-1], recorded_parent_id)) or self._former_ids.get((key[-1], parent_id))
        if former_id and (self._deleted_ids is not None or (label and former_id in self.feedback.labels)):
            return former_id
        if not label or self._name_counts[key[-1]] > 1:
            return None
        is_inside_parent = parent_id is None or parent_id in edits.get_ancestor_ids(self.feedback, label.parent)
        return label.id if is_inside_parent or self._has_same_photos(label.id, key) else None

    def _has_same_photos(self, label_id: int, key: LabelPath) -> bool:
        """Test whether the source has most of the label's photos under `key`, as after a move on another computer."""
        subtree_ids = edits.get_subtree_ids(self.feedback, label_id)
        assignments = chain(self.feedback.placements.items(), self.feedback.adopted.items())
        paths = [self._members.get(photo, ()) for photo, other_id in assignments if other_id in subtree_ids]
        return 2 * sum(_normalize_path(path[: len(key)]) == key for path in paths) > len(paths)

    def _create_label(self, name: str, parent_id: int | None) -> int:
        parent_names = [] if parent_id is None else [self.feedback.labels[parent_id].name[:_MAX_QUALIFIER_LENGTH]]
        stem = name[: edits.MAX_LABEL_NAME_LENGTH - _MAX_QUALIFIER_LENGTH - len(" ()")]
        names = chain([name], (f"{stem} ({qualifier})" for qualifier in chain(parent_names, map(str, count(2)))))
        unused_name = next(
            candidate
            for candidate in names
            if (key := normalize_name(candidate)) not in self._labels_by_name and key not in self._reserved_names
        )
        self.feedback, label = edits.ensure_label(
            self.feedback, unused_name, self._origin_root, parent_id, self._name_origin
        )
        self._labels_by_name[normalize_name(unused_name)] = label
        if unused_name != name:  # The same path must resolve to this label next time.
            former_names = {**self.feedback.former_names, (name, parent_id): label.id}
            self.feedback = replace(self.feedback, former_names=former_names)
        return label.id


def _normalize_path(path: LabelPath) -> LabelPath:
    return tuple(map(normalize_name, path))
