"""What a map shows in one viewport: markers for clusters of photos, the names of places, and outlines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.geo.coordinates import to_cartesian, to_mercator
from organizer.geo.gazetteer import load_gazetteer
from organizer.geo.outlines import DETAIL_LEVELS, Polylines, load_outlines
from organizer.model.photos import PhotoSet, PhotoTable
from organizer.views.map_viewport import MapViewport

if TYPE_CHECKING:
    from numpy.typing import NDArray

MIN_MARKER_DISTANCE = 58  # Pixels, along x or y.
INITIAL_MAX_ZOOM = 17.5  # A town with its surroundings.
_CELL_BITS = 5  # Photos are first counted in cells of 32 to 64 pixels.
_MARGIN = 120  # Pixels around the viewport that a pan may reveal before the next scene is built.
_NAME_CELL_SIZE = (110, 64)  # Pixels that have at most one town name.
_MIN_COUNTRY_ZOOM, _MIN_TOWN_ZOOM, _MIN_DISTRICT_ZOOM = 9.8, 11.8, 18.5
_MIN_POPULATION_AT_ZOOM_12 = 1_500_000
_POPULATION_DIVISOR_PER_ZOOM = 8
_MAX_SMALL_COUNTRY_CELL_COUNT = 3
_MIN_COUNTRY_PIXELS, _MAX_COUNTRY_PIXELS = 250, 150_000  # A country is named while its area is between these.


class MapMarker(NamedTuple):
    points: NDArray[np.float64]  # The world coordinates of its photos, shape (photo_count, 2).
    center: tuple[float, float]
    cover_row: int


class MapName(NamedTuple):
    text: str
    center: tuple[float, float]
    is_country: bool


class MapScene(NamedTuple):
    viewport: MapViewport
    table: PhotoTable
    located_count: int  # The photos that have a position, visible or not.
    markers: list[MapMarker]
    names: list[MapName]  # The most important first.


def build_map_scene(photos: PhotoSet, viewport: MapViewport, *, should_fit: bool) -> MapScene:
    """Build the scene of `photos` in `viewport`, or if `should_fit` in one of its size that has them all."""
    load_outlines()  # So that `clip_outlines` is fast on the main thread.
    rows = photos.rows[np.isfinite(photos.table.positions[photos.rows, 0])]
    points = to_mercator(photos.table.positions[rows])
    if should_fit:
        viewport = viewport.fit_points(points, INITIAL_MAX_ZOOM)
    is_near = viewport.match_points(points, _MARGIN)
    markers = _cluster_points(points[is_near], rows[is_near], photos.table, viewport)
    large_countries, small_countries = _list_countries(viewport)
    names = [*large_countries, *_list_towns(viewport), *small_countries]  # "Vatican" must not displace "Rome".
    return MapScene(viewport, photos.table, len(rows), markers, names)


def clip_outlines(viewport: MapViewport) -> Iterator[tuple[str, Polylines]]:
    """Yield the name of each layer, in painting order, and its visible lines in pixels."""
    level = min(max(round(viewport.zoom), DETAIL_LEVELS[0]), DETAIL_LEVELS[-1])
    extent = viewport.size / viewport.scale
    corner = np.array([viewport.x, viewport.y]) - extent / 2
    corners = [corner - (copy, 0) for copy in range(int(corner[0] // 1), int(corner[0] + extent[0]) + 1)]
    for name, layer in load_outlines()[level].items():
        copies = [layer.clip(corner, corner + extent) for corner in corners]
        vertices = np.concatenate([lines.vertices - corner for lines, corner in zip(copies, corners, strict=True)])
        yield name, Polylines(vertices * viewport.scale, np.concatenate([lines.is_start for lines in copies]))


def _cluster_points(
    points: NDArray[np.float64], rows: NDArray[np.int32], table: PhotoTable, viewport: MapViewport
) -> list[MapMarker]:
    """Count `points` in cells, and let the fullest cells absorb those near them, so that no markers overlap.

    The cells are fixed to the world, so a pan keeps the clusters.
    """
    cells = (points * 2 ** (int(viewport.zoom) - _CELL_BITS)).astype(np.int64)
    _, cell_indices, counts = np.unique(cells[:, 0] << 32 | cells[:, 1], return_inverse=True, return_counts=True)
    centers = np.column_stack([np.bincount(cell_indices, values) / counts for values in points.T])
    pixels, leaders = viewport.to_pixels(centers), np.full(len(counts), -1)
    for cell in np.argsort(-counts, kind="stable").tolist():
        if leaders[cell] < 0:
            leaders[(leaders < 0) & (np.abs(pixels - pixels[cell]) < MIN_MARKER_DISTANCE).all(axis=1)] = cell
    point_leaders = leaders[cell_indices]
    order = point_leaders.astype(np.int16).argsort(kind="stable")
    markers = []
    for members in np.split(order, np.flatnonzero(np.diff(point_leaders[order])) + 1) if len(order) else ():
        x, y = centers[point_leaders[members[0]]].tolist()
        cover_row = int(rows[members[table.stars[rows[members]].argmax()]])
        markers.append(MapMarker(points[members], (x, y), cover_row))
    return markers


def _list_towns(viewport: MapViewport) -> list[MapName]:
    if viewport.zoom < _MIN_TOWN_ZOOM:
        return []
    gazetteer, points = load_gazetteer(), _project_towns()
    is_eligible = gazetteer.populations >= _MIN_POPULATION_AT_ZOOM_12 / _POPULATION_DIVISOR_PER_ZOOM ** (
        viewport.zoom - 12
    )
    towns = np.flatnonzero(is_eligible & ((gazetteer.parent_indices < 0) | (viewport.zoom >= _MIN_DISTRICT_ZOOM)))
    towns = towns[viewport.match_points(points[towns], _MARGIN)]
    cells = (points[towns] * viewport.scale / _NAME_CELL_SIZE).astype(np.int64)
    towns = towns[np.sort(np.unique(cells[:, 0] << 32 | cells[:, 1], return_index=True)[1])]
    return [MapName(gazetteer.towns[town], tuple(points[town].tolist()), False) for town in towns.tolist()]


def _list_countries(viewport: MapViewport) -> tuple[list[MapName], list[MapName]]:
    """Return the names of the countries in view, largest first, in two lists: the smallest countries are the second."""
    if viewport.zoom < _MIN_COUNTRY_ZOOM:
        return [], []
    points, square_degrees = _measure_countries()
    is_shown = viewport.match_points(points, _MARGIN)
    pixel_counts = square_degrees * (viewport.scale / 360) ** 2
    is_shown &= (pixel_counts >= _MIN_COUNTRY_PIXELS) & (pixel_counts <= _MAX_COUNTRY_PIXELS)
    countries = [country for country in np.argsort(-square_degrees, kind="stable").tolist() if is_shown[country]]
    names = [MapName(load_gazetteer().countries[index], tuple(points[index].tolist()), True) for index in countries]
    large_count = np.count_nonzero(square_degrees[is_shown] > _MAX_SMALL_COUNTRY_CELL_COUNT)
    return names[:large_count], names[large_count:]


@cache
def _project_towns() -> NDArray[np.float64]:
    return to_mercator(load_gazetteer().positions)


@cache
def _measure_countries() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return the center of each country's inhabited one-degree cells, and their number."""
    gazetteer = load_gazetteer()
    latitudes, longitudes = np.floor(gazetteer.positions).astype(np.int64).T
    keys = (gazetteer.country_indices.astype(np.int64) * 1000 + latitudes + 90) * 1000 + longitudes + 180
    _, towns, town_counts = np.unique(keys, return_index=True, return_counts=True)
    countries, country_count = gazetteer.country_indices[towns], len(gazetteer.countries)
    # The weights keep remote islands from pulling a name out to sea.
    vectors = to_cartesian(gazetteer.positions[towns]).T * np.sqrt(town_counts)
    x, y, z = (np.bincount(countries, axis, country_count) for axis in vectors)
    centers = np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))
    return to_mercator(centers), np.bincount(countries, minlength=country_count)
