"""The export dialog, which previews each export before it runs."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from organizer.export.plan import ExportOptions, ExportResult
from organizer.formatting import format_count
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.export_form import ExportForm
from organizer.gui.dialogs.export_scopes import list_scope_choices
from organizer.gui.dialogs.table import RecordTable
from organizer.gui.panels.status import TaskProgress
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.tasks import Task, Work
from organizer.gui.widgets.controls import STRETCH, PlainLabel, create_row
from organizer.library.export_api import ExportPreview
from organizer.model.photos import Problem
from organizer.model.tree import Folder

_MAX_LISTED_STEP_COUNT = 500
_DEBOUNCE_MS = 350


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, navigator: Navigator, node: Folder | None) -> None:
        super().__init__(parent, "Export")
        session = navigator.session
        self._session, self._library = session, session.library
        self._is_unscanned = session.is_unscanned
        self._tree = session.tree  # A snapshot, so that a scan cannot make the export differ from its preview.
        self._get_grouped_tree = cache(partial(session.library.browse.build_tree, among=session.subset))  # Likewise.
        self._task: Task[Any] | None = None
        self._is_exporting = False
        self.form = ExportForm(list_scope_choices(navigator, node), navigator.spec.grouping)
        self.summary = PlainLabel(wrap=True)
        self.preview_table = RecordTable("What the export will do", {"Step": 130, "Item": 0})
        self.start_button = self.add_accept_button("Export", self._start_export)
        self.close_button = self.add_reject_button("Cancel")
        self.set_content(
            self.form,
            4,
            self.summary,
            self.preview_table,
            create_row(TaskProgress(session.task_runner, ("export",)), STRETCH),
        )
        self.resize(680, 600)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._start_preview)
        self.form.changed.connect(self._on_changed)
        self._on_changed()

    def reject(self) -> None:
        """Cancel the running export or, if there is none, close the dialog."""
        if self._task and self._is_exporting:
            self._task.job.cancel()
        else:
            self._abandon_task()
            super().reject()

    def _abandon_task(self) -> None:
        self._debounce_timer.stop()
        if self._task:
            self._task.abandon()

    def _on_changed(self) -> None:
        self._abandon_task()
        self._show_photo_count(self.form.scope_choice.photo_count)
        if self._is_unscanned:
            self._show_result(
                "The folder is still being read. Close this, and try again when the topics have appeared."
            )
        elif self.form.get_options():
            self._show_result("Working out what would happen…")
            self._debounce_timer.start()
        else:
            self._show_result("Choose where to export to. You will see what would happen before anything is written.")

    def _start_preview(self) -> None:
        if options := self.form.get_options():
            work = self._bind_scope(partial(self._library.preview_export, limit=_MAX_LISTED_STEP_COUNT), options)
            self._start_task(work, self._on_previewed, "The preview was stopped.")

    def _on_previewed(self, preview: ExportPreview) -> None:
        rows = [*(preview.publication.format_rows() if preview.publication else ()), *preview.steps]
        if unlisted_count := preview.total - len(preview.steps):
            rows.append(("", f"and {unlisted_count:,} more"))
        self._show_result(preview.summary, preview.problems, rows)
        self._show_photo_count(preview.photo_count)
        self.start_button.setEnabled(preview.total > 0)

    def _bind_scope(self, method: Callable[..., Any], options: ExportOptions) -> Work[Any]:
        choice, by, get_tree = self.form.scope_choice, self.form.tree_by, self._get_grouped_tree
        if by != "topic":
            return lambda job: method(options, get_tree(by), None, job, photos=choice.photos)
        return partial(method, options, self._tree, choice.branch, photos=choice.get_photos(is_flat=options.flat))

    def _show_photo_count(self, photo_count: int) -> None:
        self.start_button.setText(f"Export {format_count(photo_count, 'photo')}")

    def _start_export(self) -> None:
        if options := self.form.get_options():
            self._show_result("Exporting…")
            self._set_exporting(True)
            work = self._bind_scope(self._library.export, options)
            self._start_task(work, self._on_exported, "The export was stopped. Export again to finish it.")

    def _on_exported(self, outcome: ExportResult) -> None:
        self._show_result(outcome.summary, outcome.problems)
        self._session.message_posted.emit(outcome.summary, False)

    def _start_task(self, work: Work[Any], on_done: Callable[[Any], object], cancelled_message: str) -> None:
        def on_cancelled() -> None:
            self._show_result(cancelled_message)
            self.start_button.setEnabled(self._is_exporting)

        self._task = task = self._session.task_runner.start_task("export", work, on_done)
        task.on_failed, task.on_cancelled = self._show_result, on_cancelled
        task.on_finished = partial(self._set_exporting, False)

    def _set_exporting(self, is_exporting: bool) -> None:
        self.close_button.setText("Stop" if is_exporting else "Close" if self._is_exporting else "Cancel")
        self._is_exporting = is_exporting
        self.form.setEnabled(not is_exporting)

    def _show_result(
        self, summary: str, problems: Sequence[Problem] = (), rows: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.start_button.setEnabled(False)
        self.summary.setText(summary)
        self.preview_table.show_records(
            [*(("Problem", f"{problem.path}: {problem.reason}") for problem in problems), *rows]
        )
