"""Nearest-neighbor search among a sample of each cluster's photos."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.labels.params import DEFAULT_LABEL_PARAMS
from organizer.cluster.labels.prototypes import divide_by_norms
from organizer.cluster.sparse_ops import count_groups, replace_data
from organizer.cluster.topics.embedding_reduction import reduce_embeddings
from organizer.cluster.types import PhotoFeatures

_MAX_EXEMPLAR_COUNT = 20_000
_MIN_EXEMPLARS_PER_CLUSTER = 3
_BLOCK_SIZE = 128


def select_exemplars(cluster_indices: NDArray[np.int32], fingerprints: NDArray[np.int64]) -> NDArray[np.intp]:
    """Return the indices of a uniform sample and of a few members of every cluster, in fingerprint order."""
    order = fingerprints.argsort(kind="stable")
    groups = cluster_indices[order] + 1
    by_group = groups.argsort(kind="stable")
    starts = groups[by_group].searchsorted(np.arange(count_groups(groups)))
    is_selected = np.arange(len(order)) < _MAX_EXEMPLAR_COUNT
    is_selected[by_group] |= np.arange(len(order)) - starts[groups[by_group]] < _MIN_EXEMPLARS_PER_CLUSTER
    return order[is_selected]


def find_nearest_exemplars(
    features: PhotoFeatures,
    rows: NDArray[np.intp],
    exemplars: NDArray[np.intp],
    compute_bonuses: Callable[[slice], NDArray[np.float32]],
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Return for each of `rows` the index into `exemplars` with the largest similarity plus bonus, and the similarity.

    The similarity is the mean cosine over the row's channels. `compute_bonuses` maps a slice of `rows` to an array of
    shape (slice length, len(exemplars)).
    """
    all_rows = np.concatenate([exemplars, rows])
    tags = features.tags[all_rows]
    counts = np.bincount(tags.indices[: tags.indptr[len(exemplars)]], minlength=tags.shape[1])
    idf_weights = np.log((len(exemplars) + 1) / np.maximum(counts, 1))
    tags = divide_by_norms(replace_data(tags, tags.data * idf_weights[tags.indices]))
    vectors = reduce_embeddings(features.embeddings, all_rows, DEFAULT_LABEL_PARAMS.projection)
    exemplar_tags, row_tags = tags[: len(exemplars)].T.tocsr(), tags[len(exemplars) :]
    exemplar_vectors, row_vectors = np.split(vectors, [len(exemplars)])
    channel_counts = np.maximum((row_tags.sum(axis=1) > 0).astype(np.float32) + row_vectors.any(axis=1), 1)
    nearest, best_similarities = np.zeros(len(rows), np.intp), np.zeros(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        similarities = (row_tags[block] @ exemplar_tags).toarray() + row_vectors[block] @ exemplar_vectors.T
        similarities /= channel_counts[block, None]
        nearest[block] = (similarities + compute_bonuses(block)).argmax(axis=1)
        best_similarities[block] = similarities[np.arange(len(similarities)), nearest[block]]
    return nearest, best_similarities
