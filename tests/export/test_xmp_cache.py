"""The cache of sidecars that are up to date."""

import os

import pytest

from organizer.export.xmp import renderer
from tests.sources.file_builders import create_exif, create_image

LAYOUT = {"*Dog": ["*a.jpg", "b.jpg"]}


def create_rated_image(stars):
    return create_image(exif=create_exif({0x4746: stars}))


def overwrite_keeping_stat(path, content):
    status = path.stat()
    assert len(content) == status.st_size
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def library(export_fixture):
    (export_fixture.root / "a.jpg").write_bytes(create_rated_image(3))
    export_fixture.write_photo("b.jpg", "beach")
    export_fixture.run_export("xmp", LAYOUT)
    return export_fixture


def test_plan_after_export_renders_no_sidecar(library, monkeypatch):
    monkeypatch.delattr(renderer, "update_sidecar")
    assert library.plan_export("xmp", LAYOUT).steps == []


def test_plan_detects_changed_embedded_metadata_with_same_stat(library):
    overwrite_keeping_stat(library.root / "a.jpg", create_rated_image(5))
    assert library.plan_export("xmp", LAYOUT).steps == [("update", "a.jpg.xmp")]


def test_plan_detects_changed_sidecar_with_same_stat(library):
    path = library.root / "b.jpg.xmp"
    overwrite_keeping_stat(path, path.read_bytes().replace(b">Dog<", b">Cat<", 1))
    assert library.plan_export("xmp", LAYOUT).steps == [("update", "b.jpg.xmp")]


def test_plan_detects_changed_label_origin(library):
    assert library.plan_export("xmp", {"*Dog": ["*a.jpg", "*b.jpg"]}).steps == [("update", "b.jpg.xmp")]


def test_plan_with_corrupt_cache_renders_again(library):
    (path,) = library.root.parent.glob("export-cache/*/*")
    path.write_bytes(b"corrupt")
    assert library.plan_export("xmp", LAYOUT).steps == []
