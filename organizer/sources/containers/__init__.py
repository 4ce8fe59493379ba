"""Container parsers, which locate the image data and metadata blocks of a file without decoding it."""

import re
import struct
from collections.abc import Callable
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.sources.containers import bitmaps, heif, jpeg, mpeg, other_raw, other_video, png, quicktime, riff, tiff
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.extensions import RAW_EXTENSIONS, VIDEO_EXTENSIONS, parse_extensions


class Container(NamedTuple):
    name: str
    signature: bytes  # A regular expression for the file's first bytes.
    read: Callable[[ByteReader, ContainerInfo], None]
    extensions: frozenset[str]


_HEIF_EXTENSIONS = parse_extensions(".heic .heif .hif .avif")
_TIFF_EXTENSIONS = parse_extensions(".tif .tiff") | RAW_EXTENSIONS

CONTAINERS = (
    Container("JPEG image", rb"\xff\xd8\xff", jpeg.read_jpeg, parse_extensions(".jpg .jpeg .jpe .jfif .mpo")),
    Container("PNG image", rb"\x89PNG\r\n\x1a\n", png.read_png, parse_extensions(".png")),
    Container("WebP image", rb"RIFF....WEBP", riff.read_webp, parse_extensions(".webp")),
    Container("GIF image", rb"GIF8[79]a", bitmaps.read_gif, parse_extensions(".gif")),
    Container("BMP image", rb"BM.{12}[\x0c-\x7c]\0\0\0", bitmaps.read_bmp, parse_extensions(".bmp")),
    Container("RAW image", rb"II\x1a\0\0\0HEAPCCDR", other_raw.read_crw, RAW_EXTENSIONS),
    Container("TIFF image", rb"II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR", tiff.read_tiff, _TIFF_EXTENSIONS),
    Container("RAW image", rb"....ftypcrx ", quicktime.read_cr3, RAW_EXTENSIONS),
    Container("RAW image", rb"FUJIFILMCCD-RAW", other_raw.read_raf, RAW_EXTENSIONS),
    Container("RAW image", rb"\0MRM", other_raw.read_mrw, RAW_EXTENSIONS),
    Container("RAW image", rb"FOVb", other_raw.read_x3f, RAW_EXTENSIONS),
    Container("AVIF image", rb"....ftypavi[fs]", heif.read_heif, _HEIF_EXTENSIONS),
    Container("HEIC image", rb"....ftyp(?:he[iv].|mif.|msf1)", heif.read_heif, _HEIF_EXTENSIONS),
    Container("video", rb"....(?:ftyp|moov|mdat|wide|free|skip|pnot)", quicktime.read_video, VIDEO_EXTENSIONS),
    Container("video", rb"RIFF....AVI ", riff.read_avi, VIDEO_EXTENSIONS),
    Container("video", rb"\x1a\x45\xdf\xa3", other_video.read_matroska, VIDEO_EXTENSIONS),
    Container("video", rb"\x30\x26\xb2\x75", other_video.read_windows_media, VIDEO_EXTENSIONS),
    Container("video", rb"\0\0\x01[\xba\xb3]|(?:G.{187}){3}|(?:....G.{187}){3}", mpeg.read_mpeg, VIDEO_EXTENSIONS),
)

_SIGNATURES = re.compile(b"|".join(b"(%s)" % container.signature for container in CONTAINERS), re.DOTALL)
_END_OF_DATA_ERRORS = (struct.error, EOFError, StopIteration)


def parse_container(reader: ByteReader) -> tuple[Container, ContainerInfo]:
    """Detect the format of `reader` and parse it. Raise OrganizerError if it has no image data."""
    if not reader.size:
        raise OrganizerError("The file is empty.")
    match = _SIGNATURES.match(reader.head)
    if not match or not match.lastindex:
        raise OrganizerError("The file is corrupt, or is not an image or a video.")
    container, info = CONTAINERS[match.lastindex - 1], ContainerInfo()
    try:
        container.read(reader, info)
    except _END_OF_DATA_ERRORS:
        info.is_truncated = True
    except (LookupError, ValueError, OrganizerError) as error:
        info.errors.append(error)
    if not any(length > 0 and offset < reader.size for offset, length in info.image_data):
        raise OrganizerError(f"The {container.name} is truncated or corrupt, and has no image data.")
    return container, info
