"""Escapes and unescapes CSV cells, so that a spreadsheet treats them as text."""

import re
from collections.abc import Iterable

from organizer.formatting import MONTH_NAMES

# Where the list separator is a semicolon, a spreadsheet also starts a new cell after one.
_FORMULA = r"(?='*\s*[=+\-@＝＋－＠])"
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA_START = re.compile(_CELL_START + _FORMULA)
_ESCAPED_FORMULA_START = re.compile(_CELL_START + "'" + _FORMULA)

# A spreadsheet would save "007" as 7 and "March 2019" as Mar-19. Plain whole numbers survive.
_MONTH = "|".join((*MONTH_NAMES, "Sept", *(month[:3] for month in MONTH_NAMES)))
_COERCED_VALUE = re.compile(
    rf"'*(true|false|(?![1-9]\d{{0,10}}$)(?=.*\d)([\d\s.,:/%$€£()+e-]|[ap]m|{_MONTH})++)", re.IGNORECASE
)
_LEVEL = re.compile(r"(?:\\[\\>]|[^>])+")
_RAW_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def escape_cell(text: str) -> str:
    """Insert an apostrophe before any part of `text` that a spreadsheet would evaluate or convert to a number."""
    escaped = _FORMULA_START.sub(r"\1'", text)
    return f"'{text}" if escaped == text and _COERCED_VALUE.fullmatch(text) else escaped


def unescape_cell(cell: str) -> str:
    """Invert `escape_cell`, and decode the escaped bytes of a file name that is not UTF-8."""
    text = _ESCAPED_FORMULA_START.sub(r"\1", cell)
    if text == cell and cell.startswith("'") and _COERCED_VALUE.fullmatch(cell):
        text = cell[1:]
    return _RAW_BYTE.sub(lambda match: chr(int(match[1], 16)), text)


def join_levels(names: Iterable[str]) -> str:
    """Join `names` as "Family > Kids", escaping each ">" and backslash in a name with a backslash."""
    return " > ".join(re.sub(r"[\\>]", r"\\\g<0>", name) for name in names)


def split_levels(text: str) -> tuple[str, ...]:
    levels = (re.sub(r"\\([\\>])", r"\1", level.strip()) for level in _LEVEL.findall(text))
    return tuple(filter(None, levels))
