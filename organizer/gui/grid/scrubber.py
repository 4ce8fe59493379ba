"""The grid's scroll bar, which becomes a timeline when the photos have date headings."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from organizer.gui.style.painting import ALIGN_RIGHT, RENDER_HINTS, derive_font, draw_text, fill_rounded_rect
from organizer.gui.style.theme import get_theme_colors
from organizer.gui.widgets.controls import PlainLabel
from organizer.views.timeline import DateHeading

_PADDING = 12
_MIN_TICK_DISTANCE = 7


class Scrubber(QScrollBar):
    def __init__(self, area: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.setMouseTracking(True)
        self._area = area
        self._headings: Sequence[DateHeading] = ()
        self._offsets: Sequence[int] = ()  # The scroll value at which each heading is at the top.
        self._marks: list[tuple[int, str]] | None = None  # Computed when first painted.
        self.bubble = PlainLabel(role="overlay")
        self.bubble.setParent(area)
        self.bubble.hide()
        self.rangeChanged.connect(self._discard_marks)

    def set_headings(self, headings: Sequence[DateHeading]) -> None:
        """Become a timeline of `headings`, or an ordinary scroll bar if there are none. This changes the width."""
        if headings is not self._headings:
            self._headings = headings
            self.setAccessibleName("Timeline" if headings else "")
            self.updateGeometry()

    def set_offsets(self, offsets: Sequence[int]) -> None:
        self._offsets = offsets
        self._discard_marks()

    def list_marks(self) -> list[tuple[int, str]]:
        """Return the y and the text of each mark that has room; the text is empty for a tick."""
        if self._marks is None:
            titles = [heading.short_titles for heading in self._headings]
            level = next((index for index in (0, 1) if len({title[index] for title in titles} - {""}) > 1), 2)
            self._marks, previous_text, text_y, tick_y = [], "", -self.height(), -self.height()
            for offset, title in zip(self._offsets, titles, strict=True):
                y = self._get_y(offset)
                if title[level] not in ("", previous_text) and y - text_y >= self.fontMetrics().height():
                    previous_text, text_y, tick_y = title[level], y, y
                    self._marks.append((y, previous_text))
                elif y - tick_y >= _MIN_TICK_DISTANCE:
                    tick_y = y
                    self._marks.append((y, ""))
        return self._marks

    def sizeHint(self) -> QSize:
        size = super().sizeHint()
        return QSize(self.fontMetrics().horizontalAdvance("28 May") + 8, size.height()) if self._headings else size

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._headings:
            super().paintEvent(event)
            return
        colors, right = get_theme_colors(), self.width() - 6
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors.background)
            painter.setRenderHints(RENDER_HINTS)
            painter.setFont(derive_font(self.font(), 0.8))
            fill_rounded_rect(painter, QRect(right - 5, self._get_y(self.value()) - 9, 7, 18), colors.accent, 3.5)
            for y, text in self.list_marks():
                if abs(y - self._get_y(self.value())) > 10:
                    fill_rounded_rect(painter, QRect(right - 3, y - 1, 3, 3), colors.disabled, 1.5)
                if text:
                    draw_text(painter, QRect(0, y - 10, right - 8, 20), text, colors.secondary_text, ALIGN_RIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (self._follow_pointer if self._headings else super().mousePressEvent)(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        (self._follow_pointer if self._headings else super().mouseMoveEvent)(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.bubble.hide()

    def _follow_pointer(self, event: QMouseEvent) -> None:
        """Name the date under the pointer, and scroll there while the button is down."""
        y = min(max(round(event.position().y()), _PADDING), self.height() - _PADDING)
        # The end of the pixel, so that a click on a mark reaches its heading.
        offset = int((y + 1 - _PADDING) * self._get_content_height() / (self.height() - 2 * _PADDING))
        index = max(bisect_right(self._offsets, offset) - 1, 0)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(self._offsets[index] if self._get_y(self._offsets[index]) >= y else offset)
        self.bubble.setText(self._headings[index].title)
        self.bubble.adjustSize()
        self.bubble.move(self.mapTo(self._area, QPoint(-self.bubble.width(), y - self.bubble.height() // 2)))
        self.bubble.show()
        self.bubble.raise_()

    def _get_content_height(self) -> int:
        return max(self.maximum(), *self._offsets[-1:], 1)

    def _get_y(self, offset: int) -> int:
        return _PADDING + offset * (self.height() - 2 * _PADDING) // self._get_content_height()

    def _discard_marks(self) -> None:
        self._marks = None
        self.update()
