"""Results go to standard output; progress and messages go to standard error."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from organizer.formatting import format_count
from organizer.jobs import Job, Progress
from organizer.model.photos import Problem

if TYPE_CHECKING:
    from organizer.library import Library

_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f]")


def print_result(text: str) -> None:
    print(_escape_controls(text))


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_diagnostic(text: str) -> None:
    print(_escape_controls(text), file=sys.stderr)


def print_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        print_diagnostic(f"{problem.path}: {problem.reason}")


@contextmanager
def create_progress_job() -> Iterator[Job]:
    """Yield a job that draws a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield Job()
        return
    from rich import console, progress

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:

        def update_bar(event: Progress) -> None:
            if not bar.tasks or bar.tasks[0].description != event.stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(event.stage, total=None)
            bar.update(bar.task_ids[0], completed=event.done, total=event.total or None)

        yield Job(update_bar)


@contextmanager
def open_library(directory: Path, *, scan: bool = True, **options: Any) -> Iterator[Library]:
    """Open the library of `directory`, scan it if `scan`, and print its notices on exit."""
    from organizer.library import Library

    with Library(directory, **options) as library:
        try:
            if scan:
                with create_progress_job() as job:
                    report = library.scan(job)
                if report.problems:
                    print_diagnostic(
                        f"{format_count(len(report.problems), 'problem')} with files; `organizer scan` lists them."
                    )
                if not report.photos:
                    print_diagnostic(f"There are no photos in {library.folder}.")
            yield library
        finally:
            for notice in library.take_notices():
                print_diagnostic(notice)


def _escape_controls(text: str) -> str:
    """Escape control characters: tags and file names may contain sequences that a terminal would execute."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)
