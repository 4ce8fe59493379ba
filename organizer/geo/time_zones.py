"""Point-in-polygon lookup of time zones. Every national border is also a zone boundary."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.runtime.app_directories import get_resource_path

VERTEX_UNITS_PER_DEGREE = 2000
_BATCH_SIZE = 4096  # Positions per batch; bounds the memory of the (position, edge) pairs.


class _Boundaries(NamedTuple):
    """Closed rings, concatenated. Edge `i` runs from vertex `i` to vertex `i + 1`."""

    names: list[str]
    latitudes: NDArray[np.int32]
    longitudes: NDArray[np.int32]
    edge_zone_indices: NDArray[np.int16]  # -1 for the step from one ring to the next.


def find_time_zones(positions: Sequence[tuple[float, float]]) -> list[str | None]:
    """Return the IANA name of the time zone at each (latitude, longitude), or None outside territorial waters."""
    names = [*_load_boundaries().names, None]
    return [names[index] for index in find_time_zone_indices(np.array(positions, np.float32)).tolist()]


def find_time_zone_indices(positions: NDArray[np.float32]) -> NDArray[np.int16]:
    """Return per row of `positions`, shape (row_count, 2), an index into `Gazetteer.time_zones`, or -1 at sea."""
    zone_indices = np.full(len(positions), -1, np.int16)
    order = positions[:, 0].argsort()
    for start in range(0, len(order), _BATCH_SIZE):
        rows = order[start : start + _BATCH_SIZE]
        batch_rows, containing_zones = _cast_rays(*(positions[rows].astype(np.float64) * VERTEX_UNITS_PER_DEGREE).T)
        zone_indices[rows[batch_rows]] = containing_zones
    return zone_indices


def _cast_rays(
    latitudes: NDArray[np.float64], longitudes: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the (row, zone) pairs with an odd number of edges east of the position. `latitudes` must be sorted."""
    names, y, x, edge_zone_indices = _load_boundaries()
    is_north, is_south = y > int(np.ceil(latitudes[-1])), y < int(np.floor(latitudes[0]))
    edges = np.flatnonzero(~(is_north[:-1] & is_north[1:] | is_south[:-1] & is_south[1:]) & (edge_zone_indices >= 0))
    first_rows, end_rows = np.sort(latitudes.searchsorted([y[edges], y[edges + 1]]), axis=0)
    row_counts = end_rows - first_rows
    edges = edges.repeat(row_counts)
    rows = np.arange(len(edges)) + (end_rows - row_counts.cumsum()).repeat(row_counts)
    crossings = x[edges] + (latitudes[rows] - y[edges]) / (y[edges + 1] - y[edges]) * (x[edges + 1] - x[edges])
    keys = (rows * len(names) + edge_zone_indices[edges])[crossings > longitudes[rows]]
    keys, crossing_counts = np.unique(keys, return_counts=True)
    return np.divmod(keys[crossing_counts % 2 == 1], len(names))


@cache
def _load_boundaries() -> _Boundaries:
    with np.load(get_resource_path("geo", "time_zones.npz")) as archive:
        latitudes, longitudes = archive["vertex_deltas"].cumsum(axis=1, dtype=np.int32)
        return _Boundaries(archive["names"].tolist(), latitudes, longitudes, archive["edge_zone_indices"])
