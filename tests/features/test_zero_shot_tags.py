import numpy as np
import pytest
from scipy.sparse import csr_array

from organizer.features.siglip.model import MODEL_ID, embed_texts
from organizer.features.zero_shot_tags import (
    CONCEPT_EMBEDDINGS_PATH,
    MAX_SUGGESTIONS,
    classify_embeddings,
    list_concept_prompts,
    merge_suggestions,
    suggest_library_tags,
    suggest_tags,
)
from organizer.jobs import Job
from organizer.tags.matrix import TagTable
from tests.image_builders import DRAWING_NAMES


def list_suggestions(embeddings, fingerprints=None, library_tags=(), job=None):
    """Return each photo's suggestions, most likely first. By default a photo's fingerprint is its row."""
    fingerprints = np.arange(len(embeddings)) if fingerprints is None else np.array(fingerprints)
    probabilities = classify_embeddings(embeddings, fingerprints, job or Job())
    assert (probabilities.sum(axis=1) <= 1.001).all()
    table = suggest_tags(probabilities, TagTable(list(library_tags), csr_array((len(embeddings), len(library_tags)))))
    return [[table.names[word] for word in np.argsort(-row) if row[word]] for row in table.matrix.toarray()]


def test_concept_embeddings_match_prompts_and_model_id():
    """If this fails, run tools/generate_concept_embeddings.py."""
    with np.load(CONCEPT_EMBEDDINGS_PATH) as stored:
        assert stored["model_id"] == MODEL_ID
        assert stored["prompts"].tolist() == list(list_concept_prompts().values())
        assert len(stored["vectors"]) == len(stored["prompts"])


@pytest.mark.usefixtures("embedding_model")
def test_concept_embeddings_equal_text_encoder_output():
    with np.load(CONCEPT_EMBEDDINGS_PATH) as stored:
        prompts, vectors = stored["prompts"][::700].tolist(), stored["vectors"][::700].astype(np.float32)
    cosines = (embed_texts(prompts) * vectors).sum(axis=1) / np.linalg.norm(vectors, axis=1)
    assert cosines.min() > 0.97  # Int8 inference differs slightly between processors.


def test_suggest_tags_ranks_subject_first(drawing_embeddings):
    embeddings = np.concatenate([drawing_embeddings, np.zeros_like(drawing_embeddings[:1])])
    *suggestions, without_embedding = list_suggestions(embeddings)
    assert "moon" in suggestions[0][:3]  # The publisher's model scores "eclipse" and "night" nearly alike.
    assert [words[0] for words in suggestions[1:]] == DRAWING_NAMES[1:]
    assert max(map(len, suggestions)) <= MAX_SUGGESTIONS
    assert without_embedding == []


def test_suggest_tags_uses_library_spelling(drawing_embeddings):
    assert list_suggestions(drawing_embeddings, library_tags=["Rainbows"])[1][0] == "Rainbows"


def test_suggest_library_tags_returns_only_recognized_tags(drawing_embeddings):
    embeddings = np.repeat(drawing_embeddings[1:], 4, axis=0)
    presence = np.zeros((8, 2), np.float32)
    presence[:3] = 1
    tags = TagTable(["colorful rainbow drawing", "Anna"], csr_array(presence))
    table = suggest_library_tags(embeddings, np.arange(8), tags, np.ones(2, bool), Job())
    assert table.names == ["colorful rainbow drawing"]
    assert table.matrix.nonzero()[0].tolist() == [0, 1, 2, 3]


def test_merge_suggestions_lists_shared_tag_once():
    first = TagTable(["orange"], csr_array([[0.5]]))
    merged = merge_suggestions(first, TagTable(["orange", "regatta"], csr_array([[0.9, 0.25]])))
    assert merged.names == ["orange", "regatta"]
    assert merged.matrix.toarray().tolist() == [[0.5, 0.25]]


def test_classify_embeddings_second_call_scores_only_new_photos(drawing_embeddings):
    without_last = drawing_embeddings * np.array([[1], [1], [0]], np.float16)
    first, progress = list_suggestions(without_last), []
    second = list_suggestions(drawing_embeddings[::-1], fingerprints=[2, 1, 0], job=Job(progress.append))
    assert second[:0:-1] == first[:2]
    assert second[0][0] == DRAWING_NAMES[2]
    assert [step.total for step in progress] == [1]


@pytest.mark.parametrize("kept_bytes", [0, 2, 200])
def test_classify_embeddings_rebuilds_corrupt_cache(drawing_embeddings, home, kept_bytes):
    first = list_suggestions(drawing_embeddings)
    [cache_path] = home.rglob("*.npz")
    cache_path.write_bytes(cache_path.read_bytes()[:kept_bytes])
    assert list_suggestions(drawing_embeddings) == first


def test_suggest_tags_empty_library_returns_nothing(drawing_embeddings):
    assert list_suggestions(drawing_embeddings[:0]) == []
