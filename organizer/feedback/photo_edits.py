"""Validation and application of the edits of a photo's rating, date, town and people."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, get_args

from organizer.errors import OrganizerError
from organizer.feedback.label_edits import normalize_label_name
from organizer.formatting import format_quoted
from organizer.model.dates import PhotoDate
from organizer.model.feedback import Feedback
from organizer.model.photo_edits import (
    EDIT_FIELDS,
    MAX_STARS,
    USER_SOURCE,
    EditChange,
    FlagChoice,
    PeopleEdit,
    decode_edit_value,
)

MIN_YEAR, MAX_YEAR = 1826, 2200  # From the first photograph.

_DATE = re.compile(r"\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)?)?", re.ASCII)
_SHIFT = re.compile(r"([+-]?)(?:(\d{1,6})d)?(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:(\d{1,9})s)?", re.ASCII)
_MAX_UTC_OFFSET_MINUTES = 24 * 60


def change_photo_edits(feedback: Feedback, changes: Iterable[EditChange]) -> Feedback:
    return replace(feedback, photo_edits=feedback.photo_edits.with_changes(changes))


def validate_stars(stars: object) -> None:
    if type(stars) is not int or not 0 <= stars <= MAX_STARS:
        raise OrganizerError(f"stars={stars!r} must be a whole number from 0 to {MAX_STARS}.")


def validate_flag(flag: object) -> None:
    if flag not in get_args(FlagChoice):
        raise OrganizerError(f"flag={flag!r} is not one of {', '.join(get_args(FlagChoice))}.")


def parse_date(text: str) -> PhotoDate:
    """Parse a year, a month, a day or a local time in ISO 8601 notation; a space may replace the "T"."""
    date = PhotoDate("T".join(text.upper().split()), USER_SOURCE)
    try:
        year = datetime.fromisoformat(date.start).year if _DATE.fullmatch(date.text) else None
    except ValueError:
        year = None
    if year is None:
        raise OrganizerError(f"{format_quoted(text)} is not a date such as 1998, 2019-07-14 or 2019-07-14 18:02.")
    if not MIN_YEAR <= year <= MAX_YEAR:
        raise OrganizerError(f"The year {year} is not between {MIN_YEAR} and {MAX_YEAR}.")
    return date


def parse_shift(text: str) -> timedelta:
    """Parse a signed duration in days, hours, minutes and seconds, such as "-1d2h" or "+90m"."""
    match = _SHIFT.fullmatch("".join(text.lower().split()).replace("−", "-"))
    if not match or not any(match.groups()[1:]):
        raise OrganizerError(f"{format_quoted(text)} is not a shift such as +2h, -1h30m or +365d.")
    days, hours, minutes, seconds = (int(number or 0) for number in match.groups()[1:])
    return timedelta(days, seconds, hours=hours, minutes=minutes) * (-1 if match[1] == "-" else 1)


def format_shift(shift: timedelta) -> str:
    """Format `shift` in the notation of `parse_shift`, as in "−1d 2h"."""
    size = abs(shift)
    counts = (size.days, size.seconds // 3600, size.seconds // 60 % 60, size.seconds % 60)
    text = " ".join(f"{count}{unit}" for count, unit in zip(counts, "dhms", strict=True) if count)
    return f"{'−' if shift < timedelta() else '+'}{text or '0s'}"


def shift_date(date: PhotoDate, shift: timedelta) -> PhotoDate:
    """Shift `date`, which must have a day. One without a time counts as noon, and stays without."""
    try:
        time = datetime.fromisoformat(date.start if date.has_time else f"{date.text}T12") + shift
    except OverflowError as error:
        raise OrganizerError(f"A shift of {format_shift(shift)} leaves the calendar.") from error
    text = (
        time.isoformat(timespec="seconds") + date.text[len(date.start) :] if date.has_time else time.date().isoformat()
    )
    return parse_date(text)._replace(utc_offset_minutes=date.utc_offset_minutes)


def edit_people(edit: PeopleEdit | None, name: str, *, is_present: bool) -> PeopleEdit:
    """Return `edit` with `name` added if `is_present`, and otherwise removed."""
    added, removed = (tuple(n for n in names if n.casefold() != name.casefold()) for names in edit or PeopleEdit())
    return PeopleEdit((*added, name), removed) if is_present else PeopleEdit(added, (*removed, name))


def parse_edit(fingerprint: int, name: Any, json_value: Any) -> EditChange:
    """Decode a value from a file. Raise `ValueError`, `TypeError` or `KeyError` if it is invalid."""
    if name not in EDIT_FIELDS:
        raise ValueError(f"the field {name!r} is unknown")
    value = decode_edit_value(name, json_value)
    try:
        match name:
            case "stars":
                validate_stars(value)
            case "flag":
                validate_flag(value)
            case "date":
                offset = value.utc_offset_minutes
                if offset is not None and (type(offset) is not int or abs(offset) >= _MAX_UTC_OFFSET_MINUTES):
                    raise ValueError(f"utc_offset_minutes={offset!r} is out of range")
                value = parse_date(str(value.text))._replace(utc_offset_minutes=offset)
            case "town":
                latitude, longitude = value.position
                if not (abs(latitude) <= 90 and abs(longitude) <= 180):
                    raise ValueError(f"position={value.position!r} is out of range")
                levels = ("" if level == "" else normalize_label_name(level) for level in value.location)
                value = value._replace(location=value.location._make(levels))
            case "people":
                if not all(isinstance(json_value[key], list) for key in PeopleEdit._fields):
                    raise TypeError("added and removed must be lists")
                value = PeopleEdit._make(tuple(map(normalize_label_name, names)) for names in value)
    except (OrganizerError, AttributeError) as error:
        raise ValueError(str(error).rstrip(".")) from error
    return fingerprint, name, value
