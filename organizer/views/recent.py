"""The photos that the last scans added."""

import numpy as np

from organizer.model.photos import PhotoSet, PhotoTable

_RECENT_PERIOD = np.timedelta64(30, "D")  # Up to the latest addition, so that the list does not empty by itself.


def list_recent_photos(table: PhotoTable) -> PhotoSet:
    """List the recently added photos, latest first."""
    rows = np.flatnonzero(~np.isnat(table.added)).astype(np.int32)
    if len(rows):
        ages = table.added[rows].max() - table.added[rows]
        rows = rows[ages.argsort(kind="stable")][: np.count_nonzero(ages <= _RECENT_PERIOD)]
    return PhotoSet(table, rows)
