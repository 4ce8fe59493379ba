"""Moves the catalog entries of a volume to its new path, so that its files are not read again.

The scan that follows compares each entry's signature with the files, so a wrong match costs only time.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.model.dates import DIRECTORY_NAME_SOURCE
from organizer.model.directories import OfflinePaths
from organizer.scanning.volumes import (
    find_mounted_location,
    find_root_prefix,
    has_same_files,
    is_connected,
    is_empty,
)
from organizer.storage.directory_catalog import Volume
from organizer.storage.photo_catalog import CatalogEntry, PhotoCatalog
from organizer.storage.stores import Stores


class _Subtree(NamedTuple):
    """The entries and volumes below one volume, with the paths that they are to have."""

    entries: list[CatalogEntry]
    volumes: dict[str, Volume]


def update_roots(stores: Stores) -> bool:
    """Bring the catalog in line with the library's roots and their locations. Return whether any entries moved."""
    _follow_remounted_roots(stores)
    has_moves = move_volumes(stores, list(stores.get_roots()))
    _export_removed_roots(stores)
    return _import_roots(stores) or has_moves


def _follow_remounted_roots(stores: Stores) -> None:
    """Change the path of each disconnected added directory whose drive is mounted elsewhere."""
    roots = stores.get_roots()
    for prefix, volume in list_disconnected_volumes(stores).items():
        if prefix and prefix in roots and (location := find_mounted_location(volume)):
            paths = stores.get_roots().values()
            if not any(location.is_relative_to(path) or path.is_relative_to(location) for path in paths):
                stores.settings.move_added_directory(stores.root_directory, roots[prefix], location)


def find_library_location(stores: Stores) -> Path | None:
    """Return the path at which the library's own directory is mounted, if it is disconnected from its usual one."""
    volume = list_disconnected_volumes(stores).get("")
    return volume and find_mounted_location(volume)


def list_disconnected_volumes(stores: Stores) -> dict[str, Volume]:
    """Map the prefixes of the volumes that had photos, and are disconnected or no longer in the library."""
    roots = stores.get_roots()
    return {
        prefix: volume
        for prefix, volume in stores.catalog.directories.get_volumes().items()
        if volume.files
        and (find_root_prefix(prefix, roots) is None or not is_connected(volume, stores.root_directory / prefix))
    }


def move_volumes(stores: Stores, prefixes: list[str]) -> bool:
    """Give each of the directories `prefixes` the entries of the disconnected volume that it is, if any.

    Return whether any entries were moved.
    """
    catalog, roots = stores.catalog, stores.get_roots()
    volumes = catalog.directories.get_volumes()
    sources = {
        prefix: volume for prefix, volume in list_disconnected_volumes(stores).items() if catalog.has_items(prefix)
    }
    targets: dict[str, str] = {}  # By source.
    for target in prefixes:
        directory = stores.root_directory / target
        if target in volumes and target not in sources and catalog.has_items(target):
            continue
        for source, volume in sources.items():
            # An undone relocation names a former path, while the drive is still elsewhere.
            is_former_path = find_root_prefix(source, roots) is None and directory.as_posix() in volume.locations
            if source not in (target, *targets) and (has_same_files(volume, directory) or is_former_path):
                targets[source] = target
                break
    # Two drives can exchange their paths, but none may overwrite the entries of a drive that is still disconnected.
    while blocked := [source for source, target in targets.items() if target in sources and target not in targets]:
        del targets[blocked[0]]
    subtrees = [
        _read_subtree(catalog, source, target, len(find_root_prefix(target, roots) or ""))
        for source, target in targets.items()
    ]
    for source in targets:
        _remove_subtree(catalog, source)
        if source in roots:  # Its record keeps another volume at that path from being scanned.
            _write_subtree(catalog, _Subtree([], {source: volumes[source]}))
    for subtree in subtrees:
        _write_subtree(catalog, subtree)
    return bool(subtrees)


