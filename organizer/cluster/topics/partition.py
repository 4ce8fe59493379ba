"""One level of the default method: seed clusters, reassign the photos, and merge similar clusters."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import build_membership, count_groups, renumber_groups
from organizer.cluster.topics.assignment import assign_clusters
from organizer.cluster.topics.channels import Channels, compute_prototypes
from organizer.cluster.topics.embedding_reduction import find_nearest
from organizer.cluster.topics.linkage import link_clusters
from organizer.cluster.topics.params import LevelParams, SeedingParams, TopicParams
from organizer.cluster.topics.seeding import select_embedding_seeds, select_tag_seeds
from organizer.cluster.types import MIN_PHOTOS
from organizer.jobs import Job


class Partition(NamedTuple):
    """Two nested clusterings, each of shape (photo_count,) with -1 for an unassigned row."""

    clusters: NDArray[np.int32]
    parent_clusters: NDArray[np.int32]  # Each cluster lies within one parent cluster.


def partition_rows(channels: Channels, level: LevelParams, params: TopicParams, job: Job) -> Partition:
    """Cluster the rows of `channels`. `level` is `params.root_level` or `params.inner_level`."""
    job.raise_if_cancelled()
    anchors, clusters = _seed_clusters(_limit_tag_pairs(channels, params), level, params.seeding)
    clusters = np.pad(clusters, (0, channels.photo_count - len(clusters)), constant_values=-1)
    if not count_groups(clusters):
        return Partition(clusters, clusters)
    clusters = renumber_groups(assign_clusters(channels, clusters, anchors, level, params.assignment, job), MIN_PHOTOS)
    dendrogram = link_clusters(compute_prototypes(channels, clusters), params.linkage)
    thresholds = params.linkage.duplicate_relevance, params.linkage.sibling_relevance
    cluster_maps = (dendrogram.apply_merges(dendrogram.count_merges(threshold)) for threshold in thresholds)
    return Partition(*(np.append(cluster_map, np.int32(-1))[clusters] for cluster_map in cluster_maps))


def estimate_embedding_weight(channels: Channels, params: TopicParams) -> float:
    """Return a weight in [0, 1] from the mean cosine of photos that share an anchor tag.

    Embeddings that disagree with the tags thus cannot override them.
    """
    if not channels.embeddings.size:
        return 1.0
    channels = _limit_tag_pairs(channels, params)
    _, clusters = _select_anchors(channels, params.root_level, params.seeding)
    membership = build_membership(np.where(channels.has_embedding, clusters, -1), params.root_level.max_seeds)
    sizes = np.diff(membership.indptr)
    cosine_sums = (np.square(membership @ channels.embeddings).sum(axis=1) - sizes) / np.maximum(sizes - 1, 1)
    target_cosine = params.channels.full_weight_cosine
    mean_cosine = (cosine_sums.sum() + target_cosine) / (sizes.sum() + 1)
    return float(np.clip(mean_cosine / target_cosine, 0, 1) ** params.channels.embedding_weight_exponent)


def find_residual_clusters(
    channels: Channels, is_unassigned: NDArray[np.bool_], params: SeedingParams
) -> NDArray[np.int32]:
    """Cluster the rows where `is_unassigned` is true by shared tags. Return (photo_count,) cluster indices, or -1."""
    residual_clusters = np.full(channels.photo_count, -1, np.int32)
    rows = np.flatnonzero(is_unassigned)
    _, clusters = select_tag_seeds(channels.tags[rows], params.min_gain, len(rows), 1.0, params)
    residual_clusters[rows] = renumber_groups(clusters, MIN_PHOTOS)
    return residual_clusters


def _limit_tag_pairs(channels: Channels, params: TopicParams) -> Channels:
    """Keep the first rows, up to `max_tag_pairs` pairs of tags. The other rows get a cluster during reassignment."""
    pair_counts = np.square(np.diff(channels.tags.indptr), dtype=np.float64).cumsum()
    row_count = max(int(np.searchsorted(pair_counts, params.seeding.max_tag_pairs)), params.root_level.sample_size)
    return channels if row_count >= channels.photo_count else channels.select_rows(np.arange(row_count))


def _seed_clusters(
    channels: Channels, level: LevelParams, params: SeedingParams
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return the anchor tags and each row's initial cluster: its anchor's, else its nearest embedding seed's, or -1."""
    anchors, clusters = _select_anchors(channels, level, params)
    # Rows are in fingerprint order, so the first ones are a random sample.
    sample = channels.embeddings[np.flatnonzero(channels.has_embedding)[: level.sample_size]]
    min_gain = max(level.min_gain_fraction * len(sample), params.min_gain)
    if len(sample) and len(seeds := select_embedding_seeds(sample, min_gain, level.max_seeds, params)):
        rows = np.flatnonzero((clusters < 0) & channels.has_embedding)
        clusters[rows] = len(anchors) + find_nearest(channels.embeddings[rows], seeds)
    return anchors, clusters


def _select_anchors(
    channels: Channels, level: LevelParams, params: SeedingParams
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    extra_gain = min(channels.photo_count / params.photos_per_extra_gain, params.max_extra_gain)
    min_gain = max(level.min_gain_fraction * channels.photo_count, params.min_gain + extra_gain)
    return select_tag_seeds(channels.tags, min_gain, level.max_seeds, level.max_tag_frequency, params)
