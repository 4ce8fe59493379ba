"""Extension of a taxonomy by the towns and regions of the gazetteer that a library's tags name."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from organizer.geo.gazetteer import load_gazetteer
from organizer.taxonomy.concepts import NO_CONCEPT, Concept
from organizer.taxonomy.graph import Taxonomy, normalize_term

_MIN_POPULATION = 15_000  # The names of smaller towns are more often ordinary words than places.
_MIN_NAME_LENGTH = 3


def add_towns(taxonomy: Taxonomy, tag_names: Sequence[str]) -> None:
    """Add each of `tag_names` that is a town or a region, as country > region > town.

    Any word may be some town's name, so these senses need context: another tag must point to the same country.
    """
    senses_by_name = {name: taxonomy.find_senses(name) for name in tag_names}
    place_names = {
        n for n, senses in senses_by_name.items() if any(taxonomy.concepts[s.concept].is_place for s in senses)
    }
    if not place_names:
        return
    gazetteer = load_gazetteer()
    for name, senses in senses_by_name.items():
        if senses and name not in place_names:
            continue  # "Sunset" is a subject, whatever towns have that name.
        for town, is_region in _index_names().get(normalize_term(name), ()):
            country_names = gazetteer.countries.get_all_names(gazetteer.country_indices[town])
            if (country := _find_place(taxonomy, country_names)) != NO_CONCEPT:
                region = _add_place(taxonomy, gazetteer.regions.get_all_names(gazetteer.region_indices[town]), country)
                if not is_region and (not senses or _find_place(taxonomy, [name], country) != NO_CONCEPT):
                    _add_place(taxonomy, gazetteer.towns.get_all_names(town), country, region)


def _find_place(taxonomy: Taxonomy, names: Sequence[str], country: int | None = None) -> int:
    """Return the place with one of `names` in or equal to `country`; without that, the country with such a name."""
    for concept in (sense.concept for name in names for sense in taxonomy.find_senses(name)):
        path = taxonomy.get_path(concept)
        if taxonomy.concepts[concept].is_place and (len(path) == 2 if country is None else country in path):
            return concept
    return NO_CONCEPT


def _add_place(taxonomy: Taxonomy, names: Sequence[str], country: int, region: int | None = None) -> int:
    """Return the place of `country` that has one of `names`, adding it if it is missing, or moving it into `region`."""
    parent = country if region is None else region
    concept = _find_place(taxonomy, names, country)
    if concept == NO_CONCEPT:
        terms = tuple(f"{name}?" for name in names if not taxonomy.is_subject(name))
        return taxonomy.add_concept(Concept(names[0], parent, terms, is_place=True)) if names[0] else parent
    if taxonomy.concepts[concept].parent == country and concept not in taxonomy.get_path(parent):
        taxonomy.concepts[concept] = taxonomy.concepts[concept]._replace(parent=parent)
    return concept


@cache
def _index_names() -> dict[str, list[tuple[int, bool]]]:
    """Map each normalized name to (town index, whether the name is that of the town's region), largest town first."""
    gazetteer = load_gazetteer()
    town_count = np.count_nonzero(gazetteer.populations >= _MIN_POPULATION)
    regions, first_towns = np.unique(gazetteer.region_indices[:town_count], return_index=True)
    entries = [(gazetteer.towns.get_all_names(town), town, False) for town in range(town_count)]
    entries += [
        (gazetteer.regions.get_all_names(r), t, True) for r, t in zip(regions, first_towns.tolist(), strict=True)
    ]
    index: dict[str, list[tuple[int, bool]]] = {}
    for names, town, is_region in entries:
        for key in set(map(normalize_term, names)):
            if len(key) >= _MIN_NAME_LENGTH:
                index.setdefault(key, []).append((town, is_region))
    return index
