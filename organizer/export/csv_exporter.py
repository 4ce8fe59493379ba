"""Exports the tree as a CSV file, and reads placements from one."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.export import files
from organizer.export.csv_escaping import escape_cell, join_levels, split_levels, unescape_cell
from organizer.export.plan import ExportItem, ExportOptions, ExportPlan, ExportResult, ExportScope, ExportStep
from organizer.formatting import format_count
from organizer.geo.place_resolution import locate_photos
from organizer.jobs import Job
from organizer.model.feedback import Feedback
from organizer.model.places import Place
from organizer.runtime import app_directories, atomic_write
from organizer.sources.tables import read_table
from organizer.views.albums import group_album_names

COLUMNS = ("path", "folder", "label", "placed", "tags")
_ADOPTED_COLUMN = "adopted"
# A table of an earlier release ends before these or after the first. A new column goes at the end.
_LATER_COLUMNS = (
    _ADOPTED_COLUMN,
    "stars",
    "flag",
    "date",
    "latitude",
    "longitude",
    "town",
    "region",
    "country",
    "people",
    "albums",
)
_LEADING_CELLS = re.compile(rb"\r\n" + rb'"((?:[^"]|"")*+)",' * 3)
_TRUE_VALUES = frozenset({"yes", "y", "true", "1", "x"})
_FALSE_VALUES = frozenset({"no", "n", "false", "0", ""})


class LabelTable(NamedTuple):
    """The rows of a table that give a label: each photo's path as written, and its label names, outermost first."""

    placements: list[tuple[str, tuple[str, ...]]]
    adoptions: list[tuple[str, tuple[str, ...]]]
    is_export: bool


def read_label_table(path: Path) -> LabelTable:
    """Read the table at `path`.

    A table with a `placed` column is an export, of which only the placed and adopted rows count. In any other table,
    each row with a label is a placement and the label is one name.
    """
    rows = read_table(path, ("path", "label"))
    if not any(row["label"] or "placed" in row for row in rows):
        raise OrganizerError(f"{path.name} gives no photo a label.")
    table = LabelTable([], [], "placed" in rows[0])
    for row in rows:
        if not table.is_export:
            if name := row["label"].strip():
                table.placements.append((row["path"], (name,)))
            continue
        is_placed, is_adopted = (_parse_boolean(row, column, path) for column in ("placed", _ADOPTED_COLUMN))
        if (is_placed or is_adopted) and (names := split_levels(unescape_cell(row["label"]))):
            assignment = (unescape_cell(row["path"]), names)
            table.placements.extend([assignment] * is_placed)
            table.adoptions.extend([assignment] * is_adopted)
    return table


def _parse_boolean(row: Mapping[str, str], column: str, path: Path) -> bool:
    value = row.get(column, "").strip().casefold()
    if value not in _TRUE_VALUES | _FALSE_VALUES:
        raise OrganizerError(f'The "{column}" column of {path} must say yes or no, not "{row[column]}".')
    return value in _TRUE_VALUES


