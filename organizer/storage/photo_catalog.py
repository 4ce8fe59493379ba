"""The scan results of one library."""

import json
import os
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from organizer.model.dates import PhotoDate
from organizer.model.directories import OfflinePaths
from organizer.model.photos import Exposure, ImageReference, Person, Photo, Problem, StatedLocation
from organizer.storage import directory_catalog
from organizer.storage.database import (
    CacheDatabase,
    CorruptStoreError,
    decode_text,
    encode_text,
    parse_cached_json,
)

_FILE_NAME = "photos-3.{reader_version}.sqlite"
CATALOG_PATTERN = _FILE_NAME.format(reader_version="*")  # The catalogs that have `_SCHEMA`.
_SUBTREE = "path >= :start AND path < :stop"
_MINUTES_PER_DEGREE = 4  # Of solar time, by longitude.
_SCHEMA = (
    """CREATE TABLE items (
        path BLOB PRIMARY KEY,
        signature INTEGER NOT NULL,
        fingerprint INTEGER,  -- NULL if the file gave no photo
        orientation INTEGER,
        placed INTEGER,  -- its sidecar records a placement
        has_provisional_date INTEGER,  -- its date is in UTC, or was converted by its neighbors' offset
        reference_time INTEGER,  -- the approximate Unix time, if the photo has a UTC offset or a position
        photo TEXT,  -- JSON, like the next three
        copies TEXT,
        aliases TEXT,
        problems TEXT,
        stamp INTEGER,  -- a hash of `photo`, which includes the path
        added INTEGER NOT NULL  -- see `CatalogEntry.added`
    )""",
    "CREATE INDEX row_keys ON items (path, stamp, fingerprint, orientation, added) WHERE stamp IS NOT NULL",
    "CREATE INDEX items_by_fingerprint ON items (fingerprint)",
    "CREATE INDEX items_with_problems ON items (path) WHERE problems IS NOT NULL",
    "CREATE INDEX items_with_copies ON items (path) WHERE copies IS NOT NULL",
    "CREATE INDEX placed_items ON items (path) WHERE placed",
    "CREATE INDEX provisional_items ON items (path) WHERE has_provisional_date",
    "CREATE INDEX reference_items ON items (reference_time, path) WHERE reference_time IS NOT NULL",
    """CREATE TABLE state (
        revision TEXT NOT NULL, digest TEXT, photos INTEGER NOT NULL, problems TEXT, advice TEXT, is_scanned INTEGER
    )""",
    "INSERT INTO state VALUES ('', NULL, 0, '[]', '[]', 0)",
    # The revision is random, so that a recreated catalog never repeats an earlier one.
    *(
        f"CREATE TRIGGER on_{event} AFTER {event} ON items WHEN {condition}"
        " BEGIN UPDATE state SET revision = hex(randomblob(16)); END"
        for event, condition in (("insert", "1"), ("delete", "1"), ("update", "old.stamp IS NOT new.stamp"))
    ),
    *directory_catalog.SCHEMA,
)
_ENTRY_COLUMNS = "signature, fingerprint, orientation, placed, copies, aliases, problems"
_PHOTO_COLUMNS = "has_provisional_date, reference_time, photo, stamp"
_SAVE_ENTRY = f"""
    INSERT INTO items (path, added, {_ENTRY_COLUMNS}, {_PHOTO_COLUMNS}) VALUES (
        ?1,
        coalesce(
            ?2,
            (SELECT min(added) FROM items WHERE fingerprint = ?4),
            (SELECT is_scanned * strftime('%s') FROM state)
        ),
        ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13
    )
    ON CONFLICT DO UPDATE SET ({_ENTRY_COLUMNS}, {_PHOTO_COLUMNS}) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"""

_NESTED_FIELD_DECODERS: list[tuple[int, Callable[[Any], object]]] = [
    (Photo._fields.index("origins"), lambda origins: tuple((source, tuple(tags)) for source, tags in origins)),
    (Photo._fields.index("date"), PhotoDate._make),
    (Photo._fields.index("people"), lambda people: tuple(Person(name, box and tuple(box)) for name, box in people)),
    (Photo._fields.index("location"), StatedLocation._make),
    (Photo._fields.index("exposure"), Exposure._make),
]


