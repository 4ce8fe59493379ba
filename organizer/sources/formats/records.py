"""Records with common field names, such as "tags" and "caption": JSON sidecars and table rows."""

import re
from collections.abc import Mapping
from typing import Any

from organizer.sources import date_parsers, value_parsers, visibility
from organizer.sources.metadata import Metadata

TAG_FIELDS = ("tags", "tag", "keywords", "keyword", "hashtags", "tagstring", "subject", "subjects")
HIERARCHY_FIELDS = ("hierarchicalsubject", "hierarchical", "hierarchicalkeywords")
TITLE_FIELDS = ("title", "headline")
DESCRIPTION_FIELDS = ("description", "caption", "captions", "text", "content", "prompt", "alt", "alttext")
DATE_FIELDS = (
    *("taken", "datetaken", "datetimeoriginal", "takenat", "capturedate", "originalcreationdate"),
    *("date", "datetime"),
)
RATING_FIELDS = ("rating", "stars")

_SEPARATOR = re.compile(r"[,;|\t\n，、；]")
_MAX_MEAN_TAG_WORDS = 2.5
_QUOTED = re.compile(r'"([^"]*)"|\'([^\']*)\'')


def read_record(source: str, record: Mapping[str, Any], *, is_space_separated: bool = False) -> Metadata:
    """Convert `record`, whose keys are normalized by `normalize_field_name`, to Metadata."""

    def get_text(*names: str) -> str | None:
        return value_parsers.coalesce(
            text for name in names if name in record for text in value_parsers.parse_texts(record[name])
        )

    def get_tags(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            tag
            for name in names
            if name in record
            for tag in _parse_tags(record[name], is_space_separated, name in HIERARCHY_FIELDS)
        )

    tags = get_tags(TAG_FIELDS)
    description = get_text(*DESCRIPTION_FIELDS)
    latitude, longitude = get_text("latitude", "lat"), get_text("longitude", "lon", "lng")
    return Metadata(
        source,
        keywords=tuple(tag for tag in tags if "|" not in tag) or value_parsers.find_hashtags(description or ""),
        hierarchical=tuple(tag for tag in tags if "|" in tag) + get_tags(HIERARCHY_FIELDS),
        title=get_text(*TITLE_FIELDS),
        description=description,
        taken=value_parsers.coalesce(date_parsers.parse_date(record[name]) for name in DATE_FIELDS if name in record),
        stars=value_parsers.parse_stars(get_text(*RATING_FIELDS)),
        flag=visibility.read_flag(record),
        hidden_reason=visibility.read_hidden_reason(record),
        camera=get_text("camera"),
        position=value_parsers.validate_position(
            value_parsers.parse_degrees(latitude), value_parsers.parse_degrees(longitude)
        ),
    )


def are_space_separated(cells: list[str]) -> bool:
    """Return whether `cells` are space-separated: they have no other separator and are too long for single tags."""
    if any(_SEPARATOR.search(cell) for cell in cells):
        return False
    return sum(len(cell.split()) for cell in cells) > _MAX_MEAN_TAG_WORDS * len(cells)


def _parse_tags(value: object, is_space_separated: bool, is_hierarchical: bool) -> tuple[str, ...]:
    if isinstance(value, dict):  # Some image boards group tags by category.
        return tuple(tag for group in value.values() for tag in value_parsers.extract_names(group, "name"))
    if isinstance(value, list):
        return value_parsers.extract_names(value, "name", "tag", "title", "text", "label")
    text = (value_parsers.parse_text(value) or "").strip()
    if text.startswith("[") and text.endswith("]"):  # A list literal in a cell.
        return tuple(double or single for double, single in _QUOTED.findall(text)) or value_parsers.split_list(
            text[1:-1]
        )
    if text.startswith("#") and not value_parsers.strip_hashtags(text).strip(" ,;"):
        return value_parsers.find_hashtags(text)
    if is_space_separated:
        return tuple(text.split())
    tags = value_parsers.split_list(text)
    return tuple(text.split("|")) if len(tags) == 1 and not is_hierarchical else tags
