import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.cluster.labels import PreviousPrediction, predict_labels
from tests.cluster.labels.datasets import (
    NOISE_TAGS,
    SUBJECTS,
    LabelDataset,
    compute_f_score,
    generate_embeddings,
    generate_subject_keywords,
)

KEYWORDS, SUBJECT_INDICES = generate_subject_keywords()
DOGS, CATS = [0, 1, 2], [80, 81, 82]


@pytest.fixture(scope="module")
def dataset():
    return LabelDataset(KEYWORDS)


@pytest.fixture(scope="module")
def dog_dataset():
    """Tag rows 0 to 79 with "dog", and rows 0 to 29 also with "Rex"."""
    return LabelDataset(
        [[*words, "dog", *["Rex"] * (row < 30)] for row, words in enumerate(KEYWORDS[:80])] + KEYWORDS[80:]
    )


@pytest.mark.parametrize("is_named", [True, False])
def test_predict_labels_single_label_covers_only_its_subject(dataset, is_named):
    scores = [
        compute_f_score(
            dataset.predict_labels({name if is_named else "Label 1": 80 * subject_index + np.arange(3)}).label_indices
            == 0,
            subject_index == SUBJECT_INDICES,
        )
        for subject_index, name in enumerate(SUBJECTS)
    ]
    assert np.mean(scores) > 0.93


def test_predict_labels_name_tag_selects_subject():
    dataset = LabelDataset([*KEYWORDS, ["blue"]])
    named, unnamed = (
        dataset.predict_labels({name: [len(SUBJECT_INDICES)]}).label_indices[:-1] == 0
        for name in ("Our dogs", "Label 1")
    )
    assert compute_f_score(named, SUBJECT_INDICES == 0) > 0.8 > 0.4 > compute_f_score(unnamed, SUBJECT_INDICES == 0)


def test_predict_labels_name_contradicted_by_examples_is_ignored(dataset):
    assert (
        compute_f_score(dataset.predict_labels({"Cat chasers": range(30)}).label_indices == 0, SUBJECT_INDICES == 0)
        > 0.95
    )


def test_predict_labels_outlier_example_keeps_label_with_low_typicality(dataset):
    labels, typicality, _ = dataset.predict_labels({"Dogs": [*DOGS, 100], "Cats": CATS})
    assert labels[[*DOGS, 100, *CATS]].tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert typicality[100] < typicality[DOGS].min()


def test_predict_labels_no_examples_leaves_label_empty(dataset):
    assert set(dataset.predict_labels({"Dogs": [], "Cats": CATS}).label_indices) == {-1, 1}


def test_predict_labels_many_unrelated_examples_adds_few_photos(dataset):
    example_rows = np.random.default_rng(0).permutation(len(SUBJECT_INDICES))[:150]
    assert (dataset.predict_labels({"To print": example_rows}).label_indices == 0).sum() < len(example_rows) + 20


def test_predict_labels_three_unrelated_examples_adds_no_photos(dataset):
    rng = np.random.default_rng(0)
    example_rows = [80 * rng.permutation(len(SUBJECTS))[:3] + rng.integers(80, size=3) for _ in range(20)]
    assert (
        np.median([(dataset.predict_labels({"To print": rows}).label_indices == 0).sum() for rows in example_rows]) == 3
    )


def test_predict_labels_rare_name_tag_and_unrelated_examples_adds_no_photos():
    dataset = LabelDataset([*KEYWORDS, ["print"], ["print"]])
    assert (dataset.predict_labels({"To print": [1, 250, 500]}).label_indices == 0).sum() == 3


def test_predict_labels_one_outlier_excludes_its_subject(dataset):
    is_predicted = dataset.predict_labels({"Label 1": [1, 2, 5, 250]}).label_indices == 0
    assert compute_f_score(is_predicted, SUBJECT_INDICES == 0) > 0.8
    assert is_predicted[SUBJECT_INDICES == 3].sum() < 4


def test_predict_labels_two_examples_of_other_subject_includes_it(dataset):
    car_rows = [row for row in range(240, 320) if {"car", "wheel"} <= set(KEYWORDS[row])][:2]
    assert (
        dataset.predict_labels({"Label 1": [1, 2, 5, *car_rows]}).label_indices[SUBJECT_INDICES == 3] == 0
    ).mean() > 0.5


