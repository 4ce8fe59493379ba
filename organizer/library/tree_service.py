"""Tree construction for one open library. Each tree inherits topic IDs from the previous one."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from organizer.errors import OrganizerError
from organizer.hierarchy.reference_methods import ReferenceMethod
from organizer.indexing.extractors import CLASSIC_EXTRACTOR
from organizer.indexing.feature_extraction import compute_vector_keys, extract_missing
from organizer.indexing.index import Index
from organizer.indexing.label_snapshot import LabelSnapshot, save_label_snapshot
from organizer.jobs import Job
from organizer.library import startup_preview
from organizer.library.label_changes import LabelChangeTracker
from organizer.library.library_settings import LibrarySettings
from organizer.library.recovery import Provider
from organizer.model.feedback import Feedback
from organizer.model.photos import PhotoSet
from organizer.model.tree import Tree
from organizer.storage.pickle_cache import PickleCache
from organizer.storage.stores import Stores
from organizer.taxonomy.params import AUTO_VIGILANCE

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.hierarchy.builder import TreeBuilder

Vigilance = float | Literal["auto"] | None  # None selects the library's stored setting.


class TreeService:
    def __init__(
        self,
        stores: Stores,
        settings: LibrarySettings,
        index: Provider[Index],
        reference_method: ReferenceMethod | None,
    ) -> None:
        self._stores, self._settings, self._index = stores, settings, index
        self._reference_method = reference_method
        self._builder: TreeBuilder | None = None
        self._last_tree: Tree | None = None
        self._last_feedback: Feedback | None = None
        self._saved_snapshot: LabelSnapshot | None = None
        # A run that overrides the pixel mode assigns other labels, so it has its own baseline.
        pixels = settings.current.pixels
        baseline_key = "stored" if pixels == settings.stored.pixels else pixels
        self.label_changes = LabelChangeTracker(PickleCache(stores.cache_directory / "label-baselines"), baseline_key)

    def get_startup_preview(self) -> Tree:
        """Return the last tree, the cached tree or an unscanned listing, without building an index."""
        self._last_tree = self._last_tree or startup_preview.load_cached_tree(self._stores)
        return self._last_tree or startup_preview.create_unscanned_tree(
            self._stores.root_directory, self._settings.current.excluded
        )

    def build_tree(self, vigilance: Vigilance, subset: PhotoSet | None, job: Job) -> Tree:
        def build_from_index(index: Index) -> Tree:
            feedback = self._stores.feedback.read()
            rows = None if subset is None else subset.map_rows(index.data.table)
            builder = self._get_builder(index)
            tree = builder.build_tree(feedback, self._resolve_vigilance(vigilance), rows, self._last_tree, job)
            self.label_changes.record_assignment(builder.get_label_assignment(feedback), tree.table, feedback)
            self._last_tree, self._last_feedback = tree, feedback
            snapshot = self._get_builder(index).get_label_assignment(feedback).snapshot
            if snapshot is not None and snapshot is not self._saved_snapshot:
                save_label_snapshot(self._stores, snapshot)
                self._saved_snapshot = snapshot
            return tree

        if vigilance not in (None, "auto") and not (isinstance(vigilance, int | float) and 0 <= vigilance <= 1):
            raise OrganizerError(f"vigilance={vigilance!r} must be a number from 0 to 1.")
        return self._index.read(build_from_index, job)

    def build_trial_tree(self, feedback: Feedback, tree: Tree, job: Job) -> Tree:
        """Rebuild `tree` with `feedback`, without storing either."""
        return self._index.read(
            lambda index: self._get_builder(index).build_tree(feedback, tree.vigilance, None, tree, job), job
        )

    def is_outdated(self) -> bool:
        return self._last_feedback is not None and not self._last_feedback.gives_same_tree(self._stores.feedback.read())

    def find_least_certain_photos(self, label_id: int, limit: int, job: Job) -> PhotoSet:
        from organizer.cluster.labels import find_least_certain_rows

        def find_photos(index: Index) -> PhotoSet:
            assignment = self._get_builder(index).get_label_assignment(self._stores.feedback.read())
            label_ids, table = [label.id for label in assignment.labels], index.data.table
            if label_id not in label_ids:
                return PhotoSet(table, np.empty(0, np.int32))
            rows = find_least_certain_rows(
                index.models.labels, assignment.constraints, label_ids.index(label_id), limit
            )
            return PhotoSet(table, rows)

        return self._index.read(find_photos, job)

    def get_rows_by_label(self, index: Index) -> dict[str, NDArray[np.int32]]:
        """Map each label name to the rows of `index` in that label's subtree."""
        assignment = self._get_builder(index).get_label_assignment(self._stores.feedback.read())
        subtrees = [[label_index] for label_index in range(len(assignment.labels))]
        for label_index, parent in reversed(list(enumerate(assignment.constraints.parents.tolist()))):
            if parent >= 0:
                subtrees[parent] += subtrees[label_index]
        order = assignment.label_indices.argsort(kind="stable").astype(np.int32)
        direct_rows = np.split(order, np.bincount(assignment.label_indices + 1, minlength=len(subtrees) + 1).cumsum())[
            1:
        ]
        return {
            label.name: np.concatenate([direct_rows[label_index] for label_index in subtree])
            for label, subtree in zip(assignment.labels, subtrees, strict=True)
        }

    def close(self) -> None:
        """Cache the last tree as the startup preview, if it has all photos and uses the stored settings."""
        tree, builder = self._last_tree, self._builder
        self._builder = None
        self.label_changes.close()
        if tree and builder and not self._reference_method and self._settings.current == self._settings.stored:
            is_complete = sum(node.count for node in tree.folders) == len(tree.table)
            if is_complete and tree.vigilance == self._resolve_vigilance(None):
                startup_preview.save_cached_tree(self._stores, tree)

    def _get_builder(self, index: Index) -> TreeBuilder:
        from organizer.hierarchy.builder import TreeBuilder

        builder = self._builder
        if not builder or builder.index is not index:
            self._builder = builder = TreeBuilder(
                index, self._reference_method, partial(_load_descriptors, self._stores)
            )
        return builder

    def _resolve_vigilance(self, vigilance: Vigilance) -> float:
        if isinstance(vigilance, int | float):
            return float(vigilance)
        if self._reference_method:
            return self._reference_method.default_vigilance
        stored_vigilance = None if vigilance == "auto" else self._settings.current.vigilance
        return AUTO_VIGILANCE if stored_vigilance is None else stored_vigilance


def _load_descriptors(stores: Stores, photos: PhotoSet, job: Job) -> NDArray[np.uint8] | None:
    extract_missing(stores, [CLASSIC_EXTRACTOR], photos.list_images(), job)
    keys = compute_vector_keys(photos.fingerprints, photos.table.orientations[photos.rows])
    return CLASSIC_EXTRACTOR.open_store().load_vectors(keys)
