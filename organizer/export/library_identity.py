"""Identification of the library that an export belongs to, even after the library was renamed or moved."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from organizer.export.files import compute_digest
from organizer.runtime import app_directories, atomic_write

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_SAMPLE_SIZE = 64
_MIN_CONCLUSIVE_SAMPLE_SIZE = 8  # A smaller library may have had all of its photos replaced.


def compute_library_id(root: Path) -> str:
    """Return an ID that does not reveal the path of `root`, since a gallery's manifest may be published."""
    return compute_digest(os.fsencode(root.resolve()))


def hash_fingerprints(fingerprints: NDArray[np.int64]) -> list[int]:
    """Return the distinct low 32 bits of `fingerprints`, sorted."""
    return list(np.unique(fingerprints.astype(np.uint32)).tolist())


def sample_hashes(sorted_hashes: list[int]) -> list[int]:
    """Return a uniform sample of `sorted_hashes` that changes little when photos are added or deleted."""
    return sorted_hashes[:_MAX_SAMPLE_SIZE]


def register_library(root: Path) -> None:
    """Store the path of `root` under its ID, so that later exports can test whether the library is still there."""
    registry_path = _get_registry_path(compute_library_id(root))
    with suppress(OSError):  # Without the record, is_same_library compares content alone.
        registry_path.parent.mkdir(parents=True, exist_ok=True)
        atomic_write.write_atomically(registry_path, os.fsencode(root.resolve()))


def is_same_library(root: Path, recorded_id: str, recorded: Collection[object], current: Collection[object]) -> bool:
    """Return whether an export that was made by the library `recorded_id` belongs to the library at `root`.

    `recorded` holds keys of photos that the exporting library had, and `current` the keys of all photos at `root`.
    """
    shared_count = len(set(recorded).intersection(current))
    if recorded_id in ("", compute_library_id(root)):  # Different drives can be mounted at one path.
        return shared_count > 0 or len(recorded) < _MIN_CONCLUSIVE_SAMPLE_SIZE
    if _library_exists(recorded_id):  # It has not moved, so only a complete copy of it is accepted.
        return shared_count == len(recorded)
    return 2 * shared_count >= len(recorded)


def _library_exists(library_id: str) -> bool:
    with suppress(OSError, ValueError):
        return bool(os.listdir(_get_registry_path(library_id).read_bytes()))
    return False


def _get_registry_path(library_id: str) -> Path:
    # Hashed again, because an ID that was read from a manifest may not be a valid file name.
    return (
        app_directories.get_cache_directory()
        / "exported-libraries"
        / compute_digest(library_id.encode(errors="replace"))
    )
