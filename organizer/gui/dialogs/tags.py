"""The tag manager: lists each tag with its photo count and normalization result, and edits the tag rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from organizer.formatting import format_count
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.prompts import ask_name
from organizer.gui.dialogs.table import CellValue, RecordTable
from organizer.gui.state.session import Session
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.gui.widgets.controls import STRETCH, Button, ElidedLabel, create_row
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.model.tag_cleanup import CleanupReason

if TYPE_CHECKING:
    from organizer.library.ui_support import TagUsage

_TAG_FILTERS: dict[str, Callable[[TagUsage], object]] = {
    "All tags": lambda usage: True,
    "Dropped": lambda usage: usage.counts_as is None,
    "Folded into another": lambda usage: usage.counts_as not in (None, usage.spelling),
    "Changed by you": lambda usage: usage.reason in (CleanupReason.IGNORED, CleanupReason.MERGED, CleanupReason.KEPT),
}


class TagManager(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Tags")
        self._session, self._tags = session, session.library.tags
        self._tag_usages: list[TagUsage] | None = None  # Worker thread only.
        self._is_stale = True
        self._has_edit_message = False  # It takes precedence over the tag count until the filter changes.
        self.filter_field = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.filter_field.setAccessibleName("Find a tag")
        self.kind_combo_box = QComboBox()
        self.kind_combo_box.setAccessibleName("Which tags to show")
        self.kind_combo_box.addItems(list(_TAG_FILTERS))
        self.table = RecordTable("Tags", {"Tag": 210, "Photos": 70, "Counts as": 170, "Why": 0})
        self.message = ElidedLabel("Reading the tags…", "secondary")
        self.ignore_button = Button("Ignore", partial(self._apply_rule, self._tags.ignore))
        self.merge_button = Button("Merge…", self._merge_selected)
        self.keep_button = Button("Keep as written", partial(self._apply_rule, self._tags.keep))
        self.reset_button = Button("Leave to clean-up", partial(self._apply_rule, self._tags.reset))
        self.undo_button = Button("Undo", session.undo)
        self.add_reject_button("Close")
        button_row = create_row(
            self.ignore_button, self.merge_button, self.keep_button, self.reset_button, STRETCH, self.undo_button
        )
        self.set_content(create_row(self.filter_field, self.kind_combo_box), self.table, button_row, self.message)
        self.resize(760, 600)
        self._listing_task = CoalescingTask(session.task_runner, "lookup", self._prepare_listing, self._show_records)
        self._connect_signals()
        self._reload_tags()
        self._update_buttons()

    def _connect_signals(self) -> None:
        for signal in (self.filter_field.textChanged, self.kind_combo_box.currentIndexChanged):
            signal.connect(self._on_filter_changed)
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        self._session.pipeline.indexed.connect(self._reload_tags)
        self._session.edited.connect(self._show_edit_summary)
        self._session.task_runner.failed.connect(self._show_edit_message)
        self.finished.connect(lambda: self._listing_task.abandon())
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._session.undo)

    def _reload_tags(self) -> None:
        self._is_stale = True
        if self._session.pipeline.has_index and self.result() == 0:
            self._listing_task.request_run()

    def _on_filter_changed(self) -> None:
        self.table.scrollToTop()
        self.message.clear()
        self._has_edit_message = False
        if self._session.pipeline.has_index:
            self._listing_task.request_run()

    def _prepare_listing(self) -> Work[list[tuple[CellValue, ...]]]:
        is_stale, self._is_stale = self._is_stale, False
        text, matches_kind = (
            self.filter_field.text().strip().casefold(),
            _TAG_FILTERS[self.kind_combo_box.currentText()],
        )

        def list_records(job: Job) -> list[tuple[CellValue, ...]]:
            if is_stale or self._tag_usages is None:
                self._tag_usages = self._tags.uses(job)
            return [
                _create_record(usage)
                for usage in self._tag_usages
                if text in usage.spelling.casefold() and matches_kind(usage)
            ]

        return list_records

    def _show_records(self, records: list[tuple[CellValue, ...]]) -> None:
        self.table.show_records(records)
        self._update_buttons()
        if not self._has_edit_message:
            self.message.setText(format_count(len(records), "tag") if records else "No tags here; try another filter")

    def _show_edit_summary(self, result: EditResult) -> None:
        self._show_edit_message(f"{result.summary}.")

    def _show_edit_message(self, text: str) -> None:
        self.message.setText(text)
        self._has_edit_message = True

    def _update_buttons(self) -> None:
        for button in (self.ignore_button, self.merge_button, self.keep_button, self.reset_button):
            button.setEnabled(self.table.selectionModel().hasSelection())

    def _get_selected_tags(self) -> list[str]:
        return [str(self.table.record_model.records[row_index][0]) for row_index in self.table.get_selected_rows()]

    def _apply_rule(self, rule: Callable[..., EditResult]) -> None:
        self._session.submit_edit(partial(rule, *self._get_selected_tags()))

    def _merge_selected(self) -> None:
        tags = self._get_selected_tags()

        def merge_into(name: str) -> None:
            self._session.submit_edit(partial(self._tags.merge, tags, name))

        hint = "They will count as this tag. No file is changed."
        name = tags[0] if len(tags) > 1 else ""
        ask_name(self, f"Merge {format_count(len(tags), 'tag')} into", "Merge", merge_into, name=name, hint=hint)


def _create_record(usage: TagUsage) -> tuple[CellValue, ...]:
    normalized_text = (
        "(dropped)" if usage.counts_as is None else "" if usage.counts_as == usage.spelling else usage.counts_as
    )
    return usage.spelling, usage.count, normalized_text, usage.reason
