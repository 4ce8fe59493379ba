import json
import shutil

import pytest

from organizer import Cancelled, Library, OrganizerError
from organizer.jobs import Job
from organizer.model.tree_arrays import find_matching_node
from tests.sample_library import (
    SUBJECTS,
    find_label_node,
    get_photo_path,
    get_photo_paths,
    get_subtree_photos,
    write_photo,
    write_sample_library,
)


def find_subject_node(tree, subject):
    return next(node for node in tree.walk() if get_subtree_photos(node) == set(get_photo_paths(subject)))


def test_tree_tagged_subjects_get_named_nodes(library):
    tree = library.tree()
    assert [find_subject_node(tree, subject).name for subject in SUBJECTS] == ["Dogs", "Beaches", "Cities", "Flowers"]


@pytest.mark.parametrize(
    "options", [{}, {"method": "phtc-paper"}, {"method": "wic-ivtf", "clusters": 4}, {"pixels": "classic"}], ids=str
)
def test_tree_any_method_assigns_each_photo_once_and_keeps_placements(sample_library, options):
    with Library(sample_library, **options) as library:
        library.label("Mine", [get_photo_path("dog", 0), get_photo_path("city", 0)])
        tree = library.tree()
    assert sorted(photo for node in tree.walk() for photo in node.photos) == list(tree.table.paths)
    assert get_subtree_photos(find_label_node(tree, "Mine")) >= {get_photo_path("dog", 0), get_photo_path("city", 0)}
    assert set(json.loads(json.dumps(tree.as_json()))["folders"][0]) == {"name", "kind", "tags", "photos", "folders"}


def test_tree_after_vigilance_change_undo_or_restart_is_identical(library, sample_library, home):
    library.label("Surf", get_photo_paths("beach", [0, 2, 4]))
    expected_tree = library.tree(0.4).as_json()
    library.tree(1)
    assert library.tree(0.4).as_json() == expected_tree
    library.label("Roses", get_photo_paths("flower", [0, 2]))
    assert library.tree(0.4).as_json() != expected_tree
    library.undo()
    assert library.tree(0.4).as_json() == expected_tree
    shutil.rmtree(home / "cache")
    assert Library(sample_library).tree(0.4).as_json() == expected_tree


def test_topic_id_after_label_edit_and_scan_is_unchanged(mutable_sample_library):
    library = Library(mutable_sample_library)
    previous_node = find_subject_node(library.tree(), "city")
    library.label("Dogs", get_photo_paths("dog", [0, 1, 2]))
    write_photo(mutable_sample_library / "0.jpg", ["flower", "rose"])
    library.scan()
    assert find_subject_node(library.tree(), "city").id == previous_node.id


def test_matching_node_of_adopted_topic_is_its_label(library):
    topic = find_subject_node(library.tree(), "city")
    library.labels.adopt(topic, name="Town")
    assert find_matching_node(topic, library.tree()).name == "Town"


def test_tree_with_subset_contains_only_that_subset(library):
    tree = library.tree(among=library.search("dog"))
    assert {photo for node in tree.folders for photo in get_subtree_photos(node)} == set(get_photo_paths("dog"))


def test_tree_without_vigilance_argument_uses_stored_setting(library, sample_library):
    auto_vigilance = library.tree().vigilance
    library.remember(vigilance=0.9)
    reopened_library = Library(sample_library)
    vigilances = [reopened_library.tree(vigilance).vigilance for vigilance in (None, "auto", 0.1)]
    assert vigilances == [0.9, auto_vigilance, 0.1]
    assert Library(sample_library, pixels="classic").settings.pixels == "classic"
    assert Library(sample_library).settings.pixels == "off"


def test_adjustment_of_one_node_leaves_other_nodes_unchanged(library):
    def serialize_other_nodes(tree):
        return [find_subject_node(tree, subject).as_json() for subject in ("beach", "city", "flower")]

    def count_nodes(tree):
        return len(list(find_subject_node(tree, "dog").walk()))

    initial_tree = library.tree(1)
    library.topics.broader(initial_tree, find_subject_node(initial_tree, "dog"))
    broader_tree = library.tree(1)
    assert count_nodes(broader_tree) < count_nodes(initial_tree)
    assert serialize_other_nodes(broader_tree) == serialize_other_nodes(initial_tree)
    assert library.topics.is_adjusted(broader_tree, find_subject_node(broader_tree, "dog"))
    assert not library.topics.is_adjusted(broader_tree, find_subject_node(broader_tree, "city"))
    library.topics.finer(broader_tree, find_subject_node(broader_tree, "dog"))
    assert library.tree(1).as_json() == initial_tree.as_json()

    coarse_tree = library.tree(0)
    library.topics.finer(coarse_tree, find_subject_node(coarse_tree, "dog"))
    finer_tree = library.tree(0)
    assert count_nodes(finer_tree) > count_nodes(coarse_tree)
    library.topics.reset(finer_tree, find_subject_node(finer_tree, "dog"))
    assert library.tree(0).as_json() == coarse_tree.as_json()


