"""Conversion of names and field values to text that XML and keyword lists can hold."""

import re
from collections.abc import Iterable
from functools import lru_cache

TOPICS_KEYWORD = "Topics"  # The first level of every topic's path.

_ILLEGAL_CHARACTERS = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_COMMA_AND_SPACE = re.compile(" ?, ")
_SEPARATORS = str.maketrans("|/,", "---")


def sanitize_text(text: str) -> str:
    """Return `text` with LF line breaks, and a space for each character that is illegal in XML."""
    return _ILLEGAL_CHARACTERS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def sanitize_name(name: str) -> str:
    """Return `name` as one non-empty line of legal XML text."""
    return " ".join(sanitize_text(name).split()) or "_"


@lru_cache(maxsize=1 << 14)
def format_level(name: str) -> str:
    """Return `name` as one keyword level. "|" and "/" cannot be escaped, and darktable splits keywords at commas."""
    return _COMMA_AND_SPACE.sub(" - ", sanitize_name(name)).translate(_SEPARATORS)


def format_path(names: Iterable[str]) -> str:
    """Return the hierarchical keyword for `names`, outermost first."""
    return "|".join(map(format_level, names))
