"""`Library.labels`: label edits. Each is saved immediately as one undo step."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from functools import partial
from itertools import count
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.feedback import label_edits as edits
from organizer.feedback import label_paths
from organizer.feedback.adjustment_edits import create_adjustment, replace_adjustments
from organizer.formatting import format_count, format_quoted
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.library import label_merge
from organizer.library.edit_result import EditResult
from organizer.library.path_resolution import PathResolver, PhotoSelection
from organizer.library.recovery import Provider
from organizer.model.feedback import Feedback, FeedbackEditor, FollowChoice, Label
from organizer.model.photos import NameOrigin, PhotoSet
from organizer.model.tree import Folder
from organizer.scanning import identical_copies
from organizer.storage.settings_store import encode_directory_key
from organizer.storage.stores import Stores

_FOLLOW_SUMMARIES: dict[FollowChoice, str] = {
    "auto": "now follows what its examples share",
    "subject": "now follows what is in the picture",
    "occasion": "now follows the trip or event",
    "placed": "now keeps only the photos you placed",
}


class LabelsApi:
    """Each `label` argument is a case-insensitive name or an ID."""

    def __init__(
        self, stores: Stores, resolver: PathResolver, index: Provider[Index], edit_feedback: FeedbackEditor
    ) -> None:
        self._stores = stores
        self._resolver, self._index, self._edit_feedback = resolver, index, edit_feedback
        self._store = stores.feedback
        self._origin_root = encode_directory_key(stores.root_directory)

    def list_all(self) -> list[Label]:
        """List the labels of all libraries, oldest first."""
        return sorted(self._store.read().labels.values())

    def find(self, label: str | int) -> Label:
        return edits.get_label(self._store.read(), label)

    def create(self, name: str, parent: str | int | None = None) -> EditResult:
        """Create an empty label. If another library already has `name`, show that label in this library too."""

        def edit(feedback: Feedback) -> Feedback:
            parent_id = None if parent is None else edits.get_label(feedback, parent).id
            feedback, label = edits.ensure_label(feedback, name, self._origin_root, parent_id, "typed")
            return edits.upsert_labels(feedback, label._replace(origin_root=self._origin_root))

        return self._save_edit(f"Label {format_quoted(edits.normalize_label_name(name))} made", edit, name)

    def place(self, label: str | int, photos: PhotoSelection) -> EditResult:
        """Place `photos` under `label`, which is created if the name is new. They become its training examples."""
        fingerprints_by_path = self._resolver.find_selected_items(photos)
        fingerprints = list(dict.fromkeys(fingerprints_by_path.values()))
        name = self._resolve_name(label)

        def edit(feedback: Feedback) -> Feedback:
            feedback, target = edits.ensure_label(feedback, name, self._origin_root, name_origin="typed")
            return edits.place_photos(feedback, dict.fromkeys(fingerprints, target.id))

        if not fingerprints:
            return self.create(name)
        summary = f"{format_count(len(fingerprints), 'photo')} labelled {format_quoted(name)}"
        return self._save_edit(summary, edit, name, fingerprints, selected_paths=fingerprints_by_path)

    def place_from(self, file: str | os.PathLike[str]) -> EditResult:
        """Place the photos listed in `file`, a table with the columns path and label. An error places none."""
        from organizer.export.csv_exporter import read_label_table

        table = read_label_table(Path(file))
        rows = [
            (path, tuple(map(edits.normalize_label_name, names)))
            for path, names in (*table.adoptions, *table.placements)
        ]
        items = self._resolver.resolve_table_rows(rows, Path(file))
        adoptions, placements = (
            {item.fingerprint: item.names for item in part}
            for part in (items[: len(table.adoptions)], items[len(table.adoptions) :])
        )
        names_by_fingerprint = adoptions | placements
        name_origin: NameOrigin = "unknown" if table.is_export else "typed"

        def edit(feedback: Feedback) -> Feedback:
            return label_paths.import_assignments(feedback, placements, adoptions, self._origin_root, name_origin)

        label_count = len({tuple(map(str.casefold, names)) for names in names_by_fingerprint.values()})
        summary = f"{format_count(len(names_by_fingerprint), 'photo')} put under {format_count(label_count, 'label')}"
        result = self._save_edit(summary, edit, selected_paths={item.path for item in items})
        return result.add_note(identical_copies.describe_conflicts(items))

    def adopt(
        self, topic: Folder, photos: PhotoSelection = (), *, name: str | None = None, parent: int | None = None
    ) -> EditResult:
        """Turn `topic` into a label that keeps its photos, and place `photos` there. An existing `name` is a merge."""
        if topic.kind != "topic":
            raise OrganizerError(f"{format_quoted(topic.name)} is not a topic, so it cannot be turned into a label.")
        placed, adopted = self._resolver.resolve_fingerprints(photos), self._get_node_fingerprints(topic)
        label_name = self._resolve_name(name) if name else self._find_unused_name(topic.name)
        name_origin: NameOrigin = "typed" if name and name != topic.name else "generated"

        def edit(feedback: Feedback) -> Feedback:
            feedback, label = edits.ensure_label(feedback, label_name, self._origin_root, parent, name_origin)
            return edits.place_photos(edits.adopt_topic(feedback, label.id, adopted), dict.fromkeys(placed, label.id))

        if edits.find_label_by_name(self._store.read(), label_name):
            summary = f"{format_quoted(topic.name)} merged into {format_quoted(label_name)}"
        else:
            summary = f"{format_quoted(label_name)} is now a label"
        summary += f", with {format_count(len(placed), 'photo')} added" if placed else ""
        return self._save_edit(summary, self._retain_members(label_name, edit), label_name, [*placed, *adopted])

    def merge_topic(self, topic: Folder, topic_label: int | None, into: Folder, into_label: int | None) -> EditResult:
        """Implement `Library.topics.merge`. `topic_label` and `into_label` are the nodes' innermost labels."""
        source_photos = self._get_node_fingerprints(topic)
        target_photos = [] if into.label else self._get_node_fingerprints(into)
        name = self._resolve_name(into.label) if into.label else self._find_unused_name(into.name)

        def edit(feedback: Feedback) -> Feedback:
            feedback, label = edits.ensure_label(feedback, name, self._origin_root, into_label, "generated")
            if topic_label and topic_label not in edits.get_ancestor_ids(feedback, label.id):
                # Otherwise a newer label would take back the photos that it predicts.
                feedback = edits.reject_photos(feedback, topic_label, source_photos)
            for node in (topic, into) if into.kind == "topic" else (topic,):
                feedback = replace_adjustments(feedback, (), create_adjustment(feedback, node, "merge"))
            return edits.adopt_topic(feedback, label.id, {*source_photos, *target_photos})

        summary = f"{format_quoted(topic.name)} merged into {format_quoted(name)}"
        return self._save_edit(summary, self._retain_members(name, edit), name, [*source_photos, *target_photos])

    def follow(self, label: str | int, mode: FollowChoice) -> EditResult:
        """Set the evidence by which photos follow `label`: "subject", "occasion", "placed" (none) or "auto"."""
        target = self.find(label)
        summary = f"{format_quoted(target.name)} {_FOLLOW_SUMMARIES.get(mode)}"
        return self._save_edit(
            summary, lambda f: edits.set_follow_mode(f, edits.get_label(f, target.id), mode), target.id
        )

    def reject(self, label: str | int, photos: PhotoSelection) -> EditResult:
        """Exclude `photos` from `label` permanently ("Not this"). They become its negative examples."""
        rejected, target = self._resolver.resolve_fingerprints(photos), self.find(label)
        summary = f"{format_count(len(rejected), 'photo')} kept out of {format_quoted(target.name)}"
        return self._save_edit(
            summary, lambda f: edits.reject_photos(f, edits.get_label(f, target.id).id, rejected), target.id, rejected
        )

    def release(self, photos: PhotoSelection) -> EditResult:
        """Remove the placements of `photos`. A label may still be predicted for them."""
        released = set(self._resolver.resolve_fingerprints(photos))
        return self._save_edit(
            f"{format_count(len(released), 'photo')} no longer placed", lambda f: edits.release_photos(f, released)
        )

    def rename(self, label: str | int, name: str) -> EditResult:
        summary = f"{format_quoted(self.find(label).name)} renamed to {format_quoted(edits.normalize_label_name(name))}"
        return self._save_edit(summary, lambda f: edits.rename_label(f, edits.get_label(f, label), name), name)

    def delete(self, label: str | int, *, everywhere: bool = False) -> EditResult:
        """Delete `label`. Its photos return to the topics, and its children move up one level.

        The label remains for its photos in other libraries, unless `everywhere` is true.
        """
        target = self.find(label)
        summary = f"Label {format_quoted(target.name)} deleted"
        if not everywhere:
            local, external_count, copy_count = self._split_by_library(target.id)
            if external_count:
                summary += f" in this folder; it keeps {format_count(external_count, 'photo')} in other folders"
            if copy_count:
                summary += f"; identical copies of {format_count(copy_count, 'photo')} in other folders also left it"
            if external_count:
                return self._save_edit(
                    summary,
                    lambda f: edits.delete_in_library(f, edits.get_label(f, target.id), self._origin_root, local),
                )
        return self._save_edit(summary, lambda f: edits.delete_label(f, edits.get_label(f, target.id)))

    def nest(self, label: str | int, parent: str | int | None) -> EditResult:
        """Move `label` under `parent`, or to the top level if `parent` is None."""
        target = None if parent is None else self.find(parent)
        destination = f"into {format_quoted(target.name)}" if target else "to the top"
        summary = f"{format_quoted(self.find(label).name)} moved {destination}"

        def edit(feedback: Feedback) -> Feedback:
            return edits.nest_label(
                feedback, edits.get_label(feedback, label), edits.get_label(feedback, target.id).id if target else None
            )

        return self._save_edit(summary, edit, label)

    def merge(self, label: str | int, into: str | int) -> EditResult:
        """Move the photos and children of `label` to `into`, and delete `label`. No photo leaves `into`."""
        source, target = self.find(label), self.find(into)
        plan = partial(label_merge.plan_merge, feedback=self._store.read(), source=source, target=target)
        return self._save_edit(
            f"{format_quoted(source.name)} merged into {format_quoted(target.name)}", self._index.read(plan, Job())
        )

    def _retain_members(self, name: str, edit: Callable[[Feedback], Feedback]) -> Callable[[Feedback], Feedback]:
        """Extend `edit` so that the label `name`, if it exists, loses no photo."""
        feedback = self._store.read()
        if not (target := edits.find_label_by_name(feedback, name)):
            return edit
        plan = partial(label_merge.retain_members, feedback=feedback, merge=edit, target=target)
        return self._index.read(plan, Job())

    def _get_node_fingerprints(self, node: Folder) -> list[int]:
        return self._resolver.resolve_fingerprints(PhotoSet(node.table, node.get_subtree_rows()))

    def _split_by_library(self, label_id: int) -> tuple[set[int], int, int]:
        """Return this library's fingerprints, and the counts of the label's photos only outside it and on both sides.

        A photo that has never been located counts as outside; one that was last seen inside counts as inside.
        """
        cataloged = self._resolver.catalog.read(lambda catalog: catalog.get_paths_by_fingerprint()).keys()
        identities, feedback = self._stores.identities, self._store.read()
        prefixes = self._stores.list_location_prefixes()
        locations = identities.get_locations()
        local = self._store.add_other_versions(
            cataloged | {photo for path, photo in locations.items() if path.startswith(prefixes)}
        )
        members = {
            photo for photo, other_id in {**feedback.adopted, **feedback.placements}.items() if other_id == label_id
        }
        outside = {
            path: photo for path, photo in locations.items() if photo in members and not path.startswith(prefixes)
        }
        external = (set(outside.values()) | (members & identities.get_unrecorded_fingerprints())) - local
        copies = {photo for path, photo in outside.items() if photo in local and os.path.exists(path)}
        return local, len(external), len(copies)

    def _resolve_name(self, label: str | int) -> str:
        """Return the name of the existing `label`, or else `label` normalized as a new name."""
        if isinstance(label, int):
            return self.find(label).name
        existing = edits.find_label_by_name(self._store.read(), label)
        return existing.name if existing else edits.normalize_label_name(label)

    def _find_unused_name(self, name: str) -> str:
        feedback = self._store.read()
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        return edits.normalize_label_name(next(name for name in names if not edits.find_label_by_name(feedback, name)))

    def _save_edit(
        self,
        summary: str,
        edit: Callable[[Feedback], Feedback],
        label: str | int | None = None,
        photos: list[int] | None = None,
        selected_paths: Collection[str] = (),
    ) -> EditResult:
        """Save `edit`. With `selected_paths`, the summary also names unselected copies that changed label."""
        previous = self._store.read()
        feedback = self._edit_feedback(summary, edit)
        label_id = None if label is None else edits.get_label(feedback, label).id
        result = EditResult(summary, label_id, tuple(photos or ()))
        if not selected_paths:
            return result
        return result.add_note(identical_copies.describe_moves(self._stores, previous, feedback, selected_paths))
