"""A second comparison for the images whose perceptual hashes match although their content differs.

The hash of a screenshot describes its layout rather than its text, and that of a video describes one early frame.
A descriptor has one byte for its kind, followed by a grayscale thumbnail, or by a duration and several frame hashes.
"""

import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from organizer.errors import OrganizerError
from organizer.features.perceptual_hash import HASH_BYTES, MAX_DISTANCE, hash_image

DESCRIPTOR_ID = "copy-details-1"
_PHOTO, _GRAPHIC, _VIDEO = range(3)
_SIDE = 96
_DESCRIPTOR_BYTES = 1 + _SIDE**2
_DECODE_SIDE = 1024
_FLATNESS_SIDE = 256
_MIN_FLAT_SHARE = 0.5  # Of the pixels that equal their right and lower neighbor; sensor noise prevents this in photos.
_MAX_PIXEL_DIFFERENCE = 14  # Gray levels.
_PROBE_COUNT = 256
_FRAME_FRACTIONS = (0.3, 0.5, 0.7, 0.9)
_DURATION = struct.Struct("<f")
_MAX_DURATION_DIFFERENCE_SECONDS = 1.0


def compute_descriptor(path: Path, orientation: int = 1) -> NDArray[np.uint8] | None:
    """Return the descriptor of a video or graphic; None for a photo, whose hash suffices, or if decoding fails."""
    from PIL import Image

    from organizer.imaging.decode import decode_image
    from organizer.imaging.video import sample_frames

    with suppress(OrganizerError, OSError):
        if video := sample_frames(path, _FRAME_FRACTIONS, _FLATNESS_SIDE):
            duration, frames = video
            hashes = b"".join(hash_image(frame).tobytes() for frame in frames)
            return _build_descriptor(_VIDEO, _DURATION.pack(duration) + hashes)
        image = decode_image(path, _DECODE_SIDE, orientation).image.convert("L")
        if min(image.size) < _FLATNESS_SIDE:  # So small a copy is too blurred to compare by pixel.
            return None
        pixels = np.asarray(image.reduce(min(image.size) // _FLATNESS_SIDE))
        is_flat = (pixels[1:, 1:] == pixels[:-1, 1:]) & (pixels[1:, 1:] == pixels[1:, :-1])
        if is_flat.sum() >= _MIN_FLAT_SHARE * pixels.size:
            return _build_descriptor(_GRAPHIC, image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR).tobytes())
    return None


def cluster_descriptors(descriptors: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Return per row of `descriptors` the first row that has the same content. An all-zero row is a photo."""
    kinds, payloads = descriptors[:, 0], descriptors[:, 1:]
    representatives = np.arange(len(descriptors))
    for kind, cluster_payloads in ((_GRAPHIC, _cluster_graphics), (_VIDEO, _cluster_videos)):
        if len(rows := np.flatnonzero(kinds == kind)):
            representatives[rows] = rows[cluster_payloads(payloads[rows])]
    # A tiny or noisy copy of a graphic counts as a photo, so photos join the graphic if there is only one.
    is_joined = kinds != _VIDEO if len(np.unique(representatives[kinds == _GRAPHIC])) == 1 else kinds == _PHOTO
    representatives[is_joined] = is_joined.argmax()
    return representatives


def _build_descriptor(kind: int, payload: bytes) -> NDArray[np.uint8]:
    return np.frombuffer((bytes([kind]) + payload).ljust(_DESCRIPTOR_BYTES, b"\0"), np.uint8)


def _cluster_graphics(thumbnails: NDArray[np.uint8]) -> NDArray[np.intp]:
    # The pixels that vary most reject nearly all pairs, which keeps thousands of screenshots of one app fast.
    probes = thumbnails[:, np.ptp(thumbnails, axis=0).argsort()[-_PROBE_COUNT:]].astype(np.int16, order="C")
    representatives = np.full(len(thumbnails), -1)
    for row in range(len(thumbnails)):
        if representatives[row] < 0:
            rows = row + np.flatnonzero(np.abs(probes[row:] - probes[row]).max(axis=1) <= _MAX_PIXEL_DIFFERENCE)
            differences = np.abs(thumbnails[rows].astype(np.int16) - thumbnails[row]).max(axis=1)
            representatives[rows[(differences <= _MAX_PIXEL_DIFFERENCE) & (representatives[rows] < 0)]] = row
    return representatives


def _cluster_videos(payloads: NDArray[np.uint8]) -> NDArray[np.intp]:
    durations = payloads[:, : _DURATION.size].copy().view(_DURATION.format).ravel()
    hashes = payloads[:, _DURATION.size :][:, : len(_FRAME_FRACTIONS) * HASH_BYTES].reshape(
        len(payloads), -1, HASH_BYTES
    )
    representatives = np.full(len(payloads), -1)
    for row in range(len(payloads)):
        if representatives[row] < 0:
            is_match = (np.bitwise_count(hashes ^ hashes[row]).sum(axis=2) <= MAX_DISTANCE).all(axis=1)
            is_match &= np.abs(durations - durations[row]) <= _MAX_DURATION_DIFFERENCE_SECONDS
            representatives[is_match & (representatives < 0)] = row
    return representatives
