"""The sequence scan, feature extraction, index, which keeps the caches of one library up to date."""

from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import partial
from threading import Lock
from typing import NamedTuple, TypeVar

from organizer.indexing.cache_version import compute_code_version
from organizer.indexing.entry_point import run_index_build
from organizer.indexing.extractors import select_extractor
from organizer.indexing.feature_extraction import SAMPLE_COUNTS, extract_catalog
from organizer.indexing.index import Index, IndexInputs, RefitPolicy
from organizer.indexing.index_store import IndexStore
from organizer.indexing.thumbnail_retention import is_pass_complete
from organizer.jobs import Job, Progress, StageId
from organizer.library.executors import Executor, Stage
from organizer.library.library_settings import LibrarySettings
from organizer.library.pending_changes import PendingChanges
from organizer.library.progress_checkpoints import add_progress_checkpoints
from organizer.library.rating_overlay import RatingOverlay
from organizer.library.recovery import Provider, retry_after_corruption
from organizer.model.directories import DirectoryRule
from organizer.model.feedback import Feedback, TagRules
from organizer.model.photo_edits import PhotoEdits
from organizer.model.settings import Settings
from organizer.scanning.scanner import ScanReport, scan_library
from organizer.scanning.watcher import watch_library
from organizer.storage.photo_catalog import PhotoCatalog
from organizer.storage.stores import Stores

Result = TypeVar("Result")

# The number of photos after which a running stage first requests an index of its partial result.
_FIRST_SCAN_CHECKPOINT = 1500
_FIRST_FEATURE_CHECKPOINT = SAMPLE_COUNTS[0]


class StageEvent(Enum):
    """A change in the state of a stage."""

    REQUESTED = auto()  # Its output is stale: the listener should call `run_stage`, after any current run.
    ABANDONED = auto()  # The listener should cancel the current run, and not report that.
    UPDATED = auto()  # It has new output.
    STOPPED = auto()  # The user cancelled it.


class PipelineStatus(NamedTuple):
    scan_report: ScanReport | None
    has_index: bool
    is_complete: bool  # The index includes the whole first scan.
    is_paused: bool  # Feature extraction waits for `resume_extraction`.


