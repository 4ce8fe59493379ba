"""Commands on albums and saved searches, and their section of the sidebar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from organizer.gui.commands.labels import LabelCommands
from organizer.gui.grid.album_reordering import AlbumReordering
from organizer.gui.sidebar.album_button import NewAlbumButton
from organizer.gui.sidebar.sidebar import Sidebar
from organizer.gui.state.album_section import SECTION_NAME, AlbumSection
from organizer.gui.state.mime_data import DraggedPhotos
from organizer.gui.state.navigation import Navigator
from organizer.gui.view_stack import ViewStack
from organizer.gui.widgets.command import SEPARATOR, Command, Commands
from organizer.library.edit_result import EditResult
from organizer.library.ui_support import MAX_LABEL_NAME_LENGTH, MAX_QUERY_LENGTH
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder

ALBUM_KINDS = ("album", "search")


class AlbumCommands(QObject):
    export_requested = Signal(object)

    def __init__(
        self,
        navigator: Navigator,
        label_commands: LabelCommands,
        sidebar: Sidebar,
        view_stack: ViewStack,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._navigator, self._selection, self._page = navigator, navigator.selection, page
        self._submit_edit, self._pick_name = navigator.session.submit_edit, label_commands.pick_name
        self._albums, self._searches = navigator.session.library.albums, navigator.session.library.searches
        self._section = AlbumSection(navigator)
        self.reordering = AlbumReordering(view_stack.browser.grid, navigator, self._move_photos)
        self.new_button = NewAlbumButton(self.create_album)
        self.tree = sidebar.add_section(SECTION_NAME, "Albums", self.new_button)
        self.tree.dropped.connect(self._handle_drop)
        self.tree.menu_requested.connect(sidebar.menu_requested)
        for widget in (view_stack.browser.grid, view_stack.viewer, self.tree):
            widget.installEventFilter(self)

    def create_photo_commands(self) -> Commands:
        """Return the commands on the selected photos."""
        return [
            Command("Add to album…", self._add_selection, ["B"], lambda: self._selection.selected_count),
            Command("Remove from this album", self._remove_selection, ["Shift+B"], self._has_selection_in_album),
            Command("Move in this album", is_enabled=self._can_move_selection, get_subcommands=self._list_moves),
        ]

    def create_menu_commands(self) -> Commands:
        """Return the commands of the Album menu, which act on the shown album or saved search."""
        return [
            Command("New album…", self.create_album, ["Ctrl+Shift+N"]),
            Command("Save this search…", self.save_search, [QKeySequence.StandardKey.Save], self._get_current_query),
            SEPARATOR,
            *self._create_node_commands(lambda: self._navigator.view.folder),
        ]

    def create_context_commands(self, node: Folder) -> Commands:
        return [command for command in self._create_node_commands(lambda: node) if command.is_enabled()]

    def create_album(self, photos: PhotoSet | None = None) -> None:
        create = partial(self._albums.create, photos=() if photos is None else photos)
        self._ask_text("New album", "Make album", create, hint="An album has only the photos that you add to it.")

    def save_search(self) -> None:
        query = self._get_current_query()
        save, hint = partial(self._searches.save, query=query), "It appears below the albums, and stays up to date."
        self._ask_text("Save this search", "Save", save, name=query[:MAX_LABEL_NAME_LENGTH], hint=hint)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """While an album is shown, take over the keys that otherwise act on a label."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        node, action = self._navigator.view.folder, None
        if node and node.kind in ALBUM_KINDS and event.key() == Qt.Key.Key_F2:
            action = partial(self._rename_node, node)
        elif node and node.kind == "album" and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            action = partial(self._remove_selection)
        if action:
            event.accept()  # For `ShortcutOverride`, this makes Qt send the key press.
            if event.type() == QEvent.Type.KeyPress:
                action()
        return action is not None

    def _create_node_commands(self, get_node: Callable[[], Folder | None]) -> list[Command]:
        def create_command(text: str, action: Callable[[Folder], object], *kinds: str) -> Command:
            return Command(
                text,
                lambda: (node := get_node()) and action(node),
                is_enabled=lambda: (node := get_node()) and node.kind in kinds,
            )

        return [
            create_command("Rename…", self._rename_node, *ALBUM_KINDS),
            create_command("Edit the query…", self._edit_query, "search"),
            create_command("Export…", self.export_requested.emit, *ALBUM_KINDS),
            create_command(
                "Delete album", lambda node: self._submit_edit(partial(self._albums.delete, node.name)), "album"
            ),
            create_command(
                "Delete saved search",
                lambda node: self._submit_edit(partial(self._searches.delete, node.name)),
                "search",
            ),
        ]

    def _ask_text(
        self,
        title: str,
        accept_text: str,
        edit: Callable[[str], EditResult],
        *,
        name: str = "",
        hint: str = "",
    ) -> None:
        from organizer.gui.dialogs.prompts import ask_name

        ask_name(
            self._page, title, accept_text, lambda text: self._submit_edit(partial(edit, text)), name=name, hint=hint
        )

    def _get_current_query(self) -> str:
        return self._navigator.query.strip()

    def _rename_node(self, node: Folder) -> None:
        rename = self._albums.rename if node.kind == "album" else self._searches.rename
        self._ask_text("Rename", "Rename", partial(rename, node.name), name=node.name)

    def _edit_query(self, node: Folder) -> None:
        from organizer.gui.dialogs.prompts import ask_name

        def set_query(query: str) -> None:
            self._navigator.session.submit_slow_edit(lambda _: self._searches.set_query(node.name, query))

        query = self._section.get_query(node)
        ask_name(
            self._page, "Edit the query", "Save", set_query, name=query, caption="Query", max_length=MAX_QUERY_LENGTH
        )

    def _find_shown_album(self) -> str | None:
        node = self._navigator.view.folder
        return node.name if node and node.kind == "album" else None

    def _has_selection_in_album(self) -> bool:
        return bool(self._selection.selected_count and self._find_shown_album())

    def _can_move_selection(self) -> bool:
        return bool(self._selection.selected_count) and self._navigator.view.is_reorderable

    def _add_selection(self) -> None:
        add = partial(self._add_photos, self._selection.photos)
        self._pick_name("Find or make an album", self._section.album_names, add, "Make the album {}")

    def _add_photos(self, photos: PhotoSet, name: str) -> None:
        self._submit_edit(partial(self._albums.add, name, photos))

    def _handle_drop(self, mime_data: QMimeData, target: Folder) -> None:
        if isinstance(mime_data, DraggedPhotos):
            self._add_photos(mime_data.photos, target.name)

    def _remove_selection(self) -> None:
        if self._selection.selected_count and (name := self._find_shown_album()):
            self._submit_edit(partial(self._albums.remove, name, self._selection.photos))

    def _list_moves(self) -> Commands:
        if not (node := self._navigator.view.folder):
            return []
        move = partial(self._move_photos, self._selection.photos)
        return [
            Command("To the start", partial(move, PhotoSet(node.table, node.rows[:1]))),
            Command("To the end", partial(move, None)),
        ]

    def _move_photos(self, photos: PhotoSet, before: PhotoSet | None) -> None:
        if name := self._find_shown_album():
            self._submit_edit(partial(self._albums.move, name, photos, before))
