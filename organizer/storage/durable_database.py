"""A database with integrity checks, backups, migrations and restore after corruption."""

import sqlite3
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.storage.database import (
    CorruptStoreError,
    Migration,
    apply_migrations,
    get_schema_version,
    open_connection,
    open_transaction,
)

_MAX_DAILY_BACKUP_COUNT = 7
# A backup copies the whole file. Above this size, writes in quick succession share one.
_MAX_EAGER_BACKUP_BYTES = 2**21
_BACKUP_INTERVAL_SECONDS = 30


class DurableDatabase:
    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self._path = path
        self._migrations = migrations
        self._backup_directory = path.parent / "backups"
        self._next_backup_time, self._is_backup_due = 0.0, False
        # Pending notices are kept in a file, since any process may perform the recovery.
        self._notices_path = path.with_suffix(".notices")
        if _read_verified_version(path, read_all=False) != len(migrations):
            self._repair_under_lock()

    def take_notices(self) -> list[str]:
        with suppress(OSError):
            notices = self._notices_path.read_text("utf-8", "replace").splitlines()
            self._notices_path.unlink()
            return notices
        return []

    @contextmanager
    def open(self, *, write: bool = False, defer_backup: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a transaction whose writes are durable on exit. `CorruptStoreError` follows a restore from backup.

        With `defer_backup`, the backup may be left to a later write or to `flush_backup`.
        """
        try:
            with open_connection(self._path) as connection:
                if get_schema_version(connection) != len(self._migrations):
                    raise CorruptStoreError(f"{self._path} was replaced while it was in use.")
                # Deleting the journal, the default way to commit, is not flushed to the disk; emptying it is.
                connection.execute("PRAGMA journal_mode = TRUNCATE")
                with open_transaction(connection, write=write):
                    yield connection
                change_count = connection.total_changes
        except CorruptStoreError:
            self._repair_under_lock()
            raise
        if change_count:
            self._is_backup_due = True
            is_early = defer_backup and time.monotonic() < self._next_backup_time
            if not (is_early and self._path.stat().st_size > _MAX_EAGER_BACKUP_BYTES):
                self.flush_backup()

    def flush_backup(self) -> None:
        """Back up the writes of this instance that no backup has yet."""
        if self._is_backup_due:
            self._is_backup_due, self._next_backup_time = False, time.monotonic() + _BACKUP_INTERVAL_SECONDS
            # The transaction is already committed, so a failed backup must not be reported as a failed edit.
            with suppress(OrganizerError, OSError):
                self._write_backups()

    def _repair_under_lock(self) -> None:
        # Of two programs that start together, the second must not restore over what the first has just written.
        with open_connection(self._path.with_suffix(".lock")) as lock, open_transaction(lock, write=True):
            self._restore_and_migrate()

    def _restore_and_migrate(self) -> None:
        version = _read_verified_version(self._path)
        if not version:
            version = self._restore_backup(is_corrupt=version is None)
        if version > len(self._migrations):
            raise OrganizerError(f"{self._path} was written by a newer Photo Organizer; upgrade to open it.")
        if version < len(self._migrations):
            if version:
                _copy_database(self._path, self._backup_directory / f"version-{version}.sqlite")
            with open_connection(self._path) as connection:
                apply_migrations(connection, self._migrations)

    def _restore_backup(self, *, is_corrupt: bool) -> int:
        """Replace a corrupt, empty or missing file with the newest valid backup; return its version, or 0."""
        if is_corrupt:
            quarantine_path = self._path.with_suffix(f".damaged-{datetime.now():%Y%m%d-%H%M%S-%f}")
            self._path.rename(quarantine_path)
            self.add_notice(f"The file of your labels was damaged and has been set aside as {quarantine_path}.")
        for backup in sorted(
            self._backup_directory.glob("*.sqlite"), key=lambda path: path.stat().st_mtime, reverse=True
        ):
            if version := _read_verified_version(backup):
                backup_time = datetime.fromtimestamp(backup.stat().st_mtime)
                _copy_database(backup, self._path)
                self.add_notice(f"Your labels were restored from the backup of {backup_time:%Y-%m-%d %H:%M}.")
                return version
        return 0

    def add_notice(self, notice: str) -> None:
        """Queue `notice` for `take_notices`, in whichever process calls it next."""
        with suppress(OSError), self._notices_path.open("a", encoding="utf-8", errors="replace") as file:
            print(notice, file=file)

    def _write_backups(self) -> None:
        daily_path = self._backup_directory / f"day-{date.today()}.sqlite"
        if not daily_path.exists():
            _copy_database(self._path, daily_path)
            for expired_path in sorted(self._backup_directory.glob("day-*.sqlite"))[:-_MAX_DAILY_BACKUP_COUNT]:
                expired_path.unlink()
        latest_path = self._backup_directory / "latest.sqlite"
        try:
            _copy_database(
                self._path, latest_path, flush=False
            )  # The user is waiting, and the original is on the disk.
        except CorruptStoreError:
            latest_path.unlink()
            _copy_database(self._path, latest_path)


def _read_verified_version(path: Path, *, read_all: bool = True) -> int | None:
    """Check the integrity of `path` and return its schema version: 0 if it is new, None if it is corrupt."""
    with suppress(CorruptStoreError), open_connection(path) as connection:
        if connection.execute("PRAGMA quick_check").fetchone() == ("ok",):
            if read_all:  # SQLite's check accepts invalid UTF-8.
                deque(connection.iterdump(), maxlen=0)
            return get_schema_version(connection)
    return None


def _copy_database(source: Path, destination: Path, *, flush: bool = True) -> None:
    # SQLite's own copy is a transaction on the destination, so a kill or a full disk leaves the older backup whole.
    with open_connection(source) as reader, open_connection(destination) as writer:
        writer.execute(f"PRAGMA synchronous = {'FULL' if flush else 'OFF'}")
        reader.backup(writer)
