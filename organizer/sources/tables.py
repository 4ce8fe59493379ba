"""Parsing of delimited tables with any common separator, lines above the header, and empty rows."""

import csv
from collections.abc import Callable, Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.sources.files import format_error_clause, read_bytes
from organizer.sources.limits import MAX_TABLE_BYTES
from organizer.sources.text import decode_text

_SEPARATORS = ",;\t|"
_MAX_HEADER_LINE = 50


class Header(NamedTuple):
    line_number: int  # One-based.
    separator: str
    columns: list[str]  # In lower case.


class Row(NamedTuple):
    line_number: int
    cells: dict[str, str]
    extra_cells: list[str]  # Cells after the last column, caused by an unquoted separator.


def read_table(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    """Return the rows below the header that has the `required` columns, keyed by lowercase column name."""
    try:
        return _parse_table(decode_text(read_bytes(path, MAX_TABLE_BYTES)), [name.lower() for name in required])
    except (OSError, OrganizerError) as error:
        raise OrganizerError(f"{path.name} cannot be used as a table: {format_error_clause(error)}") from error


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Return the first line whose lowercase cells satisfy `is_header`, using the separator that yields most cells."""
    for line_number, line in enumerate(islice(StringIO(text, newline=None), _MAX_HEADER_LINE), 1):
        headers = [Header(line_number, separator, _parse_column_names(line, separator)) for separator in _SEPARATORS]
        if matches := [header for header in headers if is_header(header.columns)]:
            return max(matches, key=lambda header: len(header.columns))
    return None


def read_rows(text: str, header: Header) -> Iterator[Row]:
    """Yield the rows below `header`, skipping empty rows and repetitions of the header."""
    lines = islice(StringIO(text, newline=None), header.line_number, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    column_count = len(header.columns)
    line = header.line_number + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row] + [""] * (column_count - len(row))
            if any(cells) and [cell.lower() for cell in cells[:column_count]] != header.columns:
                yield Row(
                    line, dict(zip(header.columns, cells, strict=False)), list(filter(None, cells[column_count:]))
                )
            line = header.line_number + reader.line_num + 1
    except csv.Error as error:
        raise OrganizerError(f"A quotation mark on line {line} is misplaced or never closed.") from error


def format_extra_cells_error(row: Row, header: Header) -> str:
    separator = "tab" if header.separator == "\t" else f'"{header.separator}"'
    return f"Line {row.line_number} has more cells than the header; quote any cell that contains a {separator}."


def _parse_table(text: str, required: list[str]) -> list[dict[str, str]]:
    if not text.strip():
        raise OrganizerError("It is empty.")
    header = find_header(text, lambda columns: any(columns) and all(name in columns for name in required))
    if header is None:
        names = " and ".join(f'"{name}"' for name in required)
        raise OrganizerError(f"It has no header row that names {names}.")
    if duplicate_names := [name for name in required if header.columns.count(name) > 1]:
        raise OrganizerError(f'It has more than one "{duplicate_names[0]}" column.')
    rows = list(read_rows(text, header))
    if overlong_row := next((row for row in rows if row.extra_cells), None):
        raise OrganizerError(format_extra_cells_error(overlong_row, header))
    return [row.cells for row in rows]


def _parse_column_names(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip().lower() for cell in cells]
