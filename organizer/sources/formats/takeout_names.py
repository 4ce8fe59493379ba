"""Matching of photos to Google Takeout JSON files, whose names are truncated, renumbered and shared."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from organizer.errors import OrganizerError
from organizer.sources.file_index import (
    FileIndex,
    get_directory_prefix,
    get_extension,
    get_file_name,
    group_paths,
    strip_extension,
)
from organizer.sources.formats.base import Link, Sidecar
from organizer.sources.formats.takeout_edits import find_original_stem
from organizer.sources.text import normalize_name
from organizer.sources.value_parsers import get_nested

_MAX_JSON_STEM_LENGTH, _MAX_IMAGE_STEM_LENGTH = 46, 47
_SUPPLEMENT_SUFFIX = ".supplemental-metadata"
_COUNTER = re.compile(r"\(\d+\)$")
YEAR_DIRECTORY = re.compile(r"(photos from|photos de|fotos von|fotos del?|foto da|foto's van) \d{4}")
_ARCHIVE = re.compile(r"(?:.*/)?takeout[^/]*/", re.DOTALL)

Key = tuple[str, str]  # The possibly truncated photo name in a JSON file's name, and a counter such as "(1)".


def find_sidecars(file_index: FileIndex) -> Iterator[Link]:
    """Yield (photo, JSON path). The two can be in different archives, so an album is searched across archives."""
    albums: defaultdict[str, _Album] = defaultdict(lambda: _Album(file_index))
    for path in file_index.get_files(".json"):
        albums[get_album_key(get_directory_prefix(path))].add_sidecar(path)
    for prefix, photos in file_index.photos_by_directory.items() if albums else ():
        if album := albums.get(get_album_key(prefix)):
            yield from ((photo, sidecar) for photo in photos if (sidecar := album.find_sidecar(photo)))


def get_album_key(prefix: str) -> str:
    archive = _ARCHIVE.match(prefix.lower())
    return f"/{normalize_name(prefix.lower()[archive.end() :])}" if archive else prefix


class _Album:
    def __init__(self, file_index: FileIndex) -> None:
        self._file_index = file_index
        self._by_key: defaultdict[Key, list[str]] = defaultdict(list)
        self._by_stem: dict[Key, list[str]] = {}
        self._by_truncated_name: defaultdict[str, list[str]] = defaultdict(list)
        self._get_titles = cache(self._read_titles)

    def add_sidecar(self, path: str) -> None:
        name, counter = split_counter(normalize_name(strip_extension(get_file_name(path))))
        if "." in name and _SUPPLEMENT_SUFFIX.startswith(name[name.rfind(".") :]):
            name = name[: name.rfind(".")]
        self._by_key[name, counter].append(path)
        self._by_stem[strip_extension(name), counter] = [path]
        if _get_utf16_length(name) >= _MAX_JSON_STEM_LENGTH - 1:
            self._by_truncated_name[name].append(path)

    def find_sidecar(self, photo: str) -> str | None:
        name = normalize_name(get_file_name(photo))
        stem, extension = strip_extension(name), get_extension(name)
        base_stem, counter = split_counter(stem)
        # A counter is part of the uploaded name, or follows the truncation. Truncating it would select another photo.
        is_counter_truncated = counter and _get_utf16_length(base_stem) >= _MAX_JSON_STEM_LENGTH
        paths = [] if is_counter_truncated else self._find_candidates(stem, extension, "")
        if paths := paths or self._find_candidates(base_stem, extension, counter):
            return _select_nearest(paths, photo)
        cased_stem = split_counter(strip_extension(get_file_name(photo)))[0]
        is_truncated = _MAX_IMAGE_STEM_LENGTH in (len(base_stem), _get_utf16_length(base_stem))
        if not (original_stem := normalize_name(find_original_stem(cased_stem, is_truncated=is_truncated) or "")):
            return None
        original, inner_counter = split_counter(original_stem)
        counter = counter or inner_counter
        paths = (
            (self._find_candidates(original_stem, extension, "") if counter == inner_counter else [])
            or self._find_candidates(original, extension, counter)
            or self._by_stem.get((original, counter), [])  # An edit of a HEIC or a RAW is a JPEG.
        )
        path = _select_nearest(paths, photo) if paths else None
        return path if path and self._read_field(path, "photoTakenTime") else None

    def _find_candidates(self, stem: str, extension: str, counter: str) -> list[str]:
        name = stem + extension
        truncations = _list_truncations(name)
        for truncation in truncations:
            if len(self._by_truncated_name.get(truncation, ())) > 1:
                paths = self._get_titles(truncation).get(stem[:_MAX_IMAGE_STEM_LENGTH] + extension, [])
                if len(paths) > (index := int(counter[1:-1] or 0)):
                    return [paths[index]]
        for candidate in (name, *truncations, stem):
            if (candidate, counter) in self._by_key:
                return self._by_key[candidate, counter]
        return []

    def _read_titles(self, truncation: str) -> dict[str, list[str]]:
        """Map image names to JSON paths by counter. JSON names are shorter, so they collide and count differently."""

        def get_image_name(path: str) -> str:
            title = normalize_name(str(self._read_field(path, "title")))
            return strip_extension(title)[:_MAX_IMAGE_STEM_LENGTH] + get_extension(title)

        paths_by_counter = {split_counter(strip_extension(p))[1]: p for p in self._by_truncated_name[truncation]}
        counters = sorted(paths_by_counter, key=lambda counter: int(counter[1:-1] or 0))
        return group_paths(map(paths_by_counter.__getitem__, counters), get_image_name)

    def _read_field(self, path: str, name: str) -> object:
        with suppress(OSError, OrganizerError):
            return get_nested(Sidecar(self._file_index.root, path).json, name)
        return None


def _select_nearest(paths: list[str], photo: str) -> str:
    """Select from `paths`, preferring the directory of `photo`, then its letter case."""
    return max(
        paths,
        key=lambda path: (
            get_directory_prefix(path) == get_directory_prefix(photo),
            path.startswith(strip_extension(photo)),
        ),
    )


def split_counter(name: str) -> Key:
    match = _COUNTER.search(name) if name.endswith(")") else None
    return (name[: match.start()], match[0]) if match else (name, "")


def _get_utf16_length(name: str) -> int:
    return len(name.encode("utf-16-le", "surrogatepass")) // 2


def _list_truncations(name: str) -> list[str]:
    """Return the truncations of `name` by UTF-16 code units and by code points; none if it is short enough."""
    if _get_utf16_length(name) <= _MAX_JSON_STEM_LENGTH:
        return []
    utf16_prefix = name.encode("utf-16-le", "surrogatepass")[: 2 * _MAX_JSON_STEM_LENGTH].decode("utf-16-le", "ignore")
    return [truncation.removesuffix(".") for truncation in (utf16_prefix, name[:_MAX_JSON_STEM_LENGTH])]
