"""Grid layout in pixels. Positions are computed on demand, so the cost is independent of the photo count."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect

MARGIN, GAP = 16, 8
_HEADING_HEIGHT = 32


class CellSpec(NamedTuple):
    """The preferred size of an item. The actual width is adjusted so that the cells fill a line."""

    width: int
    aspect_ratio: float = 1  # Image height divided by width.
    caption_height: int = 0
    gap: int = GAP


class GridSection(NamedTuple):
    title: str
    item_count: int
    cell: CellSpec


class CellMetrics(NamedTuple):
    """The actual cell size for one grid width."""

    column_count: int
    width: int
    height: int
    gap: int


@lru_cache(maxsize=8)
def compute_cell_metrics(cell: CellSpec, width: int) -> CellMetrics:
    available_width = width - 2 * MARGIN + cell.gap
    column_count = max(1, round(available_width / (cell.width + cell.gap)))
    cell_width = max(16, available_width // column_count - cell.gap)
    return CellMetrics(column_count, cell_width, round(cell_width * cell.aspect_ratio) + cell.caption_height, cell.gap)


class GridLayout:
    """Item positions in content coordinates. Items are numbered across all `sections`, from `first_item`."""

    def __init__(self, sections: Sequence[GridSection], first_item: int, width: int) -> None:
        self._sections, self._width = sections, width
        self._section_starts = list(accumulate((section.item_count for section in sections), initial=first_item))
        self._section_tops = list(accumulate(map(self._compute_section_height, sections), initial=GAP))
        self.items = range(first_item, self._section_starts[-1])
        self.height = self._section_tops[-1]

    def get_section_offsets(self) -> list[int]:
        """Return the scroll offset at which each section is at the top."""
        return [0, *self._section_tops[1:-1]]

    def get_item_rect(self, item: int) -> QRect:
        """Return the rectangle of the image and caption of `item`."""
        section_index = bisect_right(self._section_starts, item) - 1
        column_count, width, height, gap = compute_cell_metrics(self._sections[section_index].cell, self._width)
        line, column = divmod(item - self._section_starts[section_index], column_count)
        return QRect(
            MARGIN + column * (width + gap), self._get_body_top(section_index) + line * (height + gap), width, height
        )

    def get_line_top(self, item: int) -> int:
        """Return the top of the line of `item`, or of the heading if that line is the first of its section."""
        section_index, top = bisect_right(self._section_starts, item) - 1, self.get_item_rect(item).top()
        return self._section_tops[section_index] if top == self._get_body_top(section_index) else top

    def get_items_between(self, top: int, bottom: int) -> range:
        """Return the items of the lines that intersect the y range from `top` to `bottom`."""
        return range(self._find_line_at(top).start, self._find_line_at(bottom).stop) if self.items else self.items

    def find_item_at(self, point: QPoint) -> int | None:
        return next(
            (item for item in self.get_items_between(point.y(), point.y()) if self.get_item_rect(item).contains(point)),
            None,
        )

    def find_vertical_neighbor(self, item: int, line_offset: int) -> int:
        """Return the item `line_offset` lines below `item`, or above it if `line_offset` is negative."""
        x = self.get_item_rect(item).center().x()
        for _ in range(abs(line_offset)):
            line = self._find_line_at(self.get_item_rect(item).y())
            adjacent_item = line.stop if line_offset > 0 else line.start - 1
            if adjacent_item in self.items:
                item = min(
                    self._find_line_at(self.get_item_rect(adjacent_item).y()),
                    key=lambda other: abs(self.get_item_rect(other).center().x() - x),
                )
        return item

    def iter_headings(self, top: int, bottom: int) -> Iterator[tuple[QRect, str]]:
        for section_index in (
            range(self._find_section_at(top), self._find_section_at(bottom) + 1) if self._sections else ()
        ):
            if title := self._sections[section_index].title:
                yield (
                    QRect(MARGIN, self._section_tops[section_index], self._width - 2 * MARGIN, _HEADING_HEIGHT - GAP),
                    title,
                )

    def _find_section_at(self, y: int) -> int:
        return min(max(bisect_right(self._section_tops, y) - 1, 0), len(self._sections) - 1)

    def _find_line_at(self, y: int) -> range:
        section_index = self._find_section_at(y)
        section = self._sections[section_index]
        column_count, _, height, gap = compute_cell_metrics(section.cell, self._width)
        line = min(
            max((y - self._get_body_top(section_index)) // (height + gap), 0), (section.item_count - 1) // column_count
        )
        start = self._section_starts[section_index] + line * column_count
        return range(start, min(start + column_count, self._section_starts[section_index + 1]))

    def _get_body_top(self, section_index: int) -> int:
        return self._section_tops[section_index] + (_HEADING_HEIGHT if self._sections[section_index].title else 0)

    def _compute_section_height(self, section: GridSection) -> int:
        column_count, _, height, gap = compute_cell_metrics(section.cell, self._width)
        line_count = -(-section.item_count // column_count)
        return (_HEADING_HEIGHT if section.title else 0) + line_count * (height + gap) - gap + 2 * GAP
