"""The evidence that each photo lies beneath each concept, from its tags and from its pixels."""

from operator import ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.tags.matrix import TagTable
from organizer.taxonomy.concepts import NO_CONCEPT
from organizer.taxonomy.graph import Sense, Taxonomy
from organizer.taxonomy.params import MIN_TRUE_SCORE

_PICTURE_GAIN = 3  # Probabilities sum to 1 although a photo shows several things, so they understate each of them.
_MIN_CONTEXT = 0.15  # The least support at which an ambiguous tag takes a sense.
_DEPTH_BONUS = 0.1  # Per supported ancestor, so that the sense with the closest support wins.
_REGION_DEPTH = 3  # Continent, country, region.
_MIN_PICTURE_AGREEMENT = 0.1  # The least mean picture score at which a tag keeps a sense that pixels can show.


class ConceptEvidence(NamedTuple):
    taxonomy: Taxonomy
    scores: csr_array  # (photo_count, concept_count), in [0, 1]. A concept scores at least as much as any descendant.
    tag_concepts: NDArray[np.int32]  # (tag_count,): the concept that the tag most often means, or `NO_CONCEPT`.

    def get_subject_scores(self) -> csr_array:
        """Return `scores` without the places, since two photos from one country need not show similar things."""
        return csr_array(self.scores[:, [not concept.is_place for concept in self.taxonomy.concepts]])

    def score_term(self, term: str) -> NDArray[np.float32]:
        """Return per photo the score of the concept that `term` names as a whole; all 0 if it names none."""
        concepts = self.taxonomy.find_named_concepts(term)
        return np.asarray(self.scores[:, concepts].toarray().max(axis=1, initial=0), np.float32)


def collect_evidence(taxonomy: Taxonomy, tags: TagTable, probabilities: csr_array | None = None) -> ConceptEvidence:
    """Combine `tags` with the picture model's `probabilities`, of shape (photo_count, built-in concept count)."""
    ancestors = taxonomy.build_ancestor_matrix()
    shape = tags.matrix.shape[0], len(taxonomy.concepts)
    picture_scores = csr_array(shape, dtype=np.float32)
    if probabilities is not None:
        picture_scores = (_PICTURE_GAIN * probabilities @ ancestors[: probabilities.shape[1]]).minimum(1)
    by_tag = tags.matrix.tocsc()
    strengths = np.where(by_tag.data < MIN_TRUE_SCORE, by_tag.data, 1)  # Only a part of a compound stays doubtful.
    entry_concepts = np.full(by_tag.nnz, NO_CONCEPT, np.int32)

    def compute_scores() -> csr_array:
        is_known = entry_concepts != NO_CONCEPT
        direct = csr_array((strengths[is_known], (by_tag.indices[is_known], entry_concepts[is_known])), shape=shape)
        return (direct @ ancestors).minimum(1).maximum(picture_scores)

    tag_concepts = np.full(len(tags.names), NO_CONCEPT, np.int32)
    ambiguous_tags = {}
    for tag, senses in enumerate(map(taxonomy.find_senses, tags.names)):
        entries = slice(*by_tag.indptr[tag : tag + 2])
        if len(senses) == 1 and not senses[0].needs_context:
            if not _is_contradicted(taxonomy, senses[0].concept, picture_scores, by_tag.indices[entries]):
                tag_concepts[tag] = entry_concepts[entries] = senses[0].concept
        elif senses:
            ambiguous_tags[tag] = senses, entries
    context = compute_scores()
    for tag, (senses, entries) in ambiguous_tags.items():
        entry_concepts[entries] = _choose_senses(taxonomy, senses, context[by_tag.indices[entries]])
        tag_concepts[tag] = np.bincount(entry_concepts[entries] + 1, minlength=1).argmax() - 1
    return ConceptEvidence(taxonomy, compute_scores(), tag_concepts)


def _is_contradicted(taxonomy: Taxonomy, concept: int, picture_scores: csr_array, rows: NDArray[np.int32]) -> bool:
    """Return whether the pixels of `rows` show nothing akin to `concept`, as when a dog is called Lily."""
    details = taxonomy.concepts[concept]
    if not picture_scores.nnz or not details.phrase or details.is_backdrop or details.is_place:
        return False
    scores = picture_scores[rows]
    picture_count = np.count_nonzero(np.diff(scores.indptr))
    return bool(
        scores.data[scores.indices == taxonomy.get_path(concept)[0]].sum() < _MIN_PICTURE_AGREEMENT * picture_count
    )


def _choose_senses(taxonomy: Taxonomy, senses: tuple[Sense, ...], context: csr_array) -> NDArray[np.int32]:
    """Return the concept that a tag means on each of its photos, whose other evidence is `context`, or `NO_CONCEPT`.

    A sense is supported by evidence for its ancestors: on the photo itself, and on the tag's other photos.
    Without support, a tag keeps its usual sense if it has exactly one.
    """
    supports = [np.full(context.shape[0], _MIN_CONTEXT)]
    for sense in senses:
        path = taxonomy.get_path(sense.concept)
        if taxonomy.concepts[sense.concept].is_place:
            if sense.needs_context and _is_mostly_elsewhere(taxonomy, path, context):
                path = path[2:]  # "spring" is the town in Texas only beside "Texas".
            elif len(path) > 2:
                path = path[1:]  # A town needs its country; the continent is too little.
        elif sense.needs_context:
            path = path[-2:]
        scores = context[:, path].toarray()
        own_support = scores.max(axis=1, initial=0) + _DEPTH_BONUS * scores.sum(axis=1)
        supports.append(own_support + own_support.sum() / max(len(own_support), 1))
    default_concepts = [sense.concept for sense in senses if not sense.needs_context]
    default = default_concepts[0] if len(default_concepts) == 1 else NO_CONCEPT
    concepts = np.array([default, *(sense.concept for sense in senses)], np.int32)
    return np.asarray(concepts[np.argmax(supports, axis=0)])


def _is_mostly_elsewhere(taxonomy: Taxonomy, path: list[int], context: csr_array) -> bool:
    """Return whether most of the located photos in `context` are in another country or region than that of `path`."""
    places = [concept for concept in np.unique(context.indices).tolist() if taxonomy.concepts[concept].is_place]
    is_true = context[:, places] >= MIN_TRUE_SCORE
    other_paths = [taxonomy.get_path(place)[:_REGION_DEPTH] for place in places]
    common_path = path[:-1][:_REGION_DEPTH]
    is_rival = [any(map(ne, common_path, other_path)) for other_path in other_paths]
    return bool(2 * np.count_nonzero(is_true[:, is_rival].sum(axis=1)) > np.count_nonzero(is_true.sum(axis=1)))
