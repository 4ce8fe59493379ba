"""Edits of albums and saved searches, as pure functions from `Feedback` to `Feedback`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from xxhash import xxh32_intdigest

from organizer.errors import OrganizerError
from organizer.feedback.label_edits import allocate_id, normalize_label_name
from organizer.model.albums import Album, SavedSearch
from organizer.model.feedback import Feedback, normalize_name

Named = TypeVar("Named", Album, SavedSearch)

MAX_QUERY_LENGTH = 2000
_MIN_POSITION_STEP = 1e-6  # Far above the rounding error of a position.


def find_by_name(items: Mapping[int, Named], name: str) -> Named | None:
    key = normalize_name(name)
    return next((item for item in items.values() if normalize_name(item.name) == key), None)


def compute_album_id(feedback: Feedback, name: str) -> int:
    """Return an unused ID that derives from `name`, so that an imported album keeps its ID when it is first edited."""
    first_id = xxh32_intdigest(normalize_name(name).encode())
    return next(album_id for album_id in count(first_id) if album_id not in feedback.albums)


def add_photos(feedback: Feedback, name: str, root: str, fingerprints: Iterable[int]) -> tuple[Feedback, Album]:
    """Append the `fingerprints` that the album `name` lacks. Create it if necessary, and record `root` in it."""
    album = find_by_name(feedback.albums, name) or Album(compute_album_id(feedback, name), name)
    album = album._replace(roots=tuple(sorted({*album.roots, root})))
    feedback = replace(feedback, albums={**feedback.albums, album.id: album})
    positions = feedback.album_positions.get(album.id, {})
    if new_fingerprints := [fingerprint for fingerprint in fingerprints if fingerprint not in positions]:
        new_positions = dict(zip(new_fingerprints, count(max(positions.values(), default=0.0) + 1)))
        feedback = _set_positions(feedback, album, {**positions, **new_positions})
    return feedback, album


def remove_photos(feedback: Feedback, album: Album, fingerprints: Iterable[int]) -> Feedback:
    positions = dict(feedback.album_positions.get(album.id, {}))
    for fingerprint in fingerprints:
        positions.pop(fingerprint, None)
    return _set_positions(feedback, album, positions)


def exclude_imported_photos(feedback: Feedback, name: str, fingerprints: Iterable[int]) -> Feedback:
    """Record that the imported album `name` no longer has `fingerprints`, whatever a scan finds."""
    key = normalize_name(name)
    exclusions = {(fingerprint, key) for fingerprint in fingerprints}
    return replace(feedback, album_exclusions=feedback.album_exclusions | exclusions) if exclusions else feedback


def move_photos(feedback: Feedback, album: Album, fingerprints: Sequence[int], before: int | None) -> Feedback:
    """Move `fingerprints` in front of the photo `before`, or to the end. The other photos keep their positions."""
    positions = dict(feedback.album_positions[album.id])
    upper = max(positions.values()) + len(fingerprints) + 1 if before is None else positions[before]
    for fingerprint in fingerprints:
        del positions[fingerprint]
    lower = max((position for position in positions.values() if position < upper), default=upper - 1)
    step = (upper - lower) / (len(fingerprints) + 1)
    positions |= {fingerprint: lower + step * number for number, fingerprint in enumerate(fingerprints, 1)}
    if step < _MIN_POSITION_STEP:  # Repeated moves into one gap have used it up.
        positions = dict(zip(sorted(positions, key=positions.__getitem__), count(1.0)))
    return _set_positions(feedback, album, positions)


def rename_album(feedback: Feedback, album: Album, name: str) -> Feedback:
    return replace(feedback, albums={**feedback.albums, album.id: album._replace(name=name)})


def add_imported_names(feedback: Feedback, album_id: int, names: Iterable[str]) -> Feedback:
    """Record that the album `album_id`, and no other, receives the later photos of the imported albums `names`."""
    keys = set(map(normalize_name, names))

    def update_album(album: Album) -> Album:
        old_keys = set(album.imported_names)
        new_keys = (old_keys | keys) - {normalize_name(album.name)} if album.id == album_id else old_keys - keys
        return album._replace(imported_names=tuple(sorted(new_keys)))

    return replace(feedback, albums={album.id: update_album(album) for album in feedback.albums.values()})


def delete_album(feedback: Feedback, album: Album, root: str, local_fingerprints: Collection[int]) -> Feedback:
    """Delete `album` from the library `root`. If another library has edited it, its other photos remain in it."""
    feedback = remove_photos(feedback, album, local_fingerprints)
    other_roots = tuple(other for other in album.roots if other != root)
    if other_roots and feedback.album_positions[album.id]:
        return replace(feedback, albums={**feedback.albums, album.id: album._replace(roots=other_roots)})
    albums = {other.id: other for other in feedback.albums.values() if other.id != album.id}
    return replace(_set_positions(feedback, album, {}), albums=albums)


def save_search(feedback: Feedback, name: str, query: str, search_id: int | None = None) -> Feedback:
    """Store `query` as the search `search_id`; by default, as the search `name`, which is created if necessary."""
    name, query = normalize_label_name(name), query.strip().encode(errors="replace").decode()
    if not 0 < len(query) <= MAX_QUERY_LENGTH:
        raise OrganizerError(f"A saved search needs a query of 1 to {MAX_QUERY_LENGTH:,} characters.")
    if search_id is None:
        previous = find_by_name(feedback.saved_searches, name)
        search_id = previous.id if previous else allocate_id(feedback.saved_searches)
    return replace(feedback, saved_searches={**feedback.saved_searches, search_id: SavedSearch(search_id, name, query)})


def delete_search(feedback: Feedback, search_id: int) -> Feedback:
    searches = {search.id: search for search in feedback.saved_searches.values() if search.id != search_id}
    return replace(feedback, saved_searches=searches)


def _set_positions(feedback: Feedback, album: Album, positions: Mapping[int, float]) -> Feedback:
    return replace(feedback, album_positions={**feedback.album_positions, album.id: positions})
