"""The date of a photo, with its precision, time zone and source."""

from typing import Literal, NamedTuple

from organizer.formatting import MONTH_NAMES

DatePrecision = Literal["year", "month", "day", "minute", "second"]
ZoneSource = Literal["unknown", "position", "file name", "neighbors"]

FILE_NAME_SOURCE, DIRECTORY_NAME_SOURCE = "File name", "Directory name"

_PRECISION_BY_LENGTH: dict[int, DatePrecision] = {4: "year", 7: "month", 10: "day", 16: "minute"}
_TIMESTAMP_TEMPLATE = "0000-01-01T00:00:00"


class PhotoDate(NamedTuple):
    """When a photo was taken, as precisely as its source states."""

    text: str  # ISO 8601 local time without a zone, from "2019" to "2019-07-14T18:02:11.250".
    source: str
    utc_offset_minutes: int | None = None
    # Set if the source stored UTC: how the offset was inferred. If it is "unknown", `text` is still in UTC.
    zone_source: ZoneSource | None = None

    @property
    def precision(self) -> DatePrecision:
        return _PRECISION_BY_LENGTH.get(len(self.text), "second")

    @property
    def has_time(self) -> bool:
        return "T" in self.text

    @property
    def start(self) -> str:
        """The first second of the period, as 2019-01-01T00:00:00."""
        return self.text[: len(_TIMESTAMP_TEMPLATE)] + _TIMESTAMP_TEMPLATE[len(self.text) :]

    def format_text(self) -> str:
        """Format the known fields only, as in "2019", "July 2019" and "14 July 2019, 18:02 (UTC+2)"."""
        day, _, time = self.text.partition("T")
        year, *rest = map(int, day.split("-"))
        text = " ".join((*map(str, rest[1:]), *(MONTH_NAMES[month - 1] for month in rest[:1]), str(year)))
        if not time:
            return text
        if self.utc_offset_minutes is None:
            return f"{text}, {time[:5]}{' UTC' if self.zone_source else ''}"
        hours, minutes = divmod(abs(self.utc_offset_minutes), 60)
        offset = f"{'−' if self.utc_offset_minutes < 0 else '+'}{hours}{f':{minutes:02}' if minutes else ''}"
        return f"{text}, {time[:5]} (UTC{offset})"
