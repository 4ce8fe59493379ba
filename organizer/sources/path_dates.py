"""Dates in file and directory names, in the notation of `date_parsers`."""

import re
from datetime import date
from functools import lru_cache
from unicodedata import normalize

from organizer.sources.date_parsers import parse_date, parse_month_name, parse_unix_time
from organizer.sources.file_index import get_file_name, strip_extension

_FILE_NAME_DATE = re.compile(
    r"""(?<!\d) (?P<year>(?:19|20)\d\d) (?P<separator>[-_.]?) (?P<month>\d\d) (?P=separator) (?P<day>\d\d)
    (?:
        # Screenshots have a translated "at" before the time, which may be in the 12-hour format.
        (?: (?:[-_T.\ ] | ,?\ [^\d\s]{1,6}(?:\ [^\d\s]{1,5})?\ ) (?=\d\d?[-_.:h]\d\d[-_.:m]|\d{6}) | (?=\d{6}) )
        (?P<hour>\d\d?) [-_.:h]? (?P<minute>\d\d) [-_.:m]? (?P<second>\d\d)
        (?: (?P<fraction>\d{3})? (?!\d) ) (?:\s?(?P<meridiem>[AP])(?:\.\s?)?M\b)?
    )? (?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# Chinese, Japanese and Korean put AM or PM before the time.
_LEADING_MERIDIEM = re.compile(r"(?:上午|午前|오전|(下午|午後|오후))\s?(\d\d?\.\d\d\.\d\d)")
_TELEGRAM_EXPORT_DATE = re.compile(r"@(\d\d)-(\d\d)-(\d{4})_")
_UNIX_MILLISECONDS = re.compile(r"(?:FB_IMG_|FB_VID_|mmexport|wx_camera_)(1\d{9})\d{3}(?!\d)")
_UTC_NAME = re.compile(r"^PXL_|\d_UTC|\d{9}_iOS")  # Pixel phones, instaloader and OneDrive's camera upload.

_YEAR = re.compile(r"(?<![^\W_])(?:19|20)\d\d(?![^\W_])")
_NUMERIC_DATE = re.compile(r"(?<![^\W_])((?:19|20)\d\d)(?:([-_. ])(\d\d)(?:\2(\d\d))?|(\d\d)(\d\d))(?![^\W_])")
_DAY_FIRST_DATE = re.compile(r"(?<!\d)(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)")
_ENGLISH_MONTH = re.compile(r"(?:\b(\d\d?) )?\b([A-Za-z]{3,9}) (?:(\d\d?), )?(\d{4})")
_MONTH_OR_DAY = re.compile(r"(\d\d?)(?:[-_.](\d\d))?(?:$|[-_ .]+([^\W\d_]+))|([A-Za-z]+)$")


def parse_file_name_date(path: str) -> str | None:
    """Return the day, with the time if present, that a camera, messenger or screenshot tool put in the name."""
    name = _TELEGRAM_EXPORT_DATE.sub(r"@\3-\2-\1_", strip_extension(get_file_name(path)))
    name = _LEADING_MERIDIEM.sub(lambda match: match[2] + ("PM" if match[1] else "AM"), normalize("NFC", name))
    if match := _UNIX_MILLISECONDS.match(name):
        return _reject_future(parse_unix_time(match[1]))
    for match in _FILE_NAME_DATE.finditer(name):
        text = "{year}-{month}-{day}".format_map(match)
        if match["hour"]:
            text += " {hour}:{minute}:{second}".format_map(match) + (f".{match['fraction']}" * bool(match["fraction"]))
            text += f"{match['meridiem']}M" * bool(match["meridiem"]) + " UTC" * bool(_UTC_NAME.search(name))
        parsed = _reject_future(parse_date(text)) or ""
        # Eight digits between letters are more often part of a hash or a camera's counter than a date.
        is_delimited = match["separator"] or not name[max(0, match.start() - 1) : match.start()].isalpha()
        if "T" in parsed or (len(parsed) == len("2019-07-14") and is_delimited):
            return parsed
    return None


@lru_cache(maxsize=1024)
def parse_directory_date(prefix: str) -> str | None:
    """Return the year, month or day of the deepest dated directory in `prefix`, such as "2019/07/" or "Rome 2019/"."""
    result = None
    can_refine = False
    for name in prefix.split("/")[:-1]:
        if stated := _reject_future(_parse_directory_name(name)):
            result = result if result and result.startswith(stated) else stated
            can_refine = not any(map(str.isalpha, name))  # In "Rome 2019/1", the number is not a month.
        elif result and can_refine and (refined := _refine_date(result, name)):
            result = refined
        else:
            can_refine = False
    return result


def _parse_directory_name(name: str) -> str | None:
    if len(years := set(_YEAR.findall(name))) > 1:  # A range of years.
        return None
    if match := _NUMERIC_DATE.search(name):
        return parse_date(f"{match[1]}-{match[3] or match[5]}-{match[4] or match[6] or 0}")
    if match := _DAY_FIRST_DATE.search(name):
        return parse_date(f"{match[3]}-{match[2]}-{match[1]}")
    if (match := _ENGLISH_MONTH.search(name)) and (month := parse_month_name(match[2])):
        return parse_date(f"{match[4]}-{month}-{match[1] or match[3] or 0}")
    return years.pop() if years else None


def _refine_date(parent_date: str, name: str) -> str | None:
    """Append the month or day in `name`, such as "07", "07-14", "07 July" or "July", to `parent_date`."""
    if parent_date.count("-") == 2 or not (match := _MONTH_OR_DAY.match(name)):
        return None
    number, day, word, month_name = match.groups()
    if "-" in parent_date:
        return parse_date(f"{parent_date}-{number}") if number and not (day or word) else None
    month = int(number) if number else parse_month_name(month_name)
    # "01 Skiing" may be the first of several numbered events.
    is_month = day or not word or parse_month_name(word) == month
    return parse_date(f"{parent_date}-{month}-{day or 0}") if month and is_month else None


def _reject_future(text: str | None) -> str | None:
    """Return None for a year after the next one, which is some other number."""
    return text if text and int(text[:4]) <= date.today().year + 1 else None
