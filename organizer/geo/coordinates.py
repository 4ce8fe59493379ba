"""Conversion of geographic coordinates."""

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS_KM = 6371.0
_MAX_MERCATOR_LATITUDE = 85.05  # Makes the projected world square.


def to_cartesian(positions: NDArray[np.float32]) -> NDArray[np.float32]:
    """Convert latitudes and longitudes in degrees, shape (row_count, 2), to Earth-centered km, shape (row_count, 3).

    Euclidean distances between the results need no special case at the poles or the antimeridian.
    """
    latitude, longitude = np.radians(positions).T
    cos_latitude = np.cos(latitude)
    points = np.column_stack([cos_latitude * np.cos(longitude), cos_latitude * np.sin(longitude), np.sin(latitude)])
    return np.asarray(EARTH_RADIUS_KM * points, np.float32)


def to_mercator(positions: NDArray[np.floating]) -> NDArray[np.float64]:
    """Project latitudes and longitudes, shape (row_count, 2), to x and y from 0 to 1, with the north-west at 0."""
    latitude, longitude = np.asarray(positions, np.float64).T
    y = np.arctanh(np.sin(np.radians(latitude.clip(-_MAX_MERCATOR_LATITUDE, _MAX_MERCATOR_LATITUDE))))
    return np.column_stack([0.5 + longitude / 360, 0.5 - y / (2 * np.pi)])
