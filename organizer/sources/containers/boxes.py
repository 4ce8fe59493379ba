"""ISO base media boxes, the structure of HEIC, AVIF, CR3, MP4 and QuickTime files."""

from collections.abc import Iterator
from typing import NamedTuple

from organizer.sources.containers.byte_reader import ByteReader


class Box(NamedTuple):
    reader: ByteReader
    kind: bytes
    start: int  # The offset of the payload.
    end: int  # As declared; in a truncated file it exceeds the file size.

    @classmethod
    def create_root(cls, reader: ByteReader) -> "Box":
        return cls(reader, b"", 0, reader.size)

    def iter_children(self, skip_bytes: int = 0) -> Iterator["Box"]:
        """Yield the child boxes, which start `skip_bytes` into the payload."""
        offset, end = self.start + skip_bytes, min(self.end, self.reader.size)
        while offset + 8 <= end:
            length, kind = self.reader.unpack(">I4s", offset)
            header_length = 16 if length == 1 else 8
            length = self.reader.unpack(">Q", offset + 8)[0] if length == 1 else length or end - offset
            if length < header_length:
                return
            yield Box(self.reader, kind, offset + header_length, offset + length)
            offset += length

    def find_children(self, kind: bytes, skip_bytes: int = 0) -> Iterator["Box"]:
        return (child for child in self.iter_children(skip_bytes) if child.kind == kind)

    def find_descendant(self, *kinds: bytes) -> "Box | None":
        """Return the first descendant at the path of box types `kinds`, or None."""
        child = next(self.find_children(kinds[0]), None)
        return child.find_descendant(*kinds[1:]) if child and kinds[1:] else child

    def read_payload(self, skip_bytes: int = 0) -> bytes:
        return self.reader.read_block(self.start + skip_bytes, self.end - self.start - skip_bytes)

    def read_integer(self, offset: int, length: int) -> int:
        return int.from_bytes(self.reader.read(self.start + offset, length), "big")
