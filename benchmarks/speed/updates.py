"""The time from a small change to a new tree, against the time to the first tree."""

from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import (
    LARGE_COUNT,
    MEDIUM_COUNT,
    ORGANIZER_COMMAND,
    clear_library_state,
    measure_seconds,
    run_command,
)
from organizer import Library

MIN_PHOTO_SPEEDUPS = {MEDIUM_COUNT: 8, LARGE_COUNT: 20}
MIN_IGNORE_SPEEDUPS = {LARGE_COUNT: 5}
_CHANGED_PHOTO = "One changed photo"
_IGNORED_TAG = "Ignore a tag"


def measure_updates(context):
    columns = {}
    for count in (MEDIUM_COUNT, LARGE_COUNT):
        directory = context.create_library(count)
        clear_library_state(directory)
        sidecar_path = min(directory.glob("0000/*.xmp"))
        original = sidecar_path.read_bytes()
        try:
            durations = dict(_time_changes(directory, sidecar_path))
        finally:
            sidecar_path.write_bytes(original)
        cells = {name: format_duration(seconds) for name, seconds in durations.items()}
        for name, targets in ((_CHANGED_PHOTO, MIN_PHOTO_SPEEDUPS), (_IGNORED_TAG, MIN_IGNORE_SPEEDUPS)):
            if count in targets and context.limit_count(count) == count:
                cells[name] += f", {context.check_speedup(durations['First tree'] / durations[name], targets[count])}"
        columns[f"{context.limit_count(count):,}"] = cells
    return format_table(
        ("Photos", *columns), [[name, *(column[name] for column in columns.values())] for name in cells]
    )


def _time_changes(directory, sidecar_path):
    """Yield the seconds to a tree as the window reaches it, with subprocesses, and then through a new command."""
    original = sidecar_path.read_bytes()

    def write_keyword(keyword):
        sidecar_path.write_bytes(original.replace(b"<rdf:li>", b"<rdf:li>%s</rdf:li><rdf:li>" % keyword, 1))

    with Library(directory, background=True) as library:

        def time_to_tree(action, *arguments, **options):
            return measure_seconds(lambda: (action(*arguments, **options), library.refresh(), library.tree()))

        yield "First tree", time_to_tree(library.scan)
        write_keyword(b"dog")
        yield _CHANGED_PHOTO, time_to_tree(library.scan, directories=[sidecar_path.parent])
        sidecar_path.touch()
        yield "One touched file", time_to_tree(library.scan, directories=[sidecar_path.parent])
        yield "Tag one photo", time_to_tree(library.tags.add, [sidecar_path.with_suffix("")], "Rex")
        yield _IGNORED_TAG, time_to_tree(library.tags.ignore, "sky")
        yield "Undo that", time_to_tree(library.undo)
        yield "Forced refit", time_to_tree(library.refresh, refit=True)
    write_keyword(b"cat")
    yield (
        "`organizer tree` after one changed photo",
        measure_seconds(run_command, *ORGANIZER_COMMAND, "tree", directory),
    )
