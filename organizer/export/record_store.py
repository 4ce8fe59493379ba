"""A mapping for the records of a large export, which as Python objects would take 600 bytes for each file."""

import marshal
import weakref
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

Record = TypeVar("Record", bound=tuple[Any, ...])

_MAX_MEMORY_BYTES = 1 << 20
_MAX_RECORD_BYTES = 1 << 32


class RecordStore(MutableMapping[str, Record], Generic[Record]):
    """Tuples of built-in values by their first field, in insertion order. `create_record` takes all fields.

    Only the keys stay in memory. Beyond `_MAX_MEMORY_BYTES`, the other fields go to an anonymous temporary file.
    Not thread-safe.
    """

    def __init__(self, create_record: Callable[[Iterable[Any]], Record]) -> None:
        self._create_record = create_record
        self._extents: dict[str, int] = {}  # Offset and length in one integer, a third of the size of a pair.
        self._end_offset = 0
        self._file = SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, record: Record) -> None:
        """Insert or replace `record`."""
        self[record[0]] = record

    def __setitem__(self, key: str, record: Record) -> None:
        self._file.seek(self._end_offset)
        byte_count = self._file.write(marshal.dumps(record[1:]))
        self._extents[key] = self._end_offset * _MAX_RECORD_BYTES + byte_count
        self._end_offset += byte_count

    def __getitem__(self, key: str) -> Record:
        offset, byte_count = divmod(self._extents[key], _MAX_RECORD_BYTES)
        self._file.seek(offset)
        return self._create_record((key, *marshal.loads(self._file.read(byte_count))))

    def __delitem__(self, key: str) -> None:
        del self._extents[key]

    def __contains__(self, key: object) -> bool:
        return key in self._extents

    def __iter__(self) -> Iterator[str]:
        return iter(self._extents)

    def __len__(self) -> int:
        return len(self._extents)
