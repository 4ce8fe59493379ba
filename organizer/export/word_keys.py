"""Normalized words and phrases of a text, for finding a tag inside it."""

import re
import unicodedata
from functools import lru_cache

from organizer.tags.normalization import CharacterMap, normalize_tag, strip_accents
from organizer.tags.rules import compute_match_key

_MAX_PHRASE_WORD_COUNT = 8
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[\u3040-\u9fff])|(?=[\u3040-\u9fff])")
_SEPARATORS_TO_SPACES = CharacterMap(
    lambda character: character if unicodedata.category(character)[0] in "LMN" else " "
)


def list_word_keys(text: str) -> list[str]:
    """Split `text` into normalized words. Each Chinese or Japanese character counts as a word."""
    spaced_text = _WORD_BOUNDARY.sub(" ", unicodedata.normalize("NFKC", text))
    return [normalize_tag(word) for word in spaced_text.translate(_SEPARATORS_TO_SPACES).split()]


@lru_cache(maxsize=1 << 14)
def list_phrase_keys(text: str) -> tuple[str, ...]:
    """Return the match keys of `text` and of each run of consecutive words in it."""
    words = list_word_keys(text)
    phrases = (
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _MAX_PHRASE_WORD_COUNT, len(words)) + 1)
    )
    return (compute_match_key(text), *map(strip_accents, phrases))
