"""An image signature that recognizes a photo after recompression, resizing, rotation, cropping and tone edits.

A signature is a 16 x 16 grayscale thumbnail with the mean color and the aspect ratio. Unlike a bit hash, it can be
resampled, so a crop is found by comparing windows of one signature with the whole of the other.
"""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

DECODE_SIDE = 128
_SIDE = 16
_HEADER = struct.Struct("<3Bf")  # Mean red, green and blue; width divided by height.
_MIN_CONTRAST = 3  # Gray levels; below this range a thumbnail is compression noise.
_MIN_PAPER_LEVEL = 170
_MAX_COLOR_DISTANCE = 6
_CROP_SCALES = np.geomspace(1, 0.45, 17)
_CROP_OFFSET_COUNT = 15
_CROP_SAMPLE_SIDE = 10
_CROP_PENALTY = 0.12  # Subtracted in proportion to the area removed: among many small windows, one matches by chance.
_NO_SEARCH_SIMILARITY = 0.97


class _Signature(NamedTuple):
    pixels: NDArray[np.float32]  # Shape (_SIDE, _SIDE).
    color: NDArray[np.float32]  # Shape (3,).
    aspect_ratio: float


def compute_signature(image: Image.Image) -> bytes:
    """Return the signature of the RGB `image`."""
    pixels = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.HAMMING)
    color = image.resize((1, 1), Image.Resampling.BOX).tobytes()
    return _HEADER.pack(*color, image.width / image.height) + pixels.tobytes()


def compare_signatures(first: bytes, second: bytes) -> float:
    """Return the best correlation of the gradients over all rotations, reflections and crops; at most 1."""
    old, new = _parse_signature(first), _parse_signature(second)
    if _is_featureless(old) or _is_featureless(new):
        # Any two plain gradients correlate, so only absolute values distinguish them.
        distance = min(np.abs(old.pixels - variant.pixels).max() for variant in _list_orientations(new))
        return float(max(distance, np.abs(old.color - new.color).max()) <= _MAX_COLOR_DISTANCE)
    variants = np.stack([variant.pixels for variant in _list_orientations(new)])
    similarity = float((_compute_gradients(variants) @ _compute_gradients(old.pixels)).max())
    if similarity < _NO_SEARCH_SIMILARITY:
        similarity = max(similarity, _search_crops(old, new), _search_crops(new, old))
    # Different pages of one document share their margins and line spacing, so they need a higher correlation.
    is_document = all(np.percentile(signature.pixels, 10) > _MIN_PAPER_LEVEL for signature in (old, new))
    return similarity**3 if is_document else similarity


def _parse_signature(signature: bytes) -> _Signature:
    *color, aspect_ratio = _HEADER.unpack_from(signature)
    pixels = np.frombuffer(signature, np.uint8, offset=_HEADER.size).reshape(_SIDE, _SIDE)
    return _Signature(pixels.astype(np.float32), np.array(color, np.float32), aspect_ratio)


def _is_featureless(signature: _Signature) -> bool:
    """Test whether the pixels are constant, or a linear gradient."""
    return all(np.ptp(np.diff(signature.pixels[1:-1, 1:-1], axis=axis)) < _MIN_CONTRAST for axis in (0, 1))


def _list_orientations(signature: _Signature) -> list[_Signature]:
    """List the four reflections of `signature`, followed by those of its transpose."""
    transposed = _Signature(signature.pixels.T, signature.color, 1 / signature.aspect_ratio)
    return [
        base._replace(pixels=base.pixels[::row_step, ::column_step])
        for base in (signature, transposed)
        for row_step in (1, -1)
        for column_step in (1, -1)
    ]


def _search_crops(full_image: _Signature, part: _Signature) -> float:
    """Return the best similarity of `part` to a window of `full_image` that has the same aspect ratio."""
    orientations = _list_orientations(part)
    (downsample,) = _build_samplers(1.0)
    best_similarity = -1.0
    for variants in (orientations[:4], orientations[4:]):
        targets = _compute_gradients(downsample @ np.stack([variant.pixels for variant in variants]) @ downsample.T)
        ratio = variants[0].aspect_ratio / full_image.aspect_ratio
        for scale in _CROP_SCALES:
            width, height = scale * min(1, ratio), scale * min(1, 1 / ratio)
            if min(width, height) < _CROP_SCALES[-1] * 0.8:
                break
            windows = (_build_samplers(height) @ full_image.pixels)[:, None] @ _build_samplers(width).transpose(0, 2, 1)
            similarity = (_compute_gradients(windows) @ targets.T).max() - _CROP_PENALTY * (1 - width * height)
            best_similarity = max(best_similarity, float(similarity))
    return best_similarity


def _build_samplers(length: float) -> NDArray[np.float32]:
    """Build the matrices that resample windows of relative `length`; shape (offset_count, sample_side, _SIDE)."""
    offsets = np.linspace(0, 1 - length, _CROP_OFFSET_COUNT if length < 1 else 1)
    centers = _SIDE * (offsets[:, None] + length * (np.arange(_CROP_SAMPLE_SIDE) + 0.5) / _CROP_SAMPLE_SIDE)
    radius = max(1, _SIDE * length / _CROP_SAMPLE_SIDE)
    weights = np.maximum(0, radius - np.abs(centers[..., None] - np.arange(_SIDE) - 0.5))
    samplers: NDArray[np.float32] = (weights / weights.sum(-1, keepdims=True)).astype(np.float32)
    return samplers


def _compute_gradients(pixels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Convert images of shape (..., side, side) to unit vectors of their centered gradients."""
    parts = []
    for axis in (-1, -2):
        gradients = np.diff(pixels, axis=axis).reshape(*pixels.shape[:-2], -1)
        # Saturation keeps one strong edge, such as a horizon or a page margin, from dominating.
        gradients /= np.abs(gradients) + 0.5 * np.abs(gradients).mean(-1, keepdims=True) + 0.5
        parts.append(gradients - gradients.mean(-1, keepdims=True))
    vectors = np.concatenate(parts, -1)
    unit_vectors: NDArray[np.float32] = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
    return unit_vectors
