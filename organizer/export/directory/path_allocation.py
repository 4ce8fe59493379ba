"""Output paths of a directory export: valid and distinct on every file system."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count
from unicodedata import normalize

from pathvalidate import sanitize_filename

from organizer.export.destination import OS_METADATA_NAMES, OutputDirectory
from organizer.export.directory.sidecar_discovery import PhotoFiles, is_media, list_stems
from organizer.model.tree import Tree
from organizer.sources.file_index import get_file_name, strip_extension
from organizer.sources.text import normalize_name

ARCHIVE_DIRECTORY = "Previous versions"

_MAX_DIRECTORY_BYTES = 80
_MAX_STEM_BYTES = 180  # With a counter and the longest suffix, a name stays within the usual limit of 255.
_MAX_SUFFIX_BYTES = 60
_SAFE_NAME = re.compile(r"\w[\w-]{4,}", re.ASCII)  # Camera file names; longer than any name that Windows reserves.


@lru_cache(maxsize=1024)
def sanitize_name(name: str, max_bytes: int) -> str:
    """Convert `name` to one portable, non-hidden path component of at most about `max_bytes`."""
    if len(name) <= max_bytes and _SAFE_NAME.fullmatch(name):
        return name
    text = normalize("NFC", name.encode(errors="replace").decode()).lstrip(". ~")
    truncated = sanitize_filename(text, "_", max_len=max_bytes, fs_encoding="utf-8").rstrip(". ")
    return sanitize_filename(truncated) or "_"  # Truncating "CON   x" leaves a reserved name.


def allocate_directories(tree: Tree, destination: OutputDirectory) -> dict[str, str]:
    """Map each node ID of `tree` to its directory, which is the same for a branch export and a full export."""
    reserved_names = (ARCHIVE_DIRECTORY, *OS_METADATA_NAMES)
    # An exported file has the extension of a photo or a sidecar, which few nodes' names contain.
    has_dotted_names = any("." in node.name for node in tree.walk())
    recorded_paths = chain(destination.managed_files, destination.modified_files)
    file_paths = (path for path in recorded_paths if has_dotted_names or "." not in get_file_name(path))
    used_paths = set(map(normalize_name, chain(reserved_names, file_paths, destination.unmanaged_files)))
    # A case-insensitive file system cannot hold two directories that differ only in case.
    existing_paths = {normalize_name(path): path for path in destination.directories}
    directories: dict[str, str] = {}
    for *ancestors, node in tree.trails():
        parent = directories[ancestors[-1].id] if ancestors else ""
        preferred_path = posixpath.join(parent, sanitize_name(node.name, _MAX_DIRECTORY_BYTES))
        path = next(path for path in _generate_numbered_names(preferred_path) if normalize_name(path) not in used_paths)
        used_paths.add(normalize_name(path))
        directories[node.id] = (
            path if path in destination.directories else existing_paths.get(normalize_name(path), path)
        )
    return directories


def allocate_archive_directory(destination: OutputDirectory) -> str:
    """Return an unused directory for the previous versions that one export sets aside."""
    parent = next(
        name for name in _generate_numbered_names(ARCHIVE_DIRECTORY) if name not in destination.unmanaged_files
    )
    paths = (f"{parent}/{number}" for number in count(1))
    return next(
        path for path in paths if path not in destination.directories and path not in destination.unmanaged_files
    )


def _generate_numbered_names(name: str, start: int = 1) -> Iterator[str]:
    return (name if number == 1 else f"{name} ({number})" for number in count(start))


def _compute_suffixes(photo: PhotoFiles) -> dict[str, str]:
    """Map the source path of each file of `photo` to the part of its output name that follows the stem."""
    stem, extension = posixpath.splitext(get_file_name(photo.path))
    suffixes: dict[str, str] = {}
    for source in (photo.path, *photo.companions, *photo.sidecars):
        name = get_file_name(source)
        source_extension = posixpath.splitext(name)[1]
        if name == stem + source_extension and source_extension[1:].isascii() and source_extension[1:].isalnum():
            suffix = source_extension
        elif name[: len(stem)].lower() == stem.lower():
            suffix = sanitize_name(f"x{name[len(stem) :]}", _MAX_SUFFIX_BYTES)[1:]
        else:  # Such as Google Takeout's truncated names, which would not match a new stem.
            suffix = source_extension if source in photo.companions else extension + source_extension
        used_suffixes = set(map(str.lower, suffixes.values()))
        candidates = (f".{number}{suffix}" if number else suffix for number in count())
        suffixes[source] = next(candidate for candidate in candidates if candidate.lower() not in used_suffixes)
    return suffixes


class NameAllocator:
    """The file names of one output directory. Each photo gets a stem that its companions and sidecars share.

    A photo never takes a stem that another photo's file or a user's file has, since programs pair files by stem.

    `sources_by_path` has the current source of each exported file of the directory, `unmanaged_names` its other files
    and its subdirectories, and `selected_sources` the source paths being exported. `is_copy(name, source)` tests
    whether an unmanaged file equals a source file, as they all do after the manifest was corrupted.
    """

    def __init__(
        self,
        sources_by_path: Mapping[str, str],
        unmanaged_names: Iterable[str],
        selected_sources: Container[str],
        is_copy: Callable[[str, str], bool],
    ) -> None:
        self._selected_sources = selected_sources
        self._is_copy = is_copy
        self._previous_paths = {source: path for path, source in sources_by_path.items()}
        self._unmanaged_names = {normalize_name(name): name for name in unmanaged_names}
        self._sources_by_name = {normalize_name(get_file_name(p)): source for p, source in sources_by_path.items()}
        self._existing_sources = defaultdict(list)  # By stem; "" stands for a file without a source.
        for name, source in (dict.fromkeys(self._unmanaged_names, "") | self._sources_by_name).items():
            for stem in list_stems(name):
                self._existing_sources[stem].append(source)
        self._source_stems: dict[str, str] = {}  # By allocated stem.
        self._next_numbers: dict[str, int] = {}  # By preferred stem; keeps numbering linear.

    def allocate_names(self, photos: Iterable[PhotoFiles]) -> Iterator[tuple[str, str]]:
        """Yield (output name, source path) for each file of `photos`. Previously exported photos keep their names."""
        for photo in sorted(photos, key=lambda photo: (photo.path not in self._previous_paths, photo.path)):
            suffixes = _compute_suffixes(photo)
            stem = strip_extension(get_file_name(self._previous_paths.get(photo.path, "")))
            if not stem or not self._can_keep_stem(stem, photo, suffixes):
                stem = self._find_free_stem(photo, suffixes)
            self._source_stems[normalize_name(stem)] = strip_extension(photo.path)
            for source, suffix in suffixes.items():
                self._sources_by_name[normalize_name(stem + suffix)] = source
                yield stem + suffix, source

    def _find_free_stem(self, photo: PhotoFiles, suffixes: Mapping[str, str]) -> str:
        preferred_stem = sanitize_name(posixpath.splitext(get_file_name(photo.path))[0], _MAX_STEM_BYTES)
        start = self._next_numbers.get(normalize_name(preferred_stem), 1)
        candidates = enumerate(_generate_numbered_names(preferred_stem, start), start)
        number, stem = next(pair for pair in candidates if self._can_take_stem(pair[1], photo, suffixes))
        if number > 1:
            self._next_numbers[normalize_name(preferred_stem)] = number
        return stem

    def _can_keep_stem(self, stem: str, photo: PhotoFiles, suffixes: Mapping[str, str]) -> bool:
        if self._source_stems.get(normalize_name(stem), strip_extension(photo.path)) != strip_extension(photo.path):
            return False
        for source, suffix in suffixes.items():
            occupant = self._sources_by_name.get(normalize_name(stem + suffix), source)
            is_obsolete_sidecar = occupant and not is_media(occupant) and occupant not in self._selected_sources
            if occupant != source and not is_obsolete_sidecar:
                return False
        return True

    def _can_take_stem(self, stem: str, photo: PhotoFiles, suffixes: Mapping[str, str]) -> bool:
        if not self._can_keep_stem(stem, photo, suffixes):
            return False
        if unmanaged_name := self._unmanaged_names.get(normalize_name(stem + suffixes[photo.path])):
            return self._is_copy(unmanaged_name, photo.path)
        source_prefix = f"{strip_extension(photo.path)}."
        sources = self._existing_sources.get(normalize_name(stem), ())
        return all(source in suffixes or source.startswith(source_prefix) for source in sources)
