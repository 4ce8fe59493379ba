"""Comparison of whole files. A fingerprint cannot do this: it ignores metadata, audio tracks and further pages."""

import hashlib
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import xxhash


def compute_file_digest(path: Path) -> str:
    """Return the XXH3-128 digest of the file at `path` in hexadecimal."""
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def are_exact_copies(*paths: Path) -> bool:
    """Return whether all `paths` are readable, have the same bytes, and would each survive deletion of the others."""
    with suppress(OSError, ValueError):  # ValueError: a corrupt manifest can contain an invalid path.
        statuses = [path.stat() for path in paths]
        if len({status.st_size for status in statuses}) > 1:
            return False
        path_counts = Counter((status.st_dev, status.st_ino) for status in statuses)
        # Symbolic links and bind mounts give one directory entry several paths; hard links are separate entries.
        if len(path_counts) < len(paths) and (
            len(set(map(os.path.realpath, paths))) < len(paths)
            or any(path_counts[status.st_dev, status.st_ino] > status.st_nlink for status in statuses)
        ):
            return False
        return len(path_counts) == 1 or len(set(map(compute_file_digest, paths))) == 1
    return False
