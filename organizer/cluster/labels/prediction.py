"""The entry points of label prediction: each photo's label, and the photos nearest to a label's boundary."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.labels.features import LabelFeatures, build_label_features
from organizer.cluster.labels.scoring import LabelScorer, LinearClassifiers
from organizer.cluster.labels.self_training import SelfTrainer
from organizer.cluster.sparse_ops import build_membership
from organizer.cluster.types import ClusterTree, PhotoFeatures


class LabelConstraints(NamedTuple):
    """The user's feedback. Labels are numbered from 0, and a label may have no example."""

    label_count: int
    positive_labels: NDArray[np.int32]  # (photo_count,): the label of which the photo is a positive example, or -1.
    negative_examples: NDArray[np.int32]  # (negative_count, 2): the row and the label of each negative example.
    name_tags: Sequence[Sequence[int]]  # For each label, the tag columns that occur in its name.
    parents: NDArray[np.int32]  # (label_count,): the parent label, or -1.
    name_scores: csr_array  # (photo_count, label_count): the evidence, in [0, 1], for the concept that a label names.
    has_occasion: NDArray[np.bool_]  # (label_count,): the examples come from one occasion.
    subject_overrides: NDArray[np.int8]  # (label_count,): 1 if it follows a subject, 0 if not, and -1 to infer that.


class PreviousPrediction(NamedTuple):
    """An earlier result, which holds unless the evidence against it is clear."""

    label_indices: NDArray[np.int32]  # (photo_count,): the photo's label, or -1.
    is_known: NDArray[np.bool_]  # (photo_count,): the photo was scored then, with the same tags and pixels.
    # (label_count,): the margin by which a known photo must cross the boundary. -inf disables it.
    hysteresis: NDArray[np.floating]


class LabelPrediction(NamedTuple):
    label_indices: NDArray[np.int32]  # (photo_count,): the photo's label, or -1.
    typicality: NDArray[np.float32]  # (photo_count,): in [0, 1]; 0 for a photo without a label.
    has_subject: NDArray[np.bool_]  # (label_count,). No photo follows a label without one.


def predict_labels(
    features: LabelFeatures, constraints: LabelConstraints, previous: PreviousPrediction | None = None
) -> LabelPrediction:
    """Predict each photo's label. Positive examples keep their label, and negative examples never get theirs."""
    scorer, classifiers, example_labels, has_subject = _fit_classifiers(features, constraints)
    best_labels, margins, _ = scorer.score_items(classifiers, query_labels=example_labels)
    if previous:
        best_labels = _apply_hysteresis(scorer, classifiers, best_labels, margins, previous)
    item_labels = np.where(example_labels >= 0, example_labels, best_labels)
    positives = constraints.positive_labels
    labels = np.where(positives >= 0, positives, item_labels[features.item_indices])
    typicality = (1 + np.tanh(margins[features.item_indices] / features.params.typicality_scale)) / 2 * (labels >= 0)
    return LabelPrediction(labels.astype(np.int32), typicality.astype(np.float32), has_subject)


def _apply_hysteresis(
    scorer: LabelScorer,
    classifiers: LinearClassifiers,
    best_labels: NDArray[np.int32],
    margins: NDArray[np.float32],
    previous: PreviousPrediction,
) -> NDArray[np.int32]:
    """Return `best_labels` without the changes that are within the hysteresis of both labels involved.

    Every import shifts the features a little, which would otherwise move such items.
    """
    features, rows = scorer.features, np.flatnonzero(previous.is_known)
    old_labels = best_labels.copy()
    old_labels[features.item_indices[rows]] = previous.label_indices[rows]
    items, hysteresis = np.flatnonzero(old_labels != best_labels), np.append(previous.hysteresis, np.inf)
    old_margins = scorer.score_items(classifiers, items.astype(np.int32), old_labels[items]).margins
    bounds = np.minimum(hysteresis[old_labels[items]], hysteresis[best_labels[items]])
    # An item that had no label is judged by its margin in the new one.
    is_marginal = np.where(old_labels[items] >= 0, -old_margins, margins[items]) < bounds
    labels = best_labels.copy()
    labels[items[is_marginal]] = old_labels[items[is_marginal]]
    return labels


