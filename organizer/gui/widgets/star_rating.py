"""A row of clickable stars."""

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_count
from organizer.gui.style.painting import RENDER_HINTS, draw_icon, draw_outline
from organizer.gui.style.theme import get_theme_colors
from organizer.model.photo_edits import MAX_STARS

_CELL_SIDE, _STAR_SIDE = 22, 18
_KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class StarRating(QWidget):
    """A click on the current rating requests 0 stars."""

    rating_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(MAX_STARS * _CELL_SIDE, _CELL_SIDE)
        self.stars: int | None = None
        self._hovered_stars = 0

    def set_stars(self, stars: int | None) -> None:
        """Show `stars`, which is None if the selected photos differ."""
        self.stars = stars
        self.setAccessibleName(f"Rating: {'mixed' if stars is None else format_count(stars, 'star')}")
        self.update()

    def get_star_rect(self, stars: int) -> QRect:
        return QRect((stars - 1) * _CELL_SIDE, 0, _CELL_SIDE, _CELL_SIDE)

    def paintEvent(self, _: QPaintEvent) -> None:
        colors = get_theme_colors()
        with QPainter(self) as painter:
            painter.setRenderHints(RENDER_HINTS)
            for number in range(1, MAX_STARS + 1):
                is_filled = number <= (self.stars or 0)
                color = colors.link if is_filled or number <= self._hovered_stars else colors.disabled
                icon = "star-filled" if is_filled else "star-outline"
                draw_icon(painter, self.get_star_rect(number), icon, color, _STAR_SIDE)
            if self.hasFocus():
                draw_outline(painter, self.rect(), colors.link, 4)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered_stars = self._find_stars_at(event)
        self.update()

    def leaveEvent(self, _: QEvent) -> None:
        self._hovered_stars = 0
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (stars := self._find_stars_at(event)):
            self._request_stars(0 if stars == self.stars else stars)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEY_STEPS.get(Qt.Key(event.key())):
            self._request_stars(min(max((self.stars or 0) + step, 0), MAX_STARS))
        else:
            super().keyPressEvent(event)

    def _find_stars_at(self, event: QMouseEvent) -> int:
        point = event.position().toPoint()
        return point.x() // _CELL_SIDE + 1 if self.rect().contains(point) else 0

    def _request_stars(self, stars: int) -> None:
        self.set_stars(stars)  # A second key press can precede the saved edit.
        self.rating_requested.emit(stars)
