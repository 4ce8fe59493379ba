"""Kills the program at random times during scanning and labeling. ORGANIZER_KILLS=200 is the full run."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from organizer import Library
from tests.sample_library import get_placements, write_photo

KILL_COUNT = int(os.environ.get("ORGANIZER_KILLS", "4"))

WORKER_SCRIPT = """
import itertools, os, sys, threading
from organizer import Library

directory, attempt = sys.argv[1:]
library = Library(directory)

def scan_forever():
    while True:
        for photo in library.folder.rglob("*.jpg"):
            os.utime(photo)
        library.scan()

def label_forever():
    library.scan()
    for number, photo in zip(itertools.count(), itertools.cycle(sorted(p.path for p in list(library.photos())))):
        print("trying", photo, f"{attempt}-{number % 7}", flush=True)
        library.label(f"{attempt}-{number % 7}", [photo])
        print("saved", photo, f"{attempt}-{number % 7}", flush=True)

print("started", flush=True)
threading.Thread(target=scan_forever).start()
label_forever()
"""


def run_until_killed(directory, attempt, rng, log):
    with log.open("w") as output:
        process = psutil.Popen(
            [sys.executable, "-c", WORKER_SCRIPT, directory, str(attempt)], stdout=output, stderr=subprocess.STDOUT
        )
    expected_output = "saved" if attempt % 2 else "started"
    while expected_output not in log.read_text():
        assert process.poll() is None, log.read_text()
        time.sleep(0.01)
    time.sleep(rng.random())
    process.suspend()
    for target in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            target.kill()
    process.wait()
    assert "Traceback" not in log.read_text()
    return [
        words for line in log.read_text().splitlines(keepends=True) if line.endswith("\n") and (words := line.split())
    ]


@pytest.mark.timeout(60 * KILL_COUNT)
def test_label_process_killed_keeps_acknowledged_placements(mutable_sample_library, tmp_path):
    rng, acknowledged = random.Random(0), {}
    for attempt in range(KILL_COUNT):
        write_photo(mutable_sample_library / f"new{attempt}.jpg", ["dog"])
        lines = run_until_killed(mutable_sample_library, attempt, rng, tmp_path / "log")
        acknowledged |= {line[1]: line[2] for line in lines if line[0] == "saved"}
        library = Library(mutable_sample_library)
        placements = get_placements(library.tree())
        if lines[-1][0] == "trying" and placements.get(lines[-1][1]) == lines[-1][2]:
            acknowledged[lines[-1][1]] = lines[-1][2]  # Committed, but killed before the acknowledgment.
        assert placements == acknowledged
        assert library.take_notices() == []
        assert library.scan().photos == 97 + attempt
    assert acknowledged
