"""Markdown formatting of results, comparison with targets, and updates of the documentation."""

import os
import platform
import re
from datetime import date
from pathlib import Path

import psutil

DOCS_DIRECTORY = Path(__file__).resolve().parents[1] / "docs"


def format_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(_format_cell, line)) + " |" for line in lines)


def _format_cell(value):
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def format_code(names):
    return [f"`{name}`" for name in names]


def format_list(items):
    return ", ".join(items) or "none"


def format_duration(seconds):
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


class TargetTally:
    """Formats results, in bold if they miss their target, and counts the misses."""

    def __init__(self):
        self.target_count = self.miss_count = 0

    def check_condition(self, text, is_met):
        self.target_count += 1
        self.miss_count += not is_met
        return text if is_met else f"**{text}**"

    def check_score(self, score, target, *, is_maximum=False):
        """Compare `score` with `target` at three decimals. NaN misses; a `target` of None is not counted."""
        if target is None:
            return f"{score:.3f}"
        is_met = round(score, 3) <= target if is_maximum else round(score, 3) >= target
        return f"{self.check_condition(f'{score:.3f}', is_met)} ({target:.2f})"

    def format_summary(self):
        return f"Targets met: {self.target_count - self.miss_count} of {self.target_count}. Misses are in bold."


def describe_hardware():
    cpuinfo = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"Last measured on {date.today()}: {match[1] if match else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}."
    )


def write_sections(markdown_by_name, page_path):
    """For each name, replace the text between `<!-- NAME -->` and the next `<!-- end -->` in `page_path`."""
    text = page_path.read_text(encoding="utf-8")
    for name, markdown in markdown_by_name.items():
        start = text.index(marker := f"<!-- {name} -->") + len(marker)
        text = f"{text[:start]}\n\n{markdown}\n\n{text[text.index('<!-- end -->', start) :]}"
    page_path.write_text(text, encoding="utf-8", newline="\n")
