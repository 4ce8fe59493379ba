"""Painting of the map's background, names and markers."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QByteArray, QDataStream, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QPixmap

from organizer.gui.style.painting import ALIGN_CENTER, derive_font, draw_rounded_pixmap, draw_text, fill_rounded_rect
from organizer.gui.style.theme import DARK, get_theme_colors
from organizer.views.map_scene import MapMarker, MapName, clip_outlines
from organizer.views.map_viewport import MapViewport

MARKER_SIDE, _MARKER_TIP_HEIGHT, _MARKER_RADIUS = 46, 6, 8
_LINE_LAYERS = ("rivers", "borders")
_PATH_ELEMENT = np.dtype([("type", ">i4"), ("point", ">f8", 2)])  # As `QDataStream` stores it.


class MapColors(NamedTuple):
    water: str
    land: str
    urban: str
    borders: str
    town_name: str
    country_name: str


_LIGHT_MAP = MapColors("#c9dff0", "#f6f5f0", "#edeae3", "#cbc5c8", "#4d4d55", "#77727d")
_DARK_MAP = MapColors("#141e2e", "#353940", "#3e424a", "#62666f", "#d0d2d8", "#a4a7b1")


def get_map_colors() -> MapColors:
    return _DARK_MAP if get_theme_colors() is DARK else _LIGHT_MAP


def render_background(viewport: MapViewport, colors: MapColors, pixel_ratio: float) -> QPixmap:
    pixmap = QPixmap(round(viewport.width * pixel_ratio), round(viewport.height * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(QColor(colors.water))
    with QPainter(pixmap) as painter:
        for name, lines in clip_outlines(viewport):
            color, path = QColor(colors._asdict().get(name, colors.water)), _create_path(*lines)
            # A hairline smooths the edge of a fill. An antialiased fill, or a wider pen, is several times slower.
            if name not in _LINE_LAYERS:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.fillPath(path, color)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(path, QPen(color, 0))
    return pixmap


def list_marker_rects(markers: Sequence[MapMarker], viewport: MapViewport) -> list[QRect]:
    offset = QPoint(-MARKER_SIDE // 2, -MARKER_SIDE - _MARKER_TIP_HEIGHT)
    return [QRect(0, 0, MARKER_SIDE, MARKER_SIDE).translated(point + offset) for point in _locate(markers, viewport)]


def paint_names(
    painter: QPainter, names: Sequence[MapName], viewport: MapViewport, font: QFont, obstacles: Sequence[QRect]
) -> None:
    """Paint each of `names` that overlaps neither an earlier one nor one of `obstacles`."""
    colors, used_rects = get_map_colors(), list(obstacles)
    town_font, country_font = derive_font(font, 0.82), derive_font(font, 0.78)
    for name, point in zip(names, _locate(names, viewport), strict=True):
        painter.setFont(country_font if name.is_country else town_font)
        metrics = painter.fontMetrics()
        rect = QRect(0, 0, metrics.horizontalAdvance(name.text) + 10, metrics.height())
        rect.moveCenter(point + QPoint(0, 0 if name.is_country else metrics.height() // 2 + 4))
        if QRect(0, 0, viewport.width, viewport.height).contains(rect) and not any(map(rect.intersects, used_rects)):
            used_rects.append(rect.adjusted(-4, -8, 4, 6))
            if not name.is_country:
                fill_rounded_rect(painter, QRect(point.x() - 2, point.y() - 2, 4, 4), colors.country_name, 2)
            draw_text(
                painter, rect, name.text, colors.country_name if name.is_country else colors.town_name, ALIGN_CENTER
            )


def paint_marker(painter: QPainter, rect: QRect, pixmap: QPixmap | None, photo_count: int) -> None:
    colors, tip = get_theme_colors(), QPoint(rect.x() + MARKER_SIDE // 2, rect.y() + MARKER_SIDE + _MARKER_TIP_HEIGHT)
    fill_rounded_rect(painter, rect.adjusted(-1, 0, 1, 2), "#38000000", _MARKER_RADIUS + 1)
    fill_rounded_rect(painter, rect, "white", _MARKER_RADIUS)
    painter.drawPolygon([tip, tip - QPoint(7, 7), tip - QPoint(-7, 7)], Qt.FillRule.OddEvenFill)
    if pixmap:
        draw_rounded_pixmap(painter, rect.adjusted(2, 2, -2, -2), pixmap, _MARKER_RADIUS - 2)
    else:
        fill_rounded_rect(painter, rect.adjusted(2, 2, -2, -2), colors.disabled, _MARKER_RADIUS - 2)
    if photo_count > 1:
        width = max(18, painter.fontMetrics().horizontalAdvance(text := f"{photo_count:,}") + 10)
        badge = QRect(rect.right() + 8 - width, rect.y() - 7, width, 18)
        fill_rounded_rect(painter, badge, colors.accent, 9)
        draw_text(painter, badge, text, "white", ALIGN_CENTER)


def _locate(items: Sequence[MapMarker | MapName], viewport: MapViewport) -> list[QPoint]:
    pixels = viewport.to_pixels(np.array([item.center for item in items]).reshape(-1, 2))
    return [QPoint(round(x), round(y)) for x, y in pixels.tolist()]


def _create_path(vertices: NDArray[np.floating], is_start: NDArray[np.bool_]) -> QPainterPath:
    """Deserialize the path from one buffer, since a Python call per vertex would take a second."""
    elements, path = np.empty(len(vertices), _PATH_ELEMENT), QPainterPath()
    elements["type"], elements["point"] = ~is_start, vertices
    if len(elements):
        data = QByteArray(struct.pack(">i", len(elements)) + elements.tobytes() + struct.pack(">ii", 0, 0))
        QDataStream(data) >> path
    return path