def test_finer_on_indivisible_node_raises_and_stores_nothing(tmp_path):
    for index in range(12):
        write_photo(tmp_path / f"{index}.jpg", ["apple" if index % 2 else "boat"])
    library = Library(tmp_path)
    tree = library.tree()
    with pytest.raises(OrganizerError, match="cannot be made finer"):
        library.topics.finer(tree, tree.folders[0])
    assert library.get_undo_state().undo is None


def test_split_with_identical_tags_partitions_by_pixels(mutable_sample_library, home):
    for index in range(20):
        write_photo(mutable_sample_library / f"a{index}.jpg", ["apple"], color="red" if index % 2 else "silver")
    library = Library(mutable_sample_library)

    def find_apple_node():
        tree = library.tree()
        return tree, next(node for node in tree.walk() if node.name == "Apples")

    library.topics.split(*find_apple_node(), 2)
    expected = [sorted(f"a{index}.jpg" for index in range(offset, 20, 2)) for offset in (0, 1)]
    assert sorted(sorted(part.photos) for part in find_apple_node()[1].folders) == expected
    shutil.rmtree(home / "cache")
    library = Library(mutable_sample_library)
    assert sorted(sorted(part.photos) for part in find_apple_node()[1].folders) == expected


def test_tree_large_label_gets_subtopics(tmp_path):
    library = Library(write_sample_library(tmp_path, photos_per_subject=40))
    library.label("Outdoors", get_photo_paths("beach", range(40)) + get_photo_paths("flower", range(40)))
    label = find_label_node(library.tree(), "Outdoors")
    assert {node.kind for node in label.folders} == {"topic"}
    assert set(get_photo_paths("beach", range(40))) in [get_subtree_photos(node) for node in label.walk()]


def test_tree_untagged_photos_are_grouped_by_event(tmp_path):
    for index in range(10):
        write_photo(tmp_path / f"{index}.jpg", taken=f"2021-{'05' if index < 5 else '09'}-14T10:0{index}:00")
    write_photo(tmp_path / "undated.jpg")
    library = Library(tmp_path)
    tree = library.tree()
    assert [(node.name, node.count) for node in tree.folders] == [
        ("14 May 2021", 5),
        ("14 September 2021", 5),
        ("Unsorted", 1),
    ]
    assert library.details(tree, "0.jpg").why == "It has no usable tags, so it is arranged by date."


@pytest.mark.parametrize("photo_count", [0, 1, 2])
def test_tree_tiny_library_contains_all_photos(tmp_path, photo_count):
    for index in range(photo_count):
        write_photo(tmp_path / f"{index}.jpg", ["dog"])
    library = Library(tmp_path)
    library.labels.create("Empty")
    assert sum(node.count for node in library.tree().folders) == photo_count
    assert len(library.search("dog")) == photo_count


@pytest.mark.parametrize("vigilance", [-0.1, 1.5, float("nan"), "fine"])
def test_tree_invalid_vigilance_raises(library, vigilance):
    with pytest.raises(OrganizerError, match="from 0 to 1"):
        library.tree(vigilance)


def test_tree_cancelled_job_raises(library):
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        library.tree(job=job)


def test_preview_tree_is_unsorted_at_first_and_cached_after_close(mutable_sample_library):
    with Library(mutable_sample_library, background=True) as background_library:
        assert [node.kind for node in background_library.load_preview_tree().folders] == ["unsorted"]
        background_library.scan()
        assert background_library.refresh()
        assert not background_library.refresh()
        tree = background_library.tree().as_json()
        assert not background_library.is_tree_outdated()
    assert Library(mutable_sample_library, background=True).load_preview_tree().as_json() == tree
    assert Library(mutable_sample_library).tree().as_json() == tree
    Library(mutable_sample_library).labels.create("From a script")
    assert background_library.is_tree_outdated()
