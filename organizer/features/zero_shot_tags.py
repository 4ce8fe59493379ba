"""Zero-shot classification of image embeddings into the taxonomy's concepts, and tag suggestions from the result."""

from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from organizer.cluster.sparse_ops import keep_top_k, normalize_rows
from organizer.cluster.types import MIN_PHOTOS
from organizer.features.siglip.model import MODEL_ID, embed_vocabulary, format_prompt
from organizer.features.text_embedding_cache import load_or_compute
from organizer.jobs import Job
from organizer.runtime.app_directories import get_cache_directory, get_resource_path
from organizer.tags.matrix import TagTable
from organizer.taxonomy.concepts import load_concepts

# Written by tools/generate_concept_embeddings.py.
CONCEPT_EMBEDDINGS_PATH = get_resource_path("taxonomy", "embeddings.npz")
MAX_SUGGESTIONS = 5
_CANDIDATE_COUNT = 16
_CANDIDATE_DTYPE = np.dtype([("prompts", np.int16, _CANDIDATE_COUNT), ("cosines", np.float16, _CANDIDATE_COUNT)])
_BLOCK_SIZE = 2048
_LOGIT_SCALE = 100
_NULL_COSINE = 0.03  # The score of "none of these concepts".
_MIN_PROBABILITY = 0.002  # Smaller ones are dropped to save memory.
_MIN_SUGGESTION_PROBABILITY = 0.08
_MAX_LIBRARY_TAG_COUNT = 200
_LIBRARY_TAG_WEIGHT = 0.9  # "Sumatran tiger" scores slightly above "tiger", but the general term should rank first.
_MIN_RECALL = 0.25  # Of a library tag's photos. The model cannot recognize "Anna" or "2019", and must not guess.


def list_concept_prompts() -> dict[int, str]:
    """Return the caption of each concept that pixels can show, by concept index."""
    return {index: format_prompt(concept.phrase) for index, concept in enumerate(load_concepts()) if concept.phrase}


def classify_embeddings(embeddings: NDArray[np.float16], fingerprints: NDArray[np.int64], job: Job) -> csr_array:
    """Return probabilities of shape (photo_count, built-in concept count). A zero row of `embeddings` has none.

    Each photo's best concepts are cached under its entry in `fingerprints`.
    """
    rows, candidates = _load_candidates(embeddings, fingerprints, job)
    odds = _compute_odds(candidates["cosines"])
    probabilities = odds / (1 + odds.sum(axis=1, keepdims=True))
    indices, ranks = np.nonzero(probabilities >= _MIN_PROBABILITY)
    concepts = np.array(list(list_concept_prompts()), np.int32)[candidates["prompts"][indices, ranks]]
    entries = probabilities[indices, ranks], (rows[indices].astype(np.int32), concepts)
    return csr_array(entries, shape=(len(embeddings), len(load_concepts())))


def suggest_tags(probabilities: csr_array, library_tags: TagTable) -> TagTable:
    """Return each photo's `MAX_SUGGESTIONS` likeliest concepts as tags, in the spelling of `library_tags` if any."""
    likely = csr_array(probabilities * (probabilities >= _MIN_SUGGESTION_PROBABILITY))
    concepts = np.unique(likely.indices)
    terms = [load_concepts()[concept].terms[0].removesuffix("?") for concept in concepts]
    columns = map(library_tags.find_column, terms)
    names = [
        term if column is None else library_tags.names[column] for term, column in zip(terms, columns, strict=True)
    ]
    return TagTable(names, keep_top_k(likely[:, concepts], MAX_SUGGESTIONS))


