"""The dialog that lists a library's directories, and adds, removes and excludes them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from organizer.formatting import format_count
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.prompts import ask_directory
from organizer.gui.dialogs.table import RecordTable
from organizer.gui.state.session import Session
from organizer.gui.widgets.controls import STRETCH, Button, PlainLabel, create_row
from organizer.library.directories_api import DirectoryStatus
from organizer.library.edit_result import EditResult

_HINT = (
    "The photos of a disconnected drive stay in the library, marked as offline. "
    "Removing or excluding a directory keeps its files and their labels."
)


class DirectoriesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Directories and drives")
        self._session, self._api = session, session.library.directories
        self._statuses: list[DirectoryStatus] = []
        self.table = RecordTable("Directories", {"Directory": 0, "Photos": 80, "State": 110})
        self.table.setSelectionMode(RecordTable.SelectionMode.SingleSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.message = PlainLabel(_HINT, "secondary", wrap=True)
        self.remove_button = Button("Remove", lambda: self._edit_selected(self._api.remove))
        self.include_button = Button("Include again", lambda: self._edit_selected(self._api.include))
        self.forget_button = Button("Forget its photos", self._forget_selected)
        self.forget_button.setToolTip("For photos that were deleted, or to read the other drive that is there now")
        button_row = create_row(
            Button("Add…", lambda: ask_directory(self, "Add a directory", Path.home(), self.add_directory)),
            Button("Exclude…", self._ask_excluded_directory),
            *(STRETCH, self.forget_button, self.include_button, self.remove_button),
        )
        self.add_reject_button("Close")
        self.set_content(self.table, button_row, self.message)
        self.resize(720, 400)
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        session.pipeline.scanned.connect(self._request_statuses)
        session.edited.connect(self._request_statuses)
        self._request_statuses()
        self._update_buttons()

    def add_directory(self, directory: Path) -> None:
        self._submit_edit(partial(self._api.add, directory))

    def exclude_directory(self, directory: Path) -> None:
        self._submit_edit(partial(self._api.exclude, directory))

    def _ask_excluded_directory(self) -> None:
        selected = self._get_selected()
        initial_path = selected.path if selected else self._session.library.folder
        ask_directory(self, "Exclude a directory", initial_path, self.exclude_directory)

    def _get_selected(self) -> DirectoryStatus | None:
        return next((self._statuses[row] for row in self.table.get_selected_rows()), None)

    def _edit_selected(self, edit: Callable[[Path], EditResult]) -> None:
        if selected := self._get_selected():
            self._submit_edit(partial(edit, selected.path))

    def _submit_edit(self, edit: Callable[[], EditResult]) -> None:
        self.message.setText(_HINT)
        task = self._session.submit_edit(edit)
        task.on_failed = self.message.setText
        self.finished.connect(lambda: setattr(task, "on_failed", None))

    def _forget_selected(self) -> None:
        if selected := self._get_selected():
            post_message = self._session.message_posted.emit
            self._session.task_runner.start_task(
                "command",
                lambda _: self._api.forget(selected.path),
                lambda photo_count: post_message(f"Forgot {format_count(photo_count, 'offline photo')}.", False),
            )

    def _request_statuses(self, *_: object) -> None:
        task = self._session.task_runner.start_task("lookup", lambda _: self._api.list(), self._show_statuses)
        self.finished.connect(lambda: task.abandon())

    def _show_statuses(self, statuses: list[DirectoryStatus]) -> None:
        if statuses != self._statuses:  # A scan without changes keeps the selection.
            self._statuses = statuses
            self.table.show_records(list(map(_format_status, statuses)))

    def _update_buttons(self) -> None:
        selected = self._get_selected()
        kind = selected and selected.kind
        self.remove_button.setEnabled(kind == "added")
        self.include_button.setVisible(kind == "excluded")
        self.forget_button.setVisible(bool(selected and selected.offline and selected.photos))


def _format_status(status: DirectoryStatus) -> tuple[str, int | None, str]:
    if status.kind == "excluded":
        return str(status.path), None, "Excluded"
    return str(status.path), status.photos, "Offline" if status.offline else "Connected"
