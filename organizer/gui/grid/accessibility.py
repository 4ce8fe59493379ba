"""The grid as a list of items for screen readers. It paints its own tiles, so Qt knows nothing of them."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QRect
from PySide6.QtGui import QAccessible, QAccessibleEvent, QAccessibleInterface, QWindow
from PySide6.QtWidgets import QAccessibleWidget

from organizer.gui.grid.scroll_area import GridScrollArea


class AccessibleTile(QAccessibleInterface):
    """The card or photo that is currently at `index` in the grid."""

    def __init__(self, grid: GridScrollArea, index: int) -> None:
        super().__init__()
        self._grid, self.index = grid, index

    @property
    def _item(self) -> int:
        return self._grid.grid_layout.items.start + self.index

    def isValid(self) -> bool:
        return self.index < len(self._grid.grid_layout.items)

    def role(self) -> QAccessible.Role:
        return QAccessible.Role.ListItem

    def text(self, kind: QAccessible.Text) -> str:
        is_name = kind == QAccessible.Text.Name and self.isValid()
        return self._grid.describe_item(self._item).replace("\n", ", ") if is_name else ""

    def rect(self) -> QRect:
        origin = self._grid.viewport().mapToGlobal(QPoint())
        return self._grid.get_item_rect(self._item).translated(origin) if self.isValid() else QRect()

    def state(self) -> QAccessible.State:
        grid, item, state = self._grid, self._item, QAccessible.State()
        values = {"invalid": True}
        if self.isValid():
            tiles = grid.view.tiles
            is_stack = item >= 0 and bool(tiles.stack_sizes[item] > 1)
            values = {
                "focusable": True,
                "focused": grid.hasFocus() and grid.selection.current == item,
                "selectable": item >= 0,
                "selected": grid.selection.is_selected(item),
                "offscreen": item not in grid.get_visible_range(),
                "expandable": is_stack,
                "collapsed": is_stack and bool(tiles.is_collapsed[item]),
                "expanded": is_stack and not tiles.is_collapsed[item],
            }
        for name, value in values.items():
            setattr(state, name, value)
        return state

    def parent(self) -> QAccessibleInterface:
        return QAccessible.queryAccessibleInterface(self._grid)

    def window(self) -> QWindow:
        return self._grid.window().windowHandle()

    def object(self) -> None:  # type: ignore[override]
        return None

    def setText(self, _kind: QAccessible.Text, _text: str) -> None:
        """Do nothing: the name is read-only."""

    def childCount(self) -> int:
        return 0

    def child(self, _: int) -> None:  # type: ignore[override]
        return None

    def childAt(self, _x: int, _y: int) -> None:  # type: ignore[override]
        return None

    def indexOfChild(self, _: QAccessibleInterface) -> int:
        return -1


class AccessibleGrid(QAccessibleWidget):
    def __init__(self, grid: GridScrollArea) -> None:
        super().__init__(grid, QAccessible.Role.List)
        self._grid = grid
        # By index. Qt's cache holds only pointers to the tiles, so they must be deleted through it.
        self._tiles: dict[int, AccessibleTile] = {}
        grid.destroyed.connect(partial(_delete_tiles, self._tiles))

    def childCount(self) -> int:
        return len(self._grid.grid_layout.items)

    def child(self, index: int) -> QAccessibleInterface | None:  # type: ignore[override]
        if not 0 <= index < self.childCount():
            return None
        if index not in self._tiles:
            self._tiles[index] = AccessibleTile(self._grid, index)
            QAccessible.registerAccessibleInterface(self._tiles[index])
        return self._tiles[index]

    def indexOfChild(self, child: QAccessibleInterface) -> int:
        return child.index if isinstance(child, AccessibleTile) else -1

    def childAt(self, x: int, y: int) -> QAccessibleInterface | None:  # type: ignore[override]
        return self._get_tile(self._grid.find_item_at(self._grid.viewport().mapFromGlobal(QPoint(x, y))))

    def focusChild(self) -> QAccessibleInterface | None:  # type: ignore[override]
        return self._get_tile(self._grid.selection.current) if self._grid.hasFocus() else None

    def state(self) -> QAccessible.State:
        state = super().state()
        for name in ("multiSelectable", "extSelectable"):
            setattr(state, name, True)
        return state

    def _get_tile(self, item: int | None) -> QAccessibleInterface | None:
        return None if item is None else self.child(item - self._grid.grid_layout.items.start)


def notify_screen_reader(grid: GridScrollArea) -> None:
    """Report the current item of `grid`, whose focus, selection or name has changed."""
    if QAccessible.isActive() and grid.hasFocus() and (item := grid.selection.current) is not None:
        for event_type in (QAccessible.Event.NameChanged, QAccessible.Event.SelectionWithin, QAccessible.Event.Focus):
            event = QAccessibleEvent(grid, event_type)
            if event_type != QAccessible.Event.SelectionWithin:
                event.setChild(item - grid.grid_layout.items.start)
            QAccessible.updateAccessibility(event)


def _delete_tiles(tiles: dict[int, AccessibleTile], *_: object) -> None:
    for tile in tiles.values():
        QAccessible.deleteAccessibleInterface(QAccessible.uniqueId(tile))


def _create_interface(_class_name: str, target: QObject) -> QAccessibleInterface | None:
    return AccessibleGrid(target) if isinstance(target, GridScrollArea) else None


QAccessible.installFactory(_create_interface)
