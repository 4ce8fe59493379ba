"""PHTC as published (Meng and Tan 2012): one PF-ART pass, then merging by semantic relevance.

docs/methods/clustering.md lists how ambiguities in the paper are resolved.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

from organizer.cluster.phtc_paper.linkage import compute_category_relevance, merge_categories
from organizer.cluster.phtc_paper.params import DEFAULT_PHTC_PARAMS, PhtcParams
from organizer.cluster.phtc_paper.pf_art import run_pf_art
from organizer.cluster.sparse_ops import (
    build_membership,
    count_groups,
    dot_with_group_weights,
    keep_top_k,
    replace_data,
)
from organizer.cluster.types import ClusterTree, PhotoFeatures
from organizer.errors import OrganizerError
from organizer.jobs import Job

DEFAULT_VIGILANCE = 0.9  # The paper's value, for callers that are given none.
MAX_CATEGORIES = 30_000  # Merging stores a relevance for every pair: 1.7 GiB at this size.


def build_phtc_tree(
    features: PhotoFeatures,
    vigilance: float,
    *,
    seed_labels: NDArray[np.int32] | None = None,
    root_count: int | None = None,
    job: Job | None = None,
    params: PhtcParams = DEFAULT_PHTC_PARAMS,
) -> tuple[ClusterTree, NDArray[np.int32]]:
    """Build the paper's tree, to which the tree limits do not apply.

    Return the tree and, with shape (photo_count,), the label whose seeded category contains the photo, or -1.

    Parameters
    ----------
    vigilance
        The minimum match of eq. 2, in [0, 1].
    seed_labels
        (photo_count,): the label of which the photo is an example, or -1.
    root_count
        The number of top-level nodes at which merging stops. None means `params.root_count`.
    """
    job = job or Job()
    job.report_progress("Finding categories")
    tags = replace_data(features.tags, features.tags.data > 0)
    seed_labels = np.full(tags.shape[0], -1, np.int32) if seed_labels is None else seed_labels
    seed_categories, category_labels = _seed_categories(tags, seed_labels)
    categories = _assign_categories(tags, features.fingerprints, vigilance, seed_categories, params)

    membership = build_membership(categories, count_groups(categories))
    sizes = membership.sum(axis=1).astype(np.float64)
    weights = csr_array(diags_array(1 / sizes) @ membership @ tags)
    label_tags = build_membership(seed_labels, count_groups(seed_labels)).T.tocsr()
    label_counts = membership @ label_tags
    key_tags = [keep_top_k(weights, params.key_tag_count), replace_data(label_counts, label_counts.data > 0)]
    relevance = compute_category_relevance(
        hstack(key_tags, format="csr"), hstack([tags, label_tags], format="csr"), job
    )

    job.report_progress("Merging categories")
    parents, leaves = merge_categories(relevance, sizes, root_count or params.root_count, params.adoption_tolerance)
    node_indices = np.append(leaves, np.int32(-1))[categories]
    label_indices = np.append(category_labels, np.int32(-1))[
        np.where(categories < len(category_labels), categories, -1)
    ]
    return ClusterTree(parents, node_indices, _compute_matches(tags, weights, categories)), label_indices


def _seed_categories(tags: csr_array, seed_labels: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return each row's seeded category, or -1, and each such category's label.

    Labels with equal mean tag vectors share a category (section IV-D).
    """
    membership = build_membership(seed_labels, count_groups(seed_labels))
    tag_counts = (membership @ tags).sorted_indices()
    category_by_key: dict[tuple[bytes, bytes] | int, int] = {}
    category_by_label = np.full(membership.shape[0] + 1, -1, np.int32)
    category_labels: list[int] = []
    for label in np.unique(seed_labels[seed_labels >= 0]).tolist():
        counts = tag_counts[[label]]
        key = (counts.indices.tobytes(), (counts.data / membership[[label]].nnz).tobytes()) if counts.nnz else label
        if key not in category_by_key:
            category_by_key[key] = len(category_labels)
            category_labels.append(label)
        category_by_label[label] = category_by_key[key]
    return category_by_label[seed_labels], np.array(category_labels, np.int32)


def _assign_categories(
    tags: csr_array, fingerprints: NDArray[np.int64], vigilance: float, seeds: NDArray[np.int32], params: PhtcParams
) -> NDArray[np.int32]:
    """Run PF-ART in fingerprint order. Raise OrganizerError if it creates more than `MAX_CATEGORIES`."""
    order = np.argsort(fingerprints, kind="stable")
    categories = np.empty(len(order), np.int32)
    categories[order] = run_pf_art(tags[order], vigilance, seeds[order], max_categories=MAX_CATEGORIES, params=params)
    if count_groups(categories) > MAX_CATEGORIES:
        raise OrganizerError(
            f"The method phtc-paper finds more than {MAX_CATEGORIES:,} categories at vigilance={vigilance:g}, which is "
            "too many to merge; lower the vigilance or use the default method."
        )
    return categories


def _compute_matches(tags: csr_array, weights: csr_array, categories: NDArray[np.int32]) -> NDArray[np.float32]:
    """Compute eq. 2 between each photo and its own category."""
    overlaps = dot_with_group_weights(tags, weights, categories)
    return np.asarray(overlaps / np.maximum(np.diff(tags.indptr), 1), np.float32).clip(0, 1)
