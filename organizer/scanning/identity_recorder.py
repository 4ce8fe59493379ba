"""Records where the decided photos of a library are and what they look like, without delaying edits."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event, Lock, Thread, Timer

from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job
from organizer.runtime.process_pool import map_in_workers
from organizer.storage.identity_store import PhotoIdentity, get_location
from organizer.storage.stores import Stores

MAX_SYNCHRONOUS_COUNT = 32
CLOSE_TIMEOUT_SECONDS = 5.0
_DEBOUNCE_SECONDS = 0.5  # The tree that follows an edit gets the CPU first.
_SAVE_INTERVAL_SECONDS = 10  # Each save also backs up the database.
_BATCH_SIZE = 16

_Item = tuple[int, str]  # A fingerprint and its catalog path.


class IdentityRecorder:
    """Computes missing signatures: on a thread if `is_background`, otherwise a few per request and more at `close`."""

    def __init__(self, stores: Stores, *, is_background: bool) -> None:
        self._stores, self._is_background = stores, is_background
        self._lock, self._close_event, self._job = Lock(), Event(), Job()
        self._thread: Thread | None = None
        self._is_pending = False
        self._pending_fingerprints: set[int] | None = set()  # None for all decided photos.

    def request_update(self, fingerprints: Set[int] | None = None) -> None:
        """Record the photos `fingerprints`, or all decided ones. A failure leaves them for the next scan."""
        if not self._is_background:
            with suppress(OrganizerError):
                items = self._list_unsigned_items(fingerprints)
                if len(items) > MAX_SYNCHRONOUS_COUNT:
                    self._is_pending, self._pending_fingerprints = True, None
                self._record_synchronously(items[:MAX_SYNCHRONOUS_COUNT])
            return
        with self._lock:
            self._is_pending, pending = True, self._pending_fingerprints
            self._pending_fingerprints = None if pending is None or fingerprints is None else pending | fingerprints
            if not self._thread:
                self._thread = Thread(target=self._process_requests, name="identity-recorder", daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Continue for at most `CLOSE_TIMEOUT_SECONDS`. The next scan of the library requests the remainder."""
        self._close_event.set()
        thread = self._thread
        if not (thread or self._is_pending):
            return
        timer = Timer(CLOSE_TIMEOUT_SECONDS, self._job.cancel)
        timer.start()
        try:
            if thread:
                thread.join()
            else:
                self._process_requests()
        finally:
            timer.cancel()
            self._job = Job()

    def _process_requests(self) -> None:
        while True:
            self._close_event.wait(_DEBOUNCE_SECONDS)
            with self._lock:
                if not self._is_pending:
                    self._thread = None
                    return
                fingerprints, self._pending_fingerprints = self._pending_fingerprints, set()
                self._is_pending = False
            with suppress(OrganizerError, Cancelled):
                self._record_in_workers(self._list_unsigned_items(fingerprints), self._job)

    def _list_unsigned_items(self, fingerprints: Set[int] | None) -> list[_Item]:
        """Record the locations of `fingerprints` or of all decided photos, and list those that lack a signature."""
        identities = self._stores.identities
        if not (decided := identities.get_decided_fingerprints() if fingerprints is None else set(fingerprints)):
            return []
        fingerprints_by_path = self._stores.catalog.get_fingerprints_by_path(decided)
        if fingerprints is None:
            paths = record_locations(self._stores, fingerprints_by_path, decided, is_current=True)
            unsigned = identities.list_unsigned_fingerprints()
        else:
            paths = _record_edited_photos(self._stores, fingerprints_by_path)
            stored = identities.get_identities(paths)
            unsigned = sorted((k for k in stored if stored[k].signature is None), key=lambda k: bool(stored[k].taken))
        offline = self._stores.catalog.get_status().offline
        return [(key, paths[key]) for key in unsigned if key in paths and not offline.contains(paths[key])]

    def _record_synchronously(self, items: Sequence[_Item]) -> None:
        # Starting a worker takes longer than these few decodes; only Pillow's own decoders are trusted not to crash.
        root_directory = self._stores.root_directory
        if not all(_is_jpeg_or_png(root_directory / path) for _, path in items):
            self._record_in_workers(items, Job())
            return
        signatures = {item[0]: _read_signature(root_directory, item) for item in items}
        self._stores.identities.save_signatures({key: value for key, value in signatures.items() if value is not None})

    def _record_in_workers(self, items: Sequence[_Item], job: Job) -> None:
        signatures: dict[int, bytes] = {}
        last_save_time = time.monotonic()
        # A caller that waits for the result must not be starved by other processes.
        is_low_priority = len(items) > MAX_SYNCHRONOUS_COUNT and not self._close_event.is_set()
        results = read_signatures(self._stores.root_directory, items, job, is_low_priority=is_low_priority)
        try:
            for (fingerprint, _), signature in zip(items, results, strict=True):
                if signature is not None:
                    signatures[fingerprint] = signature
                if time.monotonic() - last_save_time > _SAVE_INTERVAL_SECONDS:
                    self._stores.identities.save_signatures(signatures)
                    signatures, last_save_time = {}, time.monotonic()
        finally:
            self._stores.identities.save_signatures(signatures)


