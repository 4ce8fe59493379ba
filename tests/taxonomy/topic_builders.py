"""Builds topic trees from keywords, captions and concept probabilities, without files."""

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.topics.model import fit_topic_model
from organizer.jobs import Job
from organizer.model.photos import Photo
from organizer.tags.matrix import build_tag_table
from organizer.taxonomy.builder import build_taxonomy
from organizer.taxonomy.concepts import load_concepts
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.params import AUTO_VIGILANCE
from organizer.taxonomy.topic_tree import build_topic_tree
from organizer.taxonomy.tree_cut import cut_topic_tree
from tests.cluster.datasets import build_features, list_subtree_rows


def build_photos(keyword_lists):
    """Each item of `keyword_lists` is a photo's keywords, separated by commas. One with "|" is a keyword path."""
    photos = []
    for row, text in enumerate(keyword_lists):
        keywords = [keyword for keyword in text.split(", ") if keyword]
        paths = tuple(keyword for keyword in keywords if "|" in keyword)
        photos.append(Photo("a.jpg", row, tuple(keyword.split("|")[-1] for keyword in keywords), hierarchical=paths))
    return photos


def build_probabilities(concept_names):
    """Return the output of a picture model that sees one named concept in each photo."""
    names = [concept.name for concept in load_concepts()]
    entries = (
        np.full(len(concept_names), 0.8, np.float32),
        (range(len(concept_names)), [*map(names.index, concept_names)]),
    )
    return csr_array(entries, shape=(len(concept_names), len(names)))


def build_evidence(photos, probabilities=None):
    tags = build_tag_table(photos)
    taxonomy = build_taxonomy(tags, {path for photo in photos for path in photo.hierarchical})
    return collect_evidence(taxonomy, tags, probabilities), tags


def build_topics(photos, probabilities=None, embeddings=None):
    evidence, tags = build_evidence(photos, probabilities)
    return build_topic_tree(fit_topic_model(build_features(tags, embeddings)).hierarchy, evidence, tags, Job())


def map_rows_by_path(topics, vigilance=AUTO_VIGILANCE, **options):
    """Return the rows in and below each node, by a path such as "Animals > Dogs"."""
    tree, names = cut_topic_tree(topics, vigilance, **options)
    paths = []
    for parent, name in zip(tree.parents, names, strict=True):
        paths.append(name.name if parent < 0 else f"{paths[parent]} > {name.name}")
    assert len(set(paths)) == len(paths)
    return dict(zip(paths, list_subtree_rows(tree), strict=True))
