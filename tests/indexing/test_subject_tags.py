from datetime import datetime, timedelta

import numpy as np
import pytest

from organizer.indexing.occasions import find_occasions
from organizer.indexing.subject_tags import select_subject_tags
from organizer.model.feedback import TagRules
from organizer.model.photos import Photo, PhotoTable
from organizer.tags.matrix import build_tag_table
from tests.cluster.labels.datasets import generate_embeddings

MIXED_SUBJECTS = [index % 8 for index in range(40)]


def create_photos(directory, subjects, first_day=None, hours_apart=1, get_keywords=lambda _: ()):
    """Return (photo, subject index) pairs."""
    start = first_day and datetime.fromisoformat(first_day)
    return [
        (
            Photo(
                f"{directory}/{index:03}.jpg".lstrip("/"),
                0,
                tuple(get_keywords(index)),
                taken=start and (start + timedelta(hours=hours_apart * index)).isoformat(),
            ),
            subject,
        )
        for index, subject in enumerate(subjects)
    ]


def count_subject_tags(pairs, *, has_model, rules=TagRules()):  # noqa: B008
    """Map each subject tag to its photo count."""
    pairs = sorted(pairs)
    photos = [photo._replace(fingerprint=hash((row, 1))) for row, (photo, _) in enumerate(pairs)]
    table = PhotoTable.from_photos(photos)
    embeddings = generate_embeddings(np.array([subject for _, subject in pairs]), noise=0.9) if has_model else None
    tags = select_subject_tags(table, build_tag_table(photos, rules), embeddings, find_occasions(table, rules), rules)
    counts = np.bincount(tags.matrix.indices, minlength=len(tags.names))
    return {name: count for name, count in zip(tags.names, counts.tolist(), strict=True) if count}


@pytest.fixture
def stream():
    return create_photos("Handy-Fotos", MIXED_SUBJECTS * 3, "2023-01-01", hours_apart=30)


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("word", ["Urlaub", "Family", "假期"])
def test_select_subject_tags_event_wide_keyword_is_dropped_but_photo_keyword_stays(stream, word, has_model):
    def get_keywords(index):
        return [word, *["Bello"] * (index % 8 == 0)]

    trips = [
        *create_photos("2019 Ostsee", MIXED_SUBJECTS, "2019-07-01", get_keywords=get_keywords),
        *create_photos("", MIXED_SUBJECTS, "2020-07-01", get_keywords=get_keywords),
    ]
    assert count_subject_tags(stream + trips, has_model=has_model) == {"Bello": 10}
    assert word in count_subject_tags(stream + trips, has_model=has_model, rules=TagRules(kept=frozenset([word])))


def test_select_subject_tags_event_wide_keyword_with_similar_pixels_stays(stream):
    shoots = [
        pair
        for year in (2019, 2020)
        for pair in create_photos(str(year), [0] * 10, f"{year}-07-01", get_keywords=lambda _: ["Bello"])
    ]
    assert count_subject_tags(stream + shoots, has_model=True) == {"Bello": 20}


def test_select_subject_tags_keyword_of_one_event_with_three_subjects_is_dropped(stream):
    event = create_photos("2019", [0, 1, 2] * 8, "2019-04-01", get_keywords=lambda _: ["Ostern"])
    assert count_subject_tags(stream + event, has_model=True) == {}


def test_select_subject_tags_without_model_keeps_known_subject_and_tags_that_recur_together(stream):
    keywords_by_year = {2017: ["kingfisher"], 2018: ["Zorbing", "Kugel"], 2019: ["Zorbing", "Kugel"], 2020: ["Oma"]}
    shoots = [
        pair
        for year, keywords in keywords_by_year.items()
        for pair in create_photos(str(year), [0] * 10, f"{year}-07-01", get_keywords=lambda _, words=keywords: words)
    ]
    assert count_subject_tags(stream + shoots, has_model=False) == {"kingfisher": 10, "Zorbing": 20, "Kugel": 20}


def test_select_subject_tags_directory_with_similar_pixels_gives_its_whole_name(stream):
    directories = create_photos("Unsere Vierbeiner", [0] * 20) + create_photos("Alte Abzüge", MIXED_SUBJECTS)
    assert count_subject_tags(stream + directories, has_model=True) == {"Unsere Vierbeiner": 20}
    rules = TagRules(ignored=frozenset(["unsere vierbeiner"]))
    assert count_subject_tags(stream + directories, has_model=True, rules=rules) == {}


def test_select_subject_tags_without_model_trusts_subject_name_except_for_storage():
    photos = [
        *create_photos("cats", [0] * 10),
        *create_photos("Phone", MIXED_SUBJECTS * 3, "2023-01-01", hours_apart=30),
        *create_photos("other", [0] * 3, get_keywords=lambda _: ["cat"]),
    ]
    assert count_subject_tags(photos, has_model=False) == {"cat": 13}
