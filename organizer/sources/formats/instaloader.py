"""instaloader: a post's caption in a text file and its details in JSON, shared by all of a carousel's pictures."""

import re
from collections.abc import Iterator

from organizer.sources import date_parsers, value_parsers
from organizer.sources.file_index import FileIndex, strip_extension
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.value_parsers import get_nested

_LOCATION_SUFFIX = "_location.txt"
_SUFFIXES = (".json", ".json.xz", ".txt", _LOCATION_SUFFIX)
_CAPTION_FILE = re.compile(r"(\d{4}-\d\d-\d\d)_(\d\d-\d\d-\d\d)_UTC\.txt$", re.IGNORECASE)
_MAP_LINK = re.compile(r"[?&]q=(-?[\d.]+),(-?[\d.]+)")


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    posts: dict[str, list[str]] = {}
    for path in file_index.get_unpaired_files(".json", ".xz", ".txt"):
        suffix = max((suffix for suffix in _SUFFIXES if path.lower().endswith(suffix)), key=len, default=None)
        if suffix:
            posts.setdefault(path[: -len(suffix)], []).append(path)
    for photo in file_index.photos if posts else ():
        post, _, number = strip_extension(photo).rpartition("_")
        if number.isdigit() and (post.upper().endswith("_UTC") or f"{post}.json.xz" in file_index.stat_signatures):
            yield from ((photo, path) for path in posts.get(post, ()))


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    name = sidecar.path.lower()
    if name.endswith(_LOCATION_SUFFIX):
        link = _MAP_LINK.search(sidecar.text)
        return Metadata(
            SourceKind.INSTAGRAM,
            position=value_parsers.validate_position(*map(value_parsers.parse_number, link.groups())) if link else None,
        )
    if name.endswith(".txt"):
        posted = _CAPTION_FILE.search(name)
        return (
            _create_metadata(sidecar.text, date_parsers.parse_date(f"{posted[1]} {posted[2]} UTC")) if posted else None
        )
    if not isinstance(post := get_nested(sidecar.json, "node"), dict):
        return None
    caption = get_nested(post, "edge_media_to_caption", "edges", 0, "node", "text") or post.get("caption")
    return _create_metadata(
        value_parsers.parse_text(caption) or "",
        date_parsers.parse_unix_time(post.get("taken_at_timestamp") or post.get("date")),
    )


def _create_metadata(caption: str, posted: str | None) -> Metadata:
    return Metadata(
        SourceKind.INSTAGRAM, keywords=value_parsers.find_hashtags(caption), description=caption, upload_time=posted
    )


FORMAT = Format(_SUFFIXES, _read_sidecar, _find_links)
