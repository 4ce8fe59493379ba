"""HEIC and AVIF, which store images, tiles, EXIF and XMP as numbered items."""

from collections.abc import Iterator
from io import BytesIO

from organizer.sources.containers.boxes import Box
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo, Extent
from organizer.sources.limits import check_byte_count

_VERSION_AND_FLAGS = 4
_METADATA_ITEMS = (b"Exif", b"mime", b"uri ", b"iptc")
_ORIENTATION_BY_QUARTER_TURNS = (1, 8, 3, 6)  # Counterclockwise.


class _IntegerReader(BytesIO):
    def read_integer(self, length: int) -> int:
        data = self.read(length)
        if len(data) < length:
            raise EOFError
        return int.from_bytes(data, "big")


def read_heif(reader: ByteReader, info: ContainerInfo) -> None:
    meta = next(Box.create_root(reader).find_children(b"meta"))
    boxes = {box.kind: box for box in meta.iter_children(_VERSION_AND_FLAGS)}
    kinds = dict(_read_item_kinds(boxes[b"iinf"]))
    locations = dict(_read_locations(boxes[b"iloc"], boxes[b"idat"].start if b"idat" in boxes else 0))
    for item_id, extents in sorted(locations.items()):
        if kinds.get(item_id, b"")[:4] not in _METADATA_ITEMS:
            info.image_data += extents
    info.is_truncated = any(offset + length > reader.size for offset, length in info.image_data)
    _read_geometry(boxes, info)
    for item_id, kind in kinds.items():
        if kind.startswith(b"Exif") and (data := _read_item(reader, locations.get(item_id, []))):
            info.exif.append(data[4 + int.from_bytes(data[:4], "big") :].removeprefix(b"Exif\0\0"))
        elif b"application/rdf+xml" in kind:
            info.xmp += filter(None, [_read_item(reader, locations.get(item_id, []))])


def _read_item(reader: ByteReader, extents: list[Extent]) -> bytes:
    check_byte_count(sum(length for _, length in extents))
    return b"".join(reader.read(*extent) for extent in extents)


def _read_item_kinds(table: Box) -> Iterator[tuple[int, bytes]]:
    """Yield each item's ID and its four-character type, followed by its name and content type."""
    for entry in table.find_children(b"infe", _VERSION_AND_FLAGS + (4 if table.read_integer(0, 1) else 2)):
        width = 4 if entry.read_integer(0, 1) > 2 else 2
        yield entry.read_integer(4, width), entry.read_payload(6 + width)


def _read_locations(table: Box, inline_start: int) -> Iterator[tuple[int, list[Extent]]]:
    stream = _IntegerReader(table.read_payload())
    version = stream.read_integer(4) >> 24
    offset_width, length_width = divmod(stream.read_integer(1), 16)
    base_width, index_width = divmod(stream.read_integer(1), 16)
    width = 4 if version == 2 else 2
    for _ in range(stream.read_integer(width)):
        item_id = stream.read_integer(width)
        is_inline = stream.read_integer(2 if version else 0) & 15 == 1
        stream.read_integer(2)
        base = stream.read_integer(base_width) + is_inline * inline_start
        extents = []
        for _ in range(min(stream.read_integer(2), 0xFFFF if length_width else 1)):
            stream.read_integer(index_width if version else 0)
            offset = base + stream.read_integer(offset_width)
            extents.append((offset, stream.read_integer(length_width)))
        yield item_id, extents


def _read_geometry(boxes: dict[bytes, Box], info: ContainerInfo) -> None:
    """Set the size and orientation from the primary item's properties, which take precedence over EXIF."""
    primary = boxes[b"pitm"].read_integer(4, 4 if boxes[b"pitm"].read_integer(0, 1) else 2)
    properties = list(next(boxes[b"iprp"].find_children(b"ipco")).iter_children())
    for index in _read_property_indices(next(boxes[b"iprp"].find_children(b"ipma")), primary):
        box = properties[index - 1]
        if box.kind == b"ispe":
            info.size = info.size or (box.read_integer(4, 4), box.read_integer(8, 4))
        elif box.kind == b"clap":
            info.size = (
                box.read_integer(0, 4) // (box.read_integer(4, 4) or 1),
                box.read_integer(8, 4) // (box.read_integer(12, 4) or 1),
            )
        elif box.kind == b"irot":
            info.orientation = _ORIENTATION_BY_QUARTER_TURNS[box.read_integer(0, 1) % 4]


def _read_property_indices(table: Box, target_id: int) -> list[int]:
    stream = _IntegerReader(table.read_payload())
    version, flags = stream.read_integer(1), stream.read_integer(3)
    width, mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
    for _ in range(stream.read_integer(4)):
        item_id = stream.read_integer(4 if version else 2)
        indices = [stream.read_integer(width) & mask for _ in range(stream.read_integer(1))]
        if item_id == target_id:
            return list(filter(None, indices))
    return []
