"""Reordering of the shown album by dragging photos within the grid."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFrame

from organizer.gui.grid.geometry import GAP
from organizer.gui.grid.grid import PhotoGrid
from organizer.gui.state.mime_data import DraggedPhotos
from organizer.gui.state.navigation import Navigator
from organizer.model.photos import PhotoSet

_MARKER_WIDTH = 4
_SCROLL_MARGIN = 40
_SCROLL_INTERVAL_MS = 16


class InsertionMarker(QFrame):
    """The bar in the gap that a drop goes to. The style sheet selects it by class name."""


class AlbumReordering(QObject):
    """Filters the drag events of `grid`. `move_photos` receives the photos and their successor, or None for the end."""

    def __init__(
        self, grid: PhotoGrid, navigator: Navigator, move_photos: Callable[[PhotoSet, PhotoSet | None], object]
    ) -> None:
        super().__init__(grid)
        self._grid, self._navigator, self._move_photos = grid, navigator, move_photos
        self.marker = InsertionMarker(grid.viewport())
        self.marker.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.marker.hide()
        self._point = QPoint()
        self._scroll_timer = QTimer(self, interval=_SCROLL_INTERVAL_MS)
        self._scroll_timer.timeout.connect(self._scroll_at_edge)
        grid.viewport().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.DragLeave, QEvent.Type.Drop):
            self._scroll_timer.stop()
            self.marker.hide()
        if not isinstance(event, QDropEvent) or not isinstance(mime_data := event.mimeData(), DraggedPhotos):
            return False
        view = self._navigator.view
        if not (view.is_reorderable and len(view.photos)):
            return False
        self._point = event.position().toPoint()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            next_rows = view.photos.rows[self._find_gap()[0] :][:1]
            self._move_photos(mime_data.photos, PhotoSet(view.photos.table, next_rows) if len(next_rows) else None)
        else:
            self._scroll_timer.start()
            self._show_marker()
        return True

    def _find_gap(self) -> tuple[int, QRect]:
        """Return the position after the gap that is nearest to the pointer, and the marker's rectangle."""
        grid, x, y = self._grid, self._point.x(), self._point.y() + self._grid.scroll_offset
        line = grid.grid_layout.get_items_between(y, y)
        item = min(line, key=lambda item: abs(grid.get_item_rect(item).center().x() - x))
        if self._point.y() > grid.get_item_rect(item).bottom() + GAP:  # Below the last line.
            item, x = line[-1], grid.width()
        rect = grid.get_item_rect(item)
        is_after = x > rect.center().x()
        left = (rect.x() + rect.width() if is_after else rect.x() - GAP) + (GAP - _MARKER_WIDTH) // 2
        return item + is_after, QRect(left, rect.y(), _MARKER_WIDTH, rect.height())

    def _show_marker(self) -> None:
        self.marker.setGeometry(self._find_gap()[1])
        self.marker.show()

    def _scroll_at_edge(self) -> None:
        y, height = self._point.y(), self._grid.viewport().height()
        distance = min(y - _SCROLL_MARGIN, 0) + max(y - height + _SCROLL_MARGIN, 0)
        if distance and self._grid.grid_layout.items:
            self._grid.verticalScrollBar().setValue(self._grid.scroll_offset + distance)
            self._show_marker()
