"""The locations, dates and image signatures of decided photos, by which a re-saved photo is recognized."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from organizer.model.directories import get_path_prefix
from organizer.model.photos import Photo
from organizer.storage.database import decode_text, encode_text
from organizer.storage.durable_database import DurableDatabase


class PhotoIdentity(NamedTuple):
    """The properties that distinguish a new version of a photo from a different photo."""

    taken: str | None
    pixel_count: int  # 0 if unknown.
    signature: bytes | None = None  # None until computed; empty if the photo cannot be decoded.

    @classmethod
    def from_photo(cls, photo: Photo, signature: bytes | None = None) -> "PhotoIdentity":
        return cls(photo.recorded_time, photo.size[0] * photo.size[1] if photo.size else 0, signature)


def get_location(root_directory: Path, path: str) -> str:
    """Return the absolute path, with "/", of the catalog path `path` in the library `root_directory`."""
    return path if os.path.isabs(path) else get_path_prefix(root_directory) + path


class IdentityStore:
    """The identity tables of the decisions database. They are outside the undo history."""

    def __init__(self, database: DurableDatabase) -> None:
        self._database = database

    def get_decided_fingerprints(self) -> set[int]:
        return set(self._select_fingerprints("SELECT photo FROM decided"))

    def get_unrecorded_fingerprints(self) -> set[int]:
        """Return the decided photos that have no identity yet."""
        return set(self._select_fingerprints("SELECT photo FROM decided EXCEPT SELECT photo FROM photo_identities"))

    def list_unsigned_fingerprints(self) -> list[int]:
        """List the identities that lack a signature; undated ones first, since nothing else identifies them."""
        query = "SELECT photo FROM photo_identities WHERE signature IS NULL ORDER BY taken NOT NULL"
        return self._select_fingerprints(query)

    def has_missing_signatures(self) -> bool:
        query = "SELECT photo FROM decided LEFT JOIN photo_identities USING (photo) WHERE signature IS NULL LIMIT 1"
        return bool(self._select_fingerprints(query))

    def get_locations(self) -> dict[str, int]:
        """Map each location to the fingerprint of the decided photo that was last seen there."""
        with self._database.open() as connection:
            return {decode_text(path): photo for path, photo in connection.execute("SELECT * FROM photo_locations")}

    def get_identities(self, fingerprints: Iterable[int]) -> dict[int, PhotoIdentity]:
        query = "SELECT taken, pixel_count, signature FROM photo_identities WHERE photo = ?"
        with self._database.open() as connection:
            return {photo: PhotoIdentity(*row) for photo in fingerprints for row in connection.execute(query, (photo,))}

    def save_identities(
        self, identities: Mapping[int, PhotoIdentity], locations: Mapping[str, int], obsolete: Iterable[str] = ()
    ) -> None:
        """Delete the `obsolete` locations, then add `identities` and `locations`. A stored signature is kept."""
        if not (identities or locations):
            return
        with self._database.open(write=True, defer_backup=True) as connection:
            connection.executemany("DELETE FROM photo_locations WHERE path = ?", zip(map(encode_text, obsolete)))
            connection.executemany(
                "INSERT OR IGNORE INTO photo_identities VALUES (?, ?, ?, ?)",
                ((photo, *identity) for photo, identity in identities.items()),
            )
            connection.executemany(
                "REPLACE INTO photo_locations VALUES (?, ?)",
                ((encode_text(path), photo) for path, photo in locations.items()),
            )

    def save_signatures(self, signatures: Mapping[int, bytes]) -> None:
        if signatures:
            with self._database.open(write=True, defer_backup=True) as connection:
                connection.executemany(
                    "UPDATE photo_identities SET signature = ? WHERE photo = ?",
                    zip(signatures.values(), signatures, strict=True),
                )

    def _select_fingerprints(self, query: str) -> list[int]:
        with self._database.open() as connection:
            return [photo for (photo,) in connection.execute(query)]
