"""The scroll area that paints cards and thumbnails.

Qt's item views lay out and select per row, which is too slow for 100,000 photos.
"""

from PySide6.QtCore import QEvent, QPoint, QRect
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from organizer.formatting import format_count
from organizer.gui.grid.badges import describe_badges
from organizer.gui.grid.geometry import GAP, GridLayout
from organizer.gui.grid.scrubber import Scrubber
from organizer.gui.grid.tiles import TilePainter, TileStyle
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import TILE_SIZES, Preferences
from organizer.gui.state.selection import PhotoSelection
from organizer.gui.style.painting import RENDER_HINTS
from organizer.views.view import Collection, View

_PREFETCH_HEIGHT = 300  # Pixels below the viewport whose thumbnails are prefetched.


class GridScrollArea(QAbstractScrollArea):
    """A scroll area for the current view. It keeps the same photos visible when the view or the layout changes."""

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache, preferences: Preferences) -> None:
        super().__init__()
        self.setViewport(QWidget())  # Faster than having PySide wrap the default viewport.
        self.scrubber = Scrubber(self)
        self.setVerticalScrollBar(self.scrubber)
        self._navigator, self._pixmap_cache, self._preferences = navigator, pixmap_cache, preferences
        self._selection = navigator.selection
        self._view = navigator.view
        self._saved_offsets: dict[str, int] = {}  # Scroll offset per visited node.
        self._drop_target: int | None = None  # The card under a drag.
        self._compute_layout()
        navigator.changed.connect(self._update_from_model)
        preferences.changed.connect(self._update_layout)
        navigator.session.offline_changed.connect(self._update_layout)
        pixmap_cache.changed.connect(self.viewport().update)
        self._selection.changed.connect(self.viewport().update)

    @property
    def view(self) -> View:
        return self._view

    @property
    def selection(self) -> PhotoSelection:
        return self._selection

    def describe_item(self, item: int) -> str:
        """Return the text of `item` for its tooltip and for screen readers, a fact per line."""
        view = self._view
        if item < 0:
            return f"{view.folders[item].name}\n{format_count(view.folders[item].count, 'photo')}"
        row = int(view.photos.rows[item])
        path = view.photos.table.paths[row]
        caption = view.spec.source.captions.get(path) if isinstance(view.spec.source, Collection) else None
        placement = "Placed by you" if view.unfiltered_tree.placed[row] else None
        return "\n".join(filter(None, (path, caption, *describe_badges(view, item), placement)))

    @property
    def scroll_offset(self) -> int:
        return self.verticalScrollBar().value()

    def get_item_rect(self, item: int) -> QRect:
        """Return the rectangle of `item` in viewport coordinates."""
        return self.grid_layout.get_item_rect(item).translated(0, -self.scroll_offset)

    def find_item_at(self, point: QPoint) -> int | None:
        return self.grid_layout.find_item_at(point + QPoint(0, self.scroll_offset))

    def get_visible_range(self) -> range:
        return self.grid_layout.get_items_between(self.scroll_offset, self.scroll_offset + self.viewport().height())

    def scroll_to_item(self, item: int | None) -> None:
        if item is not None:
            rect = self.grid_layout.get_item_rect(item)
            min_offset = rect.bottom() + GAP - self.viewport().height()
            offset = max(min(self.scroll_offset, self.grid_layout.get_line_top(item) - GAP), min_offset)
            self.verticalScrollBar().setValue(min(offset, rect.top() - GAP))

    def paintEvent(self, _: QPaintEvent) -> None:
        focused_item = self._selection.current if self.hasFocus() else None
        items, tile_painter = self.get_visible_range(), self._tile_painter
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(RENDER_HINTS)
            painter.translate(0, -self.scroll_offset)
            for rect, title in self.grid_layout.iter_headings(
                self.scroll_offset, self.scroll_offset + self.viewport().height()
            ):
                tile_painter.paint_heading(painter, rect, title)
            for item in range(max(items.start, 0), items.stop):
                tile_painter.paint_stack_background(painter, self.grid_layout.get_item_rect(item), item)
            for item in items:
                rect = self.grid_layout.get_item_rect(item)
                if item < 0:
                    tile_painter.paint_card(
                        painter,
                        rect,
                        self._view.folders[item],
                        is_highlighted=item in (focused_item, self._drop_target),
                    )
                else:
                    tile_painter.paint_photo(
                        painter,
                        rect,
                        item,
                        is_selected=self._selection.is_selected(item),
                        is_focused=item == focused_item,
                    )
        bottom = self.scroll_offset + self.viewport().height()
        for position in range(
            max(items.stop, 0), self.grid_layout.get_items_between(bottom, bottom + _PREFETCH_HEIGHT).stop
        ):
            tile_painter.get_pixmap(position, self.grid_layout.get_item_rect(position).width())

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._update_layout()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._update_layout()

    def _compute_layout(self) -> None:
        preferences, viewport = self._preferences, self.viewport()
        style = TileStyle(
            preferences.has_square_tiles, preferences.has_file_names, self.font(), self.devicePixelRatioF()
        )
        offline = self._navigator.session.library.directories.offline
        self._tile_painter = TilePainter(self._view, self._pixmap_cache, style, offline)
        # Reserve the scroll bar's width even while it is hidden, so that the tile size is the same in every view.
        scroll_bar = self.scrubber
        scroll_bar.set_headings(headings := self._view.headings)
        width = self.width() - scroll_bar.sizeHint().width() + GAP
        tile_size = max(preferences.tile_size, TILE_SIZES[0])
        self.grid_layout = GridLayout(self._tile_painter.create_sections(tile_size), -len(self._view.folders), width)
        scroll_bar.set_offsets(self.grid_layout.get_section_offsets()[-len(headings) :] if headings else ())
        scroll_bar.setRange(0, max(0, self.grid_layout.height - viewport.height()))
        scroll_bar.setPageStep(viewport.height())
        scroll_bar.setSingleStep(tile_size // 4)
        viewport.update()

    def _get_scroll_anchors(self) -> list[tuple[int, int]]:
        """Return (item, viewport y) for the visible photos, the current one first; empty at scroll offset 0."""
        items = [item for item in self.get_visible_range() if item >= 0 and self.scroll_offset]
        return [
            (item, self.get_item_rect(item).y())
            for item in sorted(items, key=lambda item: item != self._selection.current)
        ]

    def _update_layout(self) -> None:
        anchors = self._get_scroll_anchors()
        self._compute_layout()
        self._restore_scroll_anchor(anchors)

    def _restore_scroll_anchor(self, anchors: list[tuple[int, int]]) -> None:
        if anchors:
            item, y = anchors[0]
            self.verticalScrollBar().setValue(self.grid_layout.get_item_rect(item).y() - y)

    def _update_from_model(self) -> None:
        previous_view, view, anchors = self._view, self._navigator.view, sorted(self._get_scroll_anchors())
        self._saved_offsets[_get_scroll_key(previous_view)] = self.scroll_offset
        self._view, self._drop_target = view, None
        self._compute_layout()
        if view.new_positions is None:
            self.verticalScrollBar().setValue(
                self._saved_offsets.get(_get_scroll_key(view), 0) if _get_scroll_key(view) else 0
            )
        elif view.spec.is_continuation_of(previous_view.spec):
            self._restore_scroll_anchor(
                [(int(view.new_positions[item]), y) for item, y in anchors if view.new_positions[item] >= 0]
            )
        else:
            self.verticalScrollBar().setValue(0)
            self.scroll_to_item(self._selection.current)


def _get_scroll_key(view: View) -> str:
    """Return the key under which the scroll offset of `view` is saved, or "" if it is not saved."""
    spec = view.spec
    if view.is_filtered or spec.area or not (view.folder or spec.source is None):
        return ""
    return f"{spec.grouping} {spec.order} {view.folder and view.folder.id}"
