"""Lookup of a town that the user names."""

from difflib import get_close_matches
from itertools import islice

from organizer.errors import OrganizerError
from organizer.formatting import format_quoted
from organizer.geo.gazetteer import load_gazetteer
from organizer.geo.place_resolution import MIN_POPULATION_RATIO, index_names
from organizer.model.photo_edits import Town
from organizer.model.photos import StatedLocation
from organizer.model.text_folding import fold_text

_MAX_CANDIDATE_COUNT = 5
_MAX_NAME_LENGTH = 200


def find_town(text: str) -> Town:
    """Return the town `text`, in which a region, country or country code may follow the name after commas.

    Raise `OrganizerError` with the candidates if it is unknown or ambiguous.
    """
    text, gazetteer = " ".join(text[:_MAX_NAME_LENGTH].split()), load_gazetteer()
    parts = [fold_text(part.strip()) for part in text.split(",")]
    names = index_names(gazetteer.towns)
    # A name can contain a comma, as "Washington, D.C." does.
    namesakes = [(i, n) for n in range(len(parts), 0, -1) for i in names.get(", ".join(parts[:n]), ())]
    candidates: dict[str, int] = {}  # Namesakes in one region cannot be told apart, so the largest stands for them.
    for index, part_count in namesakes:
        if _list_qualifiers(index).issuperset(filter(None, parts[part_count:])):
            candidates.setdefault(_format_index(index), index)
    if text in candidates:
        return _build_town(candidates[text])
    populations = gazetteer.populations[(indices := sorted(candidates.values()))[:2]].tolist()
    if len(indices) == 1 or (indices and populations[0] > MIN_POPULATION_RATIO * populations[1]):
        return _build_town(indices[0])
    if indices:
        raise OrganizerError(f"{format_quoted(text)} could be {_format_choices(indices)}.")
    similar_names = get_close_matches(parts[0], [name for name in names if name[:1] == parts[0][:1]], 3, cutoff=0.75)
    indices = [index for index, _ in namesakes] or sorted(names[name][0] for name in similar_names)
    hint = f"did you mean {_format_choices(indices)}?" if indices else "give the nearest larger one."
    raise OrganizerError(f"{format_quoted(text)} is not a known town; {hint}")


def complete_town(prefix: str, limit: int) -> list[str]:
    """Return the full names of up to `limit` towns that have a name starting with `prefix`, largest first."""
    name_prefix, has_comma, rest = (fold_text(part.strip()) for part in prefix.partition(","))
    names = index_names(load_gazetteer().towns)
    keys = [name_prefix] if has_comma else [name for name in names if name.startswith(name_prefix)]
    qualifier_prefix = rest.partition(",")[0]
    indices = sorted({index for key in keys for index in names.get(key, ())})
    matches = (i for i in indices if any(name.startswith(qualifier_prefix) for name in _list_qualifiers(i)))
    return list(dict.fromkeys(map(_format_index, islice(matches, limit))))


def format_town(town: Town) -> str:
    """Return the full name, as in "Springfield, Illinois, United States"."""
    return ", ".join(dict.fromkeys(filter(None, reversed(town.location))))


def _format_index(index: int) -> str:
    return format_town(_build_town(index))


def _format_choices(indices: list[int]) -> str:
    choices = list(dict.fromkeys(format_quoted(_format_index(index)) for index in indices))
    if len(choices) > _MAX_CANDIDATE_COUNT + 1:
        choices[_MAX_CANDIDATE_COUNT:] = [f"one of {len(choices) - _MAX_CANDIDATE_COUNT} more"]
    return " or ".join(filter(None, (", ".join(choices[:-1]), choices[-1])))


def _build_town(index: int) -> Town:
    gazetteer = load_gazetteer()
    name, parent = gazetteer.towns[index], int(gazetteer.parent_indices[index])
    latitude, longitude = (round(degrees, 3) for degrees in gazetteer.positions[index].tolist())
    country, region = gazetteer.country_indices[index], gazetteer.region_indices[index]
    levels = (gazetteer.towns[parent], name) if parent >= 0 else (name, "")
    return Town((latitude, longitude), StatedLocation(gazetteer.countries[country], gazetteer.regions[region], *levels))


def _list_qualifiers(index: int) -> set[str]:
    """Return the folded names of all that contains the town `index`."""
    gazetteer = load_gazetteer()
    parent, country = int(gazetteer.parent_indices[index]), gazetteer.country_indices[index]
    names = [
        *(gazetteer.towns.get_all_names(parent) if parent >= 0 else ()),
        *gazetteer.regions.get_all_names(gazetteer.region_indices[index]),
        *gazetteer.countries.get_all_names(country),
        gazetteer.country_codes[country],
    ]
    return {part.strip() for name in names for part in fold_text(name).split(",")}
