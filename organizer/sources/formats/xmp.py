"""XMP in sidecars and embedded in photos, as written by Lightroom, darktable, digiKam, Immich and others."""

import os
import re
from collections.abc import Iterator
from string import digits

from organizer.model.photos import StatedLocation
from organizer.sources import date_parsers, export_markers, value_parsers, visibility
from organizer.sources.file_index import FileIndex, get_extension, strip_extension
from organizer.sources.formats import rdf, xmp_edits, xmp_keywords, xmp_people, xmp_properties
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.formats.xmp_properties import XmpProperty, get_record_property
from organizer.sources.metadata import Flag, Metadata, SourceKind, validate_metadata
from organizer.sources.screenshots import SCREENSHOT_COMMENT
from organizer.sources.text import decode_optional_text

_EXIF, _TIFF, _PHOTOSHOP, _XMP = (XmpProperty(prefix, "").tag for prefix in ("exif", "tiff", "photoshop", "xmp"))
_RATING, _LABEL, _LABEL_COLOR = xmp_properties.RATING.tag, xmp_properties.LABEL.tag, xmp_properties.LABEL_COLOR.tag
_PLACEMENT, _ADOPTION, _REPEATED_FIELDS = (
    get_record_property(name).tag
    for name in (export_markers.PLACEMENT, export_markers.ADOPTION, export_markers.REPEATED_FIELDS)
)
_AUX, _EXIF_EX, _IPTC_EXTENSION = (XmpProperty(prefix, "").tag for prefix in ("aux", "exifEX", "Iptc4xmpExt"))
_ORIGINAL_DATES = tuple(field.tag for field in xmp_properties.ORIGINAL_DATES)
_DIGITIZED_DATES = (f"{_EXIF}DateTimeDigitized", f"{_XMP}CreateDate")
_LOCATION_PROPERTIES = tuple(field.tag for field in xmp_properties.LOCATION_LEVELS)
_LOCATION_ARRAYS = (f"{_IPTC_EXTENSION}LocationShown", f"{_IPTC_EXTENSION}LocationCreated")
_LOCATION_FIELDS = ("CountryName", "ProvinceState", "City", "Sublocation")
_ORIENTATIONS = {str(number): number for number in range(1, 9)}
_COLOR_CLASS = XmpProperty("photomechanic", "ColorClass").tag
_TRASH_COLOR_CLASS = "8"
_KEYWORD_LISTS = {xmp_properties.SUBJECT.tag, xmp_properties.HIERARCHICAL_SUBJECT.tag, xmp_properties.TAGS_LIST.tag}

# For each property, the flag that each lowercase value means. `visibility` recognizes the other reject marks.
_FLAGS: dict[str, dict[str, Flag]] = {
    xmp_properties.PICK.tag: {"1": "pick"},
    xmp_properties.GOOD.tag: {"true": "pick", "false": "reject"},
    xmp_properties.PICK_LABEL.tag: {"3": "pick"},
    XmpProperty("photomechanic", "Tagged").tag: {"true": "pick"},
    XmpProperty("MY", "flag").tag: {"true": "pick"},
}
_COLORS_BY_NUMBER = {
    xmp_properties.DIGIKAM_COLOR.tag: (
        *(None, "red", "orange", "yellow", "green"),
        *("blue", "purple", "grey", "black", "white"),
    ),
    xmp_properties.DARKTABLE_COLORS.tag: ("red", "yellow", "green", "blue", "purple"),
}
_DARKTABLE_DUPLICATE = re.compile(r"(.*)_\d\d+(\.\w+)\.xmp", re.IGNORECASE | re.DOTALL)


def read_embedded_packet(packet: bytes) -> Metadata | None:
    """Return the metadata of an embedded XMP `packet`; None if it is blank."""
    properties = parse_embedded_packet(packet)
    return None if properties is None else validate_metadata(_extract_metadata(SourceKind.EMBEDDED_XMP, properties))


