"""Parsing of the date formats that spreadsheets write."""

import re
from typing import Any

from organizer.errors import OrganizerError
from organizer.sources import date_parsers, value_parsers

_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})\b")
_SERIAL_DATE = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"\d{9,10}")
_UNKNOWN = re.compile(r"[\W0]*")  # Such as the "0000:00:00" of a camera without a clock.
_UNIX_EPOCH_SERIAL_DATE = 25_569
_SECONDS_PER_DAY = 86_400
_MONTH_COUNT = 12


def rewrite_dates(rows: list[dict[str, Any]], column: str) -> None:
    """Convert the dates in `column` to year-first form in place, then raise OrganizerError if any was invalid."""
    nonstandard_dates = [
        (row, text.strip())
        for row in rows
        if (text := value_parsers.parse_text(row.get(column)))
        and not date_parsers.parse_date(text)
        and not _UNKNOWN.fullmatch(text)
    ]
    is_day_first = _is_day_first([match for _, text in nonstandard_dates if (match := _YEAR_LAST.match(text))])
    for row, text in nonstandard_dates:
        row[column] = _parse_date(text, is_day_first)
    if invalid_date := next((text for row, text in nonstandard_dates if not row[column]), None):
        cause = "could have the day or the month first" if _YEAR_LAST.match(invalid_date) else "has an unknown format"
        raise OrganizerError(f'Some dates were skipped: "{invalid_date[:40]}" {cause}; write dates as 2019-07-14.')


def _is_day_first(dates: list[re.Match[str]]) -> bool | None:
    """Infer from a whole column whether 01/02/2019 starts with the day. Return None if that is ambiguous."""
    is_day_first = any(int(date[1]) > _MONTH_COUNT or date[2] == "." for date in dates)
    is_month_first = any(int(date[3]) > _MONTH_COUNT for date in dates)
    return None if is_day_first == is_month_first else is_day_first


def _parse_date(text: str, is_day_first: bool | None) -> str | None:
    if match := _YEAR_LAST.match(text):
        day, month = map(int, (match[1], match[3]) if is_day_first else (match[3], match[1]))
        is_unambiguous = is_day_first is not None or day == month
        return date_parsers.parse_date(f"{match[4]}-{month}-{day}{text[match.end() :]}") if is_unambiguous else None
    if _SERIAL_DATE.fullmatch(text):  # Days in local time; the fraction is the time of day.
        seconds = round((float(text.replace(",", ".")) - _UNIX_EPOCH_SERIAL_DATE) * _SECONDS_PER_DAY)
        return (date_parsers.parse_unix_time(seconds) or "")[: len("2019-07-14") if text.isdigit() else -1]
    return date_parsers.parse_unix_time(text) if _UNIX_TIME.fullmatch(text) else date_parsers.parse_english_date(text)
