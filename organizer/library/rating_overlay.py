"""Keeps `PhotoTable.stars` and `.flags` equal to the user's ratings over those of the files.

The columns are written in place, so a rating replaces no index, tree or table, and every holder of one sees it.
"""

from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from organizer.model.photo_edits import PhotoEdits
from organizer.model.photos import PhotoTable
from organizer.storage.feedback_store import FeedbackStore
from organizer.views.predicates import FLAG_CODES

_NO_EDIT = -2


class RatingOverlay:
    """Thread-safe. `revision` increases whenever the columns of a table change."""

    def __init__(self, store: FeedbackStore) -> None:
        self._store, self._lock = store, Lock()
        self._applied_ratings: WeakKeyDictionary[PhotoTable, PhotoEdits] = WeakKeyDictionary()
        self.revision = 0

    def attach(self, table: PhotoTable) -> None:
        """Apply the ratings to `table`, now and in each later `refresh`."""
        with self._lock:
            if table not in self._applied_ratings:
                table.stars[:], table.flags[:] = table.file_ratings.T  # A cached table may have older ratings.
                self._applied_ratings[table] = PhotoEdits()
        self.refresh()

    def refresh(self) -> None:
        """Apply the ratings that any process has changed since the last call."""
        with self._lock:
            edits = self._store.read().photo_edits
            ratings = PhotoEdits(edits.stars, edits.flag)
            for table, applied in list(self._applied_ratings.items()):
                if changes := ratings.list_changes(applied):
                    stars = {key: value for key, name, value in changes if name == "stars"}
                    flags = {key: FLAG_CODES.get(value) for key, name, value in changes if name == "flag"}
                    _write_column(table, 0, stars)
                    _write_column(table, 1, flags)
                    self.revision += 1
                self._applied_ratings[table] = ratings


def _write_column(table: PhotoTable, column: int, values: dict[int, int | None]) -> None:
    """Write `values`, by fingerprint, to the stars (`column` 0) or flags (1). None restores the file's value."""
    rows = np.flatnonzero(np.isin(table.fingerprints, np.fromiter(values, np.int64)))
    codes = np.array([_NO_EDIT if (v := values[key]) is None else v for key in table.fingerprints[rows].tolist()])
    (table.stars, table.flags)[column][rows] = np.where(codes == _NO_EDIT, table.file_ratings[rows, column], codes)
