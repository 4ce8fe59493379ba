"""The paths of the XMP sidecars that belong to a photo."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from organizer.model.photos import Photo
from organizer.runtime.atomic_write import TEMPORARY_PREFIX
from organizer.sources.extensions import RAW_EXTENSIONS, VIDEO_EXTENSIONS
from organizer.sources.file_index import get_directory_prefix, get_extension, strip_extension
from organizer.sources.text import normalize_name

_PROPRIETARY_RAW_EXTENSIONS = RAW_EXTENSIONS - {".dng"}


class SidecarLocation(NamedTuple):
    """A sidecar, which need not exist, and the file that it describes. Paths are relative to the root directory."""

    path: str
    media_path: str
    is_exclusive: bool  # False if another photo shares it, or if it is a darktable duplicate.
    overridden_paths: tuple[str, ...] = ()  # IMG.xmp, which other programs ignore once IMG.jpg.xmp exists.


class SidecarLocator:
    """Finds sidecars under `root`, listing each directory once. `photo_paths` are those of the whole library."""

    def __init__(self, root: Path, photo_paths: Iterable[str]) -> None:
        self.stale_temporary_paths: list[Path] = []  # Left by a killed export, in the directories listed so far.
        self._root = root
        self._stem_counts = Counter(normalize_name(strip_extension(path)) for path in photo_paths)
        self._names_by_directory: dict[str, dict[str, list[str]]] = {}

    def list_sidecars(self, photo: Photo) -> list[SidecarLocation]:
        """Return the sidecars that should hold the keywords of `photo`, followed by its other XMP sidecars."""
        companions = [path for path in photo.companions if get_extension(path) not in VIDEO_EXTENSIONS]
        locations: dict[str, SidecarLocation] = {}
        for media_path in (photo.path, *companions):
            short_paths = [p for p in self._find_existing(strip_extension(media_path)) if p in photo.sidecars]
            for path in self._list_exclusive_paths(media_path, photo):
                overridden_paths = () if path in short_paths else tuple(short_paths)
                locations.setdefault(path, SidecarLocation(path, media_path, True, overridden_paths))
        for path in photo.sidecars:
            if get_extension(path) == ".xmp":
                locations.setdefault(path, SidecarLocation(path, photo.path, False))
        return list(locations.values())

    def _list_exclusive_paths(self, media_path: str, photo: Photo) -> list[str]:
        stem = strip_extension(media_path)
        long_paths = self._find_existing(media_path)
        is_stem_shared = self._stem_counts[normalize_name(stem)] > (
            normalize_name(stem) == normalize_name(strip_extension(photo.path))
        )
        # Lightroom reads a sidecar only for a proprietary RAW format, and only under the short name.
        is_raw = get_extension(media_path) in _PROPRIETARY_RAW_EXTENSIONS
        has_raw_companion = any(get_extension(path) in RAW_EXTENSIONS for path in photo.companions)
        if is_stem_shared or (has_raw_companion and not is_raw):
            return long_paths or [f"{media_path}.xmp"]
        return long_paths + self._find_existing(stem) or [f"{stem if is_raw else media_path}.xmp"]

    def _find_existing(self, base_path: str) -> list[str]:
        """Return the files named `base_path` plus ".xmp", ignoring case unless there is an exact match."""
        directory = get_directory_prefix(base_path)
        base_name = base_path[len(directory) :]
        if directory not in self._names_by_directory:
            names_by_key: dict[str, list[str]] = {}
            for name in sorted(os.listdir(self._root / directory)):
                if get_extension(name) == ".xmp":
                    names_by_key.setdefault(normalize_name(name[:-4]), []).append(name)
                elif name.startswith(TEMPORARY_PREFIX):
                    self.stale_temporary_paths.append(self._root / directory / name)
            self._names_by_directory[directory] = names_by_key
        if not (candidates := self._names_by_directory[directory].get(normalize_name(base_name))):
            return []
        matches = [name for name in candidates if name[:-4] == base_name]
        if not matches:  # On a case-sensitive file system, a.jpg.xmp does not belong to A.jpg if a.jpg exists.
            matches = [name for name in candidates if not self._are_distinct_files(directory, name[:-4], base_name)]
        return [directory + name for name in matches]

    def _are_distinct_files(self, directory: str, first_name: str, second_name: str) -> bool:
        first, second = self._root / directory / first_name, self._root / directory / second_name
        return first.is_file() and second.is_file() and not first.samefile(second)
