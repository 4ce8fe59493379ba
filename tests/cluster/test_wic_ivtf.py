import json

import numpy as np
import pytest
from scipy.sparse import csr_array

from organizer.cluster.metrics import compute_nmi
from organizer.cluster.sparse_ops import build_membership
from organizer.cluster.wic_ivtf.mixture import build_channel, compute_posteriors
from organizer.cluster.wic_ivtf.model import MAX_CLUSTERS, cluster_photos, run_round, run_until_stable
from organizer.cluster.wic_ivtf.params import DEFAULT_WIC_IVTF_PARAMS as PARAMS
from organizer.errors import Cancelled, OrganizerError
from organizer.features.sift_color import build_visual_word_matrix
from organizer.jobs import Job
from organizer.model.photos import Photo
from organizer.tags.matrix import build_tag_table
from tests.evaluation_data import DATA_DIRECTORY, requires_evaluation_data
from tests.extraction import compute_file_descriptor


def compute_reference_posteriors(links, cluster_indices, cluster_count, use_cooccurrence):
    """Compute eqs. 2 to 12 and 16 with dense matrices and explicit loops."""
    photo_count, feature_count = links.shape
    relations = np.eye(feature_count)
    for i, j in np.ndindex(feature_count, feature_count):
        if use_cooccurrence and i != j:
            relations[i, j] = np.count_nonzero(links[:, i] * links[:, j]) / photo_count
    feature_probabilities = np.zeros((cluster_count, feature_count))
    photo_probabilities = np.zeros((cluster_count, photo_count))
    for k in range(cluster_count):
        ranks = links[cluster_indices == k].sum(axis=0) / links[cluster_indices == k].sum()
        feature_probabilities[k] = ranks @ relations / (ranks @ relations).sum()
        photo_probabilities[k] = links @ feature_probabilities[k] / (links @ feature_probabilities[k]).sum()
    priors = np.full(cluster_count, 1 / cluster_count)
    for _ in range(PARAMS.em_steps):
        expected = np.zeros(cluster_count)
        for photo, feature in zip(*links.nonzero(), strict=True):
            joint = feature_probabilities[:, feature] * photo_probabilities[:, photo] * priors
            expected += links[photo, feature] * joint / joint.sum()
        priors = expected / links.sum()
    return np.array([column * priors / (column @ priors) for column in photo_probabilities.T])


def run_reference_round(visual, tags, cluster_indices, cluster_count, use_cooccurrence):
    """Run steps 4 to 10 of figure 6, with eqs. 13 and 14."""
    vectors = np.hstack(
        [
            compute_reference_posteriors(visual, cluster_indices, cluster_count, False),
            compute_reference_posteriors(tags, cluster_indices, cluster_count, use_cooccurrence),
        ]
    )
    centers = [vectors[cluster_indices == k].mean(axis=0) for k in range(cluster_count)]
    distances = np.array([[1 - d @ c / np.sqrt((d @ d) * (c @ c)) for c in centers] for d in vectors])
    nearest = distances.argmin(axis=1)
    for empty in set(range(cluster_count)) - set(nearest):  # The paper leaves this case open.
        nearest[distances.min(axis=1).argmax()] = empty
    return nearest


def generate_links(photo_count, class_count, seed=0, tag_noise=0):
    """Return visual words, tags and classes. Each class has its own likely features; every photo has tag 0."""
    rng = np.random.default_rng(seed)
    classes = np.arange(photo_count) % class_count

    def sample_counts(width, draw_count, noise):
        class_mask = np.kron(np.eye(class_count), np.ones(width))[classes]
        probabilities = (1 - noise) * class_mask / width + noise / class_mask.shape[1]
        return rng.multinomial(draw_count, probabilities).astype(np.float32)

    visual = sample_counts(6, 40, 0.4)
    return visual, np.column_stack([np.ones(photo_count), sample_counts(4, 4, tag_noise) > 0]), classes


def build_empty_links(photo_count):
    return csr_array((photo_count, 0), dtype=np.float32)


