"""The directories of a library: adding, removing, excluding, and their state."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from organizer.errors import OrganizerError
from organizer.feedback.directory_edits import change_rules, find_overlapping_root
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.library.library_settings import LibrarySettings
from organizer.library.path_resolution import get_catalog_prefix
from organizer.library.pipeline import IndexPipeline
from organizer.library.recovery import retry_after_corruption
from organizer.model.directories import DirectoryRule, OfflinePaths
from organizer.model.feedback import Feedback
from organizer.scanning import relocation
from organizer.scanning.volumes import find_offline_paths, find_root_prefix, has_same_files, is_empty
from organizer.storage.database import CorruptStoreError
from organizer.storage.photo_catalog import PhotoCatalog
from organizer.storage.stores import Stores

DirectoryPath = str | os.PathLike[str]
# A drive that is "mounted" below another of the directories is listed only while it is offline.
DirectoryKind = Literal["library", "added", "mounted", "excluded"]


class DirectoryStatus(NamedTuple):
    path: Path
    kind: DirectoryKind
    offline: bool
    photos: int


class DirectoriesApi:
    """`Library.directories`. No method writes to a directory or removes a label; the next scan applies an edit."""

    def __init__(self, stores: Stores, settings: LibrarySettings, pipeline: IndexPipeline) -> None:
        self._stores, self._settings, self._pipeline = stores, settings, pipeline
        self._library = stores.root_directory

    @property
    def offline(self) -> OfflinePaths:
        """The paths that were on disconnected drives at the last scan."""
        report = self._pipeline.status.scan_report
        return report.offline_paths if report else self._stored_offline_paths

    def add(self, directory: DirectoryPath) -> EditResult:
        """Add `directory`. If it has the photos of an offline directory, it replaces that one."""
        path = resolve_directory(directory)
        try:
            os.scandir(path).close()
        except OSError as error:
            raise OrganizerError(f"{directory} cannot be read: {str(error.strerror).lower()}.") from error
        roots, disconnected = self._stores.get_roots(), relocation.list_disconnected_volumes(self._stores)
        replaced = next(
            (
                roots[key]
                for key, volume in disconnected.items()
                if key and key in roots and has_same_files(volume, path)
            ),
            None,
        )

        def add_rule(feedback: Feedback) -> Feedback:
            feedback = change_rules(feedback, removed=[self._create_added_rule(replaced)] if replaced else [])
            if root := find_overlapping_root(feedback, self._library, path):
                if root == path:
                    raise OrganizerError(f"{directory} is already in the library.")
                relation = "is inside" if path.is_relative_to(root) else "contains"
                raise OrganizerError(f"{directory} {relation} {root}, which is already in the library.")
            return change_rules(feedback, added=[self._create_added_rule(path)])

        return self._save_edit(f"{replaced} is now at {path}" if replaced else f"Added {path}", add_rule)

    def remove(self, directory: DirectoryPath) -> EditResult:
        """Remove the added `directory`, which may be offline."""
        if self._library in (paths := (Path(os.path.abspath(directory)), Path(directory).resolve())):
            raise OrganizerError(f"{directory} is the library's own directory, so it cannot be removed.")
        if not (path := next((path for path in paths if path in self._stores.get_roots().values()), None)):
            raise OrganizerError(f"{directory} is not a directory that was added to {self._library}.")
        rule = self._create_added_rule(path)
        return self._save_edit(f"Removed {path} from the library", lambda f: change_rules(f, removed=[rule]))

    def exclude(self, directory: DirectoryPath) -> EditResult:
        """Make scans skip `directory`, which is inside one of the library's directories."""
        catalog, roots = self._stores.catalog, self._stores.get_roots()
        excluded_prefixes = self._stores.list_excluded_prefixes()
        prefix = self._find_prefix(directory, lambda p: (self._library / p).is_dir() or catalog.has_items(p))
        if prefix is None:
            raise _create_not_a_directory_error(self._library / directory)
        if prefix in roots:
            raise OrganizerError(f"{directory} is one of the library's directories; exclude a directory inside it.")
        if (root_prefix := find_root_prefix(prefix, roots)) is None:
            raise OrganizerError(f"{directory} is not inside any of the library's directories.")
        if prefix.startswith(excluded_prefixes):
            raise OrganizerError(f"{directory} is already excluded.")
        rule = DirectoryRule(roots[root_prefix].as_posix(), "excluded", prefix[len(root_prefix) : -1])
        return self._save_edit(f"Excluded {self._library / prefix}", lambda f: change_rules(f, added=[rule]))

    def include(self, directory: DirectoryPath) -> EditResult:
        """Make scans read the excluded `directory` again."""
        if (prefix := self._find_prefix(directory, self._stores.list_excluded_prefixes().__contains__)) is None:
            raise OrganizerError(f"{directory} is not one of the excluded directories.")
        path = self._library / prefix

        def remove_rules(feedback: Feedback) -> Feedback:
            return change_rules(
                feedback, removed=[r for r in feedback.directory_rules if r.get_excluded_path() == path]
            )

        return self._save_edit(f"Included {path} again", remove_rules)

    def forget(self, directory: DirectoryPath) -> int:
        """Drop the photos of the offline `directory`, and scan whatever is there now. Return their number.

        This changes only the cache, so it is no undo step: the photos return with their drive.
        """
        if (prefix := self._find_prefix(directory, find_offline_paths(self._stores).prefixes.__contains__)) is None:
            raise OrganizerError(f"{directory} is not an offline directory of {self._library}.")
        photo_count = self._stores.catalog.count_photos(prefix)
        self._pipeline.change_catalog(lambda: relocation.forget_volume(self._stores, prefix))
        return photo_count

    def find_new_location(self) -> Path | None:
        """Return where the library's own directory is, if its drive is now mounted elsewhere."""
        return relocation.find_library_location(self._stores)

    def list(self) -> list[DirectoryStatus]:
        """List the library's own directory, the added ones, the offline drives below them, and the exclusions."""
        return self._pipeline.catalog.read(lambda catalog: [*self._iterate_statuses(catalog)])

    @cached_property
    def _stored_offline_paths(self) -> OfflinePaths:
        return retry_after_corruption(lambda _: self._stores.catalog.get_status().offline, Job(), lambda _: None)

    def _iterate_statuses(self, catalog: PhotoCatalog) -> Iterable[DirectoryStatus]:
        roots, offline = self._stores.get_roots(), catalog.get_status().offline
        for prefix in dict.fromkeys((*roots, *offline.prefixes)):
            if find_root_prefix(prefix, roots) is not None:
                kind: DirectoryKind = "mounted" if prefix not in roots else "added" if prefix else "library"
                yield DirectoryStatus(
                    self._library / prefix, kind, offline.contains(prefix), catalog.count_photos(prefix)
                )
        for prefix in sorted(self._stores.list_excluded_prefixes()):
            yield DirectoryStatus(self._library / prefix, "excluded", offline.contains(prefix), 0)

    def _find_prefix(self, directory: DirectoryPath, is_match: Callable[[str], bool]) -> str | None:
        """Return the catalog prefix of `directory`, which is relative to the library or to the working directory."""
        for path in (directory, os.path.abspath(directory), os.path.realpath(directory)):
            if is_match(prefix := get_catalog_prefix(self._library, path)):
                return prefix
        return None

    def _create_added_rule(self, path: Path) -> DirectoryRule:
        return DirectoryRule(self._library.as_posix(), "added", path.as_posix())

    def _save_edit(self, summary: str, edit: Callable[[Feedback], Feedback]) -> EditResult:
        self._stores.feedback.edit(summary, edit)
        self._settings.reload()
        return EditResult(summary, affects_tree=False)


def resolve_library_directory(directory: DirectoryPath) -> Path:
    """Return the absolute path of a library. One that has been scanned may be offline, or mounted elsewhere now."""
    stores = Stores(Path(directory).resolve())
    if (
        os.fspath(directory)
        and is_empty(stores.root_directory)
        and not os.path.isfile(directory)
        and stores.catalog.path.exists()
    ):
        with suppress(CorruptStoreError):
            return relocation.find_library_location(stores) or stores.root_directory
    return resolve_directory(directory)


def resolve_directory(directory: DirectoryPath) -> Path:
    if not os.path.isdir(directory):
        raise _create_not_a_directory_error(directory)
    return Path(directory).resolve()


def _create_not_a_directory_error(path: DirectoryPath) -> OrganizerError:
    reason = "is a file, not a folder." if os.path.exists(path) else "does not exist; is its drive connected?"
    return OrganizerError(f"{os.fspath(path) or 'The folder'} {reason}")
