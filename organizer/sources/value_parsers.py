"""Parsers for numbers, coordinates, ratings and lists. They return None for invalid input."""

import html
import math
import re
from collections.abc import Iterable
from typing import Any, TypeVar
from unicodedata import normalize

from organizer.model.photos import Exposure, StatedLocation
from organizer.sources.metadata import Flag

Value = TypeVar("Value")

_MAX_SLASHES = 4
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DEGREES = re.compile(r"([-−+(NSEW]?) ?(\d.{0,40}?) ?([-)NSEW]?)")
_NEGATIVE_MARKERS = frozenset("-−(SW")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
# Marks are not word characters, but the scripts of India and Thailand cannot be written without them.
_HASHTAG = re.compile(r"(?<![&/])[#＃]([\w\u0300-\u036f\u0900-\u0e7f\u3099\u309a]+)")
_LIST_SEPARATOR = re.compile(r"[,;\t\n\r，、；]")


def parse_text(value: object) -> str | None:
    """Return a non-blank string or a number as text, otherwise None. JSON writers turn the tag "2012" into a number."""
    if isinstance(value, str):
        return value if value.strip() else None
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def parse_texts(values: object) -> tuple[str, ...]:
    """Return the non-blank texts of a list, or of a single value."""
    return tuple(filter(None, map(parse_text, values if isinstance(values, list | tuple) else [values])))


def get_nested(document: Any, *keys: str | int) -> Any:
    """Return the value at the path `keys` in a JSON `document`, or None if the path does not exist."""
    try:
        for key in keys:
            document = document[key]
    except (LookupError, TypeError):
        return None
    return document


def extract_names(entries: object, *keys: str) -> tuple[str, ...]:
    """Return the strings in the list `entries`; an object contributes the first of `keys` that has text."""
    if not isinstance(entries, list):
        return ()
    return parse_texts(
        [
            coalesce(parse_text(entry.get(key)) for key in keys) if isinstance(entry, dict) else entry
            for entry in entries
        ]
    )


def coalesce(values: Iterable[Value | None]) -> Value | None:
    for value in values:
        if value is not None:
            return value
    return None


def split_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _LIST_SEPARATOR.split(text))))


def find_hashtags(text: str) -> tuple[str, ...]:
    return tuple(_HASHTAG.findall(text))


def strip_hashtags(text: str) -> str:
    return _HASHTAG.sub("", text)


def strip_markup(value: object) -> str | None:
    text = parse_text(value)
    return text and " ".join(html.unescape(_MARKUP.sub(" ", text)).split())


def parse_number(value: object) -> float | None:
    try:
        return float((parse_text(value) or "").replace(",", "."))
    except ValueError:
        return None


def parse_positive_number(value: object) -> float | None:
    """Parse a number, a fraction such as "1/250", or a measure such as "50.0 mm". Cameras write 0 for unknown."""
    if isinstance(value, str):
        numerator, _, denominator = value.removesuffix("mm").partition("/")
        value = (parse_number(numerator) or 0) / (parse_number(denominator or 1) or math.inf)
    return float(value) if isinstance(value, int | float) and 0 < value < math.inf else None


def create_exposure(*values: object) -> Exposure | None:
    """Parse `values`, the fields of an Exposure. Return None if all are unknown."""
    exposure = Exposure._make(map(parse_positive_number, values))
    return exposure if any(exposure) else None


def create_location(*names: str | None) -> StatedLocation | None:
    """Return the location whose fields are `names`, or None if all are blank."""
    location = StatedLocation._make((name or "").strip() for name in names)
    return location if any(location) else None


def parse_degrees(value: object, hemisphere: object = None) -> float | None:
    """Parse a decimal number, `41,15.394N` or `43 deg 28' 2.81" N` into degrees, negative for south and west."""
    text = normalize("NFKC", parse_text(value) or "").strip().upper()
    if not (match := _DEGREES.fullmatch(text)):
        return None
    prefix, numbers, suffix = match.groups()
    decimal = (
        None if suffix.isalpha() else parse_number(numbers)
    )  # Before a compass letter, a comma is not a decimal point.
    parts = [decimal] if decimal is not None else map(float, _NUMBER.findall(numbers)[:3])
    magnitude = sum(part / 60**index for index, part in enumerate(parts))
    is_negative = not _NEGATIVE_MARKERS.isdisjoint(prefix + suffix + str(hemisphere).upper()[:1])
    return -magnitude if is_negative else magnitude


def validate_position(latitude: float | None, longitude: float | None) -> tuple[float, float] | None:
    """Return (latitude, longitude) in degrees, or None if out of range or (0, 0), which devices write for unknown."""
    if latitude is None or longitude is None or not (latitude or longitude):
        return None
    return (round(latitude, 7), round(longitude, 7)) if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def parse_stars(rating: object) -> int | None:
    """Parse a rating into 0 to 5 stars. The reject rating, -1, yields 0."""
    number = parse_number(rating)
    return max(0, round(number)) if number is not None and -1 <= number <= 5 else None


def parse_reject_flag(rating: object) -> Flag | None:
    """Parse a rating of -1 as the reject flag."""
    return "reject" if parse_number(rating) == -1 else None


def format_camera(make: object, model: object) -> str | None:
    """Format a camera name such as "Nikon D80", without a repeated manufacturer or its legal form."""
    make_words, model_words = (parse_text(make) or "").split(), (parse_text(model) or "").split()
    if not model_words or any(word.lower() in model_words[0].lower() for word in make_words):
        return " ".join(model_words) or None
    return " ".join(make_words[:1] + model_words)


def parse_color_label(label: object) -> str | None:
    """Return the color label in lowercase, which may be user-defined text."""
    text = (parse_text(label) or "").strip().lower()
    return text if text not in ("", "none") else None


def convert_slash_paths(paths: Iterable[str], known_tags: Iterable[str]) -> tuple[str, ...]:
    """Convert `Music/AC/DC` to `Music|AC/DC`: a slash separates levels, except inside one of `known_tags`."""
    slash_tags = {level for tag in known_tags if "/" in tag for level in tag.split("|") if "/" in level}
    widths = sorted({tag.count("/") + 1 for tag in slash_tags}, reverse=True)[-_MAX_SLASHES:]
    converted = []
    for path in paths:
        segments, levels, index = path.split("/"), [], 0
        while index < len(segments):
            width = next((width for width in widths if "/".join(segments[index : index + width]) in slash_tags), 1)
            levels.append("/".join(segments[index : index + width]))
            index += width
        converted.append("|".join(levels))
    return tuple(converted)
