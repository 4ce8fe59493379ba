"""The directories of a library: their rules, and which of them are offline.

A *root* is the library's own directory or an added one. The catalog path of a photo is its root's *prefix* followed by
its path below that root. The prefix is "" for the library's own directory, and the absolute path for an added one.
"""

from __future__ import annotations

import os
from bisect import bisect_left
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from organizer.model.photos import PhotoTable

DirectoryAction = Literal["added", "excluded"]


class DirectoryRule(NamedTuple):
    """Adds `path` to the library `owner`, or excludes it from scans of `owner`. Both are written with "/"."""

    owner: str
    action: DirectoryAction
    path: str  # Absolute if added, relative to `owner` if excluded.

    def get_excluded_path(self) -> Path | None:
        if self.action != "excluded":
            return None
        return Path(os.path.normpath(Path(self.owner, self.path.replace("\\", "/"))))


class OfflinePaths(NamedTuple):
    """The catalog paths that are on disconnected drives."""

    prefixes: tuple[str, ...] = ()  # Each ends in "/", except "", which stands for all relative paths.

    def contains(self, path: str) -> bool:
        return any(path.startswith(prefix) if prefix else not os.path.isabs(path) for prefix in self.prefixes)

    def get_mask(self, table: PhotoTable) -> NDArray[np.bool_]:
        """Return whether each row of `table` is offline."""
        import numpy as np

        mask = (table.root_lengths == 0) if "" in self.prefixes else np.zeros(len(table), bool)
        for prefix in filter(None, self.prefixes):
            mask[bisect_left(table.paths, prefix) : bisect_left(table.paths, f"{prefix}\U0010ffff")] = True
        return mask


def get_path_prefix(directory: Path) -> str:
    """Return the absolute `directory` with "/" as the separator and at the end."""
    return f"{directory.as_posix().rstrip('/')}/"
