"""Matching of exported files with their source files in the library."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

from organizer.export.directory.sidecar_discovery import PhotoFiles, is_media
from organizer.export.manifest import ManifestEntry
from organizer.export.record_store import RecordStore
from organizer.jobs import Job
from organizer.runtime.process_pool import map_in_workers
from organizer.sources.file_content import are_exact_copies, compute_file_digest
from organizer.sources.file_index import get_extension
from organizer.sources.files import get_stat_signature

_CHUNK_BYTES = 1 << 20


class SourceFile(NamedTuple):
    """A photo, companion or sidecar to export. `fingerprint` and `taken` are those of its photo."""

    path: str
    size: int
    stat_signature: str
    fingerprint: int
    taken: str


def stat_source_files(root: Path, photo: PhotoFiles) -> Iterator[SourceFile]:
    """Yield the files of `photo`, except companions and sidecars that were deleted since the scan."""
    for path in (photo.path, *photo.companions, *photo.sidecars):
        try:
            status = os.stat(source_path := os.path.join(root, path))
        except FileNotFoundError:
            if path == photo.path:
                raise
        else:
            signature = _format_signature(source_path, status)
            yield SourceFile(path, status.st_size, signature, photo.fingerprint, photo.taken)


def attach_source(entry: ManifestEntry, source: SourceFile) -> ManifestEntry:
    """Return `entry` with `source` as its source file."""
    return ManifestEntry(*entry[:5], source.path, source.stat_signature, source.fingerprint, source.taken)


class SourceMatcher:
    """The lookup of each exported file's source among `sources`, the files being exported, by path."""

    def __init__(self, root: Path, output_directory: Path, sources: Mapping[str, SourceFile], job: Job) -> None:
        self._root = root
        self._output_directory = output_directory
        self._sources = sources
        self._job = job
        self._compute_digest = cache(lambda source_path: compute_file_digest(root / source_path))

    def match_entries(self, entries: Iterable[ManifestEntry], annotated_paths: Collection[str]) -> dict[str, str]:
        """Map the path of each entry that differs from its selected source to its current source.

        That may be a newer version of the file, or "" for a photo that has left the library. `annotated_paths` are
        exported photos to which the user added sidecars; they match only a source with the same image data.
        """
        unmatched = RecordStore(ManifestEntry._make)
        for entry in entries:
            if not (entry.source in self._sources and self.has_same_content(entry, self._sources[entry.source])):
                unmatched.add(entry)
        new_paths = self._find_moved_sources(unmatched.values())
        remaining = (unmatched[path] for path in unmatched if path not in new_paths)
        new_paths |= self._find_edited_sources(remaining, annotated_paths)
        for entry in (unmatched[path] for path in unmatched if path not in new_paths):
            is_last_copy = is_media(entry.path) and not self._has_unselected_source(entry)
            new_paths[entry.path] = "" if is_last_copy else entry.source
        return new_paths

    def has_same_content(self, entry: ManifestEntry, source: SourceFile) -> bool:
        """Return whether `source` has the bytes that `entry` records; for a symbolic link, the same image data."""
        self._job.raise_if_cancelled()
        if entry.source_signature == source.stat_signature and entry.fingerprint == source.fingerprint:
            return True
        if entry.link == "symbolic":
            return entry.fingerprint == source.fingerprint and get_extension(entry.source) == get_extension(source.path)
        source_path = self._root / source.path
        with suppress(OSError):
            if entry.link == "copy":
                return entry.size == source.size and entry.digest == self._compute_digest(source.path)
            exported_path = self._output_directory / entry.path
            return exported_path.samefile(source_path) or are_exact_copies(exported_path, source_path)
        return False

    def _find_moved_sources(self, entries: Collection[ManifestEntry]) -> dict[str, str]:
        """Map entry paths to sources with the same content. Only files of the same fingerprint are compared."""
        fingerprints = {entry.fingerprint for entry in entries}
        paths_by_key, paths_by_signature = defaultdict(list), {}
        for source in self._sources.values() if entries else ():
            if source.fingerprint in fingerprints:
                paths_by_key[key := f"{source.fingerprint}{get_extension(source.path)}"].append(source.path)
                paths_by_signature[f"{key}/{source.stat_signature}"] = source.path
        new_paths = {}
        for entry in entries:
            key = f"{entry.fingerprint}{get_extension(entry.source)}"
            matches = (path for path in paths_by_key.get(key, ()) if self.has_same_content(entry, self._sources[path]))
            is_edited_sidecar = entry.source in self._sources and not is_media(entry.source)
            if match := paths_by_signature.get(f"{key}/{entry.source_signature}") or (
                None if is_edited_sidecar else next(matches, None)
            ):
                new_paths[entry.path] = match
        return new_paths

    def _find_edited_sources(
        self, entries: Iterable[ManifestEntry], annotated_paths: Collection[str]
    ) -> dict[str, str]:
        """Map entry paths to sources that are an intact, newer version of the same photo under the same path."""
        edited, candidates = {}, []
        for entry in entries:
            source = self._sources.get(entry.source)
            if source is None or not is_media(source.path) or self._is_truncated(source, entry):
                continue
            if source.fingerprint == entry.fingerprint:
                edited[entry.path] = source.path
            elif source.taken in (entry.taken, "") and entry.path not in annotated_paths:
                candidates.append(entry)
        if candidates:
            from organizer.features.duplicates import are_near_copies

            pairs = [(self._output_directory / entry.path, self._root / entry.source) for entry in candidates]
            batches = map_in_workers(are_near_copies, pairs, on_crash=lambda _: False, job=self._job)
            edited |= {e.path: e.source for e in compress(candidates, list(chain.from_iterable(batches)))}
        return edited

    def _is_truncated(self, source: SourceFile, entry: ManifestEntry) -> bool:
        """Return whether `source` is a prefix of the exported file."""
        if source.size >= entry.size:
            return False
        with (
            suppress(OSError),
            (self._root / source.path).open("rb") as source_file,
            (self._output_directory / entry.path).open("rb") as exported_file,
        ):
            chunks = iter(lambda: source_file.read(_CHUNK_BYTES), b"")
            return all(chunk == exported_file.read(len(chunk)) for chunk in chunks)
        return False

    def _has_unselected_source(self, entry: ManifestEntry) -> bool:
        """Return whether the source is unchanged but is not being exported, as in another branch."""
        if entry.source not in self._sources:
            with suppress(OSError, ValueError):
                status = os.stat(source_path := self._root / entry.source)
                signature = _format_signature(source_path, status)
                source = SourceFile(entry.source, status.st_size, signature, entry.fingerprint, entry.taken)
                return self.has_same_content(entry, source)
        return False


def _format_signature(path: str | Path, status: os.stat_result) -> str:
    return " ".join(map(str, get_stat_signature(path, status)))
