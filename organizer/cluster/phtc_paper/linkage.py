"""The second step of PHTC as published (Meng and Tan 2012, section V): merging of categories by semantic relevance."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import get_entry_rows, replace_data
from organizer.jobs import Job

MAX_LEVELS = 50  # The paper's merging makes chains thousands of levels deep, which views and JSON readers reject.
_BLOCK_SIZE = 256


def compute_category_relevance(key_tag_weights: csr_array, tags: csr_array, job: Job) -> NDArray[np.float32]:
    """Compute eq. 10 for every pair of categories, as a strict lower triangle in row-major order.

    `key_tag_weights` is (category_count, tag_count), and `tags` is the binary (photo_count, tag_count) matrix.
    """
    columns = np.unique(key_tag_weights.indices)
    weights, tag_relevance = key_tag_weights[:, columns].astype(np.float32), _compute_tag_relevance(tags[:, columns])
    category_count = weights.shape[0]
    relevance = np.empty(category_count * (category_count - 1) // 2, np.float32)
    for start in range(0, category_count, _BLOCK_SIZE):
        job.report_progress("Relating categories", start, category_count)
        block = weights[: start + _BLOCK_SIZE] @ (weights[start : start + _BLOCK_SIZE] @ tag_relevance).T.toarray()
        for category, column in enumerate(block.T, start):
            relevance[category * (category - 1) // 2 :][:category] = column[:category]
    return relevance


def merge_categories(
    relevance: NDArray[np.float32], sizes: NDArray[np.float64], root_count: int, adoption_tolerance: float
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Run steps 2 to 6 of section V-B until `root_count` trees remain, or no pair has a positive relevance.

    `relevance` is the result of `compute_category_relevance`, and is overwritten. `sizes` is each category's photo
    count. Return each node's parent, or -1, and each category's leaf node.
    """
    category_count = len(sizes)
    pairs, scores = _run_average_linkage(relevance, sizes.copy())
    roots = {category: _MergeNode(category) for category in range(category_count)}
    merged_into = list(range(category_count))
    for step in np.argsort(-scores, kind="stable")[: max(category_count - root_count, 0)].tolist():
        if scores[step] <= 0:
            break
        target, source = (_find_root(category, merged_into) for category in pairs[step].tolist())
        roots[target] = _join_nodes(roots[target], roots.pop(source), scores[step], adoption_tolerance)
        merged_into[source] = target
    return _flatten_nodes(list(roots.values()), category_count)


def _compute_tag_relevance(tags: csr_array) -> csr_array:
    """Compute eqs. 8 and 9 for all co-occurring tags, with counts from the library instead of a search engine."""
    joint_counts = csr_array(tags.T @ tags)
    log_counts = np.log(np.maximum(joint_counts.diagonal(), 1))
    first, second = log_counts[get_entry_rows(joint_counts)], log_counts[joint_counts.indices]
    denominators = np.log(max(tags.shape[0], 1)) - np.minimum(first, second)
    distances = (np.maximum(first, second) - np.log(joint_counts.data)) / np.maximum(denominators, 1e-6)
    return replace_data(joint_counts, np.exp(-distances))


@njit(cache=True, nogil=True)
def _run_average_linkage(
    relevance: NDArray[np.float32], sizes: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Merge by eq. 15 until one cluster is left, overwriting both arguments. Return the pairs and their relevances.

    The nearest-neighbor chain algorithm finds the same merges as always taking the largest entry, in quadratic time
    but in another order. A merged cluster takes the first index of its pair.
    """
    cluster_count = len(sizes)
    pairs = np.zeros((max(cluster_count - 1, 0), 2), np.int64)
    scores = np.zeros(len(pairs))
    chain = np.zeros(cluster_count + 1, np.int64)
    chain_length = merge_count = 0
    while merge_count < len(pairs):
        chain_length = max(chain_length, 1)  # Cluster 0 is never a merge's source, so it can start every chain.
        current = chain[chain_length - 1]
        previous = chain[chain_length - 2] if chain_length > 1 else -1
        nearest, best_score = previous, relevance[_get_pair_index(current, previous)] if chain_length > 1 else -1.0
        for other in range(cluster_count):
            if sizes[other] > 0 and other != current and relevance[_get_pair_index(current, other)] > best_score:
                nearest, best_score = other, relevance[_get_pair_index(current, other)]
        if nearest != previous:
            chain[chain_length] = nearest
            chain_length += 1
            continue
        target, source = min(current, nearest), max(current, nearest)
        weight = sizes[target] / (sizes[target] + sizes[source])
        for other in range(cluster_count):
            if sizes[other] > 0 and other != target and other != source:
                index = _get_pair_index(target, other)
                relevance[index] = weight * relevance[index] + (1 - weight) * relevance[_get_pair_index(source, other)]
        sizes[target] += sizes[source]
        sizes[source] = 0
        pairs[merge_count, 0], pairs[merge_count, 1], scores[merge_count] = target, source, best_score
        merge_count += 1
        chain_length -= 2
    return pairs, scores


@njit(cache=True, nogil=True)
def _get_pair_index(first: int, second: int) -> int:
    """Return the offset of an unordered pair in a strict lower triangle."""
    row = max(first, second)
    return row * (row - 1) // 2 + min(first, second)


@dataclass
class _MergeNode:
    category: int = -1  # -1 for an inner node.
    children: list[_MergeNode] = field(default_factory=list)
    first_relevance: float = 0.0  # The relevance at which the first two children were merged.


def _join_nodes(first: _MergeNode, second: _MergeNode, relevance: float, tolerance: float) -> _MergeNode:
    """Add one node as a child of the other if eq. 13 allows it, or else create a parent for both.

    `tolerance` replaces the equation's inner scatter. A leaf never gets a child.
    """
    for parent, child in (first, second), (second, first):
        if parent.children and relevance >= parent.first_relevance * (1 - tolerance):
            parent.children.append(child)
            return parent
    return _MergeNode(children=[first, second], first_relevance=relevance)


def _flatten_nodes(roots: list[_MergeNode], category_count: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number the nodes breadth first. Leaves deeper than `MAX_LEVELS` are attached to their last retained ancestor."""
    parents: list[int] = []
    leaves = np.zeros(category_count, np.int32)
    queue = [(node, -1, 1) for node in roots]
    for node, parent, depth in queue:
        if node.children and depth == MAX_LEVELS:
            queue.extend((child, parent, depth) for child in node.children)
            continue
        queue.extend((child, len(parents), depth + 1) for child in node.children)
        if not node.children:
            leaves[node.category] = len(parents)
        parents.append(parent)
    return np.array(parents, np.int32), leaves


def _find_root(category: int, merged_into: list[int]) -> int:
    while merged_into[category] != category:
        category = merged_into[category]
    return category
