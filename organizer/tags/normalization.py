"""Tag normalization: case, separators, accents and plurals."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from organizer.tags.word_lists import load_word_list

# Diacritics often omitted from Latin and Greek letters. Vietnamese tones and other scripts' marks change the word.
_OPTIONAL_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u0308\u030a-\u030c\u0327\u0328](?![\u0300-\u036f])")
_MIN_ACCENT_STRIPPING_LENGTH = 4  # Accents distinguish shorter words: "Bär" and "bar", "año" and "ano".
_LETTER_REPLACEMENTS = str.maketrans({"ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"})

# (plural suffix, singular suffix, stem pattern). The last alternative is for Spanish and Portuguese.
PLURAL_RULES = (
    ("s", "", re.compile(r".{2}[^s\d]$")),
    ("ies", "y", re.compile(r".{2}$")),
    ("es", "", re.compile(r".{2}(s|x|z|ch|sh|.o)$|.{2}[aeiou][lr]$")),
)


class CharacterMap(dict[int, str]):
    """A `str.translate` table that computes each character's replacement on first lookup."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self._replace(chr(code_point))
        return self[code_point]


_SEPARATOR_REMOVAL_TABLE = CharacterMap(
    lambda character: "" if unicodedata.category(character)[0] in "PZC" or character == "\ufe0f" else character
)


def normalize_tag(spelling: str) -> str:
    """Return the key of `spelling`, without case, spaces or punctuation: "New York" and "new_york" give "newyork"."""
    text = unicodedata.normalize("NFKC", spelling).casefold()
    if text.isalnum():
        return text
    sharp_suffix = "#" if len(text) == 2 and text[1] == "#" else ""  # C# is not C.
    return text.translate(_SEPARATOR_REMOVAL_TABLE) + sharp_suffix


def strip_accents(key: str) -> str:
    if key.isascii() or len(key) < _MIN_ACCENT_STRIPPING_LENGTH:
        return key
    letters = unicodedata.normalize("NFD", key.translate(_LETTER_REPLACEMENTS))
    return unicodedata.normalize("NFC", _OPTIONAL_ACCENTS.sub("", letters))


@cache
def load_irregular_plurals() -> dict[str, str]:
    return {
        plural: singular
        for plural, _, singular in (entry.partition(":") for entry in load_word_list("irregular_plurals"))
    }


@cache
def _index_plurals() -> dict[str, list[str]]:
    plurals_by_singular: dict[str, list[str]] = {}
    for plural, singular in load_irregular_plurals().items():
        plurals_by_singular.setdefault(singular, []).append(plural)
    return plurals_by_singular


def list_singular_candidates(key: str) -> list[str]:
    """Return the possible singular forms of `key`, most likely first. They need not be real words."""
    if key in load_irregular_plurals():
        return [load_irregular_plurals()[key]]
    if not key.endswith("s") or key in load_word_list("not_plurals"):
        return []
    return [
        key.removesuffix(plural) + singular
        for plural, singular, stem_pattern in PLURAL_RULES
        if key.endswith(plural) and stem_pattern.search(key.removesuffix(plural))
    ]


def list_tag_variants(spelling: str) -> list[str]:
    """Return the keys that may identify the same tag as `spelling`, closest first."""
    key = normalize_tag(spelling)
    unaccented = strip_accents(key)
    plurals = [f"{unaccented}s", f"{unaccented}es", f"{unaccented[:-1]}ies", *_index_plurals().get(unaccented, ())]
    return [
        key,
        unaccented,
        *list_singular_candidates(unaccented),
        *(plural_key for plural_key in plurals if unaccented in list_singular_candidates(plural_key)),
    ]
