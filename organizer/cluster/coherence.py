"""Statistics that tell a word for a subject from one for an occasion. See docs/subject-and-occasion.md."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import (
    build_membership,
    count_groups,
    get_entry_rows,
    normalize_rows,
    renumber_groups,
    replace_data,
)
from organizer.cluster.types import MIN_PHOTOS, PhotoFeatures


@dataclass(frozen=True)
class CoherenceParams:
    """Each comment ends with the field's unit and valid range."""

    min_group_size: int = 5  # A tag on all of a smaller occasion is no sign of batch tagging. Photos, >= 2.
    min_batch_coverage: float = 0.5  # Above this, a tag was put on whole occasions. Probability, [0, 1].
    sample_size: int = 64  # Photos of one word that are compared in pairs. Photos, >= MIN_PHOTOS.
    center_sample_size: int = 4096  # Embeddings that the library's mean is estimated from. Photos, >= 1.
    min_feature_fraction: float = 0.25  # A word's photos that must have a channel for it to count. Fraction, (0, 1].
    quantile: float = 0.3  # At most this many of a subject's photos may be unlike the others. Fraction, [0, 1].
    # Strict, since an event with three subjects reaches about 0.2, and pixels still group a subject that is missed.
    min_embedding_similarity: float = 0.3  # Of centered embeddings; 0 for random pairs. Cosine, [0, 1].
    min_tag_similarity: float = 0.03  # Of IDF-weighted tags, above that of random pairs. Cosine, [0, 1].


DEFAULT_COHERENCE_PARAMS = CoherenceParams()


def find_batch_tags(
    tags: csr_array, group_indices: NDArray[np.int32], params: CoherenceParams = DEFAULT_COHERENCE_PARAMS
) -> NDArray[np.bool_]:
    """Return a mask of the columns of `tags` that were put on whole groups of photos.

    The statistic is the probability that another photo of a tagged photo's group has the tag too, minus the tag's
    frequency among the photos of all other groups. `group_indices` is (photo_count,), with -1 for no group.
    """
    groups = renumber_groups(group_indices, params.min_group_size)
    membership = build_membership(groups, count_groups(groups))
    counts = membership @ replace_data(tags, tags.data > 0)
    sizes = np.diff(membership.indptr)[get_entry_rows(counts)]
    totals = np.bincount(tags.indices, minlength=tags.shape[1])
    inside = (counts.data - 1) / (sizes - 1)
    outside = (totals[counts.indices] - counts.data) / np.maximum(len(groups) - sizes, 1)
    coverage = np.bincount(counts.indices, counts.data * (inside - outside), len(totals)) / np.maximum(totals, 1)
    return np.asarray(coverage > params.min_batch_coverage)


class CoherenceTest:
    """Tests whether photos resemble each other across occasions; within one, they are alike whatever they show.

    `group_indices` is (photo_count,): each photo's occasion, or -1. Each test returns None if its data is lacking.
    """

    def __init__(
        self,
        features: PhotoFeatures,
        group_indices: NDArray[np.int32],
        params: CoherenceParams = DEFAULT_COHERENCE_PARAMS,
    ) -> None:
        self._params, self._fingerprints = params, features.fingerprints
        self._groups = np.where(group_indices < 0, -1 - np.arange(len(group_indices)), group_indices)
        embeddings = features.embeddings
        self._embeddings = np.zeros((len(group_indices), 0), np.float16) if embeddings is None else embeddings
        self._has_embedding = np.asarray(self._embeddings.any(axis=1))
        center_rows = self._sample_rows(np.flatnonzero(self._has_embedding), params.center_sample_size)
        self._center = self._embeddings[center_rows].sum(axis=0, dtype=np.float32) / max(len(center_rows), 1)

        tags = features.tags
        counts = np.bincount(tags.indices, minlength=tags.shape[1])
        weights = np.log((tags.shape[0] + 1) / counts[tags.indices]) * tags.data
        entry_rows = get_entry_rows(tags)
        self._tags = replace_data(tags, weights / np.sqrt(np.bincount(entry_rows, weights**2))[entry_rows])
        self._has_tags = np.diff(tags.indptr) > 0
        self._mean_tags = self._tags.sum(axis=0) / max(self._has_tags.sum(), 1)

    def has_similar_embeddings(self, rows: NDArray[np.integer]) -> bool | None:
        """Test the embeddings of `rows`. Rows of a single occasion are compared with each other."""
        if (sample := self._sample_channel(rows, self._has_embedding)) is None:
            return None
        vectors = normalize_rows(self._embeddings[sample] - self._center)
        groups = self._groups[sample] if np.ptp(self._groups[sample]) else np.arange(len(sample))
        return self._compute_quantile(vectors @ vectors.T, groups) > self._params.min_embedding_similarity

    def has_similar_tags(self, rows: NDArray[np.integer], excluded_column: int | None = None) -> bool | None:
        """Test the tags of `rows`, without the tag in `excluded_column` that selected them."""
        if (sample := self._sample_channel(rows, self._has_tags)) is None or not np.ptp(self._groups[sample]):
            return None
        tags = self._tags[sample]
        tags.data[tags.indices == excluded_column] = 0
        similarities = (tags @ tags.T).toarray() - (tags @ self._mean_tags)[:, None]
        return self._compute_quantile(similarities, self._groups[sample]) > self._params.min_tag_similarity

    def _sample_channel(self, rows: NDArray[np.integer], has_channel: NDArray[np.bool_]) -> NDArray[np.integer] | None:
        usable_rows = rows[has_channel[rows]]
        if len(usable_rows) < max(MIN_PHOTOS, self._params.min_feature_fraction * len(rows)):
            return None
        return self._sample_rows(usable_rows, self._params.sample_size)

    def _sample_rows(self, rows: NDArray[np.integer], count: int) -> NDArray[np.integer]:
        return np.asarray(rows[self._fingerprints[rows].argsort(kind="stable")[:count]])

    def _compute_quantile(self, similarities: NDArray[np.floating], groups: NDArray[np.integer]) -> float:
        """Return a low quantile of each photo's mean similarity to the photos of other `groups`."""
        is_other_group = groups[:, None] != groups
        means = np.sort((similarities * is_other_group).sum(axis=1) / is_other_group.sum(axis=1))
        return float(means[int(self._params.quantile * len(means))])
