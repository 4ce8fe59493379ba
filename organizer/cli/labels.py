"""The commands that edit feedback: `label`, `labels`, `undo`, `redo` and `feedback`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_diagnostic, print_json, print_result
from organizer.cli.options import FolderArgument, JsonOption, PhotosArgument
from organizer.errors import OrganizerError
from organizer.model.feedback import FollowChoice

if TYPE_CHECKING:
    from organizer.library import Library
    from organizer.library.edit_result import EditResult

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The label, in any case.")]
FileArgument = Annotated[Path, typer.Argument(metavar="FILE.json")]

labels_app = typer.Typer(help="List, rename, remove, nest, merge and correct labels.", no_args_is_help=True)
feedback_app = typer.Typer(help="Save labels and tag edits to a readable file, or load them.", no_args_is_help=True)


def label_photos(
    directory: FolderArgument,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The label; made if it is new.")] = None,
    photos: Annotated[
        list[Path] | None, typer.Argument(metavar="PHOTO...", help="Absolute, or relative to FOLDER.")
    ] = None,
    table: Annotated[Path | None, typer.Option("--from", metavar="FILE.csv", help="Columns path and label.")] = None,
) -> None:
    """Put photos under a label. Similar photos follow them in the tree."""
    if table and name is None:
        run_edit(directory, lambda library: library.labels.place_from(table), scan=True)
    elif name is not None and photos and not table:
        run_edit(directory, lambda library: library.label(name, photos), scan=True)
    else:
        raise OrganizerError("Give either a label's name and some photos, or --from FILE.csv.")


def undo_edit(directory: FolderArgument) -> None:
    """Take back the last edit, whether it was made here or in the window."""
    run_edit(directory, lambda library: library.undo(), none_error="There is nothing to undo.")


def redo_edit(directory: FolderArgument) -> None:
    """Make the last edit that was undone again."""
    run_edit(directory, lambda library: library.redo(), none_error="There is nothing to redo.")


@labels_app.command("list")
def list_labels(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print each label with its number of photos, how many of those you placed, and what it follows."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            tree = library.tree(job=job)
        for *ancestors, node in (path for path in tree.trails() if path[-1].kind == "label"):
            placed_count = int(tree.placed[node.get_subtree_rows()].sum())
            if as_json:
                parent_name = ancestors[-1].name if ancestors else None
                stored_mode = library.labels.find(node.name).follow_mode
                counts = {"photos": node.count, "placed": placed_count}
                modes = {"follow_mode": stored_mode or "auto", "follows": node.follow_mode}
                print_json({"name": node.name, "inside": parent_name, **counts, **modes})
            else:
                line = f"{node.count:>9,}  {'    ' * len(ancestors)}{node.name} ({placed_count:,} placed)"
                print_result(f"{line}  {node.follow_text}" if node.follow_text else line)


@labels_app.command("follow")
def set_follow_mode(
    directory: FolderArgument, name: NameArgument, mode: Annotated[FollowChoice, typer.Argument(metavar="MODE")]
) -> None:
    """Choose what a label follows: subject, occasion, placed (only your photos) or auto."""
    run_edit(directory, lambda library: library.labels.follow(name, mode))


@labels_app.command("changes")
def list_changes(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print, once, the photos that scans and tag edits took into or out of labels."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            library.tree(job=job)
        for change in library.get_label_changes():
            if as_json:
                labels = {"from": change.previous_label, "to": change.label}
                print_json({**labels, "new": change.is_new, "paths": change.photos.paths})
            else:
                for line in (f"{change.summary}:", *(f"    {path}" for path in change.photos.paths)):
                    print_result(line)
        library.dismiss_label_changes()


@labels_app.command("rename")
def rename_label(directory: FolderArgument, name: NameArgument, new_name: str) -> None:
    """Give a label another name."""
    run_edit(directory, lambda library: library.labels.rename(name, new_name))


@labels_app.command("remove")
def remove_label(
    directory: FolderArgument,
    name: NameArgument,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="Also for its photos in other folders.")] = False,
) -> None:
    """Delete a label in this folder. Its photos go back to the topics."""
    run_edit(directory, lambda library: library.labels.delete(name, everywhere=everywhere), scan=True)


@labels_app.command("nest")
def nest_label(
    directory: FolderArgument, name: NameArgument, parent: Annotated[str | None, typer.Argument()] = None
) -> None:
    """Move a label into another or, without PARENT, to the top level."""
    run_edit(directory, lambda library: library.labels.nest(name, parent))


@labels_app.command("merge")
def merge_label(directory: FolderArgument, name: NameArgument, into: str) -> None:
    """Give a label's photos to another, and delete it."""
    run_edit(directory, lambda library: library.labels.merge(name, into), scan=True)


@labels_app.command("reject")
def reject_photos(directory: FolderArgument, name: NameArgument, photos: PhotosArgument) -> None:
    """Say "Not this": keep photos out of a label for good."""
    run_edit(directory, lambda library: library.labels.reject(name, photos), scan=True)


@labels_app.command("unsure")
def list_uncertain(
    directory: FolderArgument, name: NameArgument, limit: Annotated[int, typer.Option(min=1)] = 20
) -> None:
    """Print the photos that a label is least sure of."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            photos = library.least_certain(name, limit, job)
        for path in photos.paths:
            print_result(path)


@labels_app.command("why")
def explain_photos(directory: FolderArgument, photos: PhotosArgument) -> None:
    """Say where photos are in the tree, and why."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            tree = library.tree(job=job)
        for details in (library.details(tree, photo) for photo in photos):
            print_result(f"{details.photo.path} is in {' > '.join(node.name for node in details.trail)}. {details.why}")


@feedback_app.command("save")
def save_feedback(directory: FolderArgument, file: FileArgument) -> None:
    """Write the labels and tag edits of all folders to a file."""
    with open_library(directory) as library:
        library.save_feedback(file)
        print_diagnostic(f"Feedback saved to {file}.")


@feedback_app.command("load")
def load_feedback(directory: FolderArgument, file: FileArgument) -> None:
    """Add the labels and tag edits in a file to yours."""
    run_edit(directory, lambda library: library.load_feedback(file))


def run_edit(
    directory: Path, edit: Callable[[Library], EditResult | None], *, scan: bool = False, none_error: str = ""
) -> None:
    with open_library(directory, scan=scan) as library:
        if not (result := edit(library)):
            raise OrganizerError(none_error)
        print_diagnostic(f"{result.summary}.")