def _import_roots(stores: Stores) -> bool:
    """Copy the entries of each root that has not been scanned yet from another library that has them."""
    volumes = stores.catalog.directories.get_volumes()
    for prefix, root in stores.get_roots().items():
        if prefix not in volumes and (subtree := next(_find_in_other_catalogs(stores, prefix, root), None)):
            _write_subtree(stores.catalog, subtree)
    return volumes != stores.catalog.directories.get_volumes()


def _export_removed_roots(stores: Stores) -> None:
    """Copy the entries of each removed root to that directory's own catalog, where `_import_roots` finds them."""
    catalog, roots = stores.catalog, stores.get_roots()
    volumes = catalog.directories.get_volumes()
    removed = [prefix for prefix in volumes if find_root_prefix(prefix, roots) is None]
    for prefix in removed:
        if not any(prefix != other and prefix.startswith(other) for other in removed) and catalog.has_items(prefix):
            own_catalog = Stores(Path(prefix)).catalog
            _remove_subtree(own_catalog, "")
            _write_subtree(own_catalog, _read_subtree(catalog, prefix, "", 0))


def forget_volume(stores: Stores, prefix: str) -> None:
    """Delete the entries of the disconnected volume `prefix`, so that a scan accepts any volume at its path."""
    _remove_subtree(stores.catalog, prefix)
    if root := stores.get_roots().get(prefix):  # A root without a record would be imported from another catalog.
        _write_subtree(stores.catalog, _Subtree([], {prefix: Volume([root.as_posix()], [], {})}))


def _remove_subtree(catalog: PhotoCatalog, prefix: str) -> None:
    """Delete the entries and volumes at and below `prefix`."""
    paths, subtree = catalog.list_subtree_paths(prefix), OfflinePaths((prefix,))
    catalog.finish_scan(None, paths)
    volumes = catalog.directories.get_volumes()
    catalog.directories.save_volumes({key: volume for key, volume in volumes.items() if not subtree.contains(key)})


def _find_in_other_catalogs(stores: Stores, prefix: str, root: Path) -> Iterator[_Subtree]:
    for catalog in stores.list_other_catalogs():
        with suppress(OrganizerError):
            for source, volume in catalog.directories.get_volumes().items():
                location = Path(volume.locations[-1])
                if location == root:
                    is_match = bool(volume.files) and (is_empty(root) or has_same_files(volume, root, allow_copy=False))
                else:
                    is_match = has_same_files(volume, root, allow_copy=False) and not is_connected(volume, location)
                if is_match and catalog.has_items(source):
                    yield _read_subtree(catalog, source, prefix, len(prefix))


def _read_subtree(catalog: PhotoCatalog, source: str, target: str, root_length: int) -> _Subtree:
    """Read what `catalog` has below the prefix `source`, with the prefix `target` in its place."""
    subtree = OfflinePaths((source,))
    entries = catalog.get_entries(catalog.list_subtree_paths(source))
    return _Subtree(
        [_move_entry(entry, source, target, root_length) for entry in entries if entry],
        {
            target + prefix.removeprefix(source): volume._replace(is_deletable=volume.is_deletable and prefix != source)
            for prefix, volume in catalog.directories.get_volumes().items()
            if subtree.contains(prefix)
        },
    )


def _move_entry(entry: CatalogEntry, source: str, target: str, root_length: int) -> CatalogEntry:
    moved = entry.replace_prefix(source, target, root_length)
    old, new = entry.photo, moved.photo
    if old and new and old.date and old.date.source == DIRECTORY_NAME_SOURCE and old.relative_path != new.relative_path:
        return moved._replace(signature=0)  # Its date has to be read from its new path.
    return moved


def _write_subtree(catalog: PhotoCatalog, subtree: _Subtree) -> None:
    catalog.save_entries(subtree.entries)
    catalog.directories.save_volumes(catalog.directories.get_volumes() | subtree.volumes)
