"""Detection of photos that were tagged in one batch. Their tags are all equally true, so none is their name."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import get_entry_rows, replace_data
from organizer.taxonomy.params import PlacementParams


class TagDiversity:
    """`tag_matrix` has shape (photo_count, tag_count), and `keyword_counts` (photo_count,)."""

    def __init__(self, tag_matrix: csr_array, keyword_counts: NDArray[np.number], params: PlacementParams) -> None:
        self._keyword_counts, self._params = keyword_counts, params
        photo_counts, rows = np.bincount(tag_matrix.indices), get_entry_rows(tag_matrix)
        weights = tag_matrix.data * np.log((1 + len(keyword_counts)) / photo_counts[tag_matrix.indices])
        self._unit_vectors = replace_data(tag_matrix, weights / np.sqrt(np.bincount(rows, weights**2)[rows]))

    def rate_groups(
        self, membership: csr_array, rows: NDArray[np.intp] | slice = slice(None)
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Return each group's diversity and whether it is a batch. `membership` is (group_count, len(rows)).

        The diversity is the inverse of the mean cosine between the tags of a group's photos: 1 if all have the same
        tags, and n for n unrelated sets of tags.
        """
        sizes, sums = membership.sum(axis=1), membership @ self._unit_vectors[rows]
        diversities = sizes**2 / np.maximum((sums * sums).sum(axis=1), 1)
        has_many_keywords = membership @ self._keyword_counts[rows] > self._params.max_sparse_keyword_count * sizes
        is_batch = has_many_keywords & (diversities < self._params.min_diversity)
        return diversities.clip(1, self._params.max_diversity), is_batch
