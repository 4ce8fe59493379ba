"""The output directory of an export. Exports modify only files that they wrote and that are unchanged since."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from unicodedata import normalize

import numpy as np

from organizer.errors import OrganizerError
from organizer.export import files, library_identity
from organizer.export.directory_lock import lock_directory
from organizer.export.files import FileSkippedError
from organizer.export.manifest import ManifestEntry, ManifestHeader, encode_line, encode_manifest, read_manifest
from organizer.export.plan import ExportOptions, ExportScope
from organizer.export.record_store import RecordStore
from organizer.jobs import Job
from organizer.runtime import atomic_write
from organizer.sources.export_markers import EXPORT_MARKER
from organizer.sources.file_content import compute_file_digest

if TYPE_CHECKING:
    from numpy.typing import NDArray

MODIFIED_REASON = "It has been changed since it was exported, so it was skipped."
PATH_OCCUPIED_REASON = "A file that no export wrote occupies this path, so it was skipped."

# What operating systems create in an otherwise empty directory or drive.
OS_METADATA_NAMES = frozenset(
    {".ds_store", ".directory", ".fseventsd", ".spotlight-v100", ".trashes", "thumbs.db", "desktop.ini"}
    | {"$recycle.bin", "system volume information", "lost+found"}
)

# An NFC path, then the fields of each of its entries, newest first. An interrupted export can leave several.
_EntryVersions = RecordStore[tuple[Any, ...]]


class OutputDirectory:
    """The contents of `options.destination`, by relative path.

    Manifest entries apply only to files found by a walk that follows no links, so a corrupt manifest cannot affect
    anything outside the directory. Unrecorded files that match `generated_paths` count as managed; pass it only for
    names that no user would choose and for content that an export can generate again.
    """

    def __init__(
        self, scope: ExportScope, options: ExportOptions, job: Job, generated_paths: re.Pattern[str] | None = None
    ) -> None:
        self.path = files.resolve_destination((scope.root, *scope.added_roots), options.destination)
        self.directories: set[str] = set()
        self.managed_files = RecordStore(ManifestEntry._make)  # Written by an export and unchanged since.
        self.modified_files = RecordStore(ManifestEntry._make)  # Written by an export and modified since.
        self.unmanaged_files: set[str] = set()  # Not written by an export.
        self._root = scope.root
        self._kind = options.kind
        self._temporary_paths: list[str] = []
        self._manifest_digest = self._compute_manifest_digest()
        header, entry_versions = self._read_manifest()
        self._recorded_library_id = header.library_id
        self._fingerprint_sample = header.fingerprint_sample
        self.has_legacy_manifest = not header.fingerprint_sample
        self._classify_files(entry_versions, generated_paths, job)

    def iter_entries(self) -> Iterator[ManifestEntry]:
        """Yield the entries of the managed files, then those of the modified files."""
        return chain(self.managed_files.values(), self.modified_files.values())

    def get_entry(self, path: str) -> ManifestEntry:
        """Return the entry of the managed or modified file at `path`."""
        return (self.managed_files if path in self.managed_files else self.modified_files)[path]

    def verify_library(self, fingerprints: NDArray[np.int64], expected_paths: Collection[str] = ()) -> None:
        """Raise OrganizerError if the directory holds the export of another library.

        `fingerprints` are those of all photos in this library. `expected_paths` are the files that this export needs;
        they identify a gallery whose manifest has no fingerprints.
        """
        hashes = library_identity.hash_fingerprints(fingerprints)
        recorded: Collection[object] = self._fingerprint_sample or library_identity.hash_fingerprints(
            np.array([entry.fingerprint % 2**32 for entry in self.managed_files.values() if entry.source], np.int64)
        )
        current: Collection[object] = hashes
        if not recorded:  # Image paths depend on file times, so they may all differ in the same library.
            is_same_path = self._recorded_library_id in ("", library_identity.compute_library_id(self._root))
            recorded, current = (
                () if is_same_path else [path for path in self.managed_files if "/" in path],
                expected_paths,
            )
        if not library_identity.is_same_library(self._root, self._recorded_library_id, recorded, current):
            raise OrganizerError(
                f"{self.path} holds an export of another photo folder than {self._root}; "
                "choose a new or empty directory."
            )
        self._fingerprint_sample = library_identity.sample_hashes(hashes)

    def limit_sample(self, fingerprints: NDArray[np.int64]) -> None:
        """Identify the library by `fingerprints` alone, so that a published manifest describes no other photo."""
        self._fingerprint_sample = library_identity.sample_hashes(library_identity.hash_fingerprints(fingerprints))

    def check_unchanged(self, entry: ManifestEntry) -> None:
        """Raise FileSkippedError if the content differs from `entry`, even if size and mtime are the same."""
        if not self._is_unchanged(entry, (self.path / entry.path).lstat(), trust_mtime=False):
            raise FileSkippedError(MODIFIED_REASON)

    @contextmanager
    def open_writer(self) -> Iterator[OutputWriter]:
        """Lock the directory and yield its writer. Raise OrganizerError if another export wrote to it meanwhile."""
        self.path.mkdir(parents=True, exist_ok=True)
        with lock_directory(self.path):
            if self._compute_manifest_digest() != self._manifest_digest:
                raise OrganizerError(f"Another export has just written to {self.path}; export again.")
            for path in self._temporary_paths:
                with suppress(OSError):
                    (self.path / path).unlink()
            library_identity.register_library(self._root)
            self._save_manifest()
            with (self.path / EXPORT_MARKER).open("ab", buffering=0) as journal:
                writer = OutputWriter(self, journal)
                yield writer
            writer.remove_empty_directories()
            self._save_manifest()

    def _compute_manifest_digest(self) -> str | None:
        path = self.path / EXPORT_MARKER
        return compute_file_digest(path) if path.is_file() and not path.is_symlink() else None

    def _read_manifest(self) -> tuple[ManifestHeader, _EntryVersions]:
        if self.path.exists() and not self.path.is_dir():
            raise OrganizerError(f"{self.path} is a file; choose a new or empty directory.")
        entry_versions: _EntryVersions = RecordStore(tuple)

        def add_entry(entry: ManifestEntry) -> None:
            key = normalize("NFC", entry.path)  # Some file systems normalize names.
            entry_versions.add((key, entry[1:], *(entry_versions[key][1:] if key in entry_versions else ())))

        header = ManifestHeader("", "", [])
        if self._manifest_digest:
            header = read_manifest(self.path / EXPORT_MARKER, add_entry)
        if header.kind not in ("", self._kind):
            raise OrganizerError(
                f"{self.path} holds another kind of export ({header.kind}); choose a new or empty directory."
            )
        return header, entry_versions

    def _save_manifest(self) -> None:
        header = ManifestHeader(self._kind, library_identity.compute_library_id(self._root), self._fingerprint_sample)
        atomic_write.write_atomically(self.path / EXPORT_MARKER, encode_manifest(header, self.iter_entries()))

    def _classify_files(
        self, entry_versions: _EntryVersions, generated_paths: re.Pattern[str] | None, job: Job
    ) -> None:
        for path, status in self._walk_files(job):
            versions = [ManifestEntry(path, *fields) for fields in entry_versions.pop(normalize("NFC", path), ())[1:]]
            if match := next((entry for entry in versions if self._is_unchanged(entry, status)), None):
                self.managed_files[match.path] = match
            elif versions:
                self.modified_files[path] = versions[0]
            elif generated_paths and generated_paths.fullmatch(path) and stat.S_ISREG(status.st_mode):
                digest = compute_file_digest(self.path / path)
                self.managed_files[path] = ManifestEntry(path, "copy", digest, status.st_size, status.st_mtime_ns)
            elif not self._manifest_digest and path.rpartition("/")[2].lower() not in OS_METADATA_NAMES:
                # A manifest would hide the photos that the directory already holds from scans.
                raise OrganizerError(
                    f"{self.path} holds files that no export wrote or recorded, such as {path}; "
                    "move them away, or choose a new or empty directory."
                )
            elif path != EXPORT_MARKER:
                self.unmanaged_files.add(path)

    def _walk_files(self, job: Job) -> Iterator[tuple[str, os.stat_result]]:
        pending_prefixes = [""] if self.path.exists() else []
        file_count = 0
        while pending_prefixes:
            prefix = pending_prefixes.pop()
            for name in os.listdir(self.path / prefix):
                if not file_count % 1000:
                    job.report_progress("Checking the destination", file_count)
                file_count += 1
                path = prefix + name
                if name.startswith(atomic_write.TEMPORARY_PREFIX):
                    self._temporary_paths.append(path)
                elif stat.S_ISDIR((status := os.lstat(f"{self.path}/{path}")).st_mode) and self._can_enter(path):
                    self.directories.add(path)
                    pending_prefixes.append(f"{path}/")
                else:
                    yield path, status

    def _can_enter(self, directory: str) -> bool:
        path = self.path / directory
        is_accessible = path.name.lower() not in OS_METADATA_NAMES and _is_real_path(path) and os.access(path, os.R_OK)
        return is_accessible and not os.path.exists(path / EXPORT_MARKER)

    def _is_unchanged(self, entry: ManifestEntry, status: os.stat_result, *, trust_mtime: bool = True) -> bool:
        has_same_stat = (status.st_size, status.st_mtime_ns) == (entry.size, entry.mtime_ns)
        with suppress(OSError, ValueError):
            if entry.link == "symbolic":
                return compute_link_digest(self.path / entry.path) == entry.digest
            if not stat.S_ISREG(status.st_mode):
                return False
            if entry.link == "hard":
                return has_same_stat or os.path.samestat(status, (self._root / entry.source).stat())
            if has_same_stat and trust_mtime:
                return True
            return status.st_size == entry.size and compute_file_digest(self.path / entry.path) == entry.digest
        return False


class OutputWriter:
    """All modifications of a destination. Each one checks the file again, since the plan may be minutes old."""

    def __init__(self, destination: OutputDirectory, journal: BinaryIO) -> None:
        self._destination = destination
        self._journal = journal
        self._vacated_directories: set[Path] = set()
        self._verified_directory: Path | None = None

    @contextmanager
    def reserve_temporary_path(self, path: str) -> Iterator[Path]:
        """Yield a temporary path in the directory of `path`, for a file to pass to `commit_file`."""
        with atomic_write.reserve_temporary_path(self._prepare_path(path).parent) as temporary_path:
            yield temporary_path

    def commit_file(self, temporary_path: Path, entry: ManifestEntry) -> None:
        """Record `entry` and rename `temporary_path` to its path, replacing only an unchanged managed file."""
        target = self._prepare_path(entry.path)
        if os.path.lexists(target):
            if entry.path not in self._destination.managed_files:
                raise FileSkippedError(PATH_OCCUPIED_REASON)
            self._destination.check_unchanged(self._destination.managed_files[entry.path])
        self._journal.write(encode_line(entry))
        os.replace(temporary_path, target)
        self._destination.managed_files[entry.path] = entry

    def write_file(self, path: str, content: bytes) -> None:
        """Create or replace the file at `path` with `content`."""
        with self.reserve_temporary_path(path) as temporary_path:
            temporary_path.write_bytes(content)
            status = temporary_path.stat()
            entry = ManifestEntry(path, "copy", files.compute_digest(content), status.st_size, status.st_mtime_ns)
            self.commit_file(temporary_path, entry)

    def move_file(self, path: str, new_path: str) -> None:
        """Move the managed file at `path` to `new_path`."""
        self.commit_file(self._prepare_path(path), self._destination.managed_files[path]._replace(path=new_path))
        self._drop_entry(path)

    def archive_file(self, path: str, archive_path: str) -> None:
        """Move the managed file at `path` to `archive_path`, where it is unmanaged and no export touches it again."""
        self._destination.check_unchanged(self._destination.managed_files[path])
        if os.path.lexists(target := self._prepare_path(archive_path)):
            raise FileSkippedError(PATH_OCCUPIED_REASON)
        self._prepare_path(path).rename(target)
        self._drop_entry(path)

    def update_permissions(self, entry: ManifestEntry, source: Path) -> None:
        """Give the copy of `entry` the permissions of `source`, and record `entry`."""
        if (target := self._prepare_path(entry.path)).is_symlink():
            raise FileSkippedError(MODIFIED_REASON)
        atomic_write.copy_permissions(source, target)
        self._destination.managed_files[entry.path] = entry

    def remove_file(self, entry: ManifestEntry) -> None:
        """Delete the file of `entry` if it is unchanged."""
        target = self._prepare_path(entry.path)
        if os.path.lexists(target):
            self._destination.check_unchanged(entry)
            target.unlink()
        self._drop_entry(entry.path)

    def remove_empty_directories(self) -> None:
        """Delete the directories that this writer has emptied, and their empty parents."""
        for directory in sorted(self._vacated_directories, reverse=True):
            with suppress(OSError):  # The directory is not empty.
                while directory != self._destination.path:
                    directory.rmdir()
                    directory = directory.parent

    def _drop_entry(self, path: str) -> None:
        del self._destination.managed_files[path]
        self._vacated_directories.add((self._destination.path / path).parent)

    def _prepare_path(self, path: str) -> Path:
        """Return the absolute path, after creating its directory and checking that no link redirects it."""
        target = self._destination.path / path
        if target.parent != self._verified_directory:
            if not _is_real_path(target.parent):
                raise FileSkippedError(PATH_OCCUPIED_REASON)
            target.parent.mkdir(parents=True, exist_ok=True)
            self._verified_directory = target.parent
        return target


def compute_link_digest(path: Path) -> str:
    """Return the digest of the target path of the symbolic link at `path`."""
    return files.compute_digest(os.fsencode(os.readlink(path)))


def _is_real_path(path: Path) -> bool:
    """Return whether no component of `path` is a symbolic link or a junction."""
    return Path(os.path.realpath(path)) == path
