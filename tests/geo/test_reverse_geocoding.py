import numpy as np
import pytest

from organizer.geo.gazetteer import load_gazetteer
from organizer.geo.reverse_geocoding import reverse_geocode
from organizer.geo.time_zones import find_time_zone_indices, find_time_zones

# Each position with its expected town and country.
LANDMARKS = {
    "the Eiffel Tower": ((48.858, 2.294), "Paris", "France"),
    "the Brooklyn Bridge": ((40.706, -73.997), "New York City", "United States"),
    "the Colosseum": ((41.890, 12.492), "Rome", "Italy"),
    "the Opera House": ((-33.857, 151.215), "Sydney", "Australia"),
    "Copacabana": ((-22.971, -43.182), "Rio de Janeiro", "Brazil"),
    "a village beside a town": ((40.628, 14.485), "Positano", "Italy"),
    "a mountain above a village": ((45.983, 7.785), "Zermatt", "Switzerland"),
    "a river bank opposite Detroit": ((42.318, -83.038), "Windsor", "Canada"),
    "a river bank opposite Windsor": ((42.329, -83.041), "Detroit", "United States"),
    "a river bank opposite Strasbourg": ((48.573, 7.810), "Kehl", "Germany"),
    "a street next to Ciudad Juárez": ((31.758, -106.487), "El Paso", "United States"),
    "an enclave": ((41.9022, 12.4539), "Vatican City", "Vatican"),
    "a time zone of two countries": ((21.03, 105.85), "Hanoi", "Vietnam"),
    "a desert": ((23, 10), None, "Algeria"),
}
LOCAL_NAMES = {
    (48.137, 11.575): {"Munich", "München", "Bavaria", "Bayern", "Germany", "Deutschland"},
    (50.94, 6.96): {"Cologne", "Köln"},
    (39.916, 116.39): {"Beijing", "北京", "China", "中国"},
    (37.975, 23.73): {"Athens", "Αθήνα", "Greece", "Ελλάδα"},
    (40.671, -73.98): {"Park Slope", "Brooklyn", "New York", "USA"},
}


@pytest.fixture(scope="module")
def places():
    positions = [*(position for position, _, _ in LANDMARKS.values()), *LOCAL_NAMES]
    distinct_places, indices = reverse_geocode(np.float32(positions))
    assert indices.min() >= 0
    return {position: distinct_places[index] for position, index in zip(positions, indices, strict=True)}


@pytest.mark.parametrize("landmark", LANDMARKS)
def test_reverse_geocode_landmark_returns_town_and_country(places, landmark):
    position, expected_town, expected_country = LANDMARKS[landmark]
    assert (places[position].town, places[position].country) == (expected_town, expected_country)


@pytest.mark.parametrize(
    ("position", "expected_names"),
    [
        ((63.07, -151.0), ["Alaska", "United States"]),
        ((36.2, -112.4), ["Arizona", "United States"]),
        ((67.3, 17.7), ["Norrbotten", "Sweden"]),  # The nearest towns are in Norway.
        ((44.46, -110.83), ["United States"]),  # In Wyoming, but the nearest towns are in Montana and Idaho.
    ],
)
def test_reverse_geocode_remote_position_returns_unambiguous_region(position, expected_names):
    ((place,), _) = reverse_geocode(np.float32([position]))
    assert place.names == expected_names


@pytest.mark.parametrize("position", LOCAL_NAMES)
def test_reverse_geocode_returns_english_and_local_names(places, position):
    assert LOCAL_NAMES[position] <= {*places[position].names, *places[position].other_names}


@pytest.mark.parametrize("position", [(np.nan, np.nan), (0, 0), (-90, 180)])
def test_reverse_geocode_without_position_on_land_returns_no_place(position):
    distinct_places, indices = reverse_geocode(np.float32([position]))
    assert (distinct_places, indices.tolist()) == ([], [-1])


@pytest.mark.parametrize(
    ("position", "expected_zone"),
    [
        ((42.318, -83.038), "America/Toronto"),
        ((42.329, -83.041), "America/Detroit"),
        ((-16.8, -179.97), "Pacific/Fiji"),
        ((-29.3, 27.6), "Africa/Maseru"),  # A hole in the outline of Africa/Johannesburg.
        ((30, -40), None),
    ],
)
def test_find_time_zone_returns_iana_name(position, expected_zone):
    assert find_time_zones([position]) == [expected_zone]


def test_time_zone_outlines_agree_with_countries_of_towns():
    gazetteer = load_gazetteer()
    towns = np.random.default_rng(0).choice(len(gazetteer.towns), 10_000)
    countries = gazetteer.time_zone_country_indices[find_time_zone_indices(gazetteer.positions[towns])]
    assert (countries == gazetteer.country_indices[towns]).mean() > 0.99
