"""The conversion between the album fields of `Feedback` and the rows of their tables."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from organizer.model.albums import Album, SavedSearch
from organizer.model.feedback import Feedback

Row = tuple[Any, ...]


def list_album_rows(feedback: Feedback) -> set[Row]:
    return {(a.id, a.name, json.dumps(a.roots), json.dumps(a.imported_names)) for a in feedback.albums.values()}


def list_position_changes(before: Feedback, after: Feedback) -> tuple[list[Row], list[Row]]:
    """Return the removed and the added rows of `album_photos`, without comparing the unchanged albums."""

    def list_missing_rows(source: Feedback, target: Feedback) -> list[Row]:
        return [
            (fingerprint, album_id, position)
            for album_id, positions in source.album_positions.items()
            if (target_positions := target.album_positions.get(album_id, {})) is not positions
            for fingerprint, position in positions.items()
            if target_positions.get(fingerprint) != position
        ]

    return list_missing_rows(before, after), list_missing_rows(after, before)


def load_albums(feedback: Feedback, rows: Mapping[str, Iterable[Row]]) -> Feedback:
    """Return `feedback` with the albums and saved searches in `rows`, which is keyed by table name."""
    albums = {
        album_id: Album(album_id, name, tuple(json.loads(roots)), tuple(json.loads(imported_names)))
        for album_id, name, roots, imported_names in rows["albums"]
    }
    positions: dict[int, dict[int, float]] = {album_id: {} for album_id in albums}
    for fingerprint, album_id, position in rows["album_photos"]:
        if album_id in positions:
            positions[album_id][fingerprint] = position
    return replace(
        feedback,
        albums=albums,
        album_positions=positions,
        album_exclusions=frozenset(rows["album_exclusions"]),
        saved_searches={row[0]: SavedSearch(*row) for row in rows["saved_searches"]},
    )
