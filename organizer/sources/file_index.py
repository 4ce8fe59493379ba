"""Lookup tables over the files of a directory snapshot. Paths are relative to the root and separated by "/"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from organizer.model.photos import Problem
from organizer.sources.directory_walk import TAGSPACES_DIRECTORY, DirectorySnapshot
from organizer.sources.extensions import MEDIA_EXTENSIONS
from organizer.sources.files import create_problem
from organizer.sources.text import normalize_name

_MAX_PROBLEMS_PER_FILE = 10


def get_extension(path: str) -> str:
    dot_index = path.rfind(".")
    return path[dot_index:].lower() if dot_index > path.rfind("/") else ""


def strip_extension(path: str) -> str:
    """Return `path` without its extension, keeping the directory."""
    dot_index = path.rfind(".")
    return path[:dot_index] if dot_index > path.rfind("/") else path


def get_file_name(path: str) -> str:
    return path.rpartition("/")[2]


def get_directory_prefix(path: str) -> str:
    """Return the directory of `path`: empty, or ending in "/"."""
    return path[: path.rfind("/") + 1]


def group_paths(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return dict(groups)


class FileIndex:
    def __init__(self, snapshot: DirectorySnapshot) -> None:
        self.root = snapshot.root
        self.stat_signatures = {
            prefix + name: signature
            for prefix, stat_signatures in snapshot.directories
            for name, signature in stat_signatures.items()
        }
        self._problems_by_path: defaultdict[str, list[Problem]] = defaultdict(list)
        self.paired_sidecars: set[str] = set()  # Sidecars that an earlier entry of FORMATS has linked.
        self._by_extension = group_paths(sorted(self.stat_signatures), get_extension)
        self.photos = sorted(
            path for path in self.get_files(*MEDIA_EXTENSIONS) if f"/{TAGSPACES_DIRECTORY}/" not in f"/{path}"
        )
        self._photo_set = set(self.photos)
        self._subtree_indexes: dict[str, dict[str, list[str]]] = {}

    def get_files(self, *extensions: str) -> list[str]:
        return [path for extension in extensions for path in self._by_extension.get(extension, ())]

    def get_unpaired_files(self, *extensions: str) -> list[str]:
        return [path for path in self.get_files(*extensions) if path not in self.paired_sidecars]

    def find_photos(self, path: str) -> list[str]:
        """Return the photo at `path`, or else the photos whose stem is `path`. An exact spelling takes precedence."""
        if path in self._photo_set:
            return [path]
        key = normalize_name(path)
        if get_extension(key) in MEDIA_EXTENSIONS and key in self._by_path:
            return self._by_path[key]
        same_stem_files = self.photos_by_stem.get(key, [])
        if len(same_stem_files) < 2:
            return same_stem_files
        return [photo for photo in same_stem_files if strip_extension(photo) == path] or same_stem_files

    def get_subtree_index(self, prefix: str) -> dict[str, list[str]]:
        """Index the photos in the subtree `prefix` by normalized file name, with and without the extension."""
        if prefix not in self._subtree_indexes:
            photos = self.photos[bisect_left(self.photos, prefix) : bisect_left(self.photos, f"{prefix}\U0010ffff")]
            by_stem = group_paths(photos, lambda path: normalize_name(strip_extension(get_file_name(path))))
            self._subtree_indexes[prefix] = by_stem | group_paths(
                photos, lambda path: normalize_name(get_file_name(path))
            )
        return self._subtree_indexes[prefix]

    @contextmanager
    def report_errors(self, path: str) -> Iterator[None]:
        """Suppress any exception in the block and report it as a problem of `path`."""
        try:
            yield
        except Exception as error:  # No file content may abort the scan.
            self.report_problem(create_problem(path, error))

    def report_problem(self, problem: Problem) -> None:
        problems = self._problems_by_path[problem.path]
        if len(problems) < _MAX_PROBLEMS_PER_FILE and problem not in problems:
            problems.append(problem)

    @property
    def problems(self) -> list[Problem]:
        return [problem for problems in self._problems_by_path.values() for problem in problems]

    @cached_property
    def photos_by_stem(self) -> dict[str, list[str]]:
        """Index the photos by normalized path without the extension."""
        return group_paths(self.photos, lambda path: normalize_name(strip_extension(path)))

    @cached_property
    def photos_by_directory(self) -> dict[str, list[str]]:
        return group_paths(self.photos, get_directory_prefix)

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        return group_paths(self.photos, normalize_name)
