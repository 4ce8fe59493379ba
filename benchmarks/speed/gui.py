"""The results of benchmarks/window.py as tables."""

import json
import sys
from functools import cache

from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import run_command

MAX_STARTUP_SLOWDOWN, MAX_PAUSE_MS, MAX_MEMORY_MIB = 3, 50, 500


def measure_startup(context):
    result = _run_window_benchmark(context, context.photo_counts[-1])

    def check_limit(value, limit, unit):
        return f"{context.tally.check_condition(f'{value} {unit}', value <= limit)} (at most {limit} {unit})"

    slowdown = context.check_slowdown(result["start_ms"] / result["empty_window_ms"], MAX_STARTUP_SLOWDOWN)
    peak_mib = max(result["peak_mib"], result["first_run_peak_mib"])
    rows = [
        ("Start to a browsable tree", f"{result['start_ms']} ms; against an empty window, {slowdown}"),
        ("Longest pause in any step below", check_limit(result["longest_pause_ms"], MAX_PAUSE_MS, "ms")),
        ("Peak memory of all processes", check_limit(peak_mib, MAX_MEMORY_MIB, "MiB")),
        (
            "The same while every photo is exported, and that export checked",
            check_limit(result["export_peak_mib"], MAX_MEMORY_MIB, "MiB"),
        ),
    ]
    return format_table((f"{result['photos']:,} photos", "Measured"), rows)


def measure_steps(context):
    columns = [_run_window_benchmark(context, count)["steps"] for count in context.photo_counts]
    rows = [[name.capitalize(), *(_format_step(steps[name]) for steps in columns)] for name in columns[-1]]
    return format_table(("Time (and longest pause in ms)", *(f"{count:,}" for count in context.photo_counts)), rows)


@cache
def _run_window_benchmark(context, photo_count):
    return json.loads(run_command(sys.executable, "-m", "benchmarks.window", context.create_library(photo_count)))


def _format_step(step):
    return f"{format_duration(step['ms'] / 1000)} ({step['pause_ms']})"
