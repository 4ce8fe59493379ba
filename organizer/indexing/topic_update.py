"""Assignment of new and changed photos to the topics of a fit, and the rule that says when that is not enough."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from organizer.cluster.exemplars import find_nearest_exemplars, select_exemplars
from organizer.cluster.sparse_ops import build_membership
from organizer.cluster.types import MIN_PHOTOS, ClusterTree, PhotoFeatures
from organizer.indexing.index import IndexData
from organizer.jobs import Job
from organizer.model.tree_arrays import count_subtree_photos, lookup_values
from organizer.taxonomy.params import MIN_TRUE_SCORE, TopicCutParams

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.cluster.topics.recursive_partition import CategoryHierarchy
    from organizer.taxonomy.topic_tree import TopicTree

MAX_CHANGED_FRACTION = 0.05  # Of the fit's photos. The rest of the refit rule is in `needs_refit`.
_MAX_TERM_RATIO = 2
# These two are added to a cosine, for each term on the path to a topic.
_TRUE_TERM_BONUS = 0.5
_FALSE_TERM_PENALTY = 0.05
_PRECISION_SMOOTHING = 5  # Photos.
_MIN_FOLLOWING_SIMILARITY = 0.3  # From this cosine on, a photo joins its exemplar in a topic that is not true of it.


class FittedTopics(NamedTuple):
    tree: TopicTree
    hierarchy: CategoryHierarchy  # The clusters that `tree` relates and names.
    clusters: ClusterTree  # Those at Auto, from which labels get pseudo-tags.
    changed_fraction: float = 0  # Of the photos, since the clusters were found.


class TopicUpdate:
    """Compares `data` with `fit_data`, for which `topics` were fitted. Both have the same taxonomy."""

    def __init__(self, data: IndexData, fit_data: IndexData, topics: FittedTopics) -> None:
        self._data, self._topics = data, topics
        fit_rows = np.arange(len(fit_data.table))
        old_rows = lookup_values(fit_data.stamps, fit_rows, data.stamps)
        unmatched = np.flatnonzero(old_rows < 0)
        old_rows[unmatched] = lookup_values(fit_data.table.fingerprints, fit_rows, data.table.fingerprints[unmatched])
        # A photo with another embedding counts as a new one.
        has_same_pixels = fit_data.has_vector[old_rows] == data.has_vector
        has_same_pixels &= fit_data.table.orientations[old_rows] == data.table.orientations
        self._old_rows = old_rows = np.where(has_same_pixels, old_rows, -1)

        # A term is a concept, or a tag column of `data` after all concepts. The last term is true of no photo.
        columns_by_name = {name: column for column, name in enumerate(data.tags.names)}
        found = (columns_by_name.get(name) or data.tags.find_column(name) for name in fit_data.tags.names)
        extra_columns = count(len(data.tags.names))  # For the tags that no longer exist.
        columns = np.array([next(extra_columns) if column is None else column for column in found], np.int32)
        matrix, column_count = data.tags.matrix, next(extra_columns)
        tags = csr_array((matrix.data, matrix.indices, matrix.indptr), shape=(len(old_rows), column_count))
        old_tags = csr_array(fit_data.tags.matrix @ build_membership(columns, column_count).T)
        concept_count = data.concepts.scores.shape[1]
        term_map = np.concatenate([np.arange(concept_count), columns + concept_count, [-1]])
        self._node_terms = term_map[topics.tree.terms]
        self._truth = _build_truth(data.concepts.scores, tags)
        self._old_truth = _build_truth(fit_data.concepts.scores, old_tags)

        self._is_changed = (old_rows < 0) | (np.diff((old_tags[old_rows] != tags).indptr) > 0)
        self._removed_count = int(np.isin(fit_data.table.fingerprints, data.table.fingerprints, invert=True).sum())

    @property
    def changed_fraction(self) -> float:
        """The number of added, removed and retagged photos, relative to the size of the fit."""
        return float((np.count_nonzero(self._is_changed) + self._removed_count) / self._old_truth.shape[0])

    def needs_refit(self) -> bool:
        """Test whether many photos have changed, a new subject could fill a topic, or a topic has lost its name."""
        counts, old_counts = self._truth.sum(axis=0), self._old_truth.sum(axis=0)
        params = TopicCutParams()
        min_topic_size = max(params.min_auto_size, params.auto_size_factor * np.sqrt(len(self._old_rows)))
        is_new_subject = (counts >= _MAX_TERM_RATIO * old_counts) & (counts - old_counts >= min_topic_size)
        nodes, terms = self._topics.tree.nodes, self._node_terms
        remaining_sizes = count_subtree_photos(nodes.parents, nodes.node_indices[self._old_rows[~self._is_changed]])
        has_false_name = (_MAX_TERM_RATIO * counts[terms] < old_counts[terms]) & (remaining_sizes >= MIN_PHOTOS)
        return bool(self.changed_fraction > MAX_CHANGED_FRACTION or is_new_subject.any() or has_false_name.any())

    def assign_rows(self, job: Job) -> FittedTopics:
        """Return the topics over the rows of `data`. An unchanged photo keeps its node."""
        tree, hierarchy, clusters, changed_fraction = self._topics
        sources = self._old_rows.copy()  # The row of the fit whose cluster and typicality each row takes.
        node_indices = tree.nodes.node_indices[sources]
        if len(rows := np.flatnonzero(self._is_changed)):
            paths = _list_paths(tree.nodes.parents)
            exemplar_rows, nodes = self._find_topics(rows, paths, job)
            is_moved = self._has_reason_to_move(rows, paths, nodes)
            sources[rows[is_moved]] = self._old_rows[exemplar_rows[is_moved]]
            node_indices[rows[is_moved]] = nodes[is_moved]
        typicality = tree.nodes.typicality[sources] * (node_indices >= 0)
        return FittedTopics(
            tree._replace(nodes=ClusterTree(tree.nodes.parents, node_indices, typicality)),
            hierarchy._replace(
                cluster_indices=hierarchy.cluster_indices[sources], typicality=hierarchy.typicality[sources]
            ),
            ClusterTree(clusters.parents, clusters.node_indices[sources], clusters.typicality[sources]),
            changed_fraction + self.changed_fraction,
        )

    def _find_topics(
        self, rows: NDArray[np.intp], paths: NDArray[np.intp], job: Job
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return for each of `rows` the row of its best exemplar, and its node: the exemplar's or an ancestor."""
        data, all_nodes = self._data, self._topics.tree.nodes.node_indices[self._old_rows]
        candidates = np.flatnonzero(~self._is_changed)
        exemplars = candidates[select_exemplars(all_nodes[candidates], data.table.fingerprints[candidates])]
        # A term's precision is the share of its photos that are in its node: high for "dog", low for "sky".
        exemplar_paths = paths[all_nodes[exemplars]]
        hits = exemplar_paths[self._get_path_truth(self._truth, exemplars, exemplar_paths)]
        term_counts = self._truth[exemplars].sum(axis=0)[np.append(self._node_terms, -1)]
        precisions = (np.bincount(hits, minlength=len(paths)) / (term_counts + _PRECISION_SMOOTHING)).astype(np.float32)

        entries = paths[paths >= 0], np.nonzero(paths >= 0)[0]
        on_path = csr_array((np.ones(len(entries[0]), np.float32), entries), (len(paths), len(paths)))
        is_true = self._truth[rows][:, np.append(self._node_terms, -1)]
        true_bonuses = csr_array(is_true * (_TRUE_TERM_BONUS * precisions + _FALSE_TERM_PENALTY))
        penalties = _FALSE_TERM_PENALTY * on_path.sum(axis=0)

        def compute_bonuses(block: slice) -> NDArray[np.float32]:
            job.raise_if_cancelled()
            return np.take((true_bonuses[block] @ on_path).toarray() - penalties, all_nodes[exemplars], axis=1)

        tags = csr_array(hstack([data.tags.matrix, data.concepts.scores], format="csr"))
        features = PhotoFeatures(tags, data.table.fingerprints, data.embeddings)
        nearest, similarities = find_nearest_exemplars(features, rows, exemplars, compute_bonuses)
        nodes = all_nodes[exemplars[nearest]]
        true_depths = self._get_path_truth(self._truth, rows, paths[nodes]).cumprod(axis=1).sum(axis=1)
        true_nodes = paths[nodes, true_depths - 1]  # The last column is -1.
        return exemplars[nearest], np.where(similarities >= _MIN_FOLLOWING_SIMILARITY, nodes, true_nodes)

    def _has_reason_to_move(
        self, rows: NDArray[np.intp], paths: NDArray[np.intp], nodes: NDArray[np.intp]
    ) -> NDArray[np.bool_]:
        """Mark the `rows` that had no topic, lost a term of it, or gained a term of their entry in `nodes`."""
        old_rows = self._old_rows[rows]
        old_nodes = np.where(old_rows < 0, -1, self._topics.tree.nodes.node_indices[old_rows])
        old_changes, new_changes = (
            self._get_path_truth(self._truth, rows, path).astype(np.int8)
            - self._get_path_truth(self._old_truth, old_rows, path)
            for path in (paths[old_nodes], paths[nodes])
        )
        return np.asarray((old_nodes < 0) | (old_changes < 0).any(axis=1) | (new_changes > 0).any(axis=1))

    def _get_path_truth(self, truth: csr_array, rows: NDArray[np.intp], paths: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Return whether each term on each row's entry in `paths` is true, with the shape of `paths`."""
        terms = np.append(self._node_terms, -1)[paths]
        return np.asarray(truth[rows.repeat(paths.shape[1]), terms.ravel()]).reshape(paths.shape)


def _build_truth(concept_scores: csr_array, tags: csr_array) -> csr_array:
    """Return a Boolean (photo_count, term_count) matrix, with an empty last column."""
    blocks = [concept_scores >= MIN_TRUE_SCORE, tags > 0, csr_array((tags.shape[0], 1), dtype=bool)]
    return csr_array(hstack(blocks, format="csr"))


def _list_paths(parents: NDArray[np.int32]) -> NDArray[np.intp]:
    """Return each node's ancestors and itself, outermost first. There is at least one more row and column of -1."""
    lists: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents.tolist()):
        lists[node] = [*lists[parent], node]
    width = max(map(len, lists)) + 1
    return np.array([path + [-1] * (width - len(path)) for path in lists], np.intp)
