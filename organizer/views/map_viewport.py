"""The visible part of the map. World coordinates are those of `to_mercator`; x repeats with period 1."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.geo.coordinates import to_mercator

if TYPE_CHECKING:
    from numpy.typing import NDArray

MIN_ZOOM, MAX_ZOOM = 9.0, 22.0  # About 10 m per pixel at most.
_FIT_MARGINS = np.array([190, 150])  # Pixels, both sides together. Keeps markers clear of the zoom buttons.
_FIT_SHIFT = np.array([0, -20])  # Pixels. A marker stands above its position.


class MapViewport(NamedTuple):
    x: float  # The center, in world coordinates.
    y: float
    zoom: float  # The world is 2**zoom pixels wide.
    width: int
    height: int

    @property
    def scale(self) -> float:
        return float(2**self.zoom)

    @property
    def size(self) -> NDArray[np.int64]:
        return np.array([self.width, self.height])

    def to_pixels(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Convert world `points`, shape (point_count, 2), using the copy of each that is nearest to the center."""
        offsets = points - (self.x, self.y)
        offsets[:, 0] -= np.rint(offsets[:, 0])
        return offsets * self.scale + self.size / 2

    def match_points(self, points: NDArray[np.float64], margin: float = 0) -> NDArray[np.bool_]:
        """Return a mask of the world `points` that are visible, or at most `margin` pixels outside. NaN is not."""
        x, y = self.to_pixels(points).T
        return np.asarray((x >= -margin) & (x <= self.width + margin) & (y >= -margin) & (y <= self.height + margin))

    def match_positions(self, positions: NDArray[np.float32]) -> NDArray[np.bool_]:
        return self.match_points(to_mercator(positions))

    def pan_by(self, right: float, down: float) -> MapViewport:
        """Move the center by these pixel counts, but not so far as to show what lies beyond a pole."""
        min_y = min(self.height / 2 / self.scale, 0.5)
        y = min(max(self.y + down / self.scale, min_y), 1 - min_y)
        return self._replace(x=(self.x + right / self.scale) % 1, y=y)

    def zoom_by(self, step: float, right: float = 0, down: float = 0) -> MapViewport:
        """Add `step` to the zoom. The point that is `right` and `down` pixels from the center stays fixed."""
        zoom = min(max(self.zoom + step, MIN_ZOOM), MAX_ZOOM)
        growth = 2 ** (zoom - self.zoom) - 1
        return self._replace(zoom=zoom).pan_by(right * growth, down * growth)

    def fit_points(self, points: NDArray[np.float64], max_zoom: float) -> MapViewport:
        """Return the closest view of the world `points`, across the date line if that is shorter."""
        if not len(points):
            return self._replace(x=0.5, y=0.42, zoom=float(np.log2(max(self.width, 2**MIN_ZOOM)))).pan_by(0, 0)
        xs = np.sort(points[:, 0] % 1)
        gaps = np.diff(xs, append=xs[0] + 1)
        extent = np.array([1 - gaps.max(), np.ptp(points[:, 1])])
        x, y = np.array([xs[gaps.argmax()] - extent[0] / 2, points[:, 1].min() + extent[1] / 2]).tolist()
        scale = (np.maximum(self.size - _FIT_MARGINS, self.size / 4) / np.maximum(extent, 1e-12)).min()
        zoom = float(np.clip(np.log2(scale), MIN_ZOOM, min(max_zoom, MAX_ZOOM)))
        return self._replace(x=x, y=y, zoom=zoom).pan_by(*np.maximum(_FIT_SHIFT, -self.size / 8).tolist())
