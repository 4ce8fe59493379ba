"""The Qt adapter of `IndexPipeline`: it converts events to tasks and signals."""

import threading
from functools import partial

from PySide6.QtCore import QObject, Signal

from organizer.gui.state.tasks import CoalescingTask, TaskRunner
from organizer.jobs import Job
from organizer.library.executors import Stage
from organizer.library.pipeline import IndexPipeline, StageEvent


class PipelineController(QObject):
    """Its status attributes are a copy of `IndexPipeline.status` that changes only on the main thread."""

    scanned = Signal()
    scan_stopped = Signal()
    indexed = Signal()
    analyzed = Signal()  # There are new hashes and thumbnails.
    pause_changed = Signal()

    def __init__(self, pipeline: IndexPipeline, task_runner: TaskRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._pipeline, self._task_runner = pipeline, task_runner
        self.scan_report, self.has_index, self.is_complete, self.is_paused = pipeline.status
        self._tasks = {stage: self._create_task(stage) for stage in Stage}
        self._is_extraction_deferred = False
        pipeline.listener = self._post_event

    def close(self) -> None:
        self._pipeline.listener = lambda *_: None
        self._tasks = {}

    def request_scan(self) -> None:
        self._pipeline.request_stages(Stage.SCAN)

    def resume_extraction(self) -> None:
        self._pipeline.resume_extraction()

    def _create_task(self, stage: Stage) -> CoalescingTask[None]:
        def run_stage(job: Job) -> None:
            if stage is Stage.INDEX:
                job.report_progress("Finding topics")
            self._pipeline.run_stage(stage, job)

        def on_failed(message: str) -> None:
            self._pipeline.record_interruption(stage, is_cancelled=False)
            self._task_runner.failed.emit(message)

        task = CoalescingTask(self._task_runner, stage.value, lambda: run_stage, lambda _: None)
        task.on_failed = on_failed
        task.on_cancelled = partial(self._pipeline.record_interruption, stage, is_cancelled=True)
        return task

    def _post_event(self, event: StageEvent, stage: Stage) -> None:
        if threading.current_thread() is threading.main_thread():
            self._handle_event(event, stage)
        else:
            self._task_runner.dispatcher.post_callback(partial(self._handle_event, event, stage))

    def _handle_event(self, event: StageEvent, stage: Stage) -> None:
        if not self._tasks:  # The event was posted before `close`.
            return
        was_paused = self.is_paused
        self.scan_report, self.has_index, self.is_complete, self.is_paused = self._pipeline.status
        if self.is_paused != was_paused:
            self.pause_changed.emit()
        match event, stage:
            case StageEvent.REQUESTED, Stage.FEATURES if not self.is_complete:
                self._is_extraction_deferred = True  # The decoders would delay the first tree.
            case StageEvent.REQUESTED, _:
                self._tasks[stage].request_run()
            case StageEvent.ABANDONED, _:
                self._tasks[stage].abandon()
            case StageEvent.UPDATED, Stage.SCAN:
                self.scanned.emit()
            case StageEvent.UPDATED, Stage.INDEX:
                self.indexed.emit()
                if self.is_complete and self._is_extraction_deferred:
                    self._is_extraction_deferred = False
                    self._pipeline.request_stages(Stage.FEATURES)
            case StageEvent.UPDATED, Stage.FEATURES:
                self.analyzed.emit()
            case StageEvent.STOPPED, Stage.SCAN:
                self.scan_stopped.emit()