class CatalogEntry(NamedTuple):
    """One item as it was last read."""

    path: str
    signature: int
    photo: Photo | None
    aliases: tuple[int, ...]  # The fingerprints of its companions.
    problems: tuple[Problem, ...]
    # The Unix time at which its path or its fingerprint was first saved; 0 in the library's first scan.
    added: int | None = None  # If None, the catalog determines it.

    def replace_prefix(self, old: str, new: str, root_length: int) -> "CatalogEntry":
        """Return this entry with the prefix `new` instead of `old` in all of its paths."""

        def convert_paths(paths: Iterable[str]) -> tuple[str, ...]:
            return tuple(new + path.removeprefix(old) for path in paths)

        (path,) = convert_paths([self.path])
        photo = self.photo and self.photo._replace(
            path=path,
            root_length=root_length,
            companions=convert_paths(self.photo.companions),
            sidecars=convert_paths(self.photo.sidecars),
            copies=convert_paths(self.photo.copies),
        )
        problems = tuple(problem._replace(path=new + problem.path.removeprefix(old)) for problem in self.problems)
        return self._replace(path=path, photo=photo, problems=problems)


class CatalogStatus(NamedTuple):
    revision: str  # Changes whenever a photo does.
    digest: str | None  # Of the directory listing when a scan last finished; None while one is incomplete.
    photo_count: int
    advice: list[str]
    offline: OfflinePaths  # As of the last scan.


class RowKey(NamedTuple):
    """What the catalog knows of a photo without decoding it."""

    item_id: int
    stamp: int  # Changes whenever a field of the `Photo` does.
    fingerprint: int
    orientation: int
    added: int


class CatalogReader:
    """Reads single photos in one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.status = _read_status(connection)

    def iterate_keys(self) -> Iterator[tuple[int, ...]]:
        """Yield the fields of each photo's `RowKey`, in path order."""
        return self._connection.execute(
            "SELECT rowid, stamp, fingerprint, orientation, added FROM items WHERE stamp IS NOT NULL ORDER BY path"
        )

    def iterate_photos(self, item_ids: Iterable[int]) -> Iterator[Photo]:
        query = "SELECT photo FROM json_each(?) AS ids CROSS JOIN items ON items.rowid = ids.value"
        return (_decode_photo(text) for (text,) in self._connection.execute(query, (json.dumps(list(item_ids)),)))


