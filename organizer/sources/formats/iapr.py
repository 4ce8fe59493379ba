"""The IAPR TC-12 collection: `images/NN/ID.jpg` is described by `annotations_complete_eng/NN/ID.eng`."""

import html
import re
from collections.abc import Iterator

from organizer.errors import OrganizerError
from organizer.sources import date_parsers
from organizer.sources.file_index import FileIndex
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind

_ANNOTATION = re.compile(r"(|.*/)annotations[^/]*/(.+)\.eng", re.IGNORECASE | re.DOTALL)
_FIELD = re.compile(r"<([A-Z]+)>([^<]*)</\1>")  # The files look like XML, but are not always well-formed.


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    for path in file_index.get_unpaired_files(".eng"):
        if match := _ANNOTATION.fullmatch(path):
            yield from ((photo, path) for photo in file_index.find_photos(f"{match[1]}images/{match[2]}"))


def _read_sidecar(sidecar: Sidecar) -> Metadata:
    fields = {name: html.unescape(text).strip() for name, text in _FIELD.findall(sidecar.text)}
    if not fields:
        raise OrganizerError("It has none of the fields of an IAPR TC-12 annotation.")
    return Metadata(
        SourceKind.IAPR,
        title=fields.get("TITLE"),
        description=fields.get("DESCRIPTION"),
        taken=date_parsers.parse_english_date(fields.get("DATE", "")),
    )


FORMAT = Format((".eng",), _read_sidecar, _find_links)
