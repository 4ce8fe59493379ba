import numpy as np
import pytest

from organizer.search.embedding_similarity import rank_by_similarity, rank_by_text


@pytest.mark.parametrize(("query", "rows"), [("crescent moon", [1]), ("Rainbow", [2]), ("a plate of pasta", [])])
def test_rank_by_text_returns_only_matching_rows(drawing_embeddings, query, rows):
    embeddings = np.concatenate([np.zeros_like(drawing_embeddings[:1]), drawing_embeddings])
    assert rank_by_text(embeddings, query).tolist() == rows


def test_rank_by_text_returns_best_match_first(drawing_embeddings):
    moon, rainbow, _ = drawing_embeddings.astype(np.float32)
    blend = (0.3 * moon + rainbow) / np.linalg.norm(0.3 * moon + rainbow)
    assert rank_by_text(np.array([blend, moon, rainbow], np.float16), "rainbow").tolist() == [2, 0]


@pytest.mark.parametrize("query", ["", " ?! ", "IMG_0412"])
def test_rank_by_text_meaningless_query_returns_nothing(drawing_embeddings, query):
    assert rank_by_text(drawing_embeddings, query).tolist() == []


@pytest.mark.parametrize("limit", [0, 10, 5000])
def test_rank_by_similarity_matches_brute_force(limit):
    embeddings = np.random.default_rng(0).normal(size=(1200, 16)).astype(np.float16)
    embeddings[::7] = 0
    query_rows = np.array([3, 7, 900])
    scores = embeddings.astype(float) @ embeddings[query_rows].astype(float).sum(axis=0)
    expected = [row for row in np.argsort(-scores) if row % 7 and row not in query_rows]
    assert rank_by_similarity(embeddings, query_rows, limit).tolist() == expected[:limit]


@pytest.mark.parametrize("rows", [[], [0]])
def test_rank_by_similarity_without_embedding_returns_nothing(rows):
    embeddings = np.array([[0, 0], [1, 0]], np.float16)
    assert rank_by_similarity(embeddings, np.array(rows, np.int32), 5).tolist() == []
