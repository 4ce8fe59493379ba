"""WIC-IVTF's mixture model of a photo in one channel, tags or visual words (eqs. 2 to 12)."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.sparse_ops import get_entry_rows

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

    from organizer.cluster.wic_ivtf.params import WicIvtfParams

    Floats = NDArray[np.float32]


class LinkChannel(NamedTuple):
    """The links from photos, in random order, to one kind of feature."""

    links: csr_array  # (photo_count, feature_count), float32.
    indicators: csr_array | None  # `links` as 0 or 1 for eq. 4, or None to skip that equation.


def build_channel(links: csr_array, *, use_cooccurrence: bool) -> LinkChannel:
    links = links.astype(np.float32)
    return LinkChannel(links, (links > 0).astype(np.float32) if use_cooccurrence else None)


def compute_posteriors(
    channel: LinkChannel, membership: csr_array, params: WicIvtfParams, *, leave_one_out: bool = False
) -> Floats:
    """Compute the (photo_count, cluster_count) posteriors of eq. 12. A photo with no known feature gets a zero row.

    `membership` is (cluster_count, photo_count). `leave_one_out` subtracts a photo's contribution to its own cluster.
    """
    links = channel.links
    feature_counts = (membership @ links).T.toarray(order="C")
    cluster_totals = feature_counts.sum(axis=0)
    distributions = divide_safely(feature_counts, cluster_totals)  # Eqs. 2 and 3.
    if channel.indicators is not None:
        distributions = _propagate_cooccurrence(distributions, channel.indicators)
    scores = links @ distributions
    if leave_one_out:
        clusters, rows = membership.nonzero()
        self_scores = divide_safely(links.power(2).sum(axis=1)[rows], cluster_totals[clusters])
        scores[rows, clusters] = np.maximum(scores[rows, clusters] - self_scores, 0)
    likelihoods = divide_safely(scores, scores.sum(axis=0))  # Eqs. 5 and 6.
    likelihoods *= _estimate_priors(links[: params.em_sample_size], likelihoods, distributions, params.em_steps)
    return divide_safely(likelihoods, likelihoods.sum(axis=1, keepdims=True))


def divide_safely(numerators: Floats, denominators: Floats) -> Floats:
    """Divide elementwise in float32, treating a denominator of 0 as 1."""
    return np.divide(numerators, np.where(denominators > 0, denominators, 1), dtype=np.float32)


def _propagate_cooccurrence(distributions: Floats, indicators: csr_array) -> Floats:
    """Apply eq. 4 to `distributions` (feature_count, cluster_count), without forming the square matrix of eq. 16."""
    off_diagonal = indicators.T @ (indicators @ distributions) - indicators.sum(axis=0)[:, None] * distributions
    propagated = distributions + np.maximum(off_diagonal, 0) / indicators.shape[0]
    return divide_safely(propagated, propagated.sum(axis=0))


def _estimate_priors(links: csr_array, likelihoods: Floats, distributions: Floats, step_count: int) -> Floats:
    """Estimate each cluster's fraction of `links` by `step_count` EM steps from a uniform prior (eqs. 10 and 11)."""
    priors = np.full(distributions.shape[1], 1 / distributions.shape[1], np.float32)
    joint = likelihoods[get_entry_rows(links)] * distributions[links.indices]
    if joint.any():
        for _ in range(step_count):
            priors *= divide_safely(links.data, joint @ priors) @ joint
            priors /= priors.sum()
    return priors
