"""The dialogs that correct the date and the town of the selected photos."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from organizer.errors import OrganizerError
from organizer.formatting import format_count
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.panels.completion import FieldCompleter
from organizer.gui.state.session import Session
from organizer.gui.widgets.controls import STRETCH, LayoutItem, PlainLabel, create_row
from organizer.library.edit_result import EditResult
from organizer.library.ui_support import format_shift, parse_date, parse_shift, shift_date
from organizer.model.photos import Photo, PhotoSet

_MESSAGE_LINE_COUNT = 2


class _CorrectionDialog(Dialog):
    """One text field. The dialog stays open, with the error, until `create_edit` has been saved."""

    def __init__(self, parent: QWidget, title: str, session: Session, photos: PhotoSet) -> None:
        super().__init__(parent, f"{title} of {format_count(len(photos), 'photo')}")
        self._session, self._edits, self._photos = session, session.library.edits, photos
        self.field, self.message = QLineEdit(), PlainLabel(wrap=True)
        self.message.setMinimumHeight(_MESSAGE_LINE_COUNT * self.fontMetrics().lineSpacing())
        self._accept_button = self.add_accept_button("Apply", self._submit_edit)
        self.add_reject_button("Cancel")
        self._is_open = True
        self.finished.connect(self._record_closed)
        self.field.textChanged.connect(self._update_message)

    def create_edit(self, text: str) -> Callable[[], EditResult]:
        raise NotImplementedError

    def describe_edit(self, text: str) -> str:
        """Return the message for `text`, which may be empty. Raise `OrganizerError` if it is invalid."""
        raise NotImplementedError

    def _open_with(self, *items: LayoutItem) -> None:
        note = PlainLabel("Your photos are not changed. An XMP export passes this on.", "secondary", wrap=True)
        self.set_content(*items, self.field, self.message, note)
        self._update_message()
        self.open()
        self.field.setFocus()

    def _update_message(self) -> None:
        text = self.field.text().strip()
        try:
            self._show_message(self.describe_edit(text), is_valid=bool(text))
        except OrganizerError as error:
            self._show_message(str(error), is_valid=False)

    def _show_message(self, message: str, *, is_valid: bool) -> None:
        self.message.setText(message)
        self._accept_button.setEnabled(is_valid)
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _submit_edit(self) -> None:
        self._accept_button.setEnabled(False)  # A second click would shift twice.
        task = self._session.submit_edit(self.create_edit(self.field.text()), self._close_after_edit)
        task.on_failed = self._show_failure

    def _close_after_edit(self, _: EditResult) -> None:
        if self._is_open:
            self.accept()

    def _show_failure(self, message: str) -> None:
        if self._is_open:
            self._show_message(message, is_valid=True)
        else:
            self._session.task_runner.failed.emit(message)

    def _record_closed(self) -> None:
        self._is_open = False


class DateDialog(_CorrectionDialog):
    def __init__(self, parent: QWidget, session: Session, photos: PhotoSet, example: Photo | None) -> None:
        """`example` is the first of `photos` that has a day, if there is one."""
        super().__init__(parent, "Change the date", session, photos)
        self._example = example
        self.shift_button, self.set_button = QRadioButton("Shift the clock"), QRadioButton("Set one date")
        self.shift_button.setEnabled(example is not None)
        (self.shift_button if example else self.set_button).setChecked(True)
        self.shift_button.toggled.connect(self._update_message)
        self.shift_button.toggled.connect(self.field.setFocus)
        self.field.setAccessibleName("Shift or date")
        self._open_with(create_row(self.shift_button, self.set_button, STRETCH, spacing=16))

    def create_edit(self, text: str) -> Callable[[], EditResult]:
        if self.shift_button.isChecked():
            return partial(self._edits.shift_dates, self._parse_shift(text), self._photos)
        return partial(self._edits.set_date, text, self._photos)

    def describe_edit(self, text: str) -> str:
        if not (self.shift_button.isChecked() and self._example and (date := self._example.date)):
            self.field.setPlaceholderText("2019-07-14 18:02")
            return parse_date(text).format_text() if text else "Type a year, a month, a day or a time."
        self.field.setPlaceholderText("+2h, -1d 30m, or the correct time")
        name = self._example.path.rpartition("/")[2]
        if not text:
            return f"Type a shift, or the correct time of {name}, which now has {date.text[:16].replace('T', ' ')}."
        shift = self._parse_shift(text)
        return (
            f"{format_shift(shift)}: {name} moves from {date.format_text()} to {shift_date(date, shift).format_text()}."
        )

    def _parse_shift(self, text: str) -> timedelta:
        """Parse a shift, or else the correct date of the example. The fields that it omits stay as they are."""
        if not (text.strip()[:4].isdigit() and text.strip()[-1].isdigit() and self._example and self._example.date):
            return parse_shift(text)
        current, stated = self._example.date.start, parse_date(text).text
        target = parse_date(stated + current[len(stated) :]).start
        return datetime.fromisoformat(target) - datetime.fromisoformat(current)


class TownDialog(_CorrectionDialog):
    def __init__(self, parent: QWidget, session: Session, photos: PhotoSet) -> None:
        super().__init__(parent, "Set the town", session, photos)
        self.field.setAccessibleName("Town")
        self.field.setPlaceholderText("Town")
        FieldCompleter(self.field, session, self._edits.complete_town)
        self.field.returnPressed.connect(self._accept_button.click)  # The completer's list keeps it from the dialog.
        self._open_with()

    def create_edit(self, text: str) -> Callable[[], EditResult]:
        return partial(self._edits.set_town, text, self._photos)

    def describe_edit(self, text: str) -> str:
        return "If several towns share the name, add the region or country after a comma."
