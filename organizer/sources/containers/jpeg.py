"""JPEG: a sequence of segments, the scans, and an optional trailer."""

import struct
from contextlib import suppress

from organizer.errors import OrganizerError
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.containers.ifd import Tiff
from organizer.sources.limits import MEGABYTE, check_byte_count

_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_CODING_TABLES = (0xDB, 0xC4)
_SCAN, _APP1, _APP2, _APP13 = 0xDA, 0xE1, 0xE2, 0xED
_END_MARKER = b"\xff\xd9"
_EXIF = b"Exif\0"
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_EXTENDED_HEADER_BYTES = 36
_PHOTOSHOP = b"Photoshop 3.0\0"
_MPF = b"MPF\0"
_MPF_ENTRIES = 0xB002
_TAIL_BYTES = 256 * 1024
_MAX_SEGMENTS = 10_000


def read_jpeg(reader: ByteReader, info: ContainerInfo, start: int = 0) -> None:
    """Parse the JPEG at the byte offset `start` into `info`."""
    extended_xmp: dict[bytes, bytes] = {}
    tables = []
    declared_end = None
    offset = start + 2
    for _ in range(_MAX_SEGMENTS):
        prefix, marker, length = reader.unpack(">BBH", offset)
        if prefix != 0xFF or marker in (0xFF, 0x00):  # Decoders skip padding between segments.
            offset += 1
            continue
        if marker == _SCAN:
            break
        if marker in _FRAME_MARKERS:
            height, width = reader.unpack(">HH", offset + 5)
            info.size = (width, height)
        elif marker in (_APP1, _APP13):
            _collect_metadata(reader.read(offset + 4, length - 2), info, extended_xmp)
        elif marker in _CODING_TABLES:
            tables.append(reader.read(offset + 4, length - 2))
        elif marker == _APP2 and reader.read(offset + 4, 4) == _MPF:
            declared_end = _read_declared_end(reader.read(offset + 8, length - 6), start)
        offset += 2 + length
    if marker != _SCAN or not info.size:
        return
    if extended_xmp:
        info.xmp.append(b"".join(part for _, part in sorted(extended_xmp.items())))
    end = _find_end_of_scans(reader, offset, declared_end or reader.size)
    info.header = b"".join(tables) + struct.pack(">HH", *info.size)
    info.image_data = [(offset, (end or reader.size) - offset)]
    info.is_truncated = end is None


def read_preview(data: bytes) -> ContainerInfo:
    """Parse the JPEG `data` that another container holds, ignoring errors."""
    info = ContainerInfo()
    with suppress(struct.error, OrganizerError):
        read_jpeg(ByteReader.from_bytes(data), info)
    return info


def _collect_metadata(segment: bytes, info: ContainerInfo, extended_xmp: dict[bytes, bytes]) -> None:
    if segment.startswith(_EXIF):
        info.exif.append(segment[6:])
    elif segment.startswith(_XMP):
        info.xmp.append(segment[len(_XMP) :])
    elif segment.startswith(_EXTENDED_XMP):
        part = segment[len(_EXTENDED_XMP) + _EXTENDED_HEADER_BYTES :]
        extended_xmp[part[:4]] = part[4:]  # Keyed by big-endian offset.
    elif segment.startswith(_PHOTOSHOP):
        check_byte_count(len(info.photoshop))
        info.photoshop += segment[len(_PHOTOSHOP) :]


def _read_declared_end(index: bytes, start: int) -> int | None:
    """Return the end offset of the first image according to a Multi-Picture Format index, or None."""
    with suppress(struct.error, OrganizerError):
        tiff = Tiff(ByteReader.from_bytes(index))
        entries = tiff.read_directory(tiff.first_offset).read_bytes(_MPF_ENTRIES)
        return start + int(struct.unpack_from(f"{tiff.byte_order}I", entries, 4)[0])
    return None


def _find_end_of_scans(reader: ByteReader, scan_offset: int, expected_end: int) -> int | None:
    """Return the offset after the first end marker, or None. Checking `expected_end` first avoids most full reads."""
    tail_offset = expected_end - _TAIL_BYTES
    if tail_offset > scan_offset and reader.read(tail_offset, _TAIL_BYTES).find(_END_MARKER) == _TAIL_BYTES - len(
        _END_MARKER
    ):
        return expected_end
    for offset in range(scan_offset, reader.size, MEGABYTE):
        if (marker_index := reader.read(offset, MEGABYTE + 1).find(_END_MARKER)) >= 0:
            return offset + marker_index + len(_END_MARKER)
    return None
