"""Albums, which are fixed and ordered lists of photos, and saved searches."""

from typing import NamedTuple

UNKNOWN_ROOT = ""  # In `Album.roots` of an album from a feedback file, which does not name its libraries.


class Album(NamedTuple):
    """An album that the user created or edited. Names are unique, ignoring case."""

    id: int
    name: str
    roots: tuple[str, ...] = ()  # The libraries that have edited it, which show it even while it is empty.
    imported_names: tuple[str, ...] = ()  # The normalized names that it had as an imported album, before a rename.


class SavedSearch(NamedTuple):
    """A named query. Names are unique, ignoring case."""

    id: int
    name: str
    query: str
