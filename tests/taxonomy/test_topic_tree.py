"""The topic tree of several kinds of collection, each generated from a known class per photo."""

from random import Random

import numpy as np
import pytest

from organizer.model.photos import Photo
from organizer.taxonomy.builder import build_taxonomy
from organizer.taxonomy.concepts import load_concepts
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.params import PlacementParams
from organizer.taxonomy.terms import TermTable
from tests.cluster.datasets import build_binary_tag_matrix, generate_embeddings
from tests.taxonomy.topic_builders import build_photos, build_probabilities, build_topics, map_rows_by_path


def compute_f_score(rows_by_path, name, classes, *class_names):
    """Return the F1 of the only node called `name` against the rows of `classes` that are in `class_names`."""
    [rows] = [rows for path, rows in rows_by_path.items() if path.split(" > ")[-1] == name]
    expected = {row for row, class_name in enumerate(classes) if class_name in class_names}
    return 2 * len(rows & expected) / (len(rows) + len(expected))


def test_tags_that_never_meet_get_general_parents():
    topics = build_topics(build_photos(["tiger", "heron", "owl", "beagle", "pug", "tram", "ferry"] * 10))

    assert map_rows_by_path(topics, 0).keys() == {"Animals", "Vehicles"}
    assert map_rows_by_path(topics, 0.3).keys() >= {"Animals > Dogs", "Animals > Birds"}
    assert "Animals > Dogs > Pugs" not in map_rows_by_path(topics, 0.3)
    assert map_rows_by_path(topics)["Animals > Dogs > Pugs"] == set(range(4, 70, 7))
    assert "Animals > Tigers" in map_rows_by_path(topics)


def test_synonyms_share_one_topic():
    topics = build_topics(build_photos(["airplane", "aeroplane", "plane", "pizza"] * 10))
    assert {path: len(rows) for path, rows in map_rows_by_path(topics).items()} == {"Airplanes": 30, "Pizzas": 10}


def test_captions_are_divided_by_nouns():
    rng = Random(0)
    templates = {
        ("cat", "dog"): ["A white {} laying on a blanket", "A fluffy {} lying asleep", "The white {} laying asleep"],
        ("sheep", "cow"): ["A {} grazing in a field", "A {} standing in the grass", "A {} grazing on grass in a field"],
        ("bus", "truck"): ["A red {} parked on a street", "A {} driving down a road", "A large {} parked by the road"],
    }
    samples = [(noun, rng.choice(texts)) for nouns, texts in templates.items() for noun in nouns for _ in range(40)]
    photos = [Photo("a.jpg", row, description=text.format(noun)) for row, (noun, text) in enumerate(samples)]
    rows_by_path, classes = map_rows_by_path(build_topics(photos)), [noun for noun, _ in samples]

    names = {"cat": "Cats", "dog": "Dogs", "sheep": "Sheep", "cow": "Cows", "bus": "Buses", "truck": "Trucks"}
    assert [compute_f_score(rows_by_path, name, classes, noun) for noun, name in names.items()] == [1] * 6


def test_few_keywords_backdrops_do_not_swallow_subjects():
    rng = Random(0)
    subjects = ["bear", "elk", "fox", "horse", "swan", "boat", "train", "castle", "tulip", "rose"]
    backdrops = ["water", "sky", "mountain", "tree", "grass", "clouds"]
    classes = subjects * 20 + [""] * 80
    keywords = [[subject, *dict.fromkeys(rng.choices(backdrops, [6, 5, 4, 2, 1, 1], k=3))] for subject in classes]
    rows_by_path = map_rows_by_path(build_topics(build_photos(map(", ".join, keywords))))

    assert compute_f_score(rows_by_path, "Animals", classes, *subjects[:5]) > 0.95
    assert compute_f_score(rows_by_path, "Boats", classes, "boat") > 0.95
    assert compute_f_score(rows_by_path, "Castles", classes, "castle") > 0.95
    assert compute_f_score(rows_by_path, "Flowers", classes, "tulip", "rose") > 0.95


def test_one_domain_is_divided_by_species_not_setting():
    rng = Random(0)
    classes = ["dandelion", "rose", "tulip", "daisy", "sunflower"] * 40
    settings = ["cemetery, grave, churchyard", "cemetery, tombstone", "garden, park", "macro, closeup, yellow"]
    rows_by_path = map_rows_by_path(build_topics(build_photos(f"{name}, {rng.choice(settings)}" for name in classes)))

    assert rows_by_path.keys() == {"Dandelions", "Roses", "Tulips", "Daisies", "Sunflowers"}
    assert compute_f_score(rows_by_path, "Dandelions", classes, "dandelion") == 1


