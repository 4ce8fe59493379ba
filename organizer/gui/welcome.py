"""The page shown while no library is open."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QWidget

from organizer.gui.panels.banner import Banner
from organizer.gui.panels.status import TaskProgress
from organizer.gui.state.preferences import Preferences
from organizer.gui.state.tasks import TaskRunner
from organizer.gui.style.painting import load_application_icon
from organizer.gui.widgets.controls import (
    STRETCH,
    Button,
    PlainLabel,
    create_column,
    create_row,
    escape_menu_text,
    format_tooltip,
)

_MAX_RECENT_COUNT = 5
_MAX_NAME_WIDTH = 420


class WelcomePage(QFrame):
    open_requested = Signal()
    demo_requested = Signal()
    directory_selected = Signal(Path)

    def __init__(self, recent_directories: Sequence[Path], task_runner: TaskRunner, preferences: Preferences) -> None:
        super().__init__()
        self.banner = Banner(preferences)
        icon = QLabel()
        icon.setPixmap(load_application_icon().pixmap(QSize(104, 104), self.devicePixelRatioF()))
        self.open_button = Button("Open a folder…", self.open_requested.emit, "primary")
        self.demo_button = Button("Try the demo", self.demo_requested.emit)
        self.task_progress = TaskProgress(task_runner, ("command",))
        self.recent_buttons = [self._create_link(directory) for directory in recent_directories[:_MAX_RECENT_COUNT]]
        introduction = create_column(
            _create_centered_row(icon),
            _create_centered_row(PlainLabel("Photo Organizer", "title")),
            _create_centered_row(
                PlainLabel("Sorts a folder of photos into topics, and learns your own labels from a few examples.")
            ),
            _create_centered_row(PlainLabel("Your photos are never changed, moved or uploaded.", "secondary")),
        )
        actions = create_column(
            _create_centered_row(self.open_button, self.demo_button),
            _create_centered_row(PlainLabel("or drop a folder here", "secondary")),
            _create_centered_row(self.task_progress),
        )
        recent_links = create_column(
            *map(
                _create_centered_row,
                [PlainLabel("Recent folders", "caption"), *self.recent_buttons] if recent_directories else [],
            ),
            spacing=2,
        )
        self.setLayout(
            create_column(self.banner, STRETCH, introduction, actions, recent_links, STRETCH, 30, spacing=28)
        )

    def _create_link(self, directory: Path) -> Button:
        name = str(Path(*directory.parts[-2:]))
        elided_text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)
        link = Button(escape_menu_text(elided_text), partial(self.directory_selected.emit, directory), "link")
        link.setToolTip(format_tooltip(str(directory)))
        return link


def _create_centered_row(*widgets: QWidget) -> QHBoxLayout:
    return create_row(STRETCH, *widgets, STRETCH)
