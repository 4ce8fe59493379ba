"""Date parsers. They return None for invalid input, and otherwise ISO 8601 with only the fields that are stated.

Results range from "2019" to "2019-07-14T18:02:11.25+02:00". A final "Z" marks UTC, whose local time is unknown.
"""

import re
from datetime import datetime, timedelta

from organizer.formatting import MONTH_NAMES
from organizer.sources.value_parsers import parse_number, parse_text

MAX_UTC_OFFSET = timedelta(hours=14)
_OFFSET_STEP_MINUTES = 15
_YEARS = range(1800, 9000)  # The upper bound leaves room for time zone arithmetic.

_DATE = re.compile(r"(\d{4})(?:[-:/.] ?(\d\d?)(?:[-:/.] ?(\d\d?)/?)?|$)", re.ASCII)
_TIME = re.compile(
    r"[T ,]+(\d\d?)([:.-]) ?(\d\d?)(?:\2(\d\d)(\.\d{1,6})?\d*)?\s*(?:([ap])\.?m\b\.?)?\s*(Z\b|UTC|GMT)?(.*)",
    re.ASCII | re.IGNORECASE,
)
_OFFSET = re.compile(r"\s*([-+])(\d\d?):?([0-5]\d)?(?!\d)", re.ASCII)
_ZONE_SUFFIX = re.compile(r"(?:Z|[-+]\d\d:\d\d)$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_ASCTIME = re.compile(r"^([a-z]{3} \d\d?) ([\d:]+) (\d{4})")
_ENGLISH_DATE = re.compile(r"(?:(\d\d?)[ .-]{1,2})?([a-z]{3})[a-z]*[ .-]{1,2}(?:(\d\d?)[, ]{1,2})?(\d{4})")
_MONTHS = [month[:3].lower() for month in MONTH_NAMES]


def parse_date(value: object) -> str | None:
    """Parse a date that starts with the year. A zero month or day, or an invalid time, lowers the precision."""
    text = (parse_text(value) or "").strip()
    if not (match := _DATE.match(text)):
        return None
    year, month, day = (int(part or 0) for part in match.groups())
    try:
        midnight = datetime(year, month or 1, day or 1)
    except ValueError:
        return None
    if year not in _YEARS:
        return None
    if not (month and day):
        return f"{year}-{month:02}" if month else str(year)
    time_match = _TIME.match(text, match.end())
    return (time_match and _parse_time(midnight, time_match)) or midnight.date().isoformat()


def _parse_time(midnight: datetime, match: re.Match[str]) -> str | None:
    hour_text, _, minute_text, second_text, fraction, meridiem, utc_name, rest = match.groups()
    hour, minute, second = int(hour_text), int(minute_text), int(second_text or 0)
    if hour > 24 or max(minute, second) > 59:
        return None
    if meridiem:
        hour = hour % 12 + 12 * (meridiem.lower() == "p")
    # ISO 8601 ends a day at T24:00. Any other hour 24 is from a phone that counts the hours from 1 to 24.
    is_end_of_day = match[0].startswith("T") and not (minute or second)
    timestamp = midnight + timedelta(hours=hour if is_end_of_day else hour % 24, minutes=minute, seconds=second)
    offset = parse_utc_offset(rest)
    zone = format_utc_offset(offset) if offset is not None else "Z" if utc_name else ""
    return timestamp.isoformat(timespec="seconds" if second_text else "minutes") + (fraction or "") + zone


def parse_english_date(text: str) -> str | None:
    """Parse "April 2002", "Apr 3, 2002 6:02 PM", RFC 1123, C's `asctime`, or anything that `parse_date` accepts."""
    normalized = _ASCTIME.sub(r"\1 \3 \2", _WEEKDAY.sub("", " ".join(text.lower().split())))
    if not (match := _ENGLISH_DATE.match(normalized)) or match[2] not in _MONTHS:
        return parse_date(text)
    return parse_date(f"{match[4]}-{parse_month_name(match[2])}-{match[1] or match[3] or 0}{normalized[match.end() :]}")


def parse_month_name(name: str) -> int:
    """Return the number of the English month `name`, which may be abbreviated, or 0."""
    name = name.lower()
    return next((n for n, month in enumerate(MONTH_NAMES, 1) if len(name) > 2 and month.lower().startswith(name)), 0)


def parse_unix_time(value: object) -> str | None:
    """Convert seconds since 1970 to UTC. Zero means unknown."""
    seconds = parse_number(value)
    try:
        timestamp = datetime(1970, 1, 1) + timedelta(seconds=seconds or 0)
    except (OverflowError, ValueError):
        return None
    return f"{timestamp.isoformat(timespec='seconds')}Z" if seconds and timestamp.year in _YEARS else None


def parse_utc_offset(text: str) -> int | None:
    """Parse "+02:00", "-0700" or "+2" into minutes east of UTC."""
    if not (match := _OFFSET.match(text)):
        return None
    minutes = 60 * int(match[2]) + int(match[3] or 0)
    return (-minutes if match[1] == "-" else minutes) if timedelta(minutes=minutes) <= MAX_UTC_OFFSET else None


def format_utc_offset(minutes: int) -> str:
    return "{}{:02}:{:02}".format("-" if minutes < 0 else "+", *divmod(abs(minutes), 60))


def split_zone(date: str) -> tuple[str, str]:
    """Split the result of a parser into the date and its zone: "Z", an offset, or ""."""
    match = _ZONE_SUFFIX.search(date)
    return (date[: match.start()], match[0]) if match else (date, "")


def shift_time(text: str, minutes: int) -> str:
    """Add `minutes` to the time `text`, which has no zone, and keep its precision."""
    head = text[: len("2019-07-14T18:02")]
    shifted = datetime.fromisoformat(head) + timedelta(minutes=minutes)
    return shifted.isoformat(timespec="minutes") + text[len(head) :]


def infer_utc_offset(difference: timedelta, tolerance_seconds: float) -> int | None:
    """Return the offset in minutes that explains `difference`, a local time minus UTC, or None if no zone does."""
    minutes = round(difference / timedelta(minutes=_OFFSET_STEP_MINUTES)) * _OFFSET_STEP_MINUTES
    offset = timedelta(minutes=minutes)
    is_match = abs(offset) <= MAX_UTC_OFFSET and abs(difference - offset).total_seconds() <= tolerance_seconds
    return minutes if is_match else None
