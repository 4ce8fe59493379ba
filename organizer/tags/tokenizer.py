"""Tokenization of titles, captions and directory names."""

import re
import unicodedata
from functools import cache

from organizer.tags.normalization import CharacterMap, normalize_tag
from organizer.tags.word_lists import load_pattern, load_word_list

_MAX_CHARACTERS = 2000  # Longer text is truncated; the remainder rarely describes the photo.
_MAX_BOILERPLATE_LENGTH = 50
_MARKUP = re.compile(r"<[^<>]*>|&#?\w+;|https?://\S+|www\.\S+")
_EMAIL_ADDRESS = re.compile(r"(?<!\S)\S*@\S+")
# The English possessive, and French and Italian elisions such as "l'église".
_CLITIC = re.compile(r"['’]s\b|\b(?:[cdjln]|qu|(?:a|da|de|ne|su)ll)['’](?!s\b)", re.IGNORECASE)
_HAN = "\u3400-\u9fff々"
_UNSPACED_SCRIPT_RUN = re.compile(f"([{_HAN}]+|[\u30a1-\u30ff]+)|[\u3041-\u309f]+")  # Hiragana is mostly grammar.
_HAN_RUN = re.compile(f"[{_HAN}]{{3,}}")
_HAN_PARTICLES = re.compile("[的了在是与與及很们們这這]")
_KOREAN_PARTICLE = re.compile("(?<=[가-힣]{2})(?:에서|으로|[은는을를의에와과])$")


def _replace_separator(character: str) -> str:
    if character in "'’\u200c\u200d":
        return ""
    return character if unicodedata.category(character)[0] in "LMN" else " "


_SEPARATOR_TABLE = CharacterMap(_replace_separator)


def split_words(text: str) -> list[str]:
    """Return the words of `text` in order, with their case preserved."""
    text = _MARKUP.sub(" ", unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS]))
    if "@" in text:
        text = _EMAIL_ADDRESS.sub(" ", text)
    if "'" in text or "’" in text:
        text = _CLITIC.sub(" ", text)
    text = text.translate(_SEPARATOR_TABLE)
    if text.isascii():
        return text.split()
    text = _UNSPACED_SCRIPT_RUN.sub(r" \1 ", _HAN_PARTICLES.sub(" ", text))
    return [token for word in text.split() for token in _split_cjk_word(word)]


def _split_cjk_word(word: str) -> list[str]:
    """Split a Han run into overlapping bigrams, the usual word length, or strip a Korean particle from `word`."""
    if _HAN_RUN.fullmatch(word):
        return [word[start : start + 2] for start in range(len(word) - 1)]
    return [_KOREAN_PARTICLE.sub("", word)]


def extract_terms(text: str) -> list[str]:
    """Return the words of `text`, with names such as "New York" as one term; [] for a camera's default caption."""
    if len(text) < _MAX_BOILERPLATE_LENGTH and load_pattern("bookkeeping").fullmatch(normalize_tag(text)):
        return []
    words, name_prefixes = split_words(text), _load_name_prefixes()
    if not name_prefixes.isdisjoint(words):
        for index in reversed(range(len(words) - 1)):
            if words[index] in name_prefixes and _is_name_continuation(words[index + 1]):
                words[index : index + 2] = [" ".join(words[index : index + 2])]
    return words


@cache
def _load_name_prefixes() -> frozenset[str]:
    return frozenset(map(str.title, load_word_list("name_starts")))


def _is_name_continuation(word: str) -> bool:
    return (
        word.istitle()
        and word.casefold() not in load_word_list("filler")
        and word.casefold() not in load_word_list("stop")
    )
