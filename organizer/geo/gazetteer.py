"""The bundled table of towns, regions and countries. `resources/geo/README.md` describes its sources."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.runtime.app_directories import get_resource_path

TOWN_UNITS_PER_DEGREE = 1000
MIN_POPULATION = 1000  # Includes villages, so that Positano is not reported as the larger Gragnano nearby.
_POPULATION_PER_SQUARE_KM = 5000


class NameTable:
    """The names of a list of entries. `table[index]` is the display name, which is empty for an unknown region."""

    def __init__(self, encoded_lines: NDArray[np.uint8]) -> None:
        # A string per town would take several times the memory.
        self._data = encoded_lines.tobytes()
        line_ends = np.flatnonzero(encoded_lines == ord("\n"))
        self._starts = np.concatenate([[0], line_ends + 1, [len(self._data) + 1]]).astype(np.int32).data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return self.get_all_names(index)[0]

    def get_all_names(self, index: int) -> list[str]:
        """Return the display name, followed by the other English and local names."""
        index = range(len(self))[index]
        return self._data[self._starts[index] : self._starts[index + 1] - 1].decode().split("\t")


class Gazetteer(NamedTuple):
    """The arrays have one row per town, in descending order of population. A district counts as a town."""

    towns: NameTable
    regions: NameTable
    countries: NameTable
    country_codes: list[str]  # ISO 3166-1 alpha-2, parallel to `countries`.
    time_zones: list[str]  # IANA names.
    positions: NDArray[np.float32]  # Latitude and longitude in degrees.
    populations: NDArray[np.int32]
    parent_indices: NDArray[np.int32]  # The town that contains this district or suburb, or -1.
    region_indices: NDArray[np.int16]
    country_indices: NDArray[np.int16]
    time_zone_indices: NDArray[np.int16]
    time_zone_country_indices: NDArray[np.int16]  # One row per entry of `time_zones`.


@cache
def load_gazetteer() -> Gazetteer:
    with np.load(get_resource_path("geo", "gazetteer.npz")) as archive:
        fields = dict(archive)
    fields |= {name: NameTable(fields[name]) for name in ("towns", "regions", "countries")}
    fields |= {name: fields[name].tolist() for name in ("country_codes", "time_zones")}
    fields["positions"] = (fields["positions"].T / TOWN_UNITS_PER_DEGREE).astype(np.float32)
    return Gazetteer(**fields)


def estimate_radii(populations: NDArray[np.int32]) -> NDArray[np.float64]:
    """Return each town's radius in km. The gazetteer has no outlines, so a town is a disk of constant density."""
    return np.asarray(np.sqrt(np.maximum(populations, MIN_POPULATION) / (np.pi * _POPULATION_PER_SQUARE_KM)))
