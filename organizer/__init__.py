"""Photo Organizer: a topic tree for a directory of photos."""

from typing import TYPE_CHECKING

from organizer.errors import Cancelled, OrganizerError

if TYPE_CHECKING:
    from organizer.library import Library

__all__ = ["Cancelled", "Library", "OrganizerError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported lazily, so that worker processes and `--help` do not load NumPy.
    if name == "Library":
        from organizer.library import Library

        return Library
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
