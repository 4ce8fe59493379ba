"""Detection of changes in a library, by file system events and, where those are incomplete, by polling."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from organizer.jobs import Job
from organizer.model.directories import OfflinePaths
from organizer.runtime.file_systems import is_on_network
from organizer.scanning.volumes import find_offline_paths, list_mount_points
from organizer.storage.database import CorruptStoreError
from organizer.storage.stores import Stores

_DEBOUNCE_MS = 500  # Events are reported after this much inactivity, or after `_MAX_DELAY_MS`.
_MAX_DELAY_MS = 10_000
_IDENTITY_CHECK_MS = 2000
_POLL_INTERVAL_SECONDS = 60


class _DriveState(NamedTuple):
    """What changes without a file system event, and silently ends a watch."""

    roots: dict[str, Path]  # The connected ones, by prefix.
    identities: list[tuple[int, int] | None]
    offline: OfflinePaths
    mount_points: list[str]  # Only while a drive is offline, since it may return at any of them.


class _StopEvent:
    """Adapts the cancellation of a job to the `stop_event` of watchfiles."""

    def __init__(self, job: Job) -> None:
        self.is_set = lambda: job.cancelled


def watch_library(stores: Stores, job: Job) -> None:
    """Report progress whenever a scan might find a change, until `job` is cancelled.

    `Progress.directories` has the prefixes of the directories that changed, and is empty if any may have.
    """
    while True:
        with suppress(CorruptStoreError):  # The scan rebuilds the store.
            state = _read_state(stores)
            if state.offline != stores.catalog.get_status().offline:
                job.report_progress("Changed")
            _watch_roots(stores, state, job)
        job.raise_if_cancelled()
        job.report_progress("Changed")


def _watch_roots(stores: Stores, state: _DriveState, job: Job) -> None:
    """Return when `state` has changed or, if the roots cannot be watched, when it is time to poll."""
    # A drive has just been disconnected, a name is not valid Unicode, or the limit of watches is reached.
    with suppress(OSError, RuntimeError, UnicodeError):
        if state.roots:
            try:
                _report_events(stores, state, job, is_partial=False)
            except PermissionError:
                _report_events(stores, state, job, is_partial=True)
            return
    deadline = time.monotonic() + _POLL_INTERVAL_SECONDS
    while _read_state(stores) == state and (not state.roots or time.monotonic() < deadline):
        job.sleep(_IDENTITY_CHECK_MS / 1000)


def _report_events(stores: Stores, state: _DriveState, job: Job, *, is_partial: bool) -> None:
    """Report events until `state` changes.

    With `is_partial`, set-up errors are ignored. Set-up stops at the first one, so polling covers the remaining
    directories. It also covers a network drive, which has no events for the changes of other computers.
    """
    import watchfiles

    is_polling = is_partial or any(map(is_on_network, state.roots.values()))
    poll_time = time.monotonic()
    has_events = has_full_scan = False
    for changes in watchfiles.watch(
        *state.roots.values(),
        watch_filter=None,
        step=_DEBOUNCE_MS,
        debounce=_MAX_DELAY_MS,
        stop_event=_StopEvent(job),
        rust_timeout=_IDENTITY_CHECK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=is_partial,
    ):
        if _read_state(stores) != state:
            return
        prefixes = _list_changed_prefixes(state.roots, [name for _, name in changes])
        # One full scan, when the first changes have ended, finds those that were made before the watch began.
        needs_full_scan = has_events and not (prefixes or has_full_scan)
        if needs_full_scan or (is_polling and time.monotonic() - poll_time > _POLL_INTERVAL_SECONDS):
            job.report_progress("Changed")
            poll_time, has_full_scan = time.monotonic(), True
        elif prefixes:
            job.report_progress("Files changed", directories=prefixes)
            has_events = True


def _list_changed_prefixes(roots: dict[str, Path], names: Collection[str]) -> tuple[str, ...]:
    """Return the catalog prefixes of the directories of the absolute paths `names`, except those that scans skip."""
    from organizer.scanning.listing import list_application_directories
    from organizer.sources.directory_walk import is_skipped
    from organizer.sources.export_markers import EXPORT_MARKER

    prefixes = set()
    for root_prefix, root in roots.items() if names else ():
        skipped = [root / name for name in list_application_directories(root)]
        for path in map(Path, names):
            if path.is_relative_to(root) and not any(map(path.is_relative_to, skipped)):
                parts = path.relative_to(root).parts
                if not any(is_skipped(part) and part != EXPORT_MARKER for part in parts):
                    prefixes.add(root_prefix + "".join(f"{part}/" for part in parts[:-1]))
    return tuple(sorted(prefixes))


def _read_state(stores: Stores) -> _DriveState:
    offline = find_offline_paths(stores)
    roots = {
        prefix: root
        for prefix, root in stores.get_roots().items()
        if prefix not in offline.prefixes and os.path.isdir(root)
    }
    identities = list(map(_get_identity, roots.values()))
    return _DriveState(roots, identities, offline, list_mount_points() if offline.prefixes else [])


def _get_identity(directory: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        stat_result = directory.stat()
        return stat_result.st_dev, stat_result.st_ino
    return None
