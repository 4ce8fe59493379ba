"""The libraries that the user has opened, and their settings.

Settings belong to directories: they apply to a library opened above or below, and are copied when a directory moves.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote_from_bytes, unquote_to_bytes

from organizer.errors import OrganizerError
from organizer.model.directories import DirectoryAction, DirectoryRule
from organizer.model.settings import Settings
from organizer.storage.database import create_revision
from organizer.storage.directory_identity import DirectoryIdentity, read_directory_identity
from organizer.storage.durable_database import DurableDatabase
from organizer.storage.feedback_schema import DIRECTORY_RULES

_STORED_KEYS = {field.name: field.metadata["key"] for field in fields(Settings)}
_EXCLUDED_KEY = "excluded"
_ADDED_KEY = "added"  # Both keys are also the actions of `DirectoryRule`.
_MAX_RECENT_COUNT = 8


def encode_directory_key(directory: Path) -> str:
    """Encode `directory` as ASCII, which can be stored even if the name is not valid Unicode."""
    return quote_from_bytes(os.fsencode(directory))


def decode_directory_key(key: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(key)))


def read_directory_rules(connection: sqlite3.Connection) -> set[DirectoryRule]:
    return _SettingsTables(connection).list_rules()


def change_directory_rules(
    connection: sqlite3.Connection, removed: Iterable[Sequence[Any]], added: Iterable[Sequence[Any]]
) -> None:
    """Apply a step of the undo history, whose rows are `DirectoryRule`s, to the stored settings."""
    tables = _SettingsTables(connection)
    for rules, is_added in ((removed, False), (added, True)):
        for owner_name, action, name in rules:
            owner = Path(owner_name)
            values = tables.values.setdefault(owner, {})
            values[action] = [other for other in values.get(action, ()) if other != name] + [name] * is_added
            for path in (owner, _join_path(owner, name)) if action == _EXCLUDED_KEY else (owner,):
                tables.record_identity(path)
    tables.save_rows(connection)


class SettingsStore:
    def __init__(self, database: DurableDatabase) -> None:
        self._database = database

    def load_settings(self, directory: Path) -> Settings:
        """Return each setting as saved for `directory`, else its nearest ancestor, or else the latest descendant."""
        with self._open_tables() as tables:
            ancestors = [path for path in (directory, *directory.parents) if path in tables.values]
            descendants = [path for path in tables.values if directory in path.parents and os.path.isdir(path)]
            values: dict[str, Any] = {}
            for path in (*sorted(descendants, key=tables.get_save_time), *reversed(ancestors)):
                values |= tables.values[path]
            excluded = [
                path.relative_to(directory).as_posix()
                for owner in (*ancestors, *descendants)
                for path in tables.list_exclusions(owner)
                if directory in path.parents
            ]
        settings = Settings(**{name: values[key] for name, key in _STORED_KEYS.items() if key in values})
        return replace(settings, excluded=tuple(dict.fromkeys(excluded)))

    def save_settings(self, directory: Path, changes: Mapping[str, Any]) -> None:
        """Save `changes`, which maps fields of `Settings` to their values, for the library `directory`."""
        old_settings = self.load_settings(directory)
        new_settings = replace(old_settings, **changes)
        old_paths, new_paths = (
            [_join_path(directory, name) for name in s.excluded] for s in (old_settings, new_settings)
        )
        values = {key: changes[name] for name, key in _STORED_KEYS.items() if name in changes and key != _EXCLUDED_KEY}
        with self._open_tables(write=True) as tables:
            tables.values[directory] = tables.values.get(directory, {}) | values
            for path in set(old_paths) - set(new_paths):
                tables.remove_exclusion(path)
            for path in new_paths:
                if path not in old_paths and directory in path.parents:
                    tables.add_exclusion(directory, path)
            for path in (directory, *(set(old_paths) ^ set(new_paths))):
                tables.record_identity(path)

    def list_added_directories(self, directory: Path) -> list[Path]:
        """List the directories that were added to the library `directory`. Other libraries do not inherit them."""
        with self._open_tables() as tables:
            return sorted(map(Path, tables.values.get(directory, {}).get(_ADDED_KEY, ())))

    def has_sampled_photos(self, directory: Path) -> bool:
        """Test whether the stored identity of `directory`, which outlasts the cache, has any photo."""
        with self._open_tables() as tables:
            return directory in tables.identities and bool(tables.identities[directory][0].files)

    def move_added_directory(self, directory: Path, old_path: Path, new_path: Path) -> None:
        """Replace `old_path` in the library `directory`, and in the undo history, of which this is not a step."""
        old, new = (DirectoryRule(directory.as_posix(), "added", path.as_posix()) for path in (old_path, new_path))
        with self._database.open(write=True) as connection:
            change_directory_rules(connection, [old], [new])
            connection.execute(
                "UPDATE history SET changes = replace(changes, ?, ?)", (json.dumps(old), json.dumps(new))
            )

    def update_identities(self, directory: Path) -> None:
        """Copy the settings of `directory` and its ancestors if they have moved, and refresh the stored identities."""
        self._migrate_moved_settings(lambda _: (directory, *directory.parents))
        with self._open_tables() as tables:
            identities = {}
            for path in {path for owner in tables.values for path in (owner, *tables.list_exclusions(owner))}:
                old, save_time = tables.identities.get(path, (None, 0.0))
                if old and not (path.is_relative_to(directory) and old.is_outdated(path)):
                    continue
                if (new := read_directory_identity(path)) and new != old:
                    identities[path] = (new, save_time)
        if identities:
            # A full disk must not prevent opening the library.
            with suppress(OrganizerError), self._open_tables(write=True) as tables:
                tables.identities |= identities

    def find_moved_directories(self, directory: Path, listing: Sequence[tuple[str, Collection[str]]]) -> bool:
        """Copy the settings of directories that have moved into `directory`, and return whether there were any.

        `listing` has, for each directory below `directory`, its relative path with a final "/" and its file names.
        """
        return self._migrate_moved_settings(
            lambda identity: [directory / prefix for prefix in identity.find_candidates(listing)]
        )

    def record_opened(self, directory: Path) -> None:
        with self._database.open(write=True) as connection:
            _save_column(connection, directory, "opened", time.time())

    def list_recent_directories(self) -> list[Path]:
        with self._database.open() as connection:
            query = "SELECT path FROM folders WHERE opened IS NOT NULL ORDER BY opened DESC LIMIT ?"
            return [decode_directory_key(key) for (key,) in connection.execute(query, (_MAX_RECENT_COUNT,))]

    def _migrate_moved_settings(self, list_candidates: Callable[[DirectoryIdentity], Iterable[Path]]) -> bool:
        with self._open_tables() as tables:
            latest_first = sorted(tables.identities, key=tables.get_save_time, reverse=True)
        moves = [
            (old_path, new_path)
            for old_path in latest_first
            if (identity := tables.identities[old_path][0]).files and not identity.matches_directory(old_path)
            for new_path in list_candidates(identity)
            if identity.matches_directory(new_path) and tables.is_newer(old_path, new_path)
        ]
        if moves:
            with self._database.open(write=True) as connection:
                current_tables = _SettingsTables(connection)
                applied_moves = current_tables.apply_moves(moves, tables)
                current_tables.save_rows(connection)
                _copy_history_rules(connection, applied_moves, current_tables.list_rules())
        return bool(moves)

    @contextmanager
    def _open_tables(self, *, write: bool = False) -> Iterator["_SettingsTables"]:
        """Load both tables, which have a few rows each. With `write`, save them on exit."""
        with self._database.open(write=write) as connection:
            tables = _SettingsTables(connection)
            yield tables
            if write:
                tables.save_rows(connection)


class _SettingsTables:
    """The stored settings, and the identities of their directories with the time at which the user last saved them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.values: dict[Path, dict[str, Any]] = {
            decode_directory_key(key): json.loads(text)
            for key, text in connection.execute("SELECT path, settings FROM folders WHERE settings != '{}'")
        }
        self.identities: dict[Path, tuple[DirectoryIdentity, float]] = {
            decode_directory_key(key): (DirectoryIdentity(*json.loads(text)), save_time)
            for key, text, save_time in connection.execute("SELECT * FROM directory_identities")
        }

    def list_rules(self) -> set[DirectoryRule]:
        return {
            DirectoryRule(owner.as_posix(), action, name)
            for owner, values in self.values.items()
            for action in get_args(DirectoryAction)
            for name in values.get(action, ())
        }

    def record_identity(self, path: Path) -> None:
        """Sample the directory `path`, unless it is missing or is the empty mount point of a known one."""
        if (identity := read_directory_identity(path)) and (identity.files or path not in self.identities):
            self.identities[path] = (identity, time.time())

    def save_rows(self, connection: sqlite3.Connection) -> None:
        if self.list_rules() != read_directory_rules(connection):  # They are part of the feedback.
            connection.execute("UPDATE state SET revision = ?", (create_revision(),))
        for path, values in self.values.items():
            _save_column(connection, path, "settings", json.dumps(values))
        connection.executemany(
            "REPLACE INTO directory_identities VALUES (?, ?, ?)",
            (
                (encode_directory_key(path), json.dumps(identity), saved)
                for path, (identity, saved) in self.identities.items()
            ),
        )

    def get_save_time(self, path: Path) -> float:
        return self.identities[path][1] if path in self.identities else 0

    def list_exclusions(self, owner: Path) -> list[Path]:
        return [_join_path(owner, name) for name in self.values.get(owner, {}).get(_EXCLUDED_KEY, ())]

    def add_exclusion(self, owner: Path, path: Path) -> None:
        if path not in self.list_exclusions(owner):
            self.values.setdefault(owner, {}).setdefault(_EXCLUDED_KEY, []).append(path.relative_to(owner).as_posix())

    def remove_exclusion(self, path: Path) -> None:
        for owner, values in self.values.items():
            if path in self.list_exclusions(owner):
                values[_EXCLUDED_KEY] = [name for name in values[_EXCLUDED_KEY] if _join_path(owner, name) != path]

    def is_newer(self, old_path: Path, new_path: Path) -> bool:
        """Test whether the settings at `old_path` supersede any that the directory now at `new_path` has there."""
        return not self._has_identity(new_path) or self.get_save_time(new_path) < self.get_save_time(old_path)

    def apply_moves(self, moves: Iterable[tuple[Path, Path]], source: "_SettingsTables") -> dict[Path, Path]:
        """Copy the settings of `source` for each (old path, new path), and return the old path of each new one.

        The old rows stay, for an absent drive.
        """
        excluded_paths = {path for owner in source.values for path in source.list_exclusions(owner)}
        moved_paths = {}
        for old_path, new_path in moves:
            old_identity, save_time = source.identities[old_path]
            if new_path in moved_paths or not (new_identity := read_directory_identity(new_path)):
                continue
            moved_paths[new_path] = old_path
            if self._has_identity(new_path):
                self.remove_exclusion(new_path)
            if old_path in source.values:
                self.values[new_path] = deepcopy(source.values[old_path])
            # Moving the files of an excluded directory into another one does not exclude that one.
            if old_path in excluded_paths and (
                old_path.name == new_path.name or old_identity.inode == new_identity.inode
            ):
                self.add_exclusion(new_path, new_path)
            self.identities[new_path] = (new_identity, save_time)
        return moved_paths

    def _has_identity(self, path: Path) -> bool:
        return path in self.identities and self.identities[path][0].matches_directory(path)


