"""The viewer. Its photo is the selection, so the grid's labeling shortcuts also work here."""

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from organizer.gui.grid.badges import describe_badges
from organizer.gui.grid.tiles import TILE_PURPOSE
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.viewer.canvas import ImageCanvas
from organizer.gui.viewer.previews import LoadedPreview, PreviewLoader, PreviewRequest
from organizer.gui.viewer.review import ReviewBar
from organizer.gui.widgets.controls import (
    STRETCH,
    Button,
    ElidedLabel,
    IconButton,
    PlainLabel,
    create_column,
    create_row,
)
from organizer.views.view import View

_PREVIEW_SIZE_STEP = 256  # Avoids a reload for every pixel of a window resize.
_PAN_STEP = 120
_ARROW_DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_CLOSE_KEYS = (Qt.Key.Key_Escape, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Viewer(QFrame):
    close_requested = Signal()
    full_screen_requested = Signal()
    label_requested = Signal()
    menu_requested = Signal(object, QPoint)

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache) -> None:
        super().__init__()
        self._navigator, self._pixmap_cache, self._selection = navigator, pixmap_cache, navigator.selection
        self._preview_loader = PreviewLoader(navigator.session.library, self)
        self._requests: list[PreviewRequest] = []  # For the current photo, highest resolution first.
        self._displayed_request: PreviewRequest | None = None
        self.canvas, self.reference_canvas = ImageCanvas(), ImageCanvas()
        self.reference_canvas.hide()
        self.reference_canvas.is_active = False
        self._reference_position: int | None = None  # The other photo of a comparison.
        self._reference_requests: list[PreviewRequest] = []
        self._canvas_row = create_row(self.reference_canvas, self.canvas, spacing=6)
        self.title, self.position_label = ElidedLabel(role="strong"), PlainLabel(role="secondary")
        self._zoom_button = Button("100%", self.toggle_zoom, "flat")
        self._zoom_button.setCheckable(True)
        self.review_bar = ReviewBar(navigator)
        self.toolbar = QWidget()
        self.toolbar.setLayout(
            create_row(
                IconButton("close", "Close the viewer", self.close_requested.emit),
                *(4, self.title, 6, self.position_label, STRETCH),
                IconButton("left", "Previous photo", lambda: self.move_by(-1)),
                IconButton("right", "Next photo", lambda: self.move_by(1)),
                self._zoom_button,
                IconButton("label", "Label this photo", self.label_requested.emit),
                IconButton("full-screen", "Full screen", self.full_screen_requested.emit),
                margins=(10, 10, 10, 8),
                spacing=2,
            )
        )
        self.setLayout(create_column(self.toolbar, self._canvas_row, self.review_bar, spacing=0))
        self.setAccessibleName("Viewer")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._selection.changed.connect(self._update_from_model)
        navigator.session.offline_changed.connect(self._reload_previews)
        navigator.changed.connect(self._remap_reference)
        self.canvas.zoom_changed.connect(self._update_from_model)
        self.canvas.panned.connect(lambda: self.reference_canvas.copy_viewport(self.canvas))
        self.reference_canvas.panned.connect(lambda: self.canvas.copy_viewport(self.reference_canvas))
        self.reference_canvas.activated.connect(self.switch_sides)
        self._preview_loader.loaded.connect(self._show_best_preview)
        self.review_bar.finished.connect(self.close_requested)

    @property
    def is_comparing(self) -> bool:
        return self._reference_position is not None

    def start_comparison(self, reference_position: int, position: int) -> None:
        """Show the photo at `reference_position` beside the current one, which becomes that at `position`."""
        self._reference_position = reference_position
        self._canvas_row.setDirection(QBoxLayout.Direction.LeftToRight)
        self._selection.select_only(position)

    def end_comparison(self) -> None:
        self._reference_position = None
        self._update_from_model()

    def switch_sides(self) -> None:
        """Make the reference the current photo. The canvases swap too, so both photos stay where they are."""
        if (position := self._reference_position) is not None:
            is_reversed = self._canvas_row.direction() == QBoxLayout.Direction.RightToLeft
            directions = QBoxLayout.Direction
            self._canvas_row.setDirection(directions.LeftToRight if is_reversed else directions.RightToLeft)
            self._reference_position = self._selection.current
            self._selection.select_only(position)

    def move_by(self, offset: int) -> None:
        if photo_count := len(self._navigator.view.photos):
            current = self._selection.current or 0
            position = min(max(current + offset, 0), photo_count - 1)
            if position == self._reference_position:
                position += 1 if offset > 0 else -1
            self._selection.select_only(position if 0 <= position < photo_count else current)

    def show_next_photo(self) -> None:
        if self.review_bar.isVisible():
            self.review_bar.show_next_photo()
        else:
            self.move_by(1)

    def toggle_zoom(self) -> None:
        self.canvas.set_zoomed(not self.canvas.is_zoomed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, photo_count = Qt.Key(event.key()), len(self._navigator.view.photos)
        key_steps = {
            Qt.Key.Key_Home: -photo_count,
            Qt.Key.Key_End: photo_count,
            Qt.Key.Key_PageUp: -1,
            Qt.Key.Key_PageDown: 1,
        }
        if key in _ARROW_DIRECTIONS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.canvas.pan_by(QPointF(*_ARROW_DIRECTIONS[key]) * -_PAN_STEP)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.is_comparing:
            self.switch_sides()
        elif key in _ARROW_DIRECTIONS or key in key_steps:
            self.move_by(sum(_ARROW_DIRECTIONS[key]) if key in _ARROW_DIRECTIONS else key_steps[key])
        elif key in _CLOSE_KEYS:
            self.close_requested.emit()
        elif key == Qt.Key.Key_Z:
            self.toggle_zoom()
        elif key in (Qt.Key.Key_Y, Qt.Key.Key_N) and self.review_bar.isVisible():
            self.review_bar.submit_answer(key == Qt.Key.Key_Y)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(None, event.globalPos())

    def showEvent(self, _: QShowEvent) -> None:
        self._update_from_model()

    def resizeEvent(self, _: QResizeEvent) -> None:
        if self._selection.is_selected(self._selection.current):
            self._update_from_model()

    def hideEvent(self, _: QHideEvent) -> None:
        self.canvas.show_preview(None)
        self.canvas.is_zoomed = False
        self.reference_canvas.show_preview(None)
        self._requests, self._reference_requests, self._reference_position = [], [], None
        self._preview_loader.set_requests([])

    def _reload_previews(self) -> None:
        self._preview_loader.set_requests([])
        self._update_from_model()

    def _remap_reference(self) -> None:
        """Follow the reference into the new view. The comparison ends if it is gone, or is now the current photo."""
        if (position := self._reference_position) is not None:
            new_positions = self._navigator.view.new_positions
            position = -1 if new_positions is None else int(new_positions[position])
            self._reference_position = None if position in (-1, self._selection.current) else position

    def _update_reference(self, view: View, max_side: int) -> None:
        position, canvas = self._reference_position, self.reference_canvas
        canvas.setVisible(position is not None)
        self.canvas.is_active = None if position is None else True
        previous_requests, self._reference_requests = self._reference_requests, []
        if position is not None:
            request = _create_request(view, position, max_side)
            self._reference_requests = [request._replace(max_side=None)] * self.canvas.is_zoomed + [request]
            if not previous_requests or previous_requests[0].path != request.path:
                canvas.show_preview(self._get_placeholder(request.path))
            canvas.copy_viewport(self.canvas)
            self._set_overlays(canvas, view, position)

    def _set_overlays(self, canvas: ImageCanvas, view: View, position: int) -> None:
        table, row = view.photos.table, view.photos.rows[position]
        path, phrases = table.paths[row], describe_badges(view, position, has_star_symbols=True)
        canvas.caption = "  ·  ".join([path.rpartition("/")[2]] * self.is_comparing + phrases)
        canvas.is_video = bool(table.is_video[row])
        canvas.setAccessibleDescription(", ".join([path, *describe_badges(view, position)]))
        canvas.update()

    def _update_from_model(self) -> None:
        if not self.isVisible():
            return
        photos, current = self._navigator.view.photos, self._selection.current
        if current is None or current < 0:
            self.close_requested.emit()
            return
        nearby_positions = [position for position in (current, current + 1, current - 1) if 0 <= position < len(photos)]
        rows = photos.rows[nearby_positions]
        paths = [photos.table.paths[row] for row in rows]
        max_side = (
            -(-round(max(self.width(), self.height()) * self.devicePixelRatioF()) // _PREVIEW_SIZE_STEP)
            * _PREVIEW_SIZE_STEP
        )
        is_other_photo = not self._requests or self._requests[0].path != paths[0]
        request, *neighbor_requests = (_create_request(self._navigator.view, p, max_side) for p in nearby_positions)
        self._requests = [request._replace(max_side=None)] * self.canvas.is_zoomed + [request]
        self._update_reference(self._navigator.view, max_side)
        self._preview_loader.set_requests([*reversed(self._requests), *self._reference_requests, *neighbor_requests])
        self.title.setText(paths[0].rpartition("/")[2])
        is_offline = self._navigator.session.library.directories.offline.contains(paths[0])
        self.position_label.setText(f"{current + 1:,} of {len(photos):,}" + " · Offline: only a thumbnail" * is_offline)
        self._zoom_button.setChecked(self.canvas.is_zoomed)
        self._set_overlays(self.canvas, self._navigator.view, current)
        if is_other_photo:
            self.canvas.show_preview(self._get_placeholder(paths[0]))
        self._show_best_preview()

    def _get_placeholder(self, path: str) -> LoadedPreview | None:
        """Return a cached thumbnail to show while `path` loads. Square ones may be cropped and are skipped."""
        for pixmap in (self._pixmap_cache.get_cached_pixmap(path, purpose) for purpose in ("details", TILE_PURPOSE)):
            if pixmap and pixmap.width() != pixmap.height():
                return LoadedPreview(pixmap.toImage(), pixmap.size() * 4)
        return None

    def _show_best_preview(self) -> None:
        if preview := next(filter(None, map(self._preview_loader.get_preview, self._reference_requests)), None):
            self.reference_canvas.show_preview(preview)
        self._displayed_request = next(
            (request for request in self._requests if self._preview_loader.get_preview(request)), None
        )
        if self._displayed_request:
            self.canvas.show_preview(self._preview_loader.get_preview(self._displayed_request))


def _create_request(view: View, position: int, max_side: int) -> PreviewRequest:
    table, row = view.photos.table, view.photos.rows[position]
    return PreviewRequest(table.paths[row], max_side, int(table.orientations[row]), int(table.fingerprints[row]))
