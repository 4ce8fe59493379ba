"""The state of one open library: its latest tree and its pending edits."""

from collections.abc import Callable
from typing import Any, Literal

from PySide6.QtCore import QObject, QTimer, Signal

from organizer.gui.state.pipeline_controller import PipelineController
from organizer.gui.state.tasks import CoalescingTask, QueueName, Task, TaskRunner, Work
from organizer.jobs import Job
from organizer.library import Library
from organizer.library.edit_result import EditResult
from organizer.library.ui_support import UndoState
from organizer.model.photos import PhotoSet
from organizer.model.tree import Tree

_POLL_INTERVAL_MS = 2000
_START_DELAY_MS = 60  # Lets the preview paint before background work starts.


class Session(QObject):
    tree_changed = Signal()
    ratings_changed = Signal()  # `stars` or `flags` of `tree.table` have changed in place.
    offline_changed = Signal()  # `Library.directories.offline` has a new value.
    library_moved = Signal(object)  # The path at which the drive of the library's own directory is now mounted.
    undo_state_changed = Signal()
    polled = Signal()  # Another process may have edited the feedback.
    label_changes_dismissed = Signal()
    edited = Signal(object)  # The `EditResult`, once the edit is saved.
    message_posted = Signal(str, bool)  # A status bar message, and whether to show Undo beside it.
    warning_posted = Signal(str)

    def __init__(self, library: Library, preview_tree: Tree, task_runner: TaskRunner, parent: QObject) -> None:
        super().__init__(parent)
        self.library, self.task_runner = library, task_runner
        self.tree = preview_tree
        self.vigilance = library.settings.vigilance  # None selects the vigilance automatically.
        self.subset: PhotoSet | None = None  # If set, the tree is built from these photos only.
        self.undo_state = UndoState(None, None)
        self.is_preview = True
        self._rating_revision = library.pipeline.ratings.revision
        self.pipeline = PipelineController(library.pipeline, task_runner, self)
        self.pipeline.indexed.connect(self._request_tree)
        self._unreported_edit: tuple[EditResult, Tree] | None = None  # The last edit and the tree before it.
        self._tree_task = CoalescingTask(task_runner, "tree", self._prepare_tree, self._on_tree_built)
        self._poll_task = CoalescingTask(task_runner, "edits", lambda: self._poll_library, self._on_polled)
        self._poll_timer = QTimer(self, interval=_POLL_INTERVAL_MS)  # The command line may edit the same library.
        self._poll_timer.timeout.connect(self._poll_task.request_run)
        self._start_timer = QTimer(self, singleShot=True)
        self._start_timer.timeout.connect(self._start_pipeline)

    @property
    def is_unscanned(self) -> bool:
        """Test whether the tree is a listing of the first files found, without metadata."""
        return self.is_preview and not self.tree.table.fingerprints.any()

    def schedule_start(self) -> None:
        if not self._poll_timer.isActive():
            self._start_timer.start(_START_DELAY_MS)

    def close(self) -> None:
        self._start_timer.stop()
        self._poll_timer.stop()
        self.pipeline.close()
        self.task_runner.abandon_all(self.library.close)

    def set_vigilance(self, vigilance: float | None) -> None:
        if vigilance != self.vigilance:
            self.vigilance = vigilance
            self._request_tree()

    def set_subset(self, photos: PhotoSet | None) -> None:
        if photos is not self.subset:
            self.subset = photos
            self._request_tree()

    def save_settings(self, callback: Callable[[], object] = lambda: None, **settings: Any) -> None:
        self.task_runner.start_task("edits", lambda _: self.library.remember(**settings), lambda _: callback())

    def submit_edit(
        self, work: Callable[[], EditResult | None], callback: Callable[[EditResult], object] | None = None
    ) -> Task[EditResult | None]:
        """Queue `work` after all earlier edits, and pass its result to `callback`."""
        return self.submit_slow_edit(lambda _: work(), callback, "edits")

    def submit_slow_edit(
        self,
        work: Work[EditResult | None],
        callback: Callable[[EditResult], object] | None = None,
        queue: QueueName = "command",
    ) -> Task[EditResult | None]:
        """Run an edit that needs computation on `queue`, where it is cancellable and blocks no other edit."""

        def on_saved(result: EditResult | None) -> None:
            if result:
                self._unreported_edit = (result, self.tree)
                self.message_posted.emit(f"{result.summary}.", result.kind in ("edit", "redo"))
                if result.affects_tree:
                    self._request_tree()
                self._report_ratings()
                self._poll_task.request_run()
                self.edited.emit(result)
                if callback:
                    callback(result)

        return self.task_runner.start_task(queue, work, on_saved)

    def dismiss_label_changes(self) -> None:
        self.library.dismiss_label_changes()
        self.label_changes_dismissed.emit()

    def undo(self) -> None:
        self.submit_edit(self.library.undo)

    def redo(self) -> None:
        self.submit_edit(self.library.redo)

    def _start_pipeline(self) -> None:
        self.task_runner.start_task("edits", lambda _: self.library.record_opened())
        self.library.pipeline.request_initial_stages()
        self._poll_task.request_run()
        self._poll_timer.start()

    def _report_ratings(self) -> None:
        if self._rating_revision != (revision := self.library.pipeline.ratings.revision):
            self._rating_revision = revision
            self.ratings_changed.emit()

    def _request_tree(self) -> None:
        if self.pipeline.has_index:
            self._tree_task.request_run()

    def _prepare_tree(self) -> Work[tuple[Tree | None, str | None]]:
        vigilance: float | Literal["auto"] = "auto" if self.vigilance is None else self.vigilance
        subset, is_complete, unreported_edit = self.subset, self.pipeline.is_complete, self._unreported_edit
        self._unreported_edit = None

        def build_tree(job: Job) -> tuple[Tree | None, str | None]:
            job.report_progress("Arranging")
            tree = self.library.tree(vigilance, among=subset, job=job)
            if not (len(tree.table) or is_complete):  # The first scan has found no photos yet.
                return None, None
            is_label_edit = unreported_edit and unreported_edit[0].label is not None
            return tree, unreported_edit[0].format_message(
                unreported_edit[1], tree
            ) if unreported_edit and is_label_edit else None

        return build_tree

    def _on_tree_built(self, result: tuple[Tree | None, str | None]) -> None:
        tree, message = result
        if tree:
            self.tree, self.is_preview = tree, False
            self.tree_changed.emit()
        if message and not self._unreported_edit:
            self.message_posted.emit(message, True)

    def _poll_library(self, _: Job) -> tuple[UndoState, bool, list[str]]:
        library = self.library
        library.pipeline.request_stale_stages()
        return library.get_undo_state(), library.is_tree_outdated(), library.take_notices()

    def _on_polled(self, result: tuple[UndoState, bool, list[str]]) -> None:
        undo_state, is_outdated, notices = result
        self._report_ratings()
        if is_outdated and not self._tree_task.task:
            self._request_tree()
        if undo_state != self.undo_state:
            self.undo_state = undo_state
            self.undo_state_changed.emit()
        self.polled.emit()
        for notice in notices:
            self.warning_posted.emit(notice)
