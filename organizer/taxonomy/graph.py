"""A library's taxonomy: the built-in concepts, extended by the user's keyword paths and by towns."""

from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from organizer.tags.normalization import list_singular_candidates, normalize_tag, strip_accents
from organizer.taxonomy.concepts import NO_CONCEPT, Concept, load_concepts

_OCCASION_BRANCHES = ("People", "Events")


class Sense(NamedTuple):
    """One meaning of a term."""

    concept: int
    needs_context: bool = False  # The term often means something that is no concept, as "orange" and "nice" do.


class Taxonomy:
    """A forest of concepts. The built-in ones keep their indices; added ones follow them."""

    def __init__(self) -> None:
        self.concepts = list(load_concepts())
        self._senses_by_key = dict(_index_built_in_terms())

    def find_senses(self, term: str) -> tuple[Sense, ...]:
        """Return the meanings of `term`, ignoring case, separators, accents and plural endings."""
        key = normalize_term(term)
        senses = self._senses_by_key.get(key)
        return senses or next(filter(None, map(self._senses_by_key.get, list_singular_candidates(key))), ())

    def is_subject(self, term: str) -> bool:
        """Return whether `term` usually means something that a photo can show, not where, when or with whom it was."""
        branches = [self.concepts[self.get_path(s.concept)[0]] for s in self.find_senses(term) if not s.needs_context]
        return any(not branch.is_place and branch.name not in _OCCASION_BRANCHES for branch in branches)

    def find_named_concepts(self, term: str) -> list[int]:
        """Return the concepts whose own name is `term`, in any language, not those that merely include it.

        "cathedral" is evidence of a church, but a church is no evidence of a cathedral.
        """
        variants = {normalize_term(term), *list_singular_candidates(normalize_term(term))}
        senses = self.find_senses(term)
        return [s.concept for s in senses if variants & set(map(normalize_term, self.concepts[s.concept].get_names()))]

    def get_path(self, concept: int) -> list[int]:
        """Return the ancestors of `concept`, outermost first, and then `concept`. `NO_CONCEPT` gives an empty list."""
        path = []
        while concept != NO_CONCEPT:
            path.append(concept)
            concept = self.concepts[concept].parent
        return path[::-1]

    def add_concept(self, concept: Concept) -> int:
        """Append `concept`, add it to the senses of its terms, and return its index."""
        self.concepts.append(concept)
        _index_terms(self._senses_by_key, len(self.concepts) - 1, concept.terms)
        return len(self.concepts) - 1

    def add_keyword_paths(self, paths: Iterable[Sequence[str]]) -> None:
        """Make each level of the user's `paths` a child of the level before it, and the only meaning of its term.

        A level that is the name of one concept takes that concept over, with everything beneath it.
        """
        concepts_by_level: dict[tuple[int, str], int] = {}
        user_concepts: set[int] = set()
        senses_by_key: dict[str, tuple[Sense, ...]] = {}
        for path in sorted(paths, key=lambda path: (-len(path), path)):  # The most detailed path places a concept.
            parent = NO_CONCEPT
            for length, name in enumerate(path, 1):
                level = parent, normalize_term(name)
                if level not in concepts_by_level:
                    concepts_by_level[level] = self._add_keyword(path[:length], parent, user_concepts)
                    user_concepts.add(concepts_by_level[level])
                    _index_terms(senses_by_key, concepts_by_level[level], [name])
                parent = concepts_by_level[level]
        self._senses_by_key |= senses_by_key

    def build_ancestor_matrix(self) -> csr_array:
        """Return a (concept_count, concept_count) matrix whose row has a 1 for the concept and for each ancestor."""
        paths = [self.get_path(concept) for concept in range(len(self.concepts))]
        indices, offsets = np.concatenate(paths).astype(np.int32), np.cumsum([0, *map(len, paths)], dtype=np.int32)
        return csr_array((np.ones(len(indices), np.float32), indices, offsets), shape=(len(paths), len(paths)))

    def _add_keyword(self, path: Sequence[str], parent: int, user_concepts: Container[int]) -> int:
        """Return the concept for the last level of `path`, under `parent`. `user_concepts` belong to other paths."""
        name = path[-1]
        # Rose in "People|Rose" is no flower: a concept is taken over only from the branch that the path names.
        branches = {self.get_path(sense.concept)[0] for level in path[:-1] for sense in self.find_senses(level)}
        candidates = [
            concept
            for concept in self.find_named_concepts(name)
            if (self.get_path(concept)[0] in branches if branches else Sense(concept) in self.find_senses(name))
            and (parent == NO_CONCEPT or concept not in user_concepts)
            and concept not in self.get_path(parent)
        ]
        if len(candidates) != 1:
            return self.add_concept(Concept(name, parent, (name,)))
        original = self.concepts[candidates[0]]
        self.concepts[candidates[0]] = original._replace(name=name, parent=original.parent if parent < 0 else parent)
        return candidates[0]


def normalize_term(term: str) -> str:
    return strip_accents(normalize_tag(term))


def _index_terms(senses_by_key: dict[str, tuple[Sense, ...]], concept: int, terms: Iterable[str]) -> None:
    for term in terms:
        senses = senses_by_key.get(key := normalize_term(term), ())
        if all(sense.concept != concept for sense in senses):
            senses_by_key[key] = (*senses, Sense(concept, term.endswith("?")))


@cache
def _index_built_in_terms() -> dict[str, tuple[Sense, ...]]:
    senses_by_key: dict[str, tuple[Sense, ...]] = {}
    for index, concept in enumerate(load_concepts()):
        _index_terms(senses_by_key, index, concept.terms + concept.translations)
    return senses_by_key
