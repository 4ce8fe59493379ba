"""Recognizes a directory after a rename or a move to another drive, without writing to it."""

import os
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_MAX_FILE_COUNT = 16
_MAX_FILES_PER_DIRECTORY = 6
_MAX_DIRECTORY_COUNT = 40
_MAX_ENTRY_COUNT = 200


class DirectoryIdentity(NamedTuple):
    """A directory's inode number and a sample of its photos. Inode numbers alone are reused, and change in a copy."""

    inode: int
    files: dict[str, int]  # Relative path to size in bytes.

    def matches_directory(self, directory: Path) -> bool:
        sizes = self._read_sizes(directory)
        unchanged_count = len(sizes.items() & self.files.items())
        if self._has_same_inode(directory):
            return unchanged_count > 0 or len(sizes) == len(self.files)
        return 2 * unchanged_count > len(self.files)

    def is_outdated(self, directory: Path) -> bool:
        """Test whether `directory` is still this directory, but its sample should be taken again."""
        if not self._has_same_inode(directory):
            return self.matches_directory(directory) or not self.files
        return not self.files or self._read_sizes(directory) != self.files

    def find_candidates(self, listing: Sequence[tuple[str, Collection[str]]]) -> list[str]:
        """Return the prefixes of `listing`, a sequence of (prefix, file names), below which a sampled path exists."""
        prefixes = set()
        for path in self.files:
            name = path.rpartition("/")[2]
            paths = (prefix + name for prefix, names in listing if name in names)
            prefixes |= {candidate.removesuffix(path) for candidate in paths if f"/{candidate}".endswith(f"/{path}")}
        return sorted(prefixes)

    def _has_same_inode(self, directory: Path) -> bool:
        with suppress(OSError):
            return directory.stat().st_ino == self.inode != 0
        return False

    def _read_sizes(self, directory: Path) -> dict[str, int]:
        sizes = {}
        for path in self.files:
            with suppress(OSError):
                sizes[path] = (directory / path).stat().st_size
        return sizes


def read_directory_identity(directory: Path) -> DirectoryIdentity | None:
    """Sample the photos below `directory`; return None if it is absent."""
    from organizer.sources.directory_walk import is_skipped
    from organizer.sources.extensions import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS

    try:
        inode = directory.stat().st_ino
    except OSError:
        return None
    extensions = IMAGE_EXTENSIONS | VIDEO_EXTENSIONS
    files: dict[str, int] = {}
    pending = deque([""])
    for _ in range(_MAX_DIRECTORY_COUNT):
        if not pending or len(files) >= _MAX_FILE_COUNT:
            break
        prefix = pending.popleft()
        with suppress(OSError), os.scandir(directory / prefix) as listing:
            entries = [entry for entry in islice(listing, _MAX_ENTRY_COUNT) if not is_skipped(entry.name)]
            entries.sort(key=lambda entry: entry.name)
            # The first subdirectory is visited next, so that a deep tree of dates still yields a file.
            subdirectories = [f"{prefix}{entry.name}/" for entry in entries if entry.is_dir(follow_symlinks=False)]
            pending.extendleft(subdirectories[:1])
            pending.extend(subdirectories[1:])
            photos = [e for e in entries if os.path.splitext(e.name)[1].lower() in extensions and e.is_file()]
            files |= {prefix + entry.name: entry.stat().st_size for entry in photos[:_MAX_FILES_PER_DIRECTORY]}
    return DirectoryIdentity(inode, files)
