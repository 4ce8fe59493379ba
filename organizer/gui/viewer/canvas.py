"""A widget that shows one image, scaled to fit, or at 100% with panning."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from organizer.gui.grid.badges import BADGE_COLOR
from organizer.gui.style.painting import ALIGN_CENTER, draw_icon, draw_outline, draw_text, fill_rounded_rect
from organizer.gui.style.theme import get_theme_colors
from organizer.gui.viewer.previews import LoadedPreview

_MAX_UPSCALE_FACTOR = 3  # Limits the blur of small images.
_PLAY_BUTTON_SIDE = 72
_CAPTION_HEIGHT, _CAPTION_MARGIN = 28, 12


class ImageCanvas(QWidget):
    zoom_changed = Signal()
    panned = Signal()
    play_requested = Signal()
    activated = Signal()  # A click while `is_active` is False.

    def __init__(self) -> None:
        super().__init__(accessibleName="Picture")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.preview: LoadedPreview | None = None
        self.is_zoomed = self.is_video = False
        self.caption = ""
        self.is_active: bool | None = None  # Whether keys act on this side of a comparison; None outside one.
        self._center = QPointF(0.5, 0.5)  # The image point at the widget's center, as fractions of the image size.
        self._press_position = self._last_position = QPointF()

    def show_preview(self, preview: LoadedPreview | None) -> None:
        self.preview = preview
        self.update()

    def set_zoomed(self, is_zoomed: bool) -> None:
        self.is_zoomed = is_zoomed
        self.setCursor(Qt.CursorShape.OpenHandCursor if is_zoomed else Qt.CursorShape.ArrowCursor)
        self.zoom_changed.emit()
        self.update()

    def copy_viewport(self, other: "ImageCanvas") -> None:
        """Show the same part of the image as `other`, without emitting a signal."""
        self.is_zoomed, self._center = other.is_zoomed, other._center
        self.setCursor(other.cursor())
        self.update()

    def pan_by(self, delta: QPointF) -> None:
        if self.is_zoomed and not (image_rect := self.get_image_rect()).isEmpty():
            self._center_on(QRectF(self.rect()).center() - delta, image_rect)
            self.panned.emit()
            self.update()

    def get_image_rect(self) -> QRectF:
        """Return the rectangle of the whole image in widget coordinates; it may exceed the widget."""
        if not self.preview or self.preview.error:
            return QRectF()
        available_size, full_size = QSizeF(self.size()), QSizeF(self.preview.full_size)
        if self.is_zoomed:
            size = full_size / self.devicePixelRatioF()
        else:
            size = full_size.scaled(
                available_size.boundedTo(full_size * _MAX_UPSCALE_FACTOR), Qt.AspectRatioMode.KeepAspectRatio
            )
        left = _compute_offset(available_size.width(), size.width(), self._center.x())
        return QRectF(QPointF(left, _compute_offset(available_size.height(), size.height(), self._center.y())), size)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.window().isFullScreen():
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self.preview and self.preview.error:
                painter.setPen(QColor(get_theme_colors().secondary_text))
                painter.drawText(self.rect(), ALIGN_CENTER | Qt.TextFlag.TextWordWrap, self.preview.error)
            elif self.preview:
                # Draw only the visible part, since the image may have 200 megapixels.
                image_rect, image = self.get_image_rect(), self.preview.image
                visible_rect, scale = (
                    image_rect.intersected(QRectF(self.rect())),
                    image.width() / max(image_rect.width(), 1),
                )
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(
                    visible_rect,
                    image,
                    QRectF((visible_rect.topLeft() - image_rect.topLeft()) * scale, visible_rect.size() * scale),
                )
            self._paint_overlays(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = self._last_position = event.position()
        event.setAccepted(event.button() == Qt.MouseButton.LeftButton)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pan_by(event.position() - self._last_position)
        self._last_position = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = (event.position() - self._press_position).manhattanLength() < QApplication.startDragDistance()
        if not is_click or event.button() != Qt.MouseButton.LeftButton:
            return
        if self.is_active is False:
            self.activated.emit()
        elif self.is_video and self._get_play_rect().contains(event.position().toPoint()):
            self.play_requested.emit()
        elif self.get_image_rect().contains(event.position()):
            self._center_on(event.position(), self.get_image_rect())
            self.set_zoomed(not self.is_zoomed)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pan_by(QPointF(event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()))

    def _get_play_rect(self) -> QRect:
        rect = QRect(0, 0, _PLAY_BUTTON_SIDE, _PLAY_BUTTON_SIDE)
        rect.moveCenter(self.rect().center())
        return rect

    def _paint_overlays(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        frame = self.get_image_rect().toRect().intersected(self.rect())
        frame = self.rect() if frame.isEmpty() else frame
        if self.is_active:
            draw_outline(painter, frame, get_theme_colors().accent, 0, 3)
        if self.is_video:
            fill_rounded_rect(painter, self._get_play_rect(), BADGE_COLOR, _PLAY_BUTTON_SIDE / 2)
            draw_icon(painter, self._get_play_rect(), "play", "white", 44)
        if self.caption:
            width = min(self.fontMetrics().horizontalAdvance(self.caption) + 24, self.width() - 2 * _CAPTION_MARGIN)
            rect = QRect(0, frame.bottom() - _CAPTION_MARGIN - _CAPTION_HEIGHT, width, _CAPTION_HEIGHT)
            rect.moveLeft((self.width() - width) // 2)
            fill_rounded_rect(painter, rect, BADGE_COLOR, _CAPTION_HEIGHT / 2)
            draw_text(painter, rect, self.caption, "white", ALIGN_CENTER)

    def _center_on(self, point: QPointF, image_rect: QRectF) -> None:
        self._center = QPointF(
            (point.x() - image_rect.x()) / image_rect.width(), (point.y() - image_rect.y()) / image_rect.height()
        )


def _compute_offset(available_length: float, length: float, center: float) -> int:
    """Return the image's offset on one axis: centered if it fits, else at `center` and clamped to leave no gap."""
    return round(
        (available_length - length) / 2
        if length <= available_length
        else min(0, max(available_length - length, available_length / 2 - center * length))
    )
