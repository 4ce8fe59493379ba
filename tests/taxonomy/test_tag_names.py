"""Names of the topics that tags unknown to the taxonomy call for."""

import pytest

from organizer.tags.matrix import build_tag_table
from organizer.taxonomy.tag_names import name_tag_topic
from tests.taxonomy.topic_builders import build_photos, build_topics, map_rows_by_path

OTHER_TOWNS = ["rome, italy", "milan, italy", "dog", "cat"] * 10


def count_photos_under_pisa(keyword_lists):
    rows_by_path = map_rows_by_path(build_topics(build_photos([*keyword_lists, *["pisa, italy"] * 20, *OTHER_TOWNS])))
    return {path.split("Pisa > ")[1]: len(rows) for path, rows in rows_by_path.items() if "Pisa > " in path}


def test_run_together_sight_gets_spaces_and_capitals():
    square = ["pisa, piazzadeimiracoli"] * 10 + ["pisa, piazzadeimiracoli, piazza, miracoli"] * 2
    assert count_photos_under_pisa(square) == {"Piazza dei Miracoli": 12}


@pytest.mark.parametrize(("compound_count", "expected"), [(2, "leaning tower"), (0, "leaning")])
def test_name_tag_topic_completes_fragment_only_to_true_compound(compound_count, expected):
    keywords = ["leaning, tower"] * 4 + ["leaningtower"] * 3 + ["leaning, myleaningtowers"] * compound_count
    tags = build_tag_table(build_photos(keywords))
    assert name_tag_topic(tags, tags.find_column("leaning"), tags.matrix > 0)[0] == expected


def test_tags_of_one_batch_name_no_subtopic():
    assert count_photos_under_pisa(["pisa, italy, hansphoto, grandtour, wanderlust, roadtrips"] * 20) == {}


def test_batch_keeps_capitalized_name():
    assert count_photos_under_pisa(["pisa, italy, Giulia, toscana, europe"] * 20) == {"Giulia": 20}


def test_abbreviation_and_tag_with_year_name_no_subtopic():
    assert count_photos_under_pisa(["pisa, pi"] * 10 + ["pisa, gita2010"] * 10 + ["pisa, lungarno"] * 10) == {
        "Lungarno": 10
    }
