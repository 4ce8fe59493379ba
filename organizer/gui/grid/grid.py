"""Mouse and keyboard handling in the grid: selection, activation, and drag and drop."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QRubberBand, QToolTip

from organizer.gui.grid.accessibility import notify_screen_reader
from organizer.gui.grid.scroll_area import GridScrollArea
from organizer.gui.state.mime_data import DraggedFolder, DraggedPhotos, can_drop
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import TILE_SIZES, Preferences
from organizer.gui.widgets.controls import format_tooltip
from organizer.model.photos import PhotoSet

_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_ACTIVATION_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class PhotoGrid(GridScrollArea):
    viewer_requested = Signal()
    play_requested = Signal()
    menu_requested = Signal(object, QPoint)  # The card's node, or None for the selected photos.
    dropped = Signal(QMimeData, object)

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache, preferences: Preferences) -> None:
        super().__init__(navigator, pixmap_cache, preferences)
        self.setAccessibleName("Photos")
        self.setAcceptDrops(True)
        self._press_position: QPoint | None = None  # In content coordinates; None after release or drag start.
        self._rubber_band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._rubber_band.hide()
        self._mask_at_press = self._selection.mask
        self._selection.changed.connect(self._notify_screen_reader)

    def resize_tiles(self, step_count: int) -> None:
        size = self._preferences.tile_size + step_count * TILE_SIZES.step
        self._preferences.tile_size = min(max(size, TILE_SIZES[0]), TILE_SIZES[-1])

    def take_focus(self) -> None:
        self.setFocus()
        if self._selection.current is None and self.grid_layout.items:
            self._selection.select_only(self.get_visible_range()[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, selection = event.position().toPoint(), self._selection
        item, is_additive = self.find_item_at(point), bool(event.modifiers() & _CONTROL)
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            event.ignore()
            return
        self._press_position = (
            point + QPoint(0, self.scroll_offset) if event.button() == Qt.MouseButton.LeftButton else None
        )
        if item is None:
            selection.set_mask(selection.mask & is_additive)
        elif item >= 0 and event.modifiers() & _SHIFT:
            selection.extend_to(item, is_additive=is_additive)
        elif item >= 0 and is_additive:
            selection.toggle_item(item)
        elif item >= 0 and not selection.is_selected(item):
            selection.select_only(item)
        self._mask_at_press = selection.mask.copy()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint() + QPoint(0, self.scroll_offset)
        if (
            self._press_position is None
            or (point - self._press_position).manhattanLength() < QApplication.startDragDistance()
        ):
            return
        if (item := self.grid_layout.find_item_at(self._press_position)) is None:
            self._update_rubber_band(QRect(self._press_position, point).normalized())
            overshoot = min(event.position().y(), 0) + max(event.position().y() - self.viewport().height(), 0)
            self.verticalScrollBar().setValue(self.scroll_offset + int(overshoot))
        else:
            self._press_position = None
            if drag := self.create_drag(item):
                drag.exec(Qt.DropAction.CopyAction)  # A move would let another program remove the files.

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = None if self._press_position is None else self.grid_layout.find_item_at(self._press_position)
        badge_kind = self._find_badge_kind(item, event)
        self._press_position = None
        self._rubber_band.hide()
        if item is not None and item < 0:
            self._activate_item(item)
        elif item is not None and not event.modifiers() & (_SHIFT | _CONTROL):
            self._selection.select_only(item)
            if badge_kind == "stack":
                self._navigator.toggle_stacks(self._selection.mask)
            elif badge_kind == "play":
                self.play_requested.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click on a card opens its node, so the second lands on an unselected photo.
        item = self.find_item_at(event.position().toPoint())
        if event.modifiers() & (_SHIFT | _CONTROL) or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        elif item is not None and self._selection.is_selected(item) and not self._find_badge_kind(item, event):
            self._activate_item(item)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & _CONTROL:
            self.resize_tiles(round(event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        selection, key = self._selection, Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and selection.selected_count:
            selection.set_mask(False)
        elif key == Qt.Key.Key_Escape:
            self._navigator.set_query("")
        elif key in _ACTIVATION_KEYS and self.grid_layout.items:
            self.take_focus()
            (selection.toggle_item if event.modifiers() & _CONTROL else self._activate_item)(selection.current or 0)
        elif (item := self._find_key_target(key)) is None:
            event.ignore()
        else:
            handlers = {_SHIFT: selection.extend_to, _CONTROL: selection.set_current}
            handlers.get(event.modifiers() & (_SHIFT | _CONTROL), selection.select_only)(item)
            self.scroll_to_item(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_keyboard_event = event.reason() == QContextMenuEvent.Reason.Keyboard
        if (item := self._selection.current if is_keyboard_event else self.find_item_at(event.pos())) is not None:
            point = (
                self.viewport().mapToGlobal(self.get_item_rect(item).center())
                if is_keyboard_event
                else event.globalPos()
            )
            self.menu_requested.emit(self._view.folders[item] if item < 0 else None, point)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        item = self.find_item_at(event.pos())
        QToolTip.showText(event.globalPos(), "" if item is None else format_tooltip(self.describe_item(item)), self)
        return True

    def create_drag(self, item: int) -> QDrag | None:
        if item >= 0 and not self._selection.is_selected(item):
            return None
        drag = QDrag(self)
        if item < 0:
            drag.setMimeData(DraggedFolder(self._view.folders[item]))
            drag.setPixmap(self.viewport().grab(self.get_item_rect(item)))
        else:
            photos = self._selection.photos
            dragged_paths = PhotoSet(photos.table, self._view.photos.rows[item : item + 1]).paths
            paths = list(dict.fromkeys(dragged_paths + PhotoSet(photos.table, photos.rows[:3]).paths))
            drag.setMimeData(DraggedPhotos(photos, self._navigator.session.library))
            drag.setPixmap(self._tile_painter.create_drag_pixmap(paths, len(photos)))
        drag.setHotSpot(QPoint(-12, -8))  # Offset, so that the pixmap does not cover the drop target.
        return drag

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), DraggedPhotos | DraggedFolder))

    def dragMoveEvent(self, event: QDropEvent) -> None:
        item = self.find_item_at(event.position().toPoint())
        is_valid_target = item is not None and item < 0 and can_drop(event.mimeData(), self._view.folders[item])
        self._drop_target = item if is_valid_target else None
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(is_valid_target)
        self.viewport().update()

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self._drop_target = None
        self.viewport().update()

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragMoveEvent(event)
        if self._drop_target is not None:
            self.dropped.emit(event.mimeData(), self._view.folders[self._drop_target])
        self._drop_target = None

    def _notify_screen_reader(self) -> None:
        notify_screen_reader(self)

    def _find_badge_kind(self, item: int | None, event: QMouseEvent) -> str | None:
        """Return the kind of the clickable badge of `item` that is under the pointer."""
        if item is None or item < 0:
            return None
        point, badges = event.position().toPoint(), self._tile_painter.list_badges(self.get_item_rect(item), item)
        return next((b.kind for b in badges if b.kind in ("stack", "play") and b.rect.contains(point)), None)

    def _activate_item(self, item: int) -> None:
        if item < 0:
            self._navigator.go_to(self._view.folders[item])
        else:
            self._selection.select_only(item)
            self.viewer_requested.emit()

    def _update_rubber_band(self, band_rect: QRect) -> None:
        self._rubber_band.setGeometry(band_rect.translated(0, -self.scroll_offset))
        self._rubber_band.show()
        if len(mask := self._mask_at_press.copy()) == len(self._view.photos):
            for item in self.grid_layout.get_items_between(band_rect.top(), band_rect.bottom()):
                if item >= 0 and self.grid_layout.get_item_rect(item).intersects(band_rect):
                    mask[item] = True
            self._selection.set_mask(mask)

    def _find_key_target(self, key: Qt.Key) -> int | None:
        items, current = self.grid_layout.items, self._selection.current
        page_line_count = max(1, self.viewport().height() // self._preferences.tile_size)
        line_steps = {
            Qt.Key.Key_Up: -1,
            Qt.Key.Key_Down: 1,
            Qt.Key.Key_PageUp: -page_line_count,
            Qt.Key.Key_PageDown: page_line_count,
        }
        item_steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        if items and key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            return items[0 if key == Qt.Key.Key_Home else -1]
        if not items or key not in line_steps | item_steps:
            return None
        if current is None:
            return self.get_visible_range()[0]
        if key in line_steps:
            return self.grid_layout.find_vertical_neighbor(current, line_steps[key])
        return min(max(current + item_steps[key], items[0]), items[-1])
