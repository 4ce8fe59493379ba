"""Filtering of a tree by directory, period, rating and flag."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder, Tree
from organizer.views.predicates import match_flag, match_min_stars

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True)
class ViewFilter:
    """Restricts a view to a directory, a year or month, a minimum rating and a flag."""

    directory: str | None = None  # Includes its subdirectories.
    period: str | None = None  # As 2019 or 2019-07.
    min_stars: int = 0
    flag: str | None = None  # A key of `FLAG_CODES`.
    shows_rejects: bool = False  # Applied by `build_view`, since it does not make a view a filtered one.

    def __bool__(self) -> bool:
        return self != ViewFilter(shows_rejects=self.shows_rejects)

    def compute_mask(self, table: PhotoTable) -> NDArray[np.bool_]:
        mask = match_min_stars(table, self.min_stars) if self.min_stars else np.ones(len(table), bool)
        if self.flag:
            mask &= match_flag(table, self.flag)
        if self.directory:
            is_inside = [f"{directory}/".startswith(f"{self.directory}/") for directory in table.directories]
            mask &= np.array(is_inside, bool)[table.directory_indices]
        if self.period:
            period = np.datetime64(self.period)
            mask &= table.match_period(period, period)
        return mask


def count_by_directory(table: PhotoTable) -> dict[str, int]:
    """Count the photos in and below each directory, parents first."""
    counts: dict[str, int] = {}
    for directory, count in zip(table.directories, np.bincount(table.directory_indices).tolist(), strict=True):
        while directory:
            counts[directory] = counts.get(directory, 0) + count
            directory = directory.rpartition("/")[0]
    return dict(sorted(counts.items(), key=lambda item: item[0].casefold().replace("/", "\0")))


def count_by_period(table: PhotoTable) -> dict[str, int]:
    """Count the photos of each year and month, keyed as 2019 and 2019-07. A year-only date counts in no month."""
    counts: dict[str, int] = {}
    for dtype in ("datetime64[Y]", "datetime64[M]"):
        first, last = table.date_ranges.astype(dtype).T
        periods, photo_counts = np.unique(first[first == last], return_counts=True)
        counts |= dict(zip(map(str, periods), photo_counts.tolist(), strict=True))
    return counts


def build_row_mask(photos: PhotoSet, table: PhotoTable) -> NDArray[np.bool_]:
    mask = np.zeros(len(table), bool)
    mask[photos.map_rows(table)] = True
    return mask


def filter_tree(tree: Tree, mask: NDArray[np.bool_]) -> Tree:
    """Keep the rows in `mask`. Empty nodes are removed, except those that the user created."""
    return replace(tree, folders=_filter_nodes(tree.folders, mask))


def _filter_nodes(nodes: tuple[Folder, ...], mask: NDArray[np.bool_]) -> tuple[Folder, ...]:
    filtered_nodes = (
        replace(node, rows=node.rows[mask[node.rows]], folders=_filter_nodes(node.folders, mask)) for node in nodes
    )
    return tuple(node for node in filtered_nodes if node.count or node.kind in ("label", "album", "search"))
