"""Ranking of each node's tags by how well they discriminate it from its siblings."""

from __future__ import annotations

from itertools import pairwise, starmap
from typing import TYPE_CHECKING

import numpy as np
from numba import njit
from numpy.typing import NDArray

from organizer.cluster.types import ClusterTree
from organizer.model.tree_arrays import count_subtree_photos

if TYPE_CHECKING:
    from organizer.tags.matrix import TagTable

MAX_CANDIDATES = 8
_MIN_CONTRAST = 0.05  # Lower bound, so that a tag equally frequent in the siblings can still name a node.
_NUMERIC_TAG_WEIGHT = 0.7  # Prefers a word to a number with a similar score.


# The garbage collector does not track dicts of strings and floats; thousands of small objects would trigger it.
TagRanking = dict[str, float]  # Tag to score in [0, 1], in descending order of score.
TagFrequencies = dict[str, float]  # Tag to the fraction of the node's photos that have it.


def rank_tags(cluster_tree: ClusterTree, tags: TagTable) -> tuple[list[TagRanking], list[TagFrequencies]]:
    """Return each node's `MAX_CANDIDATES` most discriminative tags, with their scores and their frequencies."""
    subtree_sizes = count_subtree_photos(cluster_tree.parents, cluster_tree.node_indices)
    starts, rows = _order_rows_by_subtree(cluster_tree.parents, cluster_tree.node_indices, subtree_sizes)
    matrix = tags.matrix[rows]
    nodes_by_parent = np.argsort(cluster_tree.parents, kind="stable")
    columns, scores, frequencies = _score_tags(
        cluster_tree.parents,
        nodes_by_parent,
        starts,
        subtree_sizes,
        matrix.indptr,
        matrix.indices,
        matrix.data,
        tags.is_numeric,
    )
    is_ranked = scores > 0
    names = [tags.names[column] for column in columns[is_ranked].tolist()]
    node_slices = list(starmap(slice, pairwise([0, *is_ranked.sum(axis=1).cumsum().tolist()])))

    def group_by_node(values: list[float]) -> list[dict[str, float]]:
        return [dict(zip(names[node_slice], values[node_slice], strict=True)) for node_slice in node_slices]

    return group_by_node(scores[is_ranked].tolist()), group_by_node(frequencies[is_ranked].tolist())


@njit(cache=True, nogil=True)
def _order_rows_by_subtree(
    parents: NDArray[np.int32], node_indices: NDArray[np.int32], subtree_sizes: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Order the rows so that each subtree is contiguous. Return each node's start offset, and the ordered rows."""
    starts = np.zeros(len(parents), np.int64)
    next_offsets = np.zeros(len(parents) + 1, np.int64)  # The last element, at index -1, is for the top level.
    for node, parent in enumerate(parents):
        starts[node] = next_offsets[node] = next_offsets[parent]
        next_offsets[parent] += subtree_sizes[node]
    rows = np.zeros(next_offsets[-1], np.int32)
    for row, row_node in enumerate(node_indices):
        if row_node >= 0:
            rows[next_offsets[row_node]] = row
            next_offsets[row_node] += 1
    return starts, rows


@njit(cache=True, nogil=True)
def _score_tags(
    parents: NDArray[np.int32],
    nodes_by_parent: NDArray[np.int64],
    starts: NDArray[np.int64],
    subtree_sizes: NDArray[np.int64],
    indptr: NDArray[np.int32],
    indices: NDArray[np.int32],
    weights: NDArray[np.float32],
    is_numeric: NDArray[np.bool_],
) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.float64]]:
    """Return the columns, scores and frequencies of each node's top tags, all of shape (node_count, MAX_CANDIDATES).

    `indptr`, `indices` and `weights` are the CSR tag matrix in subtree order. The score is the tag's mean weight in the
    node minus that in the rest of the parent, times the square root of the node's fraction of the parent's total
    weight. Unused slots have score 0.
    """
    columns = np.zeros((len(parents), MAX_CANDIDATES), np.int32)
    scores, frequencies = np.zeros(columns.shape), np.zeros(columns.shape)
    tag_count = len(is_numeric)
    parent_sums, node_sums, photo_counts = np.zeros(tag_count), np.zeros(tag_count), np.zeros(tag_count)
    current_parent, parent_size, parent_entries = -2, 0, range(0)
    for node in nodes_by_parent:
        if parents[node] != current_parent:
            current_parent = parents[node]
            for entry in parent_entries:
                parent_sums[indices[entry]] = 0
            parent_start, parent_size = (
                (starts[current_parent], subtree_sizes[current_parent]) if current_parent >= 0 else (0, len(indptr) - 1)
            )
            parent_entries = range(np.int64(indptr[parent_start]), np.int64(indptr[parent_start + parent_size]))
            for entry in parent_entries:
                parent_sums[indices[entry]] += weights[entry]
        node_entries = range(indptr[starts[node]], indptr[starts[node] + subtree_sizes[node]])
        for entry in node_entries:
            node_sums[indices[entry]] += weights[entry]
            photo_counts[indices[entry]] += 1
        for entry in node_entries:
            tag = indices[entry]
            if photo_counts[tag]:
                node_mean = node_sums[tag] / subtree_sizes[node]
                sibling_mean = (parent_sums[tag] - node_sums[tag]) / max(parent_size - subtree_sizes[node], 1)
                contrast = max(node_mean - sibling_mean, _MIN_CONTRAST * node_mean)
                score = contrast * np.sqrt(node_sums[tag] / parent_sums[tag])
                score *= _NUMERIC_TAG_WEIGHT if is_numeric[tag] else 1
                frequency = photo_counts[tag] / subtree_sizes[node]
                _insert_ranked(columns[node], scores[node], frequencies[node], tag, round(score, 9), frequency)
                node_sums[tag] = photo_counts[tag] = 0
    return columns, scores, frequencies


@njit(cache=True, nogil=True)
def _insert_ranked(
    columns: NDArray[np.int32],
    scores: NDArray[np.float64],
    frequencies: NDArray[np.float64],
    tag: int,
    score: float,
    frequency: float,
) -> None:
    """Insert `tag` in descending order of score. The lower column wins a tie, so row order has no effect."""
    for index in range(len(scores) - 1, -1, -1):
        if score < scores[index] or (score == scores[index] and tag > columns[index]):
            return
        if index + 1 < len(scores):
            columns[index + 1], scores[index + 1] = columns[index], scores[index]
            frequencies[index + 1] = frequencies[index]
        columns[index], scores[index], frequencies[index] = tag, score, frequency
