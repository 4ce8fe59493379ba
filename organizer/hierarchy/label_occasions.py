"""The occasion that a label's examples share: a directory that the user named, or the events of a few days."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.formatting import format_count, format_quoted
from organizer.hierarchy.event_names import format_date_range
from organizer.indexing.index import IndexData
from organizer.indexing.occasions import NamedDirectory

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MIN_EXAMPLE_FRACTION = 0.75  # An occasion must hold this many of the examples.
_MAX_LIBRARY_FRACTION = 0.75  # Any photos would share an occasion that is larger.
_MAX_EVENT_SPAN = np.timedelta64(14, "D")


class LabelOccasion(NamedTuple):
    rows: NDArray[np.integer]
    description: str  # As in "the occasion “Italy”" and "12–15 July 2019, Rome".


def find_shared_occasion(data: IndexData, example_rows: NDArray[np.integer]) -> LabelOccasion | None:
    """Return the smallest occasion that holds nearly all of `example_rows`, and at least two; None if none does."""
    min_count = max(2, _MIN_EXAMPLE_FRACTION * len(example_rows))
    occasion = _find_shared_directory(data, example_rows, min_count) or _find_shared_events(
        data, example_rows, min_count
    )
    return occasion if occasion and len(occasion.rows) <= _MAX_LIBRARY_FRACTION * len(data.table) else None


def collect_occasions(data: IndexData, example_rows: NDArray[np.integer]) -> LabelOccasion | None:
    """Return the union of each example's own directory or event, for a label that the user told to follow those."""
    directory_indices = data.occasions.directory_indices[example_rows]
    event_indices = data.occasions.event_indices[example_rows[directory_indices < 0]]
    occasions = [_convert_directory(data.occasions.directories[index]) for index in set(directory_indices) - {-1}]
    occasions += [_convert_events(data, index, index) for index in set(event_indices) - {-1}]
    if len(occasions) < 2:
        return occasions[0] if occasions else None
    rows = np.unique(np.concatenate([occasion.rows for occasion in occasions]))
    return LabelOccasion(rows, format_count(len(occasions), "occasion"))


def _find_shared_directory(data: IndexData, rows: NDArray[np.integer], min_count: float) -> LabelOccasion | None:
    """An ancestor counts only if it is one occasion: "Italy" joins its days, but "Trips" does not join its trips."""
    directories = data.occasions.directories
    counts: Counter[int] = Counter()
    for index, count in Counter(data.occasions.directory_indices[rows].tolist()).items():
        while index >= 0:
            counts[index] += count
            parent = directories[index].parent
            index = parent if parent >= 0 and directories[parent].is_occasion else -1
    count, index = max(((count, index) for index, count in counts.items()), default=(0, -1))
    return _convert_directory(directories[index]) if count >= min_count else None


def _find_shared_events(data: IndexData, rows: NDArray[np.integer], min_count: float) -> LabelOccasion | None:
    rows = rows[data.occasions.event_indices[rows] >= 0]
    if len(rows) < min_count:
        return None
    times = data.table.taken[rows]
    rows, times = rows[times.argsort()], np.sort(times)
    counts = times.searchsorted(times + _MAX_EVENT_SPAN, "right") - np.arange(len(rows))
    first = int(counts.argmax())
    first_event, last_event = data.occasions.event_indices[rows[[first, first + counts[first] - 1]]]
    return _convert_events(data, first_event, last_event) if counts[first] >= min_count else None


def _convert_directory(directory: NamedDirectory) -> LabelOccasion:
    noun = "occasion" if directory.is_occasion else "directory"
    return LabelOccasion(np.arange(directory.start, directory.stop), f"the {noun} {format_quoted(directory.name)}")


def _convert_events(data: IndexData, first_event: int, last_event: int) -> LabelOccasion:
    event_indices = data.occasions.event_indices
    rows = np.flatnonzero((event_indices >= first_event) & (event_indices <= last_event))
    times = data.table.taken[rows]
    towns = Counter(place.town for place in map(data.get_place, rows.tolist()) if place and place.town)
    parts = [format_date_range(times.min().item(), times.max().item()), *(town for town, _ in towns.most_common(1))]
    return LabelOccasion(rows, ", ".join(parts))
