"""An exclusive lock on an output directory, which leaves no file and is released if the process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.runtime.atomic_write import TEMPORARY_PREFIX


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold the lock on `directory`, or raise OrganizerError at once if another export holds it."""
    try:
        descriptor = _acquire_lock(directory)
    except (BlockingIOError, FileExistsError) as error:
        raise OrganizerError(f"Another export is writing to {directory}; export again when it has finished.") from error
    try:
        yield
    finally:
        os.close(descriptor)


def _acquire_lock(directory: Path) -> int:
    if sys.platform == "win32":  # Windows cannot lock a directory, but deletes this file when it is closed.
        return os.open(directory / f"{TEMPORARY_PREFIX}lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
    import fcntl

    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise
    except OSError:  # Some network file systems have no locks.
        pass
    return descriptor
