"""Collapsing of the stacks in a list of photos into tiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.model.photos import PhotoSet
from organizer.model.stacks import Stacks

if TYPE_CHECKING:
    from numpy.typing import NDArray


class StackState(NamedTuple):
    stacks: Stacks
    expanded: frozenset[int] = frozenset()  # A stack is expanded if it has one of these fingerprints.


class TileList(NamedTuple):
    """A list of photos as tiles. The arrays after `positions` have one element per tile."""

    all_photos: PhotoSet
    photos: PhotoSet  # The photo that each tile shows.
    positions: NDArray[np.intp]  # The tile of each of `all_photos`.
    cover_positions: NDArray[np.intp]  # The first tile of the same stack.
    stack_sizes: NDArray[np.intp]  # Counts only `all_photos`; 1 for a photo in no stack.
    is_collapsed: NDArray[np.bool_]

    def select_members(self, mask: NDArray[np.bool_]) -> PhotoSet:
        """Return the photos of the tiles in `mask`, followed by the other photos of their collapsed stacks."""
        rows = self.photos.rows[mask]
        if self.is_collapsed[mask].any():
            is_hidden = mask[self.positions] & (self.photos.rows[self.positions] != self.all_photos.rows)
            rows = np.concatenate([rows, self.all_photos.rows[is_hidden]])
        return PhotoSet(self.photos.table, rows)

    def extend_to_stacks(self, mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return a mask of the tiles that are in a stack with a tile of `mask`."""
        is_selected = np.zeros(len(mask), bool)
        is_selected[self.cover_positions[mask]] = True
        return np.asarray(is_selected[self.cover_positions] & (self.stack_sizes > 1))


def build_tiles(photos: PhotoSet, state: StackState | None) -> TileList:
    """Move the members of each stack to the position of its first member that `photos` has, and collapse them."""
    table, indices = photos.table, np.arange(len(photos))
    if not state:
        return TileList(photos, photos, indices, indices, np.ones_like(indices), np.zeros(len(photos), bool))
    row_indices = np.full(len(table) + 1, -1)  # The extra last element is for row -1.
    row_indices[photos.rows] = indices
    members = row_indices[state.stacks.photos.map_rows(table, keep_missing=True)]
    stack_ids = np.repeat(np.arange(len(state.stacks)), np.diff(state.stacks.offsets))
    expanded_ids = stack_ids[np.isin(state.stacks.photos.fingerprints, np.fromiter(state.expanded, np.int64))]
    members, stack_ids = members[members >= 0], stack_ids[members >= 0]
    _, starts, member_counts = np.unique(stack_ids, return_index=True, return_counts=True)

    covers, ranks, is_expanded = indices.copy(), np.zeros_like(indices), np.zeros(len(photos), bool)
    covers[members] = np.repeat(members[starts], member_counts)
    ranks[members] = np.arange(len(members))
    is_expanded[members] = np.isin(stack_ids, expanded_ids)
    tiles = np.flatnonzero(is_expanded | (covers == indices))
    tiles = tiles[np.lexsort((ranks[tiles], covers[tiles]))]
    positions = np.empty_like(indices)
    positions[tiles] = np.arange(len(tiles))
    positions = np.where(is_expanded, positions, positions[covers])
    sizes = np.bincount(covers)[covers[tiles]]
    tile_photos = PhotoSet(table, photos.rows[tiles])
    return TileList(photos, tile_photos, positions, positions[covers[tiles]], sizes, (sizes > 1) & ~is_expanded[tiles])
