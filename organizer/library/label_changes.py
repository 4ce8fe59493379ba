"""Detection of photos whose label changed without a label edit: after a scan, feature extraction or a tag edit."""

from __future__ import annotations

from contextlib import suppress
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.errors import OrganizerError
from organizer.formatting import format_count, format_quoted
from organizer.model.feedback import Feedback
from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree_arrays import lookup_values
from organizer.storage.database import CorruptStoreError
from organizer.storage.pickle_cache import PickleCache

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.hierarchy.label_assignment import LabelAssignment

_NEW_PHOTO_ID, _NO_LABEL_ID = -1, 0  # Label IDs are positive, and `lookup_values` returns -1 for a missing key.


class LabelChange(NamedTuple):
    """The photos that moved between one pair of labels. A name of None means no label."""

    photos: PhotoSet
    previous_label: str | None
    label: str | None
    is_new: bool  # The photos were not in the library before.

    @property
    def summary(self) -> str:
        count_text = format_count(len(self.photos), "new photo" if self.is_new else "photo")
        if self.previous_label is None or self.label is None:
            verb = "joined" if self.label else "left"
            return f"{count_text} {verb} {format_quoted(self.label or self.previous_label or '')}"
        return f"{count_text} moved from {format_quoted(self.previous_label)} to {format_quoted(self.label)}"


def summarize_changes(changes: list[LabelChange]) -> str:
    """Describe `changes` in one sentence, with one clause for existing photos and one for new ones."""
    clauses = []
    for is_new, noun, predicate in ((False, "photo", "changed label"), (True, "new photo", "joined labels")):
        matches = [change for change in changes if change.is_new == is_new]
        if len(matches) == 1:
            clauses.append(matches[0].summary)
        elif matches:
            clauses.append(f"{format_count(sum(len(change.photos) for change in matches), noun)} {predicate}")
    return f"{'; '.join(clauses)}." if clauses else ""


class _Snapshot(NamedTuple):
    label_revision: str
    fingerprints: NDArray[np.int64]  # (photo_count,)
    label_ids: NDArray[np.int64]  # (photo_count,): the innermost label.


class LabelChangeTracker:
    """Accumulates `changes` against a baseline, which a label edit or `dismiss_changes` resets.

    The baseline is saved in `cache` under `key`, since most photos are added while the program is not running.
    """

    def __init__(self, cache: PickleCache, key: str) -> None:
        self._cache, self._key = cache, key
        self._lock = Lock()
        self._assignment: LabelAssignment | None = None
        self._baseline: _Snapshot | None = None
        self._latest: _Snapshot | None = None
        self.changes: list[LabelChange] = []

    def record_assignment(self, assignment: LabelAssignment, table: PhotoTable, feedback: Feedback) -> None:
        """Update `changes` for `assignment`, which was computed from `table` and `feedback`."""
        with self._lock:
            if assignment is self._assignment or not len(table):  # An unmounted drive scans as empty.
                return
            label_ids = np.array([*(label.id for label in assignment.labels), _NO_LABEL_ID], np.int64)
            latest = _Snapshot(feedback.label_revision, table.fingerprints, label_ids[assignment.label_indices])
            baseline, changes = self._baseline or self._load_baseline(), []
            if baseline and baseline.label_revision == latest.label_revision:
                previous_ids = lookup_values(baseline.fingerprints, baseline.label_ids, table.fingerprints)
                changes = _list_changes(previous_ids, latest.label_ids, table, feedback)
            self._assignment, self._latest, self.changes = assignment, latest, changes
            self._baseline = baseline if changes else latest

    def dismiss_changes(self) -> None:
        with self._lock:
            self._baseline, self.changes = self._latest, []

    def close(self) -> None:
        self._assignment = None
        if self._baseline:
            with suppress(OrganizerError):  # On a full disk, the next run compares with an older baseline.
                self._cache.save_value(self._key, tuple(self._baseline))

    def _load_baseline(self) -> _Snapshot | None:
        with suppress(CorruptStoreError):
            return _Snapshot(*self._cache.load_value(self._key)) if self._cache.has_value(self._key) else None
        return None


def _list_changes(
    previous_ids: NDArray[np.int64], label_ids: NDArray[np.int64], table: PhotoTable, feedback: Feedback
) -> list[LabelChange]:
    """Group the rows whose label differs by their pair of label IDs: existing photos first, then by descending size."""
    rows = np.flatnonzero(np.maximum(previous_ids, _NO_LABEL_ID) != label_ids).astype(np.int32)
    if not len(rows):
        return []
    rows = rows[np.lexsort((previous_ids[rows], label_ids[rows]))]
    starts = np.flatnonzero(np.diff(previous_ids[rows]) | np.diff(label_ids[rows])) + 1
    names = {label.id: label.name for label in feedback.labels.values()}
    changes = []
    for group in np.split(rows, starts):
        previous_id, label_id = int(previous_ids[group[0]]), int(label_ids[group[0]])
        is_new = previous_id == _NEW_PHOTO_ID
        changes.append(LabelChange(PhotoSet(table, group), names.get(previous_id), names.get(label_id), is_new))
    return sorted(changes, key=lambda change: (change.is_new, -len(change.photos)))
