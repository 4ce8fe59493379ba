"""Scoring of items against all labels. These loops cover the whole library, and release the GIL."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from organizer.cluster.labels.features import QUANTIZATION_SCALE, LabelFeatures
from organizer.cluster.labels.prototypes import FeatureSums

SparseArrays = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]  # indptr, indices, data.


class LinearClassifiers(NamedTuple):
    """One linear classifier per label. A label accepts an item if it outscores the background by its threshold."""

    tag_weights: csr_array  # (label_count + 1, tag_count). The last row is the background: all unlabeled items.
    vector_weights: NDArray[np.float32]  # (label_count, dimension_count), for `LabelFeatures.vectors`.
    thresholds: NDArray[np.float32]  # (label_count, 2): the terms for an item with tags and for one with an embedding.
    missing_tag_penalties: csr_array  # (label_count, tag_count): added to the threshold if a tagged item lacks the tag.
    concept_weights: NDArray[np.float32]  # (label_count,): the factor of `LabelScorer.name_scores` in the margin.


class LabelScores(NamedTuple):
    """Results by item. The margins are those of the queried label, else of the best label, else 0."""

    best_labels: NDArray[np.int32]  # The accepting label with the highest score, or a label nested in it, or -1.
    margins: NDArray[np.float32]  # The score above the threshold.
    min_margins: NDArray[np.float32]  # For a queried label, also bounded by the lead over other accepting labels.


class LabelScorer(NamedTuple):
    """The items and the constraints on their labels."""

    features: LabelFeatures
    rejection_mask: csr_array  # (item_count, label_count): 1 where the item is a negative example of the label.
    name_scores: csr_array  # (item_count, label_count): the evidence, in [0, 1], for the concept that the label names.
    parents: NDArray[np.int32]  # (label_count,): the parent label, or -1.

    def score_items(
        self,
        classifiers: LinearClassifiers,
        items: NDArray[np.int32] | None = None,
        query_labels: NDArray[np.int32] | None = None,
    ) -> LabelScores:
        """Score `items`, or all items if None.

        `query_labels` gives, for each of them, the label whose margins to return even if it is rejected, or -1.
        """
        features = self.features
        items = np.arange(len(features.vectors), dtype=np.int32) if items is None else items.astype(np.int32)
        query_labels = np.full_like(items, -1) if query_labels is None else query_labels.astype(np.int32)
        scores = LabelScores(np.empty_like(items), *np.zeros((2, len(items)), np.float32))
        inputs = unpack_sparse(features.tags), features.vectors, features.channel_mask
        # Every penalty is added here, and the kernel subtracts those of the tags that an item has.
        thresholds = classifiers.thresholds + np.outer(classifiers.missing_tag_penalties.sum(axis=1), [1, 0])
        _score_items(
            *inputs,
            unpack_sparse(classifiers.tag_weights.tocsc()),
            np.ascontiguousarray(classifiers.vector_weights / QUANTIZATION_SCALE, np.float32),
            np.ascontiguousarray(thresholds, np.float32),
            unpack_sparse(classifiers.missing_tag_penalties.tocsc()),
            unpack_sparse(self.name_scores),
            classifiers.concept_weights.astype(np.float32),
            unpack_sparse(self.rejection_mask),
            self.parents,
            features.params.nesting_tolerance,
            items,
            query_labels,
            *scores,
        )
        return scores


class ChannelSums(NamedTuple):
    """The `FeatureSums` of each channel."""

    tags: FeatureSums
    components: FeatureSums
    embeddings: FeatureSums


def sum_features(features: LabelFeatures, item_weights: csr_array) -> ChannelSums:
    """Sum the item features of each label with `item_weights`, of shape (label_count, item_count)."""
    sums = np.zeros((item_weights.shape[0], features.vectors.shape[1]), np.float32)
    _sum_vectors(unpack_sparse(item_weights), features.vectors, sums)  # SciPy would first copy all vectors as floats.
    components, embeddings = np.hsplit(sums / QUANTIZATION_SCALE, [features.component_count])
    tagged_counts, embedded_counts = (item_weights @ features.channel_mask).T
    tags = FeatureSums(item_weights @ features.tags, tagged_counts)
    return ChannelSums(tags, FeatureSums(components, tagged_counts), FeatureSums(embeddings, embedded_counts))


def append_background_row(tag_weights: csr_array) -> csr_array:
    """Append an empty row to `tag_weights`, of shape (label_count, tag_count)."""
    label_count, tag_count = tag_weights.shape
    indptr = np.append(tag_weights.indptr, tag_weights.indptr[-1])
    return csr_array((tag_weights.data, tag_weights.indices, indptr), shape=(label_count + 1, tag_count))


def unpack_sparse(matrix: csr_array | csc_array) -> SparseArrays:
    """Return the arrays of `matrix` with fixed dtypes, so that each kernel is compiled once."""
    return np.asarray(matrix.indptr, np.int32), np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, "f4")


@njit(cache=True, nogil=True, fastmath=True)
def _sum_vectors(item_weights: SparseArrays, vectors: NDArray[np.int8], sums: NDArray[np.float32]) -> None:
    starts, items, weights = item_weights
    for label in range(len(sums)):
        for entry in range(starts[label], starts[label + 1]):
            weight, item = weights[entry], items[entry]
            for axis in range(vectors.shape[1]):
                sums[label, axis] += weight * np.float32(vectors[item, axis])


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _score_items(
    tags: SparseArrays,
    vectors: NDArray[np.int8],
    channel_mask: NDArray[np.float32],
    tag_weights: SparseArrays,
    vector_weights: NDArray[np.float32],
    thresholds: NDArray[np.float32],
    penalties: SparseArrays,
    name_scores: SparseArrays,
    concept_weights: NDArray[np.float32],
    rejections: SparseArrays,
    parents: NDArray[np.int32],
    nesting_tolerance: float,
    items: NDArray[np.int32],
    query_labels: NDArray[np.int32],
    best_labels: NDArray[np.int32],
    item_margins: NDArray[np.float32],
    min_margins: NDArray[np.float32],
) -> None:
    """Fill the last three arrays, which are a `LabelScores`. `tag_weights` and `penalties` are in CSC form."""
    tag_starts, tag_columns, tag_values = tags
    weight_starts, weight_labels, weight_values = tag_weights
    penalty_starts, penalty_labels, penalty_values = penalties
    name_starts, named_labels, name_values = name_scores
    rejection_starts, rejected_labels, _ = rejections
    label_count = len(thresholds)
    vector = np.empty(vectors.shape[1], np.float32)
    scores = np.empty(label_count + 1, np.float32)
    margins = np.empty(label_count, np.float32)
    for index, item in enumerate(items):
        for axis in range(len(vector)):
            vector[axis] = vectors[item, axis]
        for label in range(label_count):
            score = np.float32(0)
            for axis in range(len(vector)):
                score += vector[axis] * vector_weights[label, axis]
            scores[label] = score
            margins[label] = (
                -channel_mask[item, 0] * thresholds[label, 0] - channel_mask[item, 1] * thresholds[label, 1]
            )
        scores[label_count] = 0
        for entry in range(tag_starts[item], tag_starts[item + 1]):
            tag, value = tag_columns[entry], tag_values[entry]
            for posting in range(weight_starts[tag], weight_starts[tag + 1]):
                scores[weight_labels[posting]] += value * weight_values[posting]
            for posting in range(penalty_starts[tag], penalty_starts[tag + 1]):
                margins[penalty_labels[posting]] += penalty_values[posting]
        for label in range(label_count):
            margins[label] += scores[label] - scores[label_count]
        # Margins only: a broad name must not outscore a specific label in the choice between the two.
        for entry in range(name_starts[item], name_starts[item + 1]):
            margins[named_labels[entry]] += concept_weights[named_labels[entry]] * name_values[entry]
        for entry in range(rejection_starts[item], rejection_starts[item + 1]):
            if rejected_labels[entry] != query_labels[index]:
                margins[rejected_labels[entry]] = -1

        best_label = _find_best_label(scores, margins, -1)
        best_labels[index] = _prefer_nested_label(best_label, scores, margins, parents, nesting_tolerance)
        reported_label = query_labels[index] if query_labels[index] >= 0 else best_labels[index]
        if reported_label >= 0:
            item_margins[index] = min_margins[index] = margins[reported_label]
            runner_up = _find_best_label(scores, margins, reported_label) if query_labels[index] >= 0 else -1
            if runner_up >= 0:
                min_margins[index] = min(margins[reported_label], scores[reported_label] - scores[runner_up])


@njit(cache=True, nogil=True)
def _find_best_label(scores: NDArray[np.float32], margins: NDArray[np.float32], excluded_label: int) -> int:
    """Return the highest-scoring label with a positive margin, other than `excluded_label`, or -1."""
    best_label = -1
    for label in range(len(margins)):
        if margins[label] > 0 and label != excluded_label and (best_label < 0 or scores[label] > scores[best_label]):
            best_label = label
    return best_label


@njit(cache=True, nogil=True)
def _prefer_nested_label(
    root: int, scores: NDArray[np.float32], margins: NDArray[np.float32], parents: NDArray[np.int32], tolerance: float
) -> int:
    """Return the best accepting descendant of label `root` within `tolerance` of its score, or else `root`.

    An item in a descendant is also in `root`, so that choice satisfies both labels.
    """
    best_label = root
    for label in range(len(margins) if root >= 0 else 0):
        if parents[label] >= 0 and margins[label] > 0 and scores[label] + tolerance > scores[root]:
            ancestor = parents[label]
            while ancestor >= 0 and ancestor != root:
                ancestor = parents[ancestor]
            if ancestor == root and (best_label == root or scores[label] > scores[best_label]):
                best_label = label
    return best_label