def suggest_library_tags(
    embeddings: NDArray[np.float16],
    fingerprints: NDArray[np.int64],
    tags: TagTable,
    is_eligible: NDArray[np.bool_],
    job: Job,
    model_directory: Path | None = None,
) -> TagTable:
    """Return suggestions from the most frequent `tags` that `is_eligible` marks, each scored against the concepts.

    A tag is suggested only if the model predicts it for `_MIN_RECALL` of the photos that already have it.
    """
    rows, candidates = _load_candidates(embeddings, fingerprints, job)
    presence = tags.matrix[rows] > 0
    counts = presence.sum(axis=0) * is_eligible
    columns = np.argsort(-counts, kind="stable")[:_MAX_LIBRARY_TAG_COUNT]
    columns = columns[counts[columns] >= MIN_PHOTOS]
    if not len(columns):
        return TagTable([], csr_array((len(embeddings), 0), dtype=np.float32))
    prompts = np.array([format_prompt(tags.names[column]) for column in columns])
    vectors = load_or_compute(
        get_cache_directory() / "suggestions" / "tags.npz",
        prompts,
        lambda missing_indices: embed_vocabulary(prompts[missing_indices].tolist(), job, model_directory),
        version=MODEL_ID,
    )
    rival_odds = np.ones((len(embeddings), 1), np.float32)
    rival_odds[rows] += _compute_odds(candidates["cosines"]).sum(axis=1, keepdims=True)
    blocks = []
    for start in range(0, len(embeddings), _BLOCK_SIZE):
        job.raise_if_cancelled()
        block = slice(start, start + _BLOCK_SIZE)
        odds = _compute_odds(_LIBRARY_TAG_WEIGHT * (embeddings[block].astype(np.float32) @ vectors.T))
        probabilities = odds / (odds + rival_odds[block])
        blocks.append(csr_array(probabilities * (probabilities >= _MIN_SUGGESTION_PROBABILITY)))
    likely = csr_array(vstack(blocks))
    hit_counts = (presence[:, columns] * (likely[rows] > 0)).sum(axis=0)
    is_recognized = hit_counts >= np.maximum(_MIN_RECALL * counts[columns], 2)
    return TagTable([tags.names[column] for column in columns[is_recognized]], likely[:, is_recognized])


def merge_suggestions(first: TagTable, second: TagTable) -> TagTable:
    """Return each photo's `MAX_SUGGESTIONS` likeliest tags from both tables. `first` scores a tag that is in both."""
    columns = [column for column, name in enumerate(second.names) if name not in first.names]
    matrix = csr_array(hstack([first.matrix, second.matrix[:, columns]]))
    return TagTable([*first.names, *(second.names[column] for column in columns)], keep_top_k(matrix, MAX_SUGGESTIONS))


def _compute_odds(cosines: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.exp(_LOGIT_SCALE * (cosines.astype(np.float32) - _NULL_COSINE)))


def _load_candidates(
    embeddings: NDArray[np.float16], fingerprints: NDArray[np.int64], job: Job
) -> tuple[NDArray[np.intp], NDArray[np.void]]:
    """Return the nonzero rows of `embeddings`, and their cached `_CANDIDATE_DTYPE` records."""
    with np.load(CONCEPT_EMBEDDINGS_PATH) as stored:
        vectors = normalize_rows(stored["vectors"].astype(np.float32))
    rows = np.flatnonzero(embeddings.any(axis=1))
    candidates = load_or_compute(
        get_cache_directory() / "suggestions" / "photos.npz",
        fingerprints[rows],
        lambda missing_indices: _find_candidates(embeddings, rows[missing_indices], vectors, job),
        version=xxhash.xxh3_64_hexdigest(vectors.tobytes()),
    )
    return rows, candidates


def _find_candidates(
    embeddings: NDArray[np.float16], rows: NDArray[np.intp], vectors: NDArray[np.float32], job: Job
) -> NDArray[np.void]:
    """Return the rows of `vectors` nearest to each of `rows` of `embeddings`, as `_CANDIDATE_DTYPE` records."""
    candidates = np.zeros(len(rows), _CANDIDATE_DTYPE)
    for start in range(0, len(rows), _BLOCK_SIZE):
        job.report_progress("Recognizing subjects", start, len(rows))
        block = slice(start, start + _BLOCK_SIZE)
        cosines = embeddings[rows[block]].astype(np.float32) @ vectors.T
        nearest = np.argpartition(cosines, -_CANDIDATE_COUNT, axis=1)[:, -_CANDIDATE_COUNT:]
        candidates["prompts"][block] = nearest
        candidates["cosines"][block] = np.take_along_axis(cosines, nearest, axis=1)
    return candidates
