"""WebP and AVI, which share the RIFF layout of chunks."""

from collections.abc import Iterator

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.containers.video_tags import convert_video_tags
from organizer.sources.text import decode_optional_text

_Chunk = tuple[bytes, int, int]  # The type, and the offset and length of the payload.

_IMAGE_CHUNKS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")


def read_webp(reader: ByteReader, info: ContainerInfo) -> None:
    for kind, offset, length in _read_chunks(reader, info):
        if kind in _IMAGE_CHUNKS:
            info.image_data.append((offset, length))
        elif kind == b"EXIF":
            info.exif.append(reader.read_block(offset, length).removeprefix(b"Exif\0\0"))
        elif kind == b"XMP ":
            info.xmp.append(reader.read_block(offset, length))
        info.size = info.size or _parse_webp_size(kind, reader.read(offset, 10))


def read_avi(reader: ByteReader, info: ContainerInfo) -> None:
    info.is_video = True
    chunks: list[_Chunk] = []
    for kind, offset, length in _read_chunks(reader, info):
        if kind == b"_PMX":
            info.xmp.append(reader.read_block(offset, length))
        elif kind == b"LIST" and reader.read(offset, 4) == b"movi":
            info.image_data.append((offset, length))
        elif kind == b"LIST" and reader.read(offset, 8) == b"hdrlavih":
            frame_microseconds, frame_count, width, height = reader.unpack("<I12xI12xII", offset + 12)
            info.size, info.duration_seconds = (width, height), frame_microseconds * frame_count / 1e6
        if kind == b"LIST" and reader.read(offset, 4) in (b"hdrl", b"INFO"):
            chunks += _iterate_chunks(reader, offset + 4, offset + length)
        else:
            chunks.append((kind, offset, length))
    tags = (
        (kind.decode("latin-1"), decode_optional_text(reader.read_block(offset, length)) or "")
        for kind, offset, length in chunks
        if kind.startswith(b"I")
    )
    info.native_metadata.append(convert_video_tags(tags))


def _read_chunks(reader: ByteReader, info: ContainerInfo) -> Iterator[_Chunk]:
    end = 8 + reader.unpack("<I", 4)[0]
    info.is_truncated = end > reader.size
    return _iterate_chunks(reader, 12, end)


def _iterate_chunks(reader: ByteReader, offset: int, end: int) -> Iterator[_Chunk]:
    while offset + 8 <= min(end, reader.size):
        kind, length = reader.unpack("<4sI", offset)
        if not kind[0]:
            return
        yield kind, offset + 8, length
        offset += 8 + length + length % 2


def _parse_webp_size(kind: bytes, header: bytes) -> tuple[int, int] | None:
    if kind == b"VP8X":
        return int.from_bytes(header[4:7], "little") + 1, int.from_bytes(header[7:10], "little") + 1
    if kind == b"VP8 ":
        return int.from_bytes(header[6:8], "little") & 0x3FFF, int.from_bytes(header[8:10], "little") & 0x3FFF
    if kind == b"VP8L":
        bits = int.from_bytes(header[1:5], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return None