@pytest.mark.parametrize("source", ["tags", "pixels"])
def test_long_tail_meets_under_common_parents(source):
    concepts = load_concepts()
    parent_names = {"Dogs", "Songbirds", "Flowers", "Desserts"}
    leaves = [c for c in concepts if c.phrase and c.parent >= 0 and concepts[c.parent].name in parent_names]
    leaves = [concept for concept in leaves if "?" not in concept.terms[0]]
    classes = [concepts[concept.parent].name for concept in leaves]
    if source == "tags":
        topics = build_topics(build_photos(concept.terms[0] for concept in leaves))
    else:  # The embeddings are noise, so the clusters mix all classes.
        embeddings = generate_embeddings(np.arange(len(leaves)) % 5)
        topics = build_topics(
            build_photos([""] * len(leaves)), build_probabilities([c.name for c in leaves]), embeddings
        )

    assert min(compute_f_score(map_rows_by_path(topics), name, classes, name) for name in parent_names) > 0.95


def test_places_nest_as_country_town_and_sight():
    keywords = ["pisa, leaning tower", "pisa, camposanto", "roma, colosseo", "italy, lecce", "kyoto", "osaka"]
    rows_by_path = map_rows_by_path(build_topics(build_photos(keywords * 10)))

    assert rows_by_path.keys() == {
        "Italy", "Italy > Pisa", "Italy > Pisa > Leaning Tower", "Italy > Pisa > Camposanto", "Italy > Colosseo",
        "Italy > Lecce", "Japan", "Japan > Kyoto", "Japan > Osaka",
    }  # fmt: skip


def test_unknown_tags_cluster_and_name_topics():
    keywords = ["eläin, koira", "eläin, kissa", "eläin, lintu", "Anna, beach", "Anna, pizza", "Anna", "kuoro, laulu"]
    rows_by_path = map_rows_by_path(build_topics(build_photos(keywords * 12)))

    assert rows_by_path["eläin > koira"] == set(range(0, 84, 7))
    assert {"eläin > kissa", "eläin > lintu", "kuoro"} <= rows_by_path.keys()
    assert set(range(5, 84, 7)) <= rows_by_path["Anna"]


def test_name_uses_word_of_user():
    rows_by_path = map_rows_by_path(build_topics(build_photos(["Hund", "Katze", "Blume"] * 10)))
    assert rows_by_path.keys() == {"Animals", "Animals > Hund", "Animals > Katze", "Blume"}


@pytest.mark.parametrize(("tagged_count", "expected"), [(8, "Hund"), (4, "Dogs")])
def test_choose_name_ignores_untagged_photos_up_to_half(tagged_count, expected):
    tags = build_binary_tag_matrix([["Hund"]] * tagged_count + [[]] * (20 - tagged_count))
    terms = TermTable(collect_evidence(build_taxonomy(tags), tags), tags, PlacementParams())
    assert terms.choose_name(terms.get_tag_term(0), np.arange(20))[0] == expected


def test_keyword_paths_extend_and_overrule_taxonomy():
    keywords = ["Work|Horses", "Work|Acme Ltd", "People|Rose", "People|Tom", "tiger", "owl", "tulip"]
    rows_by_path = map_rows_by_path(build_topics(build_photos(keywords * 10)))

    assert rows_by_path.keys() == {
        "Work", "Work > Horses", "Work > Acme Ltd", "People", "People > Rose", "People > Tom",
        "Animals", "Animals > Tigers", "Animals > Owls", "Tulips",
    }  # fmt: skip


def test_pet_named_like_flower_stays_with_dogs():
    concepts = ["Beagles", "Beagles", "Pugs", "Tulips"] * 12
    embeddings = generate_embeddings(np.array([0, 0, 1, 2] * 12), noise=0.3)
    topics = build_topics(build_photos(["Lily", "", "", ""] * 12), build_probabilities(concepts), embeddings)
    rows_by_path = map_rows_by_path(topics)

    assert rows_by_path["Dogs"] == {row for row in range(48) if row % 4 < 3}
    assert rows_by_path["Tulips"] == set(range(3, 48, 4))


def test_cluster_without_evidence_is_numbered():
    embeddings = generate_embeddings(np.arange(60) % 2, noise=0.3)
    rows_by_path = map_rows_by_path(build_topics(build_photos([""] * 60), embeddings=embeddings))
    assert rows_by_path.keys() == {"Similar photos 1", "Similar photos 2"}


def test_chinese_caption_names_topic_with_whole_word():
    photos = [Photo("a.jpg", row, description=text) for row, text in enumerate(["动物园", "图书馆"] * 10)]
    assert "图书馆" in map_rows_by_path(build_topics(photos))


@pytest.mark.parametrize("keywords", [[], [""], ["dog", "dog"]])
def test_tiny_library_has_no_topics(keywords):
    assert map_rows_by_path(build_topics(build_photos(keywords))) == {}


def test_dominant_topic_is_replaced_by_its_kinds_and_a_remainder():
    rows_by_path = map_rows_by_path(build_topics(build_photos(["rose", "tulip", "orchid", "blossom"] * 10)))
    assert rows_by_path.keys() == {"Roses", "Tulips", "Orchids", "Other (Flowers)"}
    assert sum(map(len, rows_by_path.values())) == 40
