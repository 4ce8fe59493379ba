"""Threshold increases that keep a label from spreading to neighboring subjects that have no competing label."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.labels.prototypes import Vector, scale_rows
from organizer.cluster.labels.scoring import LabelScorer, LinearClassifiers
from organizer.cluster.sparse_ops import get_entry_rows, replace_data


class ThresholdRegularizer:
    """A regularizer whose strength grows with the unlabeled fraction of the library.

    `positives` is (label_count, item_count), and `name_weights` is (label_count, tag_count).
    """

    def __init__(self, scorer: LabelScorer, positives: csr_array, name_weights: csr_array) -> None:
        self._scorer, self._positives = scorer, positives
        self._params = scorer.features.params.regularization
        self._tag_mask, self._tag_indicators = scorer.features.tag_mask, scorer.features.tag_indicators
        self._tagged_counts = positives @ self._tag_mask
        self._is_named = name_weights.sum(axis=1) > 0
        self._shared_tags = self._find_shared_tags(name_weights)
        self._log_odds = csr_array(name_weights.shape, dtype=np.float32)

    def raise_thresholds(
        self, classifiers: LinearClassifiers, pseudo_labeled: csr_array, unlabeled_fraction: float
    ) -> LinearClassifiers:
        """Return `classifiers` with higher tag thresholds and with penalties for missing tags.

        `pseudo_labeled`, of shape (label_count, item_count), and `unlabeled_fraction` describe the previous round.
        """
        params = self._params
        strength = unlabeled_fraction**params.strength_exponent
        # The log odds never decrease; otherwise the items that a penalty excluded would return in the next round.
        self._log_odds = self._log_odds.maximum(self._compute_log_odds(pseudo_labeled))
        scales = params.max_log_odds / np.maximum(self._log_odds.sum(axis=1), params.max_log_odds)
        thresholds = classifiers.thresholds.copy()
        thresholds[:, 0] += strength * self._compute_excess_margins(classifiers)
        penalties = scale_rows(self._log_odds, params.missing_tag_score * strength * scales)
        return classifiers._replace(thresholds=thresholds, missing_tag_penalties=penalties)

    def _find_shared_tags(self, name_weights: csr_array) -> csr_array:
        """Mark the tags that all tagged positives have. A named label keeps only name tags: tulips may mean Flowers."""
        counts = self._positives @ self._tag_indicators
        shared = replace_data(counts, (counts.data == self._tagged_counts[get_entry_rows(counts)]) & (counts.data > 1))
        name_mask = replace_data(name_weights, name_weights.data > 0)
        return csr_array(scale_rows(shared, ~self._is_named) + shared * name_mask)

    def _compute_log_odds(self, pseudo_labeled: csr_array) -> csr_array:
        """Estimate the evidence that each shared tag is required.

        The rarer the tag among the `pseudo_labeled` items, the less likely all positives have it by chance.
        """
        params = self._params
        counts = self._shared_tags + self._shared_tags * (pseudo_labeled @ self._tag_indicators)
        labels = get_entry_rows(counts)
        frequencies = counts.data / (pseudo_labeled @ self._tag_mask + 1)[labels]
        exponents = np.minimum(self._tagged_counts, params.max_counted_examples) - 1
        odds = params.required_tag_odds / frequencies.astype(np.float64) ** exponents[labels]
        factors = np.where(self._is_named, params.name_tag_factor, 1)[labels]
        return replace_data(counts, factors * (np.log1p(odds) - np.log1p(params.required_tag_odds)))

    def _compute_excess_margins(self, classifiers: LinearClassifiers) -> Vector:
        """Return each label's mean positive margin above `max_mean_margin`.

        Tag votes from pseudo-labeled items raise every score, until neighboring subjects would be accepted too.
        """
        items, labels = self._positives.indices, get_entry_rows(self._positives)
        margins = self._scorer.score_items(classifiers, items, labels).margins * self._tag_mask[items]
        mean_margins = np.bincount(labels, margins, len(self._tagged_counts)) / np.maximum(self._tagged_counts, 1)
        return np.asarray(np.maximum(mean_margins - self._params.max_mean_margin, 0))
