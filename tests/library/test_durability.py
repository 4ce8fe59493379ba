"""Tests that labels survive changes to the photos, and loss or corruption of the cache and the catalog."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.library import list_recent_directories
from organizer.storage.database import CorruptStoreError
from organizer.storage.feature_store import FeatureStore
from tests.sample_library import (
    find_label_node,
    get_photo_path,
    get_photo_paths,
    get_placements,
    snapshot_directory,
    write_photo,
)

DOGS = get_photo_paths("dog", [0, 1, 2])


@pytest.fixture
def labeled_root(mutable_sample_library):
    Library(mutable_sample_library).label("Our dog", DOGS)
    return mutable_sample_library


def list_placed_paths(directory):
    return sorted(get_placements(Library(directory).tree()))


def test_placements_renamed_photo_and_directory_are_kept(labeled_root):
    (labeled_root / DOGS[0]).rename(labeled_root / "rex.jpeg")
    Library(labeled_root).labels.create("Still empty")
    moved = labeled_root.rename(labeled_root.with_name("Pictures"))
    assert list_placed_paths(moved) == [*DOGS[1:], "rex.jpeg"]
    assert find_label_node(Library(moved).tree(), "Still empty")


def test_placements_parent_or_subdirectory_as_root_are_kept(labeled_root):
    assert list_placed_paths(labeled_root.parent) == [f"photos/{path}" for path in DOGS]
    assert list_placed_paths(labeled_root / "2019") == [path.removeprefix("2019/") for path in DOGS]


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_placements_rewritten_metadata_are_kept(labeled_root):
    command = ["exiftool", "-q", "-overwrite_original", "-all=", "-XMP:Subject=rex", "-IPTC:Keywords=rex", *DOGS]
    subprocess.run(command, cwd=labeled_root, check=True)
    assert list_placed_paths(labeled_root) == DOGS


def test_placement_applies_to_retouched_photo_but_not_replacement(labeled_root):
    write_photo(labeled_root / DOGS[0], quality=40, taken="2019-03-01T12:00:00")
    write_photo(labeled_root / DOGS[1], pixel_seed="another card", taken="2024-01-01T09:00:00")
    assert list_placed_paths(labeled_root) == [DOGS[0], DOGS[2]]


def test_placements_temporarily_unmounted_drive_are_kept(labeled_root):
    unmounted = labeled_root.rename(labeled_root.with_name("away"))
    assert list_placed_paths(labeled_root) == DOGS
    labeled_root.mkdir()  # An empty mount point.
    assert list_placed_paths(labeled_root) == DOGS
    labeled_root.rmdir()
    assert list_placed_paths(unmounted.rename(labeled_root)) == DOGS


def test_cache_all_files_corrupt_is_rebuilt(labeled_root, home):
    library = Library(labeled_root, pixels="classic")
    expected = library.tree().as_json(), library.search("dog").paths
    for file in (home / "cache").rglob("*"):
        if file.is_file():
            file.write_bytes(b"\xff" * file.stat().st_size)
    library = Library(labeled_root, pixels="classic")
    assert (library.tree().as_json(), library.search("dog").paths) == expected


def test_cache_deleted_while_open_is_rebuilt(labeled_root, home):
    library = Library(labeled_root)
    expected = library.tree().as_json()
    shutil.rmtree(home / "cache")
    assert library.tree().as_json() == expected
    assert len(library.search("dog")) == 24


@pytest.mark.parametrize("content", [b"not a database" * 100, b""])
def test_decisions_corrupt_file_is_restored_from_backup(labeled_root, home, content):
    (home / "data" / "decisions.sqlite").write_bytes(content)
    list_recent_directories()  # The welcome page is the first to open the store.
    library = Library(labeled_root)
    assert sorted(get_placements(library.tree())) == DOGS
    assert "restored from the backup" in library.take_notices()[-1]
    assert [file.read_bytes() for file in (home / "data").glob("*.damaged-*")] == [content] * bool(content)


def test_load_feedback_new_data_directory_reproduces_tree(labeled_root, tmp_path, monkeypatch):
    library = Library(labeled_root)
    library.labels.create("Animals")
    library.labels.nest("Our dog", "Animals")
    library.labels.reject("Our dog", [get_photo_path("dog", 9)])
    library.tags.ignore("sand")
    library.tags.add(DOGS, "Rex")
    tree = library.tree(1)
    library.topics.broader(tree, next(node for node in tree.folders if node.kind == "topic" and node.folders))
    library.save_feedback(tmp_path / "feedback.json")
    expected = library.tree(1).as_json()
    assert DOGS[0] in (tmp_path / "feedback.json").read_text("utf-8")

    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "elsewhere"))
    other_library = Library(labeled_root)
    for _ in range(2):
        other_library.load_feedback(tmp_path / "feedback.json")
        assert other_library.tree(1).as_json() == expected
    other_library.undo()
    assert other_library.labels.list_all() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_load_feedback_any_encoding_overrides_conflicting_tag_rules(library, tmp_path, encoding):
    library.tags.hide(DOGS, "Café")
    library.tags.merge(["pet"], "dog")
    expected = library.tags.rules
    library.save_feedback(file := tmp_path / "feedback.json")
    file.write_text(file.read_text("utf-8"), encoding)
    library.tags.add(DOGS, "café")
    library.tags.merge(["Dog"], "pet")
    library.load_feedback(file)
    assert library.tags.rules == expected


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda text: text[:-20], "not valid JSON"),
        (lambda text: "[]", "not a feedback file"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer"),
        (lambda text: json.dumps({**json.loads(text), "tags": 3}), "damaged"),
        (lambda text: text.replace('"inside"', '"in"'), "'inside' is missing"),
    ],
)
def test_load_feedback_invalid_file_loads_nothing(library, tmp_path, corrupt, message):
    library.label("Our dog", DOGS)
    library.save_feedback(file := tmp_path / "feedback.json")
    library.undo()
    file.write_text(corrupt(file.read_text("utf-8")), "utf-8")
    with pytest.raises(OrganizerError, match=message):
        library.load_feedback(file)
    assert library.labels.list_all() == []


def test_save_feedback_unrelated_file_is_not_overwritten(labeled_root):
    before = snapshot_directory(labeled_root)
    with pytest.raises(OrganizerError, match="left as it is"):
        Library(labeled_root).save_feedback(labeled_root / DOGS[0])
    assert snapshot_directory(labeled_root) == before


def test_scan_sidecars_restore_placements_unless_label_was_deleted(labeled_root, home):
    library = Library(labeled_root)
    library.export(ExportOptions("xmp", topics=True))
    library.labels.delete("Our dog")
    assert list_placed_paths(labeled_root) == []
    assert not Library(labeled_root).search("tag:our")
    shutil.rmtree(home / "data")
    assert get_placements(Library(labeled_root).tree()) == dict.fromkeys(DOGS, "Our dog")


def test_library_all_operations_leave_root_directory_unchanged(mutable_sample_library, tmp_path):
    before = snapshot_directory(mutable_sample_library)
    with Library(mutable_sample_library, pixels="classic") as library:
        library.label("Our dog", DOGS)
        library.tags.hide(DOGS, "pet")
        library.search("dog")
        library.pictures.duplicates()
        library.pictures.thumbnails.request_thumbnail(ImageSource(mutable_sample_library / DOGS[0])).result()
        for kind, name in (("folders", "sorted"), ("csv", "table.csv"), ("html", "gallery")):
            assert not library.export(ExportOptions(kind, tmp_path / name)).problems
        assert library.preview_export(ExportOptions("xmp")).total
    assert snapshot_directory(mutable_sample_library) == before


def corrupt_bytes(file, text):
    content = file.read_bytes()
    assert text in content
    file.write_bytes(content.replace(text, b"\xff" * len(text)))


def test_photos_corrupt_catalog_row_recovers_during_iteration(sample_library, home):
    expected = list(Library(sample_library).photos())
    corrupt_bytes(next(home.rglob("photos-*.sqlite")), b"tulip")
    assert list(Library(sample_library).photos()) == expected


def test_decisions_corrupt_label_row_is_restored_from_backup(sample_library, home):
    Library(sample_library).label("Our dog", DOGS)
    corrupt_bytes(home / "data" / "decisions.sqlite", b"Our dog")
    assert list_placed_paths(sample_library) == DOGS


def test_load_vectors_corrupt_vector_raises_and_is_dropped(tmp_path):
    store, photos, vector = FeatureStore(tmp_path, "model", np.float16), np.array([7]), np.full(16, 0.25, np.float16)
    store.save_vectors([(7, vector)])
    assert (store.load_vectors(photos) == vector).all()
    corrupt_bytes(tmp_path / "model.sqlite", vector.tobytes())
    with pytest.raises(CorruptStoreError):
        store.load_vectors(photos)
    assert not store.has_vectors(photos).any()
