"""Copies feedback when a photo's fingerprint changes, as after retouching or when a JPEG is paired with its RAW.

The history is rewritten too, so undo applies to both the old and the new fingerprint.
"""

import json
import sqlite3
from collections.abc import Mapping, Set

from organizer.storage.feedback_schema import PHOTO_TABLES, Row


def is_decided(connection: sqlite3.Connection, photo: int) -> bool:
    return bool(connection.execute("SELECT 1 FROM decided WHERE photo = ?", (photo,)).fetchone())


def has_label_decision(connection: sqlite3.Connection, fingerprint: int) -> bool:
    query = "SELECT 1 FROM decided WHERE photo = ? AND has_label_decision"
    return bool(connection.execute(query, (fingerprint,)).fetchone())


def add_other_versions(connection: sqlite3.Connection, fingerprints: Set[int]) -> set[int]:
    """Return `fingerprints` with every fingerprint that feedback has migrated to or from, transitively."""
    neighbors: dict[int, list[int]] = {}
    for older, newer in connection.execute("SELECT older, newer FROM kin"):
        neighbors.setdefault(older, []).append(newer)
        neighbors.setdefault(newer, []).append(older)
    versions, pending = set(fingerprints), list(neighbors.keys() & fingerprints)
    while pending:
        unvisited = set(neighbors[pending.pop()]) - versions
        versions |= unvisited
        pending += unvisited
    return versions


def find_pending_migrations(connection: sqlite3.Connection, old_by_new: Mapping[int, int]) -> dict[int, int]:
    """Return the items of `old_by_new` whose new fingerprint has no feedback, or older feedback than the old one."""

    def is_pending(new: int, old: int) -> bool:
        if not is_decided(connection, old):
            return False
        is_outdated = connection.execute("SELECT 1 FROM kin WHERE older = ? AND newer = ?", (new, old)).fetchone()
        return bool(is_outdated) or not is_decided(connection, new)

    return {new: old for new, old in old_by_new.items() if is_pending(new, old)}


def migrate_feedback(connection: sqlite3.Connection, old_by_new: Mapping[int, int]) -> None:
    new_by_old: dict[int, list[int]] = {}
    for new, old in old_by_new.items():
        new_by_old.setdefault(old, []).append(new)

    def migrate_rows(rows: list[Row]) -> list[Row]:
        copies = [(new, *row[1:]) for row in rows for new in new_by_old.get(row[0], ())]
        return [row for row in rows if row[0] not in old_by_new] + copies

    for name in (*PHOTO_TABLES, "decided_fields"):
        query = f"SELECT * FROM {name} WHERE photo = ?"
        copied_rows = [(new, *row[1:]) for new, old in old_by_new.items() for row in connection.execute(query, (old,))]
        connection.executemany(f"DELETE FROM {name} WHERE photo = ?", zip(old_by_new))
        if copied_rows:
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(copied_rows[0]))})", copied_rows)
    for step, text in connection.execute("SELECT id, changes FROM history").fetchall():
        changes = json.loads(text)
        changes |= {name: list(map(migrate_rows, changes[name])) for name in PHOTO_TABLES if name in changes}
        if (rewritten := json.dumps(changes)) != text:
            connection.execute("UPDATE history SET changes = ? WHERE id = ?", (rewritten, step))
    connection.executemany(
        "REPLACE INTO decided SELECT ?, has_label_decision FROM decided WHERE photo = ?", old_by_new.items()
    )
    connection.executemany("INSERT OR IGNORE INTO kin VALUES (?, ?)", old_by_new.items())


def record_decided(connection: sqlite3.Connection, photos: Set[int], label_photos: Set[int]) -> None:
    """Record that `photos` now have newer feedback than their other versions; for `label_photos`, about a label."""
    connection.executemany("INSERT OR IGNORE INTO decided VALUES (?, 0)", zip(photos - label_photos))
    connection.executemany("REPLACE INTO decided VALUES (?, 1)", zip(label_photos))
    version_pairs = connection.execute("SELECT older, newer FROM kin")
    reversed_pairs = [(older, newer) for older, newer in version_pairs if older in photos and newer not in photos]
    connection.executemany(
        "UPDATE OR REPLACE kin SET older = newer, newer = older WHERE older = ? AND newer = ?", reversed_pairs
    )
