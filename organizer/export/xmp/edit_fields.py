"""The XMP properties in which other programs expect ratings, dates, towns and people."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from organizer.model.dates import PhotoDate
from organizer.model.photo_edits import EditField, Town, encode_edit_value
from organizer.model.photos import Photo
from organizer.sources.formats import xmp_properties as fields
from organizer.sources.formats.xmp_properties import XmpProperty

PEOPLE_KEYWORD = "People"  # The first level of a name's keyword path, as in digiKam.

# The texts of PICK and GOOD, which Lightroom reads, and of digiKam's PICK_LABEL.
_FLAG_TEXTS = {"pick": ("1", "True", "3"), "reject": ("-1", "False", "1"), "none": ("0", "", "0")}


class EditTarget(NamedTuple):
    """The target of one `EditRecord`."""

    values: Mapping[str, Any]
    texts: Mapping[XmpProperty, str] = {}  # "" clears a property, if it is present.
    present_names: tuple[str, ...] = ()
    removed_names: tuple[str, ...] = ()


def list_edit_targets(photo: Photo, edits: Mapping[EditField, Any]) -> Iterator[EditTarget]:
    """Yield the targets for the `edits` of `photo`, to which they have been applied."""

    def encode_values(*names: EditField) -> dict[str, Any]:
        return {name: encode_edit_value(edits[name]) for name in names if name in edits}

    if values := encode_values("stars", "flag"):
        # darktable and Bridge know a reject only as the rating -1.
        texts = {fields.RATING: "-1" if photo.flag == "reject" else str(photo.stars)}
        if "flag" in edits:
            texts |= zip((fields.PICK, fields.GOOD, fields.PICK_LABEL), _FLAG_TEXTS[edits["flag"]], strict=True)
        yield EditTarget(values, texts)
    if "date" in edits:
        yield EditTarget(encode_values("date"), dict.fromkeys(fields.ORIGINAL_DATES, _format_date(edits["date"])))
    if "town" in edits:
        yield EditTarget(encode_values("town"), _format_town(edits["town"]))
    if "people" in edits:
        names = tuple(person.name for person in photo.people)
        yield EditTarget(encode_values("people"), {}, names, edits["people"].removed)


def _format_date(date: PhotoDate) -> str:
    text = date.start if date.precision == "minute" else date.text
    if date.utc_offset_minutes is None or not date.has_time:
        return text
    return "{}{}{:02}:{:02}".format(text, "+-"[date.utc_offset_minutes < 0], *divmod(abs(date.utc_offset_minutes), 60))


def _format_town(town: Town) -> dict[XmpProperty, str]:
    latitude, longitude = town.position
    coordinates = (_format_degrees(latitude, "NS"), _format_degrees(longitude, "EW"))
    return dict.fromkeys(fields.LOCATION_QUALIFIERS, "") | dict(
        zip((*fields.COORDINATES, *fields.LOCATION_LEVELS), (*coordinates, *town.location), strict=True)
    )


def _format_degrees(degrees: float, hemispheres: str) -> str:
    """Format `degrees` in XMP's notation, as in 41,53.520000N."""
    whole_degrees, minutes = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole_degrees:.0f},{minutes:.6f}{hemispheres[degrees < 0]}"
