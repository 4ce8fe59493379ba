"""WIC-IVTF (Xia, Xiang and Zou 2015): clustering by tags and visual words; see docs/methods/wic-ivtf.md."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.sparse_ops import build_membership
from organizer.cluster.wic_ivtf.mixture import LinkChannel, build_channel, compute_posteriors, divide_safely
from organizer.cluster.wic_ivtf.params import DEFAULT_WIC_IVTF_PARAMS, WicIvtfParams
from organizer.errors import OrganizerError
from organizer.jobs import Job

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

MAX_CLUSTERS = 200


class FlatClustering(NamedTuple):
    """Clusters numbered in descending order of size."""

    cluster_indices: NDArray[np.int32]  # (photo_count,): -1 for a photo with no visual word and no informative tag.
    typicality: NDArray[np.float32]  # (photo_count,): the cosine between the photo and its cluster's center, in [0, 1].
    round_count: int  # The paper's rounds in the best restart, including the last, in which no photo moves.


class _RoundResult(NamedTuple):
    cluster_indices: NDArray[np.intp]
    cosines: NDArray[np.float32]  # Between each photo and its cluster's center.
    mean_margin: float  # The mean of that cosine minus the cosine with the second-nearest center.


def cluster_photos(
    visual_words: csr_array,
    tags: csr_array,
    cluster_count: int,
    *,
    seed: int = 0,
    job: Job | None = None,
    params: WicIvtfParams = DEFAULT_WIC_IVTF_PARAMS,
) -> FlatClustering:
    """Partition the photos into `cluster_count` clusters, or one per photo if there are fewer photos.

    `visual_words` (photo_count, word_count) and `tags` (photo_count, tag_count) are the paper's matrices A and B;
    either may be empty. `seed` initializes the random number generator.
    """
    if not 1 <= cluster_count <= MAX_CLUSTERS:
        raise OrganizerError(f"The number of clusters must be from 1 to {MAX_CLUSTERS}, not {cluster_count}.")
    job = job or Job()
    rng = np.random.default_rng(seed)
    tags = _drop_uninformative_tags(tags, params.max_tag_frequency)
    rows = rng.permutation(np.flatnonzero(visual_words.sum(axis=1) + tags.sum(axis=1)))
    cluster_indices, typicality = np.full(tags.shape[0], -1, np.int32), np.zeros(tags.shape[0], np.float32)
    if not len(rows):
        return FlatClustering(cluster_indices, typicality, 0)
    cluster_count = min(cluster_count, len(rows))

    def build_channels(selected_rows: NDArray[np.intp]) -> list[LinkChannel]:
        visual_channel = build_channel(visual_words[selected_rows], use_cooccurrence=False)
        tag_channel = build_channel(tags[selected_rows], use_cooccurrence=params.use_cooccurrence)
        return [channel for channel in (visual_channel, tag_channel) if channel.links.nnz]

    sample_size = min(params.sample_size, len(rows))
    sample = build_channels(rows[:sample_size])
    runs = []
    for restart in range(params.restart_count):
        job.report_progress("Splitting by tags and look", restart, params.restart_count)
        initial = rng.permutation(sample_size) % cluster_count
        for _ in range(params.warm_up_rounds):
            job.raise_if_cancelled()
            initial = run_round(sample, initial, cluster_count, params, leave_one_out=True).cluster_indices
        runs.append(run_until_stable(sample, initial, cluster_count, params.max_rounds, params, job))
    best, round_count = max(runs, key=lambda run: run[0].mean_margin)
    if len(rows) > sample_size:
        initial = np.pad(best.cluster_indices, (0, len(rows) - sample_size), constant_values=-1)
        best, _ = run_until_stable(build_channels(rows), initial, cluster_count, params.full_data_rounds, params, job)

    size_order = np.argsort(-np.bincount(best.cluster_indices), kind="stable")
    cluster_indices[rows], typicality[rows] = np.argsort(size_order)[best.cluster_indices], best.cosines.clip(0, 1)
    return FlatClustering(cluster_indices, typicality, round_count)


def run_until_stable(
    channels: list[LinkChannel],
    cluster_indices: NDArray[np.intp],
    cluster_count: int,
    max_rounds: int,
    params: WicIvtfParams,
    job: Job,
) -> tuple[_RoundResult, int]:
    """Repeat `run_round` until no photo moves (figure 6), or `max_rounds` times. Also return the number of rounds."""
    round_count = 0
    while True:
        job.raise_if_cancelled()
        round_count += 1
        result = run_round(channels, cluster_indices, cluster_count, params)
        if round_count == max_rounds or np.array_equal(result.cluster_indices, cluster_indices):
            return result, round_count
        cluster_indices = result.cluster_indices


def run_round(
    channels: list[LinkChannel],
    cluster_indices: NDArray[np.intp],
    cluster_count: int,
    params: WicIvtfParams,
    *,
    leave_one_out: bool = False,
) -> _RoundResult:
    """Move each photo to the nearest center by cosine (eqs. 13 and 14). -1 in `cluster_indices` means unassigned.

    Photos and centers are compared only in the channels that the photo has. Otherwise all untagged photos would form
    one cluster.
    """
    photo_count = len(cluster_indices)
    membership = build_membership(cluster_indices, cluster_count)
    products = np.zeros((photo_count, cluster_count), np.float32)
    center_squares, photo_squares = np.zeros_like(products), np.zeros((photo_count, 1), np.float32)
    for channel in channels:
        posteriors = compute_posteriors(channel, membership, params, leave_one_out=leave_one_out)
        channel_mask = posteriors.any(axis=1, keepdims=True).astype(np.float32)
        centers = divide_safely(membership @ posteriors, membership @ channel_mask)
        products += posteriors @ centers.T
        center_squares += channel_mask * np.square(centers).sum(axis=1)
        photo_squares += np.square(posteriors).sum(axis=1, keepdims=True)
    cosines = divide_safely(products, np.sqrt(center_squares * photo_squares))
    nearest = cosines.argmax(axis=1)
    _fill_empty_clusters(nearest, cosines.max(axis=1), cluster_count)
    nearest_cosines = cosines[np.arange(photo_count), nearest]
    cosines[np.arange(photo_count), nearest] = 0
    return _RoundResult(nearest, nearest_cosines, float((nearest_cosines - cosines.max(axis=1)).mean()))


def _drop_uninformative_tags(tags: csr_array, max_frequency: float) -> csr_array:
    """Drop the columns of tags on one photo, or on more than the fraction `max_frequency` of the tagged photos.

    A unique tag would keep its photo in the initial cluster. A nearly universal one, such as "apple" in a folder of
    apples, makes the clusters' tag distributions so similar that the visual words would override the other tags.
    """
    indicators = tags > 0
    tag_counts, tagged_count = indicators.sum(axis=0), np.count_nonzero(indicators.sum(axis=1))
    return tags[:, np.flatnonzero((tag_counts > 1) & (tag_counts <= max_frequency * tagged_count))]


def _fill_empty_clusters(cluster_indices: NDArray[np.intp], cosines: NDArray[np.float32], cluster_count: int) -> None:
    """Move to each empty cluster, in place, the photo with the lowest cosine that is not alone in its cluster."""
    for empty_cluster in np.setdiff1d(np.arange(cluster_count), cluster_indices):
        is_movable = np.bincount(cluster_indices)[cluster_indices] > 1
        cluster_indices[np.where(is_movable, cosines, np.inf).argmin()] = empty_cluster