def record_locations(
    stores: Stores, fingerprints_by_path: Mapping[str, int], decided: set[int], *, is_current: bool
) -> dict[int, str]:
    """Store the location, date and size of each cataloged photo in `decided`, and return one path for each.

    Stored locations are replaced only if `is_current`, that is, if the catalog has just been scanned.
    """
    stored_locations = stores.identities.get_locations()
    decided_items = {path: fingerprint for path, fingerprint in fingerprints_by_path.items() if fingerprint in decided}
    locations = {
        location: fingerprint
        for path, fingerprint in chain(decided_items.items(), stores.catalog.get_fingerprints_by_copy().items())
        if fingerprint in decided
        and stored_locations.get(location := get_location(stores.root_directory, path)) != fingerprint
        and (is_current or location not in stored_locations)
    }
    paths = {fingerprint: path for path, fingerprint in decided_items.items()}
    unrecorded = stores.identities.get_unrecorded_fingerprints() & paths.keys()
    entries = stores.catalog.get_entries(paths[fingerprint] for fingerprint in unrecorded)
    identities = {e.photo.fingerprint: PhotoIdentity.from_photo(e.photo) for e in entries if e and e.photo}
    stores.identities.save_identities(identities, locations)
    return paths


def _record_edited_photos(stores: Stores, paths: Iterable[str]) -> dict[int, str]:
    """Do as `record_locations` for the photos at `paths`, in a time that does not depend on the other photos."""
    photos = [entry.photo for entry in stores.catalog.get_entries(paths) if entry and entry.photo]
    stores.identities.save_identities(
        {photo.fingerprint: PhotoIdentity.from_photo(photo) for photo in photos},
        {get_location(stores.root_directory, path): p.fingerprint for p in photos for path in (p.path, *p.copies)},
    )
    return {photo.fingerprint: photo.path for photo in photos}


def read_signatures(
    root_directory: Path, items: Sequence[_Item], job: Job, *, is_low_priority: bool = False
) -> Iterator[bytes | None]:
    """Yield the result of `_read_signature` for each of `items`, computed in worker processes."""
    if items:
        function = partial(_read_signature, root_directory)
        yield from chain.from_iterable(
            map_in_workers(
                function,
                items,
                on_crash=lambda _: b"",
                job=job,
                batch_size=_BATCH_SIZE,
                worker_count=1 if len(items) <= _BATCH_SIZE else None,
                low_priority=is_low_priority,
            )
        )


def _read_signature(root_directory: Path, item: _Item) -> bytes | None:
    """Return the photo's signature: empty if it cannot be decoded, None if its file is unreadable or has changed."""
    from organizer.features.signature import DECODE_SIDE, compute_signature
    from organizer.imaging.decode import decode_image
    from organizer.sources import media_file

    fingerprint, path = item
    try:
        signature = compute_signature(decode_image(root_directory / path, DECODE_SIDE).image)
    except OrganizerError:
        signature = b""
    file = media_file.read_media_file(root_directory, path, [])
    return signature if file and file.fingerprint == fingerprint else None


def _is_jpeg_or_png(path: Path) -> bool:
    from PIL import Image

    with suppress(Exception), Image.open(path, formats=("JPEG", "PNG")):  # Pillow raises nearly every built-in type.
        return True
    return False
