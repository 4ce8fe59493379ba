"""Comparison of each label's positive examples: whether they share a subject, and which of them are outliers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.labels.features import QUANTIZATION_SCALE, LabelFeatures
from organizer.cluster.sparse_ops import build_membership, dot_with_group_weights, get_entry_rows, normalize_rows


class ExampleComparison:
    """The similarities among the examples in `example_labels`, of shape (item_count,) with -1 for other items.

    `name_weights` is (label_count, tag_count), and marks the tags in each label's name.
    """

    def __init__(self, features: LabelFeatures, example_labels: NDArray[np.int32], name_weights: csr_array) -> None:
        self._features, self._name_weights = features, name_weights
        self._params = features.params.example_selection
        examples = build_membership(np.where(features.has_features, example_labels, -1), name_weights.shape[0])
        self._items, self._labels = examples.indices, get_entry_rows(examples)
        self._membership = build_membership(self._labels, name_weights.shape[0])
        self._sizes = np.diff(examples.indptr)
        example_counts = np.bincount(example_labels + 1, minlength=len(self._sizes) + 1)[1:]
        self._has_enough_features = self._sizes > self._params.min_feature_fraction * example_counts
        mask = features.channel_mask[self._items]
        self._peer_counts = mask * ((self._membership @ mask)[self._labels] - 1)

        tags = features.tags[self._items]
        self._has_name_tag = (tags * name_weights[self._labels]).sum(axis=1) > 0
        tag_sums = dot_with_group_weights(tags, self._membership @ tags, self._labels) - mask[:, 0]
        tag_sums -= features.mean_tag_similarity * self._peer_counts[:, 0]
        vectors = features.vectors[self._items] / np.float32(QUANTIZATION_SCALE) - features.center
        channels = zip(np.hsplit(vectors, [features.component_count]), mask.T, strict=True)
        component_sums, embedding_sums = (self._sum_peer_cosines(part * present[:, None]) for part, present in channels)
        # (example_count, 2): by channel, the sum of each example's similarities to the others. Random pairs add 0.
        self._similarity_sums = np.column_stack([(tag_sums + component_sums) / 2, embedding_sums])

    def find_subject_labels(self, has_occasion: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return, for each label, whether its examples are alike or its name is a tag that explains them.

        `has_occasion` marks the labels whose examples come from one occasion, and are somewhat alike for that reason.
        """
        params, sizes = self._params, np.maximum(self._sizes, 1)
        pair_counts = self._membership @ self._peer_counts
        pair_totals = pair_counts.sum(axis=1)
        # Among many examples, even a low similarity is no accident.
        factors = np.where(has_occasion, 1, np.minimum(1, (1 + params.small_sample_size / sizes) / 2))
        bounds = factors * (pair_counts @ [params.min_tag_similarity, params.min_embedding_similarity])
        margins = (self._membership @ self._similarity_sums.sum(axis=1) - bounds) / np.maximum(pair_totals, 1)
        is_coherent = np.where(pair_totals > 0, margins > 0, ~has_occasion)
        if np.count_nonzero(pair_totals) >= params.min_reference_count:
            # If the examples of most labels are barely alike, the features miss much, and a few disprove nothing.
            is_typical = margins > np.median(margins[pair_totals > 0]) - params.reference_tolerance
            is_coherent |= is_typical & ~has_occasion & (self._sizes <= params.max_doubtful_size)

        # A rare tag in the name is not enough: "To print" is not about "print".
        tag_counts = np.bincount(self._features.tags.indices, minlength=self._name_weights.shape[1])
        is_frequent = tag_counts > params.min_name_frequency * self._features.tag_mask.sum()
        is_named = (self._membership @ self._has_name_tag > 0) | (self._name_weights @ is_frequent > 0)
        return np.asarray((is_coherent | is_named) & self._has_enough_features)

    def find_outliers(self) -> NDArray[np.int32]:
        """Return the items that are like no other example of their label, unless the examples are all that varied."""
        params = self._params
        sums = self._similarity_sums.sum(axis=1)
        label_means = self._membership @ sums / np.maximum(self._sizes, 1)
        thresholds = np.minimum(params.inlier_similarity, params.inlier_ratio * label_means - params.inlier_tolerance)
        is_compared = self._peer_counts.any(axis=1)
        return np.asarray(self._items[is_compared & (sums < thresholds[self._labels]) & ~self._has_name_tag], np.int32)

    def _sum_peer_cosines(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        vectors = normalize_rows(vectors)
        return np.asarray(np.einsum("ij,ij->i", vectors, (self._membership @ vectors)[self._labels] - vectors))
