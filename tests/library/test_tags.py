from organizer import Library
from organizer.library.details import USER_TAG_SOURCE
from tests.sample_library import get_photo_path, get_photo_paths


def collect_tags(tree):
    return {tag for node in tree.walk() for tag in (*node.tags, *node.name_tags)}


def test_ignore_tag_is_absent_from_tree_until_undo(library):
    before = library.tree()
    library.tags.ignore("Dogs")
    tree = library.tree()
    assert "dog" in collect_tags(before) - collect_tags(tree)
    assert not next(line for line in library.details(tree, get_photo_path("dog", 0)).tags if line.tag == "dog").counts
    library.undo()
    assert library.tree().as_json() == before.as_json()


def test_merge_chained_or_reversed_yields_one_tag(library):
    def get_merge_targets():
        return {use.spelling: use.counts_as for use in library.tags.uses() if use.spelling in ("rose", "tulip", "bulb")}

    library.tags.merge(["bulb"], "tulip")
    library.tags.merge(["tulip"], "rose")
    assert set(get_merge_targets().values()) == {"rose"}
    library.tags.merge(["rose"], "tulip")
    assert set(get_merge_targets().values()) == {"tulip"}
    library.tags.reset("rose", "bulb")
    assert len(set(get_merge_targets().values())) == 3


def test_add_and_hide_selected_photos_update_details_and_search(library, sample_library):
    photos = get_photo_paths("dog", [0, 1])
    library.tags.add(photos, "Rex")
    library.tags.hide(photos, "dog")
    library = Library(sample_library)
    details = library.details(library.tree(), photos[0])
    assert ("Rex", USER_TAG_SOURCE) in [line[:2] for line in details.tags]
    assert details.hidden == ["dog"]
    assert library.search("rex").paths == photos
    assert len(library.search("tag:dog")) == 22
    library.tags.add(photos, "dog")
    assert len(library.search("dog")) == 24


def test_complete_prefix_returns_most_frequent_first(library):
    assert library.tags.complete_prefix("C", limit=1) == ["city"]
    assert library.tags.complete_prefix("pup") == ["puppy"]
