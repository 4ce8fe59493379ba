"""TIFF, and the RAW formats that are built on it: DNG, NEF, CR2, ARW, ORF, RW2, PEF and more."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from organizer.sources.containers import jpeg
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo, Extent
from organizer.sources.containers.ifd import ImageFileDirectory, Tiff

_WIDTH, _HEIGHT, _COMPRESSION, _PHOTOMETRIC, _PALETTE, _SUB_DIRECTORIES = 256, 257, 259, 262, 320, 330
_XMP, _IPTC, _PHOTOSHOP, _DNG_CROP = 700, 33723, 34377, 50720
_OFFSETS_AND_LENGTHS = ((273, 279), (324, 325), (513, 514))  # Strips, tiles, or a whole JPEG.
_SENSOR_DATA = (32803, 34892)
_UNCOMPRESSED = (0, 1, 32773)  # The last is PackBits, which barely compresses a photo.
_MAX_DIRECTORIES = 1024

_PANASONIC = b"IIU\0"
_PANASONIC_WIDTH, _PANASONIC_HEIGHT, _PANASONIC_PREVIEW, _PANASONIC_DATA = 2, 3, 0x2E, 0x118


def read_tiff(reader: ByteReader, info: ContainerInfo) -> None:
    tiff = Tiff(reader)
    first_directory = tiff.read_directory(tiff.first_offset)
    info.is_tiff = True
    if reader.head.startswith(_PANASONIC):
        _read_panasonic(reader, first_directory, info)
    else:
        _read_images(tiff, info)
    info.is_truncated = any(offset + length > reader.size for offset, length in info.image_data)
    info.xmp += filter(None, [first_directory.read_bytes(_XMP)])
    info.iptc = first_directory.read_bytes(_IPTC)
    info.photoshop += first_directory.read_bytes(_PHOTOSHOP)


def _read_images(tiff: Tiff, info: ContainerInfo) -> None:
    """Locate the sensor data of a RAW file, because editors replace its previews; in a TIFF, locate the pages."""
    images = [(directory, extents) for directory in _walk_directories(tiff) if (extents := _read_extents(directory))]
    if not images:
        return
    sensor_images = [image for image in images if image[0].read_integer(_PHOTOMETRIC) in _SENSOR_DATA]
    main_directory, extents = max(sensor_images or images, key=lambda image: sum(length for _, length in image[1]))
    pages = [image[1] for image in images if _read_size(image[0]) == _read_size(main_directory)]
    info.image_data = extents if sensor_images else [extent for page in pages for extent in page]
    info.header = struct.pack(">QQ", *_read_size(main_directory)) + main_directory.read_bytes(_PALETTE)
    is_raw = bool(sensor_images) or tiff.reader.head[2:4] in (b"RO", b"OR", b"RS")
    info.is_compressed = is_raw or main_directory.read_integer(_COMPRESSION) not in _UNCOMPRESSED
    crop = main_directory.read_integers(_DNG_CROP) or [round(side) for side in main_directory.read_rationals(_DNG_CROP)]
    info.size = (crop[0], crop[1]) if len(crop) == 2 else _read_size(main_directory)


def _walk_directories(tiff: Tiff) -> Iterator[ImageFileDirectory]:
    pending, visited = [tiff.first_offset], {0}
    while pending and len(visited) <= _MAX_DIRECTORIES:
        if (offset := pending.pop()) not in visited:
            visited.add(offset)
            with suppress(struct.error):
                directory = tiff.read_directory(offset)
                yield directory
                pending += [*directory.read_integers(_SUB_DIRECTORIES)[:_MAX_DIRECTORIES], directory.read_next_offset()]


def _read_extents(directory: ImageFileDirectory) -> list[Extent]:
    for offsets, lengths in _OFFSETS_AND_LENGTHS:
        if offsets in directory:
            return list(zip(directory.read_integers(offsets), directory.read_integers(lengths), strict=False))
    return []


def _read_size(directory: ImageFileDirectory) -> tuple[int, int]:
    return abs(directory.read_integer(_WIDTH)), abs(directory.read_integer(_HEIGHT))


def _read_panasonic(reader: ByteReader, first_directory: ImageFileDirectory, info: ContainerInfo) -> None:
    """Parse an RW2 file. Its sensor data extends to the end of the file, and its metadata is in the preview."""
    start = first_directory.read_integer(_PANASONIC_DATA) or first_directory.read_integer(_OFFSETS_AND_LENGTHS[0][0])
    info.image_data = [(start, max(1, reader.size - start))]
    info.size = (first_directory.read_integer(_PANASONIC_WIDTH), first_directory.read_integer(_PANASONIC_HEIGHT))
    preview = jpeg.read_preview(first_directory.read_bytes(_PANASONIC_PREVIEW))
    info.exif, info.xmp, info.photoshop = preview.exif, preview.xmp, preview.photoshop
