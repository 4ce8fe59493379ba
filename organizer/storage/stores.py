"""The stores of one library."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash

from organizer.model.directories import get_path_prefix
from organizer.runtime.app_directories import get_cache_directory, get_data_directory
from organizer.storage.durable_database import DurableDatabase
from organizer.storage.feedback_schema import MIGRATIONS
from organizer.storage.feedback_store import FeedbackStore
from organizer.storage.identity_store import IdentityStore
from organizer.storage.photo_catalog import PhotoCatalog
from organizer.storage.settings_store import SettingsStore


def open_decisions_database() -> DurableDatabase:
    return DurableDatabase(get_data_directory() / "decisions.sqlite", MIGRATIONS)


def list_recent_directories() -> list[Path]:
    """List the root directories that the window has opened, latest first."""
    return SettingsStore(open_decisions_database()).list_recent_directories()


@dataclass(frozen=True)
class Stores:
    """Opens each store on first use. Only `root_directory` is pickled, so another process opens its own."""

    root_directory: Path

    def __reduce__(self) -> tuple[type["Stores"], tuple[Path]]:
        return Stores, (self.root_directory,)

    def get_roots(self) -> dict[str, Path]:
        """Map the catalog prefix of each of the library's directories to that directory, the library's own first."""
        added = self.settings.list_added_directories(self.root_directory)
        return {"": self.root_directory} | {get_path_prefix(directory): directory for directory in added}

    def list_location_prefixes(self) -> tuple[str, ...]:
        """List the absolute paths of the roots, each ending in "/"."""
        return tuple(map(get_path_prefix, self.get_roots().values()))

    def list_excluded_prefixes(self) -> tuple[str, ...]:
        """List the catalog prefixes of the excluded directories of all roots."""
        return tuple(
            f"{prefix}{name}/"
            for prefix, root in self.get_roots().items()
            for name in self.settings.load_settings(root).excluded
        )

    def list_other_catalogs(self) -> list[PhotoCatalog]:
        """List the catalogs of the other libraries, the most recently changed first."""
        from organizer.sources.item_reader import READER_VERSION

        paths = set(self.cache_directory.parent.glob(f"*/{self.catalog.path.name}")) - {self.catalog.path}
        return [PhotoCatalog(path.parent, READER_VERSION) for path in sorted(paths, key=os.path.getmtime, reverse=True)]

    @cached_property
    def cache_directory(self) -> Path:
        return get_cache_directory() / "folders" / xxhash.xxh3_64_hexdigest(os.fsencode(self.root_directory))

    @cached_property
    def decisions(self) -> DurableDatabase:
        return open_decisions_database()

    @cached_property
    def feedback(self) -> FeedbackStore:
        return FeedbackStore(self.decisions)

    @cached_property
    def settings(self) -> SettingsStore:
        return SettingsStore(self.decisions)

    @cached_property
    def identities(self) -> IdentityStore:
        return IdentityStore(self.decisions)

    @cached_property
    def catalog(self) -> PhotoCatalog:
        from organizer.sources.item_reader import READER_VERSION

        return PhotoCatalog(self.cache_directory, READER_VERSION)
