"""The page of one open library. It creates and connects the widgets, and is destroyed when the library closes."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from organizer.gui.commands.albums import ALBUM_KINDS, AlbumCommands
from organizer.gui.commands.culling import CullingCommands
from organizer.gui.commands.folders import FolderCommands
from organizer.gui.commands.labels import LabelCommands
from organizer.gui.commands.library import LibraryCommands
from organizer.gui.commands.photo_edits import PhotoEditCommands
from organizer.gui.commands.photos import PhotoCommands
from organizer.gui.panels.banner import Banner
from organizer.gui.panels.details import DetailsPanel
from organizer.gui.panels.status import StatusBar
from organizer.gui.panels.toolbar import Toolbar
from organizer.gui.sidebar.sidebar import Sidebar
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import Preferences
from organizer.gui.state.section_loader import SectionLoader
from organizer.gui.state.session import Session
from organizer.gui.state.tasks import TaskRunner
from organizer.gui.view_stack import ViewStack
from organizer.gui.widgets.command import SEPARATOR, Command, Commands, show_popup_menu
from organizer.gui.widgets.controls import create_column
from organizer.library import Library
from organizer.model.tree import Folder, Tree
from organizer.views.view import ViewSpec

_DEFAULT_PANE_WIDTHS = [270, 740, 270]


class Workspace(QWidget):
    open_requested = Signal()

    def __init__(
        self, library: Library, preview_tree: Tree, task_runner: TaskRunner, preferences: Preferences, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self.session = session = Session(library, preview_tree, task_runner, self)
        node_path = (
            session.tree.find_node_path(preferences.current_node_id)
            if preferences.current_node_id not in ("", "unsorted")
            else ()
        )
        self.navigator = navigator = Navigator(
            session, ViewSpec(node_path[-1] if node_path else None, preferences.order), self
        )
        SectionLoader(navigator)
        self.pixmap_cache = pixmap_cache = PixmapCache(library, self)

        self.toolbar = Toolbar(navigator)
        self.sidebar = Sidebar(navigator, pixmap_cache, preferences)
        self.banner = Banner(preferences)
        self.view_stack = ViewStack(navigator, pixmap_cache, preferences)
        self.details = DetailsPanel(navigator, pixmap_cache)
        self.status_bar = StatusBar(session, preferences)
        self._splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)

        self.label_commands = LabelCommands(navigator, self)
        self.folder_commands = FolderCommands(navigator, self.label_commands, self)
        self.album_commands = AlbumCommands(navigator, self.label_commands, self.sidebar, self.view_stack, self)
        self.photo_commands = PhotoCommands(navigator, self.banner)
        self.culling_commands = CullingCommands(navigator, self.view_stack, preferences)
        self.edit_commands = PhotoEditCommands(navigator, self)
        self.library_commands = LibraryCommands(navigator, self.banner, self)
        self._build_layout()
        self._connect_signals()

    def close_session(self) -> None:
        """Save the splitter state and stop all tasks of this library."""
        self.view_stack.close_viewer()
        self._save_splitter_state()
        self.pixmap_cache.close()
        self.session.close()

    def create_photo_commands(self) -> Commands:
        """Return the commands of the Photo menu and of the photos' context menu."""
        view = Command(
            "View",
            self.view_stack.open_viewer,
            is_enabled=lambda: self.navigator.selection.selected_count,
            shortcut_hint="Space",
        )
        return [
            view,
            SEPARATOR,
            *self.culling_commands.create_commands(),
            SEPARATOR,
            *self.label_commands.create_commands(),
            SEPARATOR,
            *self.album_commands.create_photo_commands(),
            SEPARATOR,
            *self.edit_commands.create_commands(lambda: self._focus_details(self.details.person_field)),
            SEPARATOR,
            *self.photo_commands.create_commands(),
        ]

    def switch_pane(self) -> None:
        if self.sidebar.isAncestorOf(self.focusWidget()):
            self.view_stack.take_focus()
        else:
            self.sidebar.take_focus()

    def start_tagging(self) -> None:
        self._focus_details(self.details.tag_field)

    def showEvent(self, _: QShowEvent) -> None:
        self.session.schedule_start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handlers = {
            Qt.MouseButton.BackButton: self.navigator.go_back,
            Qt.MouseButton.ForwardButton: self.navigator.go_forward,
        }
        if handler := handlers.get(event.button()):
            handler()

    def _build_layout(self) -> None:
        """Build the layout top-down, since reparenting restyles all descendants. This also sets the tab order."""
        layout = create_column(self.toolbar, self._splitter, spacing=0)
        layout.setStretchFactor(self._splitter, 1)
        self.setLayout(layout)
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(center := QWidget())
        center.setLayout(
            create_column(self.view_stack, self.banner, spacing=0)
        )  # Below the grid, so that it never shifts the photos.
        self._splitter.addWidget(self.details)
        layout.addWidget(self.status_bar)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes(_DEFAULT_PANE_WIDTHS)
        self._splitter.restoreState(self._preferences.splitter_state)
        self._update_details_visibility()

    def _connect_signals(self) -> None:
        browser, viewer = self.view_stack.browser, self.view_stack.viewer
        for source in (self.sidebar, browser.grid):
            source.dropped.connect(self.label_commands.handle_drop)
        for signal in (self.sidebar.menu_requested, browser.grid.menu_requested, browser.header.menu_requested):
            signal.connect(self._show_menu)
        for signal in (browser.header.tag_activated, self.details.tag_activated):
            signal.connect(
                lambda tag, point: show_popup_menu(self, self.photo_commands.create_tag_commands(tag), point)
            )
        for signal in (self.toolbar.open_requested, browser.open_requested):
            signal.connect(self.open_requested)
        for signal in (
            self.sidebar.focus_released,
            self.toolbar.search_field.focus_released,
            self.details.focus_released,
        ):
            signal.connect(self.view_stack.take_focus)
        browser.header.follow_menu_requested.connect(
            lambda node, point: show_popup_menu(self, self.folder_commands.create_follow_commands(node), point)
        )
        for signal in (browser.grid.play_requested, viewer.canvas.play_requested):
            signal.connect(self.photo_commands.play_video)
        viewer.menu_requested.connect(self._show_menu)
        viewer.label_requested.connect(self.label_commands.label_selection)
        self.view_stack.full_screen_changed.connect(self._set_full_screen)
        self.sidebar.drop_zone.clicked.connect(lambda: self.label_commands.create_label())
        self.label_commands.selection_labeled.connect(self.view_stack.advance_viewer)
        self.folder_commands.review_requested.connect(self.view_stack.start_review)
        self.folder_commands.export_requested.connect(self.library_commands.show_export_dialog)
        self.album_commands.export_requested.connect(self.library_commands.show_export_dialog)
        browser.header.save_search_button.clicked.connect(self.album_commands.save_search)
        self.details.tag_added.connect(self.photo_commands.add_tag)
        self.details.star_rating.rating_requested.connect(self.culling_commands.set_stars)
        self.details.date_button.clicked.connect(self.edit_commands.show_date_dialog)
        self.details.town_button.clicked.connect(self.edit_commands.show_town_dialog)
        self.details.person_added.connect(self.edit_commands.add_person)
        self.details.person_activated.connect(
            lambda name, point: show_popup_menu(self, self.edit_commands.create_person_commands(name), point)
        )
        self.toolbar.export_requested.connect(self.library_commands.show_export_dialog)
        self.toolbar.details_toggled.connect(self._toggle_details)
        self.status_bar.problems_requested.connect(self.library_commands.show_problems)
        self.status_bar.label_changes_requested.connect(self.label_commands.show_label_changes)
        self.session.pipeline.scanned.connect(self.pixmap_cache.retry_failures)
        self._preferences.changed.connect(self._update_details_visibility)
        self._splitter.splitterMoved.connect(self._save_splitter_state)
        self.navigator.changed.connect(self._save_current_node)

    def _save_splitter_state(self) -> None:
        self._preferences.splitter_state = self._splitter.saveState()

    def _save_current_node(self) -> None:
        node = self.navigator.view.folder
        self._preferences.current_node_id = node.id if node else ""

    def _show_menu(self, node: Folder | None, point: QPoint) -> None:
        commands = self.album_commands if node and node.kind in ALBUM_KINDS else self.folder_commands
        show_popup_menu(self, commands.create_context_commands(node) if node else self.create_photo_commands(), point)

    def _focus_details(self, field: QLineEdit) -> None:
        self._preferences.is_details_visible = True
        self.details.focus_field(field)

    def _toggle_details(self) -> None:
        self._preferences.is_details_visible = not self._preferences.is_details_visible

    def _update_details_visibility(self) -> None:
        self.details.setVisible(self._preferences.is_details_visible)

    def _set_full_screen(self, is_full_screen: bool) -> None:
        for widget in (self.toolbar, self.sidebar, self.status_bar):
            widget.setHidden(is_full_screen)
        self.banner.setHidden(is_full_screen or not self.banner.notices)
        self.details.setVisible(self._preferences.is_details_visible and not is_full_screen)
