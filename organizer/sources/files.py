"""Size-limited file reading, and the conversion of exceptions to problem reports."""

import os

from organizer.errors import OrganizerError
from organizer.model.photos import Problem
from organizer.runtime import change_times
from organizer.sources.limits import MAX_SIDECAR_BYTES, check_byte_count


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_SIDECAR_BYTES) -> bytes:
    """Return the content of `path`. Raise OrganizerError if it exceeds `limit` bytes."""
    with open(path, "rb", buffering=0) as file:
        check_byte_count(os.fstat(file.fileno()).st_size, limit)
        return file.readall()


def get_stat_signature(
    path: str | os.PathLike[str], stat_result: os.stat_result, change_time: int | None = None
) -> tuple[int, int, int]:
    """Return (size, mtime, change time) of `path`. A writer can preserve the mtime, but not the change time.

    On Windows `stat_result` lacks the change time, so it is read unless a directory listing supplies `change_time`.
    """
    if change_time is None and change_times.IS_CTIME_CREATION_TIME:
        change_time = change_times.read_change_time(path)
    return stat_result.st_size, stat_result.st_mtime_ns, change_time or stat_result.st_ctime_ns


def format_error(error: Exception) -> str:
    """Format `error` as one sentence about the file that caused it."""
    if isinstance(error, OrganizerError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be read: {error.strerror.lower()}."
    return "It is corrupt, or does not conform to its format."


def format_error_clause(error: Exception) -> str:
    """Format `error` as a lowercase clause, for use after a colon."""
    reason = format_error(error)
    return reason[0].lower() + reason[1:]


def create_problem(path: str, error: Exception) -> Problem:
    """Convert `error` to a Problem. An operating system error is transient: the next scan retries `path`."""
    return Problem(path, format_error(error), is_transient=isinstance(error, OSError) and error.errno is not None)
