"""The file operations that bring a directory export up to date.

An exported file is deleted or overwritten only if a file in the library has the same bytes. Any other file stays where
it is, or is moved to the archive directory if a newer version needs its name.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, starmap
from typing import NamedTuple

from organizer.export import files
from organizer.export.destination import MODIFIED_REASON, PATH_OCCUPIED_REASON, OutputDirectory
from organizer.export.directory.path_allocation import NameAllocator, allocate_archive_directory, allocate_directories
from organizer.export.directory.sidecar_discovery import PhotoFiles, add_sidecars, is_media, match_sidecars
from organizer.export.directory.source_matching import SourceFile, SourceMatcher, attach_source, stat_source_files
from organizer.export.manifest import ManifestEntry
from organizer.export.plan import ExportScope, LinkType
from organizer.export.record_store import RecordStore
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime import atomic_write
from organizer.sources.file_content import are_exact_copies
from organizer.sources.file_index import get_file_name, group_paths

_LAST_COPY_REASON = "The photo folder has no file with the same content, so this may be the last copy; it was kept."
_LINK_TARGET_REASON = "The photo folder links to it, so it was not moved."
_ANNOTATED_REASON = "It has a sidecar that was added or changed after the export, so both were kept here."


class FileTransfer(NamedTuple):
    """A file to copy or link to `path`."""

    path: str
    source: SourceFile
    link: LinkType


class DirectoryDiff:
    """The difference between the photos of `scope` and the contents of `destination`."""

    def __init__(self, scope: ExportScope, destination: OutputDirectory, link: LinkType, job: Job) -> None:
        self.moves: list[tuple[str, str]] = []  # (path, new path).
        self.permission_updates = RecordStore(ManifestEntry._make)
        self.transfers: dict[str, str] = {}  # The source path of each file to copy or link.
        self.removals = RecordStore(ManifestEntry._make)
        self.archive_paths: dict[str, str] = {}  # For the replaced and removed files that may be last copies.
        self.problems: list[Problem] = []
        self.photo_count = 0
        self._root = scope.root
        self._offline = scope.offline
        self._destination = destination
        self._link = link
        self._job = job
        self._sources = RecordStore(SourceFile._make)
        self._matcher = SourceMatcher(scope.root, destination.path, self._sources, job)
        self._archive_directory = allocate_archive_directory(destination)

        directories = defaultdict[str, str](str) if scope.is_flat else allocate_directories(scope.tree, destination)
        photos_by_directory = self._list_photos(scope, directories)
        self._link_targets = self._find_link_targets()
        self._annotated_paths = self._find_annotated_photos()
        branch_prefix = f"{directories[scope.branch.id]}/" if scope.branch else ""
        keeps_all_files = self._must_keep_all_files(scope)
        changed_sources = self._matcher.match_entries(
            (entry for entry in destination.iter_entries() if not self._offline.contains(entry.source)),
            self._annotated_paths,
        )
        paths_by_directory = group_paths(
            chain(destination.managed_files, destination.modified_files), posixpath.dirname
        )
        subdirectories = destination.directories.union(directories.values())
        unmanaged_by_directory = group_paths(destination.unmanaged_files | subdirectories, posixpath.dirname)
        # The keys are shared with `_sources`, and a tuple has half the size of a list: all files may be obsolete.
        obsolete_by_source = defaultdict[str, tuple[str, ...]](tuple, ((path, ()) for path in self._sources))
        compared_count = 0
        for directory in sorted(photos_by_directory.keys() | paths_by_directory.keys()):
            sources_by_path = self._find_current_sources(paths_by_directory.pop(directory, []), changed_sources)
            unmanaged_names = map(get_file_name, unmanaged_by_directory.get(directory, ()))
            allocator = NameAllocator(
                sources_by_path, unmanaged_names, self._sources, partial(self._is_copy, directory)
            )
            untargeted_paths = set(sources_by_path)
            for name, source_path in allocator.allocate_names(photos_by_directory.pop(directory, ())):
                if source_path in self._sources:
                    if not compared_count % 500:
                        job.report_progress("Comparing files", compared_count, len(self._sources))
                    compared_count += 1
                    untargeted_paths.discard(path := posixpath.join(directory, name))
                    self._plan_transfer(path, source_path)
            if not keeps_all_files:
                for path in self._find_obsolete_paths(sources_by_path, untargeted_paths, branch_prefix):
                    obsolete_by_source[sources_by_path[path]] += (path,)
        self._plan_obsolete_files(obsolete_by_source)
        self._release_planning_data()

    def _create_transfer(self, path: str, source_path: str) -> FileTransfer:
        # Other programs edit sidecars in place, which through a link would modify the library.
        return FileTransfer(path, self._sources[source_path], self._link if is_media(source_path) else "copy")

    def iter_transfers(self) -> Iterator[FileTransfer]:
        """Yield the records of `transfers`."""
        return starmap(self._create_transfer, self.transfers.items())

    def _release_planning_data(self) -> None:
        """Keep only the sources of `transfers`, in new containers, since a dict does not shrink on deletion."""
        self.transfers = dict(self.transfers.items())
        sources = RecordStore(SourceFile._make)
        sources.update((path, self._sources[path]) for path in self.transfers.values())
        self._sources = sources
        del self._matcher

    def _must_keep_all_files(self, scope: ExportScope) -> bool:
        """Test whether `scope` is a selection and the destination has other photos, so that it may only add files."""
        entries = self._destination.iter_entries()
        is_selection = scope.selected_rows is not None or (scope.is_partial and scope.is_flat)
        return is_selection and any(entry.source not in self._sources and is_media(entry.path) for entry in entries)

    def _list_photos(self, scope: ExportScope, directories: dict[str, str]) -> dict[str, list[PhotoFiles]]:
        """Fill `_sources`, and return the photos by output directory, without their metadata."""
        photos, photo_directories, offline_paths = [], [], []
        for item in scope.iter_items(self._job, "Listing files"):
            photo = item.photo
            if self._offline.contains(photo.path):
                offline_paths.append(photo.path)
                continue
            taken = photo.recorded_time or ""
            photos.append(
                PhotoFiles(photo.path, photo.fingerprint, taken, photo.companions, photo.sidecars, photo.copies)
            )
            photo_directories.append(directories[item.node_path[-1].id])
        add_sidecars(self._root, photos)
        photos_by_directory = defaultdict(list)
        for index, directory in enumerate(photo_directories):
            record = photos[index]
            self._job.raise_if_cancelled()
            with files.collect_errors(record.path, self.problems):
                for source in list(stat_source_files(self._root, record)):
                    self._sources.add(source)
                photos[index] = record._replace(fingerprint=0, taken="", copies=())  # Name allocation needs only paths.
                photos_by_directory[directory].append(photos[index])
                self.photo_count += 1
        if offline_paths:
            entries = self._destination.iter_entries()
            skipped_paths = sorted(set(offline_paths).difference(entry.source for entry in entries))
            self.problems += scope.report_offline_photos(skipped_paths)
            self.photo_count += len(offline_paths) - len(skipped_paths)
        return photos_by_directory

    def _find_link_targets(self) -> set[str]:
        """Find the exported files that symbolic links in the library point to, which makes them originals."""
        entries = self._destination.managed_files.values()
        unselected_sources = (entry.source for entry in entries if entry.source not in self._sources)
        resolve_directory = cache(os.path.realpath)
        output_prefix = os.path.join(self._destination.path, "")
        link_targets = set()
        for source in chain(self._sources, unselected_sources) if entries else ():
            directory, _, name = (path := posixpath.join(self._root, source)).rpartition("/")
            with suppress(ValueError):  # A corrupt manifest can contain an invalid path.
                path = os.path.realpath(path) if os.path.islink(path) else f"{resolve_directory(directory)}/{name}"
                if path.startswith(output_prefix):
                    link_targets.add(path.removeprefix(output_prefix).replace(os.sep, "/"))
        return link_targets

    def _find_annotated_photos(self) -> set[str]:
        """Find the exported photos that have a sidecar which the user added or modified."""
        destination = self._destination
        user_sidecars = [
            path for path in (*destination.unmanaged_files, *destination.modified_files) if not is_media(path)
        ]
        paths_by_directory = group_paths(user_sidecars, posixpath.dirname)
        for path in (*destination.managed_files, *destination.modified_files) if user_sidecars else ():
            if is_media(path) and (directory := posixpath.dirname(path)) in paths_by_directory:
                paths_by_directory[directory].append(path)
        matches = chain.from_iterable(map(match_sidecars, paths_by_directory.values()))
        return {path for _, photo_paths in matches for path in photo_paths}

    def _find_current_sources(self, paths: list[str], changed_sources: dict[str, str]) -> dict[str, str]:
        """Map the exported files `paths` of one directory to their sources. Those in `changed_sources` come first."""
        self._job.raise_if_cancelled()
        get_entry = self._destination.get_entry
        sources = {path: changed_sources.pop(path) for path in paths if path in changed_sources}
        sources |= {path: get_entry(path).source for path in paths if path not in sources}
        last_copies = {path for path, source in sources.items() if not source and get_entry(path).link != "symbolic"}
        sources |= dict.fromkeys(_find_exclusive_sidecars(sources, last_copies), "")  # They stay with a last copy.
        return sources

    def _find_obsolete_paths(
        self, sources_by_path: dict[str, str], untargeted_paths: Container[str], branch_prefix: str
    ) -> Iterator[str]:
        """Yield the files of one directory that may be moved or removed, and list those that must stay."""
        retained_paths = set()
        candidates = []
        for path in filter(untargeted_paths.__contains__, sources_by_path):
            entry = self._destination.get_entry(path)._replace(source=sources_by_path[path])
            is_other_branch = not path.startswith(branch_prefix) and entry.source not in self._sources
            if is_other_branch or (entry.source and self._offline.contains(entry.source)):
                retained_paths.add(path)
            elif reason := self._get_retention_reason(entry):
                retained_paths.add(path)
                self.problems.append(Problem(path, reason))
            elif entry.source or entry.link == "symbolic":
                candidates.append(path)
        retained_sidecars = _find_exclusive_sidecars(sources_by_path, retained_paths) if candidates else set()
        return (path for path in candidates if path not in retained_sidecars)

    def _get_retention_reason(self, entry: ManifestEntry) -> str | None:
        if entry.path in self._destination.modified_files:
            return MODIFIED_REASON
        if entry.path in self._link_targets:
            return _LINK_TARGET_REASON
        if not entry.source:  # A symbolic link holds no data, and its target may now be another photo.
            return _LAST_COPY_REASON if is_media(entry.path) and entry.link != "symbolic" else None
        return _ANNOTATED_REASON if entry.path in self._annotated_paths else None

    def _plan_transfer(self, path: str, source_path: str) -> None:
        if path in self._destination.modified_files:
            self.problems.append(Problem(path, MODIFIED_REASON))
        elif path in self._destination.unmanaged_files:
            if not self._is_copy("", path, source_path):
                self.problems.append(Problem(path, PATH_OCCUPIED_REASON))
        elif entry := self._destination.managed_files.get(path):
            if self._is_current(entry, transfer := self._create_transfer(path, source_path)):
                self._refresh_entry(entry, transfer)
            elif path not in self._link_targets:
                self._archive_if_last_copy(entry, source_path)
                self.transfers[path] = source_path
        else:
            self.transfers[path] = source_path

    def _plan_obsolete_files(self, paths_by_source: dict[str, tuple[str, ...]]) -> None:
        """Move each obsolete file that can take the role of a transfer to a new path, and remove the others."""
        managed_files = self._destination.managed_files
        for path in list(self.transfers):
            if path not in managed_files and (old_paths := paths_by_source.get(source_path := self.transfers[path])):
                entry, transfer = managed_files[old_paths[-1]], self._create_transfer(path, source_path)
                if self._is_current(entry := entry._replace(source=source_path), transfer):
                    self._refresh_entry(entry, transfer)
                    self.moves.append((old_paths[-1], path))
                    paths_by_source[source_path] = old_paths[:-1]
                    del self.transfers[path]
        for source_path, paths in paths_by_source.items():
            for path in paths:
                self.removals.add(entry := managed_files[path]._replace(source=source_path))
                self._archive_if_last_copy(entry, source_path)

    def _is_current(self, entry: ManifestEntry, transfer: FileTransfer) -> bool:
        if entry.link != transfer.link:
            return False
        if entry.link == "copy":
            return self._matcher.has_same_content(entry, transfer.source)
        with suppress(OSError):
            return (self._destination.path / entry.path).samefile(self._root / transfer.source.path)
        return False

    def _refresh_entry(self, entry: ManifestEntry, transfer: FileTransfer) -> None:
        """Record the current source of `entry`; its signature stays outdated until its permissions are updated."""
        refreshed = attach_source(entry, transfer.source)
        may_differ = self._destination.has_legacy_manifest or entry.source_signature != refreshed.source_signature
        if entry.link == "copy" and may_differ:
            with suppress(OSError):
                if not atomic_write.has_same_permissions(
                    self._root / refreshed.source, self._destination.path / entry.path
                ):
                    self.permission_updates.add(refreshed._replace(path=transfer.path))
                    refreshed = refreshed._replace(source_signature="")
        if refreshed != entry or entry.path != transfer.path:
            self._destination.managed_files.add(refreshed)

    def _archive_if_last_copy(self, entry: ManifestEntry, source_path: str) -> None:
        self._job.raise_if_cancelled()
        if entry.link != "symbolic" and not self._is_copy("", entry.path, source_path):
            self.archive_paths[entry.path] = f"{self._archive_directory}/{entry.path}"

    def _is_copy(self, directory: str, name: str, source_path: str) -> bool:
        return are_exact_copies(self._destination.path / directory / name, self._root / source_path)


def _find_exclusive_sidecars(paths: Iterable[str], photo_paths: set[str]) -> set[str]:
    """Find the sidecars among the `paths` of one directory that belong only to photos in `photo_paths`."""
    matches = match_sidecars(paths) if photo_paths else ()
    return {sidecar for sidecar, owner_paths in matches if photo_paths.issuperset(owner_paths)}
