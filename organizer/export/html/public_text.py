"""The allow-list that decides which keywords and titles a gallery publishes."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from posixpath import splitext

from organizer.export.word_keys import list_phrase_keys, list_word_keys
from organizer.model.photos import Photo
from organizer.sources.metadata import SourceKind
from organizer.tags.rules import TagFilter, compute_match_key
from organizer.tags.word_lists import load_word_list

NOT_PLAIN_TEXT = "It is not plain words, so it may be a position, a path or an address."
SUPPRESSED_TAG = "It is, or contains, a hidden or ignored tag."
FROM_DESCRIPTION = "It comes from a description."
FROM_PATH = "It comes from a file or directory name."
FROM_PEOPLE = "It is the name of a person who is marked in the photo."

_MAX_TEXT_LENGTH = 200
_MAX_GUESSED_TAG_WORD_COUNT = 3
# Sources that have no keyword field, and derive keywords from other text.
_REASONS_BY_SOURCE: dict[str, str] = {
    SourceKind.DIRECTORY_NAME: FROM_PATH,
    SourceKind.TAKEOUT_ALBUM: FROM_PATH,
    SourceKind.ICLOUD_ALBUM: FROM_PATH,
    SourceKind.PEOPLE: FROM_PEOPLE,
    SourceKind.INSTAGRAM: FROM_DESCRIPTION,
}

_PUNCTUATION = frozenset(" ,.:;!?¡¿&+#_/()-–—·'\"‘’“”„«»、。「」『』・\u200c\u200d")
# Punctuation that joins two words, as in a path, file name, URL or machine tag, is allowed only in these forms.
_ALLOWED_JOINS = re.compile(r"(?<![\w./])(?:(?:[^\W\d_]\.){2,}|[^\W\d_]{1,2}/[^\W\d_]{1,2})(?![\w./])|\.{3}")
_JOIN = re.compile(r"/|[.:][^\s)\"'’”»]|\S\+\w")
_DATE = re.compile(
    r"(?<![\w.,])(?:(?:19|20)\d\d(?:[-./]\d\d?){2}|(?:\d\d?[-./]){2}(?:19|20)\d\d|(?:19|20)\d\ds?)(?![a-z\d_]|[.,]\d)",
    re.ASCII | re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
# The forms that a word with digits may take: 747, A380, Route66, 50mm, 4th.
_NUMERIC_WORD = re.compile(r"\d{1,4}|[a-z_]+\d{1,3}|\d{1,3}[a-z_]+", re.IGNORECASE)
_ASCII_WORD_WITH_DIGIT = re.compile(r"(?<![a-z\d_])[a-z_]*\d[a-z\d_]*", re.IGNORECASE)
_COORDINATE = re.compile(
    r"\d,\d|\d ?[NS]\b.*\d ?[EOW]\b|\b[NS] ?\d.*\b[EOW] ?\d|\b(?:lat|lon|lng)\w*\W+\d", re.IGNORECASE
)


@lru_cache(maxsize=1 << 16)
def is_plain_text(text: str) -> bool:
    """Test whether `text` consists of words, ordinary punctuation, dates and at most two short numbers.

    Too few digits remain to hold a position in any notation, and no path, file name or address is well-formed.
    """
    text = unicodedata.normalize("NFKC", text)
    if len(text) > _MAX_TEXT_LENGTH or not all(map(_is_allowed_character, text)):
        return False
    text = _ALLOWED_JOINS.sub(" ", _DATE.sub(" ", text))
    numbers = _NUMBER.findall(text)
    return (
        len(numbers) <= 2
        and sum(map(len, numbers)) <= 4
        and all(map(_NUMERIC_WORD.fullmatch, _ASCII_WORD_WITH_DIGIT.findall(text)))
        and not _JOIN.search(text)
        and not _COORDINATE.search(text)
    )


def check_keywords(
    photo: Photo, added_tags: tuple[str, ...], tag_filter: TagFilter
) -> Iterator[tuple[str, str | None]]:
    """Yield each keyword of `photo` with the reason to omit it, or None if it is public."""
    guessed_keywords = _find_guessed_keywords(photo)
    description = (photo.description or "").casefold()
    for keyword in photo.keywords:
        reason = _check_text(keyword, photo, tag_filter)
        if not reason and keyword not in added_tags:
            reason = guessed_keywords.get(keyword)
            if keyword in photo.hashtags or (" " in keyword and keyword.casefold() == description):
                reason = FROM_DESCRIPTION
            elif "_" in keyword and keyword in splitext(photo.path)[0].split("/"):
                reason = FROM_PATH
        yield keyword, reason


def check_title(photo: Photo, root_name: str, tag_filter: TagFilter) -> str | None:
    """Return the reason to omit the title of `photo`, or None if it is public. `root_name` names the root directory."""
    title = photo.title or ""
    if reason := _check_text(title, photo, tag_filter):
        return reason
    title_key, description_key = compute_match_key(title), compute_match_key(photo.description or "")
    if description_key and (
        title_key in description_key
        or description_key in title_key
        or set(list_word_keys(title)) <= set(list_word_keys(photo.description or ""))
    ):
        return FROM_DESCRIPTION
    # Batch renaming and uploaders append counters, so digits are ignored.
    path_keys = {_NUMBER.sub("", compute_match_key(name)) for name in (root_name, *splitext(photo.path)[0].split("/"))}
    is_identifier = "_" in title or (title.isascii() and " " not in title and not title.rstrip("!?.").isalpha())
    return FROM_PATH if is_identifier or _NUMBER.sub("", title_key) in path_keys else None


def _is_allowed_character(character: str) -> bool:
    is_emoji = character > "\u25ff" and unicodedata.category(character) in ("So", "Sk")
    return character in _PUNCTUATION or unicodedata.category(character)[0] in "LMN" or is_emoji


def _check_text(text: str, photo: Photo, tag_filter: TagFilter) -> str | None:
    if not is_plain_text(text):
        return NOT_PLAIN_TEXT
    for variants in tag_filter.ignored_variants, tag_filter.get_hidden_variants(photo.fingerprint):
        if variants and not variants.isdisjoint(list_phrase_keys(text)):
            return SUPPRESSED_TAG
    return None


def _find_guessed_keywords(photo: Photo) -> dict[str, str]:
    """Map each keyword that only a caption or an album directory supplied to the reason to omit it."""
    guessed_keywords: dict[str, str] = {}
    stated_keywords: set[str] = set()
    for source, keywords in photo.origins:
        if source in _REASONS_BY_SOURCE:
            guessed_keywords |= dict.fromkeys(keywords, _REASONS_BY_SOURCE[source])
        elif source == SourceKind.TEXT_SIDECAR and _is_possible_caption(photo, keywords):
            guessed_keywords |= dict.fromkeys(keywords, FROM_DESCRIPTION)
        else:
            stated_keywords.update(keywords)
    return {keyword: reason for keyword, reason in guessed_keywords.items() if keyword not in stated_keywords}


def _is_possible_caption(photo: Photo, keywords: tuple[str, ...]) -> bool:
    """Test whether the `keywords` of a text sidecar, which has no field names, could be a short caption."""
    phrases = [words for keyword in keywords if len(words := keyword.casefold().split()) > 1]
    return (
        any(sidecar.casefold().endswith(".caption") for sidecar in photo.sidecars)
        or len(keywords) == 1 < len(list_word_keys(keywords[0]))
        or any(
            len(words) > _MAX_GUESSED_TAG_WORD_COUNT or not load_word_list("stop").isdisjoint(words)
            for words in phrases
        )
    )
