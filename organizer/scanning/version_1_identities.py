"""Recovers identities from the catalogs of version 1, whose decisions database has only fingerprints."""

import os
from collections.abc import Mapping

from organizer.storage.identity_store import PhotoIdentity, get_location
from organizer.storage.photo_catalog import read_version_1_photos
from organizer.storage.settings_store import decode_directory_key
from organizer.storage.stores import Stores


def recover_identities(stores: Stores, fingerprints_by_path: Mapping[str, int]) -> None:
    """Record the decided photos that were replaced or removed before the library's first scan with identities.

    `fingerprints_by_path` are the library's current photos. Other libraries count too, since it may have been renamed.
    """
    if not (missing := stores.identities.get_unrecorded_fingerprints().difference(fingerprints_by_path.values())):
        return
    current = {
        get_location(stores.root_directory, path): fingerprint for path, fingerprint in fingerprints_by_path.items()
    }
    label_roots = (
        decode_directory_key(key) for label in stores.feedback.read().labels.values() if (key := label.origin_root)
    )
    for root in {stores.root_directory, *label_roots, *stores.settings.list_recent_directories()}:
        photos = read_version_1_photos(Stores(root).cache_directory)
        cataloged = {photo.fingerprint for photo in photos}
        candidates = {get_location(root, photo.path): photo for photo in photos if photo.fingerprint in missing}
        # A file that the same catalog had under another name was renamed, not re-saved.
        changed = {
            location: photo
            for location, photo in candidates.items()
            if (current[location] not in cataloged if location in current else not os.path.exists(location))
        }
        stores.identities.save_identities(
            {photo.fingerprint: PhotoIdentity.from_photo(photo) for photo in changed.values()},
            {location: photo.fingerprint for location, photo in changed.items()},
        )
