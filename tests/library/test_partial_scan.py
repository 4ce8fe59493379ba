"""A scan of the changed directories lists only those, and gives the catalog of a full scan."""

import os
import random
import shutil
from pathlib import Path

import pytest

from organizer import Library
from organizer.scanning import directory_records
from organizer.scanning.watcher import _list_changed_prefixes
from tests.sample_library import get_placements, write_photo


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(directory_records, "SAMPLE_SIZE", 1)  # Deleting a sampled file takes a full scan.
    for root in ("photos", "drive"):
        for path in ("0.jpg", "a/1.jpg", "a/2.jpg", "a/deep/3.jpg", "b/4.jpg", "private/5.jpg"):
            write_photo(tmp_path / root / path, pixel_seed=root + path, taken="2019-07-14T12:00:00")
    with Library(tmp_path / "photos") as library:
        library.directories.add(tmp_path / "drive")
        library.directories.exclude("private")
        library.scan()
        yield library


def test_scan_changed_directory_lists_no_other(library, tmp_path, monkeypatch):
    write_photo(tmp_path / "drive/a/1.jpg", ["changed"])
    write_photo(tmp_path / "drive/a/new/deep/6.jpg")
    write_photo(tmp_path / "drive/b/unreported.jpg")
    listed, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.add(Path(path)) or scandir(path))
    assert library.scan(directories=[tmp_path / "drive/a"]).summary == "12 photos (2 read)."
    roots = {tmp_path / "photos", tmp_path / "drive"}  # They are checked for being empty.
    assert listed - roots == {tmp_path / "drive" / path for path in ("a", "a/new", "a/new/deep")}
    assert library.scan().summary == "13 photos (1 read)."


def test_scan_changed_directories_equals_full_scan(library, tmp_path):
    rng, roots = random.Random(0), {"": library.folder, f"{tmp_path.as_posix()}/drive/": tmp_path / "drive"}
    for step in range(25):
        root = rng.choice(list(roots.values()))
        directory = rng.choice([root, *sorted(path for path in root.rglob("*") if path.is_dir())])
        path = rng.choice([directory / f"new{step}.jpg", *sorted(directory.iterdir())])
        if rng.random() < 0.5 or not path.exists():
            changed = [write_photo(directory / rng.choice(["", f"d{step}"]) / f"{step % 7}.jpg", [f"tag{step}"])]
        elif rng.random() < 0.7:
            changed = [path, path.rename(root / f"moved{step}{path.suffix}")]
        else:
            changed = [path]
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        library.scan(directories=_list_changed_prefixes(roots, list(map(str, changed))))
        assert not library.scan().has_changes, changed


def test_scan_changed_directory_with_metadata_elsewhere_keeps_it(library):
    (library.folder / "tags.csv").write_text("file,tags\nb/4.jpg,harbor\na/deep/later.jpg,pier\n")
    library.scan(directories=["."])
    write_photo(library.folder / "b/4.jpg", pixel_seed="edited")
    library.scan(directories=["b"])
    write_photo(library.folder / "a/deep/later.jpg")
    library.scan(directories=["a/deep"])
    assert [photo.keywords for photo in library.photos() if photo.keywords] == [("pier",), ("harbor",)]


def test_scan_changed_directory_resaved_photo_keeps_label(library, tmp_path):
    library.label("Kept", [path := tmp_path / "drive/b/4.jpg"])
    write_photo(path, pixel_seed="driveb/4.jpg", taken="2019-07-14T12:00:00", quality=40)
    assert library.scan(directories=[path.parent]).read == 1
    assert get_placements(library.tree()) == {path.as_posix(): "Kept"}