def parse_embedded_packet(packet: bytes) -> rdf.Properties | None:
    """Return the properties of an embedded XMP `packet`; None if it is blank."""
    packet = packet.replace(b"\0", b"").strip()  # Some programs terminate values, or the packet, with NUL.
    if not (packet := packet.partition(rdf.PACKET_TRAILER.encode())[0]):
        return None
    try:
        return rdf.parse_properties(packet.decode())
    except UnicodeDecodeError:  # XMP requires UTF-8, but some programs copy a value in a legacy code page.
        return rdf.parse_properties(decode_optional_text(packet) or packet.decode(errors="replace"))


def parse_sidecar_text(text: str) -> rdf.Properties:
    """Return the properties of a sidecar, except the edits and copies that an export wrote, unless modified since."""
    properties = rdf.parse_properties(text)
    xmp_edits.remove_exported_edits(properties)
    if checksums := set(rdf.collect_texts(properties, _REPEATED_FIELDS)):
        for field in xmp_properties.REPEATED_FIELDS:
            occurrences = properties.pop(field.tag, ())
            if modified := [v for v in occurrences if field.format_checksum(rdf.list_texts(v)) not in checksums]:
                properties[field.tag] = modified
    return properties


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    properties = parse_sidecar_text(sidecar.text)
    extension = _get_text(properties, f"{_PHOTOSHOP}SidecarForExtension")
    if _is_for_other_file(sidecar, extension):
        return None
    metadata = _extract_metadata(SourceKind.XMP_SIDECAR, properties)
    exported_edits, unnamed_people = xmp_edits.read_exported_edits(properties)
    if exported_edits:
        metadata = metadata._replace(exported_edits=exported_edits, people=metadata.people + unnamed_people)
    if extension and f".{extension.lower()}" not in map(get_extension, sidecar.photo_paths):
        return metadata  # It describes a RAW file that is gone, so it does not override the image developed from that.
    return metadata._replace(
        orientation=_ORIENTATIONS.get(_get_text(properties, f"{_TIFF}Orientation") or ""),
        listed_keywords=xmp_keywords.read_listed_keywords(
            properties, xmp_keywords.Keywords(metadata.keywords, metadata.hierarchical)
        ),
        is_from_darktable=xmp_keywords.is_from_darktable(properties),
    )


def _find_darktable_duplicates(listing: FileIndex) -> Iterator[Link]:
    """Link IMG_01.jpg.xmp, in which darktable stores a second edit, to IMG.jpg."""
    for path in listing.get_unpaired_files(".xmp"):
        if match := _DARKTABLE_DUPLICATE.fullmatch(path):
            yield from ((photo, path) for photo in listing.find_photos(match[1] + match[2]))


def _is_for_other_file(sidecar: Sidecar, extension: str | None) -> bool:
    """Return whether `extension` selects an existing file of the same stem that is not among `sidecar.photos`."""
    if not extension or not extension.isalnum() or f".{extension.lower()}" in map(get_extension, sidecar.photo_paths):
        return False
    stem = os.path.join(sidecar.root, strip_extension(sidecar.path))
    return any(os.path.exists(f"{stem}.{variant}") for variant in (extension.lower(), extension.upper()))


