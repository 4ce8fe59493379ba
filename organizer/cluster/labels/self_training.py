"""Self-training of the label classifiers from examples, label names and pseudo-labeled items.

Scores are roughly log odds. docs/methods/label-learning.md describes the method.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.labels.example_selection import ExampleComparison
from organizer.cluster.labels.margin_update import MarginUpdater
from organizer.cluster.labels.prototypes import Vector, compute_norms, divide_by_norms, fit_prototypes, scale_rows
from organizer.cluster.labels.scoring import LabelScorer, LinearClassifiers, append_background_row, sum_features
from organizer.cluster.labels.threshold_regularization import ThresholdRegularizer
from organizer.cluster.sparse_ops import build_membership, replace_data

_UNREACHABLE_THRESHOLD = 1e6  # For a label without training examples.


class SelfTrainer:
    """A trainer that starts from the examples, and in each round adds the items that the previous round accepted.

    `example_labels` is (item_count,), with -1 for an item that is not a positive example. `name_weights` is
    (label_count, tag_count), with the IDF weights of the tags in each label's name. `has_occasion` and
    `subject_overrides` are those of `LabelConstraints`.
    """

    def __init__(
        self,
        scorer: LabelScorer,
        example_labels: NDArray[np.int32],
        name_weights: csr_array,
        has_occasion: NDArray[np.bool_],
        subject_overrides: NDArray[np.int8],
    ) -> None:
        self._scorer, self._features, self._example_labels = scorer, scorer.features, example_labels
        self._params = params = scorer.features.params.self_training
        self._label_count = len(scorer.parents)
        examples = build_membership(np.where(self._features.has_features, example_labels, -1), self._label_count)
        self._name_weights = self._reweight_names(name_weights, examples)
        is_named = compute_norms(self._name_weights) > params.min_name_weight_fraction * params.name_weight
        supported_names = scale_rows(self._name_weights, is_named)
        is_concept_supported = self._find_supported_concepts(examples)
        self._concept_weights = np.float32(params.name_concept_score) * is_concept_supported

        comparison = ExampleComparison(self._features, example_labels, supported_names)
        is_inferred = comparison.find_subject_labels(has_occasion) | is_concept_supported
        self.has_subject = np.where(subject_overrides < 0, is_inferred, subject_overrides > 0)
        is_trained = self._features.has_features & np.append(self.has_subject, False)[example_labels]
        outliers = comparison.find_outliers()
        is_trained[outliers] &= is_concept_supported[example_labels[outliers]]
        self._training_labels = np.where(is_trained, example_labels, -1).astype(np.int32)
        positives = build_membership(self._training_labels, self._label_count)
        self._example_sums = sum_features(self._features, positives)
        self._regularizer = ThresholdRegularizer(scorer, positives, supported_names)
        self._updater = MarginUpdater(scorer, positives, csr_array(scorer.rejection_mask.T), self._example_sums)
        # Each negative example shows that the positives suggest a broader label than the user intends.
        self._example_weight = 1 / (1 + params.rejection_discount * scorer.rejection_mask.sum(axis=0))
        self._example_counts = np.diff(positives.indptr)[:, None]
        self._has_only_pixels = (self._example_counts[:, 0] > 0) & (self._example_sums.tags.sizes == 0) & ~is_named

    def fit_classifiers(self) -> LinearClassifiers:
        """Run all rounds and return the last round's classifiers."""
        params, is_unlabeled = self._params, self._example_labels < 0
        pseudo_labeled = build_membership(np.full_like(self._example_labels, -1), self._label_count)
        # The name is in the tags but not in the components, which would dilute it until there are pseudo-labels.
        component_fractions = params.component_fraction * (np.diff(self._name_weights.indptr) == 0)
        classifiers = self._build_classifiers(pseudo_labeled, component_fractions, params.tag_threshold_ratio)
        component_fractions = np.full(self._label_count, params.component_fraction)
        scorable_count = max(self._features.has_features.sum(), 1)
        for round_index in range(1, params.round_count):
            best_labels = self._scorer.score_items(classifiers).best_labels
            pseudo_labeled = build_membership(np.where(is_unlabeled, best_labels, -1), self._label_count)
            has_votes = round_index >= params.first_vote_round
            ratio = params.vote_threshold_ratio if has_votes else params.tag_threshold_ratio
            classifiers = self._build_classifiers(pseudo_labeled, component_fractions, ratio)
            if has_votes:
                item_labels = np.where(is_unlabeled, best_labels, self._training_labels)
                classifiers = self._add_tag_votes(classifiers, item_labels)
            classifiers = self._discount_inferred_tags(classifiers, pseudo_labeled)
            unlabeled_fraction = 1 - (best_labels >= 0).sum() / scorable_count
            classifiers = self._regularizer.raise_thresholds(classifiers, pseudo_labeled, unlabeled_fraction)
            classifiers = self._updater.update_classifiers(classifiers)
        return classifiers

    def _find_supported_concepts(self, examples: csr_array) -> NDArray[np.bool_]:
        """Return, for each label, whether its name's concept fits most `examples` and few of its negative examples."""
        scores = self._scorer.name_scores.T
        positive_means, negative_means = (
            (scores * items).sum(axis=1) / np.maximum(items.sum(axis=1), 1)
            for items in (examples, self._scorer.rejection_mask.T)
        )
        return np.asarray(positive_means - negative_means > self._params.min_concept_support)

    def _reweight_names(self, name_weights: csr_array, examples: csr_array) -> csr_array:
        """Weight each name tag by the fraction of `examples` that have it. Only a few can lack it by chance."""
        params = self._params
        name_mask = replace_data(name_weights, name_weights.data > 0)
        tag_counts = name_mask + name_mask * (examples @ self._features.tag_indicators)
        support = scale_rows(tag_counts, 1 / (examples @ self._features.tag_mask + 1))
        confidences = np.minimum(support.sum(axis=1) / params.full_name_support, 1)
        directions = divide_by_norms(name_weights * support)
        return scale_rows(directions, params.name_weight * confidences)

    def _build_classifiers(
        self, pseudo_labeled: csr_array, component_fractions: Vector, tag_threshold_ratio: float
    ) -> LinearClassifiers:
        """Build classifiers from each channel's prototypes. `pseudo_labeled` is (label_count, item_count)."""
        params, examples, pseudo = self._params, self._example_sums, sum_features(self._features, pseudo_labeled)
        fit_channel = partial(fit_prototypes, params=params, example_weight=self._example_weight)
        fit_tag_channel = partial(fit_channel, min_example_fraction=params.min_tag_seed_fraction)
        tags = fit_tag_channel(examples.tags, pseudo.tags, name_weights=self._name_weights)
        components = fit_tag_channel(examples.components, pseudo.components)
        embeddings = fit_channel(
            examples.embeddings, pseudo.embeddings, min_example_fraction=params.min_embedding_seed_fraction
        )
        cosines = (1 - component_fractions) * tags.expected_cosines + component_fractions * components.expected_cosines
        thresholds = np.column_stack(
            [tag_threshold_ratio * cosines, params.embedding_threshold_ratio * embeddings.expected_cosines]
        )
        conditions = [self._example_counts == 0, self._example_counts == 1]
        thresholds = np.select(
            conditions, [_UNREACHABLE_THRESHOLD, params.single_example_factor * thresholds], thresholds
        )
        thresholds = thresholds * [params.tag_score, params.embedding_score]
        # The pixels are scored against every concept, so a low score counts against a photo; a missing tag does not.
        thresholds[:, 1] += self._concept_weights / 2
        component_weights = scale_rows(components.directions, params.tag_score * component_fractions)
        return LinearClassifiers(
            append_background_row(scale_rows(tags.directions, params.tag_score * (1 - component_fractions))),
            np.hstack([component_weights, params.embedding_score * embeddings.directions]),
            thresholds.astype(np.float32),
            csr_array(self._name_weights.shape, dtype=np.float32),
            self._concept_weights,
        )

    def _add_tag_votes(self, classifiers: LinearClassifiers, item_labels: NDArray[np.int32]) -> LinearClassifiers:
        """Add naive Bayes weights from `item_labels`, so that a rare tag such as "tulip" counts for "Flowers".

        Items with label -1 form the background class.
        """
        params, background = self._params, self._label_count
        membership = build_membership(np.where(item_labels < 0, background, item_labels), background + 1)
        tag_counts = membership @ self._features.tags
        totals = tag_counts.sum(axis=1) + 1
        ratios = scale_rows(tag_counts, totals.sum() / totals)
        thresholds = classifiers.thresholds.copy()
        prior_terms = params.prior_odds_weight * np.log(totals[-1] / totals[:-1])
        thresholds[:, 0] = np.maximum(thresholds[:, 0] + prior_terms - params.background_offset, 0)
        votes = replace_data(ratios, params.vote_score * np.log1p(ratios.data))
        return classifiers._replace(tag_weights=classifiers.tag_weights + votes, thresholds=thresholds)

    def _discount_inferred_tags(self, classifiers: LinearClassifiers, pseudo_labeled: csr_array) -> LinearClassifiers:
        """Scale the tag channel of labels without a tagged example by the tagged fraction of `pseudo_labeled`.

        Where tags are rare, one wrong item would otherwise bring every photo with its tag.
        """
        tagged_fractions = pseudo_labeled @ self._features.tag_mask / np.maximum(np.diff(pseudo_labeled.indptr), 1)
        scales = np.where(self._has_only_pixels, tagged_fractions, 1).astype(np.float32)
        vector_weights, thresholds = classifiers.vector_weights.copy(), classifiers.thresholds.copy()
        vector_weights[:, : self._features.component_count] *= scales[:, None]
        thresholds[:, 0] *= scales
        tag_weights = scale_rows(classifiers.tag_weights, np.append(scales, 1))
        return classifiers._replace(tag_weights=tag_weights, vector_weights=vector_weights, thresholds=thresholds)