def find_least_certain_rows(
    features: LabelFeatures, constraints: LabelConstraints, label: int, limit: int
) -> NDArray[np.int32]:
    """Return up to `limit` rows without feedback from both sides of the boundary of `label`, most informative first."""
    scorer, classifiers, example_labels, has_subject = _fit_classifiers(features, constraints)
    _, margins, min_margins = scorer.score_items(classifiers, query_labels=np.full_like(example_labels, label))
    tag_scores = features.tags @ classifiers.tag_weights[[label]].toarray()[0]
    is_related = (tag_scores > 0) | (features.channel_mask[:, 1] > 0) | (margins > 0)
    is_undecided = (example_labels < 0) & (scorer.rejection_mask[:, [label]].sum(axis=1) == 0)
    items = np.flatnonzero(is_undecided & is_related & has_subject[label] & (label in example_labels))
    row_by_item = np.empty(len(example_labels), np.int32)
    row_by_item[features.item_indices] = np.arange(len(features.item_indices))
    return row_by_item[items[_sort_for_review(min_margins[items])[:limit]]]


def _sort_for_review(margins: NDArray[np.float32]) -> NDArray[np.intp]:
    """Return indices that alternate between positive and negative `margins`, smallest magnitude first.

    Items with equal margins have the same features, so one answer applies to all; the duplicates come last.
    """
    values, first_indices = np.unique(margins, return_index=True)
    ranks = np.full(len(margins), np.inf)
    ranks[first_indices] = np.abs(np.arange(len(values)) - values.searchsorted(0, "right") + 0.5)
    return np.lexsort((np.abs(margins), ranks))


def _fit_classifiers(
    features: LabelFeatures, constraints: LabelConstraints
) -> tuple[LabelScorer, LinearClassifiers, NDArray[np.int32], NDArray[np.bool_]]:
    """Return the scorer, the classifiers, each item's label as a positive example or -1, and `has_subject`."""
    item_count, label_count = len(features.vectors), constraints.label_count
    example_labels = np.full(item_count, -1, np.int32)
    is_example = constraints.positive_labels >= 0
    np.maximum.at(example_labels, features.item_indices[is_example], constraints.positive_labels[is_example])
    rows, labels = constraints.negative_examples.reshape(-1, 2).T
    items = features.item_indices[rows]
    is_consistent = example_labels[items] != labels
    rejection_mask = _build_indicators(items[is_consistent], labels[is_consistent], (item_count, label_count))
    name_labels = np.repeat(np.arange(label_count), [len(tags) for tags in constraints.name_tags])
    name_columns = np.array([tag for tags in constraints.name_tags for tag in tags], np.int32)
    name_weights = _build_indicators(name_labels, name_columns, (label_count, len(features.idf_weights)))
    name_weights.data *= features.idf_weights[name_weights.indices]
    name_scores = (build_membership(features.item_indices, item_count) @ constraints.name_scores).minimum(1)
    scorer = LabelScorer(features, rejection_mask, name_scores, constraints.parents.astype(np.int32))
    trainer = SelfTrainer(scorer, example_labels, name_weights, constraints.has_occasion, constraints.subject_overrides)
    return scorer, trainer.fit_classifiers(), example_labels, trainer.has_subject


def _build_indicators(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    """Build a float32 matrix with a 1 at each (row, column), even if the pair is repeated."""
    coordinates = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), bool), coordinates), shape=shape).astype(np.float32)


def compile_kernels() -> None:
    """Run every kernel on a tiny input, so that numba compiles it."""
    features = PhotoFeatures(csr_array(np.eye(2, dtype=np.float32)), np.arange(2))
    unassigned = np.full(2, -1, np.int32)
    constraints = LabelConstraints(
        1,
        np.array([0, -1], np.int32),
        np.zeros((0, 2), np.int32),
        [[]],
        unassigned[:1],
        csr_array((2, 1)),
        np.zeros(1, bool),
        np.ones(1, np.int8),
    )
    predict_labels(
        build_label_features(features, ClusterTree(unassigned[:0], unassigned, np.zeros(2, np.float32))), constraints
    )
