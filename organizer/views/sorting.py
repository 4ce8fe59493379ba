"""Sorting of a tree's photos, and selection of cover photos. No clustering and no I/O."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder, Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

SortOrder = Literal["typical", "newest", "date", "stars", "name"]

DATE_ORDERS: tuple[SortOrder, ...] = ("newest", "date")
_MAX_COVER_CANDIDATE_COUNT = 2000


def list_photos(tree: Tree, node: Folder | None, order: SortOrder = "typical") -> PhotoSet:
    """List the photos in the subtree of `node`, or of all of `tree` if it is None."""
    nodes = tree.folders if node is None else (node,)
    rows = np.concatenate([np.empty(0, np.int32), *(node.get_subtree_rows() for node in nodes)])
    return sort_photos(tree, PhotoSet(tree.table, rows), order)


def sort_photos(tree: Tree, photos: PhotoSet, order: SortOrder) -> PhotoSet:
    """Sort by descending typicality or rating, by name, or by date: "date" is oldest first.

    Placed photos are the most typical. Undated photos are last in both date orders.
    """
    table, rows = tree.table, photos.map_rows(tree.table)
    if order == "typical":
        return PhotoSet(table, rows[_argsort_descending(tree.typicality[rows] + tree.placed[rows])])
    keys: NDArray[np.generic]
    if order in DATE_ORDERS:
        rows = np.sort(rows)
        times = np.where(np.isnat(table.taken[rows]), table.date_ranges[rows, 0], table.taken[rows])
        rows, keys = (rows, times) if order == "date" else (rows[::-1], np.datetime64(0, "s") - times[::-1])
    elif order == "name":
        keys = table.name_ranks[rows]
    else:
        keys = -_compute_rating_key(tree, rows)
    return PhotoSet(table, rows[keys.argsort(kind="stable")])


def select_covers(tree: Tree, node: Folder, count: int = 1) -> PhotoSet:
    """Select up to `count` photos of `node` with distinct fingerprints, by rating and then typicality."""
    rows = node.get_subtree_rows()
    if len(rows) > (limit := _MAX_COVER_CANDIDATE_COUNT):
        rows = rows[np.sort((-_compute_rating_key(tree, rows)).argpartition(limit)[:limit])]
    rows = rows[(-_compute_rating_key(tree, rows)).argsort(kind="stable")[: 4 * count]]
    first_indices = np.unique(tree.table.fingerprints[rows], return_index=True)[1]
    return PhotoSet(tree.table, rows[np.sort(first_indices)][:count])


def _argsort_descending(values: NDArray[np.float32]) -> NDArray[np.uint32]:
    """Stably sort non-negative `values` by their bit patterns. Packed keys are five times faster than `argsort`."""
    keys = (~values.view(np.uint32)).astype(np.uint64) << np.uint64(32) | np.arange(len(values), dtype=np.uint64)
    return np.sort(keys).astype(np.uint32)


def _compute_rating_key(tree: Tree, rows: NDArray[np.int32]) -> NDArray[np.float32]:
    """Return a key that orders by stars, then pick flag, then typicality. Rejected photos are lowest."""
    flags = tree.table.flags[rows]
    return np.asarray(
        4 * np.where(flags < 0, -1, tree.table.stars[rows]) + 2 * flags + tree.typicality[rows], np.float32
    )
