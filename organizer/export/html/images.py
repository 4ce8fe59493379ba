"""Encoding of the gallery's JPEG files. Worker processes import this module."""

import io
from pathlib import Path

from organizer.errors import OrganizerError

_MAX_IMAGE_SIDE = 1600
_THUMBNAIL_SIDE = 320


def encode_images(source: tuple[Path, int]) -> list[bytes] | str:
    """Encode a (path, `Photo.orientation`) as an image and a square thumbnail without metadata, or return an error."""
    from PIL import ImageOps

    from organizer.imaging.decode import decode_image

    path, orientation = source
    try:
        image = decode_image(path, _MAX_IMAGE_SIDE, orientation).image
    except OrganizerError as error:
        return str(error)
    side = min(_THUMBNAIL_SIDE, *image.size)
    thumbnail = ImageOps.fit(image.reduce(min(image.size) // side), (side, side))
    encoded_images = []
    for variant in (image, thumbnail):
        variant.save(buffer := io.BytesIO(), "JPEG", quality=84)
        encoded_images.append(buffer.getvalue())
    return encoded_images
