"""The `topics` commands, each of which edits one node of the tree."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_diagnostic
from organizer.cli.options import FolderArgument, PhotosArgument, PixelsOption, VigilanceOption
from organizer.model.settings import Pixels

if TYPE_CHECKING:
    from organizer.library import Library
    from organizer.library.edit_result import EditResult
    from organizer.model.tree import Folder, Tree

_NODE_HELP = 'A name as `tree` prints it, or a path such as "Animals/Dogs".'
TopicArgument = Annotated[str, typer.Argument(metavar="TOPIC", help=_NODE_HELP)]

topics_app = typer.Typer(help="Add photos to, rename, merge and split topics.", no_args_is_help=True)


@topics_app.command("add")
def add_photos(
    directory: FolderArgument,
    topic: TopicArgument,
    photos: PhotosArgument,
    vigilance: VigilanceOption = None,
    pixels: PixelsOption = None,
) -> None:
    """Move photos, and those like them, to a topic, which becomes a label."""
    _run_edit(directory, topic, vigilance, pixels, lambda library, tree, node: library.topics.add(tree, node, photos))


@topics_app.command("rename")
def rename_topic(
    directory: FolderArgument,
    topic: TopicArgument,
    new_name: str,
    vigilance: VigilanceOption = None,
    pixels: PixelsOption = None,
) -> None:
    """Name a topic. It becomes a label that keeps its photos and sub-folders."""
    _run_edit(
        directory, topic, vigilance, pixels, lambda library, tree, node: library.topics.rename(tree, node, new_name)
    )


@topics_app.command("merge")
def merge_topic(
    directory: FolderArgument,
    topic: TopicArgument,
    into: Annotated[str, typer.Argument(help=_NODE_HELP)],
    vigilance: VigilanceOption = None,
    pixels: PixelsOption = None,
) -> None:
    """Merge a topic into a label, or into another topic, which becomes a label."""

    def merge_node(library: Library, tree: Tree, node: Folder) -> EditResult:
        return library.topics.merge(tree, node, library.topics.find(tree, into))

    _run_edit(directory, topic, vigilance, pixels, merge_node)


@topics_app.command("split")
def split_topic(
    directory: FolderArgument,
    topic: TopicArgument,
    parts: int,
    vigilance: VigilanceOption = None,
    pixels: PixelsOption = None,
) -> None:
    """Split a folder into PARTS by tags and look. A topic with that many sub-folders is replaced by them."""
    _run_edit(directory, topic, vigilance, pixels, lambda library, tree, node: library.topics.split(tree, node, parts))


@topics_app.command("reset")
def reset_topic(
    directory: FolderArgument, topic: TopicArgument, vigilance: VigilanceOption = None, pixels: PixelsOption = None
) -> None:
    """Let a folder that was split, or made finer or broader, follow the vigilance again."""
    _run_edit(directory, topic, vigilance, pixels, lambda library, tree, node: library.topics.reset(tree, node))


def _run_edit(
    directory: Path,
    node_name: str,
    vigilance: float | None,
    pixels: Pixels | None,
    edit: Callable[[Library, Tree, Folder], EditResult],
) -> None:
    with open_library(directory, pixels=pixels) as library:
        with create_progress_job() as job:
            tree = library.tree(vigilance, job=job)
            result = edit(library, tree, library.topics.find(tree, node_name))
            message = result.format_message(tree, library.tree(vigilance, job=job))
        print_diagnostic(message)
