"""A directory export deletes or overwrites a file only if the library has the same bytes."""

import os
import random
import shutil

import pytest
from PIL import Image

from organizer.jobs import Job
from tests.export.export_fixture import build_xmp, read_files

LAYOUT = {"sea": ["a.jpg"]}


def build_exif(description=""):
    exif = Image.Exif()
    exif[0x010E] = description
    exif[0x8769] = {0x9003: "2019:07:14 18:02:11"}
    return exif


@pytest.mark.parametrize("link", ["copy", "hard"])
def test_export_deleted_source_with_same_fingerprint_elsewhere_keeps_last_copy(export_fixture, link):
    export_fixture.write_photo("a.jpg", "sea", exif=build_exif())
    export_fixture.write_photo("stripped.jpg", image_seed="a.jpg")
    assert len({photo.fingerprint for photo in export_fixture.scan_photos().values()}) == 1
    export_fixture.run_export("folders", {"sea": ["a.jpg", "stripped.jpg"]}, link=link)
    expected = read_files(export_fixture.output_directory)
    (export_fixture.root / "a.jpg").unlink()
    (export_fixture.root / "a.jpg.xmp").unlink()
    outcome = export_fixture.run_export("folders", {"sea": ["stripped.jpg"]}, link=link)
    assert read_files(export_fixture.output_directory) == expected
    assert [problem.path for problem in outcome.problems] == ["sea/a.jpg"]


def test_export_deleted_source_with_exact_copy_elsewhere_removes_file(export_fixture):
    source = export_fixture.write_photo("a.jpg")
    shutil.copy(source, export_fixture.root / "b.jpg")
    export_fixture.run_export("folders", {"sea": ["a.jpg", "b.jpg"]})
    source.unlink()
    assert not export_fixture.run_export("folders", {"sea": ["b.jpg"]}).problems
    assert set(read_files(export_fixture.output_directory)) == {"sea/b.jpg"}


def test_export_truncated_source_keeps_intact_copy_in_position(export_fixture):
    source = export_fixture.write_photo("a.jpg", size=(600, 400), exif=build_exif())
    content = source.read_bytes()
    export_fixture.run_export("folders", LAYOUT)
    source.write_bytes(content[: len(content) * 9 // 10])
    assert [problem.path for problem in export_fixture.run_export("folders", LAYOUT).problems] == ["sea/a.jpg"]
    assert (export_fixture.output_directory / "sea/a.jpg").read_bytes() == content


def test_export_other_photo_with_same_name_and_date_keeps_last_copy_in_position(export_fixture):
    content = export_fixture.write_photo("a.jpg", exif=build_exif()).read_bytes()
    export_fixture.run_export("folders", LAYOUT)
    new_content = export_fixture.write_photo("a.jpg", image_seed="other", exif=build_exif()).read_bytes()
    export_fixture.run_export("folders", LAYOUT)
    assert read_files(export_fixture.output_directory) == {"sea/a.jpg": content, "sea/a (2).jpg": new_content}


def test_export_edited_metadata_archives_each_previous_version(export_fixture):
    versions = []
    for description in ("one", "two", "six"):
        source = export_fixture.write_photo("a.jpg", exif=build_exif(description))
        os.utime(source, (1e9, 1e9))
        versions.append(source.read_bytes())
        plan = export_fixture.plan_export("folders", LAYOUT)
        assert plan.run(Job()).problems == plan.problems
    assert "Previous versions/2/sea/a.jpg" in plan.problems[0].reason
    paths = ("Previous versions/1/sea/a.jpg", "Previous versions/2/sea/a.jpg", "sea/a.jpg")
    assert read_files(export_fixture.output_directory) == dict(zip(paths, versions, strict=True))
    assert not export_fixture.plan_export("folders", LAYOUT).steps


def test_export_source_modified_after_planning_keeps_last_copy(export_fixture):
    source = export_fixture.write_photo("a.jpg")
    content = source.read_bytes()
    export_fixture.run_export("folders", LAYOUT)
    plan = export_fixture.plan_export("folders", LAYOUT, link="symbolic")
    source.write_bytes(content[::-1])
    assert [problem.path for problem in plan.run(Job()).problems] == ["sea/a.jpg"]
    assert read_files(export_fixture.output_directory) == {"sea/a.jpg": content}


@pytest.mark.parametrize("seed", range(8))
def test_export_random_library_changes_never_lose_content(export_fixture, seed):
    rng = random.Random(seed)
    names = ["a.jpg", "b.jpg", "2020/a.jpg", "2020/b.jpg"]
    export_fixture.write_photo("constant.jpg")
    for round_index in range(10):
        for _ in range(2):
            name, other_name = rng.sample(names, 2)
            path, other_path = export_fixture.root / name, export_fixture.root / other_name
            action = rng.choice(["write", "write", "sidecar", "delete", "rename"]) if path.exists() else "write"
            if action == "write":  # The image data is constant, so that fingerprints are equal and no worker starts.
                export_fixture.write_photo("new.jpg", image_seed="shared", exif=build_exif(str(rng.randrange(4))))
                os.renames(export_fixture.root / "new.jpg", path)
            elif action == "sidecar":
                path.with_suffix(".xmp").write_bytes(build_xmp(str(round_index)))
            elif action == "delete":
                path.unlink()
            else:
                os.renames(path, other_path)
        layout = {"sea": [], "city": []}
        for name in export_fixture.scan_photos():
            layout[rng.choice(list(layout))].append(name)
        link = rng.choice(["copy", "copy", "hard"])
        previous_contents, library_files = (
            set(read_files(export_fixture.output_directory).values()),
            read_files(export_fixture.root),
        )
        export_fixture.run_export("folders", layout, link=link)
        assert read_files(export_fixture.root) == library_files
        assert previous_contents <= {*read_files(export_fixture.output_directory).values(), *library_files.values()}
        for node_name, paths in layout.items():
            assert {library_files[path] for path in paths} <= set(
                read_files(export_fixture.output_directory / node_name).values()
            )
        assert not export_fixture.plan_export("folders", layout, link=link).steps
