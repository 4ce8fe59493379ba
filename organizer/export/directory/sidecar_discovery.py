"""Association of files with photos by name, whichever program wrote them and whether or not scans can read them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from organizer.sources.directory_walk import is_skipped
from organizer.sources.extensions import MEDIA_EXTENSIONS
from organizer.sources.file_index import get_directory_prefix, get_extension, get_file_name, strip_extension
from organizer.sources.text import normalize_name

_SIDECAR_DIRECTORY_PATTERNS = {"NKSC_PARAM": "*", "CaptureOne": "Settings*/*"}  # Nikon NX Studio and Capture One.
# darktable's duplicates (IMG_01.CR2.xmp) and Apple's original adjustments (IMG_O0001.AAE).
_NAME_INFIX = re.compile(r"_\d{2,3}(?=\.\w+\.xmp$)|(?<=^img_)o(?=\d+\.aae$)")


class PhotoFiles(NamedTuple):
    """The fields of a `Photo` that a directory export needs, in a quarter of its memory."""

    path: str
    fingerprint: int
    taken: str
    companions: tuple[str, ...]
    sidecars: tuple[str, ...]
    copies: tuple[str, ...]


def is_media(path: str) -> bool:
    """Return whether `path` has the extension of a photo or a video."""
    return get_extension(path) in MEDIA_EXTENSIONS


def list_stems(name: str) -> Iterator[str]:
    """Yield the case-folded names and stems of the photos that the file `name` could belong to, longest first."""
    folded_name = normalize_name(name)
    if is_media(name):
        yield strip_extension(folded_name)
        return
    for stem in dict.fromkeys((folded_name, _NAME_INFIX.sub("", folded_name))):
        while stem := stem.rpartition(".")[0]:
            yield stem


def match_sidecars(paths: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each non-media file of one directory that is named after media files in `paths`, with those files."""
    media_by_stem = defaultdict(list)
    other_paths = []
    for path in paths:
        if is_media(path):
            name = normalize_name(get_file_name(path))
            media_by_stem[name].append(path)
            media_by_stem[strip_extension(name)].append(path)
        else:
            other_paths.append(path)
    for path in other_paths:
        if stem := next((stem for stem in list_stems(get_file_name(path)) if stem in media_by_stem), None):
            candidates = media_by_stem[stem]  # Several spellings can exist on a case-sensitive file system.
            exact_matches = [
                media for media in candidates if get_file_name(path).startswith(strip_extension(get_file_name(media)))
            ]
            yield path, exact_matches or candidates


def add_sidecars(root: Path, photos: list[PhotoFiles]) -> None:
    """Extend the `sidecars` of each of `photos`, in place, with all files in `root` that are named after it."""
    indices_by_prefix = defaultdict(list)
    for index, photo in enumerate(photos):
        for prefix in dict.fromkeys(map(get_directory_prefix, (photo.path, *photo.copies))):
            indices_by_prefix[prefix].append(index)
    for prefix, indices in indices_by_prefix.items():
        sidecars_by_media = defaultdict(list)
        for sidecar, media_paths in match_sidecars(_list_files(root, prefix)):
            for media_path in media_paths:
                sidecars_by_media[media_path].append(sidecar)
        for index in indices:
            photo = photos[index]
            matches = {path for media in (photo.path, *photo.companions) for path in sidecars_by_media.get(media, ())}
            # The JSON file of an album copy repeats that of the photo.
            copy_matches = (path for media in photo.copies for path in sidecars_by_media.get(media, ()))
            matches.update(path for path in copy_matches if get_extension(path) != ".json")
            if new_sidecars := sorted(matches.difference(photo.sidecars)):
                photos[index] = photo._replace(sidecars=(*photo.sidecars, *new_sidecars))


def _list_files(root: Path, prefix: str) -> Iterator[str]:
    if not (root / prefix).is_dir():  # Its photos are reported as missing.
        return
    with os.scandir(root / prefix) as entries:
        for entry in entries:
            if pattern := _SIDECAR_DIRECTORY_PATTERNS.get(entry.name):
                paths = (path for path in Path(entry.path).glob(pattern) if path.is_file())
                yield from (prefix + path.relative_to(root / prefix).as_posix() for path in paths)
            elif not is_skipped(entry.name) and (os.path.isfile(entry) if entry.is_symlink() else entry.is_file()):
                yield prefix + entry.name  # DirEntry.is_file raises for a symbolic link loop; isfile does not.
