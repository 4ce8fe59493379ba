"""Light and dark themes. One color set defines the palette, the style sheet and custom painting."""

from string import Template
from typing import NamedTuple, cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from organizer.gui.state.preferences import Preferences
from organizer.runtime.app_directories import get_resource_path


class ThemeColors(NamedTuple):
    background: str  # Behind the photos.
    panel: str
    field: str
    fill: str  # Chips, empty tiles and hovered controls.
    border: str
    text: str
    secondary_text: str
    disabled: str
    accent: str  # Background for white text.
    link: str  # Accent color for text.
    selection: str  # A light tint of the accent.
    warning: str


LIGHT = ThemeColors(
    background="#ffffff", panel="#f5f5f7", field="#ffffff", fill="#e9e9ed", border="#dadae0", text="#1c1c20",
    secondary_text="#64646c", disabled="#ababb3", accent="#1f66e0", link="#1a5ccc", selection="#dfeafc",
    warning="#fcefd2",
)  # fmt: skip
DARK = ThemeColors(
    background="#18181b", panel="#222226", field="#303035", fill="#34343a", border="#3d3d44", text="#ededf0",
    secondary_text="#a4a4ad", disabled="#63636b", accent="#2f70e6", link="#83b1ff", selection="#243552",
    warning="#4a3c1a",
)  # fmt: skip

_Role = QPalette.ColorRole


def get_theme_colors() -> ThemeColors:
    return DARK if QGuiApplication.palette().color(_Role.Base).lightness() < 128 else LIGHT


class ThemeManager(QObject):
    """The application's theme: the system's color scheme, unless `preferences` overrides it."""

    def __init__(self, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self._application = cast(QApplication, QApplication.instance())
        preferences.changed.connect(self.apply_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply_theme)
        if not self._application.styleSheet():
            QApplication.setStyle("Fusion")
            QApplication.setPalette(_create_palette(self._get_requested_colors()))

    def apply_theme(self) -> None:
        """Set the palette and style sheet. Call after building the first page: with a sheet, reparenting restyles."""
        requested = self._get_requested_colors()
        if not self._application.styleSheet() or get_theme_colors() is not requested:
            self._application.setStyleSheet("")  # Clearing and then setting a sheet is faster than replacing it.
            QApplication.setPalette(_create_palette(requested))
            template = Template(get_resource_path("styles", "window.qss").read_text(encoding="utf-8"))
            self._application.setStyleSheet(
                template.substitute(requested._asdict(), icons=get_resource_path("icons").as_posix())
            )

    def _get_requested_colors(self) -> ThemeColors:
        system_colors = DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        return {"light": LIGHT, "dark": DARK}.get(self._preferences.theme, system_colors)


def _create_palette(colors: ThemeColors) -> QPalette:
    palette = QPalette(QColor(colors.field), QColor(colors.panel))
    roles = {
        _Role.Base: colors.background,
        _Role.AlternateBase: colors.panel,
        _Role.Highlight: colors.accent,
        _Role.Accent: colors.accent,
        _Role.HighlightedText: "white",
        _Role.PlaceholderText: colors.secondary_text,
        _Role.Link: colors.link,
    }
    for role, color in roles.items():
        palette.setColor(role, QColor(color))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(role, QColor(colors.text))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colors.disabled))
    return palette
