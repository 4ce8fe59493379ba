"""SQLite connections, transactions, schema versions and error translation.

Every transaction has a connection of its own. Any thread or process may therefore use a database, and nothing holds
the file open when it has to be replaced.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from organizer.errors import OrganizerError
from organizer.runtime.file_systems import is_on_network

_BUSY_TIMEOUT_SECONDS = 60
_CORRUPTION_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# Corruption that has no error code.
_CORRUPTION_MESSAGES = (
    "Could not decode to UTF-8",
    "invalid fts5 file format",
    "unsupported file format",
    "vtable constructor",
)
_ENVIRONMENT_ERRORS = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_BUSY: "another program keeps it locked",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened",
}

Migration = Sequence[str]  # The statements that raise a schema's version by one.


class CorruptStoreError(OrganizerError):
    """A stored file is corrupt."""


def create_revision() -> str:
    """Return a random revision, so that a recreated store never repeats an earlier one."""
    return os.urandom(16).hex()


def encode_text(text: str) -> bytes:
    """Encode `text`, which may have lone surrogates, as bytes with the same sort order."""
    return text.encode("utf-8", "surrogatepass")


def decode_text(blob: bytes) -> str:
    return blob.decode("utf-8", "surrogatepass")


def parse_cached_json(text: str) -> Any:
    """Parse `text` or raise `CorruptStoreError`: SQLite checks a file's structure, not its values."""
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise CorruptStoreError("The catalog of photos is damaged.") from error


@contextmanager
def open_connection(path: Path) -> Iterator[sqlite3.Connection]:
    """Connect to `path` in autocommit mode. Raise corruption and environment errors as `OrganizerError`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OrganizerError(f"Cannot create {path.parent}: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)) as connection:
            yield connection
    except UnicodeDecodeError as error:  # SQLite's message quotes a corrupt schema.
        raise CorruptStoreError(f"{path} is damaged.") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _CORRUPTION_CODES or str(error).startswith(_CORRUPTION_MESSAGES):
            raise CorruptStoreError(f"{path} is damaged.") from error
        if code in _ENVIRONMENT_ERRORS:
            raise OrganizerError(f"Cannot use {path}: {_ENVIRONMENT_ERRORS[code]}.") from error
        raise


@contextmanager
def open_transaction(connection: sqlite3.Connection, *, write: bool) -> Iterator[None]:
    # IMMEDIATE waits for other writers now; a reader that starts writing later would fail instead.
    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with connection:
        yield


def get_schema_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def apply_migrations(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Apply the pending `migrations` in one transaction."""
    with open_transaction(connection, write=True):
        for migration in migrations[get_schema_version(connection) :]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


@lru_cache(maxsize=64)
def _select_journal_mode(directory: Path) -> str:
    """WAL lets readers and a writer overlap, but needs shared memory, which a network file system cannot provide."""
    return "TRUNCATE" if is_on_network(directory) else "WAL"


class CacheDatabase:
    """A rebuildable database. It is never migrated: a new schema takes a new file name."""

    def __init__(self, path: Path, schema: Migration) -> None:
        self._path = path
        self._schema = schema

    @contextmanager
    def open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a transaction. A corrupt file is deleted before `CorruptStoreError` is raised, so a retry succeeds."""
        try:
            with open_connection(self._path) as connection:
                connection.execute("PRAGMA synchronous = NORMAL")
                with suppress(sqlite3.OperationalError):  # Busy: another process is making the same switch.
                    connection.execute(f"PRAGMA journal_mode = {_select_journal_mode(self._path.parent)}")
                if not get_schema_version(connection):
                    apply_migrations(connection, [self._schema])
                with open_transaction(connection, write=write):
                    yield connection
        except CorruptStoreError:
            for suffix in ("", "-wal", "-shm", "-journal"):
                with suppress(OSError):  # Windows refuses while another program has it open.
                    Path(f"{self._path}{suffix}").unlink()
            raise
