import numpy as np
import pytest

from organizer.geo.place_resolution import get_standard_names, resolve_places
from organizer.model.photos import StatedLocation

NO_POSITION = (np.nan, np.nan)
MUNICH = (48.137, 11.575)


def resolve_place(position, **fields):
    places, (index,) = resolve_places(np.float32([position]), [StatedLocation(**fields)])
    return places[index]


@pytest.mark.parametrize(
    ("fields", "expected_names"),
    [
        ({"town": "münchen"}, ["münchen", "Bavaria", "Germany"]),
        ({"town": "Paris"}, ["Paris", "Île-de-France", "France"]),
        ({"town": "Paris", "region": "Texas"}, ["Paris", "Texas", "United States"]),
        ({"town": "Paris", "region": "TX"}, ["Paris", "TX"]),
        ({"town": "Brooklyn", "country": "USA"}, ["Brooklyn", "New York", "USA"]),
        ({"town": "Springfield"}, ["Springfield"]),
        ({"town": "Rome", "country": "Atlantis"}, ["Rome", "Atlantis"]),
        ({"district": "Our garden"}, ["Our garden"]),
    ],
)
def test_resolve_places_without_position_completes_unambiguous_location(fields, expected_names):
    assert resolve_place(NO_POSITION, **fields).names == expected_names


@pytest.mark.parametrize(
    ("position", "fields", "expected_names"),
    [
        (NO_POSITION, {"town": "München"}, {"Munich", "Bayern", "Deutschland"}),
        (NO_POSITION, {"region": "Bayern", "country": "DE"}, {"Bavaria", "Germany"}),
        (MUNICH, {"town": "Minga"}, {"Munich", "München"}),
    ],
)
def test_resolve_places_keeps_gazetteer_names_for_search(position, fields, expected_names):
    assert expected_names <= set(resolve_place(position, **fields).other_names)


def test_resolve_places_location_fields_override_position():
    assert resolve_place(MUNICH, district="Rathaus", town="Minga").names == ["Rathaus", "Minga", "Bavaria", "Germany"]


def test_resolve_places_equal_places_share_index():
    _, indices = resolve_places(np.float32([MUNICH, NO_POSITION, MUNICH]), [None] * 3)
    assert indices.tolist() == [0, -1, 0]


def test_get_standard_names_gives_one_path_for_every_language():
    positions = np.float32([MUNICH, MUNICH, NO_POSITION])
    stated = StatedLocation("Deutschland", "Bayern", "München")
    places, _ = resolve_places(positions, [None, stated, stated])
    assert set(map(get_standard_names, places)) == {("Germany", "Bavaria", "Munich")}
