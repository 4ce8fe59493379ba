"""The IDs in a gallery's URLs. They derive from published fields only, and do not depend on list positions."""

import heapq
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from organizer.export.files import compute_digest
from organizer.export.html.public_names import PublicFolder
from organizer.export.html.public_photos import PublicPhoto

_FOLDER_ID_LENGTH = 12
_SAMPLE_SIZE = 8
_SAMPLE_TOKEN_LENGTH = 4
_NAME_COUNTER = re.compile(r" \(\d{1,3}\)$")  # As in "Dogs (2)".


def iter_unique_ids(photos: Sequence[PublicPhoto]) -> Iterator[str]:
    """Yield the ID of each photo, with the suffix "-2", "-3" and so on for identical copies."""
    id_counts: Counter[str] = Counter()
    for photo in photos:
        id_counts[photo.id] += 1
        yield photo.id if id_counts[photo.id] == 1 else f"{photo.id}-{id_counts[photo.id]}"


def build_folder_record(folder: PublicFolder, photo_ids: Sequence[str], identity: object = None) -> dict[str, object]:
    """Return `folder` and its descendants as JSON values with IDs. `photo_ids` are those of its subtree, in preorder.

    A folder is identified by its path of names. The counters of equally named siblings can swap between exports, so
    each of those is identified by its smallest photo ID instead of its counter. `sample` is a bottom-k sketch of the
    photos, by which the page recognizes a folder that was renamed or moved.
    """
    folder_id = compute_digest(json.dumps(identity or folder.name).encode())[:_FOLDER_ID_LENGTH]
    base_names = [_NAME_COUNTER.sub("", child.name).casefold() for child in folder.children]
    name_counts = Counter(base_names)
    children = []
    start = folder.photo_count
    for child, base_name in zip(folder.children, base_names, strict=True):
        child_photo_ids = photo_ids[start : start + _count_photos(child)]
        start += len(child_photo_ids)
        child_key = (base_name, min(child_photo_ids)) if name_counts[base_name] > 1 else child.name.casefold()
        children.append(build_folder_record(child, child_photo_ids, (folder_id, child_key)))
    sample_ids = heapq.nsmallest(_SAMPLE_SIZE, photo_ids)
    sample = [compute_digest(photo_id.encode())[:_SAMPLE_TOKEN_LENGTH] for photo_id in sample_ids]
    return {
        "id": folder_id,
        "sample": sample,
        "name": folder.name,
        "photo_count": folder.photo_count,
        "children": children,
    }


def _count_photos(folder: PublicFolder) -> int:
    return folder.photo_count + sum(map(_count_photos, folder.children))
