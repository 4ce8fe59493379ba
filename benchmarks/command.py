"""The command line and the run state that both benchmarks share."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import report
from organizer import OrganizerError


class Context:
    """The state of one run. `scratch_directory` is deleted afterwards; `tally` belongs to the current section."""

    def __init__(self, options, scratch_directory):
        self.options, self.scratch_directory = options, scratch_directory
        self.data_directory = options.data_directory.resolve()
        self.work_directory = (options.work_directory or scratch_directory).resolve()
        self.tally = report.TargetTally()

    def limit_count(self, photo_count):
        """Return `photo_count`, capped by --max-photos."""
        return min(photo_count, self.options.max_photos or photo_count)


def run_benchmark(name, description, sections, context_class, arguments=None):
    """Run the selected `sections`, and exit with status 1 if one misses a target or cannot be measured.

    `sections` maps each marker of docs/`name`.md to a function from a `context_class` instance to Markdown.
    """
    options = _parse_arguments(name, description, sections, arguments)
    failures = []
    with TemporaryDirectory() as scratch_directory:
        context = context_class(options, Path(scratch_directory))
        for section in options.only or sections:
            context.tally = tally = report.TargetTally()
            start = time.perf_counter()
            try:
                markdown = sections[section](context)
            except (OrganizerError, FileNotFoundError) as error:  # The model, a data set or a program is missing.
                failures.append(f"Section {section} was not measured: {error}")
                continue
            if tally.target_count:
                markdown += f"\n\n{tally.format_summary()}"
            if tally.miss_count:
                failures.append(f"Section {section} missed {tally.miss_count} of {tally.target_count} targets.")
            print(f"## {section} ({time.perf_counter() - start:.0f} s)\n\n{markdown}\n", flush=True)
            if options.write:
                page_path = report.DOCS_DIRECTORY / f"{name}.md"
                report.write_sections({section: markdown, "hardware": report.describe_hardware()}, page_path)
    sys.exit("\n".join(failures) or None)


def _parse_arguments(name, description, sections, arguments):
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}", description=description)
    parser.add_argument("--data-directory", type=Path, required=True, help="the data sets; see docs/quality.md")
    parser.add_argument("--work-directory", type=Path, help="keeps generated libraries and embeddings between runs")
    parser.add_argument("--only", nargs="+", choices=sections, metavar="SECTION", help=", ".join(sections))
    exclusive = parser.add_mutually_exclusive_group()
    exclusive.add_argument("--write", action="store_true", help=f"rewrite the results in docs/{name}.md")
    exclusive.add_argument("--max-photos", type=int, metavar="COUNT", help="cap every library, for a smoke test")
    options = parser.parse_args(arguments)
    if not os.path.isdir(options.data_directory):
        parser.error(f"--data-directory {options.data_directory} is not a directory")
    return options
