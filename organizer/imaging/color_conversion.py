"""Conversion of any Pillow mode and ICC profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO
from itertools import chain, product

from PIL import Image, ImageChops, ImageCms

_BACKGROUND_COLOR = "white"  # Most transparent images are designed for a white page.


def convert_to_8bit(image: Image.Image) -> Image.Image:
    """Convert `image` to an 8-bit mode that supports resampling, without changing its color space."""
    if image.mode.startswith("I") or image.mode == "F":
        return _scale_gray_to_8bit(image)
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK", "LAB": "LAB"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def convert_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert `image`, a result of `convert_to_8bit`, from the ICC `profile` to opaque sRGB in mode "RGB"."""
    if image.mode in ("LA", "RGBA"):
        opaque = convert_to_srgb(image.convert(image.mode.removesuffix("A")), profile)
        return Image.composite(opaque, Image.new("RGB", image.size, _BACKGROUND_COLOR), image.getchannel("A"))
    if profile and (transform := _build_srgb_transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _scale_gray_to_8bit(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns a 16-bit scan white.
    import numpy as np

    values = np.asarray(image)
    if image.mode == "F":
        values = np.nan_to_num(values)
    white_level = max(float(values.max()), 1 if image.mode == "F" else 65535)
    return Image.fromarray(np.multiply(values, 255.5 / white_level, dtype=np.float32).clip(0, 255).astype(np.uint8))


@lru_cache(maxsize=16)  # Building a transform costs more than applying it to a thumbnail.
def _build_srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Build a transform to sRGB; return None if `profile` is sRGB, is corrupt, or does not match `mode`."""
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    return None if mode == "RGB" and _is_identity_transform(transform) else transform


def _is_identity_transform(transform: ImageCms.ImageCmsTransform) -> bool:
    """Test `transform` on sample colors. The profile name is unreliable: some linear profiles are named sRGB."""
    levels = bytes(chain.from_iterable(product(range(0, 256, 17), repeat=3)))
    samples = Image.frombytes("RGB", (len(levels) // 3, 1), levels)
    return max(ImageChops.difference(samples, transform.apply(samples)).tobytes()) <= 1
