"""TagSpaces: tags in `.ts/IMG.jpg.json`, or in the name, as in `IMG[beach sea].jpg`."""

import re
from collections.abc import Iterator

from organizer.sources import value_parsers, visibility
from organizer.sources.directory_walk import TAGSPACES_DIRECTORY
from organizer.sources.file_index import FileIndex
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind

_SIDECAR = re.compile(rf"(|.*/){re.escape(TAGSPACES_DIRECTORY)}/([^/]+)\.json", re.IGNORECASE | re.DOTALL)
_FILE_NAME_TAGS = re.compile(r"\[([^][/]+)\]\.\w+$")
# Browsers number their downloads in brackets, and video downloaders put the video's id there.
_NOT_TAGS = re.compile(r"\d+|(?=.*[A-Z\d].*[A-Z\d])(?=.*[a-z])[\w-]{11}")
_PLUS_CODE = re.compile(r"[2-9C-X]{8}\+[2-9C-X]{2,}")
_STARS = re.compile(r"([1-5])star")


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    for path in file_index.get_unpaired_files(".json"):
        if match := _SIDECAR.fullmatch(path):
            yield from ((photo, path) for photo in file_index.find_photos(match[1] + match[2]))
    for photo in file_index.photos:
        if "]." in photo and (match := _FILE_NAME_TAGS.search(photo)) and not _NOT_TAGS.fullmatch(match[1]):
            yield photo, _parse_tags(SourceKind.FILE_NAME, tuple(match[1].replace(",", " ").split()))


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    if not _SIDECAR.fullmatch(sidecar.path):
        return None
    record = sidecar.json if isinstance(sidecar.json, dict) else {}
    return _parse_tags(SourceKind.TAGSPACES, value_parsers.extract_names(record.get("tags"), "title"))._replace(
        description=value_parsers.strip_markup(record.get("description")),
        flag=visibility.read_reject_flag(record),
        hidden_reason=visibility.read_hidden_reason(record),
    )


def _parse_tags(source: str, tags: tuple[str, ...]) -> Metadata:
    """Convert `tags` to Metadata. TagSpaces also stores ratings and locations as tags."""
    return Metadata(
        source,
        keywords=tuple(tag for tag in tags if not _PLUS_CODE.fullmatch(tag) and not _STARS.fullmatch(tag)),
        stars=value_parsers.coalesce(int(match[1]) for match in map(_STARS.fullmatch, tags) if match),
    )


FORMAT = Format((".json",), _read_sidecar, _find_links)
