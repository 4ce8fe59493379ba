"""Prediction for libraries with labels that were made from topics.

Such a label has two kinds of followers: new photos of its topics, and the photos that are like those placed in it. One
classifier for both would take neighboring topics, and would treat the placed photos as outliers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array

from organizer.cluster.labels import LabelConstraints, PreviousPrediction
from organizer.hierarchy.label_following import Following, FollowRule, predict_followers
from organizer.indexing.index import Index
from organizer.model.feedback import Label

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_ADOPTED_EXAMPLE_COUNT = 24  # Per label.
_MIN_PLACED_COUNT = 2  # Per topic. One photo that was moved out of a topic is an exception to it.
# A label's share of the photos of one of the finest topics. From the first, the others follow if they are predicted;
# above the second, they all do.
_MIN_PREDICTED_SHARE, _MAJORITY_SHARE = 0.15, 0.5
_TOPIC_RULE = FollowRule("subject", "Follows: the topics of its photos")


def predict_with_adoptions(
    index: Index,
    labels: list[Label],
    constraints: LabelConstraints,
    adopted: NDArray[np.int32],
    previous: PreviousPrediction | None,
) -> Following:
    """Like `predict_followers`. `adopted` has shape (photo_count,): the index of the adopting label, or -1."""
    placed = constraints.positive_labels
    # These arrays are indexed by label, with an extra last element for -1.
    label_ids = np.array([*(label.id for label in labels), -1])
    has_adoptions = np.append(np.isin(np.arange(len(labels)), adopted), False)
    is_restricted = has_adoptions & [*(label.follow_mode is None for label in labels), False]

    by_placement = _predict_from_placements(index, labels, constraints, has_adoptions, previous)
    # An adopted photo keeps its label unless it is predicted for a newer label, which has a higher ID.
    retained = np.where((label_ids[by_placement.label_indices] > label_ids[adopted]) | (placed >= 0), -1, adopted)
    examples = np.maximum(placed, _sample_examples(retained, index.data.table.fingerprints))
    following = predict_followers(index, labels, constraints._replace(positive_labels=examples), previous)

    topics = index.models.topics.nodes.node_indices
    is_free = (by_placement.label_indices < 0) | (retained >= 0)
    topic_labels, shares = _find_topic_labels(topics, retained, is_free, len(labels))
    predicted = following.label_indices
    is_in_topic = (predicted == topic_labels) & (shares >= _MIN_PREDICTED_SHARE)
    is_accepted = (predicted >= 0) & (is_in_topic | ~is_restricted[predicted])
    label_indices = np.where(is_accepted, predicted, by_placement.label_indices)

    follows_topics = np.array([*(label.follow_mode in (None, "subject") for label in labels), False])
    is_joining = (label_indices < 0) & (topics >= 0) & (shares > _MAJORITY_SHARE) & follows_topics[topic_labels]
    rejected_rows, rejected_labels = constraints.negative_examples.T
    is_joining[rejected_rows[rejected_labels == topic_labels[rejected_rows]]] = False
    label_indices = np.where(is_joining, topic_labels, label_indices)
    label_indices = np.where(retained >= 0, retained, np.where(placed >= 0, placed, label_indices)).astype(np.int32)

    topic_label_indices = set(np.unique(topic_labels[(topics >= 0) & is_restricted[topic_labels]]).tolist())
    rules = [
        _TOPIC_RULE if label_index in topic_label_indices and rule.mode != "subject" else rule
        for label_index, rule in enumerate(following.rules)
    ]
    prediction = following.subject_prediction
    stable_labels = np.where(
        has_adoptions[label_indices] | has_adoptions[prediction.label_indices], label_indices, prediction.label_indices
    )
    return following._replace(
        label_indices=label_indices,
        typicality=np.where(predicted == label_indices, following.typicality, by_placement.typicality),
        rules=rules,
        subject_prediction=prediction._replace(label_indices=stable_labels),
    )


def _predict_from_placements(
    index: Index,
    labels: list[Label],
    constraints: LabelConstraints,
    has_adoptions: NDArray[np.bool_],
    previous: PreviousPrediction | None,
) -> Following:
    """Predict without the adopted photos.

    A label that `has_adoptions` follows only a subject, and only in the topics from which it has several placed photos.
    """
    placed, topic_tree = constraints.positive_labels, index.models.topics
    named_topics = list(range(len(topic_tree.is_kind)))  # By node: the innermost ancestor that is a kind of its parent.
    for node, parent in enumerate(topic_tree.nodes.parents.tolist()):
        if parent >= 0 and not topic_tree.is_kind[node]:
            named_topics[node] = named_topics[parent]
    topic_keys = np.array([*named_topics, -1])[topic_tree.nodes.node_indices] * len(has_adoptions)
    keys, placed_counts = np.unique((topic_keys + placed)[placed >= 0], return_counts=True)

    def remove_exceptions(label_indices: NDArray[np.int32]) -> NDArray[np.int32]:
        is_supported = np.isin(topic_keys + label_indices, keys[placed_counts >= _MIN_PLACED_COUNT])
        return np.where(has_adoptions[label_indices] & ~is_supported, -1, label_indices)

    inputs = constraints._replace(
        positive_labels=remove_exceptions(placed),
        subject_overrides=np.where(has_adoptions[:-1], -1, constraints.subject_overrides),
    )
    following = predict_followers(index, labels, inputs, previous)
    predicted = following.label_indices
    is_by_occasion = has_adoptions[predicted] & (following.subject_prediction.label_indices != predicted)
    return following._replace(label_indices=remove_exceptions(np.where(is_by_occasion, -1, predicted)))


def _find_topic_labels(
    topics: NDArray[np.int32], adopted: NDArray[np.int32], is_counted: NDArray[np.bool_], label_count: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return by row the label that adopted most of the row's topic, or -1, and its share of the counted photos there.

    The rows without a topic count as one topic.
    """
    groups, rows = topics + 1, np.flatnonzero(adopted >= 0)
    sizes = np.bincount(groups, is_counted)
    counts = coo_array((np.ones(len(rows)), (groups[rows], adopted[rows])), (len(sizes), label_count)).tocsr()
    shares = counts.max(axis=1).toarray().ravel() / np.maximum(sizes, 1)
    return np.where(shares > 0, counts.argmax(axis=1), -1)[groups], shares[groups]


def _sample_examples(label_indices: NDArray[np.int32], fingerprints: NDArray[np.int64]) -> NDArray[np.int32]:
    """Return `label_indices` with -1 for all but the rows of each label that have the lowest fingerprints."""
    rows = np.flatnonzero(label_indices >= 0)
    rows = rows[np.lexsort((fingerprints[rows], label_indices[rows]))]
    ranks = np.arange(len(rows)) - label_indices[rows].searchsorted(label_indices[rows])
    rows = rows[ranks < _MAX_ADOPTED_EXAMPLE_COUNT]
    sample = np.full_like(label_indices, -1)
    sample[rows] = label_indices[rows]
    return sample
