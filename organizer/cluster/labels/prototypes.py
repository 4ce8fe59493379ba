"""Label prototypes in one channel. Every matrix has one row per label, and every vector one value per label."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.labels.params import SelfTrainingParams
from organizer.cluster.sparse_ops import replace_data

Matrix = Any  # float32: sparse for tags, dense for tag components and embeddings.
Vector = NDArray[np.floating[Any]]

_EPSILON = 1e-6
_NORM_EPSILON = 1e-3


class FeatureSums(NamedTuple):
    """Weighted sums over a set of items for each label."""

    sums: Matrix  # (label_count, feature_count).
    sizes: Vector  # The total weight of the items that have this channel.


class LabelPrototypes(NamedTuple):
    directions: Matrix  # (label_count, feature_count): unit rows, or zero for a label without data in this channel.
    expected_cosines: Vector  # The cosine that a photo of the label is expected to have with its direction.


def fit_prototypes(
    examples: FeatureSums,
    pseudo_labeled: FeatureSums,
    params: SelfTrainingParams,
    *,
    min_example_fraction: float,
    example_weight: Vector,
    name_weights: Matrix = None,
) -> LabelPrototypes:
    """Blend `examples` and `name_weights`, which get at least `min_example_fraction`, with the `pseudo_labeled` items.

    Pseudo-labeled items were selected by their cosine, so they overestimate it; the examples' leave-one-out cosine is
    unbiased. In the expected cosine, each example counts `example_weight` times as much as all pseudo-labeled items.
    """
    example_sums, example_counts = examples
    pseudo_sums, pseudo_counts = pseudo_labeled
    pseudo_fraction = (1 - min_example_fraction) * pseudo_counts / (pseudo_counts + example_counts + _EPSILON)
    seed = divide_by_norms(example_sums) if name_weights is None else divide_by_norms(example_sums) + name_weights
    blend = scale_rows(divide_by_norms(seed), 1 - pseudo_fraction)
    blend = blend + scale_rows(divide_by_norms(pseudo_sums), pseudo_fraction)
    norms = compute_norms(blend)

    # The coefficient of one example in `blend`, which leave-one-out subtracts.
    coefficient = (1 - pseudo_fraction) * (example_counts > 0) / (compute_norms(example_sums) * compute_norms(seed))
    mean_product = dot_rows(example_sums, blend) / np.maximum(example_counts, 1)
    held_out_norms = np.sqrt(np.maximum(norms**2 - 2 * coefficient * mean_product + coefficient**2, _NORM_EPSILON))
    example_cosines = np.minimum((mean_product - coefficient) / held_out_norms, 1)
    pseudo_cosine_sums = dot_rows(pseudo_sums, blend) / norms + params.prior_cosine * params.prior_cosine_weight
    pseudo_cosines = pseudo_cosine_sums / (pseudo_counts + params.prior_cosine_weight)
    weight = example_weight * np.maximum(example_counts - 1 + pseudo_fraction, 0)
    expected_cosines = np.maximum((weight * example_cosines + pseudo_cosines) / (weight + 1), 0)
    return LabelPrototypes(scale_rows(blend, 1 / norms), expected_cosines * (norms > _NORM_EPSILON))


def remove_projection(vectors: Matrix, unit_directions: Matrix) -> Matrix:
    """Make each row of `vectors` orthogonal to the corresponding row of `unit_directions`, which has the same shape."""
    return vectors - scale_rows(unit_directions, dot_rows(vectors, unit_directions))


def dot_rows(left: Matrix, right: Matrix) -> Vector:
    return np.asarray((left * right).sum(axis=1))


def compute_norms(matrix: Matrix) -> Vector:
    """Return the L2 norm of each row plus an epsilon, so that it is a safe divisor."""
    squares = replace_data(matrix, matrix.data**2) if isinstance(matrix, csr_array) else matrix**2
    return np.asarray(np.sqrt(squares.sum(axis=1)) + _EPSILON)


def scale_rows(matrix: Matrix, factors: Vector | NDArray[np.bool_]) -> Matrix:
    if isinstance(matrix, csr_array):
        return replace_data(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))
    return matrix * factors[:, None].astype(np.float32)


def divide_by_norms(matrix: Matrix) -> Matrix:
    """Divide each row by `compute_norms`. Unlike `normalize_rows`, this accepts sparse input and adds its epsilon."""
    return scale_rows(matrix, 1 / compute_norms(matrix))