def _extract_metadata(source: SourceKind, properties: rdf.Properties) -> Metadata:
    keywords, hierarchical = xmp_keywords.read_keywords(properties)
    if properties.keys() <= _KEYWORD_LISTS:  # As downloaders and taggers write; looking up the rest takes longer.
        return Metadata(source, keywords, hierarchical)
    latitude, longitude = (
        value_parsers.parse_degrees(_get_text(properties, f"{_EXIF}{name}"), _get_text(properties, f"{_EXIF}{name}Ref"))
        for name in ("GPSLatitude", "GPSLongitude")
    )
    visibility_fields = _select_visibility_fields(properties)
    return Metadata(
        source,
        keywords,
        hierarchical,
        title=_get_text(properties, xmp_properties.TITLE.tag),
        description=_get_text(properties, xmp_properties.DESCRIPTION.tag)
        or _get_text(properties, f"{_TIFF}ImageDescription"),
        taken=_get_date(properties, _ORIGINAL_DATES),
        digitized=_get_date(properties, _DIGITIZED_DATES),
        stars=value_parsers.parse_stars(_get_text(properties, _RATING)),
        flag=visibility.read_reject_flag(visibility_fields) or _get_flag(properties),
        colour_label=_get_color_label(properties),
        camera=value_parsers.format_camera(
            _get_text(properties, f"{_TIFF}Make"), _get_text(properties, f"{_TIFF}Model")
        ),
        position=value_parsers.validate_position(latitude, longitude),
        has_screenshot_marker=_get_text(properties, f"{_EXIF}UserComment") == SCREENSHOT_COMMENT or None,
        location=_get_location(properties),
        people=xmp_people.read_people(properties),
        exposure=value_parsers.create_exposure(
            _get_text(properties, f"{_EXIF}ExposureTime"),
            _get_text(properties, f"{_EXIF}FNumber"),
            _get_text(properties, f"{_EXIF}ISOSpeedRatings")
            or _get_text(properties, f"{_EXIF_EX}PhotographicSensitivity"),
            _get_text(properties, f"{_EXIF}FocalLength"),
        ),
        lens=_get_text(properties, f"{_EXIF_EX}LensModel") or _get_text(properties, f"{_AUX}Lens"),
        placed_under=rdf.collect_texts(properties, _PLACEMENT),
        adopted_under=rdf.collect_texts(properties, _ADOPTION),
        hidden_reason=visibility.read_hidden_reason(visibility_fields),
    )


def _get_date(properties: rdf.Properties, names: tuple[str, ...]) -> str | None:
    return value_parsers.coalesce(date_parsers.parse_date(_get_text(properties, n)) for n in names if n in properties)


def _get_location(properties: rdf.Properties) -> StatedLocation | None:
    """Return the location in the IPTC Core properties, or else the first one in the IPTC Extension's structures."""
    arrays = (array for name in _LOCATION_ARRAYS for array in properties.get(name, ()))
    structures = (rdf.get_fields(item) for array in arrays for item in rdf.list_items(array))
    return value_parsers.create_location(
        *(_get_text(properties, name) for name in _LOCATION_PROPERTIES)
    ) or value_parsers.coalesce(
        value_parsers.create_location(*(rdf.get_text(fields.get(name)) for name in _LOCATION_FIELDS))
        for fields in structures
    )


def _select_visibility_fields(properties: rdf.Properties) -> dict[str, str | None]:
    """Return the properties that can reject or hide a photo, as a record for `visibility`.

    XMP defines no property for most such states, so programs use their own namespace or the text of xmp:Label.
    """
    fields = {
        name.replace("}", ":"): _get_text(properties, name)
        for name in properties
        if visibility.normalize_field_name(name.rpartition("}")[2]) in visibility.FIELD_NAMES
    }
    label = _get_text(properties, _LABEL) or ""
    is_trashed = label.lower() == "trash" or _get_text(properties, _COLOR_CLASS) == _TRASH_COLOR_CLASS
    return fields | {"trashed" if is_trashed else label: "true"}


def _get_flag(properties: rdf.Properties) -> Flag | None:
    """Return the flag. If properties disagree, a reject wins, so that a gallery never publishes one."""
    flags = [meanings.get((_get_text(properties, name) or "").lower()) for name, meanings in _FLAGS.items()]
    flags.append(value_parsers.parse_reject_flag(_get_text(properties, _RATING)))
    return "reject" if "reject" in flags else value_parsers.coalesce(flags)


def _get_color_label(properties: rdf.Properties) -> str | None:
    """Return the color label. xmp:Label is free text in the user's language, so it has the lowest priority."""
    numbered_colors = (
        value_parsers.get_nested(colors, int(number))
        for name, colors in _COLORS_BY_NUMBER.items()
        if (number := _get_text(properties, name)) and number in tuple(digits)
    )
    color = (
        _get_text(properties, _LABEL_COLOR) or value_parsers.coalesce(numbered_colors) or _get_text(properties, _LABEL)
    )
    return value_parsers.parse_color_label(color)


def _get_text(properties: rdf.Properties, name: str) -> str | None:
    return value_parsers.coalesce(map(rdf.get_text, properties[name])) if name in properties else None


FORMAT = Format((".xmp",), _read_sidecar, _find_darktable_duplicates)
