"""Adding, removing and excluding directories."""

import json
import shutil

import pytest
from PIL import Image

from organizer import Library, OrganizerError
from tests.sample_library import get_placements, snapshot_directory, write_photo


@pytest.fixture
def drive(tmp_path):
    directory = tmp_path / "media" / "Zanzibar 2015" / "Seagate"
    for path in ("d.jpg", "Regatta/e.jpg", "private/f.jpg"):
        write_photo(directory / path)
    return directory


@pytest.fixture
def library(tmp_path, drive):
    for path in ("a.jpg", "2019/b.jpg"):
        write_photo(tmp_path / "photos" / path)
    with Library(tmp_path / "photos") as library:
        library.directories.add(drive)
        yield library


def list_names(library):
    return "".join(sorted(photo.path[-5] for photo in library.photos()))


def test_add_paths_are_absolute_and_mount_point_is_no_evidence(library, drive, tmp_path):
    before = snapshot_directory(drive)
    photos = {photo.path: photo for photo in library.photos()}
    paths = [(drive / path).as_posix() for path in ("Regatta/e.jpg", "d.jpg", "private/f.jpg")]
    assert list(photos) == [*paths, "2019/b.jpg", "a.jpg"]
    assert [photos[path].taken for path in paths] == [None] * 3
    assert library.search("regatta").paths == paths[:1]
    assert library.search("zanzibar").paths == library.search("seagate").paths == []
    occasions = library.pipeline.loaded_index.data.occasions
    assert {directory.name for directory in occasions.directories} <= {"Regatta", "private"}

    (tmp_path / "link").symlink_to(drive)
    library.label("Boats", [drive / "d.jpg", tmp_path / "link/Regatta/e.jpg"])
    assert library.details(library.tree(), drive / "d.jpg").file == drive / "d.jpg"
    library.directories.remove(drive)
    assert list_names(library) == "ab"
    library.undo()
    assert library.scan().summary == "5 photos (no changes)."
    assert get_placements(library.tree()) == dict.fromkeys(paths[:2], "Boats")
    assert snapshot_directory(drive) == before


def test_edits_invalid_directory_change_nothing(library, drive, tmp_path):
    (tmp_path / "link").symlink_to(drive)
    api, state = library.directories, (library.directories.list(), library.get_undo_state())
    for method, path, message in [
        (api.add, drive, "already in the library"),
        (api.add, tmp_path / "link", "already in the library"),
        (api.add, drive / "Regatta", "is inside"),
        (api.add, library.folder / "2019", "is inside"),
        (api.add, drive.parent, "contains"),
        (api.add, drive / "d.jpg", "is a file"),
        (api.add, tmp_path / "missing", "does not exist"),
        (api.remove, library.folder, "own directory"),
        (api.remove, drive / "Regatta", "not a directory that was added"),
        (api.exclude, drive, "one of the library's directories"),
        (api.exclude, drive.parent, "not inside"),
        (api.exclude, "a.jpg", "is a file"),
        (api.exclude, "missing", "does not exist"),
        (api.include, "2019", "not one of the excluded"),
        (api.forget, drive, "not an offline directory"),
    ]:
        with pytest.raises(OrganizerError, match=message):
            method(path)
    assert (api.list(), library.get_undo_state()) == state


def test_scan_link_to_added_directory_gives_no_duplicates(library, drive):
    (library.folder / "inside").symlink_to(drive / "Regatta")
    (library.folder / "above").symlink_to(drive.parent)
    assert list_names(library) == "abdef"


def test_exclude_and_include_are_undo_steps(library, drive):
    library.remember(excluded=("2019",))
    library.directories.exclude(drive / "private")
    assert list_names(library) == "ade"
    assert [(status.path.name, status.kind, status.photos) for status in library.directories.list()] == [
        *(("photos", "library", 1), ("Seagate", "added", 2), ("private", "excluded", 0), ("2019", "excluded", 0))
    ]
    library.directories.include("2019")
    assert (list_names(library), library.settings.excluded) == ("abde", ())
    assert [library.undo() and list_names(library) for _ in range(3)] == ["ade", "adef", "a"]
    assert [library.redo() and list_names(library) for _ in range(3)] == ["adef", "ade", "abde"]


def test_feedback_file_restores_directories_on_another_computer(library, drive, tmp_path, monkeypatch):
    library.directories.exclude("2019")
    library.directories.exclude(drive / "private")
    library.save_feedback(file := tmp_path / "feedback.json")
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other home"))
    with Library(shutil.move(library.folder, tmp_path / "copy")) as other:
        other.load_feedback(file)
        assert list_names(other) == "ade"
        other.undo()
        assert list_names(other) == "ab"
        rule = {"owner": other.folder.as_posix(), "action": "excluded", "path": "../media"}
        file.write_text(json.dumps(json.loads(file.read_text()) | {"directories": [rule]}))
        with pytest.raises(OrganizerError, match="not a directory rule"):
            other.load_feedback(file)


def test_undo_and_redo_apply_after_library_is_renamed(library, tmp_path):
    library.directories.exclude("2019")
    library = Library(library.folder.rename(tmp_path / "renamed"))
    assert list_names(library) == "adef"
    for apply_step, excluded, names in [
        (library.undo, (), "abdef"),
        (library.undo, (), "ab"),
        (library.redo, (), "abdef"),
        (library.redo, ("2019",), "adef"),
    ]:
        apply_step()
        assert (library.settings.excluded, list_names(library)) == (excluded, names)


def test_empty_mount_point_of_library_is_offline_without_cache(library, tmp_path, home):
    library.scan()
    library.folder.rename(tmp_path / "unplugged")
    library.folder.mkdir()
    shutil.rmtree(home / "cache")
    assert Library(library.folder).scan().offline_paths.prefixes == ("",)
    (tmp_path / "empty").mkdir()
    library = Library(tmp_path / "empty")
    library.directories.add(tmp_path / "unplugged")
    assert library.scan().offline_paths.prefixes == ()


def test_library_root_recreated_with_other_photos_shows_only_those(tmp_path):
    for name, color in (("old", "red"), ("new", "blue")):
        (tmp_path / name).mkdir()
        Image.new("RGB", (8, 8), color).save(tmp_path / name / f"{name}.jpg")
    for name in ("old", "new"):
        shutil.rmtree(tmp_path / "photos", ignore_errors=True)
        with Library((tmp_path / name).rename(tmp_path / "photos")) as library:
            assert [photo.path for photo in library.photos()] == [f"{name}.jpg"]
