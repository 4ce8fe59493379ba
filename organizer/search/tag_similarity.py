"""Similarity search over tags."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array


def rank_by_tags(tags: csr_array, rows: NDArray[np.int32], limit: int) -> NDArray[np.int32]:
    """Return up to `limit` rows outside `rows`, in descending TF-IDF cosine similarity to the sum of `rows`.

    `tags` has shape (photo_count, tag_count).
    """
    photo_counts = np.bincount(tags.indices, minlength=tags.shape[1])
    weighted = tags @ diags_array(np.log((tags.shape[0] + 1) / np.maximum(photo_counts, 1)).astype(np.float32))
    scores = weighted @ weighted[rows].sum(axis=0) / np.maximum(np.sqrt((weighted**2).sum(axis=1)), 1e-9)
    scores[rows] = 0
    matches = np.flatnonzero(scores > 0)
    return np.asarray(matches[(-scores[matches]).argsort(kind="stable")[:limit]], np.int32)
