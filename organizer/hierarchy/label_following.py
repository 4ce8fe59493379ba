"""Prediction of the photos that follow each label, by the evidence that its examples share."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.labels import LabelConstraints, LabelPrediction, PreviousPrediction, predict_labels
from organizer.cluster.sparse_ops import build_membership
from organizer.hierarchy.label_occasions import LabelOccasion, collect_occasions, find_shared_occasion
from organizer.indexing.index import Index, IndexData
from organizer.model.feedback import FollowMode, Label
from organizer.tags.normalization import normalize_tag
from organizer.tags.tokenizer import split_words
from organizer.tags.word_lists import load_word_list
from organizer.taxonomy.evidence import ConceptEvidence

if TYPE_CHECKING:
    from numpy.typing import NDArray

_OCCASION_TYPICALITY = 0.5


class FollowRule(NamedTuple):
    """The values of `Folder.follow_mode` and `Folder.follow_text`."""

    mode: FollowMode | None = None
    text: str = ""


class Following(NamedTuple):
    label_indices: NDArray[np.int32]  # (photo_count,): -1 for no label.
    typicality: NDArray[np.float32]  # (photo_count,).
    rules: list[FollowRule]  # By label.
    constraints: LabelConstraints  # With `has_occasion` and the user's modes filled in.
    subject_prediction: LabelPrediction


def score_label_names(concepts: ConceptEvidence, names: list[str]) -> csr_array:
    """Return, with shape (photo_count, label_count), the score of the concept that each of `names` is as a whole.

    "Dogs" asks for every dog, but "Our dog" only for those like its examples.
    """
    concept_labels = np.zeros((concepts.scores.shape[1], len(names)), bool)
    for label_index, name in enumerate(names):
        concept_labels[concepts.taxonomy.find_named_concepts(name), label_index] = True
    return csr_array((concepts.scores @ csr_array(concept_labels)).minimum(1))


def predict_followers(
    index: Index, labels: list[Label], constraints: LabelConstraints, previous: PreviousPrediction | None
) -> Following:
    """Assign photos by subject, and then those that remain by occasion. `Label.follow_mode` overrides inference."""
    examples = build_membership(constraints.positive_labels, len(labels))
    example_rows = np.split(examples.indices, examples.indptr[1:-1])
    occasions = [_find_occasion(index.data, label, rows) for label, rows in zip(labels, example_rows, strict=True)]
    overrides = [
        override if label.follow_mode is None else label.follow_mode == "subject"
        for label, override in zip(labels, constraints.subject_overrides.tolist(), strict=True)
    ]
    has_occasion = np.array([occasion is not None for occasion in occasions])
    constraints = constraints._replace(has_occasion=has_occasion, subject_overrides=np.array(overrides, np.int8))
    features = index.models.labels
    prediction = predict_labels(features, constraints, previous)

    label_indices, typicality = prediction.label_indices.copy(), prediction.typicality.copy()
    followed = [
        (i, occasion.rows) for i, occasion in enumerate(occasions) if occasion and not prediction.has_subject[i]
    ]
    rejected_rows, rejected_labels = constraints.negative_examples.T
    for label_index, rows in sorted(followed, key=lambda item: (len(item[1]), -item[0])):  # Smallest first.
        rows = np.flatnonzero(np.isin(features.item_indices, features.item_indices[rows]))  # Copies go together.
        rows = np.setdiff1d(rows[label_indices[rows] < 0], rejected_rows[rejected_labels == label_index])
        label_indices[rows], typicality[rows] = label_index, _OCCASION_TYPICALITY

    has_pixels = examples @ features.channel_mask[features.item_indices, 1] > 0
    rules = [
        _describe_rule(label, occasions[i], has_subject=prediction.has_subject[i], has_pixels=has_pixels[i])
        if len(example_rows[i]) or label.follow_mode
        else FollowRule()
        for i, label in enumerate(labels)
    ]
    return Following(label_indices, typicality, rules, constraints, prediction)


def _find_occasion(data: IndexData, label: Label, example_rows: NDArray[np.integer]) -> LabelOccasion | None:
    if label.follow_mode == "occasion":
        return find_shared_occasion(data, example_rows) or collect_occasions(data, example_rows)
    # "Our dog" does not mean the directory that its examples were picked from, even if nothing shows a dog.
    words = (word for word in split_words(label.name) if normalize_tag(word) not in load_word_list("stop"))
    is_excluded = label.follow_mode or data.concepts.taxonomy.is_subject(" ".join(words))
    return None if is_excluded else find_shared_occasion(data, example_rows)


def _describe_rule(label: Label, occasion: LabelOccasion | None, *, has_subject: bool, has_pixels: bool) -> FollowRule:
    if has_subject:
        return FollowRule("subject", "Follows: what is in the picture" if has_pixels else "Follows: the photos’ tags")
    if occasion:
        return FollowRule("occasion", f"Follows: {occasion.description}")
    if label.follow_mode == "occasion":
        return FollowRule("occasion", "Follows: the occasion, but these photos have none")
    return FollowRule("placed", "Only the photos you placed")
