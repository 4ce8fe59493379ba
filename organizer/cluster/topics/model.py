"""The default topic method: `fit_topic_model` builds a hierarchy once, and `cut_tree` selects nodes by vigilance.

docs/methods/clustering.md describes the steps and their relation to the PHTC paper.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import replace_data
from organizer.cluster.topics.channels import Channels
from organizer.cluster.topics.embedding_reduction import reduce_embeddings
from organizer.cluster.topics.params import DEFAULT_TOPIC_PARAMS, TopicParams
from organizer.cluster.topics.recursive_partition import CategoryHierarchy, build_hierarchy
from organizer.cluster.topics.tree_cut import assign_top_nodes, build_candidates, compute_auto_vigilance
from organizer.cluster.tree_limits import enforce_tree_limits
from organizer.cluster.types import MAX_DEPTH, ClusterTree, PhotoFeatures
from organizer.jobs import Job
from organizer.model.tree_arrays import count_subtree_photos


class TopicModel(NamedTuple):
    """The fitted state, which depends on neither the vigilance nor labels."""

    hierarchy: CategoryHierarchy
    auto_vigilance: float  # The vigilance that Auto stands for, in (0, 1).
    params: TopicParams


def fit_topic_model(
    features: PhotoFeatures, job: Job | None = None, *, params: TopicParams = DEFAULT_TOPIC_PARAMS
) -> TopicModel:
    """Fit the cluster hierarchy of `features`. The result depends on neither file names nor the order of the rows."""
    tags = features.tags
    # Copies share a fingerprint but may differ in tags, so a hash of the tags breaks ties.
    order = np.lexsort((tags @ np.sqrt(np.arange(tags.shape[1]) + 2), features.fingerprints))
    channels = Channels(
        replace_data(tags, tags.data**params.tag_strength_exponent)[order],
        reduce_embeddings(features.embeddings, order, params.projection),
    )
    hierarchy = build_hierarchy(channels, params, job or Job())
    inverse_order = np.argsort(order)
    hierarchy = hierarchy._replace(
        cluster_indices=hierarchy.cluster_indices[inverse_order], typicality=hierarchy.typicality[inverse_order]
    )
    return TopicModel(hierarchy, compute_auto_vigilance(hierarchy, params.cut), params)


def cut_tree(
    model: TopicModel, vigilance: float, *, rows: NDArray[np.int32] | None = None, max_depth: int = MAX_DEPTH
) -> ClusterTree:
    """Cut the hierarchy of `model` into a tree over all rows, with siblings in descending order of size.

    Parameters
    ----------
    vigilance
        The slider's value, from 0 (broadest) to 1 (finest).
    rows
        The rows to include, or None for all. Every other row gets node -1.
    max_depth
        The number of levels available. Below `MAX_DEPTH` the result is a subtree of an existing node: it has no merged
        top level, and photos in no selected cluster get node -1.
    """
    hierarchy, params = model.hierarchy, model.params.cut
    selection = slice(None) if rows is None else rows
    cluster_indices = hierarchy.cluster_indices[selection]
    sizes = count_subtree_photos(hierarchy.parents, cluster_indices)
    top_nodes = None
    if max_depth == MAX_DEPTH:
        top_nodes = assign_top_nodes(hierarchy, sizes, vigilance, model.auto_vigilance, params)
    candidates = build_candidates(hierarchy, sizes, top_nodes, len(cluster_indices), params)
    parents, node_by_cluster = candidates.select_nodes(vigilance)
    subtree = enforce_tree_limits(
        ClusterTree(parents, node_by_cluster[cluster_indices], hierarchy.typicality[selection]), max_depth
    )
    node_indices, typicality = np.full_like(hierarchy.cluster_indices, -1), np.zeros_like(hierarchy.typicality)
    node_indices[selection], typicality[selection] = subtree.node_indices, subtree.typicality
    return ClusterTree(subtree.parents, node_indices, typicality)


def compile_kernels() -> None:
    """Run every kernel of the default method on a tiny input, so that numba compiles it."""
    one_hot = np.eye(4, dtype=np.float32)[np.arange(16) % 4]
    cut_tree(fit_topic_model(PhotoFeatures(csr_array(one_hot), np.arange(16), one_hot.astype(np.float16))), 0.5)
