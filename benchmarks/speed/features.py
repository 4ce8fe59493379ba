"""Every feature through `Library` and the command line, at three library sizes."""

import shutil

from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import ORGANIZER_COMMAND, clear_library_state, measure_seconds, run_command
from organizer import Library
from organizer.export.plan import ExportOptions
from organizer.model.photos import PhotoSet
from organizer.views.sorting import list_photos


def measure_features(context):
    columns, output_directory = [], context.scratch_directory / "export"
    for photo_count in context.photo_counts:
        directory = context.create_library(photo_count)
        clear_library_state(directory)
        output_directory.mkdir()
        columns.append(dict([*_time_api(directory, output_directory), *_time_commands(directory, output_directory)]))
        shutil.rmtree(output_directory)
    rows = [[name, *(format_duration(column[name]) for column in columns)] for name in columns[0]]

    directory = context.create_library(context.photo_counts[0])
    clear_library_state(directory)
    empty_cache = str(context.scratch_directory / "empty-numba-cache")
    cold_seconds = measure_seconds(run_command, *ORGANIZER_COMMAND, "tree", directory, NUMBA_CACHE_DIR=empty_cache)
    return (
        f"{format_table(('Photos', *(f'{count:,}' for count in context.photo_counts)), rows)}\n\n"
        "The very first `organizer tree` also compiles its kernels: "
        f"{format_duration(cold_seconds)} in all for {context.photo_counts[0]} photos."
    )


def _time_api(directory, output_directory):
    with Library(directory) as library:

        def time_edit(edit, *arguments):
            return measure_seconds(lambda: (edit(*arguments), library.tree()))

        yield "First scan", measure_seconds(library.scan)
        yield "First tree, with indexing", measure_seconds(library.tree)
        tree = library.tree()
        selection = PhotoSet(tree.table, list_photos(tree, None).rows[:5000])
        yield "Label up to 5,000 photos, to the tree", time_edit(library.label, "Many", selection)
        yield "Least certain photos", measure_seconds(library.least_certain, "Many")
        yield "Undo, to the tree", time_edit(library.undo)
        yield "First search", measure_seconds(library.search, "sky")
        yield "Later search", measure_seconds(library.search, "blue sky -cloud")
        yield "Organise its results", measure_seconds(library.tree, among=library.search("sky"))
        yield "Details of a photo", measure_seconds(library.details, tree, 0)
        yield "List of tags", measure_seconds(library.tags.uses)
        yield "Ignore a tag, to the tree", time_edit(library.tags.ignore, "sky")
        library.undo()
        for grouping in ("date", "place", "directory"):
            yield f"Tree by {grouping}", measure_seconds(library.tree, by=grouping)
        yield "Rate up to 5,000 photos", measure_seconds(library.rate, 3, selection)
        yield "Add them to an album", measure_seconds(library.albums.add, "Many", selection)
        yield "Search with `OR` and filters", measure_seconds(library.search, "(album:Many OR sky) -flag:reject")
        yield "Duplicates, first time", measure_seconds(library.pictures.duplicates)
        yield "Duplicates, again", measure_seconds(library.pictures.duplicates)
        for kind, name in (("csv", "table.csv"), ("folders", "folders"), ("html", "gallery")):
            options = ExportOptions(kind, output_directory / name)
            yield f"Export as {kind}", measure_seconds(library.export, options, tree)
        yield "Export as xmp, dry run", measure_seconds(library.preview_export, ExportOptions("xmp", topics=True), tree)


def _time_commands(directory, output_directory):
    arguments_by_title = {
        "`organizer --help`": ("--help",),
        "`organizer scan`, unchanged": ("scan", directory),
        "`organizer label`": ("label", directory, "One", "0000/IMG_0000000.jpg"),
        "`organizer rate`": ("rate", directory, 5, "0000/IMG_0000000.jpg"),
        "`organizer albums add`": ("albums", "add", directory, "One", "0000/IMG_0000000.jpg"),
        "`organizer stacks`": ("stacks", directory),
        "`organizer tree --by date`": ("tree", directory, "--by", "date"),
        "`organizer tree --json`": ("tree", directory, "--json"),
        "`organizer search`": ("search", directory, "sky"),
        "`organizer undo`": ("undo", directory),
        "`organizer export`, as csv": ("export", directory, output_directory / "command.csv", "--as", "csv"),
    }
    for title, arguments in arguments_by_title.items():
        yield title, measure_seconds(run_command, *ORGANIZER_COMMAND, *arguments)
