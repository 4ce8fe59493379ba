"""Recursive partitioning of a library into every cluster that some vigilance can show as a node."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import count_groups, renumber_groups, split_rows_by_group
from organizer.cluster.topics.channels import Channels, compute_parent_matches, compute_prototypes, compute_typicality
from organizer.cluster.topics.connectivity import find_connected_clusters
from organizer.cluster.topics.linkage import Dendrogram, link_clusters
from organizer.cluster.topics.params import TopicParams
from organizer.cluster.topics.partition import (
    Partition,
    estimate_embedding_weight,
    find_residual_clusters,
    partition_rows,
)
from organizer.jobs import Job


class CategoryHierarchy(NamedTuple):
    """Nested clusters. Root clusters come first, with the residual ones last among them; parents precede children."""

    parents: NDArray[np.int32]  # (cluster_count,): -1 for a root cluster.
    matches: NDArray[np.float32]  # (cluster_count,): the match of the cluster's prototype with its parent's, in [0, 1].
    cluster_indices: NDArray[np.int32]  # (photo_count,): the deepest cluster that contains the photo, or -1.
    typicality: NDArray[np.float32]  # (photo_count,): the mean for that cluster and the root cluster, in [0, 1].
    dendrogram: Dendrogram  # Of the root clusters, without the residual ones.


def build_hierarchy(channels: Channels, params: TopicParams, job: Job) -> CategoryHierarchy:
    """Partition all rows of `channels` into root clusters, and those recursively."""
    channels = channels.drop_uninformative_tags().downweight_common_tags(params.channels)
    channels = channels._replace(embedding_weight=estimate_embedding_weight(channels, params))
    partition, dendrogram = _find_root_clusters(channels, params, job)
    builder = _HierarchyBuilder(channels.photo_count, params, job)
    builder.add_partition(-1, np.arange(channels.photo_count), channels, partition, params.hierarchy.inner_level_count)
    root_typicality = compute_typicality(channels, partition.parent_clusters)
    typicality = (root_typicality + compute_typicality(channels, builder.cluster_indices)) / 2
    parents, matches = np.array(builder.parents, np.int32), np.array(builder.matches, np.float32)
    return CategoryHierarchy(parents, matches, builder.cluster_indices, typicality, dendrogram)


def _find_root_clusters(channels: Channels, params: TopicParams, job: Job) -> tuple[Partition, Dendrogram]:
    smoothed = channels.smooth_embeddings(params.root_level.sample_size, params.channels, job)
    clusters, root_clusters = partition_rows(smoothed, params.root_level, params, job)
    is_connected = find_connected_clusters(channels, root_clusters, params.connectivity)
    dendrogram = link_clusters(compute_prototypes(smoothed, root_clusters), params.linkage, is_connected)
    residuals = find_residual_clusters(channels, root_clusters < 0, params.seeding)
    root_clusters = np.where(residuals < 0, root_clusters, residuals + np.int32(dendrogram.cluster_count))
    return Partition(clusters, root_clusters), dendrogram


class _HierarchyBuilder:
    """The fields of a `CategoryHierarchy` under construction."""

    def __init__(self, photo_count: int, params: TopicParams, job: Job) -> None:
        self.parents: list[int] = []
        self.matches: list[float] = []
        self.cluster_indices = np.full(photo_count, -1, np.int32)
        scaled_size = np.sqrt(photo_count) / params.hierarchy.split_size_divisor
        self._min_split_size = max(params.hierarchy.min_split_size, scaled_size)
        self._params, self._job = params, job

    def add_partition(
        self, parent: int, rows: NDArray[np.int64], channels: Channels, partition: Partition, level_count: int
    ) -> None:
        """Add `partition` of `rows` under `parent`, and recurse `level_count` times. `channels` holds only `rows`."""
        done_count = 0
        for child, members in self._add_children(parent, rows, channels, partition.parent_clusters):
            if parent < 0:
                self._job.report_progress("Finding topics", done_count, len(rows))
                done_count += len(members)
            clusters = renumber_groups(partition.clusters[members] + 1)
            if clusters.any():
                grandchildren = self._add_children(child, rows[members], channels.select_rows(members), clusters)
                leaves = [(leaf, members[indices]) for leaf, indices in grandchildren]
            else:
                leaves = [(child, members)]
            for leaf, indices in leaves:
                if level_count and len(indices) >= self._min_split_size:
                    self._split_cluster(leaf, rows[indices], channels.select_rows(indices), level_count - 1)

    def _split_cluster(self, cluster: int, rows: NDArray[np.int64], channels: Channels, level_count: int) -> None:
        params, level = self._params, self._params.inner_level
        channels = channels.drop_uninformative_tags(drop_most_frequent=True)  # That tag describes the whole cluster.
        smoothed = channels.smooth_embeddings(level.sample_size, params.channels, self._job)
        self.add_partition(cluster, rows, channels, partition_rows(smoothed, level, params, self._job), level_count)

    def _add_children(
        self, parent: int, rows: NDArray[np.int64], channels: Channels, group_indices: NDArray[np.int32]
    ) -> list[tuple[int, NDArray[np.int64]]]:
        """Add each group as a child of `parent`. Return each child's cluster index and its indices into `rows`."""
        if not count_groups(group_indices):
            return []
        first_child = len(self.parents)
        self.matches += compute_parent_matches(channels, group_indices, self._params.channels).tolist()
        self.parents += [parent] * (len(self.matches) - first_child)
        self.cluster_indices[rows] = np.where(group_indices < 0, parent, group_indices + first_child)
        return list(enumerate(split_rows_by_group(group_indices), first_child))
