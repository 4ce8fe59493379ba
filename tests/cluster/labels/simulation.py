"""Simulation of a user who labels photos of a real data set."""

from functools import cache

import numpy as np

from benchmarks.datasets import read_items
from benchmarks.scoring import compute_label_f
from tests.cluster.labels.datasets import LabelDataset
from tests.evaluation_data import DATA_DIRECTORY


@cache
def _load_dataset(name):
    items = read_items(DATA_DIRECTORY, name)
    return LabelDataset([item.tags for item in items]), np.array([item.class_name for item in items])


class LabelingSimulation:
    """One label with three random examples for every `class_step`-th class."""

    def __init__(self, name, seed, class_step=1, is_named=True):
        self.dataset, true_classes = _load_dataset(name)
        self.rng = np.random.default_rng(seed)
        classes = np.unique(true_classes)[seed % class_step :: class_step]
        self.expected_masks = [true_classes == class_name for class_name in classes]
        self.examples = {
            class_name if is_named else f"Label {label}": set(
                self.rng.permutation(np.flatnonzero(true_classes == class_name))[:3]
            )
            for label, class_name in enumerate(classes)
        }
        self.negative_examples = []
        self.initial_examples = set().union(*self.examples.values())

    def predict_labels(self):
        return self.dataset.predict_labels(self.examples, self.negative_examples).label_indices

    def compute_label_f_score(self, labels):
        """Average each label's F1, weighted by class size and excluding the initial examples."""
        predicted_rows = [np.flatnonzero(labels == label).tolist() for label in range(len(self.examples))]
        expected_rows = [np.flatnonzero(mask).tolist() for mask in self.expected_masks]
        return compute_label_f(predicted_rows, expected_rows, self.initial_examples)

    def compute_single_label_precision(self, example_count):
        """Average the precision of each label as the only one, unnamed and with `example_count` examples."""
        predictions = (
            self.dataset.predict_labels({"Label 1": sorted(rows)[:example_count]}).label_indices == 0
            for rows in self.examples.values()
        )
        return np.mean([mask[rows].mean() for rows, mask in zip(predictions, self.expected_masks, strict=True)])

    def compute_correction_curve(self, step_count=10):
        """Return each step's F-score, and the baseline in which only the corrected photos change label.

        Each step turns one random misclassified photo per label into a positive or negative example.
        """
        curve, baseline_labels = [], self.predict_labels()
        for _ in range(step_count + 1):
            labels = self.predict_labels()
            curve.append((self.compute_label_f_score(labels), self.compute_label_f_score(baseline_labels)))
            for label, (examples, expected) in enumerate(zip(self.examples.values(), self.expected_masks, strict=True)):
                for row in self.rng.permutation(np.flatnonzero((labels == label) != expected))[:1]:
                    if expected[row]:
                        examples.add(row)
                        baseline_labels[row] = label
                    else:
                        self.negative_examples.append((row, label))
                        baseline_labels[row] = -1 if baseline_labels[row] == label else baseline_labels[row]
        return curve
