"""The label-independent features for label prediction: tags, tag components and reduced embeddings."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from organizer.cluster.labels.params import DEFAULT_LABEL_PARAMS, LabelFeatureParams, LabelParams
from organizer.cluster.labels.prototypes import divide_by_norms, scale_rows
from organizer.cluster.sparse_ops import build_membership, count_groups, normalize_rows, replace_data
from organizer.cluster.topics.embedding_reduction import reduce_embeddings
from organizer.cluster.types import ClusterTree, PhotoFeatures

QUANTIZATION_SCALE = 127  # The int8 value that represents 1.
_BLOCK_SIZE = 8192


class LabelFeatures(NamedTuple):
    """Features by *item*, which represents all photos with one fingerprint. Items are in fingerprint order."""

    item_indices: NDArray[np.int32]  # (photo_count,): the item of each row.
    tags: csr_array  # (item_count, tag_count): IDF-weighted unit rows. The last columns are pseudo-tags.
    idf_weights: NDArray[np.float32]  # (tag_count,).
    vectors: NDArray[np.int8]  # (item_count, dimension_count): tag components, then the reduced embedding; quantized.
    component_count: int  # The number of columns of `vectors` that are tag components.
    channel_mask: NDArray[np.float32]  # (item_count, 2): 1 if the item has tags, and 1 if it has an embedding.
    center: NDArray[np.float32]  # (dimension_count,): the dequantized mean of `vectors`, over items with the channel.
    mean_tag_similarity: float  # The mean dot product of two non-empty rows of `tags`.
    params: LabelParams

    @property
    def tag_indicators(self) -> csr_array:
        """The matrix `tags` with every stored value set to 1."""
        return csr_array((np.ones_like(self.tags.data), self.tags.indices, self.tags.indptr), shape=self.tags.shape)

    @property
    def tag_mask(self) -> NDArray[np.float32]:
        """For each item, 1 if it has tags and otherwise 0."""
        return self.channel_mask[:, 0]

    @property
    def has_features(self) -> NDArray[np.bool_]:
        """For each item, whether it has tags or an embedding."""
        return self.channel_mask[:, 0] + self.channel_mask[:, 1] > 0


def build_label_features(
    features: PhotoFeatures,
    topic_tree: ClusterTree,
    concept_scores: csr_array | None = None,
    *,
    params: LabelParams = DEFAULT_LABEL_PARAMS,
) -> LabelFeatures:
    """Build the item features from arguments that cover the same rows. The result keeps `params`.

    `concept_scores` is (photo_count, concept_count), in [0, 1]. Concepts and topics become pseudo-tags, through which
    "tulip" resembles "rose". An untagged photo gets none, since they would only repeat its embedding.
    """
    _, first_rows, item_indices = np.unique(features.fingerprints, return_index=True, return_inverse=True)
    has_tags = np.diff(features.tags.indptr) > 0
    blocks = [features.tags, _build_topic_tags(topic_tree, has_tags, params.features.topic_weight)]
    if concept_scores is not None:
        likely_scores = concept_scores * (concept_scores >= params.features.min_concept_score)
        blocks.append(scale_rows(likely_scores, params.features.concept_weight * has_tags))
    row_tags = hstack(blocks, format="csr")
    tags = csr_array(build_membership(item_indices, len(first_rows)) @ row_tags)
    del blocks, row_tags  # Lowers the peak memory of indexing.
    tags.sort_indices()
    tag_counts = np.maximum(np.bincount(tags.indices, minlength=tags.shape[1]), 1)
    idf = np.log((len(first_rows) + 1) / tag_counts) ** params.features.idf_exponent
    idf_weights = (idf * (tag_counts - params.features.count_discount) / tag_counts).astype(np.float32)
    tags = divide_by_norms(replace_data(tags, np.minimum(tags.data, 1) * idf_weights[tags.indices]))
    components = _compute_tag_components(tags, params.features)
    reduced = reduce_embeddings(features.embeddings, first_rows, params.projection)
    embeddings = _quantize_vectors(_add_topic_means(reduced, topic_tree.node_indices[first_rows], params.features))
    channel_mask = np.column_stack([np.diff(tags.indptr) > 0, embeddings.any(axis=1)]).astype(np.float32)
    channels = zip((components, embeddings), channel_mask.T, strict=True)
    center = np.hstack([vectors.sum(axis=0) / QUANTIZATION_SCALE / max(mask.sum(), 1) for vectors, mask in channels])
    return LabelFeatures(
        item_indices=item_indices.astype(np.int32),
        tags=tags,
        idf_weights=idf_weights,
        vectors=np.hstack([components, embeddings]),
        component_count=components.shape[1],
        channel_mask=channel_mask,
        center=center.astype(np.float32),
        mean_tag_similarity=float(np.square(tags.sum(axis=0) / max(channel_mask[:, 0].sum(), 1)).sum()),
        params=params,
    )


def _build_topic_tags(tree: ClusterTree, has_tags: NDArray[np.bool_], weight: float) -> csr_array:
    """Build a (photo_count, node_count) matrix with `weight` for each photo's node and its ancestors."""
    node_count = len(tree.parents)
    level = indicators = build_membership(np.where(has_tags, tree.node_indices, -1), node_count)
    child_to_parent = build_membership(tree.parents, node_count)
    while level.nnz:
        level = child_to_parent @ level
        indicators = indicators + level
    return csr_array(indicators.T * np.float32(weight))


def _add_topic_means(
    embeddings: NDArray[np.float32], node_indices: NDArray[np.int32], params: LabelFeatureParams
) -> NDArray[np.float32]:
    """Move each non-zero row of `embeddings` toward the mean of its innermost topic, which removes noise."""
    membership = build_membership(np.where(embeddings.any(axis=1), node_indices, -1), count_groups(node_indices))
    means = membership @ embeddings / np.maximum(np.diff(membership.indptr), 1, dtype=np.float32)[:, None]
    return normalize_rows(embeddings + membership.T @ (np.float32(params.topic_mean_weight) * means))


def _compute_tag_components(tags: csr_array, params: LabelFeatureParams) -> NDArray[np.int8]:
    """Project `tags` onto the top right singular vectors of a sample, found by subspace iteration, and quantize."""
    sample = tags[np.flatnonzero(np.diff(tags.indptr))[: params.sample_size]]
    columns = np.flatnonzero(np.bincount(sample.indices, minlength=tags.shape[1]) > 1)
    sample, tags = sample[:, columns], tags[:, columns]
    rank = min(params.max_components, int(params.component_factor * sample.shape[0] ** 0.5))
    basis = np.random.default_rng(0).standard_normal((len(columns), rank + params.oversampling), np.float32)
    for _ in range(params.iteration_count):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    projected = sample @ basis
    # The Gram matrix has the same right singular vectors as `projected`, and needs far less memory.
    axes = basis @ np.linalg.svd(projected.T @ projected).Vh[:rank].T
    blocks = (tags[start : start + _BLOCK_SIZE] for start in range(0, max(tags.shape[0], 1), _BLOCK_SIZE))
    return np.vstack([_quantize_vectors(divide_by_norms(block @ axes)) for block in blocks])


def _quantize_vectors(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(vectors * QUANTIZATION_SCALE).astype(np.int8)
