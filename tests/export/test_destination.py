"""Ownership, locking and permissions of an output directory."""

import os
import shutil
import stat
import sys

import pytest

from organizer.errors import OrganizerError
from organizer.jobs import Job
from organizer.sources.export_markers import EXPORT_MARKER
from tests.export.export_fixture import ExportFixture, read_files

LAYOUT = {"sea": ["a.jpg"]}
parametrize_kind = pytest.mark.parametrize("kind", ["folders", "html"])


@parametrize_kind
def test_plan_destination_of_other_library_raises_even_with_shared_photo(export_fixture, tmp_path, kind):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("b.jpg")
    export_fixture.run_export(kind, {"sea": ["a.jpg", "b.jpg"]})
    (tmp_path / "other").mkdir()
    other = ExportFixture(tmp_path / "other")
    other.write_photo("a.jpg")
    with pytest.raises(OrganizerError, match="another photo folder"):
        other.plan_export(kind, LAYOUT, destination=export_fixture.output_directory)
    export_fixture.root = export_fixture.root.rename(tmp_path / "renamed")
    assert not export_fixture.plan_export(kind, {"sea": ["a.jpg", "b.jpg"]}).steps


def test_plan_other_library_at_same_path_raises(export_fixture):
    layout = {"sea": [f"{index}.jpg" for index in range(8)]}
    for path in layout["sea"]:
        export_fixture.write_photo(path)
    export_fixture.run_export("folders", layout)
    shutil.rmtree(export_fixture.root)
    export_fixture.write_photo("a.jpg")
    with pytest.raises(OrganizerError, match="another photo folder"):
        export_fixture.plan_export("folders", LAYOUT)


@parametrize_kind
def test_export_during_other_export_raises_and_first_completes(export_fixture, kind):
    export_fixture.write_photo("a.jpg")
    messages = []

    def run_second_export(progress):
        if (export_fixture.output_directory / EXPORT_MARKER).exists():
            with pytest.raises(OrganizerError) as error:
                export_fixture.run_export(kind, LAYOUT)
            messages.append(str(error.value))

    assert not export_fixture.plan_export(kind, LAYOUT).run(Job(run_second_export)).problems
    assert "Another export is writing" in messages[0]
    assert not export_fixture.plan_export(kind, LAYOUT).steps


def test_export_planned_before_other_export_raises(export_fixture):
    export_fixture.write_photo("a.jpg")
    outdated_plan = export_fixture.plan_export("folders", {"city": ["a.jpg"]})
    export_fixture.run_export("folders", LAYOUT)
    with pytest.raises(OrganizerError, match="Another export has just written"):
        outdated_plan.run(Job())
    assert set(read_files(export_fixture.output_directory)) == {"sea/a.jpg"}


@pytest.mark.parametrize("is_manifest_deleted", [False, True])
def test_gallery_corrupt_manifest_deletes_stale_images(export_fixture, is_manifest_deleted):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("private.jpg")
    export_fixture.run_export("html", {"sea": ["private.jpg"]})
    stale_paths = set(read_files(export_fixture.output_directory)) - {"index.html"}
    (export_fixture.output_directory / "index.html").unlink()
    (export_fixture.output_directory / EXPORT_MARKER).write_bytes(b"")
    if is_manifest_deleted:
        (export_fixture.output_directory / EXPORT_MARKER).unlink()
    assert not export_fixture.run_export("html", LAYOUT).problems
    assert len(stale_paths) == 2
    assert not stale_paths & set(read_files(export_fixture.output_directory))


@pytest.mark.skipif(sys.platform != "linux", reason="os.setxattr exists only on Linux")
def test_export_copies_keep_and_follow_mode_and_extended_attributes(export_fixture):
    export_fixture.write_photo("a.jpg", "sea")
    for mode, tag in ((0o640, b"first"), (0o600, b"second")):
        for source in export_fixture.root.iterdir():
            source.chmod(mode)
            os.setxattr(source, "user.xdg.tags", tag)
        assert not export_fixture.run_export("folders", LAYOUT).problems
        copies = (export_fixture.output_directory / "sea").iterdir()
        actual = [(stat.S_IMODE(copy.stat().st_mode), os.getxattr(copy, "user.xdg.tags")) for copy in copies]
        assert actual == [(mode, tag)] * 2
        assert not export_fixture.plan_export("folders", LAYOUT).steps
