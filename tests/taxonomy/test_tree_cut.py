from itertools import pairwise

import numpy as np
import pytest

from organizer.taxonomy.params import AUTO_VIGILANCE
from organizer.taxonomy.tree_cut import cut_topic_tree
from tests.cluster.datasets import find_limit_violations
from tests.taxonomy.topic_builders import build_photos, build_topics, map_rows_by_path

COUNTRIES = ["Italy", "France", "Spain", "Japan", "India"]
KEYWORDS = [
    "beagle",
    "pug",
    "beagle, snow",
    "owl",
    "heron",
    *COUNTRIES,
    *(f"club{letter}" for letter in "abcdefghijkl"),
]


@pytest.fixture(scope="module")
def topics():
    return build_topics(build_photos(KEYWORDS * 6))


def select_rows(*keywords):
    return np.flatnonzero(np.isin(KEYWORDS * 6, keywords)).astype(np.int32)


def test_broadest_tree_groups_countries_and_other_topics(topics):
    rows_by_path = map_rows_by_path(topics, 0)

    assert sum(" > " not in path for path in rows_by_path) == 13
    assert rows_by_path["Europe"] == set(select_rows("Italy", "France", "Spain"))
    assert len(rows_by_path["Other"]) == 18
    assert "Italy" in map_rows_by_path(topics)


def test_topic_that_is_no_kind_shows_only_beyond_auto(topics):
    assert "Animals > Dogs > Beagles > Snow" not in map_rows_by_path(topics)
    assert map_rows_by_path(topics, 1)["Animals > Dogs > Beagles > Snow"] == set(select_rows("beagle, snow"))


def test_finer_tree_keeps_subjects_of_broader_tree(topics):
    trees = [map_rows_by_path(topics, vigilance) for vigilance in np.linspace(0, 1, 11)]
    animals = [{path: rows for path, rows in tree.items() if path.startswith("Animals")} for tree in trees]
    for broader, finer in pairwise(animals):
        assert all(rows in finer.values() for rows in broader.values())
    assert len(animals[0]) < len(animals[3]) < len(animals[6]) < len(animals[10])


def test_nested_tree_omits_topics_that_hold_all_rows(topics):
    rows = select_rows("beagle", "pug", "beagle, snow")
    assert map_rows_by_path(topics, rows=rows, max_depth=1).keys() == {"Beagles", "Pugs"}
    assert map_rows_by_path(topics, 0, rows=rows, max_depth=1) == {}


def test_removed_rows_leave_other_topics_unchanged(topics):
    is_removed = np.isin(KEYWORDS * 6, ["Italy", "owl"])
    expected = {path: rows for path, rows in map_rows_by_path(topics).items() if "Dogs" in path or "club" in path}
    rows_by_path = map_rows_by_path(topics, is_removed=is_removed)

    assert expected.items() <= rows_by_path.items()
    assert rows_by_path["Animals > Herons"] == set(select_rows("heron"))
    assert "Italy" not in rows_by_path


@pytest.mark.parametrize("vigilance", [0, AUTO_VIGILANCE, 1])
def test_many_siblings_stay_within_limits(vigilance):
    keywords = [f"People|Person {first}{second}" for first in "abcdefgh" for second in "abcdefghij"] + ["dog"] * 40
    tree, _ = cut_topic_tree(build_topics(build_photos(keywords * 4)), vigilance)

    assert not find_limit_violations(tree)
    assert (tree.node_indices >= 0).all()
