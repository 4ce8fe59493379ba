"""The Typer application, which registers all commands."""

import io
import sys
from typing import Annotated

import typer

from organizer import __version__
from organizer.cli import albums, browse, directories, export, index, labels, launcher, photo_edits, stacks, topics
from organizer.cli.options import SIGNED_ARGUMENT_SETTINGS
from organizer.errors import OrganizerError

app = typer.Typer(
    help="Sort a photo folder into a tree of topics.\n\n"
    "`organizer`, `organizer FOLDER` and `organizer --demo` open the window. "
    "The commands below work on the same labels and settings.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Plain help starts faster, and brackets in a file name are not parsed as markup.
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("scan")(browse.scan_library)
app.command("index")(index.index_library)
app.command("tree")(browse.print_tree)
app.command("recent")(browse.print_recently_added)
photo_edits.people_app.command("list")(browse.print_people)
app.command("search", context_settings=SIGNED_ARGUMENT_SETTINGS)(browse.search_photos)
app.command("label")(labels.label_photos)
app.command("rate", context_settings=SIGNED_ARGUMENT_SETTINGS)(photo_edits.rate_photos)
app.command("flag")(photo_edits.flag_photos)
app.command("stacks")(stacks.print_stacks)
app.command("keep")(stacks.keep_photos)
app.command("revert")(photo_edits.revert_field)
app.command("undo")(labels.undo_edit)
app.command("redo")(labels.redo_edit)
app.command("export")(export.export_tree)
app.command("evaluate")(browse.evaluate_tree)
app.command("launcher")(launcher.install_launcher)
app.add_typer(directories.directories_app, name="directories")
app.add_typer(labels.labels_app, name="labels")
app.add_typer(albums.albums_app, name="albums")
app.add_typer(albums.searches_app, name="searches")
app.add_typer(topics.topics_app, name="topics")
app.add_typer(photo_edits.people_app, name="people")
app.add_typer(photo_edits.dates_app, name="dates")
app.add_typer(photo_edits.places_app, name="places")
app.add_typer(labels.feedback_app, name="feedback")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"Photo Organizer {__version__}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def run_cli() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # File names need not be valid Unicode.
    try:
        sys.exit(app(prog_name="organizer", standalone_mode=False))
    except typer.TyperException as error:  # One sentence, without the usage lines.
        raise OrganizerError(error.format_message()) from error
