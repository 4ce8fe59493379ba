"""Placement of clusters in the taxonomy: each goes to the most specific term that is true of half of its photos."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.cluster.sparse_ops import build_membership
from organizer.cluster.topics.recursive_partition import CategoryHierarchy
from organizer.cluster.types import MIN_PHOTOS
from organizer.taxonomy.concepts import NO_CONCEPT
from organizer.taxonomy.params import MIN_TRUE_SCORE, PlacementParams
from organizer.taxonomy.terms import TermTable
from organizer.taxonomy.topic_node import TopicNode

_PREVALENCE_OFFSET = 0.3  # Keeps a rare branch from losing to a common one that fits the cluster much worse.


class ClusterPlacement:
    """`nodes` holds the topic of each cluster, and `root` as an extra last element for cluster -1."""

    def __init__(self, hierarchy: CategoryHierarchy, terms: TermTable, params: PlacementParams) -> None:
        self._terms, self._params = terms, params
        membership = _build_subtree_membership(hierarchy)
        sizes, evidence_counts = membership.sum(axis=1), membership @ terms.has_evidence
        self._is_mostly_described = 2 * evidence_counts >= sizes
        # Photos without any evidence joined by their look, and do not count against a name unless they are most.
        self._sizes = np.maximum(evidence_counts, np.maximum(sizes / 2, 1))
        averaging = csr_array(membership / self._sizes[:, None], dtype=np.float32)
        self.mean_scores = averaging @ terms.scores  # (cluster_count, term_count).
        self._mean_saliences = averaging @ terms.saliences
        self._tag_frequencies = averaging @ terms.tag_presence
        _, self._is_batch = terms.diversity.rate_groups(membership)
        # Among the tags of one photographer's batch, the name is the one that others use too.
        self._tag_merits = terms.tag_strengths * terms.diversity.rate_groups(csr_array(terms.tag_presence.T))[0]
        self.weights = self._compute_weights(np.flatnonzero(hierarchy.parents < 0))  # (term_count,).
        self.root = TopicNode()
        self.nodes: list[TopicNode] = []
        for cluster, parent in enumerate(hierarchy.parents.tolist()):
            self.nodes.append(self._place_cluster(cluster, self.nodes[parent] if parent >= 0 else None))
        self.nodes.append(self.root)

    def _compute_weights(self, root_clusters: NDArray[np.intp]) -> NDArray[np.float64]:
        """Weight competing terms, so that a library of travel photos is divided by place and one of flowers by kind."""
        terms, params = self._terms, self._params
        branches = np.array(terms.children[NO_CONCEPT], np.intp)
        is_true = self.mean_scores[root_clusters][:, branches].toarray() >= MIN_TRUE_SCORE
        is_country = terms.is_place[branches]
        is_true[:, is_country] = is_true[:, is_country].any(axis=1, keepdims=True)
        prevalences = self._sizes[root_clusters] @ is_true / max(self._sizes[root_clusters].sum(), 1)
        prevalences[terms.is_backdrop[branches]] = 0  # A backdrop is common without being the point.
        weights = np.ones(len(terms.counts))
        weights[branches] *= (prevalences + _PREVALENCE_OFFSET) ** params.prevalence_exponent
        return weights

    def _place_cluster(self, cluster: int, parent_node: TopicNode | None) -> TopicNode:
        """Return the topic of `cluster`. `parent_node` is that of its parent cluster, or None for a root cluster."""
        terms, scores = self._terms, _get_row(self.mean_scores, cluster)
        saliences = _get_row(self._mean_saliences, cluster)
        node = parent_node or self.root
        if node.term < NO_CONCEPT:
            return node.get_child(NO_CONCEPT - 1 - cluster, is_kind=False)
        while node.parent and scores.get(node.term, 0) < self._params.min_inherited_score:
            node = node.parent
        if node.parent:
            return self._descend_concepts(node, scores, saliences)

        node = self._descend_concepts(node, scores, saliences)
        tag_term, frequency = self._find_best_tag(cluster, MIN_TRUE_SCORE)
        if not frequency and not node.parent and not parent_node:
            if not self._is_mostly_described[cluster]:
                return node.get_child(NO_CONCEPT - 1 - cluster)
            tag_term, frequency = self._find_best_tag(cluster, 0)  # The photos without it will be moved out.
            if frequency and not terms.is_tag[tag_term]:
                path_scores = dict.fromkeys(terms.taxonomy.get_path(tag_term), 1.0)
                return self._descend_concepts(node, path_scores, path_scores)
        if not frequency or not terms.is_tag[tag_term] or (node.parent and not terms.is_keyword[tag_term]):
            return node
        if node.parent and (not terms.is_word[tag_term] or (self._is_batch[cluster] and terms.is_lowercase[tag_term])):
            return node
        if node.parent and self._is_contained(node.term, tag_term) and self._is_tagged_with(cluster, node.term):
            return node  # "herd" is no kind of elephant if the same photos have both tags.
        while node.parent and terms.is_backdrop[node.term]:
            node = node.parent
        if not node.parent:
            return self._find_broader_tag(tag_term, scores).get_child(tag_term)
        # "blue" is no kind of people if most photos with that tag are elsewhere.
        return node.get_child(tag_term, is_kind=bool(2 * frequency * self._sizes[cluster] >= terms.counts[tag_term]))

    def _descend_concepts(self, node: TopicNode, scores: dict[int, float], saliences: dict[int, float]) -> TopicNode:
        """Follow the most salient child concept from `node` for as long as one has half of its parent's score.

        The model spreads a photo's probability over similar concepts, so a child is judged given its parent.
        """
        terms = self._terms
        concepts = [ancestor.term for ancestor in node.path if not terms.is_tag[ancestor.term]]
        if node.parent and not concepts:
            return node
        concept = concepts[-1] if concepts else NO_CONCEPT
        while children := [
            child
            for child in terms.children.get(concept, ())
            if scores.get(child, 0) >= MIN_TRUE_SCORE * scores.get(concept, 1)
        ]:
            concept = max(children, key=lambda child: saliences[child] * self.weights[child])
            if node.parent and terms.is_tag[node.term] and not self._is_contained(concept, node.term):
                break
            node = node.get_child(concept)
        return node

    def _find_best_tag(self, cluster: int, min_frequency: float) -> tuple[int, float]:
        """Return the term and frequency of the tag that best tells `cluster` from the library; 0 if there is none."""
        entries = slice(*self._tag_frequencies.indptr[cluster : cluster + 2])
        tags, frequencies = self._tag_frequencies.indices[entries], self._tag_frequencies.data[entries]
        counts = self._terms.tag_counts[tags]
        merits = self._tag_merits[tags] * frequencies * np.sqrt(frequencies / counts)
        merits *= (frequencies >= min_frequency - 1e-6) & (counts >= MIN_PHOTOS)
        if not merits.any():
            return NO_CONCEPT, 0
        best = np.lexsort((tags, self._terms.tag_concepts[tags] == NO_CONCEPT, -merits.round(5)))[0]
        return self._terms.get_tag_term(tags[best]), float(frequencies[best])

    def _find_broader_tag(self, term: int, scores: dict[int, float]) -> TopicNode:
        """Return the topic of a keyword that contains the tag `term` and as much again, or else the root."""
        terms = self._terms
        candidates = [
            other
            for other, score in scores.items()
            if score >= MIN_TRUE_SCORE and terms.is_tag[other] and terms.is_keyword[other]
            if terms.counts[other] >= 2 * terms.counts[term] and self._is_contained(term, other)
        ]
        return self.root.get_child(max(sorted(candidates), key=terms.counts.__getitem__)) if candidates else self.root

    def _is_tagged_with(self, cluster: int, concept: int) -> bool:
        frequencies = _get_row(self._tag_frequencies, cluster).items()
        return any(self._terms.tag_concepts[tag] == concept and value >= MIN_TRUE_SCORE for tag, value in frequencies)

    def _is_contained(self, term: int, broader_term: int) -> bool:
        shared_count = len(np.intersect1d(self._terms.get_rows(term), self._terms.get_rows(broader_term)))
        return bool(shared_count >= self._params.min_containment * self._terms.counts[term])


def _build_subtree_membership(hierarchy: CategoryHierarchy) -> csr_array:
    """Return the (cluster_count, photo_count) indicator matrix of the photos in and below each cluster."""
    parents, clusters = np.append(hierarchy.parents, -1), hierarchy.cluster_indices
    membership = build_membership(clusters, len(hierarchy.parents))
    while (clusters := parents[clusters]).max(initial=-1) >= 0:
        membership += build_membership(clusters, len(hierarchy.parents))
    return membership


def _get_row(matrix: csr_array, row: int) -> dict[int, float]:
    entries = slice(*matrix.indptr[row : row + 2])
    return dict(zip(matrix.indices[entries].tolist(), matrix.data[entries].tolist(), strict=True))
