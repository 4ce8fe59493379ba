"""Settings follow their directory, and apply to a library that is opened above or below it."""

import shutil
from dataclasses import fields

import pytest

from organizer import Library
from organizer.model.settings import Settings
from tests.sample_library import write_photo


@pytest.fixture
def root_directory(tmp_path):
    directory = tmp_path / "parent" / "photos"
    for path in ("a.jpg", "2019/b.jpg", "2019/private/secret.jpg"):
        write_photo(directory / path)
    with Library(directory) as library:
        library.remember(excluded=("2019/private",), vigilance=0.25)
    return directory


def list_file_names(directory):
    with Library(directory) as library:
        return sorted(photo.path.rpartition("/")[2] for photo in library.photos())


def test_settings_stored_keys_are_unchanged():
    assert {field.metadata["key"] for field in fields(Settings)} >= {"vigilance", "pixels", "model_folder", "excluded"}


@pytest.mark.parametrize("is_copied", [False, True], ids=["renamed", "moved_to_another_drive"])
def test_settings_moved_library_are_kept(root_directory, tmp_path, is_copied):
    new_directory = tmp_path / "moved"
    if is_copied:
        shutil.copytree(root_directory, new_directory)
        shutil.rmtree(root_directory)
    else:
        root_directory.rename(new_directory)
    settings = Library(new_directory).settings
    assert (settings.vigilance, settings.excluded) == (0.25, ("2019/private",))


def test_exclusion_library_above_or_below_applies(root_directory):
    assert list_file_names(root_directory.parent) == ["a.jpg", "b.jpg"]
    assert list_file_names(root_directory / "2019") == ["b.jpg"]


def test_exclusion_parent_of_renamed_library_applies(root_directory):
    root_directory.rename(root_directory.with_name("renamed"))
    assert list_file_names(root_directory.parent) == ["a.jpg", "b.jpg"]


def test_exclusion_renamed_subdirectory_applies(root_directory):
    (root_directory / "2019/private").rename(root_directory / "confidential")
    assert list_file_names(root_directory) == ["a.jpg", "b.jpg"]


def test_exclusion_removed_in_parent_is_removed_in_library(root_directory):
    Library(root_directory.parent).remember(excluded=())
    assert list_file_names(root_directory) == ["a.jpg", "b.jpg", "secret.jpg"]


def test_settings_unrelated_library_are_defaults(root_directory, tmp_path):
    shutil.rmtree(root_directory)
    assert Library(write_photo(tmp_path / "other" / "c.jpg").parent).settings == Settings()
