"""Output path validation and error handling shared by all exporters."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from organizer.errors import OrganizerError
from organizer.formatting import format_size
from organizer.model.photos import Problem

_BLOCK_BYTES = 4096
_DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT)


class FileSkippedError(Exception):
    """One file is skipped for the reason in the message; the export continues."""


def compute_digest(content: bytes) -> str:
    """Return the XXH3-128 digest of `content` in hexadecimal."""
    return xxhash.xxh3_128_hexdigest(content)


def resolve_destination(roots: Iterable[Path], destination: Path | None) -> Path:
    """Resolve the symbolic links of `destination`, which must be neither inside nor above any of the `roots`."""
    if destination is None:
        raise OrganizerError("This kind of export needs a destination.")
    resolved_path = Path(os.path.realpath(destination))
    for root in roots:
        if _contains_path(root, resolved_path):
            raise OrganizerError(f"{destination} is in the photo folder {root}; choose a destination outside it.")
        if _contains_path(resolved_path, root.resolve()):
            raise OrganizerError(f"{destination} contains the photo folder {root}; choose a new or empty directory.")
    return resolved_path


def _contains_path(directory: Path, path: Path) -> bool:
    if path.is_relative_to(directory):  # An offline directory has no inode.
        return True
    # Comparing inodes handles case-insensitive file systems and bind mounts.
    ancestors = (path, *path.parents)
    return directory.exists() and any(ancestor.exists() and ancestor.samefile(directory) for ancestor in ancestors)


def find_existing_ancestor(path: Path) -> Path:
    """Return `path` if it exists, otherwise its nearest existing parent."""
    return next((ancestor for ancestor in (path, *path.parents) if ancestor.exists()), path)


def check_free_space(directory: Path, byte_count: int, file_count: int) -> None:
    """Raise OrganizerError unless `directory`, which may not exist yet, can take `byte_count` in `file_count` files."""
    ancestor = find_existing_ancestor(directory)
    if not ancestor.is_dir():
        raise OrganizerError(f"{ancestor} is not a directory.")
    if not os.access(ancestor, os.W_OK):
        raise OrganizerError(f"{ancestor} is read-only; choose another destination.")
    required_bytes, free_bytes = byte_count + file_count * _BLOCK_BYTES, shutil.disk_usage(ancestor).free
    if required_bytes > free_bytes:
        raise OrganizerError(
            f"The export needs {format_size(required_bytes)}, but {ancestor} has only {format_size(free_bytes)} free."
        )


@contextmanager
def collect_errors(path: str, problems: list[Problem]) -> Iterator[None]:
    """Append an error for `path` to `problems` and suppress it, unless the disk is full."""
    try:
        yield
    except FileSkippedError as error:
        problems.append(Problem(path, str(error)))
    except OSError as error:
        if error.errno in _DISK_FULL_ERRNOS:
            raise
        problems.append(Problem(path, f"{error.strerror or error}."))


@contextmanager
def translate_os_errors() -> Iterator[None]:
    """Convert an OSError that aborts the export to an OrganizerError."""
    try:
        yield
    except OSError as error:
        if error.errno in _DISK_FULL_ERRNOS:
            raise OrganizerError("The disk is full; free some space and export again to finish.") from error
        location = f" at {error.filename}" if error.filename else ""
        raise OrganizerError(f"The export stopped{location}: {(error.strerror or str(error)).lower()}.") from error
