"""Batch reassignment of photos to seeded clusters, by tags and embeddings.

Cluster statistics are updated after each pass, not after each photo, so the order of the photos has no effect.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import build_membership, count_groups, get_entry_rows, normalize_rows
from organizer.cluster.topics.channels import Channels
from organizer.cluster.topics.params import AssignmentParams, LevelParams
from organizer.cluster.types import MIN_PHOTOS
from organizer.jobs import Job


class _PhotoArrays(NamedTuple):
    row_starts: NDArray[np.int32]  # With the next two, the tag matrix in CSR form.
    tags: NDArray[np.int32]
    strengths: NDArray[np.float32]
    embeddings: NDArray[np.float32]
    tag_priors: NDArray[np.float32]  # (tag_count,): the tag's probability among all these photos.
    anchored_clusters: NDArray[np.int32]  # (tag_count,): the cluster that the tag anchors, or -1.
    anchor_weights: NDArray[np.float32]  # (tag_count,): the tag's bonus for that cluster.


class _ClusterArrays(NamedTuple):
    tag_starts: NDArray[np.int32]  # With the next two, an inverted index from tags to clusters in CSR form.
    posting_clusters: NDArray[np.int32]
    posting_counts: NDArray[np.float32]  # The sum of the tag's strengths in the cluster.
    centroids: NDArray[np.float32]
    sizes: NDArray[np.float32]


def assign_clusters(
    channels: Channels,
    cluster_indices: NDArray[np.int32],
    anchors: NDArray[np.int32],
    level: LevelParams,
    params: AssignmentParams,
    job: Job,
) -> NDArray[np.int32]:
    """Move each photo to its best cluster, starting from `cluster_indices`, until none moves or the passes run out.

    Cluster `i` is anchored by tag column `anchors[i]`; later clusters were seeded by embeddings. Return (photo_count,)
    cluster indices, with -1 for a photo that has neither an anchor nor a score above `level.min_score`.
    """
    tags, embeddings, embedding_weight = channels
    cluster_count = max(count_groups(cluster_indices), len(anchors))
    anchored_clusters = np.full(tags.shape[1], -1, np.int32)
    anchored_clusters[anchors] = np.arange(len(anchors))
    tag_priors = np.asarray(tags.sum(axis=0) / len(cluster_indices), np.float32)
    anchor_weights = _compute_anchor_weights(tags, anchored_clusters >= 0, params)
    photos = _PhotoArrays(
        tags.indptr, tags.indices, tags.data, embeddings, tag_priors, anchored_clusters, anchor_weights
    )
    scoring = {
        "tagged_embedding_score": params.embedding_score * embedding_weight,
        "untagged_embedding_score": params.untagged_embedding_score,
        "lift_weight": params.lift_weight,
        "smoothing_photos": params.smoothing_photos,
        "min_score": level.min_score,
        "size_prior_weight": level.size_prior_weight,
    }
    by_tag = tags.T.tocsr()
    for _ in range(params.max_passes):
        job.raise_if_cancelled()
        membership = build_membership(cluster_indices, cluster_count)
        postings, sizes = by_tag @ membership.T, np.diff(membership.indptr).astype(np.float32)
        centroids = normalize_rows(membership @ embeddings)
        clusters = _ClusterArrays(postings.indptr, postings.indices, postings.data, centroids, sizes)
        cluster_indices, previous_indices = _run_pass(photos, clusters, cluster_indices, **scoring), cluster_indices
        if np.array_equal(cluster_indices, previous_indices):
            break
    return cluster_indices


def _compute_anchor_weights(
    tags: csr_array, is_anchor: NDArray[np.bool_], params: AssignmentParams
) -> NDArray[np.float32]:
    """Compute each tag's anchor bonus. It is lower if the tag is seldom a photo's only anchor: "happy" < "wedding"."""
    rows = get_entry_rows(tags)
    anchor_counts = np.bincount(rows, is_anchor[tags.indices] & (tags.data > params.min_anchor_strength), tags.shape[0])
    exclusive_counts = np.bincount(tags.indices, tags.data * (anchor_counts[rows] <= 1), len(is_anchor))
    exclusivity = (exclusive_counts + 1) / (tags.sum(axis=0) + 2)  # Laplace smoothing.
    return np.asarray(params.anchor_bonus + params.exclusivity_weight * np.log(exclusivity), np.float32).clip(0)


@njit(cache=True, nogil=True, fastmath=True)
def _run_pass(
    photos: _PhotoArrays,
    clusters: _ClusterArrays,
    cluster_indices: NDArray[np.int32],
    tagged_embedding_score: float,
    untagged_embedding_score: float,
    lift_weight: float,
    smoothing_photos: float,
    min_score: float,
    size_prior_weight: float,
) -> NDArray[np.int32]:
    """Return each photo's best cluster, or -1. `clusters` holds the statistics of the current `cluster_indices`."""
    row_starts, tags, strengths, embeddings, tag_priors, anchored_clusters, anchor_weights = photos
    tag_starts, posting_clusters, posting_counts, centroids, sizes = clusters
    log_lifts = np.zeros(len(posting_counts), np.float32)
    for tag in range(len(tag_priors)):
        for posting in range(tag_starts[tag], tag_starts[tag + 1]):
            count, size = posting_counts[posting], sizes[posting_clusters[posting]]
            log_lifts[posting] = _compute_log_lift(count, size + smoothing_photos, tag_priors[tag], lift_weight)
    size_priors = size_prior_weight * np.log(sizes + 1)
    scores, has_anchor = np.zeros(len(sizes), np.float32), np.zeros(len(sizes), np.bool_)
    best_clusters = np.full(len(cluster_indices), -1, np.int32)
    for row, current_cluster in enumerate(cluster_indices):
        start, stop = row_starts[row], row_starts[row + 1]
        strength_sum = strengths[start:stop].sum()
        for entry in range(start, stop):
            tag, strength = tags[entry], strengths[entry]
            for posting in range(tag_starts[tag], tag_starts[tag + 1]):
                log_lift = log_lifts[posting]
                if posting_clusters[posting] == current_cluster:  # Leave-one-out.
                    other_count = posting_counts[posting] - strength
                    smoothed_size = sizes[current_cluster] - 1 + smoothing_photos
                    log_lift = _compute_log_lift(other_count, smoothed_size, tag_priors[tag], lift_weight)
                scores[posting_clusters[posting]] += log_lift * strength / strength_sum
            if anchored_clusters[tag] >= 0:
                scores[anchored_clusters[tag]] += anchor_weights[tag] * strength
                has_anchor[anchored_clusters[tag]] = True
        best_score = -1.0
        embedding_score = tagged_embedding_score if stop > start else untagged_embedding_score
        for cluster in range(len(sizes)):
            cosine = 0.0
            for axis in range(embeddings.shape[1]):
                cosine += embeddings[row, axis] * centroids[cluster, axis]
            score = scores[cluster] + embedding_score * max(cosine, 0)
            is_eligible = (score > min_score or has_anchor[cluster]) and sizes[cluster] >= MIN_PHOTOS
            if is_eligible and score + size_priors[cluster] > best_score:
                best_score, best_clusters[row] = score + size_priors[cluster], cluster
            scores[cluster], has_anchor[cluster] = 0, False
    return best_clusters


@njit(cache=True, nogil=True, fastmath=True)
def _compute_log_lift(tag_count: float, cluster_size: float, tag_prior: float, lift_weight: float) -> float:
    """Return log(1 + lift_weight * P(tag | cluster) / P(tag)), which is 0 for a tag that the cluster lacks."""
    return math.log1p(lift_weight * max(tag_count, 0.0) / cluster_size / tag_prior)
