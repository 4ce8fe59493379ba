"""Random access to a file's bytes, and the result of parsing its container."""

from dataclasses import dataclass, field
from io import BytesIO
from struct import calcsize, unpack
from typing import IO, Any

from organizer.sources.limits import check_byte_count
from organizer.sources.metadata import Metadata

Extent = tuple[int, int]  # An offset and a length.

_HEAD_BYTES = 64 * 1024


class ByteReader:
    """An open file with its first 64 KiB cached. A read past the end returns fewer bytes."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file = file
        self.size = size
        self.head = file.read(min(size, _HEAD_BYTES))

    @classmethod
    def from_bytes(cls, data: bytes) -> "ByteReader":
        return cls(BytesIO(data), len(data))

    def read(self, offset: int, length: int) -> bytes:
        end = offset + length
        if 0 <= offset <= end and (end <= len(self.head) or self.size == len(self.head)):
            return self.head[offset:end]
        if not 0 <= offset < (end := min(end, self.size)):
            return b""
        self._file.seek(offset)
        return self._file.read(end - offset)

    def read_block(self, offset: int, length: int) -> bytes:
        """Read a metadata block whose `length` the file declares. Raise OrganizerError above MAX_SIDECAR_BYTES."""
        check_byte_count(min(length, self.size - offset))
        return self.read(offset, length)

    def unpack(self, struct_format: str, offset: int) -> tuple[Any, ...]:
        return unpack(struct_format, self.read(offset, calcsize(struct_format)))


@dataclass
class ContainerInfo:
    """The parts of a container. A parser fills it incrementally, so it retains what precedes any corruption."""

    header: bytes = b""  # Other data that determines the image, such as dimensions and palette.
    image_data: list[Extent] = field(default_factory=list)
    is_compressed: bool = True  # Any change then shifts all later bytes, so hashing samples suffices.
    size: tuple[int, int] | None = None
    orientation: int | None = None  # Overrides the EXIF orientation.
    is_video: bool = False
    duration_seconds: float = 0  # 0 if unknown.
    is_truncated: bool = False
    is_tiff: bool = False  # The file itself has the structure of an EXIF block.
    exif: list[bytes] = field(default_factory=list)
    gps: bytes = b""  # EXIF's GPS directory, if it is a separate block.
    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    photoshop: bytes = b""  # Photoshop image resources, which include IPTC.
    native_metadata: list[Metadata] = field(default_factory=list)  # Read from the container's own fields.
    errors: list[Exception] = field(default_factory=list)  # From metadata blocks; the image remains usable.
