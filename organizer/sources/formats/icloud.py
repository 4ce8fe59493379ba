"""The albums of an iCloud Photos export. Its `Photo Details.csv` is an ordinary table."""

import re
from collections.abc import Iterator

from organizer.sources import tables
from organizer.sources.file_index import FileIndex, get_file_name, group_paths
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata
from organizer.sources.text import normalize_name

# The groups are the directory of one archive, the album, and the number of a further file of a large album.
_ALBUM_PATH = re.compile(r"(|.*/)Albums/([^/]+?)(-\d+)?\.csv", re.IGNORECASE | re.DOTALL)
_HEADERS = (["images"], ["imgname"])


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    albums = [match for path in file_index.get_unpaired_files(".csv") if (match := _ALBUM_PATH.fullmatch(path))]
    if not albums:
        return
    exported_photos = (photo for photo in file_index.photos if f"/{photo}".rpartition("/")[0].endswith("/Photos"))
    photos_by_name = group_paths(exported_photos, lambda photo: _get_name_key(get_file_name(photo)))
    for match in albums:
        path, (archive, name, number) = match.string, match.groups("")
        is_continuation = f"{archive}Albums/{name}.csv" in file_index.stat_signatures
        with file_index.report_errors(path):
            file = Sidecar(file_index.root, path)
            if not (header := tables.find_header(file.head, lambda columns: columns[:1] in _HEADERS)):
                continue
            title = name if is_continuation else name + number
            metadata = validate_metadata(Metadata(SourceKind.ICLOUD_ALBUM, (title,), album=title))
            if len(header.columns) == 1:
                header = header._replace(separator="\t")  # Names may contain unquoted commas.
            for row in tables.read_rows(file.text, header):
                photos = photos_by_name.get(_get_name_key(row.cells[header.columns[0]]), [])
                # An album may list the photos of other archives, and cameras reuse names.
                photos = [photo for photo in photos if photo.startswith(f"{archive}Photos/")] or photos
                if len(photos) == 1:
                    yield photos[0], metadata


def _get_name_key(file_name: str) -> str:
    """Unify spaces: an album's row and the file may differ in whether a space is non-breaking."""
    return " ".join(normalize_name(file_name).split())


FORMAT = Format(find_links=_find_links)
