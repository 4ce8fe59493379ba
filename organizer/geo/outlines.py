"""The bundled coasts, lakes, rivers, borders and built-up areas. `resources/geo/README.md` describes their source."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.runtime.app_directories import get_resource_path

LAYER_NAMES = ("land", "urban", "rivers", "lakes", "borders")  # In painting order.
DETAIL_LEVELS = range(10, 17)  # Level n suits a map on which the world is 2**n pixels wide.
UNITS_PER_WORLD = 2**18


class Polylines(NamedTuple):
    """Concatenated lines. A ring repeats its first vertex."""

    vertices: NDArray[np.floating]  # Shape (vertex_count, 2).
    is_start: NDArray[np.bool_]  # Shape (vertex_count,).


class OutlineLayer:
    """One layer at one level of detail, in the coordinates of `to_mercator`."""

    def __init__(self, lines: Polylines) -> None:
        self._lines = lines
        starts = np.flatnonzero(lines.is_start)
        self._lengths = np.diff(starts, append=len(lines.vertices))
        self._minima = np.minimum.reduceat(lines.vertices, starts)
        self._maxima = np.maximum.reduceat(lines.vertices, starts)

    def clip(self, minimum: NDArray[np.float64], maximum: NDArray[np.float64]) -> Polylines:
        """Return lines that look the same between the corners `minimum` and `maximum`, with few vertices outside."""
        is_visible = ((self._maxima >= minimum) & (self._minima <= maximum)).all(axis=1)
        indices = np.flatnonzero(is_visible.repeat(self._lengths))
        vertices, is_start = self._lines.vertices.take(indices, axis=0), self._lines.is_start[indices]
        x, y = vertices.T
        # Each of the eight regions around the rectangle is convex, so only the ends of a run in one of them matter.
        sides = (x < minimum[0], x > maximum[0], y < minimum[1], y > maximum[1])
        regions = sum((side.view(np.uint8) << bit for bit, side in enumerate(sides)), np.zeros(len(x), np.uint8))
        is_run_start = is_start | (regions != np.roll(regions, 1))
        is_kept = (regions == 0) | is_run_start | np.roll(is_run_start, -1)
        return Polylines(vertices[is_kept], is_start[is_kept])


@cache
def load_outlines() -> dict[int, dict[str, OutlineLayer]]:
    """Return the layers of each of `DETAIL_LEVELS`. The coarse levels lack some layers."""
    layers: dict[int, dict[str, OutlineLayer]] = {level: {} for level in DETAIL_LEVELS}
    with np.load(get_resource_path("geo", "outlines.npz")) as archive:
        for name in LAYER_NAMES:
            vertices = archive[f"{name}_deltas"].cumsum(axis=1).T.astype(np.float32, order="C") / UNITS_PER_WORLD
            min_levels, is_start = archive[f"{name}_levels"], archive[f"{name}_starts"]
            for level in range(min_levels.min(), DETAIL_LEVELS.stop):
                layers[level][name] = OutlineLayer(
                    Polylines(vertices[min_levels <= level], is_start[min_levels <= level])
                )
    return layers
