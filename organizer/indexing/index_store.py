"""The cached indexes of one library. A *fit* has a topic tree of its own; an *update* reuses that of a fit."""

import os
from contextlib import suppress
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.storage.pickle_cache import PickleCache
from organizer.storage.stores import Stores

FULL_FIT_SUFFIX = "-fit"  # Ends the name of a fit that has found its own clusters, and so equals a cold build.
_MAX_INDEX_COUNT = 5  # So that undoing a tag edit finds its index, even after a refit.


class IndexRecord(NamedTuple):
    name: str
    fit_name: str  # Equal to `name` for a fit.
    needs_refit: bool = False


class IndexStore:
    def __init__(self, stores: Stores) -> None:
        self._directory = stores.cache_directory / "indexes"
        self._latest = PickleCache(stores.cache_directory / "latest-index")

    def open_cache(self, name: str) -> PickleCache:
        return PickleCache(self._directory / name)

    def find_record(self, name: str) -> IndexRecord | None:
        """Return the record of the index `name`, or None if it is missing or incomplete."""
        if (cache := self.open_cache(name)).has_value("record"):
            with suppress(OrganizerError):
                return IndexRecord(*cache.load_value("record"))
        return None

    def list_fits(self, prefix: str) -> list[IndexRecord]:
        """List the fits whose names start with `prefix`, the most recently used first."""
        paths = []
        with suppress(OSError):  # Another process may be removing one.
            paths = sorted(self._directory.glob(f"{prefix}*"), key=os.path.getmtime, reverse=True)
        records = (self.find_record(path.name) for path in paths)
        return [record for record in records if record and record.name == record.fit_name]

    def save_index(self, record: IndexRecord, **values: object) -> None:
        for name, value in (*values.items(), ("record", tuple(record))):
            self.open_cache(record.name).save_value(name, value)

    def find_latest(self, input_key: str) -> IndexRecord | None:
        """Return the record that `set_latest` last stored, if that was for `input_key`."""
        with suppress(OrganizerError):
            key, name = self._latest.load_value("key")
            return self.find_record(name) if key == input_key else None
        return None

    def set_latest(self, input_key: str, record: IndexRecord) -> None:
        """Store that `record` is the index of `input_key`, and remove the least recently used indexes."""
        for name in (record.name, record.fit_name):
            with suppress(OSError):
                os.utime(self._directory / name)
        with suppress(OrganizerError):  # On a full disk, the next query is only slower.
            self._latest.save_value("key", (input_key, record.name))
        self.open_cache(record.name).clear_older_siblings(keep=_MAX_INDEX_COUNT)
