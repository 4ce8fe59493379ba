"""Edits and transfers change only the labels that they concern."""

import shutil

import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from tests.sample_library import (
    find_label_node,
    get_photo_path,
    get_photo_paths,
    get_placements,
    get_subtree_photos,
    write_photo,
)


@pytest.fixture
def root_directory(tmp_path):
    for name in "abc":
        write_photo(tmp_path / "photos" / f"{name}.jpg")
    return tmp_path / "photos"


@pytest.fixture
def switch_computer(tmp_path, monkeypatch):
    return lambda name: monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / name))


def read_placements(library):
    library.scan()
    return get_placements(library.tree())


def get_parent_names(library):
    names = {label.id: label.name for label in library.labels.list_all()}
    return {label.name: names.get(label.parent) for label in library.labels.list_all()}


def import_table(library, text):
    (path := library.folder.parent / "labels.csv").write_text(text)
    return library.labels.place_from(path)


def test_place_from_same_name_under_two_parents_keeps_labels_apart(root_directory):
    library = Library(root_directory)
    for _ in range(2):
        import_table(library, "path,label,placed\na.jpg,Anna > Birthday,yes\nb.jpg,Ben > Birthday,yes\n")
        assert read_placements(library) == {"a.jpg": "Birthday", "b.jpg": "Birthday (Ben)"}
        assert get_parent_names(library) == {"Anna": None, "Ben": None, "Birthday": "Anna", "Birthday (Ben)": "Ben"}


def test_create_name_used_under_another_parent_is_refused(root_directory):
    library = Library(root_directory)
    import_table(library, "path,label,placed\na.jpg,Anna > Birthday,yes\nb.jpg,Ben,yes\n")
    with pytest.raises(OrganizerError, match="already a label “Birthday” outside “Ben”"):
        library.labels.create("Birthday", "Ben")


def test_load_feedback_name_used_under_another_parent_keeps_labels_apart(root_directory, tmp_path, switch_computer):
    import_table(library := Library(root_directory), "path,label,placed\nb.jpg,Ben > Birthday,yes\n")
    library.save_feedback(tmp_path / "feedback.json")
    switch_computer("second")
    import_table(library := Library(root_directory), "path,label,placed\na.jpg,Anna > Birthday,yes\n")
    library.load_feedback(tmp_path / "feedback.json")
    assert read_placements(library) == {"a.jpg": "Birthday", "b.jpg": "Birthday (Ben)"}


def test_place_identical_copies_reports_overridden_label(root_directory):
    shutil.copy(root_directory / "a.jpg", root_directory / "copy.jpg")
    library = Library(root_directory)
    summary = import_table(library, "path,label\na.jpg,Wedding\ncopy.jpg,To print\n").summary
    assert "a.jpg is under “To print” with copy.jpg, not “Wedding”" in summary
    assert "copy.jpg also left “To print”" in library.label("Wedding", ["a.jpg"]).summary


def test_merge_photo_rejected_from_source_stays_in_target(library):
    library.label("Beach", get_photo_paths("beach", range(3)))
    library.label("Dog", get_photo_paths("dog", range(3)))
    library.labels.reject("Beach", [get_photo_path("dog", 15), get_photo_path("city", 0)])
    members = get_subtree_photos(find_label_node(library.tree(), "Dog"))
    assert get_photo_path("dog", 15) in members
    library.labels.merge("Beach", "Dog")
    assert members <= get_subtree_photos(find_label_node(library.tree(), "Dog"))


def test_delete_label_used_in_another_library_keeps_its_placements(root_directory, tmp_path):
    library, other_library = Library(root_directory), Library(write_photo(tmp_path / "other" / "d.jpg").parent)
    other_library.label("Best", ["d.jpg"])
    library.label("Best", ["a.jpg"])
    assert "keeps 1 photo in other folders" in library.labels.delete("Best").summary
    assert find_label_node(library.tree(), "Best") is None
    assert read_placements(other_library) == {"d.jpg": "Best"}
    library.undo()
    assert read_placements(library) == {"a.jpg": "Best"}
    library.labels.delete("Best", everywhere=True)
    assert read_placements(other_library) == {}


