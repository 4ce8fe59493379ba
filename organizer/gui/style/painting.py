"""Drawing helpers for custom-painted widgets."""

from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QIcon, QPainter, QPen, QPixmap, QTransform

from organizer.runtime.app_directories import get_resource_path

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
RENDER_HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


def load_application_icon() -> QIcon:
    return QIcon(str(get_resource_path("icons", "organizer.svg")))


@lru_cache(maxsize=256)
def render_icon(name: str, color: str, side: int, pixel_ratio: float) -> QPixmap:
    """Render resources/icons/`name`.svg in `color`, `side` logical pixels wide."""
    pixmap = QIcon(str(get_resource_path("icons", f"{name}.svg"))).pixmap(QSize(side, side), pixel_ratio)
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(color))
    return pixmap


def draw_icon(painter: QPainter, rect: QRect, name: str, color: str, side: int = 16) -> None:
    pixmap = render_icon(name, color, side, painter.device().devicePixelRatioF())
    painter.drawPixmap(rect.x() + (rect.width() - side) // 2, rect.y() + (rect.height() - side) // 2, pixmap)


def draw_text(painter: QPainter, rect: QRect, text: str, color: str, alignment: Qt.AlignmentFlag = ALIGN_LEFT) -> None:
    painter.setPen(QColor(color))
    elided_text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, alignment | Qt.TextFlag.TextSingleLine, elided_text)


def fill_rounded_rect(painter: QPainter, rect: QRect, color: str, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(rect, radius, radius)


def draw_outline(
    painter: QPainter, rect: QRect, color: str, radius: float, width: float = 1, *, dashed: bool = False
) -> None:
    """Draw a rounded outline on the inside of `rect`."""
    painter.setPen(QPen(QColor(color), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inset = width / 2
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def draw_rounded_pixmap(
    painter: QPainter, rect: QRect, pixmap: QPixmap, radius: float, outer_rect: QRect | None = None
) -> None:
    """Draw `pixmap` in `rect`, with the rounded corners of `outer_rect` (default: `rect`).

    A brush is used because a clip path is not antialiased.
    """
    brush = QBrush(pixmap)
    brush.setTransform(
        QTransform(rect.width() / pixmap.width(), 0, 0, rect.height() / pixmap.height(), rect.x(), rect.y())
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.save()
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    painter.drawRoundedRect(outer_rect or rect, radius, radius)
    painter.restore()


def fit_into_rect(size: QSize, rect: QRect) -> QRect:
    """Return the largest rectangle with the aspect ratio of `size` that is centered in `rect`."""
    size = size.scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    left, top = (rect.width() - size.width()) // 2, (rect.height() - size.height()) // 2
    return QRect(rect.x() + left, rect.y() + top, size.width(), size.height())


def derive_font(font: QFont, scale: float = 1, *, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font
