"""The one decode of a photo. Its result is the thumbnail, from which all features are computed.

Call this in worker processes only.
"""

from __future__ import annotations

from io import BytesIO
from typing import TYPE_CHECKING

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import THUMBNAIL_SIDE, ImageSource, ThumbnailCache, read_version

if TYPE_CHECKING:
    from PIL import Image

OFFLINE_MESSAGE = "The photo is on a drive that is not connected."
_JPEG_QUALITY = 85
_MIN_PREVIEW_SIDE = 320  # That of the thumbnail in many phones' HEIC files.


def load_thumbnail(cache: ThumbnailCache | None, source: ImageSource) -> bytes:
    """Return the JPEG thumbnail of `source`, decoding it unless it is in `cache`. Raise `OrganizerError` on failure."""
    from organizer.imaging.decode import decode_image

    if cache and (jpeg := cache.read_entry(source)):
        return jpeg
    if source.is_offline:
        raise OrganizerError(OFFLINE_MESSAGE)
    version, buffer = read_version(source), BytesIO()
    image = decode_image(source.path, THUMBNAIL_SIDE, source.orientation, _MIN_PREVIEW_SIDE).image
    image.save(buffer, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    if cache:
        cache.write_entry(source, version, buffer.getvalue())
    return buffer.getvalue()


def load_thumbnail_image(cache: ThumbnailCache | None, source: ImageSource) -> Image.Image:
    """Return the pixels of `load_thumbnail`, which are the same whether or not it was cached."""
    from PIL import Image

    image = Image.open(BytesIO(load_thumbnail(cache, source)), formats=["JPEG"])
    image.load()
    return image
