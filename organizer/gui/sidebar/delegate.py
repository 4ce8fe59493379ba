"""The item delegate of the sidebar trees."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from organizer.gui.sidebar.drag_hover import DragHover
from organizer.gui.sidebar.model import FolderModel, SidebarEntry
from organizer.gui.state.covers import get_cover_pixmap
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.style.painting import (
    ALIGN_CENTER,
    ALIGN_RIGHT,
    RENDER_HINTS,
    derive_font,
    draw_icon,
    draw_outline,
    draw_rounded_pixmap,
    draw_text,
    fill_rounded_rect,
)
from organizer.gui.style.theme import get_theme_colors
from organizer.model.tree import NodeKind

GUTTER_WIDTH = 12  # Right margin, with or without a scroll bar, so that all counts align.
_MARGIN, _INDENT, _ARROW_WIDTH, _COVER_SIZE, _RADIUS = 8, 14, 18, 22, 6
_ICONS: dict[NodeKind, str] = {
    "label": "label",
    "unsorted": "tray",
    "album": "photos",
    "search": "search",
    "recent": "clock",
}


def get_arrow_rect(row_rect: QRect, entry: SidebarEntry) -> QRect:
    return QRect(row_rect.x() + _MARGIN + entry.depth * _INDENT, row_rect.y(), _ARROW_WIDTH, row_rect.height())


class SidebarDelegate(QStyledItemDelegate):
    def __init__(
        self, view: QTreeView, hover: DragHover, model: FolderModel, navigator: Navigator, pixmap_cache: PixmapCache
    ) -> None:
        super().__init__(view)
        self._hover = hover
        self._view, self._model, self._navigator, self._pixmap_cache = view, model, navigator, pixmap_cache
        self.row_height = max(_COVER_SIZE + 6, view.fontMetrics().height() + 10)

    def sizeHint(self, _: QStyleOptionViewItem, __: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, self.row_height)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        if not (entry := self._model.get_entry(index)):
            return
        painter.save()
        painter.fillRect(option.rect, get_theme_colors().panel)  # Covers the style's rectangular highlight.
        painter.setRenderHints(RENDER_HINTS)
        rect = option.rect.adjusted(_MARGIN, 1, 0, -1)
        rect.setRight(self._view.width() - 1 - GUTTER_WIDTH)
        self._paint_row(painter, rect, entry, option)
        painter.restore()

    def _paint_row(self, painter: QPainter, rect: QRect, entry: SidebarEntry, option: QStyleOptionViewItem) -> None:
        colors, node = get_theme_colors(), entry.node
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_highlighted = target is node if (target := self._hover.target) else is_selected and self._view.hasFocus()
        if is_highlighted or is_selected:
            fill_rounded_rect(painter, rect, colors.accent if is_highlighted else colors.selection, _RADIUS)
        text_color, secondary_color = ("white", "white") if is_highlighted else (colors.text, colors.secondary_text)
        arrow_rect = get_arrow_rect(option.rect, entry)
        if node and node.folders:
            draw_icon(
                painter,
                arrow_rect,
                "down" if option.state & QStyle.StateFlag.State_Open else "right",
                secondary_color,
                12,
            )
        cover_rect = QRect(
            arrow_rect.right() + 1, rect.y() + (rect.height() - _COVER_SIZE) // 2, _COVER_SIZE, _COVER_SIZE
        )
        self._paint_cover(painter, cover_rect, entry, secondary_color)

        text_rect = QRect(cover_rect.right() + 9, rect.y(), rect.right() - cover_rect.right() - 16, rect.height())
        count_text = f"{node.count if node else sum(root.count for root in self._navigator.view.tree.folders):,}"
        painter.setFont(derive_font(self._view.font(), 0.92))
        draw_text(painter, text_rect, count_text, secondary_color, ALIGN_RIGHT)
        text_rect.setRight(text_rect.right() - painter.fontMetrics().horizontalAdvance(count_text) - 8)
        if number_key := self._navigator.view.number_keys.get(entry.key):
            text_rect.setRight(text_rect.right() - 43)
            name_width = min(text_rect.width(), option.fontMetrics.horizontalAdvance(entry.name))
            key_rect = QRect(text_rect.x() + name_width + 7, rect.center().y() - 7, 36, 16)
            draw_outline(painter, key_rect, "white" if is_highlighted else colors.disabled, 4)
            painter.setFont(derive_font(self._view.font(), 0.8))
            draw_text(painter, key_rect, f"Alt {number_key}", secondary_color, ALIGN_CENTER)
        painter.setFont(self._view.font())
        draw_text(painter, text_rect, entry.name, text_color)

    def _paint_cover(self, painter: QPainter, rect: QRect, entry: SidebarEntry, text_color: str) -> None:
        view, node = self._navigator.view, entry.node
        if not node or node.kind in ("unsorted", "search", "recent") or not node.count:
            draw_icon(painter, rect, _ICONS.get(node.kind, "tray") if node else "photos", text_color, 18)
            return
        side = round(_COVER_SIZE * self._view.devicePixelRatioF())
        radius = _COVER_SIZE / 2 if node.kind == "person" else 4
        if pixmap := get_cover_pixmap(self._pixmap_cache, view, node, "icon", side):
            draw_rounded_pixmap(painter, rect, pixmap, radius)
        else:
            fill_rounded_rect(painter, rect, get_theme_colors().border, radius)
