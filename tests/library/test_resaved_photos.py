"""A re-saved photo keeps its label, and a different photo that takes its name does not inherit it."""

import shutil

import pytest
from PIL import Image

from organizer import Library
from organizer.scanning import identity_recorder
from tests.sample_library import get_placements, write_photo

TAKEN = "2019-07-14T18:02:11"


@pytest.fixture
def root_directory(tmp_path):
    return tmp_path / "parent" / "photos"


def label_photos(root_directory, *paths):
    with Library(root_directory) as library:
        library.label("Grandmother", paths)


def read_placements(root_directory):
    with Library(root_directory) as library:
        return get_placements(library.tree())


@pytest.mark.parametrize(
    ("taken", "event"), [(None, "none"), (None, "cache_deleted"), (None, "renamed"), (TAKEN, "parent_opened")]
)
def test_scan_resaved_photo_keeps_label_and_replacement_does_not(root_directory, home, taken, event):
    for name in ("resaved.jpg", "replaced.jpg"):
        write_photo(root_directory / name, taken=taken)
    label_photos(root_directory, "resaved.jpg", "replaced.jpg")
    write_photo(root_directory / "resaved.jpg", taken=taken, quality=40)
    write_photo(root_directory / "replaced.jpg", taken=taken, pixel_seed="another subject")
    expected_path = "resaved.jpg"
    if event == "cache_deleted":
        shutil.rmtree(home / "cache")
    elif event == "renamed":
        root_directory = root_directory.rename(root_directory.with_name("renamed"))
    elif event == "parent_opened":
        root_directory, expected_path = root_directory.parent, "photos/resaved.jpg"
    assert read_placements(root_directory) == {expected_path: "Grandmother"}


def test_scan_renumbered_photos_label_follows_content(root_directory):
    first_path, second_path = (write_photo(root_directory / name, taken=TAKEN) for name in ("1.jpg", "2.jpg"))
    label_photos(root_directory, "1.jpg")
    first_path.rename(root_directory / "0.jpg")
    second_path.rename(first_path)
    assert read_placements(root_directory) == {"0.jpg": "Grandmother"}


def test_scan_resaved_takeout_album_copy_keeps_label(root_directory):
    year_path, album_path = "Photos from 2019/a.jpg", "Lake/a.jpg"
    for path in (year_path, album_path):
        write_photo(root_directory / path)
    label_photos(root_directory, album_path)
    assert read_placements(root_directory) == {year_path: "Grandmother"}
    write_photo(root_directory / album_path, quality=40)
    assert read_placements(root_directory) == dict.fromkeys((year_path, album_path), "Grandmother")


def test_close_after_large_edit_records_remaining_signatures(root_directory, monkeypatch):
    monkeypatch.setattr(identity_recorder, "MAX_SYNCHRONOUS_COUNT", 1)
    monkeypatch.setattr(identity_recorder, "CLOSE_TIMEOUT_SECONDS", 60)
    paths = [write_photo(root_directory / f"{index}.jpg") for index in range(3)]
    label_photos(root_directory, *paths)
    for path in paths:
        with Image.open(path) as image:
            image.crop((4, 3, 60, 45)).save(path)  # Another pixel count, so only a signature can match.
    assert len(read_placements(root_directory)) == 3


def test_close_background_library_records_signatures(root_directory, monkeypatch):
    monkeypatch.setattr(identity_recorder, "CLOSE_TIMEOUT_SECONDS", 60)
    path = write_photo(root_directory / "a.jpg")
    Library(root_directory).scan()
    with Library(root_directory, background=True) as library:
        library.label("Grandmother", ["a.jpg"])
    with Image.open(path) as image:
        image.resize((48, 36)).save(path)
    assert read_placements(root_directory) == {"a.jpg": "Grandmother"}
