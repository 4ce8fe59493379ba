"""The map widget. Moving it restricts the grid to the visible area."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from organizer.formatting import format_count
from organizer.gui.map import painting
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache, ThumbnailSpec
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.gui.style.painting import RENDER_HINTS, derive_font, draw_outline
from organizer.gui.style.theme import get_theme_colors
from organizer.gui.widgets.controls import STRETCH, IconButton, PlainLabel, create_column, create_row
from organizer.jobs import Job
from organizer.model.photos import PhotoSet
from organizer.views.map_scene import INITIAL_MAX_ZOOM, MapMarker, MapScene, build_map_scene
from organizer.views.map_viewport import MIN_ZOOM, MapViewport

_FILTER_DELAY_MS = 150
_KEY_PAN_PIXELS = 80
_WHEEL_ZOOM_STEP = 0.5  # Per notch.
_MARKER_ZOOM_STEP = 2  # At most, once the map is at town level.
_Key = Qt.Key
_PAN_KEYS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_ZOOM_KEYS = {_Key.Key_Plus: 1, _Key.Key_Equal: 1, _Key.Key_Minus: -1}


class MapControls(QFrame):
    """The panel behind the map's buttons, which the style sheet selects by this name."""


class MapCanvas(QWidget):
    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache) -> None:
        super().__init__()
        self._navigator, self._pixmap_cache = navigator, pixmap_cache
        self.viewport = MapViewport(0.5, 0.5, MIN_ZOOM, 1, 1)
        self.scene: MapScene | None = None
        self._should_fit = True  # Until the user moves the map, it shows all photos of the view.
        self._background: tuple[object, QPixmap] = (None, QPixmap())  # With the arguments that it was rendered for.
        self._press_position: QPointF | None = None
        self._is_dragging = False
        self._scene_task = CoalescingTask(navigator.session.task_runner, "map", self._prepare_scene, self._set_scene)
        self._filter_timer = QTimer(self, singleShot=True, interval=_FILTER_DELAY_MS)
        self._filter_timer.timeout.connect(lambda: navigator.set_area(self.viewport))
        self.zoom_in_button = IconButton("plus", "Zoom in", partial(self._zoom_by, 1))
        self.zoom_out_button = IconButton("minus", "Zoom out", partial(self._zoom_by, -1))
        self.fit_button = IconButton("full-screen", "Show all photos on the map", self.fit_photos)
        self.message = PlainLabel("None of these photos has a position.", "overlay")
        self.message.hide()
        self._controls = controls = MapControls()
        buttons = (self.zoom_in_button, self.zoom_out_button, self.fit_button)
        controls.setLayout(create_column(*buttons, margins=(1, 1, 1, 1), spacing=0))
        columns = (create_column(self.message, STRETCH), STRETCH, create_column(controls, STRETCH))
        self.setLayout(create_row(*columns, margins=(16, 10, 12, 10)))
        self.setAccessibleName("Map")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(140)
        navigator.changed.connect(self._update_from_model)
        pixmap_cache.changed.connect(self.update)

    def fit_photos(self) -> None:
        """Show all photos of the view, on the map and in the grid."""
        self._filter_timer.stop()
        self._navigator.set_area(None)

    def list_markers(self) -> list[tuple[MapMarker, QRect]]:
        """Return the visible markers with their rectangles, the topmost last."""
        markers = self.scene.markers if self.scene else []
        pairs = zip(markers, painting.list_marker_rects(markers, self.viewport), strict=True)
        return sorted((pair for pair in pairs if pair[1].intersects(self.rect())), key=lambda pair: pair[1].y())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.scene:
                painter.fillRect(self.rect(), painting.get_map_colors().water)
                return
            arguments = (self.viewport, painting.get_map_colors(), self.devicePixelRatioF())
            if self._background[0] != arguments:
                self._background = arguments, painting.render_background(*arguments)
            painter.drawPixmap(0, 0, self._background[1])
            painter.setRenderHints(RENDER_HINTS)
            markers = self.list_markers()
            obstacles = [self._controls.geometry(), *(rect.adjusted(0, -7, 7, 0) for _, rect in markers)]
            painting.paint_names(painter, self.scene.names, self.viewport, self.font(), obstacles)
            painter.setFont(derive_font(self.font(), 0.8, bold=True))
            side = round(painting.MARKER_SIDE * self.devicePixelRatioF())
            spec = ThumbnailSpec("marker", side, side)
            for marker, rect in markers:
                pixmap = self._pixmap_cache.get_pixmap(self.scene.table, marker.cover_row, spec)
                painting.paint_marker(painter, rect, pixmap, len(marker.points))
            if self.hasFocus():
                draw_outline(painter, self.rect(), get_theme_colors().link, 0)

    def resizeEvent(self, _: QResizeEvent) -> None:
        viewport = self.viewport._replace(width=self.width(), height=self.height())
        if self._should_fit:
            self.viewport = viewport
            self._scene_task.request_run()
        else:
            self._move_to(viewport.pan_by(0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.setAccepted(event.button() == Qt.MouseButton.LeftButton)
        self._press_position, self._is_dragging = event.position() if event.isAccepted() else None, False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press_position is None:
            is_on_marker = self._find_marker(event.position().toPoint()) is not None
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_on_marker else Qt.CursorShape.OpenHandCursor)
            return
        offset = self._press_position - event.position()
        if self._is_dragging or offset.manhattanLength() >= QApplication.startDragDistance():
            self._press_position, self._is_dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._move_to(self.viewport.pan_by(offset.x(), offset.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click, self._press_position = self._press_position is not None and not self._is_dragging, None
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        if is_click and (marker := self._find_marker(event.position().toPoint())):
            max_zoom = max(INITIAL_MAX_ZOOM, self.viewport.zoom + _MARKER_ZOOM_STEP)
            self._move_to(self.viewport.fit_points(marker.points, max_zoom))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._filter_timer.isActive():
            self._zoom_by(1, event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(_WHEEL_ZOOM_STEP * event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PAN_KEYS:
            self._move_to(self.viewport.pan_by(*(_KEY_PAN_PIXELS * step for step in _PAN_KEYS[key])))
        elif key in _ZOOM_KEYS:
            self._zoom_by(_ZOOM_KEYS[key])
        elif key in (_Key.Key_Home, _Key.Key_Escape):
            self.fit_photos()
        else:
            event.ignore()

    def _find_marker(self, point: QPoint) -> MapMarker | None:
        return next((marker for marker, rect in reversed(self.list_markers()) if rect.contains(point)), None)

    def _zoom_by(self, step: float, anchor: QPointF | None = None) -> None:
        offset = () if anchor is None else (anchor.x() - self.width() / 2, anchor.y() - self.height() / 2)
        self._move_to(self.viewport.zoom_by(step, *offset))

    def _move_to(self, viewport: MapViewport) -> None:
        self.viewport, self._should_fit = viewport, False
        self._filter_timer.start()
        self._scene_task.request_run()
        self.update()

    def _update_from_model(self) -> None:
        spec = self._navigator.spec
        if spec.grouping != "place":
            self._filter_timer.stop()
            self.scene, self._should_fit = None, True
        elif not self._filter_timer.isActive():
            self._should_fit = spec.area is None
            self.viewport = (spec.area or self.viewport)._replace(width=self.width(), height=self.height())
            self._scene_task.request_run()

    def _prepare_scene(self) -> Work[MapScene]:
        return partial(_build_scene, self._navigator.view.photos_in_any_area, self.viewport, self._should_fit)

    def _set_scene(self, scene: MapScene) -> None:
        if self._should_fit and not np.array_equal(scene.viewport.size, self.viewport.size):
            return  # The run for the new size follows.
        self.scene = scene
        if self._should_fit:
            self.viewport = scene.viewport
        self.message.setHidden(bool(scene.located_count))
        self.setAccessibleDescription(
            f"{format_count(scene.located_count, 'photo')} with a position. "
            "The arrow keys pan, plus and minus zoom, and Home shows all."
        )
        self.update()


def _build_scene(photos: PhotoSet, viewport: MapViewport, should_fit: bool, _: Job) -> MapScene:
    return build_map_scene(photos, viewport, should_fit=should_fit)
