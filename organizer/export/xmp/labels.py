"""The labels that a sidecar records, and which of them an export may replace.

A sidecar can have been written on another computer, whose labels this one does not have or does not predict for the
photo. Each record therefore names the feedback store that wrote it, and another store removes it only after a decision
by the user about that label.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from organizer.export.label_history import LabelHistory
from organizer.export.plan import ExportItem
from organizer.export.xmp.packet import XmpPacket
from organizer.export.xmp.text import TOPICS_KEYWORD, format_level, format_path, sanitize_name
from organizer.model.feedback import Label
from organizer.sources import export_markers

# How a photo got its label, from the weakest decision to the strongest.
_PREDICTED, _ADOPTED, _PLACED = _ORIGINS = ("predicted", "adopted", "placed")
_NAME_RECORDS = {_PLACED: export_markers.PLACEMENT, _ADOPTED: export_markers.ADOPTION}
_UNKNOWN_STORE = "unknown"  # For a sidecar without a `Version` record.
_MAX_LEVEL_COUNT = 100


class LabelRecord(NamedTuple):
    """One label of a photo. `origin` is one of `_ORIGINS`, and `names` are outermost first."""

    store_id: str
    origin: str
    names: tuple[str, ...]
    is_also_adopted: bool = False  # For a placement: `ExportItem.is_adopted` holds too.

    @property
    def key(self) -> str:
        """The case-folded hierarchical keyword."""
        return format_path(self.names).casefold()


def read_label_records(packet: XmpPacket, is_tag: Callable[[str], bool]) -> list[LabelRecord]:
    """Return the labels that `packet` records.

    Without a `Version` record, a label that the user did not place is one of the `AddedPaths`. So are topics and copies
    of the photo's tags, which `is_tag` recognizes.
    """
    exact_records = [
        LabelRecord(_UNKNOWN_STORE, origin, names)
        for origin, record_name in _NAME_RECORDS.items()
        if (names := packet.read_record(record_name)[:_MAX_LEVEL_COUNT])
    ]
    if not packet.read_record(export_markers.VERSION):
        paths = (path for path in packet.read_record(export_markers.ADDED_PATHS) if not is_tag(path))
        return exact_records or [
            LabelRecord(_UNKNOWN_STORE, _PREDICTED, tuple(path.split("|", _MAX_LEVEL_COUNT)))
            for path in paths
            if not path.startswith(f"{TOPICS_KEYWORD}|")
        ]
    exact_names = {record.key: record.names for record in exact_records}
    items = (item.split("|", _MAX_LEVEL_COUNT) for item in packet.read_record(export_markers.LABELS))
    records = (LabelRecord(i[0], i[1], tuple(i[2:])) for i in items if len(i) > 2 and i[1] in _ORIGINS)
    is_also_adopted = len(exact_records) > len(exact_names)
    return [
        record._replace(names=exact_names[record.key], is_also_adopted=is_also_adopted)
        if record.key in exact_names
        else record
        for record in records
    ]


def format_label_records(records: Sequence[LabelRecord]) -> dict[str, list[str]]:
    """Return the items of the XMP properties that store `records`. A scan restores the first placed or adopted one."""
    items = {
        export_markers.LABELS: [f"{record.store_id}|{record.origin}|{format_path(record.names)}" for record in records]
    }
    if restorable := next((record for record in records if record.origin in _NAME_RECORDS), None):
        items[_NAME_RECORDS[restorable.origin]] = names = list(map(sanitize_name, restorable.names))
        if restorable.is_also_adopted:
            items[export_markers.ADOPTION] = names
    return items


class LabelMerger:
    """Combines the local label of a photo with the labels that its sidecar records."""

    def __init__(self, history: LabelHistory, tree_label_ids: Set[int | None]) -> None:
        feedback = history.feedback
        self._store_id, self._feedback = history.store_id, feedback
        self._former_assignments = set(history.former_assignments)
        self._deleted_ids = feedback.partly_deleted_ids - tree_label_ids  # Only other libraries still have these.
        current_names = {(label.name, label.parent): label.id for label in feedback.labels.values()}
        self._ids_by_name_and_parent = {
            (format_level(name).casefold(), parent_id): label_id
            for (name, parent_id), label_id in (*feedback.former_names.items(), *current_names.items())
        }

    def get_local_record(self, item: ExportItem) -> LabelRecord | None:
        """Return the label that `item` has in the exported tree; None if it has none."""
        if not item.label_path:
            return None
        is_adopted = item.is_adopted(self._feedback)
        origin = _PLACED if item.is_placed else _ADOPTED if is_adopted else _PREDICTED
        return LabelRecord(self._store_id, origin, item.label_path, item.is_placed and is_adopted)

    def merge_records(
        self, fingerprint: int, local: LabelRecord | None, recorded: Iterable[LabelRecord]
    ) -> list[LabelRecord]:
        """Return `local`, and those of the `recorded` labels that other stores wrote and the user has not revoked."""
        merged: dict[str, LabelRecord] = {}
        is_placed = local is not None and local.origin == _PLACED
        for record in recorded:
            if record.store_id != self._store_id:
                label_id, names = self._resolve_path(record.names)
                record = record._replace(names=names)
                is_superseded = is_placed and record.origin == _PREDICTED
                if names and not is_superseded and not self._is_revoked(fingerprint, label_id):
                    merged[record.key] = record
            elif local and record.key == local.key:  # Keeps its position, so that repeated exports change nothing.
                merged[record.key] = local
        if local:
            merged[local.key] = max(merged.get(local.key, local), local, key=_get_precedence)
        return list(merged.values())

    def _resolve_path(self, names: Sequence[str]) -> tuple[int | None, tuple[str, ...]]:
        """Return the local ID of the label at `names`, and its path after local renames, moves and merges.

        The ID is None for a label that this store has never had. The path is empty for a deleted label.
        """
        parent_id = None
        for depth, name in enumerate(names):
            label_id = self._ids_by_name_and_parent.get((format_level(name).casefold(), parent_id))
            if label_id is None:
                return None, (*(label.name for label in self._list_ancestors(parent_id)), *names[depth:])
            parent_id = label_id
        return parent_id, tuple(label.name for label in self._list_ancestors(parent_id))

    def _list_ancestors(self, label_id: int | None) -> list[Label]:
        """Return the label `label_id` and its ancestors, outermost first; empty if it is deleted."""
        label = None if label_id is None or label_id in self._deleted_ids else self._feedback.labels.get(label_id)
        return [*self._list_ancestors(label.parent), label] if label else []

    def _is_revoked(self, fingerprint: int, label_id: int | None) -> bool:
        is_rejected = any((fingerprint, a.id) in self._feedback.rejections for a in self._list_ancestors(label_id))
        return is_rejected or (fingerprint, label_id) in self._former_assignments


def _get_precedence(record: LabelRecord) -> tuple[int, bool]:
    return _ORIGINS.index(record.origin), record.store_id != _UNKNOWN_STORE
