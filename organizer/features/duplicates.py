"""Duplicate detection by fingerprint and by perceptual hash."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from organizer.features.copy_verification import cluster_descriptors, compute_descriptor
from organizer.features.perceptual_hash import FEATURELESS_HASH, MAX_DISTANCE, compute_perceptual_hash

_ROUND_COUNT = 64
_NEIGHBOR_COUNT = 3


def find_duplicate_groups(fingerprints: NDArray[np.int64], hashes: NDArray[np.uint8] | None) -> list[NDArray[np.int32]]:
    """Return the groups of two or more rows with equal fingerprints or close hashes, ordered by first row.

    `fingerprints` has shape (photo_count,) and `hashes` (photo_count, 32); an all-zero row means no hash.
    """
    _, first_rows, unique_indices = np.unique(fingerprints, return_index=True, return_inverse=True)
    representatives = np.arange(len(first_rows))
    if hashes is not None:
        hashes = hashes[first_rows]
        hashed_indices = np.flatnonzero(has_detail(hashes))
        representatives[hashed_indices] = hashed_indices[_find_representatives(hashes[hashed_indices].view(np.uint64))]
    group_ids = representatives[unique_indices]
    rows = np.flatnonzero(np.bincount(group_ids)[group_ids] > 1).astype(np.int32)
    rows = rows[np.argsort(group_ids[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(group_ids[rows], prepend=-1)))[1:]
    return sorted(groups, key=lambda group: group[0])


def has_detail(hashes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Return a mask of the `hashes` that can be compared: those of decodable images that are not blank."""
    return np.asarray(hashes.any(axis=1) & (hashes != FEATURELESS_HASH).any(axis=1))


def are_near_copies(paths: tuple[Path, Path]) -> bool:
    """Return whether both `paths` decode to images with detail that have close hashes and the same content."""
    first_hash, second_hash = map(compute_perceptual_hash, paths)
    if first_hash is None or second_hash is None or (first_hash == FEATURELESS_HASH).all():
        return False
    if np.bitwise_count(first_hash ^ second_hash).sum() > MAX_DISTANCE:
        return False
    first, second = map(compute_descriptor, paths)
    return first is None or second is None or not cluster_descriptors(np.stack([first, second])).any()


def split_group(rows: NDArray[np.int32], descriptors: NDArray[np.uint8] | None) -> list[NDArray[np.int32]]:
    """Return the subgroups of two or more `rows` with the same content. `descriptors` is None if all are photos."""
    if descriptors is None:
        return [rows]
    representatives = cluster_descriptors(descriptors)
    return [rows[representatives == row] for row in np.flatnonzero(np.bincount(representatives) > 1)]


def _find_representatives(hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Return the index of each hash's group representative, by union-find over close pairs.

    Closest pairs merge first, and only if their representatives are close too. Otherwise the frames of a slow pan
    would chain into one group.
    """
    parents = list(range(len(hashes)))

    def find_root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for pair in find_close_pairs(hashes).tolist():
        first, second = sorted(map(find_root, pair))
        if first != second and np.bitwise_count(hashes[first] ^ hashes[second]).sum() <= MAX_DISTANCE:
            parents[second] = first
    return np.array([find_root(index) for index in range(len(hashes))], np.intp)


def find_close_pairs(hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Return index pairs within `MAX_DISTANCE`, closest first, with shape (pair_count, 2).

    This is locality-sensitive hashing: each round sorts by a random subset of the 64 lowest-frequency bits, which edits
    seldom flip, and compares neighbors.
    """
    hash_count = len(hashes)
    rng = np.random.default_rng(0)
    pair_codes = []
    for _ in range(_ROUND_COUNT):
        bit_mask = sum(1 << int(bit) for bit in rng.choice(64, hash_count.bit_length() + 1, replace=False))
        keys = hashes[:, 0] & np.uint64(bit_mask)
        order = np.argsort(keys)
        keys = keys[order]
        for offset in range(1, _NEIGHBOR_COUNT + 1):
            indices = np.flatnonzero(keys[offset:] == keys[:-offset])
            pairs = np.stack([order[indices], order[indices + offset]])
            pairs = pairs[:, compute_distances(hashes, pairs) <= MAX_DISTANCE]
            pair_codes.append(pairs.min(axis=0) * hash_count + pairs.max(axis=0))
        # A plain `np.unique` uses a hash table, which is much slower than a sort once it outgrows the CPU cache.
        codes = np.sort(np.concatenate(pair_codes))
        pair_codes = [codes[np.diff(codes, prepend=-1) > 0]]
    pairs = np.stack(np.divmod(pair_codes[0], max(hash_count, 1)))
    return pairs.T[np.argsort(compute_distances(hashes, pairs), kind="stable")]


def compute_distances(hashes: NDArray[np.uint64], pairs: NDArray[np.intp]) -> NDArray[np.int16]:
    bit_counts = np.bitwise_count(hashes.take(pairs[0], axis=0) ^ hashes.take(pairs[1], axis=0))
    return np.asarray(bit_counts.sum(axis=1, dtype=np.int16))
