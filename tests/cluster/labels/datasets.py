"""Synthetic data sets and constraint builders for the label tests."""

import numpy as np

from organizer.cluster import labels
from organizer.cluster.topics.model import cut_tree, fit_topic_model
from organizer.cluster.types import PhotoFeatures
from organizer.hierarchy.label_following import score_label_names
from organizer.model.photos import Photo
from organizer.tags.matrix import build_tag_table
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.graph import Taxonomy

SUBJECTS = {
    "dog": "puppy leash terrier collie fetch",
    "cat": "kitten whiskers tabby purr siamese",
    "flower": "tulip petal rose bloom orchid",
    "car": "wheel engine rally chrome coupe",
    "beach": "sand surf wave shore tide",
    "cake": "icing bakery cream dessert sponge",
    "train": "rail station steam platform signal",
    "snow": "ski frost sledge winter ice",
}
NOISE_TAGS = "blue red light summer city holiday friend home morning green old small".split()  # noqa: SIM905


class LabelDataset:
    """The label features of photos given as keyword lists, built as the index builds them."""

    def __init__(self, keywords, embeddings=None, fingerprints=None):
        fingerprints = (
            np.random.default_rng(0).integers(-(2**62), 2**62, len(keywords)) if fingerprints is None else fingerprints
        )
        self.tags = build_tag_table(Photo("a.jpg", row, tuple(words)) for row, words in enumerate(keywords))
        self.features = PhotoFeatures(self.tags.matrix, fingerprints, embeddings)
        model = fit_topic_model(self.features)
        self.concepts = collect_evidence(Taxonomy(), self.tags)
        topic_tree = cut_tree(model, model.auto_vigilance)
        self.label_features = labels.build_label_features(self.features, topic_tree, self.concepts.get_subject_scores())

    def build_constraints(self, examples, negative_examples=(), parents=None):
        """Build constraints from `examples`, which maps each label name to its positive rows."""
        positive_labels = np.full(len(self.features.fingerprints), -1, np.int32)
        for label, rows in enumerate(examples.values()):
            positive_labels[list(rows)] = label
        name_tags = [self.tags.find_columns_in_text(name) for name in examples]
        parents = np.array(parents or [-1] * len(examples), np.int32)
        return labels.LabelConstraints(
            len(examples),
            positive_labels,
            np.array(negative_examples, np.int32).reshape(-1, 2),
            name_tags,
            parents,
            name_scores=score_label_names(self.concepts, list(examples)),
            has_occasion=np.zeros(len(examples), bool),
            subject_overrides=np.full(len(examples), -1, np.int8),
        )

    def predict_labels(self, *args, **kwargs):
        return labels.predict_labels(self.label_features, self.build_constraints(*args, **kwargs))

    def find_least_certain_rows(self, constraints, label, limit):
        return labels.find_least_certain_rows(self.label_features, constraints, label, limit)


def generate_subject_keywords(photos_per_subject=80, seed=0):
    """Return each photo's keywords and subject index. 40% of the photos lack the subject's own tag."""
    rng = np.random.default_rng(seed)
    keywords = [
        [subject] * (rng.random() < 0.6) + [*rng.choice(related_tags.split(), 2), *rng.choice(NOISE_TAGS, 2)]
        for subject, related_tags in SUBJECTS.items()
        for _ in range(photos_per_subject)
    ]
    return [list(map(str, words)) for words in keywords], np.repeat(np.arange(len(SUBJECTS)), photos_per_subject)


def generate_embeddings(subject_indices, noise=1.2, seed=0):
    rng = np.random.default_rng(seed)
    vectors = (
        1
        + rng.normal(size=(subject_indices.max() + 1, 256))[subject_indices]
        + rng.normal(0, noise, (len(subject_indices), 256))
    )
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


def compute_f_score(is_predicted, expected):
    return 2 * (is_predicted & expected).sum() / max(is_predicted.sum() + expected.sum(), 1)
