"""The photos of the gallery that an export is about to replace."""

import json
import re
from collections.abc import Iterable, Mapping

from organizer.errors import OrganizerError
from organizer.export.html.public_photos import PublicPhoto, compute_photo_id
from organizer.export.plan import ExportOptions, ExportScope
from organizer.formatting import format_count
from organizer.model.directories import OfflinePaths

_PAGE_DATA = re.compile(rb'<script [^>]*type="application/json"[^>]*>([^<]*)')


def read_image_keys(page: bytes) -> dict[str, str]:
    """Map the ID of each photo of the unmodified `page` to its image key. The key stands in for a missing ID."""
    records = json.loads(match[1])["photos"] if (match := _PAGE_DATA.search(page)) else []
    id_index = PublicPhoto._fields.index("id")
    return {record[id_index if len(record) > id_index else 0].partition("-")[0]: record[0] for record in records}


def check_dropped_photos(
    scope: ExportScope, options: ExportOptions, previous_keys: Mapping[str, str], photos: Iterable[PublicPhoto]
) -> str:
    """Return a sentence about the previous photos that `photos` lack. Raise OrganizerError if they have to stay."""
    kept = {value for photo in photos for value in (photo.id, photo.key)}
    if not (dropped_ids := previous_keys.keys() - kept):
        return ""
    count_text = format_count(len(dropped_ids), "photo")
    if scope.selected_rows is not None and not options.replace:
        raise OrganizerError(
            f"The gallery in {options.destination} has {count_text} that this export would take out; "
            "choose another destination, or pass --replace."
        )
    table = scope.tree.table
    if scope.offline.prefixes and not dropped_ids <= set(map(compute_photo_id, table.fingerprints.tolist())):
        has_ids = all(photo_id != key for photo_id, key in previous_keys.items())
        is_cataloged = all(OfflinePaths((prefix,)).get_mask(table).any() for prefix in scope.offline.prefixes)
        if not (has_ids and is_cataloged):
            raise OrganizerError(
                f"The gallery in {options.destination} may have photos from an offline drive; connect it first."
            )
    return f" This takes {count_text} out of the earlier gallery."
