"""The main window, which holds the welcome page or a workspace, and the menu bar."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDropEvent, QKeySequence, QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow

from organizer.errors import OrganizerError
from organizer.gui.menus import create_menus
from organizer.gui.state.mime_data import get_dropped_directory
from organizer.gui.state.preferences import Preferences
from organizer.gui.state.tasks import Task, TaskRunner
from organizer.gui.style.painting import load_application_icon
from organizer.gui.style.theme import ThemeManager
from organizer.gui.welcome import WelcomePage
from organizer.gui.widgets.command import SEPARATOR, Command, CommandMenu, Commands
from organizer.gui.workspace import Workspace
from organizer.jobs import Job
from organizer.library import Library, list_recent_directories
from organizer.model.tree import Tree

APPLICATION_NAME = "Photo Organizer"
_TITLE_BAR_SIZE = QSize(0, 28)
Key, Role = QKeySequence.StandardKey, QAction.MenuRole


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(load_application_icon())
        self.setAcceptDrops(True)
        self.task_runner = TaskRunner(self)
        self.preferences = Preferences(self)
        self._theme_manager = ThemeManager(self.preferences, self)
        self.page: WelcomePage | Workspace | None = None
        self._open_task: Task[tuple[Library, Tree]] | None = None
        self._menus: dict[str, Commands] = {}
        self.task_runner.failed.connect(self._post_warning)
        if not self.restoreGeometry(self.preferences.geometry):
            self.resize(QSize(1280, 820).boundedTo(self.screen().availableSize() - _TITLE_BAR_SIZE))

    def open_last_directory(self) -> None:
        """Open the most recent library, or show the welcome page if there is none."""
        if recent_directories := _list_recent_directories():
            self.open_directory(recent_directories[0])
        else:
            self.show_welcome()

    def open_directory(self, directory: Path) -> None:
        """Open `directory` as a library: asynchronously if a page is shown, since the drive may be slow."""
        if self._open_task:
            self._open_task.abandon()
        if isinstance(self.page, Workspace) and self.page.session.library.folder == directory:
            return
        if self.page:
            self._open_task = self.task_runner.start_task(
                "opening", lambda _: _open_library(directory), self._show_workspace
            )
            return
        try:
            self._show_workspace(_open_library(directory))
        except OrganizerError as error:
            self.show_welcome()
            self._post_warning(str(error))

    def open_demo(self) -> None:
        if not self.page:
            self.show_welcome()
        self.task_runner.start_task("command", _generate_demo, self.open_directory)

    def show_welcome(self) -> None:
        welcome = WelcomePage(_list_recent_directories(), self.task_runner, self.preferences)
        welcome.open_requested.connect(self.choose_directory)
        welcome.demo_requested.connect(self.open_demo)
        welcome.directory_selected.connect(self.open_directory)
        self._set_page(welcome, APPLICATION_NAME)

    def choose_directory(self) -> None:
        from organizer.gui.dialogs.prompts import ask_directory

        initial_directory = next((directory.parent for directory in _list_recent_directories()), Path.home())
        ask_directory(self, "Open a photo folder", initial_directory, self.open_directory)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move action, the source would delete the directory.
        event.setAccepted(
            event.dropAction() == Qt.DropAction.CopyAction and bool(get_dropped_directory(event.mimeData()))
        )

    def dragMoveEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)
        if event.isAccepted() and (directory := get_dropped_directory(event.mimeData())):
            self.open_directory(directory)

    def moveEvent(self, _: QMoveEvent) -> None:
        self._save_geometry()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._save_geometry()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isHidden():  # Already closed.
            return
        if not self.task_runner.wait_for_edits():
            event.ignore()  # Stay open to report the unsaved edit; a second close succeeds.
            return
        self._close_page()
        self.preferences.geometry = self.saveGeometry()
        self.hide()
        self.preferences.close()
        self.task_runner.close()

    def _save_geometry(self) -> None:
        if self.isVisible() and not self.isFullScreen():  # Full screen belongs to the viewer, which is not restored.
            self.preferences.geometry = self.saveGeometry()

    def _show_workspace(self, result: tuple[Library, Tree]) -> None:
        library, preview_tree = result
        self._open_task = None
        if isinstance(self.page, Workspace):
            self.preferences.current_node_id = ""  # It identifies a node of the previous library.
        workspace = Workspace(library, preview_tree, self.task_runner, self.preferences, self)
        workspace.open_requested.connect(self.choose_directory)
        workspace.session.library_moved.connect(self.open_directory)
        workspace.view_stack.full_screen_changed.connect(self.menuBar().setHidden)
        self._set_page(workspace, f"{library.folder.name or library.folder} – {APPLICATION_NAME}")
        workspace.view_stack.browser.grid.setFocus()

    def _set_page(self, page: WelcomePage | Workspace, title: str) -> None:
        self._close_page()
        self.page = page
        self.setCentralWidget(page)
        self.setWindowTitle(title.replace("[*]", "[*][*]"))
        self._menus = self._add_window_commands(
            create_menus(page, self.preferences) if isinstance(page, Workspace) else {}
        )
        self.menuBar().clear()
        for name, commands in self._menus.items():
            # Add the menus to the page too, so that their shortcuts work while the menu bar is hidden.
            page.addAction(self.menuBar().addMenu(CommandMenu(page, name, commands)))
        self._theme_manager.apply_theme()

    def _close_page(self) -> None:
        if isinstance(self.page, Workspace):
            self.page.close_session()
        else:
            self.task_runner.abandon_all(lambda: None)
        self.page = None

    def _add_window_commands(self, menus: dict[str, Commands]) -> dict[str, Commands]:
        file_commands = [
            Command("Open a folder…", self.choose_directory, [Key.Open]),
            Command(
                "Open recent",
                get_subcommands=lambda: [
                    Command(str(path), partial(self.open_directory, path)) for path in _list_recent_directories()
                ],
            ),
            Command("Open the demo", self.open_demo),
            Command("Close the folder", self.show_welcome, [Key.Close], lambda: isinstance(self.page, Workspace)),
            SEPARATOR,
            *menus.get("&File", ()),
            Command("Quit", self.close, ["Ctrl+Q"], role=Role.QuitRole),
        ]
        preferences_command = Command("Preferences…", self._show_preferences, ["Ctrl+,"], role=Role.PreferencesRole)
        help_commands = [
            Command("Keyboard shortcuts", self._show_shortcuts, ["F1", "?"]),
            Command(f"About {APPLICATION_NAME}", self._show_about, role=Role.AboutRole),
        ]
        return menus | {
            "&File": file_commands,
            "&Edit": [*menus.get("&Edit", ()), preferences_command],
            "&Help": help_commands,
        }

    def _post_warning(self, text: str) -> None:
        if self.page:
            self.page.banner.post_warning(text)

    def _show_preferences(self) -> None:
        from organizer.gui.dialogs.preferences import PreferencesDialog

        PreferencesDialog(self, self.preferences).open()

    def _show_shortcuts(self) -> None:
        from organizer.gui.dialogs.help import ShortcutsDialog

        ShortcutsDialog(self, self._menus).open()

    def _show_about(self) -> None:
        from organizer.gui.dialogs.help import AboutDialog

        AboutDialog(self).open()


def _list_recent_directories() -> list[Path]:
    with suppress(OrganizerError):  # Opening a library raises the same error and reports it.
        return list_recent_directories()
    return []


def _open_library(directory: Path) -> tuple[Library, Tree]:
    library = Library(directory, background=True)
    return library, library.load_preview_tree()


def _generate_demo(job: Job) -> Path:
    from organizer.demo import generate_demo

    return generate_demo(job)
