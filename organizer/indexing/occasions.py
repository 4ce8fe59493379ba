"""The occasions of a library: the directories that the user named, and the events in its capture times."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.events import find_events
from organizer.model.feedback import TagRules
from organizer.model.photos import PhotoTable
from organizer.tags.noise import classify_noise, is_filler
from organizer.tags.normalization import normalize_tag
from organizer.tags.tokenizer import extract_terms

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_OCCASION_DAYS = 45
_SPAN_QUANTILES = (0.05, 0.95)  # A few photos have a wrong clock, or were added later.
_MIN_ACTIVE_WEEK_FRACTION = 0.5  # A directory that gains photos this often is a camera's or a messenger's.
_DATE_PREFIX = re.compile(r"^(19|20)\d\d年?([-_.]?\d\d?[月日]?){0,2}(?!\d)[\s_.,–-]*")


class NamedDirectory(NamedTuple):
    """A directory whose name has a word other than a date, a counter or a generic term such as "DCIM"."""

    path: str
    name: str  # Without a leading date.
    parent: int  # The nearest named ancestor that is not storage, or -1.
    start: int  # The subtree's rows are the range from `start` to `stop`, since rows are sorted by path.
    stop: int
    is_occasion: bool  # Its photos were taken within a few weeks.
    is_storage: bool  # Its photos were taken continually for longer than that.


class Occasions(NamedTuple):
    """The arrays have shape (photo_count,), with -1 for none."""

    directories: list[NamedDirectory]  # Parents precede their children.
    directory_indices: NDArray[np.int32]  # The innermost named directory; -1 if that is storage.
    event_indices: NDArray[np.int32]  # Numbered in time order.

    def get_group_indices(self) -> NDArray[np.int32]:
        """Return an ID for each photo's outermost occasion directory, else for its event, else -1."""
        groups = np.where(self.event_indices < 0, -1, self.event_indices + len(self.directories)).astype(np.int32)
        for index, directory in reversed(list(enumerate(self.directories))):
            if directory.is_occasion:
                groups[directory.start : directory.stop] = index
        return groups


def find_occasions(table: PhotoTable, rules: TagRules) -> Occasions:
    """Classify the directories of `table` by their capture times. A name that `rules` ignores counts as generic."""
    ignored_keys = set(map(normalize_tag, rules.ignored))
    directories: list[NamedDirectory] = []
    directory_indices = np.full(len(table), -1, np.int32)
    for path, (start, stop) in _list_row_ranges(table).items():
        name = _DATE_PREFIX.sub("", path.rpartition("/")[2])
        is_occasion, is_storage = _classify_times(table.taken[start:stop])
        parent = int(directory_indices[start])
        if is_storage:
            directory_indices[start:stop] = -1
        if _has_content_word(name) and normalize_tag(name) not in ignored_keys:
            directory_indices[start:stop] = -1 if is_storage else len(directories)
            directories.append(NamedDirectory(path, name, parent, start, stop, is_occasion, is_storage))
    return Occasions(directories, directory_indices, find_events(table.taken, table.positions))


def _list_row_ranges(table: PhotoTable) -> dict[str, tuple[int, int]]:
    """Return the row range of every directory's subtree, parents first."""
    _, first_rows, counts = np.unique(table.directory_indices, return_index=True, return_counts=True)
    ranges: dict[str, tuple[int, int]] = {}
    for path, first_row, count in zip(table.directories, first_rows.tolist(), counts.tolist(), strict=True):
        while len(path) >= max(1, table.root_lengths[first_row]):  # A root's own path is no evidence.
            start, stop = ranges.get(path, (first_row, first_row))
            ranges[path] = min(start, first_row), min(start, first_row) + stop - start + count
            path = path.rpartition("/")[0]
    return dict(sorted(ranges.items()))


def _classify_times(times: NDArray[np.datetime64]) -> tuple[bool, bool]:
    """Return `is_occasion` and `is_storage` for a directory. Both are false if most of `times` are unknown."""
    days = np.sort(times[~np.isnat(times)].astype("datetime64[D]").astype(np.int64))
    if 2 * len(days) <= len(times):
        return False, False
    first, last = (int(quantile * len(days)) for quantile in _SPAN_QUANTILES)
    span_days = int(days[last] - days[first])
    if span_days <= _MAX_OCCASION_DAYS:
        return True, False
    return False, len(np.unique(days[first : last + 1] // 7)) >= _MIN_ACTIVE_WEEK_FRACTION * span_days / 7


def _has_content_word(name: str) -> bool:
    keys = ((term, normalize_tag(term)) for term in extract_terms(name))
    return any(not (classify_noise(term, key) or is_filler(key)) for term, key in keys)
