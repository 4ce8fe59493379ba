"""The gallery's single HTML page, with inline style, script and data."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from string import Template

from organizer.export.html.addresses import build_folder_record, iter_unique_ids
from organizer.export.html.public_names import PublicFolder
from organizer.export.html.public_photos import PublicPhoto
from organizer.export.html.search_data import build_language_rules, find_tag_parts
from organizer.runtime import app_directories

# In dependency order. They are joined, because a page that is opened from disk cannot import modules.
_SCRIPT_NAMES = ("model.js", "search.js", "folders.js", "grid.js", "viewer.js", "navigation.js")


def render_page(root: PublicFolder, photos: Sequence[PublicPhoto]) -> bytes:
    """Render the page as UTF-8. `photos` are in the preorder of `root`, so each folder is one contiguous range."""
    data = json.dumps(_build_page_data(root, photos), separators=(",", ":"))
    style, script = _read_asset("gallery.css"), "\n".join(map(_read_asset, _SCRIPT_NAMES))
    page = Template(_read_asset("page.html")).substitute(
        title=html.escape(root.name),
        style=style,
        style_hash=_compute_csp_hash(style),
        script=script,
        script_hash=_compute_csp_hash(script),
        data=data.replace("<", r"\u003c"),  # Prevents text from closing the script element.
    )
    return page.encode(errors="replace")


def _build_page_data(root: PublicFolder, photos: Sequence[PublicPhoto]) -> dict[str, object]:
    tags = list(dict.fromkeys(tag for photo in photos for tag in photo.tags))
    tag_indices = {tag: index for index, tag in enumerate(tags)}
    photo_ids = list(iter_unique_ids(photos))
    return {
        "root": build_folder_record(root, photo_ids),
        "tags": tags,
        "tag_parts": find_tag_parts(tags, photos),
        "photos": [
            (photo.key, photo.title, photo.day, [tag_indices[tag] for tag in photo.tags], int(photo.is_video), photo_id)
            for photo, photo_id in zip(photos, photo_ids, strict=True)
        ],
        "language": build_language_rules(),
    }


def _read_asset(name: str) -> str:
    return app_directories.get_resource_path("gallery", name).read_text("utf-8")


def _compute_csp_hash(text: str) -> str:
    """Return the Content-Security-Policy source expression that allows the inline `text`."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
