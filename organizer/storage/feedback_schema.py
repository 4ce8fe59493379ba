"""The schema of the decisions database, and the conversion between `Feedback` and its rows."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cache
from typing import Any, NamedTuple

from organizer.model.directories import DirectoryRule
from organizer.model.feedback import Adjustment, Feedback, Label, TagRules
from organizer.model.photo_edits import EditChange, PhotoEdits, decode_edit_value, encode_edit_value
from organizer.storage import album_tables
from organizer.storage.database import Migration

# A released migration never changes; a schema change appends one.
MIGRATIONS: list[Migration] = [
    (
        "CREATE TABLE labels (id INTEGER PRIMARY KEY, name TEXT NOT NULL, parent INTEGER, home TEXT NOT NULL)",
        "CREATE TABLE placements (photo INTEGER PRIMARY KEY, label INTEGER NOT NULL)",
        "CREATE TABLE adopted (photo INTEGER PRIMARY KEY, label INTEGER NOT NULL)",
        "CREATE TABLE rejections (photo INTEGER, label INTEGER, PRIMARY KEY (photo, label))",
        "CREATE TABLE tag_rules (tag TEXT, rule TEXT, target TEXT, PRIMARY KEY (tag, rule))",
        "CREATE TABLE photo_tags (photo INTEGER, tag TEXT, rule TEXT, PRIMARY KEY (photo, tag, rule))",
        "CREATE TABLE adjustments (id INTEGER PRIMARY KEY, sample TEXT, size INTEGER, steps INTEGER, parts INTEGER)",
        # Photos that have ever had feedback. Nothing found on disk may overrule the user about these.
        "CREATE TABLE decided (photo INTEGER PRIMARY KEY)",
        # Fingerprints that have stood for one item. The user decided about `newer` last.
        "CREATE TABLE kin (older INTEGER, newer INTEGER, PRIMARY KEY (older, newer))",
        """CREATE TABLE history (
            id INTEGER PRIMARY KEY,
            description TEXT NOT NULL,
            undone INTEGER NOT NULL DEFAULT 0,
            changes TEXT NOT NULL  -- JSON: for each table, the rows removed and the rows added
        )""",
        "CREATE TABLE folders (path TEXT PRIMARY KEY, settings TEXT NOT NULL DEFAULT '{}', opened REAL)",
        "CREATE TABLE state (revision TEXT NOT NULL, store TEXT NOT NULL)",
        "INSERT INTO state VALUES ('', hex(randomblob(8)))",
    ),
    (
        "ALTER TABLE labels ADD COLUMN name_origin TEXT NOT NULL DEFAULT 'unknown'",
        # The history still shows that a label was made from a topic after its last adoption was removed.
        """UPDATE labels SET name_origin = 'generated' WHERE id NOT IN (SELECT label FROM adopted) AND id IN (
            SELECT json_extract(value, '$[1]') FROM history, json_each(changes, '$.adopted[0]') WHERE NOT undone
        )""",
        "ALTER TABLE labels ADD COLUMN follow_mode TEXT",
        "ALTER TABLE adjustments ADD COLUMN action TEXT NOT NULL DEFAULT 'partition'",
        "ALTER TABLE state ADD COLUMN label_revision TEXT NOT NULL DEFAULT ''",
        # 0 for a photo that has had only tag edits, whose label a sidecar may still restore.
        "ALTER TABLE decided ADD COLUMN has_label_decision INTEGER NOT NULL DEFAULT 1",
        # `parent` is 0 at the top level, since NULL cannot be part of a key.
        "CREATE TABLE former_names (name TEXT, parent INTEGER, label INTEGER NOT NULL, PRIMARY KEY (name, parent))",
        """REPLACE INTO former_names
            SELECT json_extract(value, '$[1]'), coalesce(json_extract(value, '$[2]'), 0), json_extract(value, '$[0]')
            FROM history, json_each(changes, '$.labels[0]') ORDER BY history.id""",
        "CREATE TABLE partly_deleted (label INTEGER PRIMARY KEY)",
        # The absolute paths at which decided photos were last seen.
        "CREATE TABLE photo_locations (path BLOB PRIMARY KEY, photo INTEGER NOT NULL) WITHOUT ROWID",
        # `signature` is NULL until it has been computed, and empty if the photo cannot be decoded.
        """CREATE TABLE photo_identities (
            photo INTEGER PRIMARY KEY, taken TEXT, pixel_count INTEGER NOT NULL, signature BLOB
        )""",
        "CREATE TABLE directory_identities (path TEXT PRIMARY KEY, identity TEXT NOT NULL, saved REAL NOT NULL)",
    ),
    (
        # `field` is an `EditField`, and `value` its JSON form.
        "CREATE TABLE photo_edits (photo INTEGER, field TEXT, value TEXT, PRIMARY KEY (photo, field)) WITHOUT ROWID",
        # The fields that have ever been edited, which no sidecar may restore.
        "CREATE TABLE decided_fields (photo INTEGER, field TEXT, PRIMARY KEY (photo, field)) WITHOUT ROWID",
        # `roots` and `imported_names` are JSON lists.
        """CREATE TABLE albums (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, roots TEXT NOT NULL, imported_names TEXT NOT NULL
        )""",
        """CREATE TABLE album_photos (
            photo INTEGER, album INTEGER, position REAL NOT NULL, PRIMARY KEY (photo, album)
        ) WITHOUT ROWID""",
        # The photos that the user removed from an imported album, which a scan must not bring back.
        "CREATE TABLE album_exclusions (photo INTEGER, name TEXT, PRIMARY KEY (photo, name)) WITHOUT ROWID",
        "CREATE TABLE saved_searches (id INTEGER PRIMARY KEY, name TEXT NOT NULL, query TEXT NOT NULL)",
    ),
]

Row = tuple[Any, ...]


class FeedbackTable(NamedTuple):
    key: tuple[str, ...]  # The leading columns that identify a row.
    field: str  # The field of `Feedback` that it stores.
    list_rows: Callable[[Feedback], Set[Row]] = lambda _: set()
    # Replaces `list_rows` for a table that is too large to list per edit.
    list_changes: Callable[[Feedback, Feedback], tuple[list[Row], list[Row]]] | None = None

    def compute_changes(self, before: Feedback, after: Feedback) -> tuple[list[Row], list[Row]]:
        """Return the rows that an edit removes and those that it adds."""
        if self.list_changes:
            return self.list_changes(before, after)
        old, new = self.list_rows(before), self.list_rows(after)
        return [row for row in old if row not in new], [row for row in new if row not in old]


def _list_edit_changes(before: Feedback, after: Feedback) -> tuple[list[Row], list[Row]]:
    changes = after.photo_edits.list_changes(before.photo_edits)
    old_values = [(key, name, getattr(before.photo_edits, name).get(key)) for key, name, _ in changes]
    return _encode_edit_rows(old_values), _encode_edit_rows(changes)


def _encode_edit_rows(changes: Iterable[EditChange]) -> list[Row]:
    return [(key, name, json.dumps(encode_edit_value(value))) for key, name, value in changes if value is not None]


def decode_edit_rows(rows: Iterable[Row]) -> Iterator[EditChange]:
    decode = cache(lambda name, text: decode_edit_value(name, json.loads(text)))  # Most values are repeated.
    return ((fingerprint, name, decode(name, text)) for fingerprint, name, text in rows)


def _list_tag_rule_rows(feedback: Feedback) -> set[Row]:
    rules = feedback.tag_rules
    return {
        *((tag, "ignored", None) for tag in rules.ignored),
        *((tag, "kept", None) for tag in rules.kept),
        *((tag, "merged", target) for tag, target in rules.merged.items()),
    }


def _list_photo_tag_rows(feedback: Feedback) -> set[Row]:
    by_rule = {"added": feedback.tag_rules.added, "hidden": feedback.tag_rules.hidden}
    return {(photo, tag, rule) for rule, photos in by_rule.items() for photo, tags in photos.items() for tag in tags}


def _list_adjustment_rows(feedback: Feedback) -> set[Row]:
    return {(a.id, json.dumps(a.sample), a.size, a.steps, a.parts, a.action) for a in feedback.adjustments}


def _list_former_name_rows(feedback: Feedback) -> set[Row]:
    return {(name, parent_id or 0, label_id) for (name, parent_id), label_id in feedback.former_names.items()}


DIRECTORY_RULES = "directory_rules"  # Not an SQL table: its rows are stored in the settings of their directories.
TABLES = {
    "labels": FeedbackTable(("id",), "labels", lambda feedback: set(feedback.labels.values())),
    "placements": FeedbackTable(("photo",), "placements", lambda feedback: feedback.placements.items()),
    "adopted": FeedbackTable(("photo",), "adopted", lambda feedback: feedback.adopted.items()),
    "rejections": FeedbackTable(("photo", "label"), "rejections", lambda feedback: feedback.rejections),
    "tag_rules": FeedbackTable(("tag", "rule"), "tag_rules", _list_tag_rule_rows),
    "photo_tags": FeedbackTable(("photo", "tag", "rule"), "tag_rules", _list_photo_tag_rows),
    "photo_edits": FeedbackTable(("photo", "field"), "photo_edits", list_changes=_list_edit_changes),
    "albums": FeedbackTable(("id",), "albums", album_tables.list_album_rows),
    "album_photos": FeedbackTable(
        ("photo", "album"), "album_positions", list_changes=album_tables.list_position_changes
    ),
    "album_exclusions": FeedbackTable(
        ("photo", "name"), "album_exclusions", lambda feedback: feedback.album_exclusions
    ),
    "saved_searches": FeedbackTable(("id",), "saved_searches", lambda feedback: set(feedback.saved_searches.values())),
    DIRECTORY_RULES: FeedbackTable(("owner",), "directory_rules", lambda feedback: feedback.directory_rules),
    "adjustments": FeedbackTable(("id",), "adjustments", _list_adjustment_rows),
    "former_names": FeedbackTable(("name", "parent"), "former_names", _list_former_name_rows),
    "partly_deleted": FeedbackTable(
        ("label",), "partly_deleted_ids", lambda feedback: set(zip(feedback.partly_deleted_ids))
    ),
}
LABEL_ASSIGNMENT_TABLES = ("placements", "adopted")
LABEL_TABLES = ("labels", "rejections", *LABEL_ASSIGNMENT_TABLES)
PHOTO_TABLES = [name for name, table in TABLES.items() if table.key[0] == "photo"]


def build_feedback(rows: Mapping[str, Iterable[Row]], label_revision: str) -> Feedback:
    labels = {row[0]: Label(*row) for row in rows["labels"]}
    photo_tags: dict[str, dict[int, tuple[str, ...]]] = {"added": defaultdict(tuple), "hidden": defaultdict(tuple)}
    for photo, tag, rule in sorted(rows["photo_tags"]):
        photo_tags[rule][photo] += (tag,)
    tag_rules = list(rows["tag_rules"])
    # Scans add rows outside the history, so redoing a deletion can leave some that point to the deleted label.
    feedback = Feedback(
        labels={id: label if label.parent in labels else label._replace(parent=None) for id, label in labels.items()},
        placements={photo: label for photo, label in rows["placements"] if label in labels},
        adopted={photo: label for photo, label in rows["adopted"] if label in labels},
        rejections=frozenset((photo, label) for photo, label in rows["rejections"] if label in labels),
        tag_rules=TagRules(
            ignored=frozenset(tag for tag, rule, _ in tag_rules if rule == "ignored"),
            kept=frozenset(tag for tag, rule, _ in tag_rules if rule == "kept"),
            merged={tag: target for tag, rule, target in tag_rules if rule == "merged"},
            added=dict(photo_tags["added"]),
            hidden=dict(photo_tags["hidden"]),
        ),
        adjustments=tuple(
            Adjustment(id, tuple(json.loads(sample)), *rest) for id, sample, *rest in sorted(rows["adjustments"])
        ),
        former_names={(name, parent_id or None): label_id for name, parent_id, label_id in rows["former_names"]},
        partly_deleted_ids=frozenset(label_id for (label_id,) in rows["partly_deleted"]),
        photo_edits=PhotoEdits().with_changes(decode_edit_rows(rows["photo_edits"])),
        directory_rules=frozenset(map(DirectoryRule._make, rows[DIRECTORY_RULES])),
        label_revision=label_revision,
    )
    return album_tables.load_albums(feedback, rows)
