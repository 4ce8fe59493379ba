"""Tells whether a volume is connected, and recognizes it at another path. Nothing is written to it."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from organizer.model.directories import OfflinePaths
from organizer.storage.directory_catalog import Volume
from organizer.storage.stores import Stores

SAMPLE_SIZE = 32


def find_offline_paths(stores: Stores) -> OfflinePaths:
    """Check now which of the library's volumes are disconnected."""
    roots, volumes = stores.get_roots(), stores.catalog.directories.get_volumes()
    # The library's own directory may only hold the added ones, so without a record its stored sample decides.
    prefixes = [
        prefix
        for prefix, root in roots.items()
        if prefix not in volumes and is_empty(root) and (prefix or stores.settings.has_sampled_photos(root))
    ]
    for prefix, volume in sorted(volumes.items()):
        is_checked = find_root_prefix(prefix, roots) is not None and not OfflinePaths(tuple(prefixes)).contains(prefix)
        if is_checked and not is_connected(volume, stores.root_directory / prefix, is_library_root=not prefix):
            prefixes.append(prefix)
    return OfflinePaths(tuple(sorted(prefixes)))


def find_root_prefix(path: str, root_prefixes: Iterable[str]) -> str | None:
    """Return the longest of `root_prefixes` that the catalog path `path` is below, or None."""
    return max((prefix for prefix in root_prefixes if OfflinePaths((prefix,)).contains(path)), key=len, default=None)


def create_volume(directory: Path, sample_paths: Iterable[str], previous: Volume | None) -> Volume:
    """Describe `directory` by the files at the relative `sample_paths`."""
    locations = [path for path in (previous.locations if previous else ()) if path != directory.as_posix()]
    return Volume(
        [*locations, directory.as_posix()], _read_directory_id(directory), dict(read_sample(directory, sample_paths))
    )


def read_sample(directory: Path, paths: Iterable[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each of the relative `paths` that exists, with its size and change time."""
    for path in paths:
        with suppress(OSError):
            stat_result = os.stat(directory / path)
            yield path, [stat_result.st_size, stat_result.st_ctime_ns]


def is_connected(volume: Volume, directory: Path, *, is_library_root: bool = False) -> bool:
    """Test whether a scan may take `directory` to be `volume`, and so its missing files to be deleted."""
    if volume.is_deletable and not os.path.lexists(directory):
        return True
    if not volume.files:
        return not is_empty(directory) if volume.is_deletable else os.path.isdir(directory)
    if is_empty(directory):
        return False
    # Programs delete and refill the directory that they open, which changes only its inode.
    id_parts = slice(-1 if is_library_root else None)
    is_same_directory = _read_directory_id(directory)[id_parts] == volume.directory_id[id_parts]
    # The top directories of two drives in the same port can have the same device and inode numbers.
    if is_same_directory and not os.path.ismount(directory.resolve()):
        return True
    return has_same_files(volume, directory) or any(
        volume.files[path] == values for path, values in read_sample(directory, volume.files)
    )


def has_same_files(volume: Volume, directory: Path, *, allow_copy: bool = True) -> bool:
    """Test whether `directory` has most of the sample of `volume`. A copy has its sizes, but not its change times."""
    length = 1 if allow_copy else 2
    sample = read_sample(directory, volume.files)
    return 2 * sum(volume.files[path][:length] == values[:length] for path, values in sample) > len(volume.files)


def find_mounted_location(volume: Volume) -> Path | None:
    """Look for `volume` itself, not a copy of it, on each mounted drive."""
    parts = Path(volume.locations[-1]).parts
    # Where the old mount point ended is unknown, so every tail of the path is tried.
    tails = [parts[start:] for start in range(1, len(parts) + 1)]
    candidates = (Path(mount_point, *tail) for mount_point in list_mount_points() for tail in tails)
    matches = (path for path in candidates if os.path.isdir(path) and has_same_files(volume, path, allow_copy=False))
    return next((path.resolve() for path in matches), None)


def list_mount_points() -> list[str]:
    """List the mount points of local drives. An unreachable network share could block for minutes."""
    import psutil

    return [mount.mountpoint for mount in psutil.disk_partitions(all=False)]


def is_empty(directory: Path) -> bool:
    """Test whether `directory` is missing, unreadable or has only entries that scans skip."""
    from organizer.sources.directory_walk import is_skipped

    with suppress(OSError), os.scandir(directory) as entries:
        return all(is_skipped(entry.name) for entry in entries)
    return True


def _read_directory_id(directory: Path) -> list[int]:
    with suppress(OSError):
        stat_result = directory.stat()
        # On Windows `st_dev` is the volume's serial number; elsewhere it depends on the port.
        file_system_id = 0 if sys.platform == "win32" else os.statvfs(directory).f_fsid
        return [stat_result.st_dev, file_system_id, stat_result.st_ino]
    return []
