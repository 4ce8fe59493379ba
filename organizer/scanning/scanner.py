"""Updates the catalog from the files under the roots of a library."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_128_hexdigest

from organizer.formatting import format_count
from organizer.jobs import Job, Runner
from organizer.model.directories import OfflinePaths
from organizer.model.photos import Problem
from organizer.scanning import feedback_transfer, relocation, resaved_photos
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from organizer.scanning.listing import LibraryListing
    from organizer.sources.pairing import PairingResult

_MAX_INLINE_ENTRY_COUNT = 2500  # Directory entries; pairing more would hold the GIL noticeably.
_INCOMPLETE_DIGEST = "unsettled"  # Matches no listing, so the next full scan pairs all files again.


class ScanReport(NamedTuple):
    """The totals of a library, and the changes of one scan."""

    photos: int
    read: int  # New or changed files.
    removed: int
    problems: list[Problem]
    advice: list[str]  # Hints on metadata that the user could make available.
    offline: int = 0  # The number of `photos` that are on disconnected drives.
    offline_paths: OfflinePaths = OfflinePaths()
    has_moves: bool = False  # A drive was recognized at another path.

    @property
    def has_changes(self) -> bool:
        return bool(self.read or self.removed or self.has_moves)

    @property
    def summary(self) -> str:
        changes = [f"{self.read:,} read"] * bool(self.read) + [f"{self.removed:,} gone"] * bool(self.removed)
        offline = f"; {self.offline:,} offline" if self.offline else ""
        problems = f"; {format_count(len(self.problems), 'problem')}" if self.problems else ""
        return f"{format_count(self.photos, 'photo')} ({', '.join(changes) or 'no changes'}){offline}{problems}."


def scan_library(stores: Stores, changed_prefixes: Collection[str] | None, run: Runner, job: Job) -> ScanReport:
    """Read new and changed files into the catalog. Entries that have been saved survive a cancellation.

    With `changed_prefixes`, list only those directories, unless their files have metadata in other directories. A small
    change is scanned in the calling thread, since `run` may take far longer to start a process.
    """
    if changed_prefixes is not None and (
        counts := _scan_changes(stores, changed_prefixes, _MAX_INLINE_ENTRY_COUNT, job)
    ):
        return _create_report(stores, *counts)
    return run(partial(_scan_without_limit, stores, changed_prefixes), job)


def _scan_without_limit(stores: Stores, changed_prefixes: Collection[str] | None, job: Job) -> ScanReport:
    counts = None if changed_prefixes is None else _scan_changes(stores, changed_prefixes, sys.maxsize, job)
    return _create_report(stores, *counts) if counts else _create_report(stores, *_scan_all(stores, job))


def _create_report(stores: Stores, read_count: int, removed_count: int, has_moves: bool = False) -> ScanReport:
    catalog = stores.catalog
    status = catalog.get_status()
    offline_count = sum(map(catalog.count_photos, status.offline.prefixes))
    problems = [problem for problem in catalog.list_problems() if not status.offline.contains(problem.path)]
    return ScanReport(
        status.photo_count, read_count, removed_count, problems, status.advice, offline_count, status.offline, has_moves
    )


def _scan_changes(stores: Stores, prefixes: Collection[str], max_entry_count: int, job: Job) -> tuple[int, int] | None:
    """Return the counts of entries read and removed in the directories `prefixes`; None if a full scan is needed."""
    from organizer.scanning.directory_records import find_shared_prefixes, list_records
    from organizer.scanning.listing import list_changed_directories
    from organizer.sources.pairing import pair_files

    if not (listing := list_changed_directories(stores, prefixes, max_entry_count, job)):
        return None
    pairings = {prefix: pair_files(snapshot, job) for prefix, snapshot in listing.snapshots.items()}
    if any(find_shared_prefixes(listing.snapshots[prefix], pairing) for prefix, pairing in pairings.items()):
        return None
    read_count, removed_paths, _ = _read_changes(stores, listing, pairings, job)
    records = [record for item in listing.snapshots.items() for record in list_records(*item, set())]
    stores.catalog.directories.replace_directories(listing.scope or (), records)
    stores.catalog.finish_scan(_INCOMPLETE_DIGEST, removed_paths)
    return read_count, len(removed_paths)


def _scan_all(stores: Stores, job: Job) -> tuple[int, int, bool]:
    """Return the counts of entries read and removed, and whether a volume has moved."""
    from organizer.scanning import directory_records
    from organizer.scanning.listing import list_library
    from organizer.sources.pairing import pair_files

    catalog = stores.catalog
    has_moves = relocation.update_roots(stores)
    listing = list_library(stores, job)
    if catalog.get_status().digest != _compute_digest(stores, listing):
        snapshots = listing.snapshots.items()
        mounts = [root + prefix for root, s in snapshots for prefix, node in s.nodes.items() if node.is_volume]
        has_moves |= (has_moved_mounts := relocation.move_volumes(stores, mounts))
        has_moved_settings = [stores.settings.find_moved_directories(s.root, s.directories) for _, s in snapshots]
        if (
            directory_records.mark_uncovered_mount_points(stores, listing)
            or has_moved_mounts
            or any(has_moved_settings)
        ):
            listing = list_library(stores, job)
    status, digest = catalog.get_status(), _compute_digest(stores, listing)
    if status.offline != listing.offline:
        catalog.directories.save_offline_paths(listing.offline)
    if status.digest == digest:
        return 0, 0, has_moves

    pairings = {prefix: pair_files(snapshot, job) for prefix, snapshot in listing.snapshots.items()}
    # Before the first entry is saved, so that a drive that is disconnected during its first scan is recognized.
    directory_records.save_volumes(stores, listing, pairings)
    read_count, removed_paths, needs_retry = _read_changes(stores, listing, pairings, job)
    records, problems = [], []
    for prefix, snapshot in listing.snapshots.items():
        shared_prefixes = directory_records.find_shared_prefixes(snapshot, pairings[prefix])
        records += directory_records.list_records(prefix, snapshot, shared_prefixes)
        problems += [p._replace(path=prefix + p.path) for p in snapshot.problems + pairings[prefix].problems]
    catalog.directories.replace_directories(None, records)
    advice = [text for pairing in pairings.values() for text in pairing.advice]
    catalog.finish_scan(_INCOMPLETE_DIGEST if needs_retry else digest, removed_paths, problems, advice)
    return read_count, len(removed_paths), has_moves


def _compute_digest(stores: Stores, listing: LibraryListing) -> str:
    """Return a digest that changes when the catalog needs an update."""
    digests = {prefix: snapshot.digest for prefix, snapshot in listing.snapshots.items()}
    # Sidecars can restore further labels into a new feedback store, and after a deletion has been undone.
    feedback_state = stores.feedback.get_database_id(), stores.feedback.hash_deleted_labels()
    return xxh3_128_hexdigest(ascii((digests, listing.offline, listing.excluded_prefixes, feedback_state)).encode())


def _read_changes(
    stores: Stores, listing: LibraryListing, pairings: Mapping[str, PairingResult], job: Job
) -> tuple[int, list[str], bool]:
    """Save the changed items of `pairings`. Return their count, the paths to remove, and whether to retry any."""
    from organizer.scanning.entry_reader import read_batches
    from organizer.scanning.utc_conversion import convert_utc_dates

    previous = resaved_photos.capture_catalog(stores, listing.scope)
    signatures = stores.catalog.get_signatures(listing.scope)
    current: dict[str, int] = {}
    read_count, needs_retry = 0, False
    for prefix, pairing in pairings.items():
        changed = [item for item in pairing.items if signatures.get(prefix + item.path) != item.signature]
        for entries in read_batches(listing.snapshots[prefix].root, prefix, changed, job):
            if updated := [entry for entry in entries if signatures.get(entry.path) != entry.signature]:
                outdated_paths = [entry.path for entry in updated if entry.path in signatures]
                feedback_transfer.transfer_alias_feedback(stores, outdated_paths, updated)
                stores.catalog.save_entries(updated)
                signatures.update((entry.path, entry.signature) for entry in updated)
                read_count += len(updated)
        # A same-stem file that proved to be a separate item has the signature of the item that it was read with.
        current |= {
            prefix + path: signatures[prefix + item.path] for item in pairing.items for path in item.list_paths()
        }
        needs_retry |= any(signatures[prefix + item.path] != item.signature for item in changed)
        needs_retry |= any(problem.is_transient for problem in pairing.problems)
    removed_paths = sorted(
        path
        for path, signature in signatures.items()
        if current.get(path) != signature and not listing.is_retained(path)
    )
    remaining_paths = signatures.keys() - removed_paths
    convert_utc_dates(stores.catalog, remaining_paths, set(removed_paths))
    feedback_transfer.transfer_alias_feedback(stores, removed_paths, [])
    resaved_photos.migrate_feedback(stores, previous, set(removed_paths), job)
    feedback_transfer.restore_feedback(stores, remaining_paths)
    return read_count, removed_paths, needs_retry
