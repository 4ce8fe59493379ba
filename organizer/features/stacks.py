"""Grouping of bursts, edits and copies into stacks, from perceptual hashes and metadata."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from organizer.features.duplicates import compute_distances, find_close_pairs, has_detail
from organizer.model.photos import Photo, PhotoTable

Rows = NDArray[np.intp]
Pairs = NDArray[np.intp]  # Shape (pair_count, 2).

_MAX_GAP_SECONDS = 3  # Between consecutive frames of a burst.
_MAX_BURST_SECONDS = 10  # A longer sequence is a time-lapse, unless it has `_MIN_FRAME_RATE`.
_MIN_FRAME_RATE = 2
_MAX_FRAME_COUNT, _MAX_UNDATED_FRAME_COUNT = 300, 20
_TIME_NEIGHBOR_COUNT = 3  # Edits and other cameras' photos may lie between two frames.
# In the hash's 64 lowest frequencies, which tolerate camera shake. Unrelated photos differ in about 32.
_MAX_FRAME_DISTANCE = 18
_MAX_BURST_DIAMETER = 22
# In all 256 bits, for photos of different sizes. Beyond it lie catalog photos of different objects in one pose.
_MAX_RESIZED_DISTANCE = 46
_SHARPNESS_TOLERANCE = 0.03  # Recompression alone changes the sharpness this much.
_EDIT_SUFFIX = re.compile(r"([-_ ~.]+[^\W\d]{2,}.*|~\d+)$")  # As in "-edited", " copy 2" and "~2".


def find_stacks(
    table: PhotoTable,
    hashes: NDArray[np.uint8],
    read_photos: Callable[[Rows], Sequence[Photo]],
    verify_pairs: Callable[[Pairs], NDArray[np.bool_]],
) -> list[Rows]:
    """Return the rows of each stack of two or more photos.

    Parameters
    ----------
    hashes
        Shape (len(table), 32); an all-zero row means no hash.
    read_photos
        Returns the metadata of rows. It is called once, for the candidates only.
    verify_pairs
        Returns a mask of the pairs of rows with close hashes whose content is the same too.
    """
    _, first_rows, image_indices = np.unique(table.fingerprints, return_index=True, return_inverse=True)
    rows = first_rows[has_detail(hashes[first_rows]) & ~table.is_video[first_rows]]
    words = np.ascontiguousarray(hashes).view(np.uint64)
    copy_pairs = rows[find_close_pairs(words[rows])]
    time_pairs = _find_time_neighbors(table, rows[~table.is_screenshot[rows]])
    burst_pairs = time_pairs[compute_distances(words[:, :1], time_pairs.T) <= _MAX_FRAME_DISTANCE]
    edit_pairs = _find_time_neighbors(table, np.flatnonzero(~table.is_video))  # Any copy may have the original name.
    edit_pairs = edit_pairs[table.taken[edit_pairs[:, 0]] == table.taken[edit_pairs[:, 1]]]
    stems = [path.rpartition("/")[2].rpartition(".")[0] for path in table.paths]
    edit_pairs = edit_pairs[[_is_edit_name(stems[a], stems[b]) for a, b in edit_pairs.tolist()]]

    candidates = np.unique(np.concatenate([copy_pairs, burst_pairs, edit_pairs]))
    seconds, (pixel_counts, cameras) = np.full(len(table), np.nan), np.zeros((2, len(table)), np.int64)
    camera_ids: dict[str | None, int] = {None: 0}
    for row, photo in zip(candidates, read_photos(candidates), strict=True):
        if photo.date and photo.date.has_time:
            seconds[row] = table.taken[row].astype(np.int64)
        pixel_counts[row], cameras[row] = _count_pixels(photo), camera_ids.setdefault(photo.camera, len(camera_ids))

    def match_camera(pairs: Pairs) -> NDArray[np.bool_]:
        return np.asarray((np.ptp(cameras[pairs], axis=1) == 0) & (np.ptp(pixel_counts[pairs], axis=1) == 0))

    def filter_pairs(pairs: Pairs, mask: NDArray[np.bool_]) -> Pairs:
        pairs = pairs[mask]
        is_kept = np.asarray(cameras[pairs].any(axis=1))  # What a camera took is no screenshot or document.
        is_kept[~is_kept] = verify_pairs(pairs[~is_kept])
        return pairs[is_kept]

    # One camera at two times took two photos, however alike they are.
    is_retake = match_camera(copy_pairs) & (np.ptp(seconds[copy_pairs], axis=1) > _MAX_GAP_SECONDS)
    is_close = compute_distances(words, copy_pairs.T) <= _MAX_RESIZED_DISTANCE
    copy_pairs = filter_pairs(copy_pairs, ~is_retake & (is_close | (np.ptp(pixel_counts[copy_pairs], axis=1) == 0)))
    burst_pairs = filter_pairs(burst_pairs, match_camera(burst_pairs) & np.isfinite(seconds[burst_pairs]).all(axis=1))
    source_pairs = _link_to_sources(copy_pairs, 2 * pixel_counts + np.isfinite(seconds))

    # A component that is a time-lapse or a pan is tried again without its weaker links.
    links = [source_pairs, edit_pairs[np.isfinite(seconds[edit_pairs]).all(axis=1)]]
    is_open = np.ones(len(table), bool)
    for pairs in (np.concatenate([burst_pairs, copy_pairs]), burst_pairs):
        pairs = pairs[is_open[pairs].all(axis=1)]
        for members in _list_components(pairs, len(table)):
            frames = members[pixel_counts[members] == pixel_counts[members].max()]
            if _is_one_moment(words[frames, 0], seconds[frames]):
                is_open[members] = False
                links.append(np.column_stack([members[:-1], members[1:]]))
    links.append(np.column_stack([np.arange(len(table)), first_rows[image_indices]]))
    return _list_components(np.concatenate(links), len(table))


def rank_members(photos: Sequence[Photo], sharpness: Sequence[float], file_sizes: Sequence[int]) -> list[int]:
    """Return the indices of a stack's `photos`: the cover, then the others by time and path.

    The cover has the most pixels; of those it is the sharpest, and of equally sharp ones the largest file.
    """
    indices = sorted(range(len(photos)), key=lambda index: (photos[index].taken or "~", photos[index].path))
    max_pixel_count = max(map(_count_pixels, photos))
    largest = [index for index in indices if _count_pixels(photos[index]) == max_pixel_count]
    min_sharpness = (1 - _SHARPNESS_TOLERANCE) * max(sharpness[index] for index in largest)
    cover = max(
        (index for index in largest if sharpness[index] >= min_sharpness),
        key=lambda index: (file_sizes[index], -len(photos[index].path)),
    )
    return [cover, *(index for index in indices if index != cover)]


def _count_pixels(photo: Photo) -> int:
    return photo.size[0] * photo.size[1] if photo.size else 0


def _find_time_neighbors(table: PhotoTable, rows: Rows) -> Pairs:
    rows = rows[~np.isnat(table.taken[rows])]
    rows = rows[np.lexsort((table.name_ranks[rows], table.taken[rows]))]
    offsets = range(1, _TIME_NEIGHBOR_COUNT + 1)
    pairs = np.concatenate([np.column_stack([rows[:-offset], rows[offset:]]) for offset in offsets])
    return pairs.compress(np.ptp(table.taken[pairs].astype(np.int64), axis=1) <= _MAX_GAP_SECONDS, axis=0)


def _is_edit_name(*stems: str) -> bool:
    """Test whether one of two file name `stems` names an edit of the other, as IMG_1-edited or Apple's IMG_E1 do."""
    original, edited = sorted(stems, key=len)
    if edited.startswith(original):
        return bool(_EDIT_SUFFIX.match(edited, len(original)))
    return edited.replace("IMG_E", "IMG_", 1) == original


