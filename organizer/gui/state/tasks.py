"""Background tasks. Work runs on named serial queues; all callbacks run on the main thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from PySide6.QtCore import QObject, Signal

from organizer.errors import Cancelled, OrganizerError
from organizer.gui.state.main_thread_dispatcher import MainThreadDispatcher
from organizer.jobs import Job, Progress

Result = TypeVar("Result")
Work = Callable[[Job], Result]
# Each queue has one thread, which runs its tasks in order.
QueueName = Literal[
    "edits", "tree", "view", "search", "sections", "map", "lookup", "opening",  # Interactive.
    "command", "export", "download", "duplicates",  # User-initiated and cancellable.
    "scan", "index", "features", "watch", "stacks",  # Index pipeline.
]  # fmt: skip

_MIN_ESTIMATE_SECONDS = 3


class EtaEstimator:
    """The latest progress of a task, and an estimate of its remaining time."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self._stage_start = (0.0, 0)

    def record_progress(self, progress: Progress) -> None:
        # Restart the clock until the first item is done, since startup time does not predict the rate.
        if not self.progress or progress.stage != self.progress.stage or not self.progress.done:
            self._stage_start = (time.monotonic(), progress.done)
        self.progress = progress

    def estimate_remaining_seconds(self) -> float | None:
        start_time, initial_done_count = self._stage_start
        progress, elapsed = self.progress, time.monotonic() - start_time
        if not progress or not initial_done_count < progress.done < progress.total or elapsed < _MIN_ESTIMATE_SECONDS:
            return None
        return elapsed * (progress.total - progress.done) / (progress.done - initial_done_count)


class Task(Generic[Result]):
    """One unit of work. Its callbacks may be set until control returns to the event loop."""

    def __init__(self, queue: QueueName, on_done: Callable[[Result], object] | None) -> None:
        self.queue = queue
        self.eta = EtaEstimator()
        self.job = Job(self.eta.record_progress)
        self.on_done = on_done
        self.on_failed: Callable[[str], object] | None = None  # If None, `TaskRunner.failed` is emitted.
        self.on_cancelled: Callable[[], object] | None = None
        self.on_finished: Callable[[], object] | None = None  # After any outcome.
        self.is_abandoned = False
        self.created_at = time.monotonic()

    def abandon(self) -> None:
        """Cancel the work and suppress its callbacks."""
        self.is_abandoned = True
        self.job.cancel()


class TaskRunner(QObject):
    """The owner of the task threads. It outlives every library, so that no thread signals a deleted object."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executors: dict[QueueName, ThreadPoolExecutor] = {}
        self.running_tasks: dict[Task[Any], Future[Any]] = {}
        self._shutdown_executor = ThreadPoolExecutor(1, "closing")
        self.dispatcher = MainThreadDispatcher(self)

    def start_task(
        self, queue: QueueName, work: Work[Result], on_done: Callable[[Result], object] | None = None
    ) -> Task[Result]:
        """Queue `work` on `queue`; `on_done` receives its result on the main thread."""
        task = Task(queue, on_done)
        if queue not in self._executors:
            self._executors[queue] = ThreadPoolExecutor(1, queue)
        self.running_tasks[task] = future = self._executors[queue].submit(_run_task, task, work)
        future.add_done_callback(
            lambda finished_future: self.dispatcher.post_callback(partial(self._finish_task, task, finished_future))
        )
        return task

    def wait_for_edits(self) -> bool:
        """Wait for the pending edits. Return False if one failed; its error is reported afterwards."""
        return not [task for task, future in self.running_tasks.items() if task.queue == "edits" and future.exception()]

    def abandon_all(self, callback: Callable[[], object]) -> None:
        """Abandon all tasks without blocking. `callback` runs on a worker thread after the last one has finished."""
        for task in self.running_tasks:
            task.abandon()
        for executor in self._executors.values():
            self._shutdown_executor.submit(executor.shutdown)
        self._executors = {}
        self._shutdown_executor.submit(callback).add_done_callback(
            lambda future: self.dispatcher.post_callback(future.result)
        )

    def close(self) -> None:
        """Abandon all tasks and join their threads."""
        self.abandon_all(lambda: None)
        self._shutdown_executor.shutdown()
        self.dispatcher.close()

    def _finish_task(self, task: Task[Result], future: Future[Result]) -> None:
        del self.running_tasks[task]
        error = future.exception()
        if task.is_abandoned and not (task.queue == "edits" and error):  # Always report an unsaved edit.
            return
        try:
            if error is None and task.on_done:
                task.on_done(future.result())
            elif isinstance(error, OrganizerError):
                (task.on_failed or self.failed.emit)(str(error))
            elif isinstance(error, Cancelled):
                if task.on_cancelled:
                    task.on_cancelled()
            elif error:
                raise error
        finally:
            if task.on_finished:
                task.on_finished()


class CoalescingTask(Generic[Result]):
    """A repeatable task. All requests during a run coalesce into one more run on the latest state.

    `prepare` runs on the main thread, takes a snapshot of that state and returns the work.
    """

    def __init__(
        self,
        task_runner: TaskRunner,
        queue: QueueName,
        prepare: Callable[[], Work[Result]],
        on_done: Callable[[Result], object],
    ) -> None:
        self._submit_task: Callable[[], Task[Result]] = lambda: task_runner.start_task(queue, prepare(), on_done)
        self.on_failed: Callable[[str], object] | None = None
        self.on_cancelled: Callable[[], object] | None = None
        self.task: Task[Result] | None = None
        self.is_outdated = False  # Another run follows the current one.

    def request_run(self) -> None:
        self.is_outdated = self.task is not None
        if not self.task:
            self.task = task = self._submit_task()
            task.on_failed, task.on_cancelled, task.on_finished = self.on_failed, self.on_cancelled, self._on_finished

    def abandon(self) -> None:
        if self.task:
            self.task.abandon()
        self.task, self.is_outdated = None, False

    def _on_finished(self) -> None:
        self.task = None
        if self.is_outdated:
            self.request_run()


def _run_task(task: Task[Result], work: Work[Result]) -> Result:
    if task.queue != "edits":  # Edits are saved even while the window closes.
        task.job.raise_if_cancelled()
    return work(task.job)
