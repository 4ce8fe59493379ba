"""The albums of one library: the stored ones, merged by name with those of a Google Takeout or an iCloud export."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from organizer.feedback.album_edits import compute_album_id, find_by_name
from organizer.feedback.label_edits import clamp_label_names
from organizer.model.albums import UNKNOWN_ROOT
from organizer.model.feedback import Feedback, normalize_name
from organizer.model.photos import PhotoTable
from organizer.model.text_folding import fold_text
from organizer.model.tree import Folder

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NO_ROWS = np.empty(0, np.int32)


def group_album_names(feedback: Feedback, table: PhotoTable) -> dict[int, list[str]]:
    """Map the fingerprint of each photo of `table` that is in an album to the names of its albums, sorted."""
    names: dict[int, list[str]] = {}
    for album in sorted(AlbumResolver(table).list_albums(feedback, UNKNOWN_ROOT), key=lambda album: album.name):
        for fingerprint in table.fingerprints[album.rows].tolist():
            names.setdefault(fingerprint, []).append(album.name)
    return names


@lru_cache(maxsize=1024)
def _clamp_name(name: str) -> str:
    """Return the name of an imported album as the user could have typed it."""
    return "".join(clamp_label_names([name])).strip() or "Untitled"


class AlbumResolver:
    """Resolves albums to rows of `table`. Of several identical copies, an album has the first row."""

    def __init__(self, table: PhotoTable) -> None:
        self.table = table
        self._fingerprints, first_rows = np.unique(table.fingerprints, return_index=True)
        self._first_rows = first_rows.astype(np.int32)
        self._imported_names: dict[str, str] = {}  # By normalized name, as is the next field.
        self._imported_rows: dict[str, NDArray[np.int32]] = {}
        self._group_imported_rows()

    def get_imported_fingerprints(self, name: str) -> list[int]:
        """Return the photos that the files put in the album `name`, including those that the user removed."""
        return list(self.table.fingerprints[self._imported_rows.get(normalize_name(name), _NO_ROWS)].tolist())

    def get_redirected_fingerprints(self, feedback: Feedback, name: str) -> dict[str, list[int]]:
        """Return the photos of each imported album that was renamed to `name` in this library, by its former name."""
        if not (album := find_by_name(feedback.albums, name)) or not album.imported_names:
            return {}
        _, edited_keys = self._resolve_imported_rows(feedback)
        return {key: self.get_imported_fingerprints(key) for key in album.imported_names if key in edited_keys}

    def list_albums(self, feedback: Feedback, root: str) -> tuple[Folder, ...]:
        """List, by name, the albums that have photos in the table or that the library `root` has edited."""
        imported_rows, edited_keys = self._resolve_imported_rows(feedback)
        # Another library may have an imported album of the same name, which was not renamed.
        redirected_rows = {
            album.id: [imported_rows.pop(key, _NO_ROWS) for key in album.imported_names if key in edited_keys]
            for album in feedback.albums.values()
        }
        nodes, empty_nodes, is_former_root = [], [], dict[str, bool]()
        for album in feedback.albums.values():
            positions = feedback.album_positions.get(album.id, {})
            rows = self._find_ordered_rows(positions)
            if positions:  # A library that has most photos of each album of another root was moved from there.
                is_local = 2 * len(rows) > len(positions)
                is_former_root |= {other: is_former_root.get(other, True) and is_local for other in album.roots}
            for extra_rows in (*redirected_rows[album.id], imported_rows.pop(normalize_name(album.name), _NO_ROWS)):
                rows = np.concatenate([rows, extra_rows[~np.isin(extra_rows, rows)]]) if len(extra_rows) else rows
            if len(rows) or root in album.roots:
                nodes.append(self._create_node(album.id, album.name, rows))
            elif not positions:
                empty_nodes.append((album.roots, self._create_node(album.id, album.name, rows)))
        nodes += (node for roots, node in empty_nodes if any(map(is_former_root.get, roots)))
        nodes += (
            self._create_node(compute_album_id(feedback, key), self._imported_names[key], rows)
            for key, rows in imported_rows.items()
            if key not in edited_keys  # Every edit stores the album, so one that is not stored has been deleted.
        )
        return tuple(sorted(nodes, key=lambda node: (fold_text(node.name).casefold(), node.name)))

    def _create_node(self, album_id: int, name: str, rows: NDArray[np.int32]) -> Folder:
        return Folder(f"album-{album_id}", name, "album", {}, rows, (), self.table)

    def _find_ordered_rows(self, positions: Mapping[int, float]) -> NDArray[np.int32]:
        """Return the rows of the fingerprints that the table has, by position."""
        fingerprints = np.fromiter(positions, np.int64, len(positions))
        fingerprints = fingerprints[np.lexsort((fingerprints, np.fromiter(positions.values(), float, len(positions))))]
        indices = self._fingerprints.searchsorted(fingerprints)
        is_in_range = indices < len(self._fingerprints)
        indices = indices[is_in_range]
        rows: NDArray[np.int32] = self._first_rows[indices[self._fingerprints[indices] == fingerprints[is_in_range]]]
        return rows

    def _resolve_imported_rows(self, feedback: Feedback) -> tuple[dict[str, NDArray[np.int32]], set[str]]:
        """Return the rows of each imported album that are not excluded, and the albums that have excluded rows."""
        excluded: defaultdict[str, list[int]] = defaultdict(list)
        for fingerprint, key in feedback.album_exclusions:
            excluded[key].append(fingerprint)
        rows_by_key = {
            key: rows[~np.isin(self.table.fingerprints[rows], excluded[key])] if key in excluded else rows
            for key, rows in self._imported_rows.items()
        }
        return rows_by_key, {key for key, rows in rows_by_key.items() if len(rows) < len(self._imported_rows[key])}

    def _group_imported_rows(self) -> None:
        """Group the rows by imported album, oldest first: a Takeout does not state an order."""
        table, fingerprints_by_name = self.table, defaultdict[str, list[int]](list)
        rows = np.flatnonzero(table.imported_albums.astype(bool))
        rows = rows[np.lexsort((table.taken[rows], table.date_ranges[rows, 0]))]
        for fingerprint, names in zip(table.fingerprints[rows].tolist(), table.imported_albums[rows], strict=True):
            for name in names:
                fingerprints_by_name[name].append(fingerprint)
        positions_by_key: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for file_name, fingerprints in fingerprints_by_name.items():
            self._imported_names.setdefault(key := normalize_name(name := _clamp_name(file_name)), name)
            positions = positions_by_key[key]
            for fingerprint in fingerprints:
                positions.setdefault(fingerprint, len(positions))
        self._imported_rows = {key: self._find_ordered_rows(positions) for key, positions in positions_by_key.items()}
