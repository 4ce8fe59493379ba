"""Messages about identical copies, which share one fingerprint and therefore one label."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from organizer.formatting import format_list, format_quoted
from organizer.model.feedback import Feedback, normalize_name
from organizer.storage.stores import Stores


class LabeledItem(NamedTuple):
    """A photo, and the label that a table or a sidecar gives it."""

    path: str
    fingerprint: int
    names: tuple[str, ...]  # Outermost first.


def describe_conflicts(items: Sequence[LabeledItem]) -> str:
    """Describe the `items` whose label was overridden by that of a later copy; "" if there are none."""
    last_items = {item.fingerprint: item for item in items}
    conflicts = [
        f"{item.path} is under {format_quoted(' > '.join(last.names))} with {last.path}, "
        f"not {format_quoted(' > '.join(item.names))}"
        for item in items
        if (last := last_items[item.fingerprint]).path != item.path
        and list(map(normalize_name, last.names)) != list(map(normalize_name, item.names))
    ]
    return f"identical copies share one label, so {format_list(conflicts)}" if conflicts else ""


def describe_moves(stores: Stores, before: Feedback, after: Feedback, selected_paths: Collection[str]) -> str:
    """Describe the copies outside `selected_paths` that changed label between `before` and `after`; "" if none did."""
    old_label_ids = {**before.adopted, **before.placements}
    moved = {photo for photo, label_id in after.placements.items() if old_label_ids.get(photo, label_id) != label_id}
    if not moved:
        return ""
    prefixes = stores.list_location_prefixes()
    external = {
        path: photo
        for path, photo in stores.identities.get_locations().items()
        if photo in moved and not path.startswith(prefixes) and os.path.exists(path)
    }
    moves = [
        f"{path} also left {format_quoted(before.labels[old_label_ids[photo]].name)}"
        for path, photo in (stores.catalog.get_fingerprints_by_path(moved) | external).items()
        if photo in moved and path not in selected_paths
    ]
    return f"identical copies share one label, so {format_list(sorted(moves))}" if moves else ""