def _copy_history_rules(
    connection: sqlite3.Connection, old_by_new: Mapping[Path, Path], current_rules: Collection[DirectoryRule]
) -> None:
    """Repeat the rules of the undo history for each moved directory, so that undo and redo apply at its new path."""

    def list_copies(rule: DirectoryRule) -> Iterator[DirectoryRule]:
        yield rule
        for new_path, old_path in old_by_new.items():
            if Path(rule.owner) == old_path:
                yield rule._replace(owner=new_path.as_posix())
            exclusion = DirectoryRule(new_path.as_posix(), "excluded", ".")
            if rule.get_excluded_path() == old_path and exclusion in current_rules:
                yield exclusion

    query = f"SELECT id, changes FROM history WHERE json_type(changes, '$.{DIRECTORY_RULES}') IS NOT NULL"
    for step, text in connection.execute(query).fetchall():
        changes = json.loads(text)
        changes[DIRECTORY_RULES] = [
            sorted({copy for row in rows for copy in list_copies(DirectoryRule(*row))})
            for rows in changes[DIRECTORY_RULES]
        ]
        connection.execute("UPDATE history SET changes = ? WHERE id = ?", (json.dumps(changes), step))


def _join_path(directory: Path, name: str) -> Path:
    return Path(os.path.normpath(directory / name.replace("\\", "/")))


def _save_column(connection: sqlite3.Connection, directory: Path, column: str, value: object) -> None:
    connection.execute(
        f"INSERT INTO folders (path, {column}) VALUES (:path, :value)"
        f" ON CONFLICT (path) DO UPDATE SET {column} = :value",
        {"path": encode_directory_key(directory), "value": value},
    )
