"""A disconnected drive keeps its photos, and is recognized wherever it returns."""

import shutil
from types import SimpleNamespace

import pytest

from organizer import Library
from tests.sample_library import get_placements, write_photo


def write_drive(directory, name):
    for index, path in enumerate(("0.jpg", "Trip/1.jpg", "Trip/2.jpg")):
        write_photo(directory / path, [name], pixel_seed=f"{name}{index}", quality=50 + len(name))
    return directory


@pytest.fixture
def drives(tmp_path):
    """The library's own directory, an added one, and one that a link below the first leads to."""
    paths = {name: write_drive(tmp_path / f"mount-{name}" / "Photos", name) for name in ("own", "added", "linked")}
    (paths["own"] / "link").symlink_to(paths["linked"])
    return paths


@pytest.fixture
def library(drives):
    with Library(drives["own"]) as library:
        library.directories.add(drives["added"])
        assert library.scan().summary == "9 photos (9 read)."
        yield library


@pytest.fixture
def mount_points(monkeypatch):
    paths = []
    monkeypatch.setattr(
        "psutil.disk_partitions", lambda all: [SimpleNamespace(mountpoint=str(path), fstype="ext4") for path in paths]
    )
    return paths


def unplug(directory, replacement="missing"):
    unplugged = directory.rename(directory.with_name("unplugged"))
    if replacement != "missing":
        directory.mkdir()
    if replacement == "other volume":
        write_drive(directory, "some other volume")
    return unplugged


def list_offline_tags(library):
    return {photo.keywords[0] for photo in library.photos() if library.directories.offline.contains(photo.path)}


@pytest.mark.parametrize("replacement", ["missing", "empty", "other volume"])
@pytest.mark.parametrize("name", ["own", "added", "linked"])
def test_scan_unplugged_drive_keeps_photos(library, drives, name, replacement, monkeypatch):
    if (name, replacement) == ("own", "other volume"):  # Otherwise it is a refilled directory of the same disk.
        monkeypatch.setattr("os.path.ismount", lambda path: path == drives[name])
    photos, unplugged = list(library.photos()), unplug(drives[name], replacement)
    expected = {"own", "linked"} if name == "own" else {name}
    with Library(drives["own"]) as reopened:
        assert reopened.scan().summary == f"9 photos (no changes); {3 * len(expected)} offline."
        assert (list(reopened.photos()), list_offline_tags(reopened)) == (photos, expected)
    shutil.rmtree(drives[name], ignore_errors=True)
    unplugged.rename(drives[name])
    assert library.scan().summary == "9 photos (no changes)."


def test_offline_photos_are_searchable_and_labellable(library, drives):
    unplug(drives["added"])
    library.scan()
    matches = library.search("tag:added")
    assert library.directories.offline.get_mask(matches.table).nonzero()[0].tolist() == sorted(matches.rows)
    library.label("Away", [drives["added"] / "0.jpg"])
    library.directories.remove(drives["added"])
    assert library.scan().summary == "6 photos (3 gone)."
    library.undo()
    assert library.scan().summary == "9 photos (no changes); 3 offline."
    assert get_placements(library.tree()) == {(drives["added"] / "0.jpg").as_posix(): "Away"}


def test_scan_deleted_photos_are_removed(library, drives):
    for path in (drives["own"] / "Trip").iterdir():
        path.unlink()
    (drives["own"] / "link").unlink()
    for path in drives["added"].rglob("*.*"):
        path.unlink()
    assert library.scan().summary == "1 photo (8 gone)."


def test_scan_uncovered_mount_point_below_library_is_offline(library, drives, tmp_path):
    (trip := drives["own"] / "Trip").rename(tmp_path / "unplugged")
    trip.mkdir()
    assert [library.scan().summary for _ in range(2)] == ["9 photos (no changes); 2 offline."] * 2
    (tmp_path / "unplugged").replace(trip)
    assert library.scan().summary == "9 photos (no changes)."


def test_forget_accepts_the_volume_that_is_there_now(library, drives):
    unplug(drives["added"], "other volume")
    assert library.directories.forget(drives["added"]) == 3
    assert {photo.keywords[0] for photo in library.photos()} == {"own", "linked", "some other volume"}


@pytest.mark.parametrize("name", ["own", "added", "linked"])
def test_add_moved_drive_is_not_read_again(library, drives, tmp_path, name):
    moved = drives[name].rename(tmp_path / "elsewhere")
    library.directories.add(moved)
    report = library.scan()
    assert (report.photos, report.read, report.removed, report.offline) == (9, 0, 0, 0)
    photo = next(photo for photo in library.photos() if photo.keywords == (name,))
    assert (photo.path, photo.sidecars) == (f"{moved.as_posix()}/0.jpg", (f"{moved.as_posix()}/0.jpg.xmp",))
    moved.rename(drives[name])
    library.undo()
    assert library.scan().summary == "9 photos (no changes)."


def test_open_moved_library_keeps_catalog_and_directories(library, drives, tmp_path):
    library.directories.exclude(drives["added"] / "Trip")
    library.scan()
    unplug(drives["added"])
    with Library(drives["own"].rename(tmp_path / "elsewhere")) as moved:
        assert moved.scan().summary == "7 photos (no changes); 1 offline."


def test_scan_remounted_drive_is_followed_but_its_backup_is_not(library, drives, tmp_path, mount_points):
    library.directories.exclude(drives["added"] / "Trip")
    mount_points.append(shutil.copytree(drives["added"].parent, tmp_path / "backup"))
    remounted = drives["added"].parent.rename(tmp_path / "remounted")
    assert library.scan().summary == "7 photos (2 gone); 1 offline."
    mount_points.append(remounted)
    assert library.scan().summary == "7 photos (no changes)."
    assert library.directories.list()[1][:3] == (remounted / "Photos", "added", False)
    for _ in range(2):
        library.undo()
    assert library.scan().photos == 6


def test_open_remounted_library_is_followed(library, drives, tmp_path, mount_points):
    mount_points.append(drives["own"].parent.rename(tmp_path / "remounted"))
    with Library(drives["own"]) as reopened:
        assert (reopened.folder, reopened.scan().summary) == (tmp_path / "remounted/Photos", "9 photos (no changes).")


def test_scan_two_drives_exchange_mount_points(library, drives, tmp_path):
    library.directories.add(second := write_drive(tmp_path / "second", "the second drive"))
    library.scan()
    unplugged = unplug(drives["added"])
    second.rename(drives["added"])
    unplugged.rename(second)
    assert library.scan().summary == "12 photos (no changes)."
    assert {photo.keywords for photo in library.photos() if photo.path.startswith(f"{second}/")} == {("added",)}
