"""Painting of photo tiles and folder cards."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPixmap

from organizer.formatting import format_count
from organizer.gui.grid.badges import BADGE_COLOR, Badge, lay_out_badges, paint_badge
from organizer.gui.grid.geometry import GAP, CellSpec, GridSection
from organizer.gui.state.covers import get_cover_pixmap
from organizer.gui.state.pixmap_cache import PixmapCache, ThumbnailSpec
from organizer.gui.style.painting import (
    ALIGN_CENTER,
    RENDER_HINTS,
    derive_font,
    draw_icon,
    draw_outline,
    draw_rounded_pixmap,
    draw_text,
    fill_rounded_rect,
    fit_into_rect,
)
from organizer.gui.style.theme import get_theme_colors
from organizer.model.directories import OfflinePaths
from organizer.model.tree import Folder
from organizer.views.view import Collection, View

TILE_PURPOSE = "tile"
_RADIUS, _CARD_RADIUS = 4, 9
_CARD_ASPECT_RATIO, _MIN_CARD_WIDTH = 2 / 3, 150
_FACE_CARD_WIDTH = 104
_MIN_CAPTION_WIDTH = 170
_REJECT_OPACITY = 0.35
_STACK_SIDE, _STACK_STEP, _STACK_DEPTH = 56, 5, 3


class TileStyle(NamedTuple):
    is_square: bool
    has_file_names: bool
    font: QFont
    pixel_ratio: float  # Device pixels per logical pixel.


class TilePainter:
    """A painter for the items of one view."""

    def __init__(self, view: View, pixmap_cache: PixmapCache, style: TileStyle, offline: OfflinePaths) -> None:
        self._view, self._pixmap_cache, self._style = view, pixmap_cache, style
        self._table, self._offline = view.photos.table, offline
        self._captions = view.spec.source.captions if isinstance(view.spec.source, Collection) else {}
        self._colors = get_theme_colors()
        self._line_height = QFontMetrics(style.font).height() + 1
        self._small_font, self._bold_font = derive_font(style.font, 0.9), derive_font(style.font, bold=True)
        self._small_metrics = QFontMetrics(self._small_font)

    def create_sections(self, side: int) -> list[GridSection]:
        view, line_height = self._view, self._line_height
        if view.groups:  # Duplicates differ only in their paths, so show name and directory.
            width = max(side, _MIN_CAPTION_WIDTH) if self._captions else side
            cell = CellSpec(width, caption_height=(3 if self._captions else 2) * line_height + 6)
            return [GridSection(title, item_count, cell) for title, item_count in view.groups]
        cards = GridSection(
            "",
            len(view.folders),
            CellSpec(max(side * 5 // 4, _MIN_CARD_WIDTH), _CARD_ASPECT_RATIO, 2 * line_height + 5, 14),
        )
        if view.folders and view.folders[0].kind == "person":
            cards = cards._replace(cell=CellSpec(_FACE_CARD_WIDTH, 1, 2 * line_height + 5, 18))
        photos = GridSection(
            "Photos" if view.folders else "",
            len(view.photos),
            CellSpec(side, 1, (line_height + 6) * self._style.has_file_names),
        )
        dated = [GridSection(heading.title, heading.size, photos.cell) for heading in view.headings]
        return [section for section in (cards, *(dated or [photos])) if section.item_count]

    def get_pixmap(self, position: int, side: int) -> QPixmap | None:
        side_pixels = round(side * self._style.pixel_ratio)
        spec = ThumbnailSpec(TILE_PURPOSE, side_pixels, side_pixels, self._style.is_square and not self._view.groups)
        return self._pixmap_cache.get_pixmap(self._table, int(self._view.photos.rows[position]), spec)

    def paint_heading(self, painter: QPainter, rect: QRect, title: str) -> None:
        painter.setFont(self._bold_font)
        draw_text(painter, rect, title, self._colors.text)

    def list_badges(self, rect: QRect, position: int) -> list[Badge]:
        frame = _get_frame(rect, self.get_pixmap(position, rect.width()))
        return lay_out_badges(self._view, position, frame, self._small_metrics)

    def paint_stack_background(self, painter: QPainter, rect: QRect, position: int) -> None:
        """Paint a band that joins the tiles of an expanded stack, or the edges of the photos under a cover."""
        tiles = self._view.tiles
        if tiles.is_collapsed[position]:
            frame = _get_frame(rect, self.get_pixmap(position, rect.width()))
            fill_rounded_rect(painter, frame.adjusted(7, -4, -7, 0), self._colors.disabled, _RADIUS)
        elif tiles.stack_sizes[position] > 1:
            fill_rounded_rect(painter, rect.adjusted(-GAP // 2, -3, GAP // 2, 3), self._colors.disabled, 2)

    def paint_photo(
        self, painter: QPainter, rect: QRect, position: int, *, is_selected: bool, is_focused: bool
    ) -> None:
        row = int(self._view.photos.rows[position])
        pixmap = self.get_pixmap(position, rect.width())
        frame = _get_frame(rect, pixmap)
        if pixmap:
            painter.setOpacity(_REJECT_OPACITY if self._table.flags[row] < 0 else 1)
            draw_rounded_pixmap(painter, frame, pixmap, _RADIUS)
            painter.setOpacity(1)
        else:
            fill_rounded_rect(painter, frame, self._colors.fill, _RADIUS)
        if pixmap is not None and pixmap.isNull() and not self._offline.contains(self._table.paths[row]):
            draw_icon(painter, frame, "warning", self._colors.secondary_text, 24)
        if is_selected:
            draw_outline(painter, frame.adjusted(-1, -1, 1, 1), self._colors.background, _RADIUS, 3)
            draw_outline(painter, frame.adjusted(-3, -3, 3, 3), self._colors.accent, _RADIUS + 1, 3)
        elif is_focused:
            draw_outline(painter, frame.adjusted(-3, -3, 3, 3), self._colors.secondary_text, _RADIUS + 2, dashed=True)
        self._paint_badges(painter, frame, row, position)
        if rect.height() > rect.width():
            directory, _, name = self._table.paths[row].rpartition("/")
            text_rect = QRect(rect.x(), rect.y() + rect.width() + 4, rect.width(), self._line_height)
            painter.setFont(self._small_font)
            draw_text(painter, text_rect, name, self._colors.text, ALIGN_CENTER)
            if self._view.groups:
                location = self._small_metrics.elidedText(
                    directory or "Top folder", Qt.TextElideMode.ElideMiddle, rect.width()
                )
                for text in filter(None, (self._captions.get(self._table.paths[row]), location)):
                    text_rect.translate(0, self._line_height)
                    draw_text(painter, text_rect, text, self._colors.secondary_text, ALIGN_CENTER)

    def paint_card(self, painter: QPainter, rect: QRect, node: Folder, *, is_highlighted: bool) -> None:
        if node.kind == "person":
            self._paint_person(painter, rect, node, is_highlighted=is_highlighted)
            return
        mosaic = QRect(rect.x(), rect.y(), rect.width(), round(rect.width() * _CARD_ASPECT_RATIO))
        rows = self._view.get_covers(node)
        fill_rounded_rect(painter, mosaic, self._colors.fill, _CARD_RADIUS)
        if not rows:
            draw_icon(painter, mosaic, "label", self._colors.secondary_text, 24)
        for index, (row, pane) in enumerate(zip(rows, _split_mosaic(mosaic, len(rows)), strict=False)):
            pixel_size = pane.size() * self._style.pixel_ratio
            if pixmap := self._pixmap_cache.get_pixmap(
                self._table, row, ThumbnailSpec(f"card {index}", pixel_size.width(), pixel_size.height())
            ):
                draw_rounded_pixmap(painter, pane, pixmap, _CARD_RADIUS, mosaic)
        if is_highlighted:
            draw_outline(painter, mosaic.adjusted(-4, -4, 4, 4), self._colors.accent, _CARD_RADIUS + 2, 3)
        text_rect = QRect(rect.x() + 1, mosaic.bottom() + 6, rect.width() - 2, self._line_height)
        painter.setFont(self._small_font)
        draw_text(
            painter,
            text_rect.translated(0, self._line_height),
            format_count(node.count, "photo"),
            self._colors.secondary_text,
        )
        if node.kind == "label":
            draw_icon(
                painter, QRect(text_rect.x(), text_rect.y(), 14, text_rect.height()), "label", self._colors.link, 14
            )
            text_rect.setLeft(text_rect.x() + 18)
        painter.setFont(self._bold_font)
        draw_text(painter, text_rect, node.name, self._colors.text)

    def create_drag_pixmap(self, paths: list[str], photo_count: int) -> QPixmap:
        """Return the drag pixmap: the thumbnails of the first `paths`, stacked, with a badge for `photo_count`."""
        paths = paths[:_STACK_DEPTH]
        side = _STACK_SIDE + _STACK_DEPTH * _STACK_STEP
        pixmap = QPixmap(QSize(side + 40, side + 8) * self._style.pixel_ratio)
        pixmap.setDevicePixelRatio(self._style.pixel_ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHints(RENDER_HINTS)
            for depth, path in reversed(list(enumerate(paths))):
                rect = QRect(depth * _STACK_STEP, 8 + depth * _STACK_STEP, _STACK_SIDE, _STACK_SIDE)
                fill_rounded_rect(painter, rect, self._colors.disabled, _RADIUS)
                if thumbnail := self._pixmap_cache.get_cached_pixmap(path, TILE_PURPOSE):
                    draw_rounded_pixmap(painter, fit_into_rect(thumbnail.size(), rect), thumbnail, _RADIUS)
                draw_outline(painter, rect, "white", _RADIUS, 2)
            painter.setFont(self._bold_font)
            width = max(22, painter.fontMetrics().horizontalAdvance(f"{photo_count:,}") + 14)
            badge = QRect(_STACK_SIDE - width // 2, 0, width, 22)
            fill_rounded_rect(painter, badge, self._colors.accent, 11)
            draw_text(painter, badge, f"{photo_count:,}", "white", ALIGN_CENTER)
        return pixmap

    def _paint_person(self, painter: QPainter, rect: QRect, node: Folder, *, is_highlighted: bool) -> None:
        side, colors = rect.width(), self._colors
        circle = QRect(rect.x(), rect.y(), side, side)
        if pixmap := get_cover_pixmap(
            self._pixmap_cache, self._view, node, "person", round(side * self._style.pixel_ratio)
        ):
            draw_rounded_pixmap(painter, circle, pixmap, side / 2)
        else:
            fill_rounded_rect(painter, circle, colors.fill, side / 2)
        if is_highlighted:
            draw_outline(painter, circle.adjusted(-4, -4, 4, 4), colors.accent, side / 2 + 4, 3)
        text_rect = QRect(rect.x() - 6, circle.bottom() + 6, side + 12, self._line_height)
        painter.setFont(self._bold_font)
        draw_text(painter, text_rect, node.name, colors.text, ALIGN_CENTER)
        painter.setFont(self._small_font)
        text_rect.translate(0, self._line_height)
        draw_text(painter, text_rect, format_count(node.count, "photo"), colors.secondary_text, ALIGN_CENTER)

    def _paint_badges(self, painter: QPainter, frame: QRect, row: int, position: int) -> None:
        painter.setFont(self._small_font)
        corner = frame.topRight()
        for item in lay_out_badges(self._view, position, frame, self._small_metrics):
            paint_badge(painter, item)
            if item.kind == "stack":
                corner.setX(item.rect.left() + 1)
        if self._offline.contains(self._table.paths[row]):
            badge = QRect(frame.topLeft() + QPoint(5, 5), QSize(22, 22))
            fill_rounded_rect(painter, badge, BADGE_COLOR, 11)
            draw_icon(painter, badge, "offline", "white", 16)
        if self._view.unfiltered_tree.placed[row]:
            badge = QRect(corner + QPoint(-26, 5), QSize(22, 22))
            fill_rounded_rect(painter, badge, BADGE_COLOR, 11)
            fill_rounded_rect(painter, badge.adjusted(1, 1, -1, -1), "white", 10)
            draw_icon(painter, badge, "placed", self._colors.accent, 14)


def _get_frame(rect: QRect, pixmap: QPixmap | None) -> QRect:
    """Return the part of the tile `rect` that `pixmap` covers."""
    square = QRect(rect.x(), rect.y(), rect.width(), rect.width())
    return fit_into_rect(pixmap.size(), square) if pixmap else square


def _split_mosaic(rect: QRect, image_count: int) -> list[QRect]:
    """Split `rect` into one large and two small panes, or return it whole if `image_count` is below 3."""
    if image_count < 3:
        return [rect]
    side, half_height = rect.height(), (rect.height() - 1) // 2
    x, width = rect.x() + side + 1, rect.width() - side - 1
    lower = QRect(x, rect.y() + half_height + 1, width, side - half_height - 1)
    return [QRect(rect.x(), rect.y(), side, side), QRect(x, rect.y(), width, half_height), lower]
