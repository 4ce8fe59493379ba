"""Execution of work in a subprocess, where it cannot hold the window's GIL."""

from __future__ import annotations

import gc
import os
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, TypeVar

from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job, Progress
from organizer.runtime.process_pool import lower_priority

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Result = TypeVar("Result")

_NICENESS = 8  # Below the window's priority, but high enough not to starve on a busy computer.
_POLL_SECONDS = 0.05
_EXIT_TIMEOUT_SECONDS = 0.5  # Then a cancelled process is killed, since a compiler or a kernel cannot be interrupted.


def run_in_subprocess(work: Callable[[Job], Result], job: Job) -> Result:
    """Call `work` in a new process. Relay its progress, result and errors to the caller, and cancellation to it."""
    from loky.backend import get_context
    from loky.backend.utils import kill_process_tree

    job.raise_if_cancelled()
    context = get_context("loky")
    parent_pipe, child_pipe = context.Pipe()
    process = context.Process(target=_run_work, args=(work, child_pipe))
    process.start()
    lower_priority(process.pid, _NICENESS)
    child_pipe.close()
    try:
        while True:
            job.raise_if_cancelled()
            if not parent_pipe.poll(_POLL_SECONDS):
                continue
            message = parent_pipe.recv()
            if isinstance(message, Progress):
                job.report_progress(*message)
            elif isinstance(message, Exception):
                raise message
            else:
                result: Result = message[0]
                return result
    except (EOFError, ConnectionError):
        raise OrganizerError(
            "A background process stopped unexpectedly; the computer may be short of memory."
        ) from None
    finally:
        with suppress(OSError):
            parent_pipe.send(None)
        process.join(_EXIT_TIMEOUT_SECONDS)
        if process.is_alive():
            kill_process_tree(process)
        parent_pipe.close()


def _run_work(work: Callable[[Job], object], pipe: Connection) -> None:
    last_progress = Progress("")
    last_time = 0.0

    def relay_progress(progress: Progress) -> None:
        nonlocal last_progress, last_time
        if progress.stage != last_progress.stage or time.monotonic() - last_time > _POLL_SECONDS:
            last_progress, last_time = progress, time.monotonic()
            pipe.send(progress)

    def wait_for_cancellation() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        job.cancel()
        with suppress(EOFError, OSError):
            pipe.recv()  # Returns when the parent has closed the pipe or has been killed.
        time.sleep(_EXIT_TIMEOUT_SECONDS)
        os._exit(1)

    job = Job(relay_progress)
    Thread(target=wait_for_cancellation, daemon=True).start()
    outcome: object
    try:
        outcome = (work(job),)
    except (Cancelled, OrganizerError) as error:
        outcome = error
    except Exception:
        outcome = RuntimeError(traceback.format_exc())
    with suppress(OSError):
        pipe.send(outcome)
    gc.freeze()  # Skips the collections at exit, for which the parent waits.
