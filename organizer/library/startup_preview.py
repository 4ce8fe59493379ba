"""The tree that the window shows until the first index is ready."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from organizer.errors import OrganizerError
from organizer.indexing.cache_version import compute_code_version
from organizer.jobs import Job
from organizer.model.photos import Photo, PhotoTable
from organizer.model.tree import Folder, Tree
from organizer.storage.database import CorruptStoreError
from organizer.storage.pickle_cache import PickleCache
from organizer.storage.stores import Stores

_MAX_PHOTO_COUNT = 600
_MAX_ENTRY_COUNT = 5000  # Directory entries listed.


def save_cached_tree(stores: Stores, tree: Tree) -> None:
    cache = _get_tree_cache(stores)
    with suppress(OrganizerError):  # On a full disk, the next start is only slower.
        cache.clear()
        cache.save_value(compute_code_version(), tree)


def load_cached_tree(stores: Stores) -> Tree | None:
    with suppress(CorruptStoreError):
        tree: Tree = _get_tree_cache(stores).load_value(compute_code_version())
        return tree
    return None


def create_unscanned_tree(root: Path, excluded: tuple[str, ...]) -> Tree:
    """Return a tree of the first images below `root`. They are not read, so they are unsorted with fingerprint 0."""
    from organizer.sources.directory_walk import list_directory_tree
    from organizer.sources.extensions import IMAGE_EXTENSIONS

    paths = []
    with suppress(OrganizerError):  # The scan reports an unreadable root.
        snapshot = list_directory_tree(root, excluded=excluded, job=Job(), max_entry_count=_MAX_ENTRY_COUNT)
        paths = [prefix + name for prefix, names in snapshot.directories for name in names]
    paths = [path for path in paths if os.path.splitext(path)[1].lower() in IMAGE_EXTENSIONS]
    table = PhotoTable.from_photos(Photo(path, 0) for path in sorted(paths)[:_MAX_PHOTO_COUNT])
    unsorted = Folder("unsorted", "Unsorted", "unsorted", {}, np.arange(len(table), dtype=np.int32), (), table)
    return Tree((unsorted,) if paths else (), 0, table, np.zeros(len(table), bool), np.zeros(len(table), np.float32))


def _get_tree_cache(stores: Stores) -> PickleCache:
    return PickleCache(stores.cache_directory / "last-tree")
