"""Decoding of photos and videos to upright sRGB images. The format is detected from content, not the extension.

A corrupt file can crash a decoder, so call this in worker processes only.
"""

import re
import warnings
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from organizer.errors import OrganizerError
from organizer.imaging.color_conversion import convert_to_8bit, convert_to_srgb
from organizer.imaging.embedded_previews import scale_size, select_preview
from organizer.imaging.icc_profiles import get_icc_profile
from organizer.sources.extensions import RAW_EXTENSIONS
from organizer.sources.limits import MAX_PIXELS, PIXEL_LIMIT_MESSAGE, check_pixel_count
from organizer.sources.orientation import TRANSPOSED_ORIENTATIONS

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
ImageFile.LOAD_TRUNCATED_IMAGES = True

# An allowlist: Pillow supports more formats, and runs an external program for EPS.
# Both of the last two accept the brand "mif1", but only the AVIF plugin declines a file with another codec.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF", "HEIF")
_RAW_TIFF_TAGS = (ExifTags.Base.DNGVersion, ExifTags.Base.SubIFDs)
_HEIF_TRANSFORM_BOX = re.compile(rb"\0\0\0\x09(irot|imir)")
_TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class DecodedImage(NamedTuple):
    """A decoded image, and its upright (width, height) before downscaling."""

    image: Image.Image
    full_size: tuple[int, int]


def decode_image(
    path: Path, max_side: int | None = None, orientation: int = 1, min_preview_side: int | None = None
) -> DecodedImage:
    """Decode `path` to an upright sRGB image in mode "RGB", downscaled so that no side exceeds `max_side` pixels.

    The EXIF `orientation` is applied after the file's own. With `min_preview_side`, an embedded preview of at least
    that many pixels is decoded instead, even if it is smaller than `max_side`; `full_size` of a video is then unknown.
    Raise `OrganizerError` on failure. Its message omits `path`, since callers display it next to the file.
    """
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            closing(_open_source(path, min_preview_side and max_side)) as source,
        ):
            decoded = _render_image(source, path, max_side, min_preview_side)
            if source.format == "HEIF" and not decoded.image.getbbox():
                # With LOAD_TRUNCATED_IMAGES, the plugin returns black for an undecodable file; this raises instead.
                pillow_heif.open_heif(path).to_pillow()
            return _apply_orientation(decoded, orientation)
    except OrganizerError:
        raise
    except Image.DecompressionBombError as error:
        raise OrganizerError(PIXEL_LIMIT_MESSAGE) from error
    except MemoryError as error:
        raise OrganizerError("There is not enough memory to decode the image.") from error
    except Exception as error:  # Decoders report corruption through nearly every built-in exception type.
        if isinstance(error, OSError) and error.strerror:
            raise OrganizerError(f"The file cannot be read: {error.strerror.lower()}.") from error
        raise OrganizerError("The image data is corrupt.") from error


def _open_source(path: Path, max_frame_side: int | None) -> Image.Image:
    if not path.stat().st_size:  # This also avoids blocking on a pipe or a device.
        raise OrganizerError("The file is empty.")
    try:
        still_image = Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        still_image = None
    if still_image and not _is_raw_candidate(still_image, path):
        return still_image

    from organizer.imaging.raw import open_raw

    if raw := open_raw(path):
        if still_image:
            still_image.close()
        return raw
    if still_image:
        return still_image

    from organizer.imaging.video import open_poster_frame

    if poster := open_poster_frame(path, max_frame_side):
        return poster
    raise OrganizerError("The file is corrupt, or is not in a supported image or video format.")


def _is_raw_candidate(still_image: Image.Image, path: Path) -> bool:
    """Return whether to try LibRaw. Most RAW files are TIFF containers, of which Pillow reads only a thumbnail."""
    if still_image.format != "TIFF":
        return False
    return path.suffix.lower() in RAW_EXTENSIONS or any(tag in still_image.getexif() for tag in _RAW_TIFF_TAGS)


def _render_image(source: Image.Image, path: Path, max_side: int | None, min_preview_side: int | None) -> DecodedImage:
    check_pixel_count(source.size)
    width, height = source.size
    pixels = select_preview(source, path, max_side, min_preview_side) if min_preview_side else source
    size = scale_size((width, height), max_side and min(max_side, max(pixels.size)))
    draft_result = pixels.draft(None, size)
    pixels.load()
    # Read these after load(), which rotates a TIFF itself and parses PNG metadata that follows the pixels.
    orientation, profile = _read_orientation(source, path), get_icc_profile(source)

    image = convert_to_8bit(pixels).resize(
        size, Image.Resampling.BICUBIC, draft_result and draft_result[1], reducing_gap=2
    )
    image = convert_to_srgb(image, profile)
    image.info = {}
    return _apply_orientation(DecodedImage(image, (width, height)), orientation)


def _apply_orientation(decoded: DecodedImage, orientation: int) -> DecodedImage:
    if orientation not in _TRANSPOSE_BY_ORIENTATION:
        return decoded
    full_size = decoded.full_size[::-1] if orientation in TRANSPOSED_ORIENTATIONS else decoded.full_size
    return DecodedImage(decoded.image.transpose(_TRANSPOSE_BY_ORIENTATION[orientation]), full_size)


def _read_orientation(source: Image.Image, path: Path) -> int:
    if source.format == "HEIF":
        # The decoder applies the container's transform boxes. Some camera apps omit them and write only EXIF.
        exif_orientation = source.info.get("original_orientation")
        return exif_orientation if exif_orientation and not _HEIF_TRANSFORM_BOX.search(path.read_bytes()) else 1
    try:
        return int(source.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Corrupt metadata must not prevent decoding.
        return 1
