"""EXIF, including the keywords, title and rating that Windows adds."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

from organizer.errors import OrganizerError
from organizer.sources import date_parsers, value_parsers
from organizer.sources.containers.byte_reader import ByteReader
from organizer.sources.containers.ifd import ImageFileDirectory, Tiff
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata
from organizer.sources.placeholder_text import drop_placeholder
from organizer.sources.text import decode_optional_text

_DESCRIPTION, _MAKE, _MODEL, _ORIENTATION, _RATING = 0x010E, 0x010F, 0x0110, 0x0112, 0x4746
_EXIF_IFD, _GPS = 0x8769, 0x8825
_WIDTH, _HEIGHT = 0xA002, 0xA003
_ORIGINAL_DATE_TAGS = (0x9003, 0x9291, 0x9011)  # The date and time, the sub-seconds and the UTC offset.
_DIGITIZED_DATE_TAGS = (0x9004, 0x9292, 0x9012)
_EXPOSURE_TIME, _F_NUMBER, _ISO, _FOCAL_LENGTH, _LENS_MODEL = 0x829A, 0x829D, 0x8827, 0x920A, 0xA434
_APEX_SHUTTER_SPEED, _APEX_APERTURE, _MAX_APEX_VALUE = 0x9201, 0x9202, 32
_WINDOWS_TITLE, _WINDOWS_COMMENT, _WINDOWS_KEYWORDS, _WINDOWS_SUBJECT = 0x9C9B, 0x9C9C, 0x9C9E, 0x9C9F
_ARTIST, _COPYRIGHT, _USER_COMMENT, _MAKER_NOTE = 0x013B, 0x8298, 0x9286, 0x927C
_REJECT_RATINGS = (-1, 0xFFFF)  # The tag's standard type is unsigned.
_APPLE_SIGNATURE, _APPLE_IFD_OFFSET, _APPLE_CONTENT_ID = b"Apple iOS\0", 14, 0x11
_LATITUDE, _LONGITUDE = 2, 4  # The preceding tag holds the hemisphere.

Value = TypeVar("Value")


class Exif(NamedTuple):
    metadata: Metadata
    orientation: int = 1
    size: tuple[int, int] | None = None


EMPTY_EXIF = Exif(Metadata(SourceKind.EXIF))


class _Tags:
    """The tags of several IFDs, each taken from the first that has it. A malformed tag reads as absent."""

    def __init__(self, directories: list[ImageFileDirectory]) -> None:
        self.directories = {tag: directory for directory in reversed(directories) for tag in directory.get_tags()}

    def read_value(self, tag: int, read: Callable[[ImageFileDirectory, int], Value]) -> Value | None:
        if tag not in self.directories:
            return None
        try:
            return read(self.directories[tag], tag)
        except (struct.error, OrganizerError):
            return None

    def read_bytes(self, tag: int) -> bytes:
        return self.read_value(tag, ImageFileDirectory.read_bytes) or b""

    def read_text(self, tag: int) -> str | None:
        return decode_optional_text(self.read_bytes(tag))

    def read_windows_text(self, tag: int) -> str:
        return self.read_bytes(tag).decode("utf-16-le", "ignore").partition("\0")[0]

    def read_integer(self, tag: int) -> int:
        return self.read_value(tag, ImageFileDirectory.read_integer) or 0

    def read_number(self, tag: int) -> float:
        return self.read_value(tag, ImageFileDirectory.read_number) or 0

    def read_apex_value(self, tag: int, base: float) -> float | None:
        """Return `base` to the power of the logarithmic value of `tag`."""
        exponent = self.read_number(tag)
        return float(base**exponent) if 0 < abs(exponent) < _MAX_APEX_VALUE else None

    def read_date(self, date_tag: int, fraction_tag: int, offset_tag: int) -> str | None:
        text, fraction = self.read_text(date_tag) or "", self.read_text(fraction_tag) or ""
        if len(text) == len("2019:07:14 18:02:11"):
            text += f".{fraction}" * fraction.isdecimal() + (self.read_text(offset_tag) or "")
        return date_parsers.parse_date(text)


def read_exif(blocks: list[ByteReader], gps_block: bytes) -> Exif:
    """Parse `blocks`, taking each tag from the first that has it. `gps_block` is the separate GPS IFD of a CR3."""
    directories = [directory for block in blocks for directory in _read_directories(block)]
    if not directories:
        return EMPTY_EXIF
    tags = _Tags(directories)
    make, taken = tags.read_text(_MAKE), tags.read_date(*_ORIGINAL_DATE_TAGS)
    metadata = Metadata(
        SourceKind.EXIF,
        keywords=tuple(filter(None, tags.read_windows_text(_WINDOWS_KEYWORDS).split(";"))),
        title=tags.read_windows_text(_WINDOWS_TITLE),
        description=drop_placeholder(tags.read_text(_DESCRIPTION))
        or tags.read_windows_text(_WINDOWS_COMMENT)
        or tags.read_windows_text(_WINDOWS_SUBJECT),
        taken=taken,
        digitized=None if taken else tags.read_date(*_DIGITIZED_DATE_TAGS),
        stars=value_parsers.parse_stars(tags.read_integer(_RATING) or None),
        camera=value_parsers.format_camera(make, tags.read_text(_MODEL)),
        lens=drop_placeholder(tags.read_text(_LENS_MODEL)),
        exposure=value_parsers.create_exposure(
            tags.read_number(_EXPOSURE_TIME) or tags.read_apex_value(_APEX_SHUTTER_SPEED, 0.5),
            tags.read_number(_F_NUMBER) or tags.read_apex_value(_APEX_APERTURE, 2**0.5),
            tags.read_integer(_ISO),
            tags.read_number(_FOCAL_LENGTH),
        ),
        position=_read_position(tags.directories.get(_GPS, directories[0]), gps_block),
        flag="reject" if tags.read_integer(_RATING) in _REJECT_RATINGS else None,
        content_id=_read_content_id(tags.read_bytes(_MAKER_NOTE)) if make == "Apple" else None,
        creator=tags.read_text(_ARTIST),
        rights=tags.read_text(_COPYRIGHT),
        comment=tags.read_value(_USER_COMMENT, _read_user_comment),
    )
    size = (tags.read_integer(_WIDTH), tags.read_integer(_HEIGHT))
    return Exif(validate_metadata(metadata), tags.read_integer(_ORIENTATION), size if all(size) else None)


def _read_directories(block: ByteReader) -> Iterator[ImageFileDirectory]:
    """Yield IFD0 and the Exif IFD. Invalid offsets are ignored: editors often leave them, and users cannot fix them."""
    with suppress(struct.error):
        tiff = Tiff(block)
        yield (first_directory := tiff.read_directory(tiff.first_offset))
        if exif_directory := first_directory.read_subdirectory(_EXIF_IFD):
            yield exif_directory


def _read_content_id(maker_note: bytes) -> str | None:
    """Return the Live Photo identifier in an Apple maker note, whose offsets are relative to its own start."""
    with suppress(struct.error):
        if maker_note.startswith(_APPLE_SIGNATURE):
            directory = Tiff(ByteReader.from_bytes(maker_note)).read_directory(_APPLE_IFD_OFFSET)
            return decode_optional_text(directory.read_bytes(_APPLE_CONTENT_ID))
    return None


def _read_user_comment(directory: ImageFileDirectory, tag: int) -> str | None:
    """Decode UserComment, whose first eight bytes name its character set."""
    data = directory.read_bytes(tag)
    if not data.startswith(b"UNICODE"):
        return decode_optional_text(data[8:])
    encoding = "utf-16-le" if directory.tiff.byte_order == "<" else "utf-16-be"
    return data[8:].decode(encoding, "ignore").strip("\0\ufeff ") or None


def _read_position(parent: ImageFileDirectory, gps_block: bytes) -> tuple[float, float] | None:
    with suppress(struct.error):
        if (
            gps := next(_read_directories(ByteReader.from_bytes(gps_block)), None)
            if gps_block
            else parent.read_subdirectory(_GPS)
        ):
            return value_parsers.validate_position(_read_degrees(gps, _LATITUDE), _read_degrees(gps, _LONGITUDE))
    return None


def _read_degrees(gps: ImageFileDirectory, tag: int) -> float | None:
    parts = gps.read_rationals(tag)[:3]
    sign = -1 if gps.read_bytes(tag - 1)[:1] in (b"S", b"W") else 1
    return sign * sum(part / 60**index for index, part in enumerate(parts)) if parts else None