class PhotoCatalog:
    def __init__(self, directory: Path, reader_version: int) -> None:
        self.path = directory / _FILE_NAME.format(reader_version=reader_version)
        self._database = CacheDatabase(self.path, _SCHEMA)
        self.directories = directory_catalog.DirectoryCatalog(self._database)

    def get_status(self) -> CatalogStatus:
        with self._database.open() as connection:
            return _read_status(connection)

    def get_signatures(self, prefixes: Iterable[str] | None = None) -> dict[str, int]:
        """Map the paths of the items directly in the directories `prefixes`, or of all items if that is None."""
        with self._database.open() as connection:
            rows = _list_directory_rows(connection, "path, signature", prefixes)
            return {decode_text(path): signature for path, signature in rows}

    def get_directory_fingerprints(self, prefixes: Iterable[str] | None) -> dict[str, int]:
        """Map the paths of the photos directly in the directories `prefixes`, or of all photos if that is None."""
        with self._database.open() as connection:
            rows = _list_directory_rows(connection, "path, fingerprint", prefixes)
            return {decode_text(path): fingerprint for path, fingerprint in rows if fingerprint is not None}

    def list_subtree_paths(self, prefix: str) -> list[str]:
        """List the paths of the items below `prefix`. "" lists those of the library's own directory."""
        with self._database.open() as connection:
            return [decode_text(path) for (path,) in _select_subtree(connection, "path", prefix)]

    def has_items(self, prefix: str) -> bool:
        with self._database.open() as connection:
            return bool(_select_subtree(connection, "1", prefix).fetchone())

    def count_photos(self, prefix: str) -> int:
        with self._database.open() as connection:
            (item_count,) = _select_subtree(connection, "count(*)", prefix).fetchone()
            rows = connection.execute("SELECT path FROM items WHERE fingerprint IS NULL")
            return int(item_count) - sum(OfflinePaths((prefix,)).contains(decode_text(path)) for (path,) in rows)

    def get_paths_by_fingerprint(self) -> dict[int, str]:
        """Map each fingerprint to one path, in fingerprint order."""
        with self._database.open() as connection:
            rows = connection.execute("SELECT fingerprint, path FROM items WHERE photo NOT NULL ORDER BY fingerprint")
            return {fingerprint: decode_text(path) for fingerprint, path in rows}

    def list_images(self) -> list[ImageReference]:
        with self._database.open() as connection:
            query = "SELECT fingerprint, orientation, path FROM items WHERE fingerprint NOT NULL"
            rows = connection.execute(query)
            return [
                ImageReference(fingerprint, orientation, decode_text(path)) for fingerprint, orientation, path in rows
            ]

    def get_fingerprints_by_path(self, fingerprints: Iterable[int] | None = None) -> dict[str, int]:
        """Map the paths of the photos with `fingerprints`, or of all photos if that is None."""
        condition = "NOT NULL" if fingerprints is None else "IN (SELECT value FROM json_each(:fingerprints))"
        with self._database.open() as connection:
            query = f"SELECT path, fingerprint FROM items WHERE fingerprint {condition}"
            rows = connection.execute(query, {"fingerprints": json.dumps(list(fingerprints or ()))})
            return {decode_text(path): fingerprint for path, fingerprint in rows}

    def get_fingerprints_by_copy(self) -> dict[str, int]:
        """Map each path in `Photo.copies` to the photo's fingerprint."""
        with self._database.open() as connection:
            rows = connection.execute("SELECT copies, fingerprint FROM items WHERE copies IS NOT NULL")
            return {path: fingerprint for text, fingerprint in rows for path in parse_cached_json(text)}

    def list_sidecar_labels(self, paths: Container[str]) -> list[Photo]:
        """List the photos at `paths` whose sidecars record a placement, an adoption or an edit."""
        return self._list_photos("placed", paths)

    def list_provisional_dates(self, paths: Container[str]) -> list[Photo]:
        """List the photos at `paths` whose local time depends on other photos, or has not been inferred yet."""
        return self._list_photos("has_provisional_date", paths)

    def list_zone_references(self, min_time: float, max_time: float) -> list[tuple[float, str]]:
        """List (approximate Unix time, path) in ascending order for the photos that have an offset or a position."""
        with self._database.open() as connection:
            query = "SELECT reference_time, path FROM items WHERE reference_time BETWEEN ? AND ? ORDER BY 1, 2"
            return [(seconds, decode_text(path)) for seconds, path in connection.execute(query, (min_time, max_time))]

    def list_problems(self) -> list[Problem]:
        with self._database.open() as connection:
            lists = connection.execute(
                "SELECT problems FROM state UNION ALL SELECT problems FROM items WHERE problems IS NOT NULL"
            )
            return sorted({Problem(*problem) for (text,) in lists for problem in parse_cached_json(text)})

    @contextmanager
    def open_snapshot(self) -> Iterator[tuple[CatalogStatus, Iterator[Photo]]]:
        """Yield the status and the photos, in path order, from one read transaction."""
        with self._database.open() as connection:
            status = _read_status(connection)
            rows = connection.execute("SELECT photo FROM items WHERE photo IS NOT NULL ORDER BY path")
            yield status, (_decode_photo(text) for (text,) in rows)

    @contextmanager
    def open_reader(self) -> Iterator[CatalogReader]:
        with self._database.open() as connection:
            yield CatalogReader(connection)

    def get_entries(self, paths: Iterable[str]) -> Iterator[CatalogEntry | None]:
        with self._database.open() as connection:
            for path in paths:
                query = "SELECT signature, photo, aliases, problems, added FROM items WHERE path = ?"
                row = connection.execute(query, (encode_text(path),)).fetchone()
                yield row and CatalogEntry(
                    path,
                    row[0],
                    row[1] and _decode_photo(row[1]),
                    tuple(parse_cached_json(row[2] or "[]")),
                    tuple(map(Problem._make, parse_cached_json(row[3]))) if row[3] else (),
                    row[4],
                )

    def save_entries(self, entries: Iterable[CatalogEntry]) -> None:
        with self._database.open(write=True) as connection:
            connection.executemany(_SAVE_ENTRY, map(_encode_entry, entries))
            connection.execute("UPDATE state SET digest = NULL")

    def update_photos(self, photos: Sequence[Photo]) -> None:
        """Replace the metadata of the cataloged `photos`."""
        if photos:
            query = f"UPDATE items SET ({_PHOTO_COLUMNS}) = (?, ?, ?, ?) WHERE path = ?"
            with self._database.open(write=True) as connection:
                connection.executemany(query, ((*_encode_photo(p), encode_text(p.path)) for p in photos))
                connection.execute("UPDATE state SET digest = NULL")

    def finish_scan(
        self,
        digest: str | None,
        removed_paths: Iterable[str],
        problems: list[Problem] | None = None,
        advice: list[str] | None = None,
    ) -> None:
        """Delete `removed_paths`, and store the listing's `digest` and, if given, its `problems` and `advice`."""
        with self._database.open(write=True) as connection:
            connection.executemany("DELETE FROM items WHERE path = ?", ((encode_text(p),) for p in removed_paths))
            connection.execute(
                "UPDATE state SET digest = ?1, is_scanned = is_scanned OR ?1 IS NOT NULL,"
                " problems = coalesce(?2, problems), advice = coalesce(?3, advice),"
                " photos = (SELECT count(*) FROM items) - (SELECT count(*) FROM items WHERE fingerprint IS NULL)",
                (digest, *(None if value is None else json.dumps(value) for value in (problems, advice))),
            )

    def _list_photos(self, flag_column: str, paths: Container[str]) -> list[Photo]:
        with self._database.open() as connection:
            rows = connection.execute(f"SELECT path FROM items WHERE {flag_column} ORDER BY path")
            matches = [path for (blob,) in rows if (path := decode_text(blob)) in paths]
        return [entry.photo for entry in self.get_entries(matches) if entry and entry.photo]


