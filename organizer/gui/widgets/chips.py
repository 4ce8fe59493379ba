"""A list of tag chips, painted by one widget: creating a hundred buttons per photo is too slow."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from organizer.gui.style.painting import ALIGN_RIGHT, RENDER_HINTS, draw_outline, draw_text, fill_rounded_rect
from organizer.gui.style.theme import get_theme_colors
from organizer.gui.widgets.controls import format_tooltip

_GAP, _PADDING = 5, 9
_KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class Chip(NamedTuple):
    tag: str
    suffix: str = ""  # Shown after the tag, for example its weight.
    tooltip: str = ""
    is_tentative: bool = False  # The tag is not used for clustering.


class ChipList(QWidget):
    activated = Signal(str, QPoint)  # The tag, and the global position for its menu.

    def __init__(self, accessible_name: str, *, wrap: bool = True) -> None:
        super().__init__(accessibleName=accessible_name, mouseTracking=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.chips: Sequence[Chip] = ()
        self._is_wrapping = wrap
        self._widths: list[int] = []
        self._current_index = 0
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(wrap)
        self.setSizePolicy(policy)

    def set_chips(self, chips: Sequence[Chip]) -> None:
        measure_width = self.fontMetrics().horizontalAdvance
        self.chips, self._current_index = chips, 0
        self._widths = [measure_width(f"{chip.tag}  {chip.suffix}".rstrip()) + 2 * _PADDING + 2 for chip in chips]
        self.setEnabled(bool(chips))
        self.setAccessibleDescription(", ".join(chip.tag for chip in chips))
        self.updateGeometry()
        self.update()

    def compute_rects(self, width: int) -> list[QRect]:
        """Return the chips' rectangles for `width`. Without wrapping, omit those that do not fit."""
        rects, x, y, height = [], 0, 0, self.sizeHint().height()
        for chip_width in self._widths:
            if x and x + chip_width > width:
                if not self._is_wrapping:
                    break
                x, y = 0, y + height + _GAP
            rects.append(QRect(x, y, min(chip_width, width), height))
            x += chip_width + _GAP
        return rects

    def sizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() + 8)

    def heightForWidth(self, width: int) -> int:
        return self.compute_rects(width)[-1].bottom() + 1 if self.chips else 0

    def paintEvent(self, _: QPaintEvent) -> None:
        colors = get_theme_colors()
        with QPainter(self) as painter:
            painter.setRenderHints(RENDER_HINTS)
            for index, (chip, rect) in enumerate(zip(self.chips, self.compute_rects(self.width()), strict=False)):
                radius, text_rect = rect.height() / 2, rect.adjusted(_PADDING, 0, -_PADDING, 0)
                if chip.is_tentative:
                    draw_outline(painter, rect, colors.disabled, radius, dashed=True)
                else:
                    fill_rounded_rect(painter, rect, colors.fill, radius)
                if index == self._current_index and self.hasFocus():
                    draw_outline(painter, rect, colors.link, radius, 2)
                draw_text(painter, text_rect, chip.suffix, colors.secondary_text, ALIGN_RIGHT)
                text_rect.setWidth(text_rect.width() - self.fontMetrics().horizontalAdvance(chip.suffix))
                draw_text(painter, text_rect, chip.tag, colors.secondary_text if chip.is_tentative else colors.text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._find_chip_at(event)
        self.setToolTip("" if index is None else format_tooltip(self.chips[index].tooltip))
        self.setCursor(Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (index := self._find_chip_at(event)) is not None:
            self._activate_chip(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEY_STEPS.get(Qt.Key(event.key())):
            self._current_index = (self._current_index + step) % len(self.compute_rects(self.width()))
            self.update()
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._activate_chip(self._current_index)
        else:
            super().keyPressEvent(event)

    def _find_chip_at(self, event: QMouseEvent) -> int | None:
        point = event.position().toPoint()
        return next(
            (index for index, rect in enumerate(self.compute_rects(self.width())) if rect.contains(point)), None
        )

    def _activate_chip(self, index: int) -> None:
        corner = self.compute_rects(self.width())[index].bottomLeft() + QPoint(0, 4)
        self.activated.emit(self.chips[index].tag, self.mapToGlobal(corner))
