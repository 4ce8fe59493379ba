"""Array and sparse matrix operations on groups of rows."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def build_membership(group_indices: NDArray[np.integer], group_count: int) -> csr_array:
    """Build the (group_count, row_count) indicator matrix of `group_indices`, in which -1 means no group."""
    rows = np.flatnonzero(group_indices >= 0).astype(np.int32)
    entries = (np.ones(len(rows), np.float32), (group_indices[rows].astype(np.int32), rows))
    return csr_array(entries, shape=(group_count, len(group_indices)))


def count_groups(group_indices: NDArray[np.integer]) -> int:
    """Return the largest of `group_indices` plus 1, which is 0 if no row has a group."""
    return int(group_indices.max(initial=-1)) + 1


def replace_data(matrix: csr_array, data: NDArray[np.number | np.bool_]) -> csr_array:
    """Return a float32 matrix with the sparsity structure of `matrix` and the values `data`, of shape (nnz,)."""
    return csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def get_entry_rows(matrix: csr_array) -> NDArray[np.int32]:
    """Return the row index of each stored entry of `matrix`, with shape (nnz,)."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def keep_top_k(matrix: csr_array, k: int) -> csr_array:
    """Keep the `k` largest entries of each row of `matrix`, stored in descending order. Ties go to the lower column."""
    rows = get_entry_rows(matrix)
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    retained = order[np.arange(len(order)) - matrix.indptr[rows] < k]
    indptr = np.concatenate([[0], np.minimum(np.diff(matrix.indptr), k).cumsum()])
    return csr_array((matrix.data[retained], matrix.indices[retained], indptr.astype(np.int32)), shape=matrix.shape)


def renumber_groups(group_indices: NDArray[np.integer], min_size: int = 1) -> NDArray[np.int32]:
    """Map groups with fewer than `min_size` rows to -1, and number the others consecutively in their existing order."""
    is_retained = np.bincount(group_indices + 1, minlength=1) >= min_size
    is_retained[0] = False
    return np.where(is_retained, is_retained.cumsum() - 1, -1).astype(np.int32)[group_indices + 1]


def split_rows_by_group(group_indices: NDArray[np.int32]) -> list[NDArray[np.int64]]:
    """Return the ascending rows of each group. Rows whose group is -1 are omitted."""
    return np.split(np.argsort(group_indices, kind="stable"), np.bincount(group_indices + 1).cumsum())[1:-1]


def dot_with_group_weights(
    tags: csr_array, weights: csr_array, group_indices: NDArray[np.int32]
) -> NDArray[np.float64]:
    """Compute the dot product of each row of `tags` with its group's row of `weights`.

    `tags` is (row_count, tag_count) and `weights` is (group_count, tag_count). Every non-empty row must have a group.
    """
    rows = get_entry_rows(tags)
    entry_weights = weights.sorted_indices()[group_indices[rows], tags.indices] if tags.nnz else np.zeros(0)
    return np.bincount(rows, entry_weights * tags.data, len(group_indices)).astype(np.float64)


def normalize_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row of `vectors` to unit L2 norm. All-zero rows stay zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6), np.float32)
