"""Text sidecars: a tag a line, a list with commas, hashtags, or a caption."""

import re

from organizer.sources import value_parsers
from organizer.sources.formats.base import Format, Sidecar
from organizer.sources.limits import MAX_TEXT_SIDECAR_BYTES, check_byte_count
from organizer.sources.metadata import Metadata, SourceKind

_MIN_PROSE_WORDS = 4  # The mean between separators. Tags have fewer.
_MAX_TAG_WORDS = 8
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,4}|[^\s\u3040-\u30ff\u3400-\u9fff]+"
)  # Some scripts have no spaces.
_SENTENCE_END = re.compile(r"\w\w[.!?…。！？]+$")
_CAPTION_START = re.compile(r"(an?|my|our|this|there) \w+ \w", re.IGNORECASE)
_URL_LINE = re.compile(r"^ *https?://\S+ *$", re.MULTILINE)


def _read_sidecar(sidecar: Sidecar) -> Metadata:
    check_byte_count(len(sidecar.text), MAX_TEXT_SIDECAR_BYTES)
    text = _URL_LINE.sub("", "\n".join(sidecar.text.splitlines())).replace("\\(", "(").replace("\\)", ")").strip()
    hashtags = value_parsers.find_hashtags(text)
    if all(tag.isdigit() for tag in hashtags):  # As in "Route #66".
        return _parse_caption_or_list(text)
    remainder = value_parsers.strip_hashtags(text)
    parts = [part for part in value_parsers.split_list(remainder) if any(map(str.isalnum, part))]
    non_hashtag_entries = [part for part in value_parsers.split_list(text) if not value_parsers.find_hashtags(part)]
    if len(parts) > 1 and parts == non_hashtag_entries and not _is_prose(parts):
        return Metadata(SourceKind.TEXT_SIDECAR, keywords=(*parts, *hashtags))
    return Metadata(SourceKind.TEXT_SIDECAR, keywords=hashtags, description=text if parts else None)


def _parse_caption_or_list(text: str) -> Metadata:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    split_lines = [value_parsers.split_list(line) for line in lines]
    # If most lines have one tag, a comma is part of the tag.
    has_list_lines = 2 * sum(len(parts) > 1 for parts in split_lines) > len(lines) or (
        lines and len(split_lines[0]) > 2
    )
    entries = (
        [part for parts in split_lines for part in parts] if has_list_lines else [line.strip(",; ") for line in lines]
    )
    if _is_prose(entries):
        return Metadata(SourceKind.TEXT_SIDECAR, description=text)
    tags = tuple(entry for entry in entries if _count_words(entry) <= _MAX_TAG_WORDS)
    sentences = "\n".join(entry for entry in entries if _count_words(entry) > _MAX_TAG_WORDS)
    return Metadata(SourceKind.TEXT_SIDECAR, keywords=tags, description=sentences, may_be_caption=True)


def _is_prose(entries: list[str]) -> bool:
    if not entries:
        return False
    word_counts = sorted(map(_count_words, entries))
    mean, median = sum(word_counts) / len(word_counts), word_counts[len(word_counts) // 2]
    if median < 2:
        return False
    is_sentence = _SENTENCE_END.search(entries[-1][-20:]) or _CAPTION_START.match(entries[0])
    return mean >= _MIN_PROSE_WORDS or bool(is_sentence and mean >= 2 and sum(word_counts) > 2)


def _count_words(text: str) -> int:
    return len(_WORD.findall(text))


FORMAT = Format((".txt", ".tags.txt", ".caption", ".tags"), _read_sidecar)
