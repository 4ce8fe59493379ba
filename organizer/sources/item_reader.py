"""Reading of one item in a worker process. The format readers are imported lazily, so only workers load them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from organizer.model.photos import Photo, Problem

if TYPE_CHECKING:
    from organizer.sources.media_file import MediaFile
    from organizer.sources.metadata import Metadata

READER_VERSION = 8  # Increment when the same files would yield different photos, to force a re-read.


class Item(NamedTuple):
    """The input that a worker needs to read one photo."""

    path: str
    signature: int  # Changes when any of the item's files or rows does.
    companions: tuple[Item, ...] = ()  # Candidates with the same stem; reading may separate them.
    sidecars: tuple[str, ...] = ()
    rows: tuple[Metadata, ...] = ()  # From files that describe many photos.
    copies: tuple[Item, ...] = ()  # Candidates in the albums of a Google Takeout; reading may separate them.

    def list_paths(self) -> list[str]:
        """Return the paths of all media files that are read with this item."""
        return [self.path, *(path for part in (*self.companions, *self.copies) for path in part.list_paths())]


class ReadResult(NamedTuple):
    path: str
    photo: Photo | None  # None if the file has no image data.
    problems: tuple[Problem, ...] = ()
    aliases: tuple[int, ...] = ()  # The fingerprints of its companions.


class _Part(NamedTuple):
    item: Item
    file: MediaFile | None
    problems: list[Problem]
    copies: list[Item]  # Those of `item.copies` that have the same image data.


def read_item(root: Path, item: Item) -> list[ReadResult]:
    """Return the result for `item`, then one for each candidate companion or copy that is a separate capture.

    Errors in files are returned as problems, not raised.
    """
    if not (item.companions or item.copies):
        return [_merge_parts(root, [_read_part(root, item)])]
    from organizer.sources.companions import is_same_capture

    primary, *candidates = (_read_part(root, part) for part in (item, *item.companions))
    paired, separate = [primary], list[_Part]()
    for other in candidates:
        # A corrupt RAW stays with its JPEG, so that exports include it; a corrupt JPEG must not hide its RAW.
        is_companion = primary.file and (not other.file or is_same_capture(primary.file, other.file))
        (paired if is_companion else separate).append(other)
    separate += (
        _read_part(root, copy)
        for part in (primary, *candidates)
        for copy in part.item.copies
        if copy not in part.copies
    )
    return [_merge_parts(root, paired), *(_merge_parts(root, [part]) for part in separate)]


def _read_part(root: Path, item: Item) -> _Part:
    from organizer.sources import media_file

    problems: list[Problem] = []
    file = media_file.read_media_file(root, item.path, problems)
    copy_files = ((copy, media_file.read_media_file(root, copy.path, [])) for copy in item.copies)
    copies = [copy for copy, other in copy_files if file and other and other.fingerprint == file.fingerprint]
    return _Part(item, file, problems, copies)


def _merge_parts(root: Path, parts: list[_Part]) -> ReadResult:
    from organizer.sources import metadata_merge, sidecar_override, sidecars
    from organizer.sources.formats import takeout

    paths = tuple(part.item.path for part in parts)
    problems = [problem for part in parts for problem in part.problems]
    if not (files := [part.file for part in parts if part.file]):
        return ReadResult(paths[0], None, tuple(problems))
    copies = [copy for part in parts for copy in part.copies]
    own_paths = {path for part in parts for path in part.item.sidecars}
    all_paths = own_paths.union(*(copy.sidecars for copy in copies))
    by_path, sidecar_paths = sidecars.read_sidecars(root, all_paths, paths, problems)
    sources = [
        source._replace(orientation=None)
        if source.orientation and path not in _select_overriding_sidecars(parts[0], paths)
        else source
        for path, source in by_path.items()
    ]
    sources += (row for item in (*(part.item for part in parts), *copies) for row in item.rows)
    sources += (row for copy in copies for row in takeout.infer_album(copy.path, copy.rows))
    for part in parts:
        if part.file and (embedded := part.file.embedded):
            overriding = [by_path[path] for path in _select_overriding_sidecars(part, paths) if path in by_path]
            sources += sidecar_override.drop_overridden_fields(embedded, overriding)
    # An export needs only one of the equal JSON files of a photo and its copies.
    sidecar_paths = tuple(filter(own_paths.__contains__, sidecar_paths)) or sidecar_paths[:1]
    photo = metadata_merge.merge_metadata(paths[0], files[0], sources, companions=paths[1:], sidecars=sidecar_paths)
    if copies:
        photo = photo._replace(copies=tuple(copy.path for copy in copies))
    return ReadResult(paths[0], photo, tuple(problems), tuple(file.fingerprint for file in files[1:]))


def _select_overriding_sidecars(part: _Part, item_paths: tuple[str, ...]) -> list[str]:
    """Return the XMP sidecars that override the file of `part`. IMG.xmp beside a RAW overrides only the RAW."""
    from organizer.sources.extensions import RAW_EXTENSIONS
    from organizer.sources.file_index import get_extension, strip_extension

    paths = [path for path in part.item.sidecars if get_extension(path) == ".xmp"]
    extension = get_extension(part.item.path)
    if not paths or extension in RAW_EXTENSIONS or RAW_EXTENSIONS.isdisjoint(map(get_extension, item_paths)):
        return paths
    return [path for path in paths if get_extension(strip_extension(path)) == extension]
