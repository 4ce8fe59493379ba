"""The user's feedback, with its undo history.

An edit is a function from one `Feedback` to the next. The store writes the difference and keeps it as one step of
history, so every kind of edit can be undone without code of its own.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from organizer.model.feedback import Adjustment, Feedback, Label
from organizer.model.photo_edits import EditChange
from organizer.storage import fingerprint_migration, restored_labels, settings_store
from organizer.storage.database import create_revision
from organizer.storage.durable_database import DurableDatabase
from organizer.storage.feedback_schema import (
    DIRECTORY_RULES,
    LABEL_TABLES,
    PHOTO_TABLES,
    TABLES,
    Row,
    build_feedback,
    decode_edit_rows,
)

MAX_HISTORY_STEPS = 200

_Changes = Mapping[str, tuple[Sequence[Row], Sequence[Row]]]  # For each table, the rows removed and the rows added.


class UndoState(NamedTuple):
    """The descriptions of the next undo and redo steps; None if there is no such step."""

    undo: str | None
    redo: str | None


class FeedbackStore:
    def __init__(self, database: DurableDatabase) -> None:
        self._database = database
        self._cached: tuple[str | None, Feedback] = (None, Feedback())

    def read(self) -> Feedback:
        """Return the current feedback, whichever process wrote it; the same object until the revision changes."""
        with self._database.open() as connection:
            return self._read_feedback(connection)

    def edit(self, description: str | None, edit: Callable[[Feedback], Feedback]) -> Feedback:
        """Apply `edit` and return the result. It is an undoable history step unless `description` is None."""
        return self.save_edit(description, edit)[0]

    def save_edit(self, description: str | None, edit: Callable[[Feedback], Feedback]) -> tuple[Feedback, set[int]]:
        """Do as `edit`, and also return the fingerprints whose feedback has changed."""
        with self._database.open(write=True, defer_backup=True) as connection:
            before = self._read_feedback(connection)
            after = edit(before)
            changes = _compute_changes(before, after)
            if not changes:
                return before, set()
            revision = _apply_changes(connection, changes)
            if description:
                after = replace(after, label_revision=_update_label_revision(connection, changes))
                connection.execute("DELETE FROM history WHERE undone")
                step = connection.execute(
                    "INSERT INTO history (description, changes) VALUES (?, ?)", (description, _format_step(changes))
                )
                connection.execute("DELETE FROM history WHERE id <= ? - ?", (step.lastrowid, MAX_HISTORY_STEPS))
        self._cached = (revision, after)
        self._back_up_changes(changes)
        return after, {row[0] for name in PHOTO_TABLES for rows in changes.get(name, ()) for row in rows}

    def get_database_id(self) -> str:
        """Return a random ID that distinguishes this database from any other, including a recreated one."""
        with self._database.open() as connection:
            return str(connection.execute("SELECT store FROM state").fetchone()[0])

    def hash_deleted_labels(self) -> int:
        """Return a value that changes when a label is deleted, or when its deletion is undone."""
        query = "SELECT label FROM former_names EXCEPT SELECT id FROM labels UNION SELECT -label FROM partly_deleted"
        with self._database.open() as connection:
            return hash(tuple(connection.execute(query)))

    def get_undo_state(self) -> UndoState:
        with self._database.open() as connection:
            undo, redo = (_find_next_step(connection, undone=undone) for undone in (False, True))
        return UndoState(undo[1] if undo else None, redo[1] if redo else None)

    def undo(self) -> str | None:
        """Revert the last history step and return its description; None if there is none."""
        return self._apply_history_step(undone=False)

    def redo(self) -> str | None:
        return self._apply_history_step(undone=True)

    def filter_undecided(self, fingerprints: Iterable[int]) -> set[int]:
        """Return the `fingerprints` that have never had a label decision, not even one that was removed again."""
        with self._database.open() as connection:
            return {photo for photo in fingerprints if not fingerprint_migration.has_label_decision(connection, photo)}

    def filter_unedited(self, changes: Iterable[EditChange]) -> list[EditChange]:
        """Return the `changes` whose field has never been edited for their photo, not even by an undone edit."""
        query = "SELECT 1 FROM decided_fields WHERE photo = ? AND field = ?"
        with self._database.open() as connection:
            return [change for change in changes if not connection.execute(query, change[:2]).fetchone()]

    def list_removed_rows(self, table_name: str) -> list[Row]:
        """Return the rows of `table_name` that a step of the history, or undoing one, removed; oldest first."""
        with self._database.open() as connection:
            steps = connection.execute("SELECT changes, undone FROM history ORDER BY id")
            return [tuple(row) for text, undone in steps for row in _parse_step(text).get(table_name, ((), ()))[undone]]

    def add_other_versions(self, fingerprints: Set[int]) -> set[int]:
        """Return `fingerprints` with those of the same photos before and after they were re-saved."""
        with self._database.open() as connection:
            return fingerprint_migration.add_other_versions(connection, fingerprints)

    def find_pending_migrations(self, pairs: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
        """Return the (new fingerprint, old fingerprint) `pairs` for which `migrate_feedback` would copy feedback."""
        with self._database.open() as connection:
            return {
                (new, old)
                for new, old in pairs
                if fingerprint_migration.find_pending_migrations(connection, {new: old})
            }

    def migrate_feedback(self, old_by_new: Mapping[int, int]) -> None:
        """Copy feedback to each key of `old_by_new` from the fingerprint that it replaces."""
        if not old_by_new:
            return
        with self._database.open(write=True) as connection:
            if pending := fingerprint_migration.find_pending_migrations(connection, old_by_new):
                fingerprint_migration.migrate_feedback(connection, pending)
                _update_revision(connection)

    def _apply_history_step(self, *, undone: bool) -> str | None:
        with self._database.open(write=True, defer_backup=True) as connection:
            step = _find_next_step(connection, undone=undone)
            if not step:
                return None
            (text,) = connection.execute("SELECT changes FROM history WHERE id = ?", step[:1]).fetchone()
            changes = _parse_step(text)
            applied = changes if undone else {name: rows[::-1] for name, rows in changes.items()}
            before = self._read_feedback(connection) if changes.keys() == {"photo_edits"} else None
            revision = _apply_changes(connection, applied)
            _update_label_revision(connection, changes)
            old_labels, new_labels = ([Label(*row) for row in rows] for rows in changes.get("labels", ((), ())))
            if undone:
                restored_labels.reconcile_after_redo(connection, old_labels, new_labels)
            else:
                restored_labels.keep_referenced_labels(connection, new_labels)
            connection.execute("UPDATE history SET undone = NOT undone WHERE id = ?", step[:1])
        if before:  # Spares the next `read` from loading every rating.
            removed, added = applied["photo_edits"]
            edit_changes = (*((key, name, None) for key, name, _ in removed), *decode_edit_rows(added))
            self._cached = (revision, replace(before, photo_edits=before.photo_edits.with_changes(edit_changes)))
        self._back_up_changes(changes)
        return step[1]

    def _back_up_changes(self, changes: _Changes) -> None:
        if changes.keys() != {"photo_edits"}:  # Ratings come several times a second.
            self._database.flush_backup()

    def _read_feedback(self, connection: sqlite3.Connection) -> Feedback:
        revision, label_revision = connection.execute("SELECT revision, label_revision FROM state").fetchone()
        cached_revision, feedback = self._cached
        if revision != cached_revision:
            rows = {name: connection.execute(f"SELECT * FROM {name}") for name in TABLES if name != DIRECTORY_RULES}
            rules = settings_store.read_directory_rules(connection)
            feedback = build_feedback({**rows, DIRECTORY_RULES: rules}, label_revision)
            self._cached = (revision, feedback)
        return feedback


def _find_next_step(connection: sqlite3.Connection, *, undone: bool) -> tuple[int, str] | None:
    order = "ASC" if undone else "DESC"
    query = f"SELECT id, description FROM history WHERE undone = ? ORDER BY id {order} LIMIT 1"
    step: tuple[int, str] | None = connection.execute(query, (undone,)).fetchone()
    return step


def _format_step(changes: _Changes) -> str:
    """Return `changes` as JSON. `json.dumps` would hold the GIL for 30 ms per 50,000 rows, and pause the window."""
    return "".join(json.JSONEncoder().iterencode(changes))


def _parse_step(text: str) -> _Changes:
    """Parse a step of the history. Rows of schema version 1 get the defaults of the columns that they lack."""
    changes: dict[str, tuple[Sequence[Row], Sequence[Row]]] = json.loads(text)
    for name, row_type in (("labels", Label), ("adjustments", Adjustment)):
        if name in changes:
            removed, added = ([row_type(*row) for row in rows] for rows in changes[name])
            changes[name] = (removed, added)
    return changes


def _compute_changes(before: Feedback, after: Feedback) -> _Changes:
    changes = {}
    for name, table in TABLES.items():
        if getattr(before, table.field) is not getattr(after, table.field):
            removed, added = table.compute_changes(before, after)
            if removed or added:
                changes[name] = (removed, added)
    return changes


def _apply_changes(connection: sqlite3.Connection, changes: _Changes) -> str:
    """Write `changes` and return the new revision."""
    for name, (removed, added) in changes.items():
        if name == DIRECTORY_RULES:
            settings_store.change_directory_rules(connection, removed, added)
            continue
        key = TABLES[name].key
        condition = " AND ".join(f"{column} = ?" for column in key)
        connection.executemany(f"DELETE FROM {name} WHERE {condition}", (row[: len(key)] for row in removed))
        if added:
            connection.executemany(f"REPLACE INTO {name} VALUES ({', '.join('?' * len(added[0]))})", added)
    photos = {name: {row[0] for rows in changes.get(name, ()) for row in rows} for name in PHOTO_TABLES}
    label_photos = set().union(*(photos[name] for name in PHOTO_TABLES if name in LABEL_TABLES))
    fingerprint_migration.record_decided(connection, set().union(*photos.values()), label_photos)
    edited_fields = (row[:2] for rows in changes.get("photo_edits", ()) for row in rows)
    connection.executemany("INSERT OR IGNORE INTO decided_fields VALUES (?, ?)", edited_fields)
    return _update_revision(connection)


def _update_revision(connection: sqlite3.Connection) -> str:
    revision = create_revision()
    connection.execute("UPDATE state SET revision = ?", (revision,))
    return revision


def _update_label_revision(connection: sqlite3.Connection, changes: _Changes) -> str:
    """Return the label revision, after replacing it if `changes` affect a label."""
    if changes.keys() & LABEL_TABLES:
        connection.execute("UPDATE state SET label_revision = revision")
    return str(connection.execute("SELECT label_revision FROM state").fetchone()[0])
