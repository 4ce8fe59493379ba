"""The steps from an index's rows to its data and models, which a fit and an update share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from organizer.cluster import labels
from organizer.cluster.topics.model import cut_tree, fit_topic_model
from organizer.indexing.extractors import ModelExtractor, select_extractor
from organizer.indexing.index import IndexData, IndexInputs, IndexModels
from organizer.indexing.label_snapshot import compute_evidence_codes, load_label_snapshot
from organizer.indexing.occasions import find_occasions
from organizer.indexing.rows import IndexRows
from organizer.indexing.subject_tags import select_subject_tags
from organizer.indexing.topic_update import FittedTopics
from organizer.jobs import Job
from organizer.tags.matrix import normalize_spellings
from organizer.taxonomy.builder import build_taxonomy
from organizer.taxonomy.concepts import NO_CONCEPT
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.topic_tree import build_topic_tree

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from organizer.taxonomy.graph import Taxonomy


def derive_data(
    rows: IndexRows,
    stamps: NDArray[np.int64],
    has_vector: NDArray[np.bool_],
    embeddings: NDArray[np.float16] | None,
    taxonomy: Taxonomy | None,
    inputs: IndexInputs,
    job: Job,
) -> IndexData:
    """Compute what depends on statistics of the whole library. If `taxonomy` is None, build one from the tags."""
    table, extractor = rows.table, select_extractor(inputs.settings)
    model = extractor if isinstance(extractor, ModelExtractor) else None
    keywords = normalize_spellings(rows.spellings, inputs.rules)
    occasions = find_occasions(table, inputs.rules)
    tags = select_subject_tags(table, keywords, embeddings if model else None, occasions, inputs.rules)
    taxonomy = taxonomy or build_taxonomy(tags, set().union(*rows.keyword_paths))
    if model and embeddings is not None and model.is_ready():
        from organizer.features import zero_shot_tags

        probabilities = zero_shot_tags.classify_embeddings(embeddings, table.fingerprints, job)
        concepts = collect_evidence(taxonomy, tags, probabilities)
        library_suggestions = zero_shot_tags.suggest_library_tags(
            embeddings, table.fingerprints, tags, concepts.tag_concepts == NO_CONCEPT, job, model.model_directory
        )
        suggested = zero_shot_tags.merge_suggestions(
            zero_shot_tags.suggest_tags(probabilities, tags), library_suggestions
        )
    else:
        concepts, suggested = collect_evidence(taxonomy, tags), None
    return IndexData(table, keywords, tags, occasions, embeddings, suggested, concepts, *rows[-2:], stamps, has_vector)


def fit_topics(data: IndexData, job: Job) -> FittedTopics:
    job.report_progress("Finding topics")
    model = fit_topic_model(data.features, job)
    job.raise_if_cancelled()
    tree = build_topic_tree(model.hierarchy, data.concepts, data.tags, job)
    return FittedTopics(tree, model.hierarchy, cut_tree(model, model.auto_vigilance))


def rename_topics(data: IndexData, topics: FittedTopics, job: Job) -> FittedTopics:
    """Relate and name the clusters of `topics` again, after a change in the meaning of tags."""
    job.report_progress("Finding topics")
    return topics._replace(tree=build_topic_tree(topics.hierarchy, data.concepts, data.tags, job))


def build_models(data: IndexData, topics: FittedTopics, inputs: IndexInputs) -> IndexModels:
    # Classic descriptors encode color and texture, not subjects, so most labels predicted from them would be wrong.
    has_model = isinstance(select_extractor(inputs.settings), ModelExtractor)
    features = data.features if has_model else data.features._replace(embeddings=None)
    return IndexModels(
        topics.tree,
        labels.build_label_features(features, topics.clusters, data.concepts.get_subject_scores()),
        compute_evidence_codes(data.keywords, inputs.rules, features.embeddings),
        load_label_snapshot(inputs.stores),
    )
