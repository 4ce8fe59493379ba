"""Which libraries have all of their thumbnails, and which thumbnails no library needs."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import ThumbnailCache, get_entry_name
from organizer.indexing.extractors import HASH_EXTRACTOR, SHARPNESS_EXTRACTOR
from organizer.storage.database import get_schema_version, open_connection
from organizer.storage.photo_catalog import CATALOG_PATTERN
from organizer.storage.stores import Stores

_EVICTION_MARKER = "evicted"


def get_catalog_state(stores: Stores) -> str:
    status = stores.catalog.get_status()
    return ascii((status.revision, status.offline, HASH_EXTRACTOR.id, SHARPNESS_EXTRACTOR.id))


def record_complete_pass(stores: Stores, catalog_state: str) -> None:
    with suppress(OSError):
        _get_marker_path(stores).write_text(catalog_state)


def is_pass_complete(stores: Stores) -> bool:
    """Return whether a pass has covered the current catalog, without listing its photos."""
    with suppress(OSError, ValueError, OrganizerError):
        has_vectors = all(extractor.open_store().get_revision() for extractor in (HASH_EXTRACTOR, SHARPNESS_EXTRACTOR))
        return has_vectors and _get_marker_path(stores).read_text() == get_catalog_state(stores)
    return False


def evict_unused_thumbnails(stores: Stores) -> None:
    """Evict the thumbnails of photos that are in no catalog, at most once a day. Offline photos keep theirs."""
    cache, names = ThumbnailCache(), set[str]()
    marker_path, today = cache.directory / _EVICTION_MARKER, date.today().isoformat()
    with suppress(OrganizerError, OSError):  # If a catalog is unreadable, any thumbnail may be in use.
        if marker_path.exists() and marker_path.read_bytes() == today.encode():
            return
        for path in stores.cache_directory.parent.glob(f"*/{CATALOG_PATTERN}"):
            with open_connection(path) as connection:
                query = "SELECT fingerprint, orientation FROM items WHERE fingerprint NOT NULL"
                rows = connection.execute(query) if get_schema_version(connection) else ()
                names.update(get_entry_name(*row) for row in rows)
        cache.evict_entries(names)
        marker_path.write_text(today)


def _get_marker_path(stores: Stores) -> Path:
    """Return a path in the thumbnail cache, so that deleting the cache deletes the marker."""
    return ThumbnailCache().directory / f"complete-{stores.cache_directory.name}"
