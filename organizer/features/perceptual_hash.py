"""A perceptual hash: the signs of an image's 256 lowest-frequency DCT coefficients, in ascending frequency."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.imaging.thumbnails import load_thumbnail_image

if TYPE_CHECKING:
    from PIL import Image

HASH_ID = "cosine-signs-2"
HASH_BYTES = 32
MAX_DISTANCE = 56  # Hamming distance of near copies, of 256 bits. Unrelated photos differ in about half.
FEATURELESS_HASH = np.full(
    HASH_BYTES, 255, np.uint8
)  # For blank frames and plain gradients, whose signs would be noise.
_IMAGE_SIDE = 64
_MIN_MEDIAN_COEFFICIENT = 1.5  # Quantization to 8 bits alone gives coefficients of about 0.2.

_INDICES = np.arange(_IMAGE_SIDE)
_DCT_MATRIX = np.cos(np.pi * np.outer(_INDICES, _INDICES + 0.5) / _IMAGE_SIDE) * np.sqrt(2 / _IMAGE_SIDE)
_FREQUENCY_ORDER = np.argsort(np.add.outer(_INDICES**2, _INDICES**2), axis=None, kind="stable")
_LOWEST_FREQUENCIES = _FREQUENCY_ORDER[1 : 8 * HASH_BYTES + 1]


def compute_perceptual_hash(path: Path, orientation: int = 1) -> NDArray[np.uint8] | None:
    """Return a hash of shape (HASH_BYTES,) that is never all zero; None if `path` cannot be decoded."""
    try:
        return hash_image(load_thumbnail_image(None, ImageSource(path, orientation)))
    except OrganizerError:
        return None


def hash_image(image: Image.Image) -> NDArray[np.uint8]:
    from PIL import Image

    gray = np.asarray(image.convert("F").resize((_IMAGE_SIDE, _IMAGE_SIDE), Image.Resampling.BILINEAR))
    coefficients = (_DCT_MATRIX @ gray @ _DCT_MATRIX.T).ravel()[_LOWEST_FREQUENCIES]
    signs = np.packbits(coefficients > 0)
    return (
        signs if signs.any() and np.median(np.abs(coefficients)) >= _MIN_MEDIAN_COEFFICIENT else FEATURELESS_HASH.copy()
    )
