"""Placement of photos in topics. A photo follows its cluster unless its own evidence contradicts or refines that."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from organizer.cluster.topics.recursive_partition import CategoryHierarchy
from organizer.cluster.types import MAX_BRANCHES, MIN_PHOTOS
from organizer.jobs import Job
from organizer.taxonomy.cluster_placement import ClusterPlacement
from organizer.taxonomy.concepts import NO_CONCEPT
from organizer.taxonomy.params import MIN_TRUE_SCORE, PlacementParams
from organizer.taxonomy.terms import TermTable
from organizer.taxonomy.topic_node import TopicNode

_MAX_DIVIDING_SHARE = 0.7  # A term that is no kind of its topic, and true of more of it, describes rather than divides.
_BLOCK_SIZE = 8192  # Rows of a dense matrix with a column per child.


class PhotoPlacement:
    """Fills the `rows` of the topics under `clusters.root`, and adds the topics that only single photos call for."""

    def __init__(
        self, hierarchy: CategoryHierarchy, clusters: ClusterPlacement, terms: TermTable, params: PlacementParams
    ) -> None:
        self._cluster_indices, self._typicality = hierarchy.cluster_indices, hierarchy.typicality
        self._clusters, self._terms, self._params = clusters, terms, params
        no_cluster = csr_array((1, len(terms.counts)), dtype=bool)
        self._cluster_truth = csr_array(vstack([clusters.mean_scores >= MIN_TRUE_SCORE, no_cluster]))
        # (cluster_count + 1, depth): the terms on the path to each cluster's topic, padded with `NO_CONCEPT`.
        self._cluster_paths = np.full(
            (len(clusters.nodes), max(len(node.path) for node in clusters.nodes) + 1), NO_CONCEPT
        )
        for path, node in zip(self._cluster_paths, clusters.nodes, strict=True):
            path[: len(node.path)] = [ancestor.term for ancestor in node.path]
        root_clusters = list(range(len(clusters.nodes)))
        for cluster, parent in enumerate(hierarchy.parents.tolist()):
            root_clusters[cluster] = cluster if parent < 0 else root_clusters[parent]
        self._root_clusters = np.array(root_clusters)[hierarchy.cluster_indices]  # (photo_count,).
        self._has_few_keywords = terms.has_tags & (terms.keyword_counts <= params.max_sparse_keyword_count)
        # Whether a cluster's topic is only a setting, or a word of a caption such as "sitting".
        is_setting = terms.is_backdrop | ~terms.is_keyword
        self._is_in_setting = np.array([node.term >= 0 and is_setting[node.term] for node in clusters.nodes])

    def place_rows(
        self, node: TopicNode, rows: NDArray[np.intp], is_following: NDArray[np.bool_], job: Job
    ) -> NDArray[np.intp]:
        """Distribute `rows` over `node` and its descendants, and return those that stay there.

        `is_following` marks the rows whose cluster's path leads through `node`.
        """
        job.raise_if_cancelled()
        depth = min(len(node.path), self._cluster_paths.shape[1] - 1)
        cluster_terms = np.where(is_following, self._cluster_paths[self._cluster_indices[rows], depth], NO_CONCEPT)
        child_terms = self._apply_own_evidence(node, rows, cluster_terms)
        node.rows = rows[child_terms == NO_CONCEPT]
        retained = []
        for term in np.unique(child_terms[child_terms != NO_CONCEPT]).tolist():
            is_member = child_terms == term
            retained.append(
                self.place_rows(node.get_child(term), rows[is_member], cluster_terms[is_member] == term, job)
            )
        subtree_rows = np.concatenate([*retained, node.rows])
        if node.term >= 0:
            subtree_rows = self._evict_untrue_rows(node, subtree_rows)
            self._split_by_terms(node, len(subtree_rows))
        return subtree_rows

    def _apply_own_evidence(
        self, node: TopicNode, rows: NDArray[np.intp], cluster_terms: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Return the child of `node` for each of `rows`: that of its cluster, in `cluster_terms`, or a better one."""
        terms, params = self._terms, self._params
        children = np.array(terms.children.get(node.term, ()), np.intp)
        if not len(children) or not len(rows):
            return cluster_terms
        scores = terms.scores[rows]
        blocks = [self._find_own_terms(block, children) for block in np.array_split(rows, len(rows) // _BLOCK_SIZE + 1)]
        own_terms, is_subject = map(np.concatenate, zip(*blocks, strict=True))

        # A photo leaves its cluster for a place only from another place, and for a backdrop only with few keywords.
        indices, current_terms = np.arange(len(rows)), cluster_terms.clip(0)
        can_leave = (own_terms != NO_CONCEPT) & (~terms.is_backdrop[own_terms] | self._has_few_keywords[rows])
        can_leave &= terms.is_place[own_terms] <= terms.is_place[current_terms]
        is_absent = (scores[indices, current_terms] < params.max_absent_score) | (cluster_terms < NO_CONCEPT)
        is_in_setting = self._is_in_setting[self._cluster_indices[rows]]
        if node.parent:  # Under a subject, a word such as "closeup" is a setting too.
            is_in_setting |= terms.is_tag[current_terms] & terms.is_lowercase[current_terms]
        has_subject = is_subject & ~terms.is_place[own_terms]
        is_in_setting &= self._has_few_keywords[rows] & self._is_masked_subject(rows, own_terms, has_subject)
        is_leaving = (can_leave & (is_absent | is_in_setting)) | (cluster_terms == NO_CONCEPT)
        return np.where(is_leaving, own_terms, cluster_terms)

    def _find_own_terms(
        self, rows: NDArray[np.intp], children: NDArray[np.intp]
    ) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the best supported of `children` for each of `rows`, or `NO_CONCEPT`, and whether it is a subject."""
        terms, params = self._terms, self._params
        saliences = terms.saliences[rows][:, children].toarray()
        is_supported = terms.scores[rows][:, children].toarray() >= params.min_own_score
        is_subject = saliences >= params.min_own_score  # Any subject outranks any backdrop.
        best = (saliences * self._clusters.weights[children] * is_supported + is_subject).argmax(axis=1)
        return np.where(is_supported.any(axis=1), children[best], NO_CONCEPT), is_subject[np.arange(len(rows)), best]

    def _is_masked_subject(
        self, rows: NDArray[np.intp], own_terms: NDArray[np.intp], has_subject: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Return whether each of `rows` has a subject, in `own_terms`, for which its root cluster is a mere setting.

        It is not if few of the cluster's photos have any subject, or if the subject rarely occurs elsewhere.
        """
        clusters, params = self._root_clusters[rows], self._params
        subject_shares = np.bincount(clusters, has_subject)[clusters] / np.bincount(clusters)[clusters]
        pair_keys = clusters * (len(self._terms.counts) + 1) + own_terms + 1
        _, pair_indices, pair_counts = np.unique(pair_keys, return_inverse=True, return_counts=True)
        is_part = pair_counts[pair_indices] >= params.min_containment * np.bincount(own_terms + 1)[own_terms + 1]
        return np.asarray(has_subject & (subject_shares >= params.min_subject_share) & ~is_part)

    def _evict_untrue_rows(self, node: TopicNode, subtree_rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Move the least typical photos to the parent until `node.term` is true of half of those with evidence."""
        terms, true_rows = self._terms, self._terms.get_rows(node.term)
        excess_count = terms.has_evidence[subtree_rows].sum() - 2 * np.isin(subtree_rows, true_rows).sum()
        if excess_count <= 0 or not node.parent:
            return subtree_rows
        untrue_rows = node.rows[terms.has_evidence[node.rows] & ~np.isin(node.rows, true_rows)]
        max_typicality = np.sort(self._typicality[untrue_rows])[:excess_count].max(initial=0)
        evicted = untrue_rows[self._typicality[untrue_rows] <= max_typicality]  # All ties, whatever their order.
        node.rows, node.parent.rows = np.setdiff1d(node.rows, evicted), np.append(node.parent.rows, evicted)
        return np.setdiff1d(subtree_rows, evicted)

    def _split_by_terms(self, node: TopicNode, subtree_size: int) -> None:
        """Give the photos directly in `node` to children, one term at a time: first its kinds, then any other term."""
        terms, params, rows = self._terms, self._params, node.rows
        if len(rows) < 2 * MIN_PHOTOS:
            return
        truth = terms.truth[rows]
        candidates = np.flatnonzero(np.bincount(truth.indices, minlength=len(terms.counts)) >= MIN_PHOTOS)
        excluded = [ancestor.term for ancestor in node.path] + [
            term for term in node.children if term < terms.concept_count
        ]
        candidates = candidates[~terms.is_top_level[candidates] & ~np.isin(candidates, excluded)]
        if not (terms.is_tag | terms.is_backdrop | terms.is_place)[node.term]:  # Dolphins do not divide Whales.
            is_rival = terms.branches[candidates] == terms.branches[node.term]
            candidates = candidates[~is_rival | np.isin(candidates, terms.children.get(node.term, ()))]
        truth, cluster_truth = (
            truth[:, candidates].tocsc(),
            self._cluster_truth[self._cluster_indices[rows]][:, candidates].tocsc(),
        )
        total_counts = truth.sum(axis=0)
        is_kind = self._find_kinds(node, candidates, total_counts, subtree_size)
        kinds = np.flatnonzero(is_kind)
        diversities = np.ones(len(candidates))
        diversities[kinds], is_batch = terms.diversity.rate_groups(csr_array(truth[:, kinds].T), rows)
        is_kind[kinds] = ~is_batch | (terms.is_tag & ~terms.is_lowercase)[candidates[kinds]]
        is_dividing = total_counts <= _MAX_DIVIDING_SHARE * len(rows)
        specificities = np.sqrt(total_counts / terms.counts[candidates])
        merits = (
            diversities
            * terms.strengths[candidates]
            * specificities
            * np.where(is_kind, len(terms.has_evidence), is_dividing)
        )
        is_remaining = np.ones(len(rows), np.float32)
        for _ in range(MAX_BRANCHES if len(candidates) else 0):
            counts = is_remaining @ truth
            # A term whose photos a sibling has taken is a synonym of that sibling.
            gains = merits * counts * (counts >= np.maximum(params.min_containment * total_counts, MIN_PHOTOS))
            if not gains[best := gains.argmax()]:
                break
            is_member = np.zeros(len(rows), bool)
            is_member[truth.indices[slice(*truth.indptr[best : best + 2])]] = True
            if is_kind[best]:
                peers = cluster_truth.indices[slice(*cluster_truth.indptr[best : best + 2])]
                is_member[peers] |= len(peers) <= 2 * np.count_nonzero(is_member[peers])  # It stays true of half.
            is_member &= is_remaining > 0
            is_remaining[is_member] = 0
            child = node.get_child(int(candidates[best]), is_kind=bool(is_kind[best]))
            child.rows = np.append(child.rows, rows[is_member])
        node.rows = rows[is_remaining > 0]

    def _find_kinds(
        self, node: TopicNode, candidates: NDArray[np.intp], counts: NDArray[np.float32], subtree_size: int
    ) -> NDArray[np.bool_]:
        """Return a mask of the `candidates`, true of `counts` photos in `node`, that are kinds or parts of `node`."""
        terms, params = self._terms, self._params
        is_kind = terms.is_word[candidates] & (counts >= params.min_containment * terms.counts[candidates])
        min_share = params.min_tag_share
        if any(ancestor.term >= 0 and terms.is_place[ancestor.term] for ancestor in node.path):
            min_share = params.min_sight_share
            if terms.is_place[node.term]:  # The churches of a town.
                is_kind |= ~(terms.is_tag | terms.is_backdrop | terms.is_place)[candidates]
        elif not terms.is_tag[node.term]:
            # A subject attracts adjectives and synonyms, whereas the name of a pet or a person has a capital.
            is_name = ~terms.is_lowercase[candidates]
            is_kind &= terms.is_keyword[candidates] & (is_name | (counts >= params.min_lowercase_tag_size))
        if terms.is_tag[node.term]:
            is_kind &= counts <= _MAX_DIVIDING_SHARE * subtree_size  # Otherwise it is a synonym.
        return np.asarray(is_kind & (counts >= min_share * subtree_size))
