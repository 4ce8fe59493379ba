import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer import Library, OrganizerError
from organizer.feedback import label_edits as edits
from organizer.model.feedback import Feedback
from tests.sample_library import (
    find_label_node,
    get_photo_path,
    get_photo_paths,
    get_placements,
    get_subtree_photos,
    write_photo,
)

DOGS = get_photo_paths("dog", [0, 1, 2])


def test_label_three_examples_predict_subject_and_report_count(library):
    before = library.tree()
    result = library.label("Our dog", DOGS)
    after = library.tree()
    assert get_subtree_photos(find_label_node(after, "Our dog")) == set(get_photo_paths("dog"))
    assert get_placements(after) == dict.fromkeys(DOGS, "Our dog")
    assert result.format_message(before, after) == "3 photos labelled “Our dog”; 21 more followed."
    assert library.details(after, DOGS[0]).why == "You put it in “Our dog”."
    assert library.details(after, get_photo_path("dog", 9)).why.startswith("It follows “Our dog”: it shares dog")


def test_label_placed_photo_reports_old_label_and_is_undoable(library):
    library.label("Our dog", DOGS)
    before = library.tree()
    message = library.label("Best", DOGS[:1]).format_message(before, library.tree())
    assert message.startswith("1 photo labelled “Best” (moved from “Our dog”)")
    assert library.undo().summary == "Undone: 1 photo labelled “Best”"
    assert library.tree().as_json() == before.as_json()
    library.redo()
    assert get_placements(library.tree())[DOGS[0]] == "Best"
    assert library.redo() is None


def test_reject_photo_is_excluded_until_placed_again(library):
    library.labels.create("Animals")
    library.labels.create("Our dog", "Animals")
    library.label("Our dog", DOGS)
    library.labels.reject("animals", [DOGS[0], get_photo_path("dog", 8)])
    assert not get_subtree_photos(find_label_node(library.tree(), "Animals")) & {DOGS[0], get_photo_path("dog", 8)}
    library.label("Our dog", DOGS[:1])
    assert DOGS[0] in get_subtree_photos(find_label_node(library.tree(), "Our dog"))


def test_adopt_topic_keeps_photos_until_newer_label_matches(library):
    topic = next(node for node in library.tree().walk() if get_subtree_photos(node) == set(get_photo_paths("dog")))
    library.labels.adopt(topic, [get_photo_path("city", 0)])
    tree = library.tree(1)
    assert get_subtree_photos(find_label_node(tree, topic.name)) >= {*get_photo_paths("dog"), get_photo_path("city", 0)}
    assert get_placements(tree) == {get_photo_path("city", 0): topic.name}
    library.label("Puppy", get_photo_paths("dog", [0, 2, 4]))
    assert len(get_subtree_photos(find_label_node(library.tree(), "Puppy"))) > 3


def test_adopt_with_outlier_predicts_no_similar_photos(library):
    dogs, city = (
        next(node for node in library.tree().walk() if get_subtree_photos(node) == set(get_photo_paths(subject)))
        for subject in ("dog", "city")
    )
    library.labels.adopt(city, [])
    library.labels.adopt(dogs, [get_photo_path("city", 0), get_photo_path("beach", 0)])
    tree = library.tree()
    assert get_subtree_photos(find_label_node(tree, dogs.name)) == {
        *get_photo_paths("dog"),
        get_photo_path("city", 0),
        get_photo_path("beach", 0),
    }
    assert get_subtree_photos(find_label_node(tree, city.name)) == set(get_photo_paths("city")) - {
        get_photo_path("city", 0)
    }


def test_rename_nest_merge_and_delete_update_tree(library):
    def list_label_paths():
        return [[node.name for node in path] for path in library.tree().trails() if path[-1].kind == "label"]

    library.label("Dog", DOGS)
    library.label("Sea", get_photo_paths("beach", [0]))
    library.label("Coast", get_photo_paths("beach", [1]))
    library.labels.rename("DOG", "Rex")
    library.labels.nest("Rex", "Sea")
    assert list_label_paths() == [["Sea"], ["Sea", "Rex"], ["Coast"]]
    library.labels.merge("Sea", "Coast")
    assert list_label_paths() == [["Coast"], ["Coast", "Rex"]]
    assert get_placements(library.tree())[get_photo_path("beach", 0)] == "Coast"
    library.labels.delete("Coast")
    assert list_label_paths() == [["Rex"]]
    library.labels.release(DOGS[:1])
    assert get_placements(library.tree()) == dict.fromkeys(DOGS[1:], "Rex")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda labels: labels.rename("Dog", " sea "), "already a label “Sea”"),
        (lambda labels: labels.nest("Dog", "Dog"), "inside itself"),
        (lambda labels: labels.merge("Dog", "dog"), "with itself"),
        (lambda labels: labels.delete("Cat"), "no label “Cat”"),
        (lambda labels: labels.create(" \n"), "cannot be empty"),
        (lambda labels: labels.create("x" * 201), "at most 200"),
        (lambda labels: labels.place("New", [DOGS[0], "nowhere.jpg"]), "nowhere.jpg is not a photo"),
    ],
)
def test_edit_invalid_argument_raises_and_changes_nothing(library, edit, message):
    library.labels.create("Dog")
    library.labels.create("Sea")
    with pytest.raises(OrganizerError, match=message):
        edit(library.labels)
    assert [label.name for label in library.labels.list_all()] == ["Dog", "Sea"]


