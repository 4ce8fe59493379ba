"""A file cache of pickled values."""

import os
import pickle
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from organizer.errors import OrganizerError
from organizer.runtime.atomic_write import reserve_temporary_path
from organizer.storage.database import CorruptStoreError

_CHECKSUM_BYTES = 8
_CHUNK_BYTES = 1 << 20


class PickleCache:
    """A directory of named values. Each has a checksum, since compiled kernels do not validate their arrays."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def has_value(self, name: str) -> bool:
        return (self.directory / name).exists()

    def save_value(self, name: str, value: object) -> None:
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            with reserve_temporary_path(self.directory) as temporary_path:
                with temporary_path.open("w+b") as file:
                    file.seek(_CHECKSUM_BYTES)
                    pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
                    checksum = _compute_checksum(file)
                    file.seek(0)
                    file.write(checksum)
                temporary_path.replace(self.directory / name)
        except OSError as error:
            raise OrganizerError(f"Cannot write to the cache in {self.directory}: {error.strerror}.") from error

    def load_value(self, name: str) -> Any:
        """Load the value `name`. If it is missing or corrupt, clear the cache and raise `CorruptStoreError`."""
        with suppress(OSError), (self.directory / name).open("rb") as file:
            if file.read(_CHECKSUM_BYTES) == _compute_checksum(file):
                file.seek(_CHECKSUM_BYTES)
                return pickle.load(file)
        self.clear()
        raise CorruptStoreError(f"The cache in {self.directory} is damaged.")

    def clear(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)

    def clear_older_siblings(self, *, keep: int) -> None:
        with suppress(OSError):  # Another process may be clearing them too.
            for directory in sorted(self.directory.parent.iterdir(), key=os.path.getmtime)[:-keep]:
                if directory != self.directory:
                    PickleCache(directory).clear()


def _compute_checksum(file: BinaryIO) -> bytes:
    file.seek(_CHECKSUM_BYTES)
    checksum = xxhash.xxh3_64()
    while chunk := file.read(_CHUNK_BYTES):
        checksum.update(chunk)
    return checksum.digest()
