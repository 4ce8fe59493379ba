"""Image file directories (IFDs), the structure of TIFF files, most RAW files and EXIF blocks."""

from collections.abc import Iterable
from struct import calcsize, iter_unpack, unpack

from organizer.sources.containers.byte_reader import ByteReader

_BIG_TIFF = 43
_MAX_ENTRIES = 4096
_SIZE_BY_TYPE = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
_INTEGER_FORMATS = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i", 13: "I", 16: "Q", 18: "Q"}
_NUMBER_FORMATS = _INTEGER_FORMATS | {11: "f", 12: "d"}
_RATIONAL_FORMATS = {5: "II", 10: "ii"}


class Tiff:
    """A TIFF header. Reading past the end of the data raises `struct.error`."""

    def __init__(self, reader: ByteReader) -> None:
        self.reader = reader
        self.byte_order = "<" if reader.head.startswith(b"II") else ">"
        self.is_big_tiff = reader.unpack(f"{self.byte_order}H", 2)[0] == _BIG_TIFF
        self.offset_format = self.byte_order + ("Q" if self.is_big_tiff else "I")
        self.first_offset: int = reader.unpack(self.offset_format, 8 if self.is_big_tiff else 4)[0]

    def read_directory(self, offset: int) -> "ImageFileDirectory":
        return ImageFileDirectory(self, offset)


class ImageFileDirectory:
    """An IFD. A tag that is absent or has an unexpected type reads as empty, or as 0."""

    def __init__(self, tiff: Tiff, offset: int) -> None:
        self.tiff = tiff
        count_format, entry_format = (
            tiff.byte_order + struct_format
            for struct_format in (("Q", "HHQ8s") if tiff.is_big_tiff else ("H", "HHI4s"))
        )
        start = offset + calcsize(count_format)
        length = min(tiff.reader.unpack(count_format, offset)[0], _MAX_ENTRIES) * calcsize(entry_format)
        self._end = start + length
        self._entries = {fields[0]: fields for fields in iter_unpack(entry_format, tiff.reader.read(start, length))}

    def __contains__(self, tag: int) -> bool:
        return tag in self._entries

    def get_tags(self) -> Iterable[int]:
        return self._entries.keys()

    def read_next_offset(self) -> int:
        return int(self.tiff.reader.unpack(self.tiff.offset_format, self._end)[0])

    def read_subdirectory(self, tag: int) -> "ImageFileDirectory | None":
        offset = self.read_integer(tag)
        return self.tiff.read_directory(offset) if 0 < offset < self.tiff.reader.size else None

    def read_bytes(self, tag: int) -> bytes:
        if tag not in self._entries:
            return b""
        _, kind, count, inline = self._entries[tag]
        length = count * _SIZE_BY_TYPE.get(kind, 0)
        if length <= len(inline):
            return bytes(inline[:length])
        return self.tiff.reader.read_block(unpack(self.tiff.offset_format, inline)[0], length)

    def read_integers(self, tag: int) -> list[int]:
        return [number for (number,) in self._unpack_values(tag, _INTEGER_FORMATS)]

    def read_integer(self, tag: int) -> int:
        return next(iter(self.read_integers(tag)), 0)

    def read_rationals(self, tag: int) -> list[float]:
        return [
            numerator / denominator if denominator else 0.0
            for numerator, denominator in self._unpack_values(tag, _RATIONAL_FORMATS)
        ]

    def read_number(self, tag: int) -> float:
        """Read the first value of a rational `tag`, which some programs store in another numeric type."""
        values = self.read_rationals(tag) or [number for (number,) in self._unpack_values(tag, _NUMBER_FORMATS)]
        return values[0] if values else 0

    def _unpack_values(self, tag: int, formats: dict[int, str]) -> list[tuple[int, ...]]:
        struct_format = formats.get(self._entries[tag][1]) if tag in self._entries else None
        return list(iter_unpack(self.tiff.byte_order + struct_format, self.read_bytes(tag))) if struct_format else []
