"""The people that XMP names: MWG, ACDSee, Microsoft and IPTC regions, and IPTC's lists of persons."""

from collections.abc import Iterator

from organizer.model.photos import Person
from organizer.sources.formats import rdf
from organizer.sources.formats.xmp_properties import XmpProperty
from organizer.sources.value_parsers import parse_number

_CENTERED_REGIONS = (
    "{http://www.metadataworkinggroup.com/schemas/regions/}Regions",
    "{http://ns.acdsee.com/regions/}Regions",
)
_MICROSOFT_REGIONS = "{http://ns.microsoft.com/photo/1.2/}RegionInfo"
_IPTC_REGIONS, _IPTC_PERSONS, _IPTC_PERSON_DETAILS = (
    XmpProperty("Iptc4xmpExt", name).tag for name in ("ImageRegion", "PersonInImage", "PersonInImageWDetails")
)
STRUCTURED_PROPERTIES = (*_CENTERED_REGIONS, _MICROSOFT_REGIONS, _IPTC_REGIONS, _IPTC_PERSON_DETAILS)
_PROPERTY_NAMES = (*STRUCTURED_PROPERTIES, _IPTC_PERSONS)

Fields = dict[str, rdf.Element | str]


def read_people(properties: rdf.Properties) -> tuple[Person, ...]:
    """Return the named people, possibly repeated. Rectangles refer to the stored image, before its orientation."""
    return tuple(_iterate_people(properties)) if any(name in properties for name in _PROPERTY_NAMES) else ()


def _iterate_people(properties: rdf.Properties) -> Iterator[Person]:
    for structure in (structure for name in _CENTERED_REGIONS for structure in properties.get(name, ())):
        for region in _list_structures(rdf.get_fields(structure).get("RegionList")):
            if rdf.get_text(region.get("Type")) in ("Face", "Pet"):
                area = rdf.get_fields(region.get("Area", region.get("DLYArea")))
                rectangle = _parse_rectangle([rdf.get_text(area.get(key)) for key in "xywh"], is_centered=True)
                yield from (Person(name, rectangle) for name in rdf.list_texts(region.get("Name")))
    for structure in properties.get(_MICROSOFT_REGIONS, ()):
        for region in _list_structures(rdf.get_fields(structure).get("Regions")):
            rectangle = _parse_rectangle([*(rdf.get_text(region.get("Rectangle")) or "").split(",")])
            yield from (Person(name, rectangle) for name in rdf.list_texts(region.get("PersonDisplayName")))
    for region in (region for array in properties.get(_IPTC_REGIONS, ()) for region in _list_structures(array)):
        boundary = rdf.get_fields(region.get("RegionBoundary"))
        rectangle = _parse_rectangle([rdf.get_text(boundary.get(f"rb{key}")) for key in "XYWH"])
        names = rdf.list_texts(region.get("PersonInImage")) + _list_names(region.get("PersonInImageWDetails"))
        yield from (Person(name, rectangle) for name in names)
    yield from map(Person, rdf.collect_texts(properties, _IPTC_PERSONS))
    yield from (Person(name) for array in properties.get(_IPTC_PERSON_DETAILS, ()) for name in _list_names(array))


def _list_structures(array: rdf.Value) -> list[Fields]:
    return list(map(rdf.get_fields, rdf.list_items(array)))


def _list_names(details: rdf.Value) -> list[str]:
    return [name for person in _list_structures(details) if (name := rdf.get_text(person.get("PersonName")))]


def _parse_rectangle(texts: list[str | None], *, is_centered: bool = False) -> tuple[float, ...] | None:
    """Parse x, y, width and height, clipped to the image. Return None unless they are fractions of the image."""
    numbers = [number for number in map(parse_number, texts) if number is not None and abs(number) <= 1]
    if len(numbers) != 4:
        return None
    x, y, width, height = numbers
    if is_centered:
        x, y = x - width / 2, y - height / 2
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, 1), min(y + height, 1)
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None
