"""Repairs that keep undo and redo from affecting what a scan restored from sidecars, outside the history."""

import sqlite3
from collections.abc import Sequence
from itertools import count

from organizer.model.feedback import Label, normalize_name
from organizer.storage.feedback_schema import LABEL_ASSIGNMENT_TABLES

_REFERENCES = (*((table, "label") for table in LABEL_ASSIGNMENT_TABLES), ("labels", "parent"))


def keep_referenced_labels(connection: sqlite3.Connection, undone_labels: Sequence[Label]) -> None:
    """Insert again those `undone_labels` that an undo removed although restored rows refer to them."""
    references = " UNION ".join(f"SELECT {column} FROM {table}" for table, column in _REFERENCES)
    while undone_labels:
        missing_ids = {label_id for (label_id,) in connection.execute(f"{references} EXCEPT SELECT id FROM labels")}
        if not (kept_labels := [label for label in undone_labels if label.id in missing_ids]):
            return
        connection.executemany(f"INSERT INTO labels VALUES ({', '.join('?' * len(Label._fields))})", kept_labels)


def reconcile_after_redo(
    connection: sqlite3.Connection, old_labels: Sequence[Label], new_labels: Sequence[Label]
) -> None:
    """Apply a redone step, which replaced `old_labels` with `new_labels`, to the rows restored since its undo."""
    labels = {row[0]: Label(*row) for row in connection.execute("SELECT * FROM labels")}
    for label in old_labels:
        if label.id not in labels:
            query = "SELECT label FROM former_names WHERE name = ? AND parent = ? AND label != ?"
            for (target_id,) in connection.execute(query, (label.name, label.parent or 0, label.id)).fetchall():
                _redirect_references(connection, label.id, target_id)
    redone_labels = {normalize_name(label.name): label for label in new_labels}
    old_ids = {label.id for label in old_labels}
    used_names = {normalize_name(label.name) for label in labels.values()}
    for label in labels.values():
        redone = redone_labels.get(normalize_name(label.name))
        if not redone or redone.id == label.id:
            continue
        (parent_id,) = connection.execute("SELECT parent FROM labels WHERE id = ?", (label.id,)).fetchone()
        if redone.id not in old_ids and parent_id == redone.parent:
            _redirect_references(connection, label.id, redone.id)
            connection.execute("DELETE FROM labels WHERE id = ?", (label.id,))
        else:
            names = (f"{label.name} ({number})" for number in count(2))
            name = next(name for name in names if normalize_name(name) not in used_names)
            connection.execute("UPDATE labels SET name = ? WHERE id = ?", (name, label.id))


def _redirect_references(connection: sqlite3.Connection, old_id: int, new_id: int) -> None:
    for table, column in (*_REFERENCES, ("former_names", "label")):
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new_id, old_id))
