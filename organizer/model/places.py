"""Named locations."""

from typing import NamedTuple


class Place(NamedTuple):
    """The location of a photo. An unknown level is None."""

    district: str | None = None
    town: str | None = None
    region: str | None = None
    country: str | None = None
    other_names: tuple[str, ...] = ()  # Further names of all levels, for search: "München", "Bayern", "Deutschland".

    @property
    def names(self) -> list[str]:
        """The distinct known levels, from district to country."""
        return list(dict.fromkeys(filter(None, (self.district, self.town, self.region, self.country))))
