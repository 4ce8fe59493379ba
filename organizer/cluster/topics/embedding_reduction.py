"""Dimensionality reduction and neighbor smoothing of image embeddings."""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import normalize_rows
from organizer.cluster.topics.params import ChannelParams, ProjectionParams
from organizer.jobs import Job

_BLOCK_SIZE = 2048
_VARIANCE_EPSILON = 1e-3


def reduce_embeddings(
    embeddings: NDArray[np.float16] | None, rows: NDArray[np.int64], params: ProjectionParams
) -> NDArray[np.float32]:
    """Project `embeddings[rows]` onto their whitened principal components, fitted on the first of `rows`.

    Whitening keeps the largest contrasts, such as animal against street, from dominating cat against dog. The result is
    (len(rows), component_count), with unit rows, or zero rows for zero input. Its width is 0 for under two embeddings.
    """
    if embeddings is None:
        return np.zeros((len(rows), 0), np.float32)
    nonzero_indices = np.flatnonzero(np.take(embeddings.any(axis=1), rows))
    sample = embeddings[rows[nonzero_indices[: params.sample_size]]].astype(np.float32)
    if len(sample) < 2:
        return reduce_embeddings(None, rows, params)
    center = sample.mean(axis=0)
    projection = _fit_whitening(sample - center, params)
    reduced = np.zeros((len(rows), projection.shape[1]), np.float32)
    for start in range(0, len(nonzero_indices), _BLOCK_SIZE):
        block = nonzero_indices[start : start + _BLOCK_SIZE]
        reduced[block] = normalize_rows((embeddings[rows[block]] - center) @ projection)
    return reduced


def smooth_with_neighbors(
    embeddings: NDArray[np.float32], sample_size: int, params: ChannelParams, job: Job
) -> NDArray[np.float32]:
    """Center `embeddings` and replace each by the normalized mean of its nearest neighbors. Zero rows stay zero.

    Neighbors come from the first `sample_size` non-zero rows, which in fingerprint order are a random sample.
    """
    nonzero_rows = np.flatnonzero(embeddings.any(axis=1))
    smoothed = np.zeros_like(embeddings)
    if len(nonzero_rows):
        center = embeddings.sum(axis=0) / len(nonzero_rows)
        sample = normalize_rows(embeddings[nonzero_rows[:sample_size]] - center)
        k = min(params.max_neighbors, len(sample) // params.photos_per_neighbor + params.min_neighbors, len(sample))
        for start in range(0, len(nonzero_rows), _BLOCK_SIZE):
            job.raise_if_cancelled()
            rows = nonzero_rows[start : start + _BLOCK_SIZE]
            smoothed[rows] = normalize_rows(_sum_top_k((embeddings[rows] - center) @ sample.T, sample, k))
    return smoothed


def find_nearest(embeddings: NDArray[np.float32], candidates: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return, for each row of `embeddings`, the index of the row of `candidates` with the largest dot product."""
    blocks = np.array_split(embeddings, len(embeddings) // _BLOCK_SIZE + 1)
    return np.concatenate([(block @ candidates.T).argmax(axis=1) for block in blocks])


def _fit_whitening(centered: NDArray[np.float32], params: ProjectionParams) -> NDArray[np.float32]:
    """Return the (dimension_count, component_count) whitening matrix of the sample `centered`."""
    variances, axes = np.linalg.eigh(centered.T @ centered)
    supported_count = max(len(centered) // params.photos_per_component, params.min_components)
    component_count = min(params.max_components, supported_count, len(centered) - 1)
    shrinkage = variances[-1] * params.shrinkage_photos / len(centered) + _VARIANCE_EPSILON
    return np.asarray(axes[:, -component_count:] / np.sqrt(variances[-component_count:] + shrinkage), np.float32)


@njit(cache=True, nogil=True)
def _sum_top_k(similarities: NDArray[np.float32], sample: NDArray[np.float32], k: int) -> NDArray[np.float32]:
    """Sum, for each row of `similarities` (row_count, sample_size), the `k` most similar rows of `sample`."""
    sums = np.zeros((len(similarities), sample.shape[1]), np.float32)
    top_values, top_indices = np.zeros(k, np.float32), np.zeros(k, np.int64)
    for row in range(len(similarities)):
        top_values[:] = -np.inf
        for candidate in range(len(sample)):
            similarity, rank = similarities[row, candidate], k - 1
            if similarity > top_values[rank]:
                while rank and similarity > top_values[rank - 1]:
                    top_values[rank], top_indices[rank] = top_values[rank - 1], top_indices[rank - 1]
                    rank -= 1
                top_values[rank], top_indices[rank] = similarity, candidate
        for neighbor in top_indices:
            for axis in range(sample.shape[1]):
                sums[row, axis] += sample[neighbor, axis]
    return sums
