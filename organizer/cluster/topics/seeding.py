"""Greedy selection of the tags and embeddings that seed clusters.

An unseeded ART pass depends on the order of the photos, and creates a cluster for every outlier. Seeds are selected
from statistics of all the photos, so a few more photos change them very little.
"""

from __future__ import annotations

import heapq

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.topics.params import SeedingParams
from organizer.cluster.types import MIN_PHOTOS


def select_tag_seeds(
    tags: csr_array, min_gain: float, max_seeds: int, max_tag_frequency: float, params: SeedingParams
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Select up to `max_seeds` anchor tags, each on at most the fraction `max_tag_frequency` of the photos.

    A tag scores 1 for a photo that has it, and more the better it predicts the photo's other tags. Each anchor must
    raise the sum of the photos' best scores by `min_gain`. Return the anchors' columns in `tags` and, with shape
    (photo_count,), the index of each photo's best anchor, or -1.
    """
    by_tag = tags.tocsc()
    columns = tags.indices.astype(np.uint32)  # Unsigned indices skip numba's check for negative indices.
    matrices = tags.indptr, columns, tags.data, by_tag.indptr, by_tag.indices, by_tag.data
    scores = _compute_seed_scores(*matrices, params.smoothing_photos, params.lift_weight)
    tag_counts = np.diff(by_tag.indptr)
    scores[np.repeat((tag_counts > max_tag_frequency * tags.shape[0]) | (tag_counts < MIN_PHOTOS), tag_counts)] = 0
    return _select_seeds(by_tag.indptr, by_tag.indices, scores, tags.shape[0], float(min_gain), max_seeds)


def select_embedding_seeds(
    sample: NDArray[np.float32], min_gain: float, max_seeds: int, params: SeedingParams
) -> NDArray[np.float32]:
    """Return up to `max_seeds` rows of the unit vectors `sample` that cover it, each gaining `min_gain` photos."""
    scores = csr_array(np.maximum(sample @ sample.T - params.min_cosine, 0) / (1 - params.min_cosine))
    seed_rows, _ = _select_seeds(scores.indptr, scores.indices, scores.data, len(sample), float(min_gain), max_seeds)
    return sample[seed_rows]


@njit(cache=True, nogil=True, fastmath=True)
def _compute_seed_scores(
    row_starts: NDArray[np.int32],
    tags: NDArray[np.uint32],
    strengths: NDArray[np.float32],
    tag_starts: NDArray[np.int32],
    rows: NDArray[np.int32],
    tag_strengths: NDArray[np.float32],
    smoothing_photos: float,
    lift_weight: float,
) -> NDArray[np.float32]:
    """Score each CSC entry: its strength times 1 plus the mean log lift that its tag gives the photo's other tags.

    The six arrays are the tag matrix in CSR form, then in CSC form.
    """
    scores = np.zeros(len(rows), np.float32)
    joint_counts = np.zeros(len(tag_starts) - 1, np.int32)
    log_lifts, cooccurring = np.zeros(len(joint_counts), np.float32), np.zeros(len(joint_counts), np.uint32)
    for tag in range(len(joint_counts)):
        start, stop, cooccurring_count = tag_starts[tag], tag_starts[tag + 1], 0
        for row in rows[start:stop]:
            for other in tags[row_starts[row] : row_starts[row + 1]]:
                if not joint_counts[other]:
                    cooccurring[cooccurring_count] = other
                    cooccurring_count += 1
                joint_counts[other] += 1
        for other in cooccurring[:cooccurring_count]:
            prior = (tag_starts[other + 1] - tag_starts[other]) / (len(row_starts) - 1)
            # Leave-one-out: the photo being scored is subtracted from both counts.
            conditional = (joint_counts[other] - 1 + smoothing_photos * prior) / (stop - start - 1 + smoothing_photos)
            log_lifts[other], joint_counts[other] = np.log(1 - lift_weight + lift_weight * conditional / prior), 0
        log_lifts[tag] = 0
        for entry in range(start, stop):
            lift_sum = strength_sum = 0.0
            for offset in range(np.uint64(row_starts[rows[entry]]), np.uint64(row_starts[rows[entry] + 1])):
                lift_sum += strengths[offset] * log_lifts[tags[offset]]
                strength_sum += strengths[offset]
            scores[entry] = tag_strengths[entry] * (1 + lift_sum / strength_sum)
    return scores


@njit(cache=True, nogil=True)
def _select_seeds(
    starts: NDArray[np.int32],
    rows: NDArray[np.int32],
    scores: NDArray[np.float32],
    row_count: int,
    min_gain: float,
    max_seeds: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Run lazy greedy facility location on the CSR matrix (`starts`, `rows`, `scores`) of candidates by rows.

    Gains only decrease, so a candidate is re-evaluated only when its last gain is the largest in the queue. Return the
    selected candidates and each row's index among them, or -1.
    """
    best_scores = np.zeros(row_count, np.float32)
    seed_indices = np.full(row_count, -1, np.int32)
    seeds = np.zeros(max_seeds, np.int32)
    seed_count = 0
    queue = [(-np.inf, candidate) for candidate in range(len(starts) - 1)]
    while queue and seed_count < max_seeds:
        _, candidate = heapq.heappop(queue)
        gain = 0.0
        for entry in range(starts[candidate], starts[candidate + 1]):
            gain += max(scores[entry] - best_scores[rows[entry]], 0)
        if gain < min_gain:
            continue
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, candidate))
            continue
        for entry in range(starts[candidate], starts[candidate + 1]):
            if scores[entry] > best_scores[rows[entry]]:
                best_scores[rows[entry]], seed_indices[rows[entry]] = scores[entry], seed_count
        seeds[seed_count] = candidate
        seed_count += 1
    return seeds[:seed_count], seed_indices
