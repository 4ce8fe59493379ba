"""Probabilistic Fusion ART (Meng and Tan 2012, section IV) as one sparse pass.

A category's weight for a tag is the fraction of its photos that have the tag (eq. 4). Inputs are binary, so the overlap
of a photo with a category is the sum of those weights over the photo's tags. The kernel keeps integer counts in an
inverted index, and visits only the categories that share a tag with the photo.
"""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.phtc_paper.params import DEFAULT_PHTC_PARAMS, PhtcParams
from organizer.cluster.sparse_ops import count_groups


def run_pf_art(
    tags: csr_array,
    vigilance: float,
    seeds: NDArray[np.int32] | None = None,
    *,
    max_categories: int | None = None,
    params: PhtcParams = DEFAULT_PHTC_PARAMS,
) -> NDArray[np.int32]:
    """Present the rows of `tags` in order, and return each row's category, or -1 if it has no tag.

    Parameters
    ----------
    tags
        (photo_count, tag_count). Every stored entry counts as 1.
    vigilance
        The minimum match of eq. 2, in [0, 1].
    seeds
        (photo_count,): the category that the photo initializes, or -1. New categories are numbered after these.
    max_categories
        The pass stops as soon as there are more categories than this. The remaining rows get -1.
    """
    categories = np.full(tags.shape[0], -1, np.int32) if seeds is None else seeds.astype(np.int32)
    order = np.argsort(categories < 0, kind="stable")
    seed_count = count_groups(categories)
    capacity = seed_count + len(categories) if max_categories is None else max(max_categories, seed_count)
    starts = np.concatenate([[0], np.bincount(tags.indices, minlength=tags.shape[1]).cumsum()])
    indptr, indices = tags.indptr.astype(np.int32), tags.indices.astype(np.int32)
    _present_rows(
        indptr, indices, starts, order, float(vigilance), params.choice_alpha, categories, seed_count, capacity
    )
    return categories


@njit(cache=True, nogil=True)
def _present_rows(
    indptr: NDArray[np.int32],
    indices: NDArray[np.int32],
    posting_starts: NDArray[np.int64],
    order: NDArray[np.int64],
    vigilance: float,
    choice_alpha: float,
    categories: NDArray[np.int32],
    category_count: int,
    capacity: int,
) -> None:
    """Fill `categories` in place for the rows in `order`, until `category_count` exceeds `capacity`."""
    # A tag is in at most as many categories as photos, so its postings end before the next tag's start.
    posting_stops = posting_starts[:-1].copy()
    posting_categories = np.zeros(len(indices), np.int32)
    posting_counts = np.zeros(len(indices), np.int32)
    sizes = np.zeros(capacity + 1, np.int64)
    tag_totals = np.zeros(capacity + 1, np.int64)
    overlaps = np.zeros(capacity + 1, np.int64)
    candidates = np.zeros(capacity + 1, np.int32)

    for row in order:
        tags = indices[indptr[row] : indptr[row + 1]]
        winner = categories[row]
        if winner < 0 and len(tags):
            candidate_count = 0
            for tag in tags:
                for posting in range(posting_starts[tag], posting_stops[tag]):
                    if overlaps[posting_categories[posting]] == 0:
                        candidates[candidate_count] = posting_categories[posting]
                        candidate_count += 1
                    overlaps[posting_categories[posting]] += posting_counts[posting]
            best_choice = 0.0
            for category in candidates[:candidate_count]:
                choice = overlaps[category] / (choice_alpha * sizes[category] + tag_totals[category])  # Eq. 1.
                match = overlaps[category] / (sizes[category] * len(tags))  # Eq. 2.
                if match >= vigilance and (choice > best_choice or (choice == best_choice and category < winner)):
                    best_choice, winner = choice, category
                overlaps[category] = 0
            if winner < 0:
                winner = category_count
                category_count += 1
            categories[row] = winner
            if category_count > capacity:
                return
        if winner >= 0:  # Eq. 7, in counts.
            sizes[winner] += 1
            tag_totals[winner] += len(tags)
            for tag in tags:
                posting = posting_starts[tag]
                while posting < posting_stops[tag] and posting_categories[posting] != winner:
                    posting += 1
                posting_stops[tag] = max(posting_stops[tag], posting + 1)
                posting_categories[posting] = winner
                posting_counts[posting] += 1
