"""PNG: a sequence of chunks. Metadata may follow the image data."""

import zlib

from organizer.errors import OrganizerError
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.date_parsers import parse_english_date
from organizer.sources.limits import MAX_SIDECAR_BYTES, check_byte_count
from organizer.sources.metadata import Metadata, SourceKind

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_TEXT_FIELDS = (b"Title", b"Description", b"Creation Time")
_PROFILE = b"Raw profile type "
_MAX_KEY_BYTES = 80
_MAX_HEADER_BYTES = 1024
_MAX_TEXT_CHUNKS = 16


def read_png(reader: ByteReader, info: ContainerInfo) -> None:
    offset, text_count = 8, 0
    while True:
        length, kind = reader.unpack(">I4s", offset)
        offset += 8
        if kind == b"IEND":
            return
        if kind in (b"IDAT", b"fdAT"):
            info.image_data.append((offset, length))
        elif kind in (b"IHDR", b"PLTE", b"tRNS"):
            info.header = info.header[-_MAX_HEADER_BYTES:] + reader.read(offset, min(length, _MAX_HEADER_BYTES))
            info.size = info.size or reader.unpack(">II", offset)
        elif kind == b"eXIf":
            info.exif.append(reader.read_block(offset, length).removeprefix(b"Exif\0\0"))
        elif kind in _TEXT_CHUNKS and text_count < _MAX_TEXT_CHUNKS:
            try:
                text_count += _read_text_chunk(reader, kind, offset, length, info)
            except (zlib.error, ValueError, OrganizerError) as error:
                info.errors.append(error)
                text_count += 1
        elif not kind.isalpha():
            info.is_truncated = True
            return
        offset += length + 4


def _read_text_chunk(reader: ByteReader, kind: bytes, offset: int, length: int, info: ContainerInfo) -> bool:
    key = reader.read(offset, _MAX_KEY_BYTES).partition(b"\0")[0]
    if key not in (b"XML:com.adobe.xmp", *_TEXT_FIELDS) and not key.startswith(_PROFILE):
        return False
    value = _unpack_text(kind, reader.read_block(offset + len(key) + 1, length - len(key) - 1))
    if key.startswith(_PROFILE):
        _read_profile(key[len(_PROFILE) :].lower(), value, info)
    elif key.startswith(b"XML"):
        info.xmp.append(value)
    else:
        text = value.decode("utf-8" if kind == b"iTXt" else "latin-1", "replace")
        title, description, date = (text if key == name else None for name in _TEXT_FIELDS)
        container_time = date and parse_english_date(date)
        info.native_metadata.append(
            Metadata(SourceKind.PNG_TEXT, title=title, description=description, container_time=container_time)
        )
    return True


def _unpack_text(kind: bytes, body: bytes) -> bytes:
    if kind == b"tEXt":
        return body
    if kind == b"zTXt":
        return _decompress_text(body[1:])
    _language, _translated_key, text = body[2:].split(b"\0", 2)
    return _decompress_text(text) if body[0] else text


def _decompress_text(data: bytes) -> bytes:
    decompressed = zlib.decompressobj().decompress(data, MAX_SIDECAR_BYTES + 1)
    check_byte_count(len(decompressed))
    return decompressed


def _read_profile(name: bytes, text: bytes, info: ContainerInfo) -> None:
    """Parse an ImageMagick raw profile: a name, a length, then lines of hexadecimal digits."""
    data = bytes.fromhex(text.lstrip().split(b"\n", 2)[-1].decode("ascii").replace("\n", ""))
    if name == b"xmp":
        info.xmp.append(data)
    elif name in (b"exif", b"app1") and not data.startswith(b"http:"):
        info.exif.append(data.removeprefix(b"Exif\0\0"))
    elif name in (b"iptc", b"8bim"):
        if data.startswith(b"\x1c"):
            info.iptc = data
        else:
            info.photoshop += data.removeprefix(b"Photoshop 3.0\0")
