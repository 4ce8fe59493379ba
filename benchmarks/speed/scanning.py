"""The first scan against ExifTool and an XMP dry run, and a scan without changes against a directory walk."""

import os
import shutil
import statistics
from functools import partial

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
from organizer.export.plan import ExportOptions

MIN_FIRST_SCAN_SPEEDUP, MAX_RESCAN_SLOWDOWN, MAX_XMP_PREVIEW_SLOWDOWN = 12, 2, 0.7
_SMALL_DIRECTORY_SIZE = 4
_FIELDS = ("-Subject", "-HierarchicalSubject", "-Keywords", "-Title", "-Description", "-DateTimeOriginal")


def measure_scans(context):
    photo_count = context.limit_count(MEDIUM_COUNT)
    directory = context.create_library(photo_count)
    exiftool_rate = photo_count / measure_seconds(
        run_command, "exiftool", "-q", "-r", "-fast", "-json", *_FIELDS, directory
    )
    clear_library_state(directory)
    scan_rate = photo_count / measure_seconds(run_command, *ORGANIZER_COMMAND, "scan", directory)

    clear_library_state(large_directory := context.create_library(LARGE_COUNT))
    with Library(large_directory) as library:
        first_scan_seconds = measure_seconds(library.scan)
        xmp_seconds = measure_seconds(library.preview_export, ExportOptions("xmp", topics=True), library.tree())
        pairs = [(measure_seconds(_stat_files, library.folder), measure_seconds(library.scan)) for _ in range(5)]
        changed_path = next(library.folder.glob("*/*.jpg"))
        change_seconds = statistics.median(_measure_change(library, changed_path) for _ in range(5))
    small_walk_seconds, small_rescan_seconds = _measure_small_directories(context)
    walk_seconds, rescan_seconds = map(statistics.median, zip(*pairs, strict=True))
    rows = [
        (
            f"First `organizer scan`, {photo_count:,} photos",
            f"{scan_rate:,.0f} a second",
            f"ExifTool: {exiftool_rate:,.0f} a second",
            f"Speed: {context.check_speedup(scan_rate / exiftool_rate, MIN_FIRST_SCAN_SPEEDUP)}",
        ),
        (
            f"Unchanged folder, {context.limit_count(LARGE_COUNT):,} photos",
            format_duration(rescan_seconds),
            f"`os.scandir` and `stat`: {format_duration(walk_seconds)}",
            f"Time: {context.check_slowdown(rescan_seconds / walk_seconds, MAX_RESCAN_SLOWDOWN)}",
        ),
        (
            f"Unchanged folder, directories of {_SMALL_DIRECTORY_SIZE} photos",
            format_duration(small_rescan_seconds),
            f"`os.scandir` and `stat`: {format_duration(small_walk_seconds)}",
            f"Time: {small_rescan_seconds / small_walk_seconds:.1f}x",
        ),
        (
            f"One changed photo, {context.limit_count(LARGE_COUNT):,} photos",
            format_duration(change_seconds),
            f"Unchanged folder: {format_duration(rescan_seconds)}",
            f"Time: {change_seconds / rescan_seconds:.2f}x",
        ),
        (
            f"XMP dry run, {context.limit_count(LARGE_COUNT):,} photos",
            format_duration(xmp_seconds),
            f"First scan: {format_duration(first_scan_seconds)}",
            f"Time: {context.check_slowdown(xmp_seconds / first_scan_seconds, MAX_XMP_PREVIEW_SLOWDOWN)}",
        ),
    ]
    return format_table(("Work", "Ours", "Baseline", "Ratio (target)"), rows)


def _measure_change(library, path):
    path.touch()
    return measure_seconds(partial(library.scan, directories=[path.parent]))


def _measure_small_directories(context):
    """Return the median seconds of a directory walk and of a scan without changes."""
    root = context.scratch_directory / "small-directories"
    for index, path in enumerate(context.create_library(MEDIUM_COUNT).glob("*/*.jpg")):
        (directory := root / f"{index // _SMALL_DIRECTORY_SIZE:05}").mkdir(parents=True, exist_ok=True)
        shutil.copy(path, directory)
    with Library(root) as library:
        library.scan()
        pairs = [(measure_seconds(_stat_files, root), measure_seconds(library.scan)) for _ in range(5)]
    return map(statistics.median, zip(*pairs, strict=True))


def _stat_files(directory):
    with os.scandir(directory) as entries:
        for entry in entries:
            _stat_files(entry.path) if entry.is_dir() else entry.stat()
