"""Basic widgets and layout helpers. Names and tags are user input, so none is interpreted as markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from organizer.gui.style.painting import derive_font, render_icon
from organizer.gui.style.theme import get_theme_colors

STRETCH = None
LayoutItem = QWidget | QLayout | int | None  # An int is a spacing in pixels.
BoxLayout = TypeVar("BoxLayout", bound=QBoxLayout)

_SLIDER_HANDLE_WIDTH = 16  # Must match the style sheet.
_ROLE_FONTS = {"title": (2.1, True), "heading": (1.25, True), "strong": (1, True), "caption": (0.9, True)}


def escape_menu_text(text: str) -> str:
    """Escape `text` for a button or menu, where "&" marks a mnemonic and a tab starts the shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def format_tooltip(text: str) -> str:
    """Escape `text` as HTML, because tooltips have no plain-text mode."""
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>' if text else ""


def get_popup_position(button: QWidget) -> QPoint:
    """Return the global position at which the menu of `button` opens."""
    return button.mapToGlobal(QPoint(0, button.height() + 4))


class PlainLabel(QLabel):
    """A plain-text label. `role` selects a style sheet rule and a font."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("role", role)
        if wrap:
            self.setMinimumWidth(1)  # Otherwise one long word sets the width, and thus the height.
        if role in _ROLE_FONTS:
            self.setFont(derive_font(self.font(), _ROLE_FONTS[role][0], bold=_ROLE_FONTS[role][1]))

    def set_text_or_hide(self, text: str) -> None:
        """Show `text`, or hide the label if `text` is empty."""
        self.setText(text)
        self.setHidden(not text)


class ElidedLabel(PlainLabel):
    """A single-line label that elides its text instead of widening the window."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        rect = self.contentsRect()
        elided_text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, rect.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(rect, self.alignment(), elided_text)


class Button(QPushButton):
    def __init__(self, text: str, on_click: Callable[[], object] | None = None, role: str = "") -> None:
        super().__init__(text, autoDefault=False)
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the focus on the grid.
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        if on_click:
            self.clicked.connect(lambda: on_click())


class IconButton(QToolButton):
    """A tool button whose icon color follows the theme."""

    def __init__(self, icon: str, name: str, on_click: Callable[[], object], *, has_text: bool = False) -> None:
        super().__init__()
        self._icon_name = icon
        self.setIconSize(QSize(18, 18))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setText(name)
        if has_text:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.set_appearance(icon, name)
        self.clicked.connect(lambda: on_click())

    def set_appearance(self, icon: str, name: str) -> None:
        self._icon_name = icon
        self.setAccessibleName(name)
        self.setToolTip(format_tooltip(name))
        self._update_icon()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._update_icon()

    def _update_icon(self) -> None:
        icon, pixel_ratio = QIcon(), self.devicePixelRatioF()
        icon.addPixmap(render_icon(self._icon_name, get_theme_colors().text, 18, pixel_ratio))
        icon.addPixmap(render_icon(self._icon_name, get_theme_colors().disabled, 18, pixel_ratio), QIcon.Mode.Disabled)
        self.setIcon(icon)


class Slider(QSlider):
    """A slider whose handle jumps to a click on the groove."""

    def __init__(self, name: str, values: range, width: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(values[0], values[-1])
        self.setSingleStep(values.step)
        self.setPageStep(2 * values.step)
        self.setFixedWidth(width)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bounds, span = (self.minimum(), self.maximum()), self.width() - _SLIDER_HANDLE_WIDTH
        x = round(event.position().x()) - _SLIDER_HANDLE_WIDTH // 2
        if abs(x - QStyle.sliderPositionFromValue(*bounds, self.value(), span)) >= _SLIDER_HANDLE_WIDTH // 2:
            self.setValue(QStyle.sliderValueFromPosition(*bounds, x, span))
        super().mousePressEvent(event)


def create_row(*items: LayoutItem, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 8) -> QHBoxLayout:
    return _populate_layout(QHBoxLayout(), items, margins, spacing)


def create_column(
    *items: LayoutItem, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 8
) -> QVBoxLayout:
    return _populate_layout(QVBoxLayout(), items, margins, spacing)


def _populate_layout(
    layout: BoxLayout, items: tuple[LayoutItem, ...], margins: tuple[int, int, int, int], spacing: int
) -> BoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