@pytest.mark.parametrize(("name", "count"), [("Rex", 5), ("Label 1", 8)])
def test_predict_labels_tag_shared_by_all_examples_is_required(dog_dataset, name, count):
    is_predicted = dog_dataset.predict_labels({name: range(count)}).label_indices == 0
    assert compute_f_score(is_predicted, np.arange(len(SUBJECT_INDICES)) < 30) > 0.9


def test_predict_labels_examples_of_two_subjects_covers_both(dataset):
    assert compute_f_score(dataset.predict_labels({"Pets": DOGS + CATS}).label_indices == 0, SUBJECT_INDICES < 2) > 0.9


def test_predict_labels_negative_examples_exclude_similar_photos(dog_dataset):
    before = dog_dataset.predict_labels({"Our dog": DOGS}).label_indices == 0
    after = dog_dataset.predict_labels({"Our dog": DOGS}, [(row, 0) for row in range(30, 35)]).label_indices == 0
    assert before[30:80].mean() > 0.8
    assert not after[30:35].any()
    assert after[35:80].mean() < 0.25
    assert after[:30].mean() > 0.9


def test_predict_labels_negative_example_can_get_other_label(dog_dataset):
    assert dog_dataset.predict_labels({"Rex": DOGS, "Dogs": [40, 41, 42]}, [(5, 0)]).label_indices[5] == 1


def test_predict_labels_nested_labels_partition_their_photos(dog_dataset):
    labels = dog_dataset.predict_labels({"Dogs": [40, 41, 42], "Rex": DOGS}, parents=[-1, 0]).label_indices
    assert compute_f_score(labels == 1, np.arange(len(labels)) < 30) > 0.9
    assert (labels[30:80] == 0).mean() > 0.9


def test_predict_labels_parent_with_similar_examples_prefers_child(dataset):
    labels = dataset.predict_labels({"Label 1": [3, 4, 5], "Dogs": DOGS}, parents=[-1, 0]).label_indices
    assert (labels[:80] == 1).mean() > 0.78


def test_predict_labels_untagged_photos_need_an_embedding():
    embeddings = generate_embeddings(SUBJECT_INDICES)
    embeddings[9::10] = 0
    dataset = LabelDataset([words * (row % 2 == 0) for row, words in enumerate(KEYWORDS)], embeddings)
    is_predicted = dataset.predict_labels({"Label 1": [0, 2, 4]}).label_indices == 0
    assert not is_predicted[9::10].any()
    is_embedding_only = (np.arange(len(SUBJECT_INDICES)) % 2 == 1) & embeddings.any(axis=1)
    assert compute_f_score(is_predicted[is_embedding_only], SUBJECT_INDICES[is_embedding_only] == 0) > 0.9


def test_predict_labels_noise_embeddings_keep_f_score():
    dataset = LabelDataset(KEYWORDS, generate_embeddings(SUBJECT_INDICES, noise=100))
    assert compute_f_score(dataset.predict_labels({"Dogs": DOGS}).label_indices == 0, SUBJECT_INDICES == 0) > 0.9


def test_predict_labels_shuffled_rows_gives_same_result():
    order = np.random.default_rng(1).permutation(len(SUBJECT_INDICES))
    dataset = LabelDataset(KEYWORDS, generate_embeddings(SUBJECT_INDICES))
    shuffled = LabelDataset(
        [KEYWORDS[row] for row in order],
        generate_embeddings(SUBJECT_INDICES)[order],
        dataset.features.fingerprints[order],
    )
    new_rows = order.argsort()
    first = dataset.predict_labels({"Dogs": DOGS, "Cats": CATS}, [(9, 0)])
    second = shuffled.predict_labels({"Dogs": new_rows[DOGS], "Cats": new_rows[CATS]}, [(new_rows[9], 0)])
    assert np.array_equal(first.label_indices[order], second.label_indices)
    assert np.array_equal(first.typicality[order], second.typicality)


def test_predict_labels_equal_fingerprints_get_same_label():
    dataset = LabelDataset([*KEYWORDS, [], [], []], fingerprints=np.array([*range(len(SUBJECT_INDICES)), 5, 11, 300]))
    labels = dataset.predict_labels({"Dogs": [*DOGS, 300]}, [(11, 0)]).label_indices
    assert labels[[5, 11, 300]].tolist() == labels[-3:].tolist() == [0, -1, 0]


