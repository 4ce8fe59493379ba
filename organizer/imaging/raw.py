"""Decoding of camera RAW files, preferring the embedded preview."""

from io import BytesIO
from pathlib import Path

import rawpy
from PIL import ExifTags, Image

from organizer.sources.limits import check_pixel_count

_EXIF_ORIENTATION_BY_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
_MIN_PREVIEW_SIDE = 512


def open_raw(path: Path) -> Image.Image | None:
    """Return the preview with its EXIF orientation set, or else the demosaiced image; None if `path` is not RAW."""
    try:
        with _read_raw(path) as raw:
            check_pixel_count((raw.sizes.raw_width, raw.sizes.raw_height))
            preview = _extract_preview(raw)
            if preview is None or max(preview.size) < _MIN_PREVIEW_SIDE:
                return _demosaic_raw(raw) or preview
            return preview
    except rawpy.LibRawError:
        return None


def _read_raw(path: Path) -> rawpy.RawPy:
    try:
        return rawpy.imread(str(path))  # Given a path, LibRaw reads only the parts that it needs.
    except UnicodeEncodeError:
        with path.open("rb") as file:
            return rawpy.imread(file)


def _extract_preview(raw: rawpy.RawPy) -> Image.Image | None:
    try:
        thumbnail = raw.extract_thumb()
        if thumbnail.format == rawpy.ThumbFormat.JPEG:
            preview: Image.Image = Image.open(BytesIO(thumbnail.data), formats=["JPEG"])
        else:
            preview = Image.fromarray(thumbnail.data)
    except (rawpy.LibRawError, OSError):
        return None
    preview.getexif()[ExifTags.Base.Orientation] = _EXIF_ORIENTATION_BY_FLIP.get(raw.sizes.flip, 1)
    return preview


def _demosaic_raw(raw: rawpy.RawPy) -> Image.Image | None:
    try:
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))
    except rawpy.LibRawError:
        return None
