"""A priority queue in front of worker processes, in which a crash fails only the task that caused it."""

import operator
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from itertools import count
from queue import PriorityQueue
from threading import Lock, Thread
from typing import Any, NamedTuple

from organizer.errors import OrganizerError
from organizer.jobs import Job
from organizer.runtime.process_pool import start_pool, submit_batch, wait_for_result

_STOP_PRIORITY = -1  # Sorts before every task.


class ProcessTask(NamedTuple):
    """A picklable `call` to run in a worker. Its result completes `future`."""

    future: Future[Any]
    call: Callable[[], Any]


class PriorityExecutor:
    """An executor with one dispatch thread per worker process. Tasks run by ascending priority, then in FIFO order."""

    def __init__(self, worker_count: int) -> None:
        self._queue: PriorityQueue[tuple[int, int, ProcessTask | None]] = PriorityQueue()
        self._sequence_numbers = count()
        self._lock = Lock()
        self._lifetime_job = Job()
        self._threads = [Thread(target=self._process_queue, name="decoder", daemon=True) for _ in range(worker_count)]
        for thread in self._threads:
            thread.start()

    def submit_task(self, task: ProcessTask, priority: int) -> None:
        with self._lock:
            if not self._lifetime_job.cancelled:
                self._queue.put((priority, next(self._sequence_numbers), task))
                return
        task.future.cancel()

    def close(self) -> None:
        """Cancel queued tasks, fail running ones with `Cancelled`, and stop the workers."""
        with self._lock:
            self._lifetime_job.cancel()
            for _ in self._threads:
                self._queue.put((_STOP_PRIORITY, next(self._sequence_numbers), None))
        for thread in self._threads:
            thread.join()
        while not self._queue.empty():
            if task := self._queue.get()[2]:
                task.future.cancel()

    def _process_queue(self) -> None:
        worker = _RestartableWorker()
        while task := self._queue.get()[2]:
            if not task.future.set_running_or_notify_cancel():
                continue
            try:
                result = worker.run_call(task.call, self._lifetime_job)
            except Exception as error:
                task.future.set_exception(error)
            else:
                task.future.set_result(result)
        worker.stop_process()


class _RestartableWorker:
    """One worker process, started on first use and again after a crash."""

    def __init__(self) -> None:
        self._pool: Any = None

    def run_call(self, call: Callable[[], Any], job: Job) -> Any:
        self._pool = self._pool or start_pool(1)
        try:
            return wait_for_result(submit_batch(self._pool, operator.call, [call]), job)[0]
        except BrokenExecutor as error:
            self.stop_process()
            raise OrganizerError("The decoder crashed or timed out on this file.") from error

    def stop_process(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