def test_least_certain_rows_mixed_photos_returns_both_sides_of_boundary():
    mixed_keywords = [["dog", *NOISE_TAGS[:count], *SUBJECTS["cat"].split()[: count // 2]] for count in range(1, 12)]
    dataset = LabelDataset(KEYWORDS + mixed_keywords)
    constraints = dataset.build_constraints({"Our dogs": DOGS, "Empty": []}, [(len(SUBJECT_INDICES) + 4, 0)])
    rows = dataset.find_least_certain_rows(constraints, 0, 8)
    is_predicted = (
        dataset.predict_labels({"Our dogs": DOGS, "Empty": []}, constraints.negative_examples).label_indices == 0
    )
    assert len(set(rows)) == 8
    assert all(row < 80 or row >= len(SUBJECT_INDICES) for row in rows)
    assert rows.max() >= len(SUBJECT_INDICES)
    assert set(is_predicted[rows]) == {True, False}
    assert not {*DOGS, len(SUBJECT_INDICES) + 4} & set(dataset.find_least_certain_rows(constraints, 0, 1000))
    assert len(dataset.find_least_certain_rows(constraints, 1, 8)) == 0


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(["dog", "cat", "owl"]), max_size=3), max_size=7), st.booleans(), st.data())
def test_predict_labels_random_tiny_library_satisfies_constraints(keywords, has_pictures, data):
    count = len(keywords)
    dataset = LabelDataset(keywords, generate_embeddings(np.arange(count + 1))[:count] if has_pictures else None)
    feedback = data.draw(st.lists(st.sampled_from([0, 1, "not 0", None]), min_size=count, max_size=count))
    rows = {answer: [row for row in range(count) if feedback[row] == answer] for answer in (0, 1, "not 0")}
    arguments = {"Dogs": rows[0], "Label 1": rows[1]}, [(row, 0) for row in rows["not 0"]]
    labels, typicality, _ = dataset.predict_labels(*arguments)
    assert (labels[rows[0]] == 0).all()
    assert (labels[rows[1]] == 1).all()
    assert (labels[rows["not 0"]] != 0).all()
    assert ((typicality >= 0) & (typicality <= 1)).all()
    assert all(
        feedback[row] is None for row in dataset.find_least_certain_rows(dataset.build_constraints(*arguments), 0, 5)
    )
    assert (dataset.predict_labels({}).label_indices == -1).all()


def test_predict_labels_concept_name_teaches_broad_label_from_varied_examples():
    keywords = [[word] for word in ("tiger", "flamingo", "horse", "cat", "eagle", "pizza", "tram") for _ in range(10)]
    dataset = LabelDataset(keywords)
    assert (dataset.predict_labels({"Animals": [0, 10, 20]}).label_indices == 0).tolist() == [True] * 50 + [False] * 20
    assert (dataset.predict_labels({"Our cat": [30, 31]}).label_indices == 0).sum() == 10


def test_predict_labels_previous_result_holds_near_boundary_unless_label_was_edited():
    dataset = LabelDataset([[] for _ in KEYWORDS], generate_embeddings(SUBJECT_INDICES, noise=4))
    features, constraints = dataset.label_features, dataset.build_constraints({"Label 1": range(8)})
    constraints = constraints._replace(subject_overrides=np.int8([1]))
    expected = predict_labels(features, constraints).label_indices
    marginal_rows = dataset.find_least_certain_rows(constraints, 0, 4)
    old_labels = expected.copy()
    old_labels[marginal_rows] = -1 - expected[marginal_rows]
    assert set(old_labels[marginal_rows]) == {0, -1}

    def predict_from(label_indices, hysteresis):
        previous = PreviousPrediction(label_indices, np.ones(len(expected), bool), np.array([hysteresis]))
        return predict_labels(features, constraints, previous).label_indices

    assert np.array_equal(predict_from(old_labels, 1.5), old_labels)
    assert np.array_equal(predict_from(old_labels, -np.inf), expected)
    assert (predict_from(np.zeros_like(expected), 1.5) < 0).any()
    assert (predict_from(np.zeros_like(expected), np.inf) == 0).all()
