import pytest

from organizer import Library
from organizer.views.filters import ViewFilter, count_by_directory, count_by_period, filter_tree
from organizer.views.sorting import list_photos, select_covers
from tests.sample_library import get_photo_path, get_photo_paths, get_subtree_photos, write_photo


@pytest.mark.parametrize(
    ("view_filter", "expected"),
    [
        (ViewFilter(directory="2020"), get_photo_paths("beach") + get_photo_paths("flower")),
        (ViewFilter(directory="20"), []),
        (ViewFilter(period="2019-05"), get_photo_paths("city")),
        (ViewFilter(period="2019", min_stars=3), [get_photo_path("dog", 5), get_photo_path("city", 5)]),
    ],
)
def test_filter_tree_any_filter_keeps_matches_and_empty_labels(library, view_filter, expected):
    library.labels.create("Later")
    tree = library.tree()
    filtered_tree = filter_tree(tree, view_filter.compute_mask(tree.table))
    assert sorted(list_photos(filtered_tree, None).paths) == sorted(expected)
    assert [node.name for node in filtered_tree.walk() if not node.count] == ["Later"]


def test_count_by_directory_and_period_sample_library_returns_totals(library):
    table = library.tree().table
    assert count_by_directory(table) == {"2019": 48, "2020": 48}
    month_counts = dict.fromkeys(["2019-03", "2019-05", "2020-04", "2020-06"], 24)
    assert count_by_period(table) == {"2019": 48, "2020": 48} | month_counts


def test_list_photos_each_order_sorts_by_its_key(tmp_path):
    write_photo(tmp_path / "b" / "img2.jpg", taken="2020-01-01T00:00:00")
    write_photo(tmp_path / "a" / "IMG10.jpg", taken="2019-01-01T00:00:00", stars=2)
    write_photo(tmp_path / "a" / "img3.jpg", stars=4)
    tree = Library(tmp_path).tree()
    assert list_photos(tree, None, "name").paths == ["b/img2.jpg", "a/img3.jpg", "a/IMG10.jpg"]
    assert list_photos(tree, None, "date").paths == ["a/IMG10.jpg", "b/img2.jpg", "a/img3.jpg"]
    assert list_photos(tree, None, "stars").paths == ["a/img3.jpg", "a/IMG10.jpg", "b/img2.jpg"]


def test_select_covers_rated_photo_is_first(library):
    tree = library.tree()
    dogs = next(node for node in tree.walk() if get_subtree_photos(node) == set(get_photo_paths("dog")))
    assert select_covers(tree, dogs, 4).paths[0] == get_photo_path("dog", 5)
