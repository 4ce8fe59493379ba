"""The date headings of photos that are sorted by date."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.formatting import MONTH_NAMES

if TYPE_CHECKING:
    from numpy.typing import NDArray

_WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MIN_PHOTOS_PER_HEADING = 8  # On average. With fewer, the lines would be mostly empty.
_MAX_HEADING_COUNT = 1200  # The grid lays out each heading on the main thread.


class DateHeading(NamedTuple):
    """Consecutive photos of one period. A part that is unknown, or finer than the heading, is 0."""

    size: int
    year: int = 0
    month: int = 0
    day: int = 0
    weekday: int = 0  # From 0 for Monday.

    @property
    def title(self) -> str:
        if self.day:
            return f"{_WEEKDAY_NAMES[self.weekday]} {self.day} {MONTH_NAMES[self.month - 1]} {self.year}"
        return f"{MONTH_NAMES[self.month - 1]} {self.year}" if self.month else str(self.year or "No date")

    @property
    def short_titles(self) -> tuple[str, str, str]:
        """The year, the month and the day, each in a few letters; "" if it is unknown."""
        month = MONTH_NAMES[self.month - 1][:3] if self.month else ""
        return str(self.year or ""), month, f"{self.day} {month}" if self.day else ""


def list_date_headings(date_ranges: NDArray[np.datetime64]) -> list[DateHeading]:
    """Divide sorted `date_ranges`, as in `PhotoTable`, into days, or into months if the days are sparse or many."""
    starts = _find_run_starts(date_ranges)
    is_sparse = len(starts) > max(1, len(date_ranges) / _MIN_PHOTOS_PER_HEADING)
    unit = "D"
    for coarser_unit in "MY":
        if len(starts) > _MAX_HEADING_COUNT or (is_sparse and unit == "D"):
            unit = coarser_unit
            starts = starts[_find_run_starts(date_ranges[starts].astype(f"datetime64[{unit}]"))]
    sizes = np.diff(starts, append=len(date_ranges)).tolist()
    headings = []
    for size, (first, last) in zip(sizes, date_ranges[starts].tolist(), strict=True):
        if first is None:
            headings.append(DateHeading(size))
        elif unit == "D" and first == last:
            headings.append(DateHeading(size, first.year, first.month, first.day, first.weekday()))
        else:
            headings.append(DateHeading(size, first.year, first.month * (unit != "Y" and first.month == last.month)))
    return headings


def _find_run_starts(date_ranges: NDArray[np.datetime64]) -> NDArray[np.intp]:
    first, last = date_ranges.astype(np.int64).T  # As integers, NaT equals NaT.
    return np.flatnonzero(np.append(True, (first[1:] != first[:-1]) | (last[1:] != last[:-1]))[: len(first)])
