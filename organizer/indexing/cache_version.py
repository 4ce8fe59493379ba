"""The version of the code, which is part of the key of every cached index, tree, sidecar digest and kernel."""

import os
from functools import cache
from pathlib import Path

import xxhash

from organizer.runtime.app_directories import get_resource_path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# Everything else counts, so that a new package or resource needs no entry here.
_IGNORED_DIRECTORIES = {"__pycache__", "cli", "demo", "gallery", "gui", "icons", "styles"}


@cache
def compute_code_version() -> str:
    """Return a hash of the release number, and of the size and modification time of each versioned file."""
    signatures = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, list_versioned_files())]
    return xxhash.xxh3_64_hexdigest((_PACKAGE_DIRECTORY / "__init__.py").read_bytes() + repr(signatures).encode())


def list_versioned_files() -> list[str]:
    """List the source and resource files on which a cached value can depend."""
    paths = []
    for root in {_PACKAGE_DIRECTORY, get_resource_path()}:
        for directory, subdirectories, names in os.walk(root):
            subdirectories[:] = set(subdirectories) - _IGNORED_DIRECTORIES
            paths += [os.path.join(directory, name) for name in names]
    return sorted(paths)
