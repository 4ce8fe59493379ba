"""A sidebar tree view, for navigation and as a drop target."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QMimeData, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QToolTip, QTreeView, QWidget

from organizer.gui.sidebar.delegate import SidebarDelegate, get_arrow_rect
from organizer.gui.sidebar.drag_hover import DragHover
from organizer.gui.sidebar.expansion import ExpansionState
from organizer.gui.sidebar.model import ALL_PHOTOS_KEY, FolderModel, SidebarEntry
from organizer.gui.state.mime_data import DraggedFolder, DraggedPhotos
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.widgets.controls import format_tooltip
from organizer.model.tree import Folder
from organizer.views.view import Collection, View

_CursorAction = QTreeView.CursorAction
_KEY_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class FolderTreeView(QTreeView):
    dropped = Signal(QMimeData, object)
    menu_requested = Signal(object, QPoint)
    focus_released = Signal()  # The focus should return to the grid or viewer.
    edge_reached = Signal(int)  # An arrow key moved past the first (-1) or last (1) row.
    row_count_changed = Signal()

    def __init__(
        self,
        accessible_name: str,
        get_roots: Callable[[View], Sequence[Folder | None]],
        navigator: Navigator,
        pixmap_cache: PixmapCache,
        expansion: ExpansionState,
    ) -> None:
        super().__init__(headerHidden=True, indentation=0, uniformRowHeights=True, rootIsDecorated=False)
        self.setViewport(QWidget())  # To wrap the default viewport, PySide would load every widget class.
        self._get_roots, self._navigator = get_roots, navigator
        self._expansion = expansion
        self._current_key: str | None = None
        self._shown_roots: Sequence[Folder | None] = ()
        self._is_syncing = False
        self.folder_model = FolderModel(self)
        self.hover = DragHover(self, self.folder_model)
        self._delegate = SidebarDelegate(self, self.hover, self.folder_model, navigator, pixmap_cache)
        self.setAccessibleName(accessible_name)
        self.setModel(self.folder_model)
        self.setItemDelegate(self._delegate)
        self.setDragDropMode(QTreeView.DragDropMode.DragDrop)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.expanded.connect(self._on_toggled)
        self.collapsed.connect(self._on_toggled)
        self.selectionModel().currentChanged.connect(self._navigate_to_index)
        self.clicked.connect(self._navigate_to_index)
        pixmap_cache.changed.connect(self.viewport().update)
        navigator.changed.connect(self._update_from_model)
        self._update_from_model()

    @property
    def row_height(self) -> int:
        return self._delegate.row_height

    @property
    def content_height(self) -> int:
        return self.folder_model.visible_row_count * self.row_height

    def fit_height(self, max_height: int) -> None:
        """Take the height of the whole rows that fit in `max_height`, at least one. Hide if there are no rows."""
        self.setFixedHeight(min(self.content_height, max(max_height // self.row_height, 1) * self.row_height))
        self.setHidden(not self.content_height)

    def focus_edge_row(self, step: int) -> None:
        """Take the focus, with the first row current if `step` is 1 and the last row if it is -1."""
        self.setCurrentIndex(
            self.moveCursor(
                _CursorAction.MoveHome if step > 0 else _CursorAction.MoveEnd, Qt.KeyboardModifier.NoModifier
            )
        )
        self.setFocus()

    def focusInEvent(self, _: QFocusEvent) -> None:
        self.viewport().update()  # The base class would make the first row current, which navigates.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        entry = self.folder_model.get_entry(index)
        if (
            entry
            and self.folder_model.hasChildren(index)
            and point.x() <= get_arrow_rect(self.visualRect(index), entry).right()
        ):
            self.setExpanded(index, not self.isExpanded(index))
        elif entry and event.button() == Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.focus_released.emit()
            return
        previous_index = self.currentIndex()
        super().keyPressEvent(event)
        if (step := _KEY_STEPS.get(Qt.Key(event.key()))) and self.currentIndex() == previous_index:
            self.edge_reached.emit(step)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_keyboard_event = event.reason() == QContextMenuEvent.Reason.Keyboard
        entry = self.folder_model.get_entry(self.currentIndex() if is_keyboard_event else self.indexAt(event.pos()))
        if entry and entry.node:
            self.menu_requested.emit(entry.node, event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        entry = self.folder_model.get_entry(self.indexAt(event.pos()))
        QToolTip.showText(event.globalPos(), format_tooltip(self._get_tooltip(entry)) if entry else "", self)
        return True

    def startDrag(self, _: Qt.DropAction) -> None:
        entry = self.folder_model.get_entry(self.currentIndex())
        if entry and entry.node and entry.node.kind in ("topic", "label"):
            drag = QDrag(self)
            drag.setMimeData(DraggedFolder(entry.node))
            drag.setPixmap(self.viewport().grab(self.visualRect(self.currentIndex())))
            drag.setHotSpot(QPoint(-8, -8))
            drag.exec(Qt.DropAction.CopyAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), DraggedPhotos | DraggedFolder))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self.hover.update_drag(event.mimeData(), event.position().toPoint())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()  # Also without a target: auto-scrolling may move one under a stationary pointer.

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self.hover.end_drag()

    def dropEvent(self, event: QDropEvent) -> None:
        self.hover.update_drag(event.mimeData(), event.position().toPoint())
        target = self.hover.target
        self.hover.end_drag()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(target is not None)
        if target:
            if isinstance(event.mimeData(), DraggedFolder):
                self._expansion.set_expanded(target.id, True)
            self.dropped.emit(event.mimeData(), target)

    def _get_tooltip(self, entry: SidebarEntry) -> str:
        if number_key := self._navigator.view.number_keys.get(entry.key):
            return f"{entry.name}\nPress Alt+{number_key} to put the selected photos here."
        return entry.name

    def _navigate_to_index(self, index: QModelIndex) -> None:
        if not self._is_syncing and (entry := self.folder_model.get_entry(index)):
            self._current_key = entry.key
            self._navigator.go_to(entry.node)

    def _on_toggled(self, index: QModelIndex) -> None:
        if not self._is_syncing and (entry := self.folder_model.get_entry(index)):
            self._expansion.set_expanded(entry.key, self.isExpanded(index))
            self._sync_rows()

    def _update_from_model(self) -> None:
        view = self._navigator.view
        key = "" if isinstance(view.spec.source, Collection) else view.folder.id if view.folder else ALL_PHOTOS_KEY
        # A view that lags behind the arrow keys must not reset the current row.
        has_moved = key != self._current_key and view.spec.source is self._navigator.spec.source
        if has_moved:
            self._current_key = key
            for node in view.node_path[:-1]:
                self._expansion.set_expanded(node.id, True)
        if has_moved or self._get_roots(view) != self._shown_roots:
            self._sync_rows()
        if has_moved:
            self.scrollTo(self.currentIndex())
        self.viewport().update()

    def _sync_rows(self) -> None:
        """Show the latest tree, preserving the expanded branches, the current row and the top row."""
        self._is_syncing = True
        top_entry = (
            self.folder_model.get_entry(self.indexAt(QPoint(0, 0))) if self.verticalScrollBar().value() else None
        )
        self.scheduleDelayedItemsLayout()  # Avoids one layout pass per expanded branch.
        self._shown_roots = roots = self._get_roots(self._navigator.view)
        for index, is_expanded in self.folder_model.set_nodes(roots, self._expansion.get_expanded_ids(roots)):
            self.setExpanded(index, is_expanded)
        self.setAutoScroll(False)
        self.setCurrentIndex(self.folder_model.find_index(self._current_key))
        self.setAutoScroll(True)
        if (
            top_entry
            and (index := self.folder_model.find_index(top_entry.key)).isValid()
            and self.visualRect(index).isValid()
        ):
            self.scrollTo(index, QTreeView.ScrollHint.PositionAtTop)
        self._is_syncing = False
        self.viewport().update()
        self.row_count_changed.emit()
