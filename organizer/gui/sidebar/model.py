"""The item model of a sidebar tree.

A `QStandardItemModel` lays out rows without calling into Python. Only expanded branches are populated, and only a row
with children has an item: `data` reads the nodes, so a list of thousands of directories is replaced at once.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel

from organizer.formatting import format_count
from organizer.model.tree import Folder

ALL_PHOTOS_KEY = "all"
_DISPLAY_ROLE, _DESCRIPTION_ROLE = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleDescriptionRole


class SidebarEntry(NamedTuple):
    node: Folder | None  # None for the "All photos" row.
    depth: int

    @property
    def key(self) -> str:
        return self.node.id if self.node else ALL_PHOTOS_KEY

    @property
    def name(self) -> str:
        return self.node.name if self.node else "All photos"


class FolderModel(QStandardItemModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(0, 1, parent)
        self._roots: Sequence[Folder | None] = ()
        # The parent and the row, by key. PySide would keep a root item's wrapper valid after the model is deleted.
        self._positions: dict[str, tuple[QModelIndex, int]] = {}
        self._branches: list[tuple[QModelIndex, bool]] = []

    @property
    def visible_row_count(self) -> int:
        """The number of rows outside collapsed branches."""
        return len(self._positions)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _DISPLAY_ROLE) -> Any:
        if role not in (_DISPLAY_ROLE, _DESCRIPTION_ROLE) or not (entry := self.get_entry(index)):
            return None
        return entry.name if role == _DISPLAY_ROLE else entry.node and format_count(entry.node.count, "photo")

    def get_entry(self, index: QModelIndex | QPersistentModelIndex) -> SidebarEntry | None:
        if not index.isValid():
            return None
        nodes, depth = self._roots, 0
        if index.parent().isValid():
            parent = self.get_entry(index.parent())
            nodes, depth = (parent.node.folders, parent.depth + 1) if parent and parent.node else ((), 0)
        return SidebarEntry(nodes[index.row()], depth) if index.row() < len(nodes) else None

    def find_index(self, key: str | None) -> QModelIndex:
        if key not in self._positions:
            return QModelIndex()
        parent, row = self._positions[key]
        return self.index(row, 0, parent)

    def set_nodes(
        self, nodes: Sequence[Folder | None], expanded_keys: Collection[str]
    ) -> list[tuple[QModelIndex, bool]]:
        """Update the rows in place. Return (index, is_expanded) for each row that has children."""
        self._roots, self._positions, self._branches = nodes, {}, []
        self._populate_item(self.invisibleRootItem(), nodes, expanded_keys)
        return self._branches

    def _populate_item(
        self, parent: QStandardItem, nodes: Sequence[Folder | None], expanded_keys: Collection[str]
    ) -> None:
        parent.setRowCount(len(nodes))
        parent_index = parent.index()
        for row, node in enumerate(nodes):
            self._positions[node.id if node else ALL_PHOTOS_KEY] = (parent_index, row)
            item: QStandardItem | None = parent.child(row)
            if not (node and node.folders):
                if item:
                    item.setRowCount(0)
                continue
            if not item:
                parent.setChild(row, item := QStandardItem())
            item.setColumnCount(1)
            self._branches.append((item.index(), node.id in expanded_keys))
            if node.id in expanded_keys:
                self._populate_item(item, node.folders, expanded_keys)
            else:
                item.setRowCount(1)  # One child makes the branch expandable.
