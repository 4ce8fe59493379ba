"""The names under which video containers store each field, and their conversion to `Metadata`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from organizer.sources import date_parsers, value_parsers
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata

VideoTag = tuple[str, str]  # A name and its text. A name can repeat.

CONTAINER_TIME = "container time"  # The name under which a parser passes the creation time of the header.

_ISO_6709 = re.compile(r"([-+]\d+(?:\.\d+)?)([-+]\d+(?:\.\d+)?)")


def convert_video_tags(tags: Iterable[VideoTag]) -> Metadata:
    """Convert the tags of QuickTime, iTunes, 3GPP, Android, Windows, RIFF and Matroska."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for name, text in tags:
        if text := text.strip("\0 \r\n"):
            texts[name.removeprefix("com.apple.quicktime.")].append(text)

    def list_texts(*names: str) -> list[str]:
        return [text for name in names for text in texts.get(name, ())]

    def get_text(*names: str) -> str:
        return next(iter(list_texts(*names)), "")

    def get_date(*names: str) -> str | None:
        date = value_parsers.coalesce(map(date_parsers.parse_english_date, list_texts(*names)))
        offset = date_parsers.parse_utc_offset(get_text("com.samsung.android.utc_offset"))
        if date and date.endswith("Z") and offset is not None:
            return date_parsers.shift_time(date[:-1], offset) + date_parsers.format_utc_offset(offset)
        return date

    keyword_lists = list_texts("keywords", "keyw", "IKEY")
    position = _ISO_6709.match(get_text("location.ISO6709", "©xyz", "location"))
    metadata = Metadata(
        SourceKind.VIDEO,
        keywords=(*value_parsers.split_list(";".join(keyword_lists)), *list_texts("kywd", "WM/Category")),
        title=get_text("title", "displayname", "©nam", "titl", "INAM"),
        description=get_text("description", "desc", "©des", "dscp", "Description", "WM/SubTitle", "ISBJ"),
        taken=get_date("creationdate", "date", "©day"),
        container_time=get_date("IDIT", CONTAINER_TIME, "ICRD"),
        stars=_select_stars(*map(get_text, ("WM/SharedUserRating", "urat", "rating.user"))),
        camera=value_parsers.format_camera(
            get_text("make", "©mak", "com.android.manufacturer"), get_text("model", "©mod", "com.android.model")
        ),
        position=value_parsers.validate_position(float(position[1]), float(position[2])) if position else None,
        location=value_parsers.create_location(None, None, None, get_text("location.name")),
        content_id=get_text("content.identifier") or None,
    )
    return validate_metadata(metadata)


def _select_stars(windows_rating: str, rating_3gpp: str, apple_rating: str) -> int | None:
    """Windows stores one to five stars as 1, 25, 50, 75 and 99, and 3GPP as 10 to 50."""
    if percent := value_parsers.parse_number(windows_rating):
        return value_parsers.parse_stars((percent + 12) // 25 + 1)
    return value_parsers.parse_stars(int(rating_3gpp) / 10 if rating_3gpp.isdecimal() else apple_rating)
