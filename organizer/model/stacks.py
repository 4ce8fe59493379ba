"""Stacks: the photos of one burst, or a photo with its edits and copies."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from organizer.model.photos import PhotoSet

if TYPE_CHECKING:
    from numpy import intp
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Stacks:
    """An iterable of stacks, each a `PhotoSet` with the cover first."""

    photos: PhotoSet  # The members of all stacks, stack by stack.
    offsets: NDArray[intp]  # The start of each stack in `photos`, followed by `len(photos)`.

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[PhotoSet]:
        return (PhotoSet(self.photos.table, self.photos.rows[start:stop]) for start, stop in pairwise(self.offsets))
