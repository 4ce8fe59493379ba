"""Google Takeout. It has no keywords, so the names of albums are used as keywords."""

import re
from collections.abc import Iterable, Iterator

from organizer.model.photos import Person
from organizer.sources import date_parsers, value_parsers, visibility
from organizer.sources.file_index import FileIndex, get_directory_prefix, get_file_name
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.formats.takeout_names import find_sidecars
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata
from organizer.sources.text import normalize_name
from organizer.sources.value_parsers import get_nested

_IDENTIFYING_FIELDS = ("photoTakenTime", "geoDataExif", "googlePhotosOrigin", "imageViews")
_ALBUM_FILE = re.compile(
    r"(m[eé]ta(dat|dad|dan|don|veri)\w*|метадан\w+|メタデータ|元数据|中繼資料|메타데이터)(\(\d+\))?\.json"
)
_ALBUM_FIELDS = frozenset({"title", "description", "access", "date", "location", "geoData", "enrichments"})
_UNNAMED_ALBUM = re.compile(r"Photos from \d{4}|Untitled(\(\d+\))?")
_NUMERIC_TITLE = re.compile(r"[\d\s#-]*")  # Names an album, but is useless as a keyword.


def infer_album(copy_path: str, rows: Iterable[Metadata]) -> Iterator[Metadata]:
    """Yield the album that the directory of `copy_path` names, unless one of the copy's `rows` has its title."""
    name = get_file_name(get_directory_prefix(copy_path)[:-1])
    if not any(row.album for row in rows) and not _UNNAMED_ALBUM.fullmatch(name):
        yield Metadata(SourceKind.TAKEOUT_ALBUM, album=name)


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    yield from find_sidecars(file_index)
    for path in file_index.get_unpaired_files(".json"):
        if _ALBUM_FILE.fullmatch(normalize_name(get_file_name(path))):
            yield from _link_album(file_index, path)


def _link_album(file_index: FileIndex, path: str) -> Iterator[Link]:
    with file_index.report_errors(path):
        sidecar = Sidecar(file_index.root, path)
        if not re.match(r'\s*{\s*"(title|albumData|access|date|description)"', sidecar.head):  # It may be a huge table.
            return
        album = get_nested(sidecar.json, "albumData") or sidecar.json
        title = value_parsers.parse_text(get_nested(album, "title"))
        if title and ("access" in album or album.keys() <= _ALBUM_FIELDS) and not _UNNAMED_ALBUM.fullmatch(title):
            keywords = () if _NUMERIC_TITLE.fullmatch(title) else (title,)
            metadata = validate_metadata(Metadata(SourceKind.TAKEOUT_ALBUM, keywords, album=title))
            yield from (
                (photo, metadata) for photo in file_index.photos_by_directory.get(get_directory_prefix(path), ())
            )


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    photo = sidecar.json
    if not isinstance(photo, dict) or not any(field in photo for field in _IDENTIFYING_FIELDS):
        return None
    positions = (
        value_parsers.validate_position(
            *(value_parsers.parse_number(get_nested(photo, field_name, key)) for key in ("latitude", "longitude"))
        )
        for field_name in ("geoData", "geoDataExif")
    )
    return Metadata(  # Its title is only the name of the uploaded file.
        SourceKind.TAKEOUT,
        people=tuple(map(Person, value_parsers.extract_names(photo.get("people"), "name"))),
        description=value_parsers.parse_text(photo.get("description")),
        taken=date_parsers.parse_unix_time(get_nested(photo, "photoTakenTime", "timestamp")),
        flag=visibility.read_flag(photo),
        position=value_parsers.coalesce(positions),
        hidden_reason=visibility.read_hidden_reason(photo),
    )


FORMAT = Format((".json",), _read_sidecar, _find_links)
