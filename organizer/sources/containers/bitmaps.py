"""GIF and BMP."""

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo

_IMAGE, _EXTENSION = 0x2C, 0x21
_XMP = b"\xff\x0bXMP DataXMP"
_XMP_TRAILER_BYTES = 258  # Padding that makes the packet parse as a sequence of sub-blocks.
_READ_BYTES = 16 * 1024


def read_gif(reader: ByteReader, info: ContainerInfo) -> None:
    width, height, flags = reader.unpack("<HHB", 6)
    info.size = (width, height)
    offset = 13 + _get_palette_length(flags)
    info.header = reader.read(6, 4) + reader.read(13, offset - 13)
    while (kind := reader.unpack("B", offset)[0]) in (_IMAGE, _EXTENSION):
        if kind == _IMAGE:
            end = _find_end_of_blocks(reader, offset + 11 + _get_palette_length(reader.unpack("B", offset + 9)[0]))
            info.image_data.append((offset, end - offset))
        else:
            end = _find_end_of_blocks(reader, offset + 2)
            if reader.read(offset + 1, len(_XMP)) == _XMP:
                start = offset + 1 + len(_XMP)
                info.xmp.append(reader.read_block(start, end - start - _XMP_TRAILER_BYTES))
        offset = end


def read_bmp(reader: ByteReader, info: ContainerInfo) -> None:
    pixel_offset, header_length = reader.unpack("<II", 10)
    width, height, _, depth = reader.unpack("<HHHH" if header_length == 12 else "<iiHH", 18)
    info.size = (abs(width), abs(height))
    info.image_data = [(14, reader.size - 14)]
    info.is_compressed = False
    is_uncompressed = header_length == 12 or reader.unpack("<I", 30)[0] in (0, 3)
    info.is_truncated = is_uncompressed and reader.size < pixel_offset + abs(width * height) * depth // 8


def _get_palette_length(flags: int) -> int:
    return 3 << (flags & 7) + 1 if flags & 0x80 else 0


def _find_end_of_blocks(reader: ByteReader, offset: int) -> int:
    """Return the offset after a sequence of length-prefixed sub-blocks, which an empty block terminates."""
    while data := reader.read(offset, _READ_BYTES):
        index = 0
        while index < len(data):
            if not data[index]:
                return offset + index + 1
            index += data[index] + 1
        offset += index
    return offset
