"""Transfers feedback during a scan: to a photo that replaces another, or from exported sidecars.

Neither transfer is an undo step, and neither overrides the user's latest decision on a photo.
"""

import json
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial

from organizer.feedback import label_edits, label_paths
from organizer.feedback.photo_edits import change_photo_edits, parse_edit
from organizer.model.photos import Photo
from organizer.scanning import identical_copies
from organizer.scanning.identical_copies import LabeledItem
from organizer.storage.photo_catalog import CatalogEntry
from organizer.storage.settings_store import encode_directory_key
from organizer.storage.stores import Stores


def transfer_alias_feedback(stores: Stores, outdated_paths: Sequence[str], entries: Sequence[CatalogEntry]) -> None:
    """Migrate feedback when a RAW gains or loses its JPEG, or when that JPEG is regenerated."""
    old_entries = {entry.path: entry for entry in stores.catalog.get_entries(outdated_paths) if entry}
    old_by_new = {alias: old.photo.fingerprint for old in old_entries.values() if old.photo for alias in old.aliases}
    for entry in entries:
        for alias in entry.aliases:
            old_by_new.pop(alias, None)  # Still a companion.
        if not (photo := entry.photo):
            continue
        old = old_entries.get(entry.path)
        old_photo = old.photo if old else None
        if old and old_photo and old_photo.fingerprint != photo.fingerprint and set(old.aliases) & set(entry.aliases):
            old_by_new[photo.fingerprint] = old_photo.fingerprint
        elif entry.aliases:
            old_by_new[photo.fingerprint] = entry.aliases[0]
    stores.feedback.migrate_feedback(old_by_new)


def restore_feedback(stores: Stores, paths: Container[str]) -> None:
    """Restore the placements and other decisions that the exported sidecars of the items at `paths` record."""
    photos = stores.catalog.list_sidecar_labels(paths)
    _restore_placements(stores, [photo for photo in photos if photo.placed_under or photo.adopted_under])
    _restore_photo_edits(stores, photos)


def _restore_photo_edits(stores: Stores, photos: Sequence[Photo]) -> None:
    """Restore each exported rating, date, town and list of people, unless that field has been edited here."""
    changes = []
    for photo in photos:
        for text in photo.exported_edits:
            with suppress(ValueError, TypeError, KeyError):  # A damaged record is ignored.
                changes.append(parse_edit(photo.fingerprint, *json.loads(text)))
    if changes := stores.feedback.filter_unedited(changes):
        stores.feedback.edit(None, partial(change_photo_edits, changes=changes))


def _restore_placements(stores: Stores, photos: Sequence[Photo]) -> None:
    """Restore the placements and adoptions of the `photos` that have had no label decision."""
    if not (undecided := stores.feedback.filter_undecided(photo.fingerprint for photo in photos)):
        return
    adoptions = [LabeledItem(*photo[:2], label_edits.clamp_label_names(photo.adopted_under)) for photo in photos]
    placements = [LabeledItem(*photo[:2], label_edits.clamp_label_names(photo.placed_under)) for photo in photos]
    placed_names, adopted_names = (
        {item.fingerprint: item.names for item in items if item.names} for items in (placements, adoptions)
    )
    local = stores.catalog.get_paths_by_fingerprint().keys()
    origin_root = encode_directory_key(stores.root_directory)
    feedback = stores.feedback.edit(
        None, lambda f: label_paths.restore_assignments(f, placed_names, adopted_names, origin_root, undecided, local)
    )
    restored = undecided & {*feedback.placements, *feedback.adopted}
    items = [item for item in (*adoptions, *placements) if item.names and item.fingerprint in restored]
    if conflicts := identical_copies.describe_conflicts(items):
        stores.decisions.add_notice(f"Labels were restored from sidecars; {conflicts}.")
