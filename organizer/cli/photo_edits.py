"""The commands that edit single photos: `rate`, `flag`, `people`, `dates`, `places` and `revert`."""

from typing import Annotated

import typer

from organizer.cli.labels import run_edit
from organizer.cli.options import SIGNED_ARGUMENT_SETTINGS, FolderArgument, PhotosArgument
from organizer.model.photo_edits import EditField, FlagChoice

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The person's name.")]

people_app = typer.Typer(help="List the people, or add or remove a person's name.", no_args_is_help=True)
dates_app = typer.Typer(help="Shift a wrong camera clock, or set a date.", no_args_is_help=True)
places_app = typer.Typer(help="Set the town of photos.", no_args_is_help=True)


def rate_photos(
    directory: FolderArgument, stars: Annotated[int, typer.Argument(metavar="0..5")], photos: PhotosArgument
) -> None:
    """Give photos stars, whatever their files say."""
    run_edit(directory, lambda library: library.rate(stars, photos), scan=True)


def flag_photos(
    directory: FolderArgument,
    flag: Annotated[FlagChoice, typer.Argument(metavar="pick|reject|none")],
    photos: PhotosArgument,
) -> None:
    """Pick or reject photos, whatever their files say. No photo is deleted."""
    run_edit(directory, lambda library: library.flag(flag, photos), scan=True)


def revert_field(
    directory: FolderArgument,
    field: Annotated[EditField, typer.Argument(metavar="stars|flag|date|town|people")],
    photos: PhotosArgument,
) -> None:
    """Return to the value that the photos' files have."""
    run_edit(directory, lambda library: library.edits.revert(field, photos), scan=True)


@people_app.command("add")
def add_person(directory: FolderArgument, name: NameArgument, photos: PhotosArgument) -> None:
    """Record that photos show a person."""
    run_edit(directory, lambda library: library.edits.add_person(name, photos), scan=True)


@people_app.command("remove")
def remove_person(directory: FolderArgument, name: NameArgument, photos: PhotosArgument) -> None:
    """Take a name off photos, whether you added it or their files have it."""
    run_edit(directory, lambda library: library.edits.remove_person(name, photos), scan=True)


@dates_app.command("shift", context_settings=SIGNED_ARGUMENT_SETTINGS)
def shift_dates(
    directory: FolderArgument,
    shift: Annotated[str, typer.Argument(metavar="SHIFT", help="Such as +2h, -1h30m or +365d.")],
    photos: PhotosArgument,
) -> None:
    """Move the dates of photos by the same amount."""
    run_edit(directory, lambda library: library.edits.shift_dates(shift, photos), scan=True)


@dates_app.command("set")
def set_date(
    directory: FolderArgument,
    date: Annotated[str, typer.Argument(metavar="DATE", help='Such as 1998, 2019-07-14 or "2019-07-14 18:02".')],
    photos: PhotosArgument,
) -> None:
    """Give photos one date."""
    run_edit(directory, lambda library: library.edits.set_date(date, photos), scan=True)


@places_app.command("set")
def set_town(
    directory: FolderArgument,
    town: Annotated[str, typer.Argument(metavar="TOWN", help='Such as Kyoto or "Springfield, Illinois".')],
    photos: PhotosArgument,
) -> None:
    """Locate photos in a town."""
    run_edit(directory, lambda library: library.edits.set_town(town, photos), scan=True)
