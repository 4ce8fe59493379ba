"""The tags of an MP4 or QuickTime movie: user data, iTunes-style and keyed lists, 3GPP assets and Windows' Xtra."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from organizer.sources import date_parsers
from organizer.sources.containers.boxes import Box
from organizer.sources.containers.video_tags import CONTAINER_TIME, VideoTag

_SECONDS_FROM_1904_TO_1970 = 2_082_844_800
# The specification requires UTC in the movie header, but many cameras that write these boxes store their clock's time.
_CAMERA_BOXES = (b"CNCV", b"FIRM", b"GPMF", b"MVTG", b"NCDT", b"PANA", b"TAGS", b"@sec")
_UTF_8, _UTF_16, _FLOAT = 1, 2, 23  # The types of a `data` box.
_XTRA_TEXT, _XTRA_INTEGER = 8, 19
_ASSET_HEADER_BYTES = 6  # The version, flags and language of a 3GPP box.
_BYTE_ORDER_MARK = b"\xfe\xff"


def read_tags(movie: Box) -> Iterator[VideoTag]:
    """Yield the tags of the `moov` box `movie`. A malformed box yields only the tags before the error."""
    user_boxes = [box for user_data in movie.find_children(b"udta") for box in user_data.iter_children()]
    for box in (*user_boxes, *movie.find_children(b"meta")):
        with suppress(struct.error, IndexError):
            yield from _read_box(box)
    if header := movie.find_descendant(b"mvhd"):
        seconds = header.read_integer(4, 8 if header.read_integer(0, 1) else 4)
        time = date_parsers.parse_unix_time(max(0, seconds - _SECONDS_FROM_1904_TO_1970)) or ""
        yield CONTAINER_TIME, time.removesuffix("Z") if any(box.kind in _CAMERA_BOXES for box in user_boxes) else time


def _read_box(box: Box) -> Iterator[VideoTag]:
    name = box.kind.decode("latin-1")
    if name.startswith("©"):
        yield name, _decode_string(box.read_payload(4)[: box.read_integer(0, 2)])[0]
    elif name == "date":
        yield name, _decode_string(box.read_payload())[0]
    elif name in ("titl", "dscp"):
        yield name, _decode_string(box.read_payload(_ASSET_HEADER_BYTES))[0]
    elif name == "urat":
        yield name, str(box.read_integer(7, 1))
    elif name == "kywd":
        yield from ((name, keyword) for keyword in _parse_keywords(box.read_payload()))
    elif name == "loci":
        location_name, rest = _decode_string(box.read_payload(_ASSET_HEADER_BYTES))
        longitude, latitude = (fixed_point / 65536 for fixed_point in struct.unpack_from(">xii", rest))
        yield from (("location.name", location_name), ("location", f"{latitude:+f}{longitude:+f}"))
    elif name == "Xtra":
        yield from _read_xtra(box)
    elif name == "meta":
        yield from _read_item_list(box)


def _decode_string(data: bytes) -> tuple[str, bytes]:
    """Decode a NUL-terminated string in UTF-8, or in UTF-16 with a byte-order mark. Also return the later bytes."""
    if not data.startswith(_BYTE_ORDER_MARK):
        text, _, rest = data.partition(b"\0")
        return text.decode(errors="replace"), rest
    end = next((index for index in range(0, len(data), 2) if data[index : index + 2] == b"\0\0"), len(data))
    return data[:end].decode("utf-16", "replace"), data[end + 2 :]


def _parse_keywords(payload: bytes) -> Iterator[str]:
    if payload[0]:  # Apple writes bare NUL-separated strings, without the version byte.
        yield from payload.decode(errors="replace").split("\0")
        return
    offset = _ASSET_HEADER_BYTES + 1
    for _ in range(payload[_ASSET_HEADER_BYTES]):
        start, offset = offset + 1, offset + 1 + payload[offset]
        yield _decode_string(payload[start:offset])[0]


def _read_xtra(box: Box) -> Iterator[VideoTag]:
    """Read entries of a length, a name and a list of typed values. Only the values are little-endian."""
    for entry in box.iter_children():  # The length of the name takes the position of a box type.
        name_length, payload = int.from_bytes(entry.kind, "big"), entry.read_payload()
        name, offset = payload[:name_length].decode("latin-1"), name_length + 4
        while offset < len(payload):
            length, value_type = struct.unpack_from(">IH", payload, offset)
            value = payload[offset + 6 : offset + length]
            if value_type == _XTRA_TEXT:
                yield name, value.decode("utf-16-le", "replace")
            elif value_type == _XTRA_INTEGER:
                yield name, str(int.from_bytes(value[:8], "little"))
            offset += max(length, 6)


def _read_item_list(meta: Box) -> Iterator[VideoTag]:
    boxes = {box.kind: box for box in meta.iter_children(0 if meta.read_integer(0, 4) else 4)}
    keys = boxes[b"keys"].iter_children(8) if b"keys" in boxes else ()
    names = {index.to_bytes(4, "big"): key.read_payload() for index, key in enumerate(keys, 1)}
    for entry in boxes[b"ilst"].iter_children() if b"ilst" in boxes else ():
        name = names.get(entry.kind, entry.kind).decode("latin-1")
        for value in entry.find_children(b"data"):
            if (value_type := value.read_integer(0, 4)) in (_UTF_8, _UTF_16):
                yield name, value.read_payload(8).decode("utf-8" if value_type == _UTF_8 else "utf-16-be", "replace")
            elif value_type == _FLOAT:
                yield name, str(meta.reader.unpack(">f", value.start + 8)[0])
