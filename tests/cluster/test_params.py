"""Each entry point uses the `params` that it is given, not the defaults."""

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster import events, labels
from organizer.cluster.event_params import EventParams
from organizer.cluster.labels.params import LabelParams
from organizer.cluster.phtc_paper.model import build_phtc_tree
from organizer.cluster.phtc_paper.params import PhtcParams
from organizer.cluster.topics.model import cut_tree, fit_topic_model
from organizer.cluster.topics.params import CutParams, TopicParams
from organizer.cluster.wic_ivtf.model import cluster_photos
from organizer.cluster.wic_ivtf.params import WicIvtfParams
from tests.cluster.datasets import build_auto_tree, build_binary_tag_matrix, build_features, generate_keywords
from tests.cluster.timelines import generate_daily_photos

KEYWORDS, SUBJECTS, _ = generate_keywords(300, 6)
FEATURES = build_features(build_binary_tag_matrix(KEYWORDS))


def test_cut_tree_max_broadest_top_nodes_bounds_top_level():
    model = fit_topic_model(FEATURES, params=TopicParams(cut=CutParams(max_broadest_top_nodes=2)))
    assert cut_tree(model, 0).parents.tolist() == [-1, -1]


def test_predict_labels_large_typicality_scale_gives_one_half():
    features = labels.build_label_features(
        FEATURES, build_auto_tree(FEATURES), params=LabelParams(typicality_scale=1e9)
    )
    positive_labels = np.where(SUBJECTS == 0, 0, -1).astype(np.int32)
    constraints = labels.LabelConstraints(
        1,
        positive_labels,
        np.zeros((0, 2), np.int32),
        [[]],
        np.int32([-1]),
        csr_array((len(SUBJECTS), 1)),
        np.zeros(1, bool),
        np.int8([-1]),
    )
    assert np.allclose(labels.predict_labels(features, constraints).typicality[SUBJECTS == 0], 0.5)


def test_event_tree_max_event_days_splits_longer_trip():
    arguments = *generate_daily_photos("2019-07-01", 10, 200), np.arange(200, dtype=np.int32), 0, 1
    assert len(events.build_event_tree(*arguments).parents) == 1
    assert len(events.build_event_tree(*arguments, params=EventParams(max_event_days=2)).parents) >= 4


def test_phtc_tree_root_count_sets_top_level():
    tree, _ = build_phtc_tree(FEATURES, 0.5, params=PhtcParams(root_count=3))
    assert np.count_nonzero(tree.parents < 0) == 3


def test_wic_ivtf_max_tag_frequency_drops_frequent_tags():
    tags = csr_array(np.repeat(np.eye(2, dtype=np.float32), [6, 2], axis=0))
    result = cluster_photos(tags[:, :0], tags, 1, params=WicIvtfParams(max_tag_frequency=0.5))
    assert result.cluster_indices.tolist() == [-1] * 6 + [0] * 2