def test_label_name_is_stored_verbatim_and_matched_normalized(library):
    library.label(" St. John  Pisa\n", DOGS[:1])
    library.label("st. john pisa", DOGS[1:])
    assert get_placements(library.tree()) == dict.fromkeys(DOGS, "St. John  Pisa")


def test_topic_name_equal_to_sibling_label_is_disambiguated(library):
    name = library.tree().folders[0].name
    library.labels.create(name.upper())
    library.labels.reject(name, library.tree().table.paths)
    names = [node.name.casefold() for node in library.tree().folders]
    assert name.casefold() in names
    assert len(set(names)) == len(names) > 1


def test_label_absolute_symlinked_or_unnormalized_paths_resolve(mutable_sample_library, tmp_path):
    write_photo(mutable_sample_library / "trip" / "cafe\u0301.jpg", ["city"])
    (tmp_path / "link").symlink_to(mutable_sample_library)
    library = Library(tmp_path / "link")
    library.label(
        "Mine", [tmp_path / "link" / DOGS[0], mutable_sample_library / DOGS[1], "./" + DOGS[2], "trip\\caf\u00e9.JPG"]
    )
    assert set(get_placements(library.tree())) == {*DOGS, "trip/cafe\u0301.jpg"}


def test_label_identical_copies_share_placement(mutable_sample_library):
    shutil.copy(mutable_sample_library / DOGS[0], mutable_sample_library / "copy.jpg")
    library = Library(mutable_sample_library)
    library.label("Our dog", DOGS[:1])
    assert set(get_placements(library.tree())) == {DOGS[0], "copy.jpg"}


def test_tree_labels_of_other_library_are_hidden(library, tmp_path):
    library.label("Our dog", DOGS)
    library.labels.create("Later")
    other = Library(write_photo(tmp_path / "other" / "a.jpg", ["dog"]).parent)
    assert [node.kind for node in other.tree().folders] == ["unsorted"]
    other.label("our DOG", ["a.jpg"])
    assert [node.name for node in other.tree().folders] == ["Our dog"]


def test_empty_label_follows_moved_library_and_stays_out_of_others(mutable_sample_library, tmp_path):
    with Library(mutable_sample_library) as library:
        library.labels.create("Empty")
        library.label("Pets", get_photo_paths("dog", [0]))
    moved_directory = mutable_sample_library.rename(tmp_path / "moved")
    write_photo(tmp_path / "other" / "a.jpg")
    assert [node.name for node in Library(tmp_path / "other").tree().folders if node.kind == "label"] == []
    assert find_label_node(Library(moved_directory).tree(), "Empty")


def test_least_certain_returns_only_undecided_photos(library):
    library.label("Puppies", get_photo_paths("dog", [0, 2, 4]))
    uncertain_paths = library.least_certain("Puppies", 5).paths
    assert len(uncertain_paths) == 5
    assert set(uncertain_paths) <= set(get_photo_paths("dog")) - set(get_photo_paths("dog", [0, 2, 4]))


NAMES = st.sampled_from("abcd")
PHOTOS = st.sets(st.integers(0, 5), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(["place", "reject", "nest", "merge", "adopt"]), NAMES, NAMES, PHOTOS)))
def test_label_edits_any_sequence_preserves_invariants(steps):
    feedback, expected = Feedback(), set()
    for operation, name, other_name, photos in steps:
        feedback, label = edits.ensure_label(feedback, name, "")
        feedback, other = edits.ensure_label(feedback, other_name, "")
        if operation == "place":
            feedback, expected = edits.place_photos(feedback, dict.fromkeys(photos, label.id)), expected | photos
        elif operation == "reject":
            expected -= {
                photo for photo in photos if feedback.placements.get(photo) in edits.get_subtree_ids(feedback, label.id)
            }
            feedback = edits.reject_photos(feedback, label.id, photos)
        elif operation == "adopt":
            feedback = edits.adopt_photos(feedback, label.id, photos)
        elif operation == "merge" and label != other:
            feedback = edits.merge_labels(feedback, label, other)
        elif operation == "nest" and label.id not in edits.get_ancestor_ids(feedback, other.id):
            feedback = edits.nest_label(feedback, label, other.id)
        assert set(feedback.placements) == expected
        assert all(
            feedback.labels[edits.get_ancestor_ids(feedback, label)[-1]].parent is None for label in feedback.labels
        )
        for photo, label_id in [*feedback.placements.items(), *feedback.adopted.items()]:
            assert not any(
                (photo, outer_id) in feedback.rejections for outer_id in edits.get_ancestor_ids(feedback, label_id)
            )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"./{get_photo_path('dog', 0)},Beach", "under both “Dog” and “Beach”"),
        (",Beach", "gives no path"),
        ("x.jpg,Dog", "x.jpg"),
    ],
)
def test_place_from_invalid_table_places_nothing(library, tmp_path, row, message):
    rows = [
        "path,label",
        f"{get_photo_path('dog', 0)},Dog",
        f"{get_photo_path('dog', 0)},dog",
        f"{get_photo_path('dog', 1)},",
        row,
    ]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    with pytest.raises(OrganizerError, match=message):
        library.labels.place_from(tmp_path / "labels.csv")
    assert library.labels.list_all() == []
