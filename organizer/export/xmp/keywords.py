"""The keywords and records that an export writes to each sidecar of a photo."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from organizer.export.plan import ExportItem, ExportOptions, ExportScope
from organizer.export.xmp.edit_fields import PEOPLE_KEYWORD, EditTarget, list_edit_targets
from organizer.export.xmp.labels import LabelMerger, LabelRecord, format_label_records, read_label_records
from organizer.export.xmp.packet import XmpPacket, has_export_records
from organizer.export.xmp.text import TOPICS_KEYWORD, format_level, format_path
from organizer.model.feedback import TagRules
from organizer.model.photo_edits import EDIT_FIELDS
from organizer.model.photos import Photo
from organizer.sources.formats.xmp_keywords import Keywords
from organizer.tags.rules import TagFilter


class SidecarTarget(NamedTuple):
    """The target content of a sidecar. `is_hidden` tests whether a keyword or path has a hidden level."""

    keywords: Keywords
    labels: Sequence[LabelRecord]
    is_hidden: Callable[[str], bool]
    edits: Sequence[EditTarget] = ()
    is_cacheable: bool = False  # `is_hidden` is never true, and `labels` has none from another feedback store.

    @property
    def has_content(self) -> bool:
        return any(self.keywords) or bool(self.edits)

    @property
    def records(self) -> Mapping[str, Sequence[str]]:
        """The items of the XMP properties that record `labels`."""
        return format_label_records(self.labels)


class TargetBuilder:
    """Computes the `SidecarTarget` of each sidecar in one export."""

    def __init__(self, scope: ExportScope, options: ExportOptions) -> None:
        history = scope.read_label_history()
        self._options, self._accepted_tags = options, scope.accepted_tags
        self._photo_edits, rules = history.feedback.photo_edits, history.feedback.tag_rules
        self._tag_filter = TagFilter(TagRules(hidden=rules.hidden, merged=rules.merged))
        self._merger = LabelMerger(history, {node.label for node in scope.tree.walk()})
        self._store_id, feedback = history.store_id, history.feedback
        edited = (getattr(self._photo_edits, name) for name in EDIT_FIELDS)
        self._individual_fingerprints = set[int]().union(feedback.adopted, rules.hidden, self._accepted_tags, *edited)
        self._shared_targets: dict[tuple[str, bool, bool], SidecarTarget] = {}

    def build_target(self, item: ExportItem, content: bytes, *, is_exclusive: bool) -> SidecarTarget:
        """Return the target for a sidecar of `item` that now holds `content`.

        A sidecar that is not `is_exclusive` to the photo gets no new keywords.
        """
        if item.photo.fingerprint in self._individual_fingerprints or has_export_records(content):
            return self._compute_target(item, content, is_exclusive)
        # Otherwise the target depends only on the photo's node, so its photos share one.
        if (key := (item.node_path[-1].id, item.is_placed, is_exclusive)) not in self._shared_targets:
            self._shared_targets[key] = self._compute_target(item, content, is_exclusive)
        return self._shared_targets[key]

    def _compute_target(self, item: ExportItem, content: bytes, is_exclusive: bool) -> SidecarTarget:
        fingerprint = item.photo.fingerprint
        is_hidden = partial(_has_hidden_level, self._tag_filter, fingerprint)
        if self._options.remove:
            return SidecarTarget(Keywords(), (), is_hidden)
        local = self._merger.get_local_record(item) if is_exclusive else None
        labels = self._merger.merge_records(fingerprint, local, self._read_labels(item.photo, content))
        paths = [format_path(label.names) for label in labels]
        if is_exclusive and self._options.topics and item.node_path[-1].kind == "topic":
            names = (node.name for node in item.node_path if node.kind != "unsorted")
            paths.append(format_path((TOPICS_KEYWORD, *names)))
        if is_exclusive and self._options.accepted_tags:
            paths += (format_level(tag) for tag in self._accepted_tags.get(fingerprint, ()) if not is_hidden(tag))
        edits = self._photo_edits.get_values(fingerprint) if is_exclusive else {}
        if "people" in edits:  # darktable and digiKam know a person only as a keyword.
            paths += (format_path((PEOPLE_KEYWORD, name)) for name in edits["people"].added if not is_hidden(name))
        # Every level is also a flat keyword. Otherwise darktable would add it, and a scan would read it as the user's.
        levels = tuple(level for path in paths for level in path.split("|"))
        has_foreign_labels = any(label.store_id != self._store_id for label in labels)
        is_cacheable = not has_foreign_labels and not self._tag_filter.get_hidden_variants(fingerprint)
        edit_targets = list(list_edit_targets(item.photo, edits))
        return SidecarTarget(Keywords(levels, tuple(paths)), labels, is_hidden, edit_targets, is_cacheable)

    def _read_labels(self, photo: Photo, content: bytes) -> list[LabelRecord]:
        if not has_export_records(content):
            return []
        tag_keys = {tag.casefold() for tag in (*photo.keywords, *photo.hierarchical)}
        tag_keys.update(format_level(tag).casefold() for tag in self._accepted_tags.get(photo.fingerprint, ()))
        is_hidden = partial(_has_hidden_level, self._tag_filter, photo.fingerprint)
        return read_label_records(XmpPacket(content), lambda path: path.casefold() in tag_keys or is_hidden(path))


def _has_hidden_level(tag_filter: TagFilter, fingerprint: int, path: str) -> bool:
    if not tag_filter.get_hidden_variants(fingerprint):
        return False
    levels = tuple(path.split("|"))
    return tag_filter.apply_rules(Photo("", fingerprint, levels)).keywords != levels
