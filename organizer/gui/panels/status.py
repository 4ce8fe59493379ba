"""The status bar: last message, task progress and thumbnail size."""

import time
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from organizer.formatting import format_count
from organizer.gui.state.preferences import TILE_SIZES, Preferences
from organizer.gui.state.session import Session
from organizer.gui.state.tasks import QueueName, Task, TaskRunner
from organizer.gui.widgets.controls import STRETCH, Button, ElidedLabel, IconButton, PlainLabel, Slider, create_row
from organizer.library.label_changes import summarize_changes

_POLL_INTERVAL_MS = 200
_MIN_TASK_AGE_SECONDS = 0.4
# In descending display priority.
_CANCELLABLE_QUEUES: tuple[QueueName, ...] = ("command", "download", "duplicates", "scan", "features")
_DISPLAYED_QUEUES: tuple[QueueName, ...] = (*_CANCELLABLE_QUEUES, "search", "index", "tree")


class TaskProgress(QWidget):
    """The progress of the first active task on `queues`. Short tasks are omitted to avoid flicker."""

    def __init__(self, task_runner: TaskRunner, queues: tuple[QueueName, ...]) -> None:
        super().__init__()
        self._task_runner, self._queues = task_runner, queues
        self.text = PlainLabel(role="secondary")
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName("Progress")
        self._progress_bar.setFixedWidth(110)
        self.stop_button = IconButton("close", "Stop", self._cancel_task)
        self.setLayout(create_row(self.text, self._progress_bar, self.stop_button))
        self.hide()
        timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        timer.timeout.connect(self.update_progress)
        timer.start()

    def update_progress(self) -> None:
        task = self._find_displayed_task()
        self.setVisible(task is not None)
        if task and (progress := task.eta.progress):
            stage, done_count, total_count = progress.stage, progress.done, progress.total
            amount_text = (
                f": {done_count:,} of {total_count:,}" if total_count else f": {done_count:,}" if done_count else "…"
            )
            self.text.setText(stage + amount_text + _format_remaining_time(task.eta.estimate_remaining_seconds()))
            self._progress_bar.setRange(0, 1000 if total_count else 0)
            self._progress_bar.setValue(1000 * done_count // max(total_count, 1))
            self.stop_button.setVisible(task.queue in _CANCELLABLE_QUEUES)
            self.stop_button.set_appearance(*(("pause", "Pause") if task.queue == "features" else ("close", "Stop")))

    def _find_displayed_task(self) -> Task[Any] | None:
        max_start_time = time.monotonic() - (0 if self.isVisible() else _MIN_TASK_AGE_SECONDS)
        active_tasks = [
            t
            for t in self._task_runner.running_tasks
            if t.eta.progress and t.created_at < max_start_time and not t.job.cancelled
        ]
        return next((task for queue in self._queues for task in active_tasks if task.queue == queue), None)

    def _cancel_task(self) -> None:
        if (task := self._find_displayed_task()) and task.queue in _CANCELLABLE_QUEUES:
            task.job.cancel()
        self.update_progress()


class StatusBar(QFrame):
    problems_requested = Signal()
    label_changes_requested = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self._session, self._preferences = session, preferences
        self._scan_text = ""  # The last message about a scan without changes, which the next scan may replace.
        self.message = ElidedLabel()
        self.undo_button = Button("Undo", session.undo, "link")
        self.changes_message = ElidedLabel(role="strong")
        self.show_changes_button = Button("Show", self.label_changes_requested.emit, "link")
        self._dismiss_changes_button = IconButton("close", "Dismiss", session.dismiss_label_changes)
        self.problems_button = Button("", self.problems_requested.emit, "link")
        self.resume_button = Button("Resume looking at photos", session.pipeline.resume_extraction, "link")
        self.task_progress = TaskProgress(session.task_runner, _DISPLAYED_QUEUES)
        self.tile_size_slider = Slider("Thumbnail size", TILE_SIZES, 100)
        self.tile_size_slider.setToolTip("Thumbnail size")
        items = (
            self.message,
            self.undo_button,
            STRETCH,
            self.changes_message,
            self.show_changes_button,
            self._dismiss_changes_button,
            self.task_progress,
            self.resume_button,
            self.problems_button,
            6,
            self.tile_size_slider,
        )
        self.setLayout(create_row(*items, margins=(14, 0, 14, 0), spacing=6))
        self.setFixedHeight(self.fontMetrics().height() + 17)
        self.show_message("", False)
        self._update_from_model()
        session.message_posted.connect(self.show_message)
        session.pipeline.scanned.connect(self._on_scanned)
        session.pipeline.pause_changed.connect(self._update_from_model)
        session.tree_changed.connect(self._update_from_model)
        session.label_changes_dismissed.connect(self._update_from_model)
        preferences.changed.connect(self._update_from_model)
        self.tile_size_slider.valueChanged.connect(self._resize_tiles)

    def show_message(self, text: str, can_undo: bool) -> None:
        self.message.setText(text)
        self.undo_button.setVisible(can_undo)

    def _resize_tiles(self, size: int) -> None:
        self._preferences.tile_size = size

    def _on_scanned(self) -> None:
        report = self._session.pipeline.scan_report
        if report and (report.has_changes or self.message.text() in ("", self._scan_text)):
            state = f"{report.offline:,} of them offline" if report.offline else "up to date"
            self._scan_text = "" if report.has_changes else f"{format_count(report.photos, 'photo')}, {state}."
            self.show_message(self._scan_text or report.summary, False)
        self._update_from_model()

    def _update_from_model(self) -> None:
        report = self._session.pipeline.scan_report
        self.problems_button.setText(format_count(len(report.problems) if report else 0, "problem"))
        self.problems_button.setVisible(bool(report and report.problems))
        changes = self._session.library.get_label_changes()
        self.changes_message.set_text_or_hide(summarize_changes(changes))
        for button in (self.show_changes_button, self._dismiss_changes_button):
            button.setVisible(bool(changes))
        self.resume_button.setVisible(self._session.pipeline.is_paused)
        self.tile_size_slider.setValue(self._preferences.tile_size)


def _format_remaining_time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 60:
        return ", under a minute left"
    amount_text = (
        format_count(round(seconds / 60), "minute") if seconds < 5400 else format_count(round(seconds / 3600), "hour")
    )
    return f", about {amount_text} left"