@pytest.mark.parametrize("use_cooccurrence", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_run_round_random_input_equals_reference(seed, use_cooccurrence):
    visual, tags, _ = generate_links(45, 3, seed, tag_noise=0.3)
    channels = [
        build_channel(csr_array(visual), use_cooccurrence=False),
        build_channel(csr_array(tags), use_cooccurrence=use_cooccurrence),
    ]
    initial_indices = cluster_indices = np.random.default_rng(seed).permutation(45) % 3
    round_count, previous = 0, None
    while not np.array_equal(cluster_indices, previous):
        expected = compute_reference_posteriors(tags, cluster_indices, 3, use_cooccurrence)
        actual = compute_posteriors(channels[1], build_membership(cluster_indices, 3), PARAMS)
        assert actual == pytest.approx(expected, abs=1e-5)
        round_count, previous = round_count + 1, cluster_indices
        cluster_indices = run_reference_round(visual, tags, previous, 3, use_cooccurrence)
        assert run_round(channels, previous, 3, PARAMS).cluster_indices.tolist() == cluster_indices.tolist()
    result, actual_round_count = run_until_stable(channels, initial_indices, 3, PARAMS.max_rounds, PARAMS, Job())
    assert (result.cluster_indices.tolist(), actual_round_count) == (cluster_indices.tolist(), round_count)


@pytest.mark.parametrize("channel_names", ["both", "tags", "visual"])
@pytest.mark.parametrize(("photo_count", "class_count"), [(6, 2), (20, 2), (300, 5), (20_000, 3)])
def test_wic_ivtf_any_size_and_channel_separates_classes(photo_count, class_count, channel_names):
    visual, tags, classes = generate_links(photo_count, class_count)
    visual = build_empty_links(photo_count) if channel_names == "tags" else csr_array(visual)
    tags = build_empty_links(photo_count) if channel_names == "visual" else csr_array(tags)
    assert compute_nmi(cluster_photos(visual, tags, class_count).cluster_indices, classes) > 0.85


@pytest.mark.parametrize("sizes", [(3, 3), (15, 4), (100, 15)])
def test_wic_ivtf_shared_tag_and_unrelated_visual_words_separates_by_other_tags(sizes):
    classes = np.repeat([0, 1], sizes)
    tags = np.column_stack([np.ones(len(classes)), np.eye(2)[classes]])
    unrelated_words, _, _ = generate_links(len(classes), 3)
    assert compute_nmi(
        cluster_photos(csr_array(unrelated_words), csr_array(tags), 2).cluster_indices, classes
    ) == pytest.approx(1)


def test_wic_ivtf_untagged_photos_join_by_visual_words():
    visual, tags, classes = generate_links(120, 3)
    tags[60:] = 0
    assert compute_nmi(cluster_photos(csr_array(visual), csr_array(tags), 3).cluster_indices, classes) > 0.9


def test_wic_ivtf_featureless_photo_is_unassigned_and_largest_cluster_is_first():
    tags = csr_array(np.float32([[1, 0, 0]] * 2 + [[0, 1, 0]] * 4 + [[0, 0, 1], [0, 0, 0]]))
    result = cluster_photos(build_empty_links(8), tags, 2)
    assert result.cluster_indices.tolist() == [1, 1, 0, 0, 0, 0, -1, -1]
    assert result.typicality.tolist() == pytest.approx([1] * 6 + [0] * 2)


@pytest.mark.parametrize("photo_count", [0, 4])
def test_wic_ivtf_no_features_gives_no_clusters(photo_count):
    links = build_empty_links(photo_count)
    assert cluster_photos(links, links, 2).cluster_indices.tolist() == [-1] * photo_count


@pytest.mark.parametrize(("photo_count", "cluster_count"), [(1, 2), (3, 5), (9, 4), (9, 1)])
def test_wic_ivtf_identical_photos_leaves_no_cluster_empty(photo_count, cluster_count):
    links = csr_array(np.ones((photo_count, 3), np.float32))
    assert set(cluster_photos(links, links, cluster_count).cluster_indices) == set(
        range(min(photo_count, cluster_count))
    )


def test_wic_ivtf_same_seed_gives_same_result():
    noise = csr_array(np.random.default_rng(0).poisson(1, (60, 20)).astype(np.float32))
    first, repeated, other = (
        cluster_photos(noise, build_empty_links(60), 6, seed=seed).cluster_indices.tolist() for seed in (1, 1, 2)
    )
    assert first == repeated != other


@pytest.mark.parametrize("cluster_count", [0, MAX_CLUSTERS + 1])
def test_wic_ivtf_cluster_count_out_of_range_raises(cluster_count):
    with pytest.raises(OrganizerError, match="from 1 to"):
        cluster_photos(build_empty_links(4), build_empty_links(4), cluster_count)


def test_wic_ivtf_cancelled_job_raises():
    visual, tags, _ = generate_links(20, 2)
    job = Job(lambda _: job.cancel())
    with pytest.raises(Cancelled):
        cluster_photos(csr_array(visual), csr_array(tags), 2, job=job)


@requires_evaluation_data
def test_wic_ivtf_real_flowers_and_people_meets_nmi_floor():
    items = [
        json.loads(line) for line in (DATA_DIRECTORY / "flower-people.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    visual = build_visual_word_matrix(
        np.array([compute_file_descriptor(DATA_DIRECTORY / item["file"]) for item in items])
    )
    tags = build_tag_table(Photo(f"{row}.jpg", row, tuple(item["tags"])) for row, item in enumerate(items)).matrix
    classes = np.unique([item["class"] for item in items], return_inverse=True)[1]
    assert (
        np.mean([compute_nmi(cluster_photos(visual, tags, 2, seed=seed).cluster_indices, classes) for seed in range(5)])
        > 0.38
    )
