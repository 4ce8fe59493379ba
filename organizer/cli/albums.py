"""The commands `albums` and `searches`."""

from pathlib import Path
from typing import Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_json, print_result
from organizer.cli.labels import run_edit
from organizer.cli.options import SIGNED_ARGUMENT_SETTINGS, FolderArgument, JsonOption, PhotosArgument
from organizer.model.photos import PhotoSet

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="In any case.")]
NewNameArgument = Annotated[str, typer.Argument(metavar="NEW_NAME")]
QueryArgument = Annotated[str, typer.Argument(metavar="QUERY", help="As for `organizer search`.")]

albums_app = typer.Typer(help="Keep fixed, ordered lists of photos.", no_args_is_help=True)
searches_app = typer.Typer(help="Save queries under a name, and run them.", no_args_is_help=True)


@albums_app.command("list")
def list_albums(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print each album with its number of photos; with --json, also their paths in order."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            nodes = library.albums.list_all(job=job)
        for node in nodes:
            if as_json:
                print_json({"name": node.name, "photos": node.count, "paths": node.photos})
            else:
                print_result(f"{node.count:>9,}  {node.name}")


@albums_app.command("show")
def show_album(directory: FolderArgument, name: NameArgument, as_json: JsonOption = False) -> None:
    """Print the photos of an album, in its order."""
    with open_library(directory) as library:
        _print_paths(library.albums.get_photos(name), as_json)


@albums_app.command("create")
def create_album(directory: FolderArgument, name: NameArgument) -> None:
    """Make an empty album."""
    run_edit(directory, lambda library: library.albums.create(name), scan=True)


@albums_app.command("add")
def add_photos(directory: FolderArgument, name: NameArgument, photos: PhotosArgument) -> None:
    """Add photos to the end of an album, which is made if it is new."""
    run_edit(directory, lambda library: library.albums.add(name, photos), scan=True)


@albums_app.command("remove")
def remove_photos(directory: FolderArgument, name: NameArgument, photos: PhotosArgument) -> None:
    """Remove photos from an album."""
    run_edit(directory, lambda library: library.albums.remove(name, photos), scan=True)


@albums_app.command("move")
def move_photos(
    directory: FolderArgument,
    name: NameArgument,
    photos: PhotosArgument,
    before: Annotated[Path | None, typer.Option(metavar="PHOTO", help="The photo that is to follow them.")] = None,
) -> None:
    """Move photos to the end of an album, or in front of another photo."""
    run_edit(directory, lambda library: library.albums.move(name, photos, before), scan=True)


@albums_app.command("rename")
def rename_album(directory: FolderArgument, name: NameArgument, new_name: NewNameArgument) -> None:
    """Rename an album."""
    run_edit(directory, lambda library: library.albums.rename(name, new_name), scan=True)


@albums_app.command("delete")
def delete_album(directory: FolderArgument, name: NameArgument) -> None:
    """Delete an album, but none of its photos."""
    run_edit(directory, lambda library: library.albums.delete(name), scan=True)


@searches_app.command("list")
def list_searches(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print each saved search with its query."""
    with open_library(directory, scan=False) as library:
        for search in library.searches.list_all():
            if as_json:
                print_json({"name": search.name, "query": search.query})
            else:
                print_result(f"{search.name}: {search.query}")


@searches_app.command("show")
def show_search(directory: FolderArgument, name: NameArgument, as_json: JsonOption = False) -> None:
    """Print the photos that a saved search matches now, best first."""
    with open_library(directory) as library:
        _print_paths(library.searches.get_photos(name), as_json)


@searches_app.command("save", context_settings=SIGNED_ARGUMENT_SETTINGS)
def save_search(directory: FolderArgument, name: NameArgument, query: QueryArgument) -> None:
    """Save a query under a new name."""
    run_edit(directory, lambda library: library.searches.save(name, query), scan=True)


@searches_app.command("edit", context_settings=SIGNED_ARGUMENT_SETTINGS)
def edit_search(directory: FolderArgument, name: NameArgument, query: QueryArgument) -> None:
    """Replace the query of a saved search."""
    run_edit(directory, lambda library: library.searches.set_query(name, query), scan=True)


@searches_app.command("rename")
def rename_search(directory: FolderArgument, name: NameArgument, new_name: NewNameArgument) -> None:
    """Rename a saved search."""
    run_edit(directory, lambda library: library.searches.rename(name, new_name))


@searches_app.command("delete")
def delete_search(directory: FolderArgument, name: NameArgument) -> None:
    """Delete a saved search."""
    run_edit(directory, lambda library: library.searches.delete(name))


def _print_paths(photos: PhotoSet, as_json: bool) -> None:
    for path in photos.paths:
        if as_json:
            print_json({"path": path})
        else:
            print_result(path)
