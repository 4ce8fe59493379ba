"""The records of the user's edits that an export wrote to a sidecar. docs/export-xmp.md defines them.

A scan reads the sidecar as it was without them, so that undoing an edit shows the file's value again.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from organizer.model.dates import PhotoDate
from organizer.model.photos import Person
from organizer.sources import date_parsers, export_markers, value_parsers
from organizer.sources.formats import rdf
from organizer.sources.formats.xmp_properties import (
    COORDINATES,
    EDITED_PROPERTIES,
    ORIGINAL_DATES,
    XmpProperty,
    get_record_property,
)

EDITS = get_record_property(export_markers.EDITS)

_PROPERTIES_BY_NAME = {f"{field.prefix}:{field.name}": field for field in EDITED_PROPERTIES}


class PropertyChange(NamedTuple):
    """The texts that an export added to one property, and those that it removed or overwrote."""

    added: Sequence[str]
    removed: Sequence[str]


class UnnamedRegion(NamedTuple):
    key: str  # The region's coordinates, which identify it even if another program reorders the regions.
    person: Person


class EditRecord(NamedTuple):
    """Edits that share properties, such as stars and a reject, with the changes that wrote them."""

    values: Mapping[str, Any]  # The JSON form of each edit, by `EditField`.
    changes: Mapping[XmpProperty, PropertyChange]
    regions: Sequence[UnnamedRegion] = ()

    def format_json(self) -> str:
        changes = {f"{field.prefix}:{field.name}": change for field, change in self.changes.items()}
        return json.dumps({"values": self.values, "changes": changes, "regions": self.regions}, ensure_ascii=False)


def list_intact_records(texts: Iterable[str], read_texts: Callable[[XmpProperty], Sequence[str]]) -> list[EditRecord]:
    """Parse the records `texts`. Omit one whose values another program has changed: they are now the file's own."""
    return [
        record
        for record in _parse_records(texts)
        if all(
            _normalize_texts(field, change.added) <= _normalize_texts(field, read_texts(field))
            for field, change in record.changes.items()
        )
    ]


def _normalize_texts(field: XmpProperty, texts: Iterable[str]) -> set[object]:
    """Return comparable forms of `texts`: darktable rewrites dates and coordinates in its own notation."""
    if field in ORIGINAL_DATES:
        return {PhotoDate(date_parsers.split_zone(date_parsers.parse_date(t) or t)[0], "").start for t in texts}
    if field in COORDINATES:
        return {round(value_parsers.parse_degrees(text) or 0, 5) for text in texts}
    return set(texts)


def remove_exported_edits(properties: rdf.Properties) -> None:
    """Revert the intact records in `properties`, and drop the other records."""
    if EDITS.tag not in properties:
        return
    read_texts = partial(_read_texts, properties)
    records = list_intact_records(read_texts(EDITS), read_texts)
    for record in records:
        for field, (added, removed) in record.changes.items():
            kept = [text for text in read_texts(field) if text not in added] if field.array_type else []
            properties[field.tag] = [*kept, *removed]
            if not properties[field.tag]:
                del properties[field.tag]
    properties[EDITS.tag] = [record.format_json() for record in records]


def read_exported_edits(properties: rdf.Properties) -> tuple[tuple[str, ...], tuple[Person, ...]]:
    """Return `Photo.exported_edits` and the people of the unnamed regions, after `remove_exported_edits`."""
    if EDITS.tag not in properties:
        return (), ()
    records = list(_parse_records(_read_texts(properties, EDITS)))
    people = tuple(region.person for record in records for region in record.regions)
    return tuple(json.dumps(item) for record in records for item in record.values.items()), people


def _read_texts(properties: rdf.Properties, field: XmpProperty) -> tuple[str, ...]:
    return rdf.collect_texts(properties, field.tag)


def _parse_records(texts: Iterable[str]) -> Iterator[EditRecord]:
    for text in texts:
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):  # A damaged record is ignored.
            document = json.loads(text)
            changes = {
                _PROPERTIES_BY_NAME[name]: PropertyChange._make(list(map(str, group)) for group in change)
                for name, change in document["changes"].items()
            }
            regions = [
                UnnamedRegion(str(key), Person(str(name), _parse_rectangle(rectangle)))
                for key, (name, rectangle) in document["regions"]
            ]
            yield EditRecord(dict(document["values"]), changes, regions)


def _parse_rectangle(numbers: Any) -> tuple[float, ...] | None:
    if numbers is None:
        return None
    left, top, width, height = map(float, numbers)
    return left, top, width, height
