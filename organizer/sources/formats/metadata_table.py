"""One table for many photos: CSV, TSV, JSON Lines or a JSON list, with a column that names each photo."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

from organizer.errors import OrganizerError
from organizer.model.photos import Problem
from organizer.sources import tables, value_parsers, visibility
from organizer.sources.extensions import MEDIA_EXTENSIONS
from organizer.sources.file_index import FileIndex, get_extension, get_file_name, strip_extension
from organizer.sources.formats import exiftool, records
from organizer.sources.formats.base import Format, Link, Sidecar, parse_json
from organizer.sources.formats.table_dates import rewrite_dates
from organizer.sources.formats.table_paths import match_photos
from organizer.sources.limits import MAX_TABLE_BYTES
from organizer.sources.metadata import Metadata, validate_metadata

Record = dict[str, Any]

_PATH_COLUMNS = (
    *(exiftool.FILE_FIELD, "path", "filepath", "relativepath", "imagepath", "filename", "file", "imagefile"),
    *("imagename", "image", "photo", "picture", "img", "imgname", "originalfilename"),
    *("name", "imageid", "photoid", "id"),
)
_GENERIC_COLUMNS = frozenset({"name", "imageid", "photoid", "id"})  # Also common in unrelated tables.
_METADATA_COLUMNS = frozenset(
    (
        *records.TAG_FIELDS,
        *records.HIERARCHY_FIELDS,
        *records.TITLE_FIELDS,
        *records.DESCRIPTION_FIELDS,
        *visibility.FIELD_NAMES,
    )
)
_CLASS_COLUMNS = ("label", "labels", "class", "category")  # Tags in a data set; elsewhere, user placements.
_CSV_EXPORT_COLUMNS = frozenset({"path", "folder", "label", "placed"})
_TABLE_NAMES = ("metadata", "tags", "keywords", "captions")
_KEY = re.compile(r'"([^"\n]{1,260})"\s*:')


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    for path in file_index.get_unpaired_files(".csv", ".tsv", ".jsonl", ".ndjson", ".json"):
        with file_index.report_errors(path):
            table = _Table(file_index, path)
            rows = table.read_csv_records() if get_extension(path) in (".csv", ".tsv") else table.read_json_records()
            yield from table.link_rows(list(rows))


class _Table:
    def __init__(self, file_index: FileIndex, path: str) -> None:
        self._file_index = file_index
        self._path = path
        self._file = Sidecar(file_index.root, path, limit=MAX_TABLE_BYTES)
        self._has_table_name = strip_extension(get_file_name(path)).lower() in _TABLE_NAMES
        self._class_columns = _CLASS_COLUMNS if strip_extension(get_file_name(path)).lower() == "metadata" else ()
        self._is_delimited = False

    def read_csv_records(self) -> Iterator[Record]:
        self._is_delimited = True
        header = tables.find_header(self._file.head, self._is_header) and tables.find_header(
            self._file.text, self._is_header
        )
        if not header:
            if self._has_table_name:
                raise OrganizerError(
                    'It has no header row with a "file" or "path" column and a "tags" or "caption" column.'
                )
            return
        if _CSV_EXPORT_COLUMNS.issubset(header.columns):
            return
        last_column = header.columns[-1]
        for row in tables.read_rows(self._file.text, header):
            if row.extra_cells and visibility.normalize_field_name(last_column) not in records.TAG_FIELDS:
                self._file_index.report_problem(Problem(self._path, tables.format_extra_cells_error(row, header)))
            else:  # Unquoted tags overflow into extra cells.
                yield row.cells | {last_column: ", ".join((row.cells[last_column], *row.extra_cells))}

    def read_json_records(self) -> Iterator[Record]:
        head, keys = self._file.head.lstrip(), _KEY.findall(self._file.head)
        if get_extension(self._path) == ".json" and keys and get_extension(keys[0]) in MEDIA_EXTENSIONS:
            for name, value in self._file.json.items() if head.startswith("{") else ():
                yield (value if isinstance(value, dict) else {"tags": value}) | {"path": name}
        elif not self._is_header(keys):
            return
        elif head.startswith("[") or (get_extension(self._path) == ".json" and not head.startswith("{")):
            yield from (record for record in self._file.json if isinstance(record, dict))
        elif get_extension(self._path) != ".json":
            for line_number, line in enumerate(StringIO(self._file.text, newline=None), 1):
                with self._file_index.report_errors(self._path):
                    if line.strip() and isinstance(record := parse_json(line.strip(), line_number), dict):
                        yield record

    def link_rows(self, rows: list[Record]) -> Iterator[Link]:
        names = {key: visibility.normalize_field_name(key) for key in dict.fromkeys(key for row in rows for key in row)}
        columns = [key for expected in _PATH_COLUMNS for key, name in names.items() if name == expected]
        if not columns:
            return
        matches = (
            match_photos(self._file_index, self._path, [value_parsers.parse_text(row.get(key)) or "" for row in rows])
            for key in columns
        )
        match, column = max(zip(matches, columns, strict=True), key=lambda pair: sum(map(bool, pair[0].photos)))
        if not any(match.photos) and names[column] in _GENERIC_COLUMNS and not self._has_table_name:
            return
        for reason in match.reasons:
            self._file_index.report_problem(Problem(self._path, reason))
        for photos, candidates, metadata in zip(
            match.photos, match.candidates, self._parse_rows(rows, names), strict=True
        ):
            if candidates and (metadata.hidden_reason or metadata.flag == "reject"):
                # An ambiguous row tags no photo, but it must not leave the photo that it hides public.
                hidden = Metadata(metadata.source, hidden_reason=metadata.hidden_reason or "hidden")
                yield from ((photo, hidden) for photo in candidates)
            with self._file_index.report_errors(self._path):
                yield from [(photo, validate_metadata(metadata)) for photo in photos]

    def _parse_rows(self, rows: list[Record], names: dict[str, str]) -> Iterator[Metadata]:
        source = get_file_name(self._path)
        for column in (key for key, name in names.items() if name in records.DATE_FIELDS):
            with self._file_index.report_errors(self._path):
                rewrite_dates(rows, column)
        if exiftool.FILE_FIELD in names.values():
            return (exiftool.read_record(source, row, has_joined_lists=self._is_delimited) for row in rows)
        names = names | {key: "subjects" for key, name in names.items() if name in self._class_columns}
        tag_columns = [key for key, name in names.items() if name in records.TAG_FIELDS and name != "subjects"]
        is_space_separated = records.are_space_separated(
            [cell for key in tag_columns for row in rows if (cell := value_parsers.parse_text(row.get(key)))]
        )
        normalized_rows = ({names[key]: value for key, value in row.items()} for row in rows)
        return (records.read_record(source, row, is_space_separated=is_space_separated) for row in normalized_rows)

    def _is_header(self, columns: list[str]) -> bool:
        names = set(map(visibility.normalize_field_name, columns))
        has_content = not names.isdisjoint((*_METADATA_COLUMNS, *self._class_columns))
        return exiftool.FILE_FIELD in names or (has_content and not names.isdisjoint(_PATH_COLUMNS))


FORMAT = Format(find_links=_find_links)