class IndexPipeline:
    """Tracks which stages are stale, and runs them with `executor`. Thread-safe.

    A query through `catalog` or `index` first runs the executor's blocking stages. The other stages are left to
    `listener`, which is called on any thread.
    """

    def __init__(self, stores: Stores, settings: LibrarySettings, executor: Executor) -> None:
        self._stores, self._settings, self._executor = stores, settings, executor
        self._recorder = executor.create_recorder(stores)
        self.listener: Callable[[StageEvent, Stage], object] = lambda *_: None
        self.catalog = Provider(self._get_catalog, self._rebuild_stores)
        self.index = Provider(self._get_index, self._rebuild_stores)
        self.ratings = RatingOverlay(stores.feedback)
        self.loaded_index: Index | None = None
        self._input_key = ""  # That of `loaded_index`.
        self._scan_report: ScanReport | None = None
        self._scanned_rules: frozenset[DirectoryRule] | None = None  # None while the catalog is stale.
        self._pending_changes = PendingChanges()
        self._has_scan_ended = self._has_index = self._is_complete = self._is_paused = False
        self._extracted_settings: Settings | None = None  # None while features are stale.
        # Those of the last attempt, so that a failure is not repeated.
        self._indexed_rules: tuple[TagRules, PhotoEdits] | None = None
        self._scan_lock, self._index_lock = Lock(), Lock()
        settings.on_saved = self._on_settings_saved

    @property
    def status(self) -> PipelineStatus:
        return PipelineStatus(self._scan_report, self._has_index, self._is_complete, self._is_paused)

    def close(self) -> None:
        self._recorder.close()
        self._stores.decisions.flush_backup()
        self.loaded_index = None

    def request_stages(self, *stages: Stage) -> None:
        """Emit `StageEvent.REQUESTED` for `stages`, except for feature extraction while it is paused."""
        if Stage.SCAN in stages:
            self._pending_changes.add_prefixes(None)
        for stage in stages:
            if stage is not Stage.FEATURES or not self._is_paused:
                self.listener(StageEvent.REQUESTED, stage)

    def request_initial_stages(self) -> None:
        self.request_stages(Stage.INDEX, Stage.SCAN)  # The index first, since it compiles the kernels.

    def request_stale_stages(self) -> None:
        """Request the stages whose rules or corrections have changed, in any process. Fast enough to poll."""
        if self._scanned_rules not in (None, self._stores.feedback.read().directory_rules):
            self._scanned_rules = None
            self.request_stages(Stage.SCAN)
        self.ratings.refresh()
        if self._indexed_rules not in (None, rules := self._read_rules()):
            self._indexed_rules = rules
            self.request_stages(Stage.INDEX)

    def resume_extraction(self) -> None:
        """Restart feature extraction with the current settings."""
        self._is_paused = False
        self.listener(StageEvent.ABANDONED, Stage.FEATURES)
        self.request_stages(Stage.FEATURES)

    def run_stage(self, stage: Stage, job: Job) -> None:
        stages: dict[Stage, Callable[[Job], object]] = {
            Stage.SCAN: self._scan_pending_changes,
            Stage.FEATURES: self.extract_features,
            Stage.INDEX: self.refresh_index,
            Stage.WATCH: self._watch_directory,
        }
        stages[stage](job)

    def record_interruption(self, stage: Stage, *, is_cancelled: bool) -> None:
        """Index the partial output of a `stage` that failed or was cancelled."""
        if stage not in (Stage.SCAN, Stage.FEATURES):
            return
        self._has_scan_ended |= stage is Stage.SCAN
        self._is_paused |= stage is Stage.FEATURES
        if is_cancelled or stage is Stage.FEATURES:
            self.listener(StageEvent.ABANDONED, stage)
            self.listener(StageEvent.STOPPED, stage)
        self.request_stages(Stage.INDEX)

    def change_catalog(self, change: Callable[[], object]) -> None:
        """Call `change` while no scan runs, and make the catalog stale."""
        with self._scan_lock:
            change()
        self._scanned_rules = None
        self.request_stages(Stage.SCAN)

    def scan_directory(self, job: Job, changed_prefixes: Collection[str] | None = None) -> ScanReport:
        """Scan the whole library or, if that is enough, the directories `changed_prefixes`."""
        rules = retry_after_corruption(lambda _: self._stores.feedback.read().directory_rules, job, lambda _: None)
        changed_prefixes = changed_prefixes if rules == self._scanned_rules else None
        job = self._add_checkpoints(job, StageId.READ_METADATA, _FIRST_SCAN_CHECKPOINT)
        work = partial(scan_library, self._stores, changed_prefixes, self._executor.run)
        with self._scan_lock:
            report = retry_after_corruption(work, job, recover=lambda _: None)  # The retry is the recovery.
        self._scanned_rules = rules
        self._settings.reload()  # The scan may have found moved directories.
        if report.has_changes or self._stores.identities.has_missing_signatures():
            self._recorder.request_update()
        if not self._scan_report:
            self.request_stages(Stage.WATCH)
        self._scan_report, self._has_scan_ended, self._extracted_settings = report, True, None
        self.request_stages(Stage.INDEX, Stage.FEATURES)
        self.listener(StageEvent.UPDATED, Stage.SCAN)
        return report

    def extract_features(self, job: Job, *, needs_thumbnails: bool = False) -> int:
        """Compute the missing thumbnails and vectors, and return the number of photos processed.

        With `pixels` off, a script decodes only if `needs_thumbnails`, and a window once per catalog revision.
        """
        self._get_catalog(job)
        settings, photo_count = self._settings.current, 0
        if extractor := select_extractor(settings):
            job = self._add_checkpoints(job, StageId.EXTRACT_FEATURES, _FIRST_FEATURE_CHECKPOINT)
        is_background = Stage.FEATURES not in self._executor.blocking_stages
        if extractor or needs_thumbnails or (is_background and not is_pass_complete(self._stores)):
            photo_count = self.run_work(partial(extract_catalog, self._stores, extractor), job)
        self._extracted_settings = settings
        if extractor:
            self.request_stages(Stage.INDEX)
        if photo_count:
            self.listener(StageEvent.UPDATED, Stage.FEATURES)
        return photo_count

    def refresh_index(self, job: Job, *, refit: bool = False) -> Index:
        """Return the index of the current catalog, features and tag rules. With `refit`, it has models of its own."""
        return retry_after_corruption(partial(self._update_index, refit=refit), job, self._rebuild_stores)

    def run_work(self, work: Callable[[Job], Result], job: Job) -> Result:
        """Run `work` with the executor, recovering from a corrupt store."""
        return retry_after_corruption(partial(self._executor.run, work), job, self._rebuild_stores)

    def edit_feedback(self, description: str, edit: Callable[[Feedback], Feedback]) -> Feedback:
        """Save `edit` as one undo step, then record the identities of its photos unless a scan is about to."""
        feedback, fingerprints = self._stores.feedback.save_edit(description, edit)
        if not self._must_run(Stage.SCAN):
            self._recorder.request_update(fingerprints)
        return feedback

    def _read_rules(self) -> tuple[TagRules, PhotoEdits]:
        feedback = self._stores.feedback.read()
        return feedback.tag_rules, feedback.photo_edits.corrections

    def _must_run(self, stage: Stage) -> bool:
        """Return whether a query has to run `stage` first."""
        if stage not in self._executor.blocking_stages:
            return False
        return {
            Stage.SCAN: self._scanned_rules != self._stores.feedback.read().directory_rules,
            Stage.FEATURES: self._extracted_settings != self._settings.current,
            Stage.INDEX: True,  # Other processes change its inputs, so only its cache key can tell.
        }[stage]

    def _get_catalog(self, job: Job) -> PhotoCatalog:
        catalog = self._stores.catalog
        is_deleted = self._scan_report and not ((status := catalog.get_status()).revision or status.digest)
        if is_deleted or self._must_run(Stage.SCAN):
            self.scan_directory(job)
        return catalog

    def _get_index(self, job: Job) -> Index:
        index = self.loaded_index
        return index if index and not self._must_run(Stage.INDEX) else self._update_index(job)

    def _update_index(self, job: Job, *, refit: bool = False) -> Index:
        catalog = self._get_catalog(job)
        if self._must_run(Stage.FEATURES):
            self.extract_features(job)
        with self._index_lock:
            self._executor.prepare_kernels(job)
            index, is_complete = self.loaded_index, self._has_scan_ended
            self._indexed_rules = rules, corrections = self._read_rules()
            inputs = IndexInputs(self._stores, self._settings.current, rules, compute_code_version(), corrections)
            store, policy = IndexStore(self._stores), RefitPolicy.FORCED if refit else self._select_refit_policy()
            input_key = inputs.compute_input_key(catalog.get_status().revision)
            record = index.record if index and input_key == self._input_key else store.find_latest(input_key)
            if not (record and policy.accepts(record)):
                input_key, record = self._executor.run(partial(run_index_build, inputs, policy), job)
            if not index or index.record != record:
                index = Index(inputs, record, store.open_cache(record.name).load_value("data"))
            self._input_key = input_key
            self.ratings.attach(index.data.table)
            if index is not self.loaded_index or is_complete != self._is_complete:
                self.loaded_index, self._has_index, self._is_complete = index, True, is_complete
                self.listener(StageEvent.UPDATED, Stage.INDEX)
            if record.needs_refit:
                self.request_stages(Stage.INDEX)
            return index

    def _select_refit_policy(self) -> RefitPolicy:
        """In the background, an update is published first, and the next run of the stage refits."""
        is_due = Stage.INDEX in self._executor.blocking_stages or (
            self.loaded_index and self.loaded_index.record.needs_refit
        )
        return RefitPolicy.AUTOMATIC if is_due else RefitPolicy.DEFERRED

    def _watch_directory(self, job: Job) -> None:
        def request_scan(progress: Progress) -> None:
            self._pending_changes.add_prefixes(progress.directories or None)
            self.listener(StageEvent.REQUESTED, Stage.SCAN)

        self._executor.run(partial(watch_library, self._stores), job.with_observer(request_scan))

    def _scan_pending_changes(self, job: Job) -> None:
        prefixes = self._pending_changes.take_prefixes()
        try:
            self.scan_directory(job, prefixes)
        except BaseException:
            self._pending_changes.add_prefixes(prefixes)
            raise

    def _rebuild_stores(self, job: Job) -> None:
        self.loaded_index = None
        self.scan_directory(job)

    def _add_checkpoints(self, job: Job, stage_id: StageId, first_count: int) -> Job:
        return add_progress_checkpoints(job, stage_id, first_count, partial(self.request_stages, Stage.INDEX))

    def _on_settings_saved(self, field_names: Collection[str]) -> None:
        if "pixels" in field_names:
            self.resume_extraction()
            self.request_stages(Stage.INDEX)
