"""The metadata that one source provides for one photo."""

from enum import StrEnum
from typing import Literal, NamedTuple

from organizer.model.dates import DIRECTORY_NAME_SOURCE, FILE_NAME_SOURCE
from organizer.model.photos import Exposure, HiddenReason, Person, StatedLocation
from organizer.sources.limits import check_tags

Flag = Literal["pick", "reject"]


class SourceKind(StrEnum):
    """A metadata source. The value is its display name in `Photo.origins`; a table has its file name instead."""

    EMBEDDED_XMP = "Embedded XMP"
    EMBEDDED_IPTC = "Embedded IPTC"
    EXIF = "Windows keywords"  # The only keywords that EXIF has.
    PNG_TEXT = "PNG text"
    VIDEO = "Video metadata"
    XMP_SIDECAR = "XMP sidecar"
    JSON_SIDECAR = "JSON sidecar"
    TEXT_SIDECAR = "Text sidecar"
    EXIFTOOL = "ExifTool JSON"
    FLICKR = "Flickr"
    GALLERY_DL = "gallery-dl"
    INSTAGRAM = "Instagram"
    TAKEOUT = "Google Takeout"
    TAKEOUT_ALBUM = "Google Photos album"
    ICLOUD_ALBUM = "iCloud album"
    PEOPLE = "People"  # The names in face regions and lists of persons, from any source.
    TAGSPACES = "TagSpaces"
    FILE_NAME = FILE_NAME_SOURCE
    DIRECTORY_NAME = DIRECTORY_NAME_SOURCE
    IAPR = "IAPR TC-12"
    MIRFLICKR = "MIRFLICKR"
    NUS_WIDE = "NUS-WIDE"


class Metadata(NamedTuple):
    """The fields correspond to those of `Photo`; None means absent. Text is normalized when sources are merged."""

    source: str  # A `SourceKind`, or the file name of a table.
    keywords: tuple[str, ...] = ()
    hierarchical: tuple[str, ...] = ()
    title: str | None = None
    description: str | None = None
    # Four dates in descending priority, in the notation of `date_parsers`.
    taken: str | None = None
    digitized: str | None = None
    container_time: str | None = None
    upload_time: str | None = None
    stars: int | None = None
    flag: Flag | None = None
    colour_label: str | None = None
    camera: str | None = None
    position: tuple[float, float] | None = None
    location: StatedLocation | None = None
    people: tuple[Person, ...] = ()  # Rectangles refer to the stored image, before its orientation.
    exposure: Exposure | None = None
    lens: str | None = None
    orientation: int | None = None  # Of a sidecar; replaces the file's own.
    # Of a sidecar whose keyword list replaces the file's: all its keywords and paths, including those of an export.
    listed_keywords: frozenset[str] | None = None
    is_from_darktable: bool = False  # Its list cannot replace the keywords that darktable does not import.
    placed_under: tuple[str, ...] = ()
    adopted_under: tuple[str, ...] = ()
    exported_edits: tuple[str, ...] | None = None
    hidden_reason: HiddenReason | None = None
    may_be_caption: bool = False  # The keywords were inferred from plain text.
    content_id: str | None = None  # Apple's identifier, shared by the image and the video of a Live Photo.
    album: str | None = None  # The name of an album of a Google Takeout or an iCloud export.
    has_screenshot_marker: bool | None = None
    # Read only so that a new XMP sidecar can repeat them.
    creator: str | None = None
    rights: str | None = None
    publisher: str | None = None
    comment: str | None = None


def validate_metadata(metadata: Metadata) -> Metadata:
    """Return `metadata`. Raise OrganizerError if its tags exceed MAX_TAGS or MAX_TAG_LENGTH."""
    names = tuple(person.name for person in metadata.people) if metadata.people else ()
    for tags in filter(
        None, (metadata.keywords, metadata.hierarchical, metadata.placed_under, metadata.adopted_under, names)
    ):
        check_tags(tags)
    return metadata
