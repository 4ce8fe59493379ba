"""The XMP properties that both scans and exports use."""

from collections.abc import Iterable
from typing import Literal, NamedTuple
from zlib import crc32

from organizer.sources import export_markers

NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "MY": "http://ns.mylollc.com/MyloEdit/",
    "organizer": export_markers.NAMESPACE,
    "photomechanic": "http://ns.camerabits.com/photomechanic/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
}


class XmpProperty(NamedTuple):
    """A top-level XMP property. `prefix` is a key of `NAMESPACES`; `array_type` is None for a simple value."""

    prefix: str
    name: str
    array_type: Literal["Alt", "Bag", "Seq"] | None = None

    @property
    def tag(self) -> str:
        """The name in Clark notation: "{namespace}name"."""
        return f"{{{NAMESPACES[self.prefix]}}}{self.name}"

    def format_checksum(self, texts: Iterable[str]) -> str:
        """Return the `RepeatedFields` item for the value `texts`. Differences in whitespace do not change it."""
        return f"{self.name}={crc32(' '.join(' '.join(texts).split()).encode()):08x}"


SUBJECT = XmpProperty("dc", "subject", "Bag")
HIERARCHICAL_SUBJECT = XmpProperty("lr", "hierarchicalSubject", "Bag")
TAGS_LIST = XmpProperty("digiKam", "TagsList", "Seq")

RATING = XmpProperty("xmp", "Rating")
LABEL = XmpProperty("xmp", "Label")
LABEL_COLOR = XmpProperty("photoshop", "LabelColor")
DIGIKAM_COLOR = XmpProperty("digiKam", "ColorLabel")
DARKTABLE_COLORS = XmpProperty("darktable", "colorlabels", "Seq")
PICK = XmpProperty("xmpDM", "pick")
GOOD = XmpProperty("xmpDM", "good")
PICK_LABEL = XmpProperty("digiKam", "PickLabel")
TITLE = XmpProperty("dc", "title", "Alt")
DESCRIPTION = XmpProperty("dc", "description", "Alt")
CREATOR = XmpProperty("dc", "creator", "Seq")
RIGHTS = XmpProperty("dc", "rights", "Alt")
PUBLISHER = XmpProperty("dc", "publisher", "Bag")
PERSON_IN_IMAGE = XmpProperty("Iptc4xmpExt", "PersonInImage", "Bag")
ORIGINAL_DATES = (XmpProperty("exif", "DateTimeOriginal"), XmpProperty("photoshop", "DateCreated"))
COORDINATES = (XmpProperty("exif", "GPSLatitude"), XmpProperty("exif", "GPSLongitude"))
LOCATION_LEVELS = (  # In the order of `StatedLocation`.
    *(XmpProperty("photoshop", name) for name in ("Country", "State", "City")),
    XmpProperty("Iptc4xmpCore", "Location"),
)
LOCATION_QUALIFIERS = (  # They would contradict another location.
    *(XmpProperty("exif", name) for name in ("GPSLatitudeRef", "GPSLongitudeRef")),
    XmpProperty("Iptc4xmpCore", "CountryCode"),
)

# An export of the user's edits changes only these, apart from the names in face regions.
EDITED_PROPERTIES = (
    *(RATING, PICK, GOOD, PICK_LABEL, *ORIGINAL_DATES, *COORDINATES, *LOCATION_LEVELS, *LOCATION_QUALIFIERS),
    *(PERSON_IN_IMAGE, SUBJECT, HIERARCHICAL_SUBJECT, TAGS_LIST),
)

# darktable ignores the embedded value of such a field once a sidecar exists, so a generated sidecar repeats it.
REPEATED_FIELDS = (
    *(RATING, PICK, GOOD, PICK_LABEL, LABEL, LABEL_COLOR, DIGIKAM_COLOR, DARKTABLE_COLORS),
    *(TITLE, DESCRIPTION, CREATOR, RIGHTS, PUBLISHER),
    XmpProperty("acdsee", "notes"),
    XmpProperty("darktable", "version_name"),
)


def get_record_property(name: str) -> XmpProperty:
    """Return the property `name` of the export's own namespace."""
    return XmpProperty(
        "organizer", name, "Seq" if name in (export_markers.PLACEMENT, export_markers.ADOPTION) else "Bag"
    )
