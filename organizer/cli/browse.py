"""The read-only commands: `scan`, `tree`, `recent`, `people list`, `search` and `evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from organizer.cli.console import (
    create_progress_job,
    open_library,
    print_diagnostic,
    print_json,
    print_problems,
    print_result,
)
from organizer.cli.options import (
    ByOption,
    ClusteringOptions,
    FolderArgument,
    JsonOption,
    ModelFolderOption,
    PixelsOption,
    add_clustering_options,
)
from organizer.model.photos import Photo

_DATE_FIELDS = ("text", "precision", "source", "utc_offset_minutes")
_SCANNED_FIELDS = ("path", "keywords", "hierarchical", "title", "description", "taken", "stars", "flag", "colour_label")
_QUERY_HELP = (
    "Words, -word, dates, OR, parentheses, tag:, label:, album:, place:, person:, camera:, stars:, flag:, type:, is:."
)
_PLACE_LEVELS = ("district", "town", "region", "country")


def scan_library(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Read what is new or has changed, and list the files with problems."""
    with open_library(directory, scan=False) as library:
        with create_progress_job() as job:
            report = library.scan(job)
        if as_json:
            for photo, place in library.locate_photos():
                levels = place and {level: getattr(place, level) for level in _PLACE_LEVELS}
                print_json(
                    _convert_to_record(photo) | {"place": levels, "offline": report.offline_paths.contains(photo.path)}
                )
        print_problems(report.problems)
        for prefix in report.offline_paths.prefixes:
            print_diagnostic(
                f"{library.folder / prefix} is offline; if its photos were deleted, run `organizer directories forget`."
            )
        for message in (*report.advice, report.summary):
            print_diagnostic(message)


def _convert_to_record(photo: Photo) -> dict[str, object]:
    date = photo.date
    return {field: getattr(photo, field) for field in _SCANNED_FIELDS} | {
        "date": date and {field: getattr(date, field) for field in _DATE_FIELDS},
        "people": [person.name for person in photo.people],
        "position": photo.position,
    }


@add_clustering_options
def print_tree(
    directory: FolderArgument,
    as_json: JsonOption = False,
    by: ByOption = "topic",
    *,
    clustering: ClusteringOptions,
) -> None:
    """Print the tree of labels and topics, or of dates, places or directories."""
    with open_library(directory, **clustering.get_library_arguments()) as library:
        with create_progress_job() as job:
            tree = library.tree(clustering.vigilance, by=by, job=job)
        if changes := library.get_label_changes():
            from organizer.library.label_changes import summarize_changes

            print_diagnostic(f"{summarize_changes(changes)} `organizer labels changes` lists them.")
        if by == "topic" and (offer := library.pictures.get_model_offer()):
            print_diagnostic(f"{offer.title}. {offer.description} Add `--pixels model` to use it.")
        if as_json:
            print_json(tree.as_json())
            return
        for *ancestors, node in tree.trails():
            print_result(
                f"{node.count:>9,}  {'    ' * len(ancestors)}{'* ' if node.kind == 'label' else ''}{node.name}"
            )


def search_photos(
    directory: FolderArgument,
    query: Annotated[str, typer.Argument(help=_QUERY_HELP)],
    as_json: JsonOption = False,
    pixels: PixelsOption = None,
    model_folder: ModelFolderOption = None,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Print at most this many.")] = None,
) -> None:
    """Print the photos that match a query, best first."""
    with open_library(directory, pixels=pixels, model_folder=model_folder) as library:
        with create_progress_job() as job:
            matches = library.search(query, limit, job)
        _print_paths(matches.paths, as_json)
        if not matches and limit != 0:
            print_diagnostic("No photo matches.")


def print_recently_added(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print the photos that the last scans brought, latest first."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            photos = library.browse.list_recently_added(job)
        _print_paths(photos.paths, as_json)
        if not photos:
            print_diagnostic("No photo has been added since the first scan.")


def print_people(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print each person's name and number of photos, the most photographed first."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            people = library.browse.list_people(job)
        for person in people:
            if as_json:
                print_json(
                    {"name": person.name, "photos": person.photos, "face": person.face and person.face._asdict()}
                )
            else:
                print_result(f"{person.count:>9,}  {person.name}")
        if not people:
            print_diagnostic("No photo names a person.")


def _print_paths(paths: list[str], as_json: bool) -> None:
    for path in paths:
        if as_json:
            print_json({"path": path})
        else:
            print_result(path)


@add_clustering_options
def evaluate_tree(
    directory: FolderArgument,
    classes: Annotated[Path, typer.Argument(metavar="CLASSES.csv", help="A table with the columns path and class.")],
    as_json: JsonOption = False,
    *,
    clustering: ClusteringOptions,
) -> None:
    """Score the tree against known classes, with the PHTC paper's measures and NMI."""
    with open_library(directory, **clustering.get_library_arguments()) as library:
        with create_progress_job() as job:
            scores = library.evaluate(library.tree(clustering.vigilance, job=job), classes)
        if as_json:
            print_json(scores)
            return
        for name, score in scores.items():
            print_result(f"{name:<24}{score:8.3f}")
