"""Matroska, WebM and Windows Media."""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo, Extent
from organizer.sources.containers.video_tags import CONTAINER_TIME, VideoTag, convert_video_tags
from organizer.sources.date_parsers import parse_unix_time

_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
_VIDEO_ELEMENT_PATH = (_SEGMENT, b"\x16\x54\xae\x6b", b"\xae", b"\xe0")
_WIDTH, _HEIGHT = b"\xb0", b"\xba"
_INFO, _TICK_NANOSECONDS, _DURATION, _DATE, _TITLE = map(bytes.fromhex, ("1549a966", "2ad7b1", "4489", "4461", "7ba9"))
_SECONDS_FROM_1970_TO_2001, _SECONDS_FROM_1601_TO_1970 = 978_307_200, 11_644_473_600
_TAGS, _TAG, _TARGETS, _SIMPLE_TAG = map(bytes.fromhex, ("1254c367", "7373", "63c0", "67c8"))
_TAG_NAME, _TAG_STRING = map(bytes.fromhex, ("45a3", "4487"))
_TARGET_UIDS = tuple(map(bytes.fromhex, ("63c5", "63c4", "63c6")))  # Of a track, a chapter and an attachment.
_TAG_ALIASES = {"date_recorded": "date", "comment": "desc", "rating": "rating.user", "location.iso6709": "location"}
_MAX_ELEMENT_HEADER_BYTES = 12
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_CONTENT = bytes.fromhex("3326b2758e66cf11a6d900aa0062ce6c")
_ASF_EXTENDED_CONTENT = bytes.fromhex("40a4d0d207e3d21197f000a0c95ea850")
_ASF_EXTENSION = bytes.fromhex("b503bf5f2ea9cf118ee300c00c205365")
_ASF_METADATA_LIBRARY = bytes.fromhex("941c23449894d149a1411d134e457054")
_ASF_DATA = bytes.fromhex("3626b2758e66cf11a6d900aa0062ce6c")
_ASF_DATA_HEADER_BYTES = 50


def read_matroska(reader: ByteReader, info: ContainerInfo) -> None:
    info.is_video = True
    info.image_data = list(_find_elements(reader, 0, reader.size, _SEGMENT, _CLUSTER))
    info.is_truncated = any(offset + length > reader.size for offset, length in info.image_data)
    width, height = (
        next(_find_elements(reader, 0, reader.size, *_VIDEO_ELEMENT_PATH, element_id), (0, 0))
        for element_id in (_WIDTH, _HEIGHT)
    )
    info.size = (int.from_bytes(reader.read(*width)[:4], "big"), int.from_bytes(reader.read(*height)[:4], "big"))
    if extent := next(_find_elements(reader, 0, reader.size, _SEGMENT, _INFO), None):
        _read_matroska_info(reader, extent, info)


