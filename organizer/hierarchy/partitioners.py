"""Partitioning of a subset of a library's rows: by topic, by occasion, by date, or by WIC-IVTF."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster import events
from organizer.cluster.tree_limits import enforce_tree_limits
from organizer.cluster.types import MAX_BRANCHES, ClusterTree
from organizer.hierarchy.event_names import add_event_keywords, name_events
from organizer.hierarchy.occasion_tree import build_occasion_tree
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.model.photos import PhotoSet
from organizer.taxonomy.topic_tree import TopicName
from organizer.taxonomy.tree_cut import cut_topic_tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

    # Returns one SIFT and color descriptor per photo, or None if no photo has one.
    DescriptorLoader = Callable[[PhotoSet, Job], NDArray[np.uint8] | None]

_MAX_CACHED_SPLIT_COUNT = 16


class NamedPartition(NamedTuple):
    cluster_tree: ClusterTree
    date_names: list[str] | None = None  # One per node, if the nodes are occasions or periods.
    topic_names: list[TopicName] | None = None  # One per node, if the nodes are topics.


class Partitioners:
    def __init__(self, index: Index, load_descriptors: DescriptorLoader) -> None:
        self.index, self._load_descriptors = index, load_descriptors
        self._split_cache: dict[tuple[bytes, int], ClusterTree] = {}

    def partition_by_topic(self, rows: NDArray[np.int32], vigilance: float, max_depth: int) -> NamedPartition:
        cluster_tree, names = cut_topic_tree(self.index.models.topics, vigilance, rows=rows, max_depth=max_depth)
        return NamedPartition(cluster_tree, topic_names=names)

    def partition_by_date(
        self, rows: NDArray[np.int32], vigilance: float, max_depth: int, max_root_count: int | None = None
    ) -> NamedPartition:
        """Partition `rows` into events. With `max_root_count` the result is top-level, and keeps a single root."""
        data = self.index.data
        times = data.table.taken
        build_tree = partial(events.build_event_tree, times, data.table.positions, rows, vigilance, max_depth)
        event_tree = (
            build_tree(max_top_nodes=max_root_count) if max_root_count else _collapse_single_root(build_tree(), rows)
        )
        if not len(event_tree.parents):
            return NamedPartition(event_tree, [])
        names = name_events(event_tree, times, *data.get_towns())
        return NamedPartition(event_tree, add_event_keywords(event_tree, names, data.keywords))

    def partition_by_occasion(
        self, rows: NDArray[np.int32], vigilance: float, max_depth: int, max_root_count: int | None = None
    ) -> NamedPartition:
        """Like `partition_by_date`, but rows in a directory that the user named go under that name."""
        data = self.index.data
        if (data.occasions.directory_indices[rows] < 0).all():
            return self.partition_by_date(rows, vigilance, max_depth, max_root_count)

        def partition_dates(date_rows: NDArray[np.int32], root_count: int) -> tuple[ClusterTree, list[str] | None]:
            return self.partition_by_date(date_rows, vigilance, max_depth, root_count)[:2]

        root_count = max_root_count or MAX_BRANCHES
        return NamedPartition(*build_occasion_tree(data, rows, max_depth, root_count, partition_dates))

    def partition_by_wic_ivtf(self, rows: NDArray[np.int32], cluster_count: int, job: Job) -> NamedPartition:
        key = (rows.tobytes(), cluster_count)
        split = self._split_cache.get(key) or enforce_tree_limits(
            run_wic_ivtf(self.index, rows, min(cluster_count, MAX_BRANCHES), self._load_descriptors, job)
        )
        self._split_cache = {**dict(list(self._split_cache.items())[1 - _MAX_CACHED_SPLIT_COUNT :]), key: split}
        return NamedPartition(split)


def run_wic_ivtf(
    index: Index,
    rows: NDArray[np.int32],
    cluster_count: int,
    load_descriptors: DescriptorLoader | None,
    job: Job,
    *,
    seed: int = 0,
) -> ClusterTree:
    """Cluster `rows` into a flat tree, largest cluster first. Without `load_descriptors`, use only tags."""
    from organizer.cluster.wic_ivtf.model import cluster_photos
    from organizer.features.sift_color import build_visual_word_matrix

    table = index.data.table
    # Sorting by fingerprint makes the result independent of file names.
    photos = PhotoSet(table, rows[table.fingerprints[rows].argsort(kind="stable")])
    descriptors = load_descriptors(photos, job) if load_descriptors else None
    word_counts = (
        csr_array((len(rows), 1), dtype=np.float32) if descriptors is None else build_visual_word_matrix(descriptors)
    )
    result = cluster_photos(word_counts, index.data.tags.matrix[photos.rows], cluster_count, seed=seed, job=job)
    node_indices, typicality = np.full(len(table), -1, np.int32), np.zeros(len(table), np.float32)
    node_indices[photos.rows], typicality[photos.rows] = result.cluster_indices, result.typicality
    return ClusterTree(np.full(cluster_count, -1, np.int32), node_indices, typicality)


def _collapse_single_root(cluster_tree: ClusterTree, rows: NDArray[np.int32]) -> ClusterTree:
    """Replace a single root, which partitions nothing, with its children."""
    while np.count_nonzero(cluster_tree.parents < 0) == 1:
        node_indices = np.full_like(cluster_tree.node_indices, -1)
        node_indices[rows] = np.maximum(cluster_tree.node_indices[rows] - 1, -1)
        cluster_tree = ClusterTree(cluster_tree.parents[1:] - 1, node_indices, cluster_tree.typicality)
    return cluster_tree
