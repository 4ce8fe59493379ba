"""The input and output types of every clustering method."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

# The tree limits: children per node, levels, and photos per subtree.
MAX_BRANCHES = 30
MAX_DEPTH = 4
MIN_PHOTOS = 3
MAX_NAME_LENGTH = 48  # Characters.


class PhotoFeatures(NamedTuple):
    """The clustering features of each photo."""

    tags: csr_array  # (photo_count, tag_count), float32: 1 for a keyword, less for a weaker source.
    fingerprints: NDArray[
        np.int64
    ]  # (photo_count,). Sorting and sampling by fingerprint removes any effect of file names.
    embeddings: NDArray[np.float16] | None = None  # (photo_count, dimension_count): unit vectors, or zero if missing.


class ClusterTree(NamedTuple):
    """An unnamed tree over all rows."""

    parents: NDArray[np.int32]  # (node_count,): the parent's index, which is below the node's, or -1 at the top level.
    node_indices: NDArray[np.int32]  # (photo_count,): the node that directly contains the photo, or -1.
    typicality: NDArray[np.float32]  # (photo_count,): how typical the photo is of its node, in [0, 1].
