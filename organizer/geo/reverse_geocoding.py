"""Offline reverse geocoding: from positions to districts, towns, regions and countries."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from organizer.geo.coordinates import to_cartesian
from organizer.geo.gazetteer import Gazetteer, estimate_radii, load_gazetteer
from organizer.geo.time_zones import find_time_zone_indices
from organizer.model.places import Place

_MAX_TOWN_DISTANCE_KM = 20  # Measured from the edge of the town's disk.
_MAX_DISTRICT_DISTANCE_KM = 0.5  # Likewise.
_CANDIDATE_COUNT = 16
_CELLS_PER_DEGREE = 2000  # Positions within about 50 m share one lookup.


def reverse_geocode(positions: NDArray[np.float32]) -> tuple[list[Place], NDArray[np.int32]]:
    """Return distinct places, and per row an index into them: -1 if the row has no position or is on the open sea.

    `positions` has shape (photo_count, 2): latitude and longitude in degrees, NaN if unknown.
    """
    place_indices = np.full(len(positions), -1, np.int32)
    rows = np.flatnonzero(np.isfinite(positions).all(axis=1))
    if not len(rows):
        return [], place_indices
    cells = np.rint(positions[rows] * _CELLS_PER_DEGREE).astype(np.int32, order="C").view(np.int64).ravel()
    cells, cell_indices = np.unique(cells, return_inverse=True)
    gazetteer = load_gazetteer()
    entries = _find_entries(gazetteer, (cells.view(np.int32).reshape(-1, 2) / _CELLS_PER_DEGREE).astype(np.float32))
    entries = entries[cell_indices]
    has_country = entries[:, -1] >= 0
    distinct_entries, place_indices[rows[has_country]] = np.unique(entries[has_country], axis=0, return_inverse=True)
    return [build_place(gazetteer, *entry) for entry in distinct_entries.tolist()], place_indices


def build_place(gazetteer: Gazetteer, district: int, town: int, region: int, country: int) -> Place:
    """Return the place with these indices into `gazetteer`. An unknown level is -1."""
    tables = (gazetteer.towns, gazetteer.towns, gazetteer.regions, gazetteer.countries)
    names = [
        table.get_all_names(index) if index >= 0 else [""]
        for table, index in zip(tables, (district, town, region, country), strict=True)
    ]
    district_name, town_name, region_name, country_name = (level[0] or None for level in names)
    other_names = tuple(name for level in names for name in level[1:])
    return Place(district_name, town_name, region_name, country_name, other_names)


def _find_entries(gazetteer: Gazetteer, positions: NDArray[np.float32]) -> NDArray[np.intp]:
    """Return the district, town, region and country index per position, shape (position_count, 4); -1 if unknown."""
    points, zones = to_cartesian(positions), find_time_zone_indices(positions)[:, None]
    zone_countries = np.where(zones >= 0, gazetteer.time_zone_country_indices[zones], -1)

    candidates, distances = _find_candidates(points, is_district=False)
    # The zone is compared too, because a few zones span two countries: northern Vietnam is in Asia/Bangkok.
    is_domestic = (gazetteer.country_indices[candidates] == zone_countries) | (
        gazetteer.time_zone_indices[candidates] == zones
    )
    distances[(zones >= 0) & ~is_domestic] = np.inf
    towns = _select_candidates(gazetteer, candidates, distances, _MAX_TOWN_DISTANCE_KM)
    nearest_towns = np.where(towns >= 0, towns, _select_candidates(gazetteer, candidates, distances, np.inf))
    has_country_of_town = (towns >= 0) | (nearest_towns >= 0) & (zones[:, 0] >= 0)
    countries = np.where(has_country_of_town, gazetteer.country_indices[nearest_towns], zone_countries[:, 0])
    remote_regions = _select_regions(gazetteer, candidates, distances, countries)
    regions = np.where(towns >= 0, gazetteer.region_indices[towns], remote_regions)

    candidates, distances = _find_candidates(points, is_district=True)
    # Districts tile their town, so the nearest one is selected whatever its size.
    is_in_range = distances <= estimate_radii(gazetteer.populations[candidates]) + _MAX_DISTRICT_DISTANCE_KM
    is_in_range &= gazetteer.parent_indices[candidates] == towns[:, None]
    districts = np.where(is_in_range.any(axis=1), candidates[np.arange(len(points)), is_in_range.argmax(axis=1)], -1)
    return np.column_stack([districts, towns, regions, countries])


def _select_regions(
    gazetteer: Gazetteer, candidates: NDArray[np.intp], distances: NDArray[np.float64], countries: NDArray[np.integer]
) -> NDArray[np.intp]:
    """Return per row the region of the two nearest candidates in its country, or -1 if they disagree."""
    is_eligible = np.isfinite(distances) & (gazetteer.country_indices[candidates] == countries[:, None])
    regions = np.where(is_eligible, gazetteer.region_indices[candidates], -1)
    first, second = np.take_along_axis(regions, np.argsort(~is_eligible, axis=1, kind="stable")[:, :2], axis=1).T
    return np.where((first == second) | (second < 0), first, -1)


def _find_candidates(points: NDArray[np.float32], *, is_district: bool) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the indices of the districts or towns nearest to each point, and their distances in km."""
    town_indices, tree = _build_tree(is_district)
    distances, candidates = tree.query(points, _CANDIDATE_COUNT)
    return town_indices[candidates], distances


@cache
def _build_tree(is_district: bool) -> tuple[NDArray[np.intp], Any]:
    from scipy.spatial import KDTree

    gazetteer = load_gazetteer()
    town_indices = np.flatnonzero((gazetteer.parent_indices >= 0) == is_district)
    return town_indices, KDTree(to_cartesian(gazetteer.positions[town_indices]), balanced_tree=False)


def _select_candidates(
    gazetteer: Gazetteer, candidates: NDArray[np.intp], distances: NDArray[np.float64], max_distance_km: float
) -> NDArray[np.intp]:
    """Return per row the candidate with the lowest ratio of distance to radius, or -1 if none is in range."""
    radii = estimate_radii(gazetteer.populations[candidates])
    relative_distances = np.where(distances <= radii + max_distance_km, distances / radii, np.inf)
    nearest = candidates[np.arange(len(candidates)), relative_distances.argmin(axis=1)]
    return np.where(np.isfinite(relative_distances.min(axis=1)), nearest, -1)
