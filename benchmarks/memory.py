"""Peak memory of a command and its child processes."""

import json
import subprocess
import time
from contextlib import suppress

import psutil


def run_with_peak_memory(*command):
    """Return the JSON that `command` prints, and its peak memory in MiB, with shared pages counted once."""
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE)
    peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            usages = [member.memory_full_info() for member in (process, *process.children(recursive=True))]
            peak_bytes = max(peak_bytes, sum(getattr(usage, "pss", usage.rss) for usage in usages))
        time.sleep(0.25)
    with process.stdout:
        return json.load(process.stdout), round(peak_bytes / 2**20)
