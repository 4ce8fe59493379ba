"""Resolution of user-supplied paths to the photos of a library."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.formatting import format_list, format_quoted
from organizer.library.recovery import Provider, iterate_photos
from organizer.model.directories import get_path_prefix
from organizer.model.feedback import normalize_name
from organizer.model.photos import PhotoSet, PhotoTable
from organizer.scanning.identical_copies import LabeledItem
from organizer.storage.photo_catalog import PhotoCatalog

PhotoSelection = PhotoSet | Iterable[str | os.PathLike[str]]  # Paths are absolute, or relative to the root directory.


class PathResolver:
    """Each method raises `OrganizerError` for a path that is not a photo in `catalog`."""

    def __init__(self, root_directory: Path, catalog: Provider[PhotoCatalog]) -> None:
        self._root_directory, self.catalog = root_directory, catalog

    def resolve_fingerprints(self, photos: PhotoSelection) -> list[int]:
        """Return the distinct fingerprints of `photos`."""
        return list(dict.fromkeys(self.find_selected_items(photos).values()))

    def find_selected_items(self, photos: PhotoSelection) -> dict[str, int]:
        """Map the catalog path of each of `photos` to its fingerprint."""
        if isinstance(photos, PhotoSet) and photos.fingerprints.all():  # The startup preview has no fingerprints.
            return dict(zip(photos.paths, photos.fingerprints.tolist(), strict=True))
        paths = photos.paths if isinstance(photos, PhotoSet) else photos
        return dict(self.find_items([paths] if isinstance(paths, str | os.PathLike) else paths))

    def resolve_photo_set(self, photos: PhotoSelection, table: PhotoTable) -> PhotoSet:
        """Return `photos` in their order, without those that `table` lacks."""
        import numpy as np

        if isinstance(photos, PhotoSet):
            return PhotoSet(table, photos.map_rows(table))
        rows = map(table.find_row, self.find_selected_items(photos))
        return PhotoSet(table, np.array([row for row in rows if row is not None], np.int32))

    def find_items(self, paths: Iterable[str | os.PathLike[str]]) -> list[tuple[str, int]]:
        """Return the catalog path and the fingerprint for each of `paths`."""
        relative_paths = [get_relative_path(self._root_directory, path) for path in paths]
        entries = self.catalog.read(lambda catalog: list(catalog.get_entries(relative_paths)))
        items = {entry.path: (entry.path, entry.photo.fingerprint) for entry in entries if entry and entry.photo}
        if missing := [path for path in relative_paths if path not in items]:
            groups = self._group_by_normalized_path()
            for path in missing:
                # An added directory may be reached through a symbolic link.
                real_path = (self._root_directory / path).parent.resolve() / Path(path).name
                group = groups.get(_normalize_path(path)) or groups.get(_normalize_path(str(real_path)), [])
                if len(group) == 1:
                    items[path] = group[0]
        if missing := [path for path in missing if path not in items]:
            verb = "is not a photo" if len(missing) == 1 else "are not photos"
            raise OrganizerError(f"{format_list(missing)} {verb} that a scan has found in {self._root_directory}.")
        return [items[path] for path in relative_paths]

    def resolve_table_rows(self, rows: Sequence[tuple[str, tuple[str, ...]]], file: Path) -> list[LabeledItem]:
        """Resolve each (path, label names) row of the table `file` to a photo. Refuse two labels for one file."""
        if names := next((names for path, names in rows if not path), None):
            raise OrganizerError(f"{file.name} has a row for {format_quoted(names[-1])} that gives no path.")
        resolved = self.find_items(path for path, _ in rows)
        items = [LabeledItem(*item, names) for item, (_, names) in zip(resolved, rows, strict=True)]
        first_labels: dict[str, str] = {}
        for item in items:
            label = " > ".join(item.names)
            if normalize_name(first_label := first_labels.setdefault(item.path, label)) != normalize_name(label):
                both = f"{format_quoted(first_label)} and {format_quoted(label)}"
                raise OrganizerError(f"{file.name} puts {item.path} under both {both}, but a photo has one label.")
        return items

    def _group_by_normalized_path(self) -> dict[str, list[tuple[str, int]]]:
        """Group the items by the normalized paths of their files, including companions such as RAW files."""
        groups: dict[str, list[tuple[str, int]]] = {}
        for photo in iterate_photos(self.catalog):
            for path in (photo.path, *photo.companions, *photo.copies):
                groups.setdefault(_normalize_path(path), []).append((photo.path, photo.fingerprint))
        return groups


def get_relative_path(root_directory: Path, path: str | os.PathLike[str]) -> str:
    """Return `path` in the catalog's form. It may reach `root_directory` through symbolic links."""
    absolute_path = Path(os.path.abspath(root_directory / path))
    if absolute_path.is_relative_to(root_directory):
        return absolute_path.relative_to(root_directory).as_posix()
    base = next((parent for parent in absolute_path.parents if parent.resolve() == root_directory), None)
    return (absolute_path.relative_to(base) if base else absolute_path).as_posix()


def get_catalog_prefix(root_directory: Path, directory: str | os.PathLike[str]) -> str:
    path = get_relative_path(root_directory, directory)
    return "" if path == "." else get_path_prefix(Path(path))


def _normalize_path(path: str) -> str:
    return unicodedata.normalize("NFC", path.strip().replace("\\", "/").removeprefix("./")).casefold()
