"""`Library`, the public API of one root directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from organizer.errors import OrganizerError
from organizer.feedback import json_file
from organizer.hierarchy.reference_methods import ReferenceMethod
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.library import export_api, jit_warmup
from organizer.library.albums_api import AlbumsApi
from organizer.library.batch_indexing import IndexReport, run_all_stages
from organizer.library.browse_api import BrowseApi
from organizer.library.details import Details, build_details
from organizer.library.directories_api import DirectoriesApi, resolve_library_directory
from organizer.library.edit_result import EditResult
from organizer.library.executors import BACKGROUND_EXECUTOR, INLINE_EXECUTOR
from organizer.library.label_changes import LabelChange
from organizer.library.labels_api import LabelsApi
from organizer.library.library_settings import LibrarySettings
from organizer.library.path_resolution import PathResolver, PhotoSelection, get_catalog_prefix, get_relative_path
from organizer.library.photo_edits_api import PhotoEditsApi
from organizer.library.pictures_api import PicturesApi
from organizer.library.pipeline import IndexPipeline
from organizer.library.recovery import iterate_photos
from organizer.library.searches_api import SearchesApi
from organizer.library.stacks_api import StacksApi
from organizer.library.tags_api import TagsApi
from organizer.library.topics_api import TopicsApi
from organizer.library.tree_service import TreeService, Vigilance
from organizer.model.photo_edits import FlagChoice, apply_edits
from organizer.model.photos import Photo, PhotoSet
from organizer.model.places import Place
from organizer.model.settings import Method, Pixels, Settings
from organizer.model.tree import Folder, Tree, TreeBy
from organizer.scanning.scanner import ScanReport
from organizer.search.parser import require_terms
from organizer.storage.feedback_store import UndoState
from organizer.storage.settings_store import encode_directory_key
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from organizer.export.plan import ExportOptions, ExportResult


class Library:
    """A directory of photos and its tree. Thread-safe; the methods that take a `job` can be slow.

    Parameters
    ----------
    pixels, model_folder
        Override the stored settings for this instance only. `pixels="model"` permits the model's download.
    method, clusters, seed
        Select a reference method. "wic-ivtf" requires `clusters`; for "phtc-paper" it is the number of root nodes.
    background
        For a window. Work that holds the GIL runs in subprocesses, the caller runs the stages that `pipeline` requests,
        and queries use the last index meanwhile.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        pixels: Pixels | None = None,
        model_folder: str | os.PathLike[str] | None = None,
        method: Method = "phtc",
        clusters: int | None = None,
        seed: int = 0,
        background: bool = False,
    ) -> None:
        self.folder = resolve_library_directory(folder)
        if pixels not in (None, *get_args(Pixels)):
            raise OrganizerError(f"pixels={pixels!r} is not one of {', '.join(get_args(Pixels))}.")
        if method == "phtc" and clusters is not None:
            raise OrganizerError(f"clusters={clusters} is not supported with method='phtc'; set vigilance instead.")
        reference_method = None if method == "phtc" else ReferenceMethod(method, clusters, seed, pixels != "off")
        overrides = {"pixels": pixels, "model_folder": model_folder and os.path.abspath(model_folder)}
        jit_warmup.configure_numba_cache()
        self._stores = stores = Stores(self.folder)
        self._settings = settings = LibrarySettings(stores, {name: value for name, value in overrides.items() if value})
        self.pipeline = pipeline = IndexPipeline(
            stores, settings, BACKGROUND_EXECUTOR if background else INLINE_EXECUTOR
        )
        self._resolver = PathResolver(self.folder, pipeline.catalog)
        self._trees = TreeService(stores, settings, pipeline.index, reference_method)
        self.labels = LabelsApi(stores, self._resolver, pipeline.index, pipeline.edit_feedback)
        self.tags = TagsApi(stores.feedback, self._resolver, pipeline.index, pipeline.edit_feedback)
        self.topics = TopicsApi(stores.feedback, self.labels, self._trees.build_trial_tree)
        self.edits = PhotoEditsApi(
            stores.feedback, self._resolver, pipeline.index, pipeline.ratings, pipeline.edit_feedback
        )
        self.directories = DirectoriesApi(stores, settings, pipeline)
        self.browse = BrowseApi(pipeline.index)
        self.albums = AlbumsApi(stores, self._resolver, pipeline.index, pipeline.edit_feedback)
        self.searches = SearchesApi(stores.feedback, self.search, pipeline.edit_feedback)
        self.stacks = StacksApi(stores, self._resolver, pipeline.index, self.edits, pipeline.run_work)
        self.pictures = PicturesApi(stores, settings, pipeline.index, pipeline.run_work)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers, cache the last tree for the next start, and release the index."""
        self.pictures.close()
        self._trees.close()
        self.pipeline.close()

    @property
    def settings(self) -> Settings:
        return self._settings.current

    def remember(self, **settings: Any) -> None:
        """Store new values for fields of `settings`."""
        self._settings.save(**settings)

    def record_opened(self) -> None:
        """Move this library to the front of `list_recent_directories`."""
        self._stores.settings.record_opened(self.folder)

    def take_notices(self) -> list[str]:
        """Return and clear the pending messages for the user, such as that a backup was restored."""
        return self._stores.decisions.take_notices()

    def scan(
        self, job: Job | None = None, *, directories: Iterable[str | os.PathLike[str]] | None = None
    ) -> ScanReport:
        """Read the new and modified files into the catalog; if possible, only those directly in `directories`."""
        prefixes = None if directories is None else [get_catalog_prefix(self.folder, path) for path in directories]
        return self.pipeline.scan_directory(job or Job(), prefixes)

    def index(self, job: Job | None = None) -> IndexReport:
        """Scan, compute the missing thumbnails, hashes and embeddings, and build the index."""
        return run_all_stages(self.pipeline, self.settings, job or Job())

    def photos(self) -> Iterator[Photo]:
        """Iterate over the photos in path order, with the metadata of their files and the user's `edits` over it."""
        self.pipeline.catalog.read(bool)  # A scan can restore edits from sidecars.
        edits = self._stores.feedback.read().photo_edits
        yield from (apply_edits(photo, edits) for photo in iterate_photos(self.pipeline.catalog))

    def resolve_path(self, path: str | os.PathLike[str]) -> Path:
        """Return the absolute path of the photo at `path`. It does not exist while its drive is offline."""
        return self.folder / path

    def locate_photos(self) -> Iterator[tuple[Photo, Place | None]]:
        """Yield every photo in path order, with the place that its position and location fields give."""
        from organizer.geo.place_resolution import locate_photos

        return locate_photos(self.photos())

    def refresh(self, job: Job | None = None, *, refit: bool = False) -> bool:
        """Update the index from the catalog, features, settings and tag rules. Return whether it changed.

        With `refit`, find all topics anew instead of assigning the changed photos to the existing ones.
        """
        previous_index = self.pipeline.loaded_index
        return self.pipeline.refresh_index(job or Job(), refit=refit) is not previous_index

    def tree(
        self,
        vigilance: Vigilance = None,
        *,
        by: TreeBy = "topic",
        among: PhotoSet | None = None,
        job: Job | None = None,
    ) -> Tree:
        """Build the tree of all photos, or of `among`. `vigilance` is 0 to 1, "auto", or None for the stored value.

        `by` is "topic", "date", "place" or "directory". Only the tree by topic has labels and uses `vigilance`.
        """
        if by != "topic":
            return self.browse.build_tree(by, among, job)
        return self._trees.build_tree(vigilance, among, job or Job())

    def load_preview_tree(self) -> Tree:
        """Return the cached last tree, or else an unscanned listing of the first files. Builds no index."""
        tree = self._trees.get_startup_preview()
        self.pipeline.ratings.attach(tree.table)
        return tree

    def is_tree_outdated(self) -> bool:
        """Return whether any process has changed the feedback since the last tree. Fast enough to poll."""
        return self._trees.is_outdated()

    def get_label_changes(self) -> list[LabelChange]:
        """List the photos of the last tree whose label changed through scans, features or tag edits.

        Changes accumulate, also between runs, until the next label edit or `dismiss_label_changes`.
        """
        return self._trees.label_changes.changes

    def dismiss_label_changes(self) -> None:
        self._trees.label_changes.dismiss_changes()

    def details(self, tree: Tree, photo: int | str | os.PathLike[str]) -> Details:
        """Describe `photo`, which is a row of `tree` or a path."""
        row = photo if isinstance(photo, int) else tree.table.find_row(get_relative_path(self.folder, photo))
        if row is None and not isinstance(photo, int):
            row = tree.table.find_row(self._resolver.find_items([photo])[0][0])
        if row is None:
            raise OrganizerError(f"{photo} is not a photo in {self.folder}.")
        return self.pipeline.catalog.read(lambda _: build_details(self._stores, self.pipeline.loaded_index, tree, row))

    def label(self, name: str, photos: PhotoSelection) -> EditResult:
        """Place `photos` under the label `name`, creating it if necessary. `labels` has the other edits."""
        return self.labels.place(name, photos)

    def rate(self, stars: int, photos: PhotoSelection) -> EditResult:
        """Give `photos` 0 to 5 `stars`, whatever their files say. `edits` has the other edits of single photos."""
        return self.edits.rate(stars, photos)

    def flag(self, flag: FlagChoice, photos: PhotoSelection) -> EditResult:
        """Set the flag of `photos` to "pick", "reject" or "none", whatever their files say."""
        return self.edits.flag(flag, photos)

    def least_certain(self, label: str | int, limit: int = 20, job: Job | None = None) -> PhotoSet:
        """Return up to `limit` undecided photos nearest to the decision boundary of `label`, on either side."""
        return self._trees.find_least_certain_photos(self.labels.find(label).id, limit, job or Job())

    def get_undo_state(self) -> UndoState:
        """Return the summaries of the edits that `undo` and `redo` would act on."""
        return self._stores.feedback.get_undo_state()

    def undo(self) -> EditResult | None:
        """Revert the last edit of any library. Return None if there is none."""
        return self._apply_history_step(self._stores.feedback.undo, "undo", "Undone")

    def redo(self) -> EditResult | None:
        return self._apply_history_step(self._stores.feedback.redo, "redo", "Redone")

    def save_feedback(self, file: str | os.PathLike[str]) -> None:
        """Write the feedback of all libraries to `file`. Back it up first if it has other entries."""
        paths = self.pipeline.catalog.read(lambda catalog: catalog.get_paths_by_fingerprint())
        if backup_path := json_file.save_feedback_file(self._stores.feedback.read(), paths, Path(file), self.folder):
            self._stores.decisions.add_notice(
                f"{Path(file)} had labels or tag edits that the new file lacks, so it is kept as {backup_path.name}."
            )

    def load_feedback(self, file: str | os.PathLike[str]) -> EditResult:
        """Merge in a `file` that `save_feedback` wrote, as one undo step."""
        summary = "Feedback loaded from a file"
        self.pipeline.edit_feedback(
            summary,
            partial(
                json_file.load_feedback_file,
                file=Path(file),
                origin_root=encode_directory_key(self.folder),
                library=self.folder,
            ),
        )
        self._reload_feedback()
        return EditResult(summary)

    def search(self, query: str, limit: int | None = None, job: Job | None = None) -> PhotoSet:
        """Return up to `limit` matches of `query`, best first. The first call fills the full-text index."""
        from organizer.search.evaluator import search_photos

        def search_index(index: Index) -> PhotoSet:
            get_rows_by_label = partial(self._trees.get_rows_by_label, index)
            list_albums = partial(self.albums.list_all, index.data.table)
            return search_photos(index, get_rows_by_label, list_albums, query, self.pipeline.run_work, job or Job())

        matches = self.pipeline.index.read(search_index, job or Job())
        return PhotoSet(matches.table, matches.rows[:limit])

    def preview_export(
        self,
        options: ExportOptions,
        tree: Tree | None = None,
        branch: Folder | str | None = None,
        job: Job | None = None,
        *,
        limit: int | None = None,
        photos: PhotoSelection | None = None,
        query: str | None = None,
    ) -> export_api.ExportPreview:
        """Plan an export without writing, and list at most `limit` of its steps."""
        selection = self._select_export(tree, branch, photos, query, job)
        work = partial(export_api.preview_export, self._stores, options, selection, limit)
        return self.pipeline.run_work(work, job or Job())

    def export(
        self,
        options: ExportOptions,
        tree: Tree | None = None,
        branch: Folder | str | None = None,
        job: Job | None = None,
        *,
        photos: PhotoSelection | None = None,
        query: str | None = None,
    ) -> ExportResult:
        """Export `tree`, by default the current one. `branch`, `photos` and `query` each narrow it."""
        selection = self._select_export(tree, branch, photos, query, job)
        work = partial(export_api.run_export, self._stores, options, selection)
        return self.pipeline.run_work(work, job or Job())

    def evaluate(self, tree: Tree, classes: str | os.PathLike[str]) -> dict[str, float]:
        """Score `tree` against the file `classes`, a table with the columns path and class."""
        from organizer.library.evaluation import score_tree

        return self.pipeline.index.read(
            lambda index: score_tree(self._resolver, index.data, tree, Path(classes)), Job()
        )

    def _apply_history_step(
        self, apply_step: Callable[[], str | None], kind: Literal["undo", "redo"], verb: str
    ) -> EditResult | None:
        before = self._stores.feedback.read()
        if not (summary := apply_step()):
            return None
        self._reload_feedback()
        is_same_tree = before.gives_same_tree(self._stores.feedback.read())
        return EditResult(f"{verb}: {summary}", kind=kind, affects_tree=not is_same_tree)

    def _reload_feedback(self) -> None:
        """Update the ratings of the tables, and `settings.excluded`."""
        self.pipeline.ratings.refresh()
        self._settings.reload()

    def _select_export(
        self,
        tree: Tree | None,
        branch: Folder | str | None,
        photos: PhotoSelection | None,
        query: str | None,
        job: Job | None,
    ) -> export_api.ExportSelection:
        tree = tree or self.tree(job=job)
        photo_sets = [] if photos is None else [self._resolver.resolve_photo_set(photos, tree.table)]
        photo_sets += [] if query is None else [self.search(require_terms(query), job=job)]
        return export_api.select_photos(tree, branch, photo_sets)
