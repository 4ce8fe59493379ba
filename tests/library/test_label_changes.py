import pytest

from organizer import Library
from organizer.library.label_changes import summarize_changes
from tests.sample_library import get_photo_paths, write_photo

DOGS, CITIES = get_photo_paths("dog"), get_photo_paths("city")
DOG_TAGS = ["dog", "pet", "puppy", "basket"]


def list_changes(library):
    library.tree()
    return {change.summary: change.photos.paths for change in library.get_label_changes()}


def replace_tags(library, path, tags):
    for line in library.details(library.tree(), path).tags:
        library.tags.hide([path], line.tag)
    for tag in tags:
        library.tags.add([path], tag)


@pytest.fixture
def labeled_library(mutable_sample_library):
    with Library(mutable_sample_library) as library:
        library.label("Rex", DOGS[:3])
        library.label("Town", CITIES[:3])
        assert not list_changes(library)
        yield library


def test_label_edits_in_any_process_are_not_changes(labeled_library):
    Library(labeled_library.folder).labels.delete("Town")
    assert not list_changes(labeled_library)
    labeled_library.undo()
    assert not list_changes(labeled_library)


def test_tag_edits_accumulate_until_dismissed(labeled_library):
    replace_tags(labeled_library, DOGS[9], [])
    assert list_changes(labeled_library) == {"1 photo left “Rex”": [DOGS[9]]}
    replace_tags(labeled_library, CITIES[9], DOG_TAGS)
    assert list_changes(labeled_library) == {
        "1 photo left “Rex”": [DOGS[9]],
        "1 photo moved from “Town” to “Rex”": [CITIES[9]],
    }
    assert summarize_changes(labeled_library.get_label_changes()) == "2 photos changed label."
    labeled_library.dismiss_label_changes()
    assert not list_changes(labeled_library)


def test_photos_added_between_runs_are_reported_and_moved_files_are_not(labeled_library):
    directory = labeled_library.folder
    labeled_library.close()
    write_photo(directory / "new.jpg", DOG_TAGS)
    write_photo(directory / "unrelated.jpg", ["beach", "sea", "surf"])
    (directory / "2019").rename(directory / "moved")
    for _ in range(2):
        with Library(directory) as library:
            assert list_changes(library) == {"1 new photo joined “Rex”": ["new.jpg"]}
