"""Quality floors of label prediction on real tags, slightly below the scores of these seeded examples."""

import numpy as np
import pytest

from tests.cluster.labels.simulation import LabelingSimulation
from tests.evaluation_data import requires_evaluation_data

pytestmark = requires_evaluation_data


def compute_mean_f_score(name, **options):
    simulations = [LabelingSimulation(name, seed, **options) for seed in range(3)]
    return np.mean([simulation.compute_label_f_score(simulation.predict_labels()) for simulation in simulations])


@pytest.mark.parametrize(
    ("name", "all_classes_floor", "third_of_classes_floor", "unnamed_floor"),
    [
        ("mirflickr-8", 0.60, 0.57, 0.45),
        ("landmarks", 0.92, 0.85, 0.90),
        ("hashtags", 0.87, 0.80, 0.86),
        ("nuswide-tags", 0.87, 0.79, 0.82),
    ],
)
def test_predict_labels_three_examples_meets_f_score_floors(
    name, all_classes_floor, third_of_classes_floor, unnamed_floor
):
    assert compute_mean_f_score(name) > all_classes_floor
    assert compute_mean_f_score(name, class_step=3) > third_of_classes_floor
    assert compute_mean_f_score(name, is_named=False) > unnamed_floor


@pytest.mark.parametrize(
    ("name", "three_example_floor", "one_example_floor"), [("landmarks", 0.73, 0.71), ("hashtags", 0.70, 0.65)]
)
def test_predict_labels_single_label_meets_precision_floors(name, three_example_floor, one_example_floor):
    simulation = LabelingSimulation(name, seed=0)
    assert simulation.compute_single_label_precision(3) > three_example_floor
    assert simulation.compute_single_label_precision(1) > one_example_floor


@pytest.mark.parametrize("name", ["mirflickr-8", "landmarks", "nuswide-tags"])
def test_predict_labels_corrections_generalize_beyond_corrected_photos(name):
    f_scores_by_step, baseline_scores = np.mean(
        [LabelingSimulation(name, seed, class_step=3).compute_correction_curve() for seed in range(3)], axis=0
    ).T
    assert max(f_scores_by_step[0], f_scores_by_step[5]) < f_scores_by_step[10]
    assert f_scores_by_step[10] > baseline_scores[10] + 0.01
