"""Completion of a query from the names that a library has."""

from collections.abc import Callable, Iterable

from organizer.library.library import Library
from organizer.search.parser import list_completions

_MAX_PERSON_COUNT = 10_000


def complete_query(library: Library, query: str) -> list[str]:
    """Return `query` with its last term completed to each matching tag, field, label, album, person or place."""

    def list_places() -> list[str]:
        places = library.pipeline.index.read(lambda index: index.data.places)
        return sorted({name for place in places for name in place.names})

    name_sources: dict[str, Callable[[], Iterable[str]]] = {
        "label": lambda: (label.name for label in library.labels.list_all()),
        "album": lambda: (album.name for album in library.albums.list_all()),
        "person": lambda: library.edits.complete_person("", _MAX_PERSON_COUNT),
        "place": list_places,
    }
    return list_completions(query, library.tags.complete_prefix, name_sources)
