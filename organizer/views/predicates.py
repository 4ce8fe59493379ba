"""Predicates over the rows of a `PhotoTable`, shared by queries and view filters. Each returns a mask by row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from organizer.model.photos import PhotoTable

if TYPE_CHECKING:
    from numpy.typing import NDArray

FLAG_CODES = {"pick": 1, "reject": -1, "none": 0}  # The values of `PhotoTable.flags`.
MEDIA_TYPES = ("video", "raw", "screenshot")


def match_min_stars(table: PhotoTable, min_stars: int) -> NDArray[np.bool_]:
    return table.stars >= min_stars


def match_flag(table: PhotoTable, flag: str) -> NDArray[np.bool_]:
    """`flag` is a key of `FLAG_CODES`."""
    return np.equal(table.flags, FLAG_CODES[flag])


def match_media_type(table: PhotoTable, media_type: str) -> NDArray[np.bool_]:
    """`media_type` is one of `MEDIA_TYPES`."""
    return {"video": table.is_video, "raw": table.is_raw, "screenshot": table.is_screenshot}[media_type]
