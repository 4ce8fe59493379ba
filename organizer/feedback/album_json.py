"""The keys of the feedback file that hold albums and saved searches. Versions 1 and 2 have none of them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from organizer.feedback import album_edits
from organizer.feedback.label_edits import normalize_label_name
from organizer.model.albums import UNKNOWN_ROOT
from organizer.model.feedback import Feedback


def format_albums(
    feedback: Feedback, paths: Mapping[int, str], format_fingerprint: Callable[[int], str]
) -> dict[str, Any]:
    """Return the keys to add to the document. `paths` maps fingerprints to informational paths."""

    def format_photos(positions: Mapping[int, float]) -> list[list[str]]:
        fingerprints = sorted(positions, key=lambda fingerprint: (positions[fingerprint], fingerprint))
        return [[format_fingerprint(fingerprint), paths.get(fingerprint, "")] for fingerprint in fingerprints]

    exclusions: dict[str, list[str]] = {}
    for fingerprint, key in sorted(feedback.album_exclusions):
        exclusions.setdefault(key, []).append(format_fingerprint(fingerprint))
    return {
        "albums": [
            {"name": album.name, "photos": format_photos(feedback.album_positions.get(album.id, {}))}
            | ({"imported_as": album.imported_names} if album.imported_names else {})
            for album in sorted(feedback.albums.values(), key=lambda album: album.name)
        ],
        "removed_from_imported_albums": exclusions,
        "saved_searches": {search.name: search.query for search in sorted(feedback.saved_searches.values())},
    }


def merge_albums(
    feedback: Feedback, document: dict[str, Any], root: str, parse_fingerprint: Callable[[str], int]
) -> Feedback:
    """Merge `document` into `feedback`. An album has the photos of `document` in their order, then its others."""
    for key, texts in document.get("removed_from_imported_albums", {}).items():
        name, fingerprints = normalize_label_name(key), list(map(parse_fingerprint, texts))
        feedback = album_edits.exclude_imported_photos(feedback, name, fingerprints)
        if album := album_edits.find_by_name(feedback.albums, name):
            feedback = album_edits.remove_photos(feedback, album, fingerprints)
    for entry in document.get("albums", ()):
        name = normalize_label_name(entry["name"])
        fingerprints = list(dict.fromkeys(parse_fingerprint(text) for text, _ in entry["photos"]))
        album = album_edits.find_by_name(feedback.albums, name)
        positions = feedback.album_positions.get(album.id, {}) if album else {}
        current_order = sorted(positions, key=positions.__getitem__)
        if not album or current_order[: len(fingerprints)] != fingerprints:
            feedback = album_edits.remove_photos(feedback, album, current_order) if album else feedback
            order = dict.fromkeys((*fingerprints, *current_order))
            feedback, album = album_edits.add_photos(feedback, name, UNKNOWN_ROOT if fingerprints else root, order)
        if "imported_as" in entry:
            feedback = album_edits.add_imported_names(
                feedback, album.id, map(normalize_label_name, entry["imported_as"])
            )
    for name, query in document.get("saved_searches", {}).items():
        feedback = album_edits.save_search(feedback, name, query)
    return feedback


def list_album_entries(document: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    """Yield one tuple for each decision about an album or a saved search in `document`."""
    for entry in document.get("albums", ()):
        yield "album", entry["name"]
        yield from (("album", entry["name"], text) for text, *_ in entry["photos"])
    for key, texts in document.get("removed_from_imported_albums", {}).items():
        yield from (("removed", key, text) for text in texts)
    yield from (("search", *pair) for pair in document.get("saved_searches", {}).items())
