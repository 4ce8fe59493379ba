"""IPTC-IIM, the older standard for captions and keywords, and the Photoshop resources that carry it."""

import re
from collections import defaultdict
from hashlib import md5
from typing import NamedTuple

from organizer.sources import date_parsers, value_parsers
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata
from organizer.sources.text import decode_optional_text

_RECORDS, _DIGEST = b"\x04\x04", b"\x04\x25"
_MARKER = 0x1C
_CHARSET, _UTF_8 = b"\x01\x5a", b"\x1b%G"
_TITLE, _KEYWORD, _DATE, _TIME, _CAPTION = (bytes([2, number]) for number in (5, 25, 55, 60, 120))
_BY_LINE, _COPYRIGHT, _CONTACT, _WRITER = (bytes([2, number]) for number in (80, 116, 118, 122))
_DIGITIZED_DATE, _DIGITIZED_TIME = b"\x02\x3e", b"\x02\x3f"
_LOCATION_FIELDS = tuple(bytes([2, number]) for number in (101, 95, 90, 92))  # In the order of `StatedLocation`.
_EXTENDED_LENGTH_FLAG = 0x8000
_TIMESTAMP = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?: (\d\d):?(\d\d):?(\d\d)(.*))?")


class Iptc(NamedTuple):
    metadata: Metadata
    was_edited: bool  # By a program that did not update the XMP.


def read_iptc(records: bytes, photoshop: bytes) -> Iptc | None:
    """Parse IIM `records`, or else those in the `photoshop` resources. Return None if there are none."""
    resources = _parse_resources(photoshop)
    records = records or resources.get(_RECORDS, b"")
    if not records:
        return None
    datasets = _parse_datasets(records)

    def get_texts(name: bytes) -> list[str]:
        if datasets[_CHARSET] == [_UTF_8]:  # A value may be truncated in the middle of a character.
            return [data.decode(errors="ignore") for data in datasets[name]]
        return list(filter(None, map(decode_optional_text, datasets[name])))

    def get_optional_text(*names: bytes) -> str | None:
        return value_parsers.coalesce(decode_optional_text(data) for name in names for data in datasets[name])

    def get_date(date_name: bytes, time_name: bytes) -> str | None:
        match = _TIMESTAMP.match(" ".join(get_texts(date_name)[:1] + get_texts(time_name)))
        return match and date_parsers.parse_date("{}-{}-{} {}:{}:{}{}".format(*match.groups("")))

    metadata = Metadata(
        SourceKind.EMBEDDED_IPTC,
        keywords=tuple(get_texts(_KEYWORD)),
        title=value_parsers.coalesce(get_texts(_TITLE)),
        description=value_parsers.coalesce(get_texts(_CAPTION)),
        taken=get_date(_DATE, _TIME),
        digitized=get_date(_DIGITIZED_DATE, _DIGITIZED_TIME),
        location=value_parsers.create_location(*(value_parsers.coalesce(get_texts(n)) for n in _LOCATION_FIELDS)),
        creator=get_optional_text(_BY_LINE, _WRITER),
        rights=get_optional_text(_COPYRIGHT),
        publisher=get_optional_text(_CONTACT),
    )
    digest = resources.get(_DIGEST)
    return Iptc(validate_metadata(metadata), digest not in (None, md5(records, usedforsecurity=False).digest()))


def _parse_resources(data: bytes) -> dict[bytes, bytes]:
    """Map resource IDs to data. A resource is a signature, ID, name, length and data, padded to even lengths."""
    data_by_id = {}
    offset = 0
    while offset + 12 <= len(data) and data[offset : offset + 4].isalnum():
        start = offset + 12 + (data[offset + 6] & ~1)
        length = int.from_bytes(data[start - 4 : start], "big")
        data_by_id[data[offset + 4 : offset + 6]] = data[start : start + length]
        offset = start + length + length % 2
    return data_by_id


def _parse_datasets(records: bytes) -> defaultdict[bytes, list[bytes]]:
    data_by_id = defaultdict(list)
    offset = 0
    while offset + 5 <= len(records) and records[offset] == _MARKER:
        start, length = offset + 5, int.from_bytes(records[offset + 3 : offset + 5], "big")
        if length >= _EXTENDED_LENGTH_FLAG:  # The low bits are the size of an extended length field.
            start += length - _EXTENDED_LENGTH_FLAG
            length = int.from_bytes(records[offset + 5 : start], "big")
        data_by_id[records[offset + 1 : offset + 3]].append(records[start : start + length])
        offset = start + length
    return data_by_id
