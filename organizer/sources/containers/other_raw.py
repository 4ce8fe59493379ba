"""The RAW formats that are neither TIFF nor CR3."""

import struct

from organizer.sources.containers import jpeg
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo

_CRW_SENSOR_DATA = 0x2005
_X3F_PREVIEW = 2


def read_raf(reader: ByteReader, info: ContainerInfo) -> None:
    """Parse a Fujifilm RAF file, whose metadata is in its JPEG preview."""
    preview_offset, _, _, _, start, length = reader.unpack(">6I", 84)
    jpeg.read_jpeg(reader, info, preview_offset)
    info.size = None  # Discard the size of the preview.
    if length:
        info.header, info.image_data = b"", [(start, length)]
        info.is_truncated = start + length > reader.size


def read_mrw(reader: ByteReader, info: ContainerInfo) -> None:
    start = 8 + reader.unpack(">I", 4)[0]
    info.image_data = [(start, reader.size - start)]
    offset = 8
    while offset < start:
        kind, length = reader.unpack(">4sI", offset)
        if kind == b"\0TTW":
            info.exif.append(reader.read_block(offset + 8, length))
        offset += 8 + max(length, 1)


def read_crw(reader: ByteReader, info: ContainerInfo) -> None:
    (heap_offset,) = reader.unpack("<I", 2)
    directory_offset = heap_offset + reader.unpack("<I", reader.size - 4)[0]
    entries = reader.read(directory_offset + 2, 10 * reader.unpack("<H", directory_offset)[0])
    for kind, length, offset in struct.iter_unpack("<HII", entries):
        if kind == _CRW_SENSOR_DATA:
            info.image_data = [(heap_offset + offset, length)]


def read_x3f(reader: ByteReader, info: ContainerInfo) -> None:
    (directory_offset,) = reader.unpack("<I", reader.size - 4)
    entries = reader.read_block(directory_offset + 12, 12 * reader.unpack("<I", directory_offset + 8)[0])
    for offset, length, kind in struct.iter_unpack("<II4s", entries):
        if kind in (b"IMAG", b"IMA2") and reader.unpack("<I", offset + 8)[0] != _X3F_PREVIEW:
            info.image_data.append((offset, length))
