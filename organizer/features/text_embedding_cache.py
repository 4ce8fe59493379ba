"""A disk cache of array rows by key. A corrupt, truncated or unwritable file only causes recomputation."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray


def load_or_compute(
    path: Path, keys: NDArray[Any], compute: Callable[[NDArray[np.intp]], NDArray[Any]], version: str = ""
) -> NDArray[Any]:
    """Return one row per key, calling `compute` with the indices of the `keys` that are not cached at `path`.

    A file with another `version` is ignored. After a miss, the file is rewritten to hold exactly `keys`.
    """
    stored = _load_arrays(path, version) if len(keys) else None
    if stored is None:
        values = compute(np.arange(len(keys)))
    else:
        cached_keys, cached_values = stored
        indices = np.searchsorted(cached_keys, keys).clip(max=len(cached_keys) - 1)
        values, missing_indices = cached_values[indices], np.flatnonzero(cached_keys[indices] != keys)
        if not len(missing_indices):
            return np.asarray(values)
        values[missing_indices] = compute(missing_indices)
    if len(keys):
        _save_arrays(path, version, keys, values)
    return np.asarray(values)


def _load_arrays(path: Path, version: str) -> tuple[NDArray[Any], NDArray[Any]] | None:
    with suppress(OSError, BadZipFile, EOFError, KeyError, ValueError), path.open("rb") as file:
        stored = np.load(file)
        if stored["version"] == version:
            return stored["keys"], stored["values"]
    return None


def _save_arrays(path: Path, version: str, keys: NDArray[Any], values: NDArray[Any]) -> None:
    order = np.argsort(keys)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, version=version, keys=keys[order], values=values[order])