def plan_csv_export(scope: ExportScope, options: ExportOptions, job: Job) -> ExportPlan:
    path = files.resolve_destination((scope.root, *scope.added_roots), options.destination)
    old_content = _read_previous_export(path)
    content = _render_table(scope, job)
    count_text = format_count(scope.photo_count, "photo")
    if content == old_content:
        summary = f"{path} is up to date."
        return ExportPlan(summary, [], [], lambda job: ExportResult(summary), scope.photo_count)
    files.check_free_space(path.parent, len(content), 1)
    reason = _get_backup_reason(scope, old_content, content) if old_content else None
    backup = atomic_write.find_backup_path(path) if reason else None
    note = f" The table that was there {reason}, so it is kept as {backup.name}." if backup else ""

    def write_table(job: Job) -> ExportResult:
        job.report_progress("Writing the table")
        if _read_previous_export(path) != old_content:
            raise OrganizerError(f"{path} has just changed, so it was left alone.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if backup:
            atomic_write.write_durably(backup, old_content)
        atomic_write.write_atomically(path, content)
        with suppress(OSError):  # Without the marker file, the next export makes a needless backup.
            _get_marker_path(content).parent.mkdir(parents=True, exist_ok=True)
            _get_marker_path(content).touch()
        return ExportResult(f"Wrote {count_text} to {path}.{note}")

    steps = [ExportStep("back up", str(backup))] if backup else []
    steps.append(ExportStep("replace" if old_content else "write", str(path)))
    return ExportPlan(f"Write {count_text} to {path}.{note}", steps, [], write_table, scope.photo_count)


def _get_backup_reason(scope: ExportScope, old_content: bytes, content: bytes) -> str | None:
    """Return why `content` must not simply replace `old_content`, or None if it may."""
    if not _get_marker_path(old_content).exists():
        return "may have been edited"
    if scope.is_partial or scope.tree.by != "topic" or scope.offline.prefixes:
        new_paths = {path for path, _ in _read_labels(content)}
        for path, label in _read_labels(old_content):
            if path not in new_paths and (scope.is_partial or scope.offline.contains(unescape_cell(path))):
                return "has other photos too"
            if label and scope.tree.by != "topic":
                return "has labels"
    return None


def _read_labels(content: bytes) -> Iterator[tuple[str, str]]:
    """Yield the path and label cells of a table that is exactly as an export wrote it."""
    # Only the leading cells are matched, since a cell of tags can exceed the csv module's field size limit.
    return ((match[1].decode(), match[3].decode()) for match in _LEADING_CELLS.finditer(content))


def _render_table(scope: ExportScope, job: Job) -> bytes:
    items, photo_items = tee(scope.iter_items(job, "Reading tags"))
    places = (place for _, place in locate_photos(item.photo for item in photo_items))
    album_names = group_album_names(scope.feedback, scope.tree.table)
    rows = (
        _build_row(item, place or Place(), album_names.get(item.photo.fingerprint, []), scope.feedback)
        for item, place in zip(items, places, strict=True)
    )
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    # Without the byte-order mark, Excel would read the file in the computer's legacy encoding.
    return f"{','.join(COLUMNS + _LATER_COLUMNS)}\r\n{text.getvalue()}".encode("utf-8-sig", "backslashreplace")


def _build_row(item: ExportItem, place: Place, albums: list[str], feedback: Feedback) -> tuple[object, ...]:
    photo = item.photo
    texts = (
        photo.path,
        join_levels(node.name for node in item.node_path),
        join_levels(item.label_path),
        "yes" if item.is_placed else "no",
        ", ".join(photo.keywords),
        "yes" if item.is_adopted(feedback) else "no",
    )
    # These are not the user's text, and a spreadsheet should read them as numbers and dates.
    values = (photo.stars, photo.flag, photo.date and photo.date.text.replace("T", " "), *(photo.position or ("", "")))
    names = (place.town, place.region, place.country, ", ".join(person.name for person in photo.people))
    return (*map(escape_cell, texts), *values, *(escape_cell(name or "") for name in (*names, "; ".join(albums))))


def _read_previous_export(path: Path) -> bytes:
    """Read the exported table at `path`, edited or not; b"" if there is none. Raise for any other file."""
    if not path.exists():
        return b""
    if not path.is_file():
        raise OrganizerError(f"{path} is not a file; name the table itself, such as {path / 'photos.csv'}.")
    with path.open("rb") as file:
        prefix = file.read(100)
        header = prefix.removeprefix(codecs.BOM_UTF8).translate(None, b'",;\t')
        if prefix and not header.startswith("".join(COLUMNS).encode()):
            raise OrganizerError(f"{path} exists and is not an exported table; choose another name.")
        return prefix + file.read()


def _get_marker_path(content: bytes) -> Path:
    """Return the path of the empty file that records that an export wrote exactly `content`."""
    return app_directories.get_cache_directory() / "exported-tables" / files.compute_digest(content)
