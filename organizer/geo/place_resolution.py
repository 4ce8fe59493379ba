"""Resolution of each photo's place from its position and its location fields."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from organizer.geo.gazetteer import TOWN_UNITS_PER_DEGREE, NameTable, load_gazetteer
from organizer.geo.reverse_geocoding import build_place, reverse_geocode
from organizer.model.photos import Photo, StatedLocation
from organizer.model.places import Place
from organizer.model.text_folding import fold_text

MIN_POPULATION_RATIO = 10  # A shared name means the largest town only if the next is this much smaller.
_TOWN_UNIT_TOLERANCE = 0.01  # The rounding error of float32.
_BATCH_SIZE = 4096


def locate_photos(photos: Iterable[Photo]) -> Iterator[tuple[Photo, Place | None]]:
    iterator = iter(photos)
    while batch := list(islice(iterator, _BATCH_SIZE)):
        positions = np.array([photo.position or (np.nan, np.nan) for photo in batch], np.float32)
        places, indices = resolve_places(positions, [photo.location for photo in batch])
        yield from zip(batch, (places[index] if index >= 0 else None for index in indices.tolist()), strict=True)


def resolve_places(
    positions: NDArray[np.float32], locations: Sequence[StatedLocation | None]
) -> tuple[list[Place], NDArray[np.int32]]:
    """Return distinct places, and per row an index into them, or -1. Both arguments have one row per photo."""
    geocoded_places, geocoded_indices = reverse_geocode(positions)
    # A town's own position, which a correction gives to a photo, says nothing about the district.
    town_units = positions.astype(np.float64) * TOWN_UNITS_PER_DEGREE
    for row in np.flatnonzero((abs(town_units - np.rint(town_units)) < _TOWN_UNIT_TOLERANCE).all(axis=1)).tolist():
        if (stated := locations[row]) and stated.town and stated.country:
            geocoded_indices[row] = -1
    keys = list(zip(geocoded_indices.tolist(), locations, strict=True))
    indices_by_place: dict[Place, int] = {}
    indices_by_key = {}
    for index, location in dict.fromkeys(keys):
        place = geocoded_places[index] if index >= 0 else None
        if location:
            place = _merge_location(location, place or _look_up_location(location))
        indices_by_key[index, location] = indices_by_place.setdefault(place, len(indices_by_place)) if place else -1
    return list(indices_by_place), np.array([indices_by_key[key] for key in keys], np.int32)


def get_standard_names(place: Place) -> tuple[str | None, str | None, str | None]:
    """Return the country, region and town of `place` as the gazetteer displays them: "München" gives "Munich"."""
    gazetteer, country = load_gazetteer(), place.country
    countries = [gazetteer.countries[index] for index in _find_countries(country or "")]

    def get_standard_name(table: NameTable, name: str | None) -> str | None:
        # Several countries share names, so only an entry that `place` was resolved to will do.
        if not name or fold_text(name) not in map(fold_text, place.other_names):
            return name
        names = [table[index] for index in _find_indices(table, name)]
        return name if name in names else next((other for other in names if other in place.other_names), name)

    return (
        countries[0] if countries and country not in countries else country,
        get_standard_name(gazetteer.regions, place.region),
        get_standard_name(gazetteer.towns, place.town),
    )


def _merge_location(location: StatedLocation, place: Place) -> Place:
    """Return `place` with the levels that `location` states. Its own names remain searchable."""
    all_names = (*place.names, *place.other_names)
    is_same_town = not location.town or fold_text(location.town) in map(fold_text, all_names)
    return Place(
        location.district or (place.district if is_same_town else None),
        location.town or place.town,
        location.region or place.region,
        location.country or place.country,
        all_names,
    )


def _look_up_location(location: StatedLocation) -> Place:
    """Return what the gazetteer knows of `location`. An ambiguous town, such as Springfield, is not guessed."""
    gazetteer = load_gazetteer()
    countries = _find_countries(location.country)
    regions = _find_indices(gazetteer.regions, location.region)
    towns = _find_indices(gazetteer.towns, location.town)
    if location.country:
        towns = [town for town in towns if gazetteer.country_indices[town] in countries]
    # An unknown region, such as the abbreviation "TX", is ignored only within a known country.
    if regions or (location.region and not countries):
        towns = [town for town in towns if gazetteer.region_indices[town] in regions]
    # A borough's districts also carry its name.
    towns = towns[:1] + [town for town in towns[1:] if gazetteer.parent_indices[town] < 0]
    populations = gazetteer.populations[towns[:2]].tolist()
    if len(towns) == 1 or (towns and populations[0] > MIN_POPULATION_RATIO * populations[1]):
        town, parent = towns[0], int(gazetteer.parent_indices[towns[0]])
        region, country = int(gazetteer.region_indices[town]), int(gazetteer.country_indices[town])
        place = build_place(gazetteer, *((town, parent) if parent >= 0 else (-1, town)), region, country)
        return place._replace(district=None, other_names=(*place.names, *place.other_names))
    place = build_place(gazetteer, -1, -1, -1, countries[0]) if countries else Place()
    region_names = gazetteer.regions.get_all_names(regions[0]) if len(regions) == 1 else []
    return place._replace(other_names=(*place.other_names, *region_names))


def _find_countries(name_or_code: str) -> list[int]:
    gazetteer, code = load_gazetteer(), name_or_code.upper()
    if code in gazetteer.country_codes:
        return [gazetteer.country_codes.index(code)]
    return _find_indices(gazetteer.countries, name_or_code)


def _find_indices(table: NameTable, name: str) -> list[int]:
    return index_names(table).get(fold_text(name), []) if name else []


@cache
def index_names(table: NameTable) -> dict[str, list[int]]:
    """Map each folded name to the indices of its entries, in ascending order."""
    indices_by_name = defaultdict(list)
    for index in range(len(table)):
        for name in set(map(fold_text, table.get_all_names(index))):
            indices_by_name[name].append(index)
    return indices_by_name
