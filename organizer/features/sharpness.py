"""A measure of focus and motion blur, for ranking photos of one scene."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL import Image

SHARPNESS_ID = "sharpness-1"
SHARPNESS_DTYPE = np.dtype("<f4")


def measure_sharpness(image: Image.Image) -> NDArray[np.uint8]:
    """Return the bytes of one `SHARPNESS_DTYPE`: the RMS of the Laplacian, relative to the image's contrast."""
    gray = np.asarray(image.convert("L"), np.float32)
    laplacian = 4 * gray[1:-1, 1:-1] - gray[:-2, 1:-1] - gray[2:, 1:-1] - gray[1:-1, :-2] - gray[1:-1, 2:]
    # Dividing by the contrast keeps the brightest frame of a bracketed series from winning.
    sharpness = np.sqrt(np.vdot(laplacian, laplacian) / max(laplacian.size, 1)) / (gray[::4, ::4].std() + 1)
    return np.array([sharpness], SHARPNESS_DTYPE).view(np.uint8)
