"""Lists the files of a library: all of them, or only those of the directories that have changed."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from organizer.jobs import Job
from organizer.model.directories import OfflinePaths
from organizer.runtime.app_directories import get_cache_directory, get_data_directory
from organizer.scanning.volumes import find_offline_paths, find_root_prefix, read_sample
from organizer.sources.directory_walk import DirectorySnapshot, list_directory_tree
from organizer.sources.file_index import get_directory_prefix
from organizer.storage.stores import Stores

_MAX_CHANGED_DIRECTORY_COUNT = 1000  # Beyond this, the queries for each directory cost more than a full listing.


class LibraryListing(NamedTuple):
    snapshots: dict[str, DirectorySnapshot]  # By the prefix of each connected root. Their paths are relative to it.
    offline: OfflinePaths
    excluded_prefixes: tuple[str, ...] = ()
    scope: set[str] | None = None  # The prefixes of the directories that were listed or have vanished; None for all.

    def is_retained(self, path: str) -> bool:
        """Test whether the catalog keeps `path` although it was not listed."""
        return self.offline.contains(path) and not path.startswith(self.excluded_prefixes)


def list_library(stores: Stores, job: Job) -> LibraryListing:
    """List the connected volumes, without the excluded directories."""
    roots = stores.get_roots()
    while True:
        offline = find_offline_paths(stores)
        snapshots = {
            prefix: _list_root(stores, roots, prefix, offline, job)
            for prefix in roots
            if prefix not in offline.prefixes
        }
        if offline == find_offline_paths(stores):  # Otherwise a drive was disconnected during the listing.
            return LibraryListing(snapshots, offline, stores.list_excluded_prefixes())


def list_changed_directories(
    stores: Stores, prefixes: Collection[str], max_entry_count: int, job: Job
) -> LibraryListing | None:
    """List the directories `prefixes` and their new subdirectories.

    Return None if only a full listing would do, or if a root has more than `max_entry_count` entries to list.
    """
    status, directories, roots = stores.catalog.get_status(), stores.catalog.directories, stores.get_roots()
    if (
        not status.digest
        or len(prefixes) > _MAX_CHANGED_DIRECTORY_COUNT
        or find_offline_paths(stores) != status.offline
    ):
        return None
    starts: dict[str, set[str]] = {}
    for prefix in prefixes:
        if (root_prefix := find_root_prefix(prefix, roots)) is None or status.offline.contains(prefix):
            continue
        while not (directories.get_directory(prefix) and (stores.root_directory / prefix).is_dir()):
            if prefix == root_prefix:
                return None
            prefix = get_directory_prefix(prefix[:-1])
        starts.setdefault(root_prefix, set()).add(prefix)

    listing, scope = LibraryListing({}, status.offline), set[str]()
    for root_prefix, start_prefixes in starts.items():
        children = {child.prefix: child for prefix in start_prefixes for child in directories.list_children(prefix)}
        snapshot = _list_root(
            stores,
            roots,
            root_prefix,
            status.offline,
            job,
            max_entry_count=max_entry_count,
            start_prefixes=sorted(prefix.removeprefix(root_prefix) for prefix in start_prefixes),
            known_prefixes={prefix.removeprefix(root_prefix) for prefix in children},
        )
        listed = {root_prefix + directory.prefix for directory in snapshot.directories}
        nodes = {root_prefix + prefix: node for prefix, node in snapshot.nodes.items()}
        new_prefixes = listed - start_prefixes
        vanished = [prefix for prefix in children if prefix not in nodes and not status.offline.contains(prefix)]
        scope |= listed | {record.prefix for prefix in vanished for record in directories.list_subtree(prefix)}
        if (
            snapshot.problems
            or snapshot.is_truncated
            or not listed >= start_prefixes
            or any(nodes[prefix].is_volume for prefix in new_prefixes)
            or any(nodes[prefix].inode != child.inode for prefix, child in children.items() if prefix in nodes)
            # A table or a Takeout that describes the siblings of a new directory may describe it too.
            or (new_prefixes and any(child.has_shared_metadata for child in children.values()))
            or (new_prefixes and stores.settings.find_moved_directories(snapshot.root, snapshot.directories))
        ):
            return None
        listing.snapshots[root_prefix] = snapshot
    if any(record and record.has_shared_metadata for record in map(directories.get_directory, scope)):
        return None
    return listing._replace(scope=scope) if _refresh_samples(stores, scope) else None


def list_application_directories(root: Path) -> list[str]:
    """List the data and cache directories inside `root`, so that thumbnails are not scanned as photos."""
    paths = (directory.resolve() for directory in (get_data_directory(), get_cache_directory()))
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]


def _list_root(
    stores: Stores,
    roots: dict[str, Path],
    root_prefix: str,
    offline: OfflinePaths,
    job: Job,
    *,
    max_entry_count: int = sys.maxsize,
    start_prefixes: Collection[str] = ("",),
    known_prefixes: Collection[str] = (),
) -> DirectorySnapshot:
    root = roots[root_prefix]
    offline_paths = (stores.root_directory / prefix for prefix in offline.prefixes)
    excluded = (
        *stores.settings.load_settings(root).excluded,
        *list_application_directories(root),
        *(path.relative_to(root).as_posix() for path in offline_paths if path.is_relative_to(root)),
    )
    return list_directory_tree(
        root,
        excluded=excluded,
        job=job,
        other_roots=set(roots.values()) - {root},
        max_entry_count=max_entry_count,
        start_prefixes=start_prefixes,
        known_prefixes=known_prefixes,
    )


def _refresh_samples(stores: Stores, scope: set[str]) -> bool:
    """Update the volumes' samples in `scope`. Return False if a volume needs a new sample, which takes a full scan."""
    volumes = stores.catalog.directories.get_volumes()
    for prefix, volume in volumes.items():
        if not volume.files and any(find_root_prefix(directory, volumes) == prefix for directory in scope):
            return False
        paths = [path for path in volume.files if get_directory_prefix(prefix + path) in scope]
        sample = dict(read_sample(stores.root_directory / prefix, paths))
        if len(sample) < len(paths):
            return False
        volume.files.update(sample)
    stores.catalog.directories.save_volumes(volumes)
    return True
