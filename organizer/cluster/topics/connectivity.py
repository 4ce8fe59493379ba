"""Connectivity of root clusters in the k-nearest-neighbor graph of embeddings.

Parts of one broad subject, such as portraits and street scenes, may have distant centroids but many edges between them.
Tags are not used, because neighbors by tags are unstable when photos are added.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.sparse_ops import build_membership, count_groups
from organizer.cluster.topics.channels import Channels
from organizer.cluster.topics.params import ConnectivityParams

_EPSILON = 1e-9


def find_connected_clusters(
    channels: Channels, cluster_indices: NDArray[np.int32], params: ConnectivityParams
) -> NDArray[np.bool_]:
    """Return a (cluster_count, cluster_count) mask of the pairs in one component.

    `cluster_indices` has shape (photo_count,), with -1 for an unassigned row.
    """
    component_ids = np.arange(count_groups(cluster_indices))
    rows = np.flatnonzero((cluster_indices >= 0) & channels.has_embedding)[: params.sample_size]
    if len(rows) and channels.embedding_weight >= params.min_embedding_weight:
        membership = build_membership(cluster_indices[rows], len(component_ids))
        graph = _build_neighbor_graph(channels.embeddings[rows], params.neighbor_count)
        component_ids = _merge_components(membership @ graph @ membership.T, params)
    return np.asarray(component_ids[:, None] == component_ids)


def _build_neighbor_graph(embeddings: NDArray[np.float32], neighbor_count: int) -> NDArray[np.float32]:
    """Return a square matrix whose rows distribute a weight of 1 over the nearest neighbors, by cosine."""
    cosines = (embeddings @ embeddings.T).clip(0)
    np.fill_diagonal(cosines, 0)
    kth = -min(neighbor_count, len(embeddings))
    cosines *= cosines >= np.partition(cosines, kth, axis=1)[:, [kth]]
    return np.asarray(cosines / (cosines.sum(axis=1, keepdims=True) + _EPSILON), np.float32)


def _merge_components(links: NDArray[np.float32], params: ConnectivityParams) -> NDArray[np.int64]:
    """Return each cluster's component ID, leaving at least two components. `links`, cluster by cluster, is modified."""
    component_ids = np.arange(len(links))
    for _ in range(len(links) - 2):
        sizes = links.sum(axis=1) + _EPSILON
        size_penalties = np.maximum(sizes / sizes[:, None], 1) ** params.size_penalty_exponent
        cross_link_ratios = links / (links.diagonal()[:, None] + 1) / size_penalties
        np.fill_diagonal(cross_link_ratios, 0)
        source, target = np.unravel_index(cross_link_ratios.argmax(), cross_link_ratios.shape)
        if cross_link_ratios[source, target] < params.min_cross_link_ratio:
            break
        links[target] += links[source]
        links[:, target] += links[:, source]
        links[source] = links[:, source] = 0
        component_ids[component_ids == source] = target
    return component_ids
