"""A disk cache of thumbnails, keyed by fingerprint and orientation. A corrupt or full cache only causes misses."""

import os
import shutil
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from organizer.runtime.app_directories import get_cache_directory
from organizer.sources.files import get_stat_signature

THUMBNAIL_SIDE = 400  # Such that the short side of a typical photo covers the embedding model's input.
_DIGEST_BYTES = 8
_MIN_FREE_BYTES = 512 * 2**20
_MAX_UNUSED_SECONDS = 30 * 24 * 60 * 60


class ImageSource(NamedTuple):
    """A file to decode, with `Photo.orientation` and `Photo.fingerprint`, which is 0 before the first scan."""

    path: Path
    orientation: int = 1
    fingerprint: int = 0
    is_offline: bool = False  # `path` must not be read, since another volume may be mounted there.


def get_entry_name(fingerprint: int, orientation: int) -> str:
    return f"{fingerprint % 2**64:016x}-{orientation}"


class ThumbnailCache:
    """One file per thumbnail: the JPEG, the source file's version and a checksum, which replaces an atomic write.

    The version detects edits that keep the fingerprint, such as a new EXIF orientation.
    """

    def __init__(self) -> None:
        self.directory = get_cache_directory() / f"thumbnails-{THUMBNAIL_SIDE}"

    def read_entry(self, source: ImageSource) -> bytes | None:
        """Return the JPEG of `source`: of its current version, or of any version if its file is unavailable."""
        version = read_version(source)
        entry_path = self._get_entry_path(source)
        jpeg = _read_jpeg(entry_path, version)
        if not jpeg and version and source.fingerprint:  # It may have been displayed before it was scanned.
            unscanned_path = self._get_entry_path(source._replace(fingerprint=0))
            if jpeg := _read_jpeg(unscanned_path, version):
                self.write_entry(source, version, jpeg)
        return jpeg

    def write_entry(self, source: ImageSource, version: bytes | None, jpeg: bytes) -> None:
        """Store `jpeg`. `version` is the result of `read_version` from before decoding."""
        with suppress(OSError):
            if version and self.is_writable():
                entry_path = self._get_entry_path(source)
                entry_path.parent.mkdir(exist_ok=True)
                entry_path.write_bytes(jpeg + version + xxhash.xxh3_64_digest(jpeg + version))

    def is_writable(self) -> bool:
        """Create the directory, and return whether it can grow without filling the disk."""
        with suppress(OSError):
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)  # Other accounts must not see the photos.
            return shutil.disk_usage(self.directory).free >= _MIN_FREE_BYTES
        return False

    def list_entry_names(self) -> set[str]:
        return {name for _, _, names in os.walk(self.directory) for name in names}

    def evict_entries(self, used_names: Container[str]) -> None:
        """Delete the old entries that are not in `used_names`, and the caches of other thumbnail sizes."""
        max_mtime = time.time() - _MAX_UNUSED_SECONDS
        for shard, _, names in os.walk(self.directory):
            for path in (Path(shard, name) for name in names if name not in used_names):
                with suppress(OSError):
                    if path.stat().st_mtime < max_mtime:
                        path.unlink()
        for directory in set(self.directory.parent.glob("thumbnails-*")) - {self.directory}:
            shutil.rmtree(directory, ignore_errors=True)

    def _get_entry_path(self, source: ImageSource) -> Path:
        name = get_entry_name(
            source.fingerprint or xxhash.xxh3_64_intdigest(os.fsencode(source.path)), source.orientation
        )
        return self.directory / name[:2] / name


def read_version(source: ImageSource) -> bytes | None:
    """Return a digest of the size and times of `source.path`; None if it is offline or missing."""
    with suppress(OSError):
        if not source.is_offline:
            return xxhash.xxh3_64_digest(repr(get_stat_signature(source.path, source.path.stat())).encode())
    return None


def _read_jpeg(entry_path: Path, version: bytes | None) -> bytes | None:
    with suppress(OSError):
        stored = entry_path.read_bytes()
        content, checksum = stored[:-_DIGEST_BYTES], stored[-_DIGEST_BYTES:]
        if checksum == xxhash.xxh3_64_digest(content) and content.endswith(version or b""):
            return content[:-_DIGEST_BYTES]
    return None
