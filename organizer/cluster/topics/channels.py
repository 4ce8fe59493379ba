"""The two input channels of the default method, tags and embeddings, and the cluster prototypes computed from them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import (
    build_membership,
    count_groups,
    dot_with_group_weights,
    get_entry_rows,
    normalize_rows,
    renumber_groups,
    replace_data,
)
from organizer.cluster.topics.embedding_reduction import smooth_with_neighbors
from organizer.cluster.topics.params import ChannelParams
from organizer.jobs import Job

_EPSILON = 1e-9


class Channels(NamedTuple):
    """Photo features in fingerprint order. A photo's row may be zero in either channel."""

    tags: csr_array  # (photo_count, tag_count).
    embeddings: NDArray[np.float32]  # (photo_count, component_count): reduced unit vectors; width 0 if there are none.
    embedding_weight: float = 1.0  # The weight of the embedding of a tagged photo, in [0, 1].

    @property
    def photo_count(self) -> int:
        return len(self.embeddings)

    @property
    def has_embedding(self) -> NDArray[np.bool_]:
        return np.asarray(self.embeddings.any(axis=1))

    def select_rows(self, rows: NDArray[np.integer]) -> Channels:
        return Channels(self.tags[rows], self.embeddings[rows], self.embedding_weight)

    def drop_uninformative_tags(self, *, drop_most_frequent: bool = False) -> Channels:
        """Drop the columns of tags on fewer than two photos and, if `drop_most_frequent`, of the most frequent tag."""
        tag_counts = np.bincount(self.tags.indices, minlength=self.tags.shape[1])
        if drop_most_frequent and self.tags.nnz:
            tag_counts[tag_counts.argmax()] = 0
        return self._replace(tags=self.tags[:, tag_counts > 1])

    def downweight_common_tags(self, params: ChannelParams) -> Channels:
        """Scale down common tags that are independent of the others, such as "outdoor" on every second photo."""
        weights = _compute_tag_weights(self.tags, params)
        return self._replace(tags=replace_data(self.tags, self.tags.data * weights[self.tags.indices]))

    def smooth_embeddings(self, sample_size: int, params: ChannelParams, job: Job) -> Channels:
        return self._replace(embeddings=smooth_with_neighbors(self.embeddings, sample_size, params, job))


class ClusterPrototypes(NamedTuple):
    """The summary statistics of each cluster. The first axis of every field is the cluster."""

    sizes: NDArray[np.float32]  # In photos.
    tag_weights: csr_array  # (cluster_count, tag_count): the mean tag vector, or P(tag | cluster) (eq. 4).
    centroids: NDArray[np.float32]  # (cluster_count, component_count): the normalized mean embedding.
    tag_coverage: NDArray[np.float32]  # The fraction of photos with a tag.
    embedding_coverage: NDArray[np.float32]  # The fraction with an embedding; a tagged one counts `embedding_weight`.


def compute_prototypes(channels: Channels, cluster_indices: NDArray[np.int32]) -> ClusterPrototypes:
    """Compute the prototypes for `cluster_indices`, of shape (photo_count,): consecutive indices, or -1."""
    membership = build_membership(cluster_indices, count_groups(cluster_indices))
    sizes = np.diff(membership.indptr)
    membership.data /= np.repeat(sizes, sizes)
    has_tags = np.diff(channels.tags.indptr) > 0
    weights = channels.has_embedding * np.where(has_tags, np.float32(channels.embedding_weight), np.float32(1))
    tag_weights, centroids = membership @ channels.tags, normalize_rows(membership @ channels.embeddings)
    return ClusterPrototypes(sizes.astype("f4"), tag_weights, centroids, membership @ has_tags, membership @ weights)


def compute_parent_matches(
    channels: Channels, cluster_indices: NDArray[np.int32], params: ChannelParams
) -> NDArray[np.float64]:
    """Match each cluster's prototype against that of all rows of `channels`. Return (cluster_count,) values in [0, 1].

    The tag match is eq. 2. It is averaged with the cosine of the mean embeddings, weighted by each channel's coverage.
    """
    sizes, weights, centroids, tag_coverage, embedding_coverage = compute_prototypes(channels, cluster_indices)
    parent_weights = channels.tags.sum(axis=0) / channels.photo_count
    overlaps = np.bincount(
        get_entry_rows(weights), np.minimum(weights.data, parent_weights[weights.indices]), len(sizes)
    )
    tag_matches = overlaps / np.maximum(weights.sum(axis=1), _EPSILON)
    parent_centroid = normalize_rows(channels.embeddings.sum(axis=0, keepdims=True))[0]
    embedding_matches = (centroids @ parent_centroid).clip(0) ** params.embedding_match_exponent
    weighted_sums = tag_coverage * tag_matches + embedding_coverage * embedding_matches
    return np.asarray(weighted_sums / np.maximum(tag_coverage + embedding_coverage, _EPSILON))


def compute_typicality(channels: Channels, cluster_indices: NDArray[np.int32]) -> NDArray[np.float32]:
    """Compute each photo's cosine with its cluster's prototype, averaged over the non-empty channels, in [0, 1].

    The rows whose `cluster_indices` value is -1 count as one more cluster.
    """
    cluster_indices = renumber_groups(cluster_indices + 1)
    _, weights, centroids, _, _ = compute_prototypes(channels, cluster_indices)
    norm_products = np.sqrt(channels.tags.power(2).sum(axis=1) * weights.power(2).sum(axis=1)[cluster_indices])
    tag_cosines = dot_with_group_weights(channels.tags, weights, cluster_indices) / np.maximum(norm_products, _EPSILON)
    embedding_cosines = np.einsum("ij,ij->i", channels.embeddings, centroids[cluster_indices])
    channel_count = max(bool(channels.tags.nnz) + bool(channels.embeddings.size), 1)
    return np.asarray((tag_cosines + embedding_cosines) / channel_count, np.float32).clip(0, 1)


def _compute_tag_weights(tags: csr_array, params: ChannelParams) -> NDArray[np.float64]:
    """Weight each tag in [0, 1]. The more frequent a tag, the more variance of other tags it must explain to get 1."""
    photo_count = max(tags.shape[0], 1)
    frequencies = np.bincount(tags.indices, minlength=tags.shape[1]) / photo_count
    threshold = params.common_tag_fraction + params.common_tag_offset / photo_count
    compared = np.argsort(-frequencies, kind="stable")[: params.compared_tag_count]
    common = compared[frequencies[compared] > threshold]
    indicators = replace_data(tags, tags.data > 0)[:, compared]
    joint_frequencies = (indicators[:, : len(common)].T @ indicators).toarray() / photo_count
    variances = np.maximum(frequencies * (1 - frequencies), _EPSILON)
    covariances = joint_frequencies - np.outer(frequencies[common], frequencies[compared])
    r_squared = covariances**2 / np.outer(variances[common], variances[compared])
    r_squared -= params.chi_squared_offset / photo_count
    np.fill_diagonal(r_squared, 0)
    # A weaker tag may have been derived from the common tag itself, as "People" is from "People|Anna".
    strengths = tags.sum(axis=0) / photo_count / np.maximum(frequencies, _EPSILON)
    r_squared *= strengths[compared] > params.min_strength_ratio * strengths[common, None]
    weights = np.ones(len(frequencies))
    weights[common] = ((threshold + r_squared.clip(0).sum(axis=1)) / frequencies[common]).clip(max=1)
    return weights**params.downweight_exponent
