from collections import Counter

import numpy as np
import pytest

from organizer.taxonomy.concepts import load_concepts
from organizer.taxonomy.graph import Taxonomy
from tests.taxonomy.topic_builders import build_evidence, build_photos, build_probabilities


def list_true_rows(evidence, term):
    return np.flatnonzero(evidence.score_term(term) >= 0.5).tolist()


def test_concepts_have_distinct_sibling_names_and_clean_terms():
    concepts = load_concepts()
    assert len(concepts) > 2000
    assert [key for key, count in Counter((c.parent, c.name) for c in concepts).items() if count > 1] == []
    assert [c.name for c in concepts if set(c.name + c.phrase) & set("?+~!*(),:;")] == []
    assert [term for c in concepts for term in c.terms if set(term) & set("+~!*():;")] == []
    assert all(concept.parent < index for index, concept in enumerate(concepts))


@pytest.mark.parametrize(
    ("term", "expected_path"),
    [
        ("Beagles", ["Animals", "Dogs", "Beagles"]),
        ("polarbear", ["Animals", "Bears", "Polar bears"]),
        ("wolves", ["Animals", "Wolves"]),
        ("KOLN", ["Europe", "Germany", "Cologne"]),
        ("papillon", None),
    ],
)
def test_find_senses_ignores_spelling(term, expected_path):
    taxonomy = Taxonomy()
    paths = [[taxonomy.concepts[c].name for c in taxonomy.get_path(s.concept)] for s in taxonomy.find_senses(term)]
    assert paths == [expected_path] if expected_path else len(paths) == 2


@pytest.mark.parametrize(
    ("word", "contexts", "branches"),
    [
        ("crane", ["heron", "scaffolding"], ["birds", "buildings"]),
        ("jaguar", ["tiger", "porsche"], ["big cats", "cars"]),
        ("turkey", ["goose", "istanbul"], ["birds", "Asia"]),
    ],
)
def test_ambiguous_tag_takes_sense_of_other_tags(word, contexts, branches):
    evidence, _ = build_evidence(build_photos([f"{word}, {context}" for context in contexts] * 3))
    scores = evidence.scores[:, [sense.concept for sense in evidence.taxonomy.find_senses(word)]]

    assert (scores.sum(axis=1) == 1).all()
    assert [list_true_rows(evidence, branch) for branch in branches] == [[0, 2, 4], [1, 3, 5]]


def test_ambiguous_tag_takes_sense_of_picture():
    evidence, _ = build_evidence(build_photos(["jaguar"] * 2), build_probabilities(["Leopards", "Convertibles"]))
    assert (list_true_rows(evidence, "Jaguars"), list_true_rows(evidence, "sports car")) == ([0], [1])


def test_town_that_is_also_a_word_needs_its_country():
    assert list_true_rows(build_evidence(build_photos(["nice, dog", "reading, dog", "italy"]))[0], "Europe") == [2]
    assert list_true_rows(build_evidence(build_photos(["nice, france", "nice", "dog"]))[0], "France") == [0, 1]


def test_town_of_gazetteer_lies_in_its_region():
    evidence, _ = build_evidence(build_photos(["lecce, italy", "lecce", "milan"]))
    assert list_true_rows(evidence, "Apulia") == [0, 1]


def test_score_term_synonym_matches_no_wider_concept():
    evidence, _ = build_evidence(build_photos(["steeple", "beagle"]))
    assert (list_true_rows(evidence, "churches"), list_true_rows(evidence, "altar")) == ([0], [])


def test_word_on_photos_from_many_regions_is_no_town():
    photos = build_photos(["spring, usa", "spring, tokyo", "spring, paris, france", "spring, chicago", "dog"] * 2)
    assert list_true_rows(build_evidence(photos)[0], "Texas") == []
    assert list_true_rows(build_evidence(build_photos(["spring, usa", "spring", "dog"]))[0], "Texas") == [0, 1]
