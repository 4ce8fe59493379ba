"""Completion for text fields."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter, QLineEdit

from organizer.gui.state.session import Session
from organizer.gui.state.tasks import CoalescingTask, Work


class FieldCompleter(QCompleter):
    """Offers the results of `find_completions`, which runs on a worker thread, for the text of `field`."""

    def __init__(self, field: QLineEdit, session: Session, find_completions: Callable[[str], list[str]]) -> None:
        super().__init__(field)
        self._field, self._session, self._find_completions = field, session, find_completions
        self._choices = QStringListModel(self)
        self._completion_task = CoalescingTask(
            session.task_runner, "lookup", self._prepare_completion, self._show_completions
        )
        self.setModel(self._choices)
        self.setWidget(field)
        self.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.activated.connect(field.setText)
        field.destroyed.connect(self._completion_task.abandon)
        field.textEdited.connect(self._on_edited)
        field.returnPressed.connect(self._accept_completion)

    def _on_edited(self) -> None:
        if self._field.text().strip() and self._session.pipeline.has_index:
            self._completion_task.request_run()
        else:
            self._hide_popup()

    def _accept_completion(self) -> None:
        popup = self.popup()
        if popup and popup.isVisible() and popup.selectionModel().hasSelection():
            self._field.setText(popup.currentIndex().data())
        self._hide_popup()

    def _hide_popup(self) -> None:
        self._completion_task.abandon()
        self._show_completions([])

    def _prepare_completion(self) -> Work[list[str]]:
        find_completions, text = self._find_completions, self._field.text()
        return lambda _: find_completions(text)

    def _show_completions(self, choices: list[str]) -> None:
        self._choices.setStringList(choices)
        if choices and choices != [self._field.text()] and self._field.hasFocus():
            self.complete()
        elif popup := self.popup():
            popup.hide()
