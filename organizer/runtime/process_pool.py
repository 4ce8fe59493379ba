"""Process pools, for work that holds the GIL or that can crash on a corrupt file.

They use loky because multiprocessing would run a calling script's top-level code again in every worker.
"""

import faulthandler
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache
from itertools import islice
from threading import Thread
from typing import Any, TypeVar

from organizer.errors import OrganizerError
from organizer.jobs import Job

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 8
ITEM_TIMEOUT_SECONDS = 120  # A worker that exceeds this on one item exits, which is handled as a crash.
_LOW_PRIORITY_NICENESS = 10  # At 19, one busy program per core would all but stop the work.
_LOW_PRIORITY_TIMEOUT_FACTOR = 10
_IDLE_TIMEOUT_SECONDS = 10  # Idle workers exit to release their memory.
_ORPHAN_POLL_SECONDS = 0.5
_CANCEL_POLL_SECONDS = 0.05


def get_worker_count() -> int:
    from loky import cpu_count

    return min(int(cpu_count()), MAX_WORKERS)


def start_pool(worker_count: int | None = None, *, low_priority: bool = False) -> Any:
    """Create a `concurrent.futures` executor. Stop it with `shutdown(kill_workers=True)`."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        worker_count or get_worker_count(), timeout=_IDLE_TIMEOUT_SECONDS, **_get_executor_options(low_priority)
    )


def get_reusable_executor(idle_timeout_seconds: float) -> Any:
    """Return a shared single-process executor, whose worker keeps its state until idle for `idle_timeout_seconds`."""
    import loky

    return loky.get_reusable_executor(1, timeout=idle_timeout_seconds, **_get_executor_options(low_priority=False))


def submit_batch(
    pool: Any,
    function: Callable[[Item], Any],
    batch: list[Item],
    batch_function: Callable[[list[Any]], list[Result]] = list,
    *,
    low_priority: bool = False,
) -> Future[list[Result]]:
    """Submit `batch` to `pool`. The future fails with `BrokenExecutor` if an item crashes the worker or times out."""
    timeout_seconds = ITEM_TIMEOUT_SECONDS * (_LOW_PRIORITY_TIMEOUT_FACTOR if low_priority else 1)
    future: Future[list[Result]] = pool.submit(_process_batch, function, batch, batch_function, timeout_seconds)
    return future


def map_in_workers(
    function: Callable[[Item], Any],
    items: Iterable[Item],
    *,
    on_crash: Callable[[Item], Result],
    job: Job,
    batch_function: Callable[[list[Any]], list[Result]] = list,
    batch_size: int = 64,
    worker_count: int | None = None,
    low_priority: bool = False,
) -> Iterator[list[Result]]:
    """Yield the results of `function` over `items` in order, in lists of at most `batch_size`.

    An item that crashes its worker or times out gives `on_crash(item)`. `batch_function` post-processes each list in
    the worker, for operations that are faster on a batch. Raise `OrganizerError` if workers cannot start.
    """
    worker_count = worker_count or get_worker_count()
    item_iterator = iter(items)
    batches = iter(lambda: list(islice(item_iterator, batch_size)), [])
    pending_batches: deque[list[Item]] = deque()
    futures: deque[Future[list[Result]]] = deque()
    isolated_count = 0  # After a crash, this many items run one at a time to identify the item that caused it.
    pool = start_pool(worker_count, low_priority=low_priority)
    try:
        while True:
            max_in_flight = 1 if isolated_count else 3 * worker_count
            pending_batches.extend(islice(batches, max(0, max_in_flight - len(pending_batches))))
            if not pending_batches:
                return
            try:
                for batch in list(islice(pending_batches, len(futures), max_in_flight)):
                    futures.append(submit_batch(pool, function, batch, batch_function, low_priority=low_priority))
                results = wait_for_result(futures.popleft(), job)
            except BrokenExecutor:
                pool.shutdown(kill_workers=True)
                pool = start_pool(worker_count, low_priority=low_priority)
                _check_worker_startup(pool, (function, batch_function, pending_batches[0]), job)
                futures.clear()
                if not isolated_count:
                    pending_batches = deque([item] for batch in pending_batches for item in batch)
                    isolated_count = len(pending_batches)
                    continue
                results = [on_crash(pending_batches[0][0])]
            pending_batches.popleft()
            isolated_count = max(0, isolated_count - 1)
            yield results
    finally:
        pool.shutdown(kill_workers=True)


def wait_for_result(future: Future[Result], job: Job) -> Result:
    """Wait for the result of `future`; raise `Cancelled` if `job` is cancelled first."""
    job.raise_if_cancelled()
    while not wait([future], _CANCEL_POLL_SECONDS).done:
        job.raise_if_cancelled()
    return future.result()


def lower_priority(pid: int, niceness: int) -> None:
    """Set the `niceness` of process `pid`. On Windows, set the below-normal priority class instead."""
    import psutil

    with suppress(psutil.Error):  # The process has exited, or its priority is already lower.
        psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))


def _check_worker_startup(pool: Any, payload: tuple[object, ...], job: Job) -> None:
    """Raise `OrganizerError` if `pool` breaks on merely unpickling `payload`, since no item is the cause then."""
    try:
        wait_for_result(pool.submit(len, payload), job)
    except BrokenExecutor as error:
        reason = str(error.__cause__ or error).strip('"\n ').splitlines()[-1 if error.__cause__ else 0]
        raise OrganizerError(f"Worker processes cannot start; the installation may be damaged. {reason}") from error


def _get_executor_options(low_priority: bool) -> dict[str, Any]:
    return {
        "initializer": _initialize_worker,
        "initargs": (os.getpid(), low_priority),
        "env": {"OPENBLAS_NUM_THREADS": "1"},
    }


def _initialize_worker(parent_pid: int, low_priority: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # SIGINT reaches every process; only the parent handles it.
    faulthandler.enable(_open_null_device())  # Otherwise loky prints a traceback for each crash.
    Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()
    if low_priority:
        lower_priority(os.getpid(), _LOW_PRIORITY_NICENESS)


def _exit_with_parent(parent_pid: int) -> None:
    """Exit when process `parent_pid` does. An orphaned worker would otherwise block forever on sending its result."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent_pid)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_ORPHAN_POLL_SECONDS)
    os._exit(1)


def _process_batch(
    function: Callable[[Item], Any],
    batch: list[Item],
    batch_function: Callable[[list[Any]], list[Result]],
    timeout_seconds: float,
) -> list[Result]:
    """Process `batch` with a per-item timeout. faulthandler's timer fires even while a decoder holds the GIL."""
    results = []
    rearm_time = 0.0
    try:
        for item in batch:
            if time.monotonic() >= rearm_time:  # Arming the timer starts a thread, which is too slow to do per item.
                faulthandler.dump_traceback_later(timeout_seconds, exit=True, file=_open_null_device())
                rearm_time = time.monotonic() + timeout_seconds / 100
            results.append(function(item))
        return batch_function(results)
    finally:
        faulthandler.cancel_dump_traceback_later()


@cache
def _open_null_device() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def call_unpacked(function: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
    """Return `function(*arguments)`, so that `map_in_workers` can map a function of several parameters."""
    return function(*arguments)