def _link_to_sources(copy_pairs: Pairs, qualities: NDArray[np.int64]) -> Pairs:
    """Link each photo to its closest copy of higher quality. `copy_pairs` are sorted closest first."""
    pairs = np.take_along_axis(copy_pairs, np.argsort(qualities[copy_pairs], axis=1), axis=1)
    pairs = pairs[np.ptp(qualities[pairs], axis=1) > 0]
    return np.asarray(pairs[np.unique(pairs[:, 0], return_index=True)[1]])


def _is_one_moment(coarse_hashes: NDArray[np.uint64], seconds: NDArray[np.float64]) -> bool:
    """Test whether frames are brief enough for a burst, and all resemble each other."""
    frame_count, seconds = len(seconds), seconds[np.isfinite(seconds)]
    if frame_count > (_MAX_FRAME_COUNT if len(seconds) else _MAX_UNDATED_FRAME_COUNT):
        return False
    if len(seconds) and np.ptp(seconds) > max(_MAX_BURST_SECONDS, frame_count / _MIN_FRAME_RATE):
        return False
    return bool(np.bitwise_count(coarse_hashes[:, None] ^ coarse_hashes).max() <= _MAX_BURST_DIAMETER)


def _list_components(pairs: Pairs, row_count: int) -> list[Rows]:
    """List the connected components that have two or more rows."""
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(row_count, row_count))
    _, labels = connected_components(graph, directed=False)
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(labels[rows], prepend=-1)))[1:]
