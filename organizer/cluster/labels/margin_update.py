"""Updates of the label classifiers where they violate the margin on the user's examples."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.labels.prototypes import Matrix, Vector, divide_by_norms, dot_rows, remove_projection, scale_rows
from organizer.cluster.labels.scoring import (
    ChannelSums,
    LabelScorer,
    LinearClassifiers,
    append_background_row,
    sum_features,
)
from organizer.cluster.sparse_ops import get_entry_rows, replace_data

_EPSILON = 1e-9


class MarginUpdater:
    """A hinge-error update from `positives` and `negatives`, both indicators of shape (label_count, item_count)."""

    def __init__(
        self, scorer: LabelScorer, positives: csr_array, negatives: csr_array, positive_sums: ChannelSums
    ) -> None:
        self._scorer, self._positive_sums = scorer, positive_sums
        self._params = scorer.features.params.margin_update
        self._targets = positives - negatives
        self._labels = get_entry_rows(self._targets)
        self._mean_directions = [divide_by_norms(channel.sums) for channel in positive_sums]
        self._discriminative_tag_weights = self._weight_discriminative_tags(positives, negatives)

    def update_classifiers(self, classifiers: LinearClassifiers) -> LinearClassifiers:
        """Return `classifiers` after one damped least-squares step for each label."""
        params, items = self._params, self._targets.indices
        _, margins, min_margins = self._scorer.score_items(classifiers, items, self._labels)
        positive_errors = params.positive_weight * np.maximum(params.target_margin - min_margins, 0)
        errors = np.where(self._targets.data > 0, positive_errors, -np.maximum(params.target_margin + margins, 0))
        if not errors.any():
            return classifiers
        tags, vectors, thresholds = self._compute_direction(errors)
        no_concepts = np.zeros_like(classifiers.concept_weights)
        direction = LinearClassifiers(
            append_background_row(tags), vectors, thresholds, csr_array(tags.shape), no_concepts
        )
        slopes = self._scorer.score_items(direction, items, self._labels).margins * (errors != 0)
        curvatures = self._sum_by_label(slopes**2 + params.damping * errors**2) + _EPSILON
        step_sizes = self._sum_by_label(slopes * errors) / curvatures
        return classifiers._replace(
            tag_weights=classifiers.tag_weights + append_background_row(scale_rows(tags, step_sizes)),
            vector_weights=classifiers.vector_weights + scale_rows(vectors, step_sizes),
            thresholds=classifiers.thresholds + scale_rows(thresholds, step_sizes),
        )

    def _compute_direction(self, errors: Vector) -> tuple[csr_array, Matrix, Matrix]:
        """Return changes of tag weights, vector weights and thresholds that keep the mean positive's margin.

        Rejecting a photo tagged "dog, cat" from a label of dogs thus lowers the weight of "cat" alone.
        """
        params = self._params
        error_sums = (
            channel.sums for channel in sum_features(self._scorer.features, replace_data(self._targets, errors))
        )
        tags, components, embeddings = map(remove_projection, error_sums, self._mean_directions)
        negative_errors = self._sum_by_label(np.maximum(-errors, 0))
        extra_weights = scale_rows(self._discriminative_tag_weights, params.discriminative_weight * negative_errors)
        sums, sizes = self._positive_sums.tags
        thresholds = np.column_stack([dot_rows(extra_weights, sums) / np.maximum(sizes, 1), np.zeros_like(sizes)])
        vectors = np.hstack([params.component_weight * components, params.embedding_weight * embeddings])
        return tags + extra_weights, vectors, thresholds

    def _weight_discriminative_tags(self, positives: csr_array, negatives: csr_array) -> csr_array:
        """Weight the tags that nearly all `positives` have and the `negatives` lack, such as "Rex" among other dogs."""
        params, features = self._params, self._scorer.features
        indicators = features.tag_indicators
        sums, sizes = self._positive_sums.tags
        tag_counts = positives @ indicators
        # A single example does not show which of its tags matter, so the first is not counted.
        positive_rates = scale_rows(replace_data(tag_counts, tag_counts.data - 1), 1 / np.maximum(sizes - 1, 1))
        weights = positive_rates.power(params.positive_exponent) * scale_rows(sums, 1 / np.maximum(sizes, 1))
        negative_rates = scale_rows(negatives @ indicators, 1 / np.maximum(negatives @ features.tag_mask, 1))
        discounts = replace_data(negative_rates, 1 - (1 - negative_rates.data) ** params.negative_exponent)
        return weights - weights * discounts

    def _sum_by_label(self, values: Vector) -> Vector:
        return np.bincount(self._labels, values, self._targets.shape[0]).astype(np.float64)
