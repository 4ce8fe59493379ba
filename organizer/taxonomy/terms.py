"""One matrix of everything that can name a topic: the taxonomy's concepts, then the tags that it does not know."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from organizer.cluster.sparse_ops import build_membership, get_entry_rows, replace_data
from organizer.cluster.types import MIN_PHOTOS
from organizer.tags.matrix import TagTable
from organizer.taxonomy.concepts import NO_CONCEPT
from organizer.taxonomy.evidence import ConceptEvidence
from organizer.taxonomy.graph import normalize_term
from organizer.taxonomy.params import MIN_TRUE_SCORE, PlacementParams
from organizer.taxonomy.tag_diversity import TagDiversity
from organizer.taxonomy.tag_names import name_tag_topic

_CODE_PATTERN = re.compile(r"[a-z]{1,2}|[a-z]+(19|20)\d\d")  # "ct" and "rome2010" are no kind or part of anything.
_MIN_KEYWORD_STRENGTH = 0.75  # The mean weight that tells a keyword from a word of a caption or a compound.


class TermTable:
    """A term index below `concept_count` is a concept; the others are tags. Arrays have shape (term_count,)."""

    def __init__(self, evidence: ConceptEvidence, tags: TagTable, params: PlacementParams) -> None:
        self.taxonomy, self.tags, self.tag_concepts = evidence.taxonomy, tags, evidence.tag_concepts
        concepts = self.taxonomy.concepts
        self.concept_count = len(concepts)
        self.tag_presence = replace_data(tags.matrix, tags.matrix.data > 0)
        self._presence_by_tag = self.tag_presence.tocsc()
        self.tag_counts = tag_counts = np.diff(self._presence_by_tag.indptr)
        self.tag_strengths = tags.matrix.sum(axis=0) / np.maximum(tag_counts, 1)
        self.tag_columns = np.flatnonzero((self.tag_concepts == NO_CONCEPT) & (tag_counts >= MIN_PHOTOS))

        # (photo_count, term_count). `truth` holds 1 where the term is true of the photo.
        self.scores = csr_array(hstack([evidence.scores, self.tag_presence[:, self.tag_columns]]))
        self.truth = (self.scores >= MIN_TRUE_SCORE).astype(np.float32)
        self._truth_by_term = self.truth.tocsc()
        self.counts = np.diff(self._truth_by_term.indptr)
        self.strengths = np.append(np.ones(self.concept_count), self.tag_strengths[self.tag_columns])
        self.is_tag = np.arange(len(self.counts)) >= self.concept_count
        names = list(map(self.get_name, range(len(self.counts))))
        self.is_lowercase = np.array(list(map(str.islower, names)), bool)
        self.is_word = self.is_tag & [not _CODE_PATTERN.fullmatch(name) for name in names]
        self.is_keyword = self.strengths >= _MIN_KEYWORD_STRENGTH
        padding = [False] * len(self.tag_columns)
        self.is_place = np.array([concept.is_place for concept in concepts] + padding)
        self.is_backdrop = np.array([concept.is_backdrop for concept in concepts] + padding)
        # The top-level ancestor of a concept.
        branches = [self.taxonomy.get_path(concept)[0] for concept in range(len(concepts))]
        self.branches = np.array(branches + [NO_CONCEPT] * len(padding))
        self.is_top_level = np.array([concept.parent == NO_CONCEPT for concept in concepts] + padding)

        # (photo_count, term_count): `scores`, less where the term is true only as a backdrop, as Plants is for a lawn.
        self.saliences = csr_array(self.scores - (1 - params.backdrop_weight) * self.scores * self._rate_backdrops())

        # Shape (photo_count,).
        self.has_tags = np.diff(tags.matrix.indptr) > 0
        self.has_evidence = self.has_tags | (np.diff(evidence.scores.indptr) > 0)
        self.keyword_counts = np.bincount(get_entry_rows(tags.matrix), tags.matrix.data == 1, len(self.has_evidence))

        self.diversity = TagDiversity(tags.matrix, self.keyword_counts, params)

        # The child concepts of each concept and of `NO_CONCEPT`. Countries stand in for their continents.
        self.children: dict[int, list[int]] = {NO_CONCEPT: []}
        for index, concept in enumerate(concepts):
            if self.counts[index] and not self.is_continent(index):
                self.children.setdefault(
                    NO_CONCEPT if self.is_continent(concept.parent) else concept.parent, []
                ).append(index)

    def _rate_backdrops(self) -> csr_array:
        """Return a (photo_count, term_count) matrix: 1 for a backdrop, and 0.5 if only backdrop children are true."""
        parents = np.full(len(self.counts), NO_CONCEPT)
        parents[: self.concept_count] = [concept.parent for concept in self.taxonomy.concepts]
        backdrop_counts, subject_counts = (
            self.truth @ build_membership(np.where(is_child, parents, NO_CONCEPT), len(parents)).T
            for is_child in (self.is_backdrop, ~self.is_backdrop)
        )
        is_backdrop = replace_data(self.scores, self.is_backdrop[self.scores.indices])
        return csr_array(is_backdrop.maximum(np.float32(0.5) * ((backdrop_counts > 0) > (subject_counts > 0))))

    def is_continent(self, concept: int) -> bool:
        return bool(concept != NO_CONCEPT and self.is_place[concept] and self.is_top_level[concept])

    def get_continent_name(self, term: int) -> str:
        """Return the name of the continent if `term` is a country, or else an empty string."""
        parent = self.taxonomy.concepts[term].parent if 0 <= term < self.concept_count else NO_CONCEPT
        return self.get_name(parent) if self.is_continent(parent) else ""

    def get_rows(self, term: int) -> NDArray[np.int32]:
        """Return the rows that `term` is true of."""
        return _get_column_rows(self._truth_by_term, term)

    def get_tag_term(self, tag: int) -> int:
        """Return the term of a tag column: the concept that it means, or else its own. It needs `MIN_PHOTOS` photos."""
        concept = int(self.tag_concepts[tag])
        return concept if concept != NO_CONCEPT else self.concept_count + int(self.tag_columns.searchsorted(tag))

    def get_name(self, term: int) -> str:
        if self.is_tag[term]:
            return self.tags.names[int(self.tag_columns[term - self.concept_count])]
        return self.taxonomy.concepts[term].name

    def choose_name(self, term: int, rows: NDArray[np.intp]) -> tuple[str, tuple[str, ...]]:
        """Return the name of the topic `term` that holds `rows`, and the user's tag that most often means it, if any.

        That tag is the name if it is on half of the tagged photos and the concept's own term is not.
        """
        name = self.get_name(term)
        if self.is_tag[term]:
            column = int(self.tag_columns[term - self.concept_count])
            return name_tag_topic(self.tags, column, self.tag_presence[rows[self.has_tags[rows]]])
        columns: list[int] = np.flatnonzero(self.tag_concepts == term).tolist()
        is_member = np.zeros(len(self.has_evidence), bool)
        is_member[rows] = True
        counts: dict[int | None, int] = {
            column: int(np.count_nonzero(is_member[_get_column_rows(self._presence_by_tag, column)]))
            for column in columns
        }
        if not any(counts.values()):
            return name, ()
        best = max(columns, key=counts.__getitem__)
        # Untagged photos do not count against the tag, unless they are the majority.
        min_count = max(int(self.has_tags[rows].sum()), len(rows) / 2) / 2
        if counts[best] >= min_count:
            own_columns = map(self.tags.find_column, (name, self.taxonomy.concepts[term].terms[0]))
            if all(counts.get(column, 0) < min_count for column in own_columns):
                name = self.tags.names[best]
                if name.islower() and self.is_place[term]:  # "newdelhi" is written "New Delhi".
                    spellings = (spelling.removesuffix("?") for spelling in self.taxonomy.concepts[term].terms)
                    name = next((text for text in spellings if normalize_term(text) == normalize_term(name)), name)
        return name, (self.tags.names[best],)


def _get_column_rows(matrix: csc_array, column: int) -> NDArray[np.int32]:
    return np.asarray(matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]])
