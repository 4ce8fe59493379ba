"""The directories and volumes that the last scan listed. The tables are in the database of the photo catalog."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from organizer.model.directories import OfflinePaths
from organizer.storage.database import CacheDatabase, decode_text, encode_text, parse_cached_json

SCHEMA = (
    """CREATE TABLE directories (
        prefix BLOB PRIMARY KEY,
        parent BLOB,  -- NULL for a root
        inode TEXT NOT NULL,  -- it can exceed 63 bits
        has_shared_metadata INTEGER NOT NULL
    ) WITHOUT ROWID""",
    "CREATE INDEX directories_by_parent ON directories (parent)",
    "CREATE TABLE volumes (volumes TEXT NOT NULL, offline TEXT NOT NULL)",
    "INSERT INTO volumes VALUES ('{}', '[]')",
)


class DirectoryRecord(NamedTuple):
    prefix: str  # The catalog path, ending in "/"; "" for the library's own directory.
    parent: str | None
    inode: int
    has_shared_metadata: bool  # Its files cannot be paired without listing other directories.


class Volume(NamedTuple):
    """A directory that can be disconnected: a root, or a mount point or a symbolic link below one."""

    locations: list[str]  # The absolute paths that it has had, the latest last.
    directory_id: list[int]  # The device, file system ID and inode.
    files: dict[str, list[int]]  # A sample of its photos: relative path to size and change time.
    is_deletable: bool = False  # Its path remains when the drive is disconnected, so a missing one was deleted.


class DirectoryCatalog:
    def __init__(self, database: CacheDatabase) -> None:
        self._database = database

    def get_volumes(self) -> dict[str, Volume]:
        """Map the catalog prefix of each volume to its record."""
        with self._database.open() as connection:
            (text,) = connection.execute("SELECT volumes FROM volumes").fetchone()
        return {prefix: Volume(*values) for prefix, values in parse_cached_json(text).items()}

    def save_volumes(self, volumes: Mapping[str, Volume]) -> None:
        with self._database.open(write=True) as connection:
            connection.execute("UPDATE volumes SET volumes = ?", (json.dumps(volumes),))

    def save_offline_paths(self, offline: OfflinePaths) -> None:
        with self._database.open(write=True) as connection:
            connection.execute("UPDATE volumes SET offline = ?", (json.dumps(offline.prefixes),))

    def get_directory(self, prefix: str) -> DirectoryRecord | None:
        return next(iter(self._select_directories("prefix = ?", prefix)), None)

    def list_children(self, prefix: str) -> list[DirectoryRecord]:
        return self._select_directories("parent = ?", prefix)

    def list_subtree(self, prefix: str) -> list[DirectoryRecord]:
        """List the directory `prefix` and those below it."""
        return self._select_directories("prefix >= ? AND prefix < ?", prefix, f"{prefix}\U0010ffff")

    def replace_directories(self, prefixes: Iterable[str] | None, records: Iterable[DirectoryRecord]) -> None:
        """Delete the directories `prefixes`, or all if that is None, and add `records`."""
        rows = (
            (encode_text(prefix), None if parent is None else encode_text(parent), str(inode), has_shared_metadata)
            for prefix, parent, inode, has_shared_metadata in records
        )
        with self._database.open(write=True) as connection:
            if prefixes is None:
                connection.execute("DELETE FROM directories")
            connection.executemany("DELETE FROM directories WHERE prefix = ?", zip(map(encode_text, prefixes or ())))
            connection.executemany("REPLACE INTO directories VALUES (?, ?, ?, ?)", rows)

    def _select_directories(self, condition: str, *prefixes: str) -> list[DirectoryRecord]:
        with self._database.open() as connection:
            rows = connection.execute(f"SELECT * FROM directories WHERE {condition}", list(map(encode_text, prefixes)))
            return [
                DirectoryRecord(
                    decode_text(prefix), None if parent is None else decode_text(parent), int(inode), bool(is_shared)
                )
                for prefix, parent, inode, is_shared in rows
            ]
