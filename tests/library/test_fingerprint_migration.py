"""Tests that a photo keeps its latest feedback when its files, and therefore its fingerprint, change."""

import os

import pytest

from organizer import Library
from organizer.export.plan import ExportOptions
from tests.sample_library import get_placements, write_photo
from tests.sources.file_builders import create_image

TAKEN = "2019-03-01T12:00:00"


@pytest.fixture
def library(tmp_path):
    write_photo(tmp_path / "other.jpg", ["sea"])
    return Library(tmp_path)


def scan_placements(library):
    library.scan()
    return get_placements(library.tree())


def test_scan_raw_gains_and_loses_jpeg_keeps_latest_label(library, tmp_path):
    (tmp_path / "a.nef").write_bytes(create_image("TIFF"))
    library.label("First", ["a.nef"])
    jpeg = write_photo(tmp_path / "a.jpg")
    assert scan_placements(library) == {"a.jpg": "First"}
    library.label("Second", ["a.jpg"])
    os.utime(jpeg)
    assert scan_placements(library) == {"a.jpg": "Second"}
    jpeg.unlink()
    assert scan_placements(library) == {"a.nef": "Second"}
    library.labels.release(["a.nef"])
    write_photo(jpeg)
    assert scan_placements(library) == {}


def test_scan_separately_labeled_raw_and_jpeg_keep_own_labels(library, tmp_path):
    (raw := tmp_path / "b.nef").write_bytes(create_image("TIFF"))
    write_photo(tmp_path / "a.jpg")
    library.label("Raw", ["b.nef"])
    library.label("Jpeg", ["a.jpg"])
    raw.rename(tmp_path / "a.nef")
    assert scan_placements(library) == {"a.jpg": "Jpeg"}
    (tmp_path / "a.nef").rename(raw)
    assert scan_placements(library) == {"a.jpg": "Jpeg", "b.nef": "Raw"}


def test_undo_and_redo_retouched_photo_apply_to_new_fingerprint(library, tmp_path):
    write_photo(tmp_path / "a.jpg", taken=TAKEN)
    library.label("First", ["a.jpg"])
    library.label("Second", ["a.jpg"])
    write_photo(tmp_path / "a.jpg", taken=TAKEN, quality=40)
    assert scan_placements(library) == {"a.jpg": "Second"}
    library.undo()
    assert scan_placements(library) == {"a.jpg": "First"}
    library.redo()
    assert scan_placements(library) == {"a.jpg": "Second"}


def test_scan_retouched_photo_does_not_restore_deleted_label(library, tmp_path):
    write_photo(tmp_path / "a.jpg", taken=TAKEN)
    library.label("Gone", ["a.jpg"])
    library.export(ExportOptions("xmp"))
    library.labels.delete("Gone")
    write_photo(tmp_path / "a.jpg", taken=TAKEN, quality=40)
    assert (scan_placements(library), library.labels.list_all()) == ({}, [])