def _read_matroska_info(reader: ByteReader, extent: Extent, info: ContainerInfo) -> None:
    tick, duration, date, title = (
        _read_child(reader, extent, element_id) for element_id in (_TICK_NANOSECONDS, _DURATION, _DATE, _TITLE)
    )
    if len(duration) in (4, 8):
        (tick_count,) = struct.unpack(">f" if len(duration) == 4 else ">d", duration)
        seconds = tick_count * (int.from_bytes(tick[:8], "big") or 1e6) / 1e9
        info.duration_seconds = seconds if 0 < seconds < math.inf else 0
    nanoseconds = int.from_bytes(date[:8], "big", signed=True)
    time = parse_unix_time(nanoseconds and nanoseconds // 10**9 + _SECONDS_FROM_1970_TO_2001) or ""
    tags = [("title", title.decode(errors="replace")), (CONTAINER_TIME, time), *_read_matroska_tags(reader)]
    info.native_metadata.append(convert_video_tags(tags))


def _read_matroska_tags(file_reader: ByteReader) -> Iterator[VideoTag]:
    """Yield the tags that describe the whole file, with lowercase names."""
    for extent in _find_elements(file_reader, 0, file_reader.size, _SEGMENT, _TAGS):
        reader = ByteReader.from_bytes(file_reader.read_block(*extent) + bytes(_MAX_ELEMENT_HEADER_BYTES))
        for tag in _find_elements(reader, 0, reader.size, _TAG):
            if any(any(_read_child(reader, tag, _TARGETS, uid)) for uid in _TARGET_UIDS):
                continue
            for simple_tag in _find_elements(reader, tag[0], sum(tag), _SIMPLE_TAG):
                name, text = (
                    _read_child(reader, simple_tag, kind).decode(errors="replace") for kind in (_TAG_NAME, _TAG_STRING)
                )
                name = name.lower().removeprefix("com.apple.quicktime.")
                yield _TAG_ALIASES.get(name, name), text


def _read_child(reader: ByteReader, parent: Extent, *kinds: bytes) -> bytes:
    """Return the content of the first element at the path `kinds` in `parent`; empty if there is none."""
    return reader.read_block(*next(_find_elements(reader, parent[0], sum(parent), *kinds), (0, 0)))


def read_windows_media(reader: ByteReader, info: ContainerInfo) -> None:
    info.is_video = True
    (offset,) = reader.unpack("<Q", 16)
    kind, length = reader.unpack("<16sQ", offset)
    if kind == _ASF_DATA:
        info.image_data = [(offset + _ASF_DATA_HEADER_BYTES, (length or reader.size - offset) - _ASF_DATA_HEADER_BYTES)]
        info.is_truncated = offset + length > reader.size
        info.native_metadata.append(convert_video_tags(_read_asf_tags(reader, offset, info)))


def _read_asf_tags(reader: ByteReader, end: int, info: ContainerInfo) -> Iterator[VideoTag]:
    """Yield the tags of the header objects before the offset `end`, and set the duration in `info`."""
    offset = 30
    while offset + 24 <= end:
        kind, length = reader.unpack("<16sQ", offset)
        with suppress(struct.error):
            if kind == _ASF_FILE_PROPERTIES:  # Times count 100 ns, but the preroll milliseconds.
                created, play_duration, preroll = reader.unpack("<Q8xQ8xQ", offset + 48)
                info.duration_seconds = max(0, play_duration / 1e7 - preroll / 1e3)
                yield CONTAINER_TIME, parse_unix_time(max(0, created // 10**7 - _SECONDS_FROM_1601_TO_1970)) or ""
            elif kind == _ASF_CONTENT:
                title_length, *skipped_lengths, text_length = reader.unpack("<4H", offset + 24)
                text_offset = offset + 34 + title_length + sum(skipped_lengths)
                yield "title", reader.read(offset + 34, title_length).decode("utf-16-le", "replace")
                yield "description", reader.read(text_offset, text_length).decode("utf-16-le", "replace")
            elif kind in (_ASF_EXTENDED_CONTENT, _ASF_METADATA_LIBRARY):
                yield from _parse_asf_attributes(reader.read_block(offset + 24, length - 24), kind)
        offset += 46 if kind == _ASF_EXTENSION else max(length, 24)  # The extension's objects follow its header.


def _parse_asf_attributes(payload: bytes, kind: bytes) -> Iterator[VideoTag]:
    offset = 2
    for _ in range(int.from_bytes(payload[:2], "little")):
        if kind == _ASF_METADATA_LIBRARY:
            name_length, value_type, value_length = struct.unpack_from("<4xHHI", payload, offset)
            name_offset, value_offset = offset + 12, offset + 12 + name_length
        else:
            (name_length,) = struct.unpack_from("<H", payload, offset)
            value_type, value_length = struct.unpack_from("<HH", payload, offset + 2 + name_length)
            name_offset, value_offset = offset + 2, offset + 6 + name_length
        offset = value_offset + value_length
        name, value = payload[name_offset : name_offset + name_length], payload[value_offset:offset]
        text = str(int.from_bytes(value[:8], "little")) if value_type else value.decode("utf-16-le", "replace")
        yield name.decode("utf-16-le", "replace").rstrip("\0"), text


def _find_elements(reader: ByteReader, offset: int, end: int, *kinds: bytes) -> Iterator[Extent]:
    """Yield the extents of the EBML elements at the path `kinds`. Leading zero bits encode a field's width."""
    while offset < end and len(data := reader.read(offset, _MAX_ELEMENT_HEADER_BYTES)) == _MAX_ELEMENT_HEADER_BYTES:
        if data[0] < 0x10:
            return
        kind_width = 9 - data[0].bit_length()
        length_width = min(8, 9 - data[kind_width].bit_length())
        unknown_length = (1 << 7 * length_width) - 1
        length = int.from_bytes(data[kind_width : kind_width + length_width], "big") & unknown_length
        offset += kind_width + length_width
        length = reader.size - offset if length == unknown_length else length
        if data[:kind_width] == kinds[0]:
            yield from _find_elements(reader, offset, offset + length, *kinds[1:]) if kinds[1:] else [(offset, length)]
        offset += length
