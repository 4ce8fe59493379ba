"""The `directories` commands."""

from pathlib import Path
from typing import Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_diagnostic, print_json, print_result
from organizer.cli.labels import run_edit
from organizer.cli.options import FolderArgument, JsonOption
from organizer.formatting import format_count

directories_app = typer.Typer(help="Add other directories and drives to a library, or exclude some.")
DirectoryArgument = Annotated[Path, typer.Argument(metavar="DIRECTORY", readable=False)]


@directories_app.command("list")
def list_directories(library_directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print each directory with its number of photos, and whether it is excluded or offline."""
    with open_library(library_directory) as library:
        for status in library.directories.list():
            if as_json:
                print_json(status._asdict() | {"path": status.path.as_posix()})
            else:
                note = "  (excluded)" if status.kind == "excluded" else "  (offline)" * status.offline
                print_result(f"{status.photos:>9,}  {status.path}{note}")


@directories_app.command("add")
def add_directory(library_directory: FolderArgument, directory: DirectoryArgument) -> None:
    """Add a directory, or give the new location of one that is offline."""
    with open_library(library_directory, scan=False) as library:
        summary = library.directories.add(directory).summary
        with create_progress_job() as job:  # Now, since the drive may be disconnected before the next command.
            report = library.scan(job)
        print_diagnostic(f"{summary}; the library has {report.summary}")


@directories_app.command("remove")
def remove_directory(library_directory: FolderArgument, directory: DirectoryArgument) -> None:
    """Take an added directory out of the library. Its files and its labels are kept."""
    run_edit(library_directory, lambda library: library.directories.remove(directory))


@directories_app.command("exclude")
def exclude_directory(library_directory: FolderArgument, directory: DirectoryArgument) -> None:
    """Skip a directory inside one of the library's directories."""
    run_edit(library_directory, lambda library: library.directories.exclude(directory))


@directories_app.command("include")
def include_directory(library_directory: FolderArgument, directory: DirectoryArgument) -> None:
    """Read an excluded directory again."""
    run_edit(library_directory, lambda library: library.directories.include(directory))


@directories_app.command("forget")
def forget_directory(library_directory: FolderArgument, directory: DirectoryArgument) -> None:
    """Stop showing the photos of an offline directory, because they were deleted. Their labels are kept."""
    with open_library(library_directory, scan=False) as library:
        print_diagnostic(f"Forgot {format_count(library.directories.forget(directory), 'offline photo')}.")
