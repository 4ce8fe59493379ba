"""Commands that edit the people, date and town of the selected photos."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_count, format_quoted
from organizer.gui.dialogs.corrections import DateDialog, TownDialog
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.command import Command, Commands
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.library.ui_support import quote_term
from organizer.model.photo_edits import EDIT_FIELDS
from organizer.model.photos import Photo, PhotoSet

Value = TypeVar("Value")


class PhotoEditCommands:
    def __init__(self, navigator: Navigator, parent: QWidget) -> None:
        self._navigator, self._selection, self._parent = navigator, navigator.selection, parent
        self._session, self._edits = navigator.session, navigator.session.library.edits

    def create_commands(self, start_naming: Callable[[], object]) -> Commands:
        def get_selected_count() -> int:
            return self._selection.selected_count

        return [
            Command("Add a person", start_naming, ["Shift+N"], get_selected_count),
            Command("Change the date…", self.show_date_dialog, ["Shift+D"], get_selected_count),
            Command("Set the town…", self.show_town_dialog, ["Shift+T"], get_selected_count),
            Command("Revert to the file’s", is_enabled=get_selected_count, get_subcommands=self._list_revert_commands),
        ]

    def create_person_commands(self, name: str) -> Commands:
        photos_text = format_count(self._selection.selected_count, "selected photo")
        commands = [
            Command(
                f"Search for {format_quoted(name)}", partial(self._navigator.set_query, quote_term(name, "person"))
            ),
            Command(f"Remove from {photos_text}", partial(self._edit_selection, self._edits.remove_person, name)),
        ]
        if self._selection.selected_count > 1:
            commands.insert(1, Command(f"Add to {photos_text}", partial(self.add_person, name)))
        return commands

    def add_person(self, name: str) -> None:
        self._edit_selection(self._edits.add_person, name)

    def show_date_dialog(self) -> None:
        photos, tree, library = self._selection.photos, self._navigator.view.unfiltered_tree, self._session.library

        def find_example(_: Job) -> Photo | None:
            rows = photos.rows[np.equal(*photos.table.date_ranges[photos.rows].T)]
            return library.details(tree, int(rows[0])).photo if len(rows) else None

        self._session.task_runner.start_task(
            "lookup", find_example, partial(DateDialog, self._parent, self._session, photos)
        )

    def show_town_dialog(self) -> None:
        TownDialog(self._parent, self._session, self._selection.photos)

    def _list_revert_commands(self) -> Commands:
        return [
            Command(field.capitalize(), partial(self._edit_selection, self._edits.revert, field))
            for field in EDIT_FIELDS
        ]

    def _edit_selection(self, edit: Callable[[Value, PhotoSet], EditResult], value: Value) -> None:
        if self._selection.selected_count:
            self._session.submit_edit(partial(edit, value, self._selection.photos))