def read_version_1_photos(directory: Path) -> list[Photo]:
    """Return the photos that reader version 1 cataloged in `directory`; none if its file is absent or corrupt."""
    if (path := directory / "photos-1.1.sqlite").exists():
        with suppress(CorruptStoreError, TypeError), CacheDatabase(path, _SCHEMA).open() as connection:
            rows = connection.execute("SELECT photo FROM items WHERE photo IS NOT NULL")
            photos = (Photo(*parse_cached_json(text)) for (text,) in rows)
            return [Photo(p.path, p.fingerprint, taken=p.taken, size=p.size) for p in photos]
    return []


def _read_status(connection: sqlite3.Connection) -> CatalogStatus:
    query = "SELECT revision, digest, photos, advice, offline FROM state, volumes"
    *values, advice, offline = connection.execute(query).fetchone() or [None, None]
    return CatalogStatus._make((*values, parse_cached_json(advice), OfflinePaths(tuple(parse_cached_json(offline)))))


def _list_directory_rows(connection: sqlite3.Connection, columns: str, prefixes: Iterable[str] | None) -> Iterator[Any]:
    """Yield `columns` of the items directly in the directories `prefixes`, or of all items if that is None."""
    if prefixes is None:
        yield from connection.execute(f"SELECT {columns} FROM items")
    query = f"SELECT {columns} FROM items WHERE {_SUBTREE} AND NOT instr(substr(path, length(:start) + 1), x'2f')"
    for prefix in prefixes or ():
        yield from connection.execute(query, _get_subtree_bounds(prefix))


def _select_subtree(connection: sqlite3.Connection, columns: str, prefix: str) -> sqlite3.Cursor:
    """Select the items below `prefix`. For "", those whose path starts with neither "/" nor, on Windows, a drive."""
    is_relative = "substr(path, 1, 1) != x'2f'" + " AND substr(path, 2, 1) != x'3a'" * (os.name == "nt")
    query = f"SELECT {columns} FROM items WHERE {_SUBTREE if prefix else is_relative}"
    return connection.execute(query, _get_subtree_bounds(prefix))


def _get_subtree_bounds(prefix: str) -> dict[str, bytes]:
    return {"start": encode_text(prefix), "stop": encode_text(prefix) + b"\xff"}


def _encode_entry(entry: CatalogEntry) -> tuple[object, ...]:
    photo = entry.photo
    is_placed = photo and bool(photo.placed_under or photo.adopted_under or photo.exported_edits)
    photo_columns = (photo and photo.fingerprint, photo and photo.orientation, is_placed)
    json_values = (photo and photo.copies, entry.aliases, entry.problems)
    json_columns = (json.dumps(value) if value else None for value in json_values)
    return (encode_text(entry.path), entry.added, entry.signature, *photo_columns, *json_columns, *_encode_photo(photo))


def _encode_photo(photo: Photo | None) -> tuple[object, ...]:
    """Return the `_PHOTO_COLUMNS`."""
    text = photo and json.dumps(photo)
    return *_encode_date(photo), text, text and xxhash.xxh3_64_intdigest(text.encode()) >> 1


def _encode_date(photo: Photo | None) -> tuple[bool, int | None]:
    """Return the columns `has_provisional_date` and `reference_time`."""
    if not (photo and (date := photo.date) and date.has_time):
        return False, None
    if date.zone_source in ("unknown", "neighbors"):
        return True, None
    if date.utc_offset_minutes is not None:
        offset_minutes: float = date.utc_offset_minutes
    elif photo.position:
        offset_minutes = photo.position[1] * _MINUTES_PER_DEGREE
    else:
        return False, None
    return False, round(datetime.fromisoformat(date.text).replace(tzinfo=UTC).timestamp() - 60 * offset_minutes)


def _decode_photo(text: str) -> Photo:
    try:
        values = [tuple(value) if type(value) is list else value for value in json.loads(text)]
        for index, decode_value in _NESTED_FIELD_DECODERS:
            if values[index]:
                values[index] = decode_value(values[index])
        return Photo._make(values)
    except (ValueError, TypeError, IndexError) as error:
        raise CorruptStoreError("The catalog of photos is damaged.") from error
