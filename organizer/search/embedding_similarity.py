"""Similarity search over embeddings, shape (photo_count, dimension). A zero row has no embedding and never matches."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from organizer.features.embedding_blocks import iterate_blocks
from organizer.features.siglip.model import embed_texts, format_prompt

_MIN_SCORE = 0.055  # Unrelated words score about 0, and a good description about 0.1.
_MAX_SCORE_GAP = 0.08
_MIN_GAIN = 0.02  # Over the empty prompt, which text such as "IMG_0412" or "2019" resembles.


def rank_by_text(embeddings: NDArray[np.float16], query: str, model_directory: Path | None = None) -> NDArray[np.int32]:
    """Return the rows that match the text `query`, best first."""
    if not any(map(str.isalnum, query)) or not len(embeddings):
        return np.empty(0, np.int32)
    query_vectors = np.stack([_embed_query(query, model_directory), _embed_query("", model_directory)], axis=1)
    scores, baseline_scores = _compute_scores(embeddings, query_vectors).T
    gains = scores - baseline_scores
    is_match = (scores >= max(_MIN_SCORE, scores.max() - _MAX_SCORE_GAP)) & (gains >= _MIN_GAIN)
    return _sort_by_score(scores + gains, np.flatnonzero(is_match))


def rank_by_similarity(embeddings: NDArray[np.float16], rows: NDArray[np.integer], limit: int) -> NDArray[np.int32]:
    """Return up to `limit` rows outside `rows`, in descending similarity to the centroid of `rows`."""
    block_sums = (block.sum(axis=0) for block in iterate_blocks(embeddings, rows))
    centroid = sum(block_sums, np.zeros(embeddings.shape[1], np.float32))
    if not centroid.any():
        return np.empty(0, np.int32)
    scores = _compute_scores(embeddings, centroid)
    scores[rows] = 0
    candidate_rows = np.flatnonzero(scores)
    if limit < len(candidate_rows):
        candidate_rows = candidate_rows[np.argpartition(-scores[candidate_rows], limit)[:limit]]
    return _sort_by_score(scores, candidate_rows)


@lru_cache(maxsize=64)
def _embed_query(query: str, model_directory: Path | None) -> NDArray[np.float32]:
    return np.asarray(embed_texts([format_prompt(query)], model_directory)[0])


def _compute_scores(embeddings: NDArray[np.float16], vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate([block @ vectors for block in iterate_blocks(embeddings)])


def _sort_by_score(scores: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.int32]:
    return rows[np.argsort(-scores[rows], kind="stable")].astype(np.int32)
