"""Image descriptors that need no download: dense SIFT and color, in 256 bytes per photo.

The visual words are fixed, not learned from the library, so a descriptor never depends on other photos.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL import Image
    from scipy.sparse import csr_array

DESCRIPTOR_ID = "classic-2"  # The feature store's ID; change it whenever the descriptors change.

_IMAGE_SIDE = 64
_PATCH_SIDE = 16
# A 9 x 9 grid gives the paper's 81 patches.
_PATCH_CENTERS = range(_PATCH_SIDE // 2, _IMAGE_SIDE - _PATCH_SIDE // 2 + 1, 6)
_DOMINANCE_BIN_EDGES = (0.2, 0.27, 0.37)  # The strongest direction's fraction of a patch's gradients.
_MIN_CHROMATIC_LEVEL = 32  # Below this saturation or brightness, a pixel counts as gray.
_LAYOUT_SIDE = 4
_LAYOUT_WEIGHTS = np.tile(np.array([1, 2, 2], np.float32), _LAYOUT_SIDE**2) * 0.6  # Lab varies most in lightness.

_SHAPE_WORD_COUNT = 8 * 4 * 4
_HUE_WORD_COUNT = 12 * 2 * 3
_COLOR_WORD_COUNT = _HUE_WORD_COUNT + 8
_WORD_COUNT = _SHAPE_WORD_COUNT + _COLOR_WORD_COUNT
_BLOCK_ROWS = 4096


def compute_descriptor(image: Image.Image) -> NDArray[np.uint8]:
    """Return the shape histogram, color histogram and color layout of the RGB `image`, shape (256,)."""
    rgb = np.asarray(image.resize((_IMAGE_SIDE, _IMAGE_SIDE)))
    shape_histogram = _compute_histogram(_quantize_gradients(rgb), _SHAPE_WORD_COUNT)
    color_histogram = _compute_histogram(_quantize_colors(rgb), _COLOR_WORD_COUNT)
    return np.concatenate([shape_histogram, color_histogram, _compute_color_layout(rgb)])


def build_visual_word_matrix(descriptors: NDArray[np.uint8]) -> csr_array:
    """Return the matrix A of WIC-IVTF, shape (photo_count, word_count). An all-zero descriptor gives an empty row."""
    from scipy.sparse import csr_array

    return csr_array(descriptors[:, :_WORD_COUNT]).astype(np.float32)


def normalize_descriptors(descriptors: NDArray[np.uint8]) -> NDArray[np.float16]:
    """Scale `descriptors`, shape (photo_count, 256), to unit rows for cosine similarity. Zero rows stay zero."""
    from organizer.cluster.sparse_ops import normalize_rows  # Imports SciPy, which the workers do not need.

    vectors = np.zeros(descriptors.shape, np.float16)
    nonzero_rows = np.flatnonzero(descriptors.any(axis=1))
    for start in range(0, len(nonzero_rows), _BLOCK_ROWS):
        rows = nonzero_rows[start : start + _BLOCK_ROWS]
        block = descriptors[rows].astype(np.float32)
        block[:, _WORD_COUNT:] = (block[:, _WORD_COUNT:] - 128) * _LAYOUT_WEIGHTS
        vectors[rows] = normalize_rows(block)
    return vectors


def _compute_histogram(words: NDArray[np.intp], word_count: int) -> NDArray[np.uint8]:
    """Return the square root of each word's frequency, scaled to 255, so that uniform backgrounds do not dominate."""
    return np.asarray(np.rint(255 * np.sqrt(np.bincount(words.ravel(), minlength=word_count) / words.size)), np.uint8)


def _quantize_gradients(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Return one word per patch, encoding its dominant SIFT direction and axis, and the degree of dominance."""
    import cv2

    # OpenCV's descriptor spans six times the size of its key point.
    keypoints = [cv2.KeyPoint(x, y, _PATCH_SIDE / 6, angle=0) for y in _PATCH_CENTERS for x in _PATCH_CENTERS]
    _, descriptors = cv2.SIFT.create().compute(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), keypoints)
    directions = np.reshape(descriptors, (len(keypoints), -1, 8)).sum(axis=1)
    axes = directions[:, :4] + directions[:, 4:]
    dominance = np.digitize(directions.max(axis=1) / np.maximum(directions.sum(axis=1), 1), _DOMINANCE_BIN_EDGES)
    return np.asarray((directions.argmax(axis=1) * 4 + axes.argmax(axis=1)) * 4 + dominance)


def _quantize_colors(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Return one word per pixel: 12 hues x 2 saturations x 3 brightnesses, or one of 8 gray levels."""
    import cv2

    hue, saturation, brightness = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL).astype(np.intp).T
    hue_bin = np.rint(hue * 12 / 256).astype(np.intp) % 12
    chromatic_words = (hue_bin * 2 + saturation // 128) * 3 + brightness * 3 // 256
    is_gray = np.minimum(saturation, brightness) < _MIN_CHROMATIC_LEVEL
    return np.asarray(np.where(is_gray, _HUE_WORD_COUNT + brightness // 32, chromatic_words))


def _compute_color_layout(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return a flattened 4 x 4 Lab image, which distinguishes scenes that have the same color histogram."""
    import cv2

    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB)
    return cv2.resize(lab, (_LAYOUT_SIDE, _LAYOUT_SIDE), interpolation=cv2.INTER_AREA).astype(np.uint8).ravel()
