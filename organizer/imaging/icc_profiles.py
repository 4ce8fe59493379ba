"""ICC profile lookup, including color spaces that cameras identify by a code instead of embedding a profile."""

import struct
from contextlib import suppress
from functools import cache

from PIL import ExifTags, Image, ImageCms

_Colorants = tuple[tuple[float, float, float], ...]  # Red, green and blue in XYZ, adapted to D50.

_ADOBE_RGB: _Colorants = ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446))
_DISPLAY_P3: _Colorants = ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841))
_REC_2020: _Colorants = ((0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969))
_COLORANTS_BY_H273_CODE = {9: _REC_2020, 12: _DISPLAY_P3}
_EXIF_SRGB = 1
_TAG_TABLE_OFFSET = 128  # The tag count is at this byte, followed by each tag's signature, offset and size.


def get_icc_profile(image: Image.Image) -> bytes | None:
    """Return the ICC profile of `image`, or None for sRGB."""
    if embedded := image.info.get("icc_profile"):
        return embedded if isinstance(embedded, bytes) else None
    if colorants := _COLORANTS_BY_H273_CODE.get(image.info.get("nclx_profile", {}).get("color_primaries")):
        return _build_profile(colorants)
    return _build_profile(_ADOBE_RGB) if _has_adobe_rgb_exif(image) else None


def _has_adobe_rgb_exif(image: Image.Image) -> bool:
    with suppress(Exception):  # Missing or corrupt metadata must not prevent decoding.
        exif = image.getexif()
        if exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ColorSpace] != _EXIF_SRGB:
            return bool(exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex] == "R03")
    return False


@cache
def _build_profile(colorants: _Colorants) -> bytes:
    """Return the sRGB profile with its primaries replaced by `colorants`. Its tone curve approximates the others."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, colorant in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colorants, strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag, _TAG_TABLE_OFFSET) + len(tag))
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 2**16) for value in colorant))
    return bytes(profile)
