"""Drag feedback in a sidebar tree: target highlighting, auto-expansion and auto-scrolling."""

from PySide6.QtCore import QMimeData, QObject, QPoint, QTimer
from PySide6.QtWidgets import QTreeView

from organizer.gui.sidebar.model import FolderModel
from organizer.gui.state.mime_data import can_drop
from organizer.model.tree import Folder

_AUTO_EXPAND_DELAY_MS = 700
_AUTO_SCROLL_INTERVAL_MS = 140
_AUTO_SCROLL_MARGIN = 12  # Under half a row, so that the first and last rows remain drop targets.


class DragHover(QObject):
    def __init__(self, view: QTreeView, model: FolderModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model
        self.target: Folder | None = None
        self._mime_data: QMimeData | None = None
        self._point = QPoint()
        self._expand_timer = QTimer(self, singleShot=True, interval=_AUTO_EXPAND_DELAY_MS)
        self._expand_timer.timeout.connect(self._expand_target)
        self._scroll_timer = QTimer(self, interval=_AUTO_SCROLL_INTERVAL_MS)
        self._scroll_timer.timeout.connect(self._auto_scroll)

    def update_drag(self, mime_data: QMimeData, point: QPoint) -> None:
        self._mime_data, self._point = mime_data, point
        if not self._scroll_timer.isActive():
            self._scroll_timer.start()
        entry = self._model.get_entry(self._view.indexAt(point))
        self._set_target(entry.node if entry and entry.node and can_drop(mime_data, entry.node) else None)

    def end_drag(self) -> None:
        self._mime_data = None
        self._scroll_timer.stop()
        self._set_target(None)

    def _set_target(self, target: Folder | None) -> None:
        if target is not self.target:
            self.target = target
            self._expand_timer.start()
            self._view.viewport().update()

    def _expand_target(self) -> None:
        if self.target:
            self._view.expand(self._model.find_index(self.target.id))

    def _auto_scroll(self) -> None:
        scroll_bar, y = self._view.verticalScrollBar(), self._point.y()
        scroll_bar.setValue(
            scroll_bar.value() + (y > self._view.viewport().height() - _AUTO_SCROLL_MARGIN) - (y < _AUTO_SCROLL_MARGIN)
        )
        if self._mime_data:
            self.update_drag(self._mime_data, self._point)