def test_save_feedback_file_with_other_labels_is_backed_up(root_directory, tmp_path, switch_computer):
    path, library = tmp_path / "feedback.json", Library(root_directory)
    for name in ("a.jpg", "b.jpg"):
        library.label("Grandmother", [name])
        library.save_feedback(path)
    assert list(tmp_path.glob("*.json")) == [path]
    content = path.read_bytes()
    switch_computer("second")
    (library := Library(root_directory)).save_feedback(path)
    assert (tmp_path / "feedback (earlier 1).json").read_bytes() == content
    assert "feedback (earlier 1).json" in library.take_notices()[0]


@pytest.fixture
def restoring_library(root_directory, tmp_path, switch_computer):
    """Open a second computer's library, to which `copy_sidecar` adds a sidecar that places a photo under "Dog"."""
    library = Library(root_directory)
    library.label("Dog", ["a.jpg", "c.jpg"])
    library.export(ExportOptions("xmp"))
    for path in root_directory.glob("*.xmp"):
        path.rename(tmp_path / path.name)
    switch_computer("second")
    return Library(root_directory)


def copy_sidecar(library, photo_name):
    shutil.copy(library.folder.parent / f"{photo_name}.xmp", library.folder)
    library.scan()


def test_undo_label_with_restored_placement_reverts_only_the_edit(restoring_library):
    library = restoring_library
    library.label("Dog", ["b.jpg"])
    copy_sidecar(library, "a.jpg")
    library.undo()
    assert read_placements(library) == {"a.jpg": "Dog"}
    library.redo()
    assert read_placements(library) == {"a.jpg": "Dog", "b.jpg": "Dog"}


def test_redo_label_restored_since_undo_creates_no_duplicate(restoring_library):
    library = restoring_library
    library.label("Dog", ["b.jpg"])
    library.undo()
    copy_sidecar(library, "a.jpg")
    library.redo()
    assert [label.name for label in library.labels.list_all()] == ["Dog"]
    assert read_placements(library) == {"a.jpg": "Dog", "b.jpg": "Dog"}


def test_scan_sidecar_of_renamed_label_uses_new_name(restoring_library):
    copy_sidecar(library := restoring_library, "a.jpg")
    library.labels.rename("Dog", "Rex")
    copy_sidecar(library, "c.jpg")
    assert read_placements(library) == {"a.jpg": "Rex", "c.jpg": "Rex"}


def test_scan_sidecar_of_deleted_label_is_ignored_until_undo(restoring_library):
    copy_sidecar(library := restoring_library, "a.jpg")
    library.labels.delete("Dog")
    copy_sidecar(library, "c.jpg")
    assert library.labels.list_all() == []
    library.undo()
    assert read_placements(library) == {"a.jpg": "Dog", "c.jpg": "Dog"}


def test_scan_photo_with_only_tag_edits_restores_its_label(restoring_library):
    restoring_library.tags.add(["a.jpg"], "park")
    copy_sidecar(restoring_library, "a.jpg")
    assert read_placements(restoring_library) == {"a.jpg": "Dog"}


def adopt_beach_topic(library):
    topic = next(node for node in library.tree().folders if get_photo_path("beach", 0) in get_subtree_photos(node))
    library.labels.adopt(topic, name="Holiday")
    return get_subtree_photos(topic)


def test_csv_transfer_adopted_label_keeps_its_photos(library, tmp_path):
    expected_paths = adopt_beach_topic(library)
    library.export(ExportOptions("csv", tmp_path / "labels.csv"))
    library.undo()
    library.labels.place_from(tmp_path / "labels.csv")
    assert get_subtree_photos(find_label_node(library.tree(), "Holiday")) == expected_paths
    assert get_placements(library.tree()) == {}
