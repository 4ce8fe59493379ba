from math import log, sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics

from organizer.cluster.metrics import METRIC_NAMES, compute_nmi, evaluate_tree


def evaluate_lists(parents, node_indices, classes, tags):
    return evaluate_tree(np.int32(parents), np.int32(node_indices), np.int32(classes), csr_array(np.float32(tags)))


def compute_entropy(*counts):
    return -sum(count / sum(counts) * log(count / sum(counts)) for count in counts)


def test_evaluate_perfect_tree_scores_one_with_zero_entropy():
    scores = evaluate_lists([-1, -1], [0, 0, 1, 1], [1, 1, 0, 0], [[1, 0], [1, 0], [0, 1], [0, 1]])
    assert scores == pytest.approx(dict.fromkeys(METRIC_NAMES, 0) | {"average_precision": 1, "f_score": 1, "nmi": 1})


def test_evaluate_hand_computed_tree_gives_expected_metrics():
    # Node 0 has the children (dog, dog, cat) and (cat); node 3 has two cars. Each photo is tagged with its class.
    classes = [0, 0, 1, 1, 2, 2]
    scores = evaluate_lists([-1, 0, 0, -1], [1, 1, 1, 2, 3, 3], classes, np.eye(3)[classes])
    assert scores == pytest.approx(
        {
            "average_precision": np.mean([1 / 2, 2 / 3, 1, 1]),
            "f_score": np.mean([2 / 3, 4 / 5, 2 / 3, 1]),
            "cluster_entropy": np.mean([log(2), compute_entropy(2, 1), 0, 0]),
            "class_entropy": np.mean([0, log(2) / 2, log(2), 0]),
            "max_cluster_entropy": log(2),
            "max_class_entropy": log(2),
            "nmi": sqrt(compute_entropy(4, 2) / log(3)),
        }
    )


def test_evaluate_nine_tags_counts_five_key_tags():
    assert evaluate_lists([-1], [0, 0], [0, 0], np.ones((2, 9)))["cluster_entropy"] == pytest.approx(log(5))


def test_evaluate_unassigned_and_unclassified_photos_counts_only_unassigned():
    scores = evaluate_lists([-1], [0, 0, 0, -1, -1], [0, 0, -1, 0, 0], np.ones((5, 1)))
    assert (scores["average_precision"], scores["f_score"]) == pytest.approx((1, 2 / 3))


@pytest.mark.parametrize(
    ("parents", "node_indices", "classes"), [([], [-1, -1], [0, 1]), ([-1], [0, 0], [-1, -1]), ([], [], [])]
)
def test_evaluate_no_nodes_or_classes_gives_zeros(parents, node_indices, classes):
    assert evaluate_lists(parents, node_indices, classes, np.zeros((len(node_indices), 0))) == dict.fromkeys(
        METRIC_NAMES, 0
    )


@pytest.mark.parametrize("seed", range(3))
def test_nmi_random_labelings_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(-1, 6, 200)
    second = np.where(rng.random(200) < 0.6, first // 2, rng.integers(-1, 4, 200))
    expected = metrics.normalized_mutual_info_score(first, second, average_method="geometric")
    assert compute_nmi(first, second) == pytest.approx(expected)
