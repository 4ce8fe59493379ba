import importlib
import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job
from organizer.runtime import process_pool
from organizer.runtime.process_pool import map_in_workers


def test_map_in_workers_crash_calls_on_crash_and_preserves_order():
    def double_or_crash(number):
        if number in (5, 40):
            os._exit(1)
        return 2 * number

    batches = map_in_workers(
        double_or_crash, range(50), on_crash=lambda number: f"crash {number}", job=Job(), batch_size=4
    )

    assert [result for batch in batches for result in batch] == [
        f"crash {number}" if number in (5, 40) else 2 * number for number in range(50)
    ]


def test_map_in_workers_batch_function_receives_whole_batch():
    batches = map_in_workers(abs, [-3, 1, -2, 5, -4], on_crash=abs, job=Job(), batch_function=sorted, batch_size=3)

    assert list(batches) == [[1, 2, 3], [4, 5]]


def test_map_in_workers_cancelled_job_raises():
    job = Job()
    batches = map_in_workers(abs, range(10**9), on_crash=abs, job=job)
    next(batches)
    job.cancel()

    with pytest.raises(Cancelled):
        next(batches)


def test_map_in_workers_import_error_in_worker_raises_without_calling_on_crash():
    class UnimportableFunction:
        def __reduce__(self):
            return importlib.import_module, ("absent_module",)

    batches = map_in_workers(UnimportableFunction(), range(500), on_crash=pytest.fail, job=Job(), worker_count=1)
    with pytest.raises(OrganizerError, match=r"cannot start.*No module named 'absent_module'"):
        next(batches)


def test_map_in_workers_timeout_calls_on_crash_without_stderr_output(monkeypatch, capfd):
    monkeypatch.setattr(process_pool, "ITEM_TIMEOUT_SECONDS", 1)
    match_without_terminating = re.compile("(a+)+b").fullmatch  # Holds the GIL while backtracking.
    batches = map_in_workers(match_without_terminating, ["c", "a" * 99, "d"], on_crash=len, job=Job(), worker_count=1)

    assert [result for batch in batches for result in batch] == [None, 99, None]
    assert not capfd.readouterr().err


def test_worker_exits_when_parent_is_killed(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import os, time; from organizer.runtime.process_pool import start_pool\n"
        "pool = start_pool(1); print(pool.submit(os.getpid).result(), flush=True)\n"
        "pool.submit(time.sleep, 60).result()"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    deadline = time.monotonic() + 8
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_background_process_that_ignores_cancellation_exits_when_parent_is_killed():
    script = (
        "import time; from organizer.jobs import Job\n"
        "from organizer.runtime.background_process import run_in_subprocess\n"
        "run_in_subprocess(lambda _: (print(flush=True), time.sleep(60)), Job())"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=20)  # Every descendant holds the pipe.
