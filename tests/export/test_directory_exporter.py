import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unicodedata import normalize

import pytest
from pathvalidate import validate_filename
from PIL import Image

from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job
from organizer.sources.directory_walk import list_directory_tree
from organizer.sources.export_markers import EXPORT_MARKER
from tests.export.export_fixture import ExportFixture, build_xmp, create_cancelling_job, read_files

LAYOUT = {"sea": ["a.jpg"], ("sea", "boats"): ["b.jpg"], "*Dog": ["*c.jpg"]}
EXPECTED_SOURCES = {
    "sea/a.jpg": "a.jpg",
    "sea/a.jpg.xmp": "a.jpg.xmp",
    "sea/boats/b.jpg": "b.jpg",
    "Dog/c.jpg": "c.jpg",
}
FLAT_LAYOUT = {"all": ["a.jpg", "b.jpg", "c.jpg"]}
parametrize_link = pytest.mark.parametrize("link", ["copy", "hard", "symbolic"])


@pytest.fixture
def library(export_fixture):
    export_fixture.write_photo("a.jpg", "sea")
    export_fixture.write_photo("b.jpg")
    export_fixture.write_photo("c.jpg")
    return export_fixture


def is_complete(library):
    return read_files(library.output_directory) == {
        path: (library.root / source).read_bytes() for path, source in EXPECTED_SOURCES.items()
    }


@parametrize_link
def test_export_any_link_writes_tree_and_is_idempotent(library, link):
    before = read_files(library.root)
    plan = library.plan_export("folders", LAYOUT, link=link)
    assert {step.path for step in plan.steps} == set(EXPECTED_SOURCES)
    assert not library.output_directory.exists()
    assert not plan.run(Job()).problems
    assert is_complete(library)
    assert (library.output_directory / "sea/a.jpg").samefile(library.root / "a.jpg") == (link != "copy")
    assert not (library.output_directory / "sea/a.jpg.xmp").samefile(library.root / "a.jpg.xmp")
    assert not library.plan_export("folders", LAYOUT, link=link).steps
    assert read_files(library.root) == before


def test_scan_exported_directory_is_skipped(library):
    library.run_export("folders", LAYOUT)
    assert [
        directory.prefix for directory in list_directory_tree(library.output_directory.parent, job=Job()).directories
    ] == ["", "photos/"]


def test_export_equal_names_keeps_stems_and_companions(export_fixture):
    for year in ("2019", "2020", "2021"):
        export_fixture.write_photo(f"{year}/IMG.jpg", year)
        export_fixture.write_photo(f"{year}/IMG.CR2")
    export_fixture.run_export("folders", {"x": ["2020/IMG.jpg", "2021/IMG.jpg"]})
    export_fixture.run_export("folders", {"x": ["2019/IMG.jpg", "2020/IMG.jpg", "2021/IMG.jpg"]})
    stems = {"2020": "IMG", "2021": "IMG (2)", "2019": "IMG (3)"}
    assert read_files(export_fixture.output_directory) == {
        f"x/{stem}{suffix}": (export_fixture.root / year / f"IMG{suffix}").read_bytes()
        for year, stem in stems.items()
        for suffix in (".jpg", ".jpg.xmp", ".CR2")
    }


def test_export_shared_sidecar_is_copied_for_each_photo(export_fixture):
    export_fixture.write_photo("IMG.jpg")
    export_fixture.write_photo("IMG.png")
    (export_fixture.root / "IMG.xmp").write_bytes(build_xmp("sea"))
    export_fixture.run_export("folders", {"x": ["IMG.jpg"], "y": ["IMG.png"]})
    assert set(read_files(export_fixture.output_directory)) == {"x/IMG.jpg", "x/IMG.xmp", "y/IMG.png", "y/IMG.xmp"}
    export_fixture.run_export("folders", {"x": ["IMG.jpg", "IMG.png"]})
    assert set(read_files(export_fixture.output_directory)) == {"x/IMG.jpg", "x/IMG.xmp", "x/IMG.png"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows all of these photo names")
def test_export_unsafe_names_become_portable_and_distinct(export_fixture):
    node_names = [
        "../x",
        "..",
        "/",
        "CON",
        "nul.txt",
        "COM¹",
        "😀" * 300,
        "😀" * 301,
        "a:b",
        "a?b",
        "Sea",
        "sea",
        "sea. ",
    ]
    node_names += ["é", "e\u0301", EXPORT_MARKER, "\0", "C:\\x", "lost+found", "a" * 79 + " b", "CON" + " " * 90 + "x"]
    photos = ["aux.jpg", "A.jpg", "a.jpg", "caf\udce9.jpg", "caf\udce8.jpg", "q?.jpg", "é" * 123 + ".jpg", "dir.jpg"]
    layout = {name: [f"{index}.jpg"] for index, name in enumerate(node_names)} | {
        "x": photos,
        ("x", "dir.jpg"): ["z.jpg"],
    }
    originals = [export_fixture.write_photo(path, "tag").read_bytes() for paths in layout.values() for path in paths]
    assert not export_fixture.run_export("folders", layout).problems
    exported = read_files(export_fixture.output_directory)
    assert sorted(content for path, content in exported.items() if path.endswith(".jpg")) == sorted(originals)
    assert len({normalize("NFD", path).casefold() for path in exported}) == 2 * len(originals)
    assert len(list(export_fixture.output_directory.iterdir())) == len(node_names) + 2
    for path in exported:
        for part in path.split("/"):
            validate_filename(part)
            part.encode()
    assert not export_fixture.plan_export("folders", layout).steps


@parametrize_link
def test_export_changed_tree_moves_files_and_removes_empty_directories(library, link):
    library.run_export("folders", LAYOUT, link=link)
    plan = library.plan_export("folders", FLAT_LAYOUT, link=link)
    assert {step.action for step in plan.steps} == {"move"}
    plan.run(Job())
    assert {path.name for path in library.output_directory.iterdir()} == {"all", EXPORT_MARKER}
    assert not library.plan_export("folders", FLAT_LAYOUT, link=link).steps


@parametrize_link
def test_export_edited_and_moved_sources_updates_files(library, link):
    library.run_export("folders", LAYOUT, link=link)
    before = read_files(library.output_directory)
    (library.root / "a.jpg.xmp").unlink()
    library.write_photo("new.jpg", image_seed="b.jpg", progressive=True).replace(library.root / "b.jpg")
    os.renames(library.root / "c.jpg", library.root / "2020/c.jpg")
    outcome = library.run_export("folders", LAYOUT | {"*Dog": ["2020/c.jpg"]}, link=link)
    sources = {"sea/a.jpg": "a.jpg", "sea/boats/b.jpg": "b.jpg", "Dog/c.jpg": "2020/c.jpg"}
    expected = {path: (library.root / source).read_bytes() for path, source in sources.items()}
    archived_paths = {"sea/a.jpg.xmp"} if link == "symbolic" else {"sea/a.jpg.xmp", "sea/boats/b.jpg"}
    assert read_files(library.output_directory) == expected | {
        f"Previous versions/1/{path}": before[path] for path in archived_paths
    }
    assert {problem.path for problem in outcome.problems} == archived_paths


@pytest.mark.parametrize("link", ["hard", "symbolic"])
def test_export_copies_over_links_leaves_sources_unchanged(library, link):
    library.run_export("folders", LAYOUT, link=link)
    before = (library.root / "a.jpg").stat().st_mtime_ns, read_files(library.root)
    library.run_export("folders", LAYOUT)
    assert is_complete(library)
    (library.output_directory / "sea/a.jpg").write_bytes(b"edited")
    assert ((library.root / "a.jpg").stat().st_mtime_ns, read_files(library.root)) == before


def test_export_modified_and_unmanaged_files_are_kept(library):
    library.run_export("folders", LAYOUT)
    (library.output_directory / "Dog/c.jpg").write_bytes(b"retouched")
    (library.output_directory / "all").mkdir()
    (library.output_directory / "all/B.JPG").write_bytes(b"mine")
    outcome = library.run_export("folders", FLAT_LAYOUT)
    exported = read_files(library.output_directory)
    assert (exported.pop("Dog/c.jpg"), exported.pop("all/B.JPG")) == (b"retouched", b"mine")
    assert set(exported) == {"all/a.jpg", "all/a.jpg.xmp", "all/b (2).jpg", "all/c.jpg"}
    assert [problem.path for problem in outcome.problems] == ["Dog/c.jpg"]


def test_export_modified_file_with_same_size_and_mtime_is_kept(library):
    library.run_export("folders", LAYOUT)
    copy = library.output_directory / "sea/a.jpg.xmp"
    status = copy.stat()
    copy.write_bytes(build_xmp("sky"))
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
    (library.root / "a.jpg.xmp").write_bytes(build_xmp("ocean"))
    assert [problem.path for problem in library.run_export("folders", LAYOUT).problems] == ["sea/a.jpg.xmp"]
    assert copy.read_bytes() == build_xmp("sky")


def test_export_undated_photo_reusing_name_keeps_last_copy(library):
    library.run_export("folders", LAYOUT)
    before = read_files(library.output_directory)["sea/boats/b.jpg"]
    other = library.write_photo("b.jpg", image_seed="another download").read_bytes()
    assert [problem.path for problem in library.run_export("folders", LAYOUT).problems] == ["sea/boats/b.jpg"]
    assert (
        read_files(library.output_directory).items()
        >= {"sea/boats/b.jpg": before, "sea/boats/b (2).jpg": other}.items()
    )


@pytest.mark.parametrize("link", ["copy", "hard"])
def test_export_deleted_source_keeps_last_copy_and_sidecar(library, link):
    library.run_export("folders", LAYOUT, link=link)
    before = read_files(library.output_directory)
    (library.root / "a.jpg").unlink()
    (library.root / "a.jpg.xmp").unlink()
    for _ in range(2):
        outcome = library.run_export("folders", LAYOUT | {"sea": []}, link=link)
        assert read_files(library.output_directory) == before
        [problem] = outcome.problems
        assert problem.path == "sea/a.jpg"
        assert "last copy" in problem.reason


def test_export_deleted_companion_keeps_last_copy(library):
    raw = library.write_photo("b.CR2")
    library.run_export("folders", LAYOUT)
    raw.unlink()
    library.run_export("folders", LAYOUT)
    assert (library.output_directory / "sea/boats/b.CR2").exists()


def test_export_dated_photo_reusing_name_keeps_last_copy(library):
    library.run_export("folders", LAYOUT)
    old = (library.root / "c.jpg").read_bytes()
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2024:01:02 03:04:05"}
    new = library.write_photo("c.jpg", image_seed="another", exif=exif).read_bytes()
    library.run_export("folders", LAYOUT)
    assert read_files(library.output_directory / "Dog") == {"c.jpg": old, "c (2).jpg": new}


def test_export_branch_leaves_other_branches_unchanged(library):
    library.run_export("folders", LAYOUT, branch="boats")
    assert set(read_files(library.output_directory)) == {"sea/boats/b.jpg"}
    library.run_export("folders", LAYOUT)
    assert not library.plan_export("folders", LAYOUT, branch="boats").steps
    library.run_export("folders", {"sea": ["a.jpg", "b.jpg"], ("sea", "boats"): ["c.jpg"]}, branch="boats")
    assert set(read_files(library.output_directory)) == {"sea/a.jpg", "sea/a.jpg.xmp", "sea/boats/c.jpg"}


@pytest.mark.parametrize("kind", ["folders", "html", "csv"])
@pytest.mark.parametrize("relative_path", ["photos", "photos/new/deeper", ".", "symlink/new"])
def test_plan_destination_overlapping_library_raises(library, tmp_path, kind, relative_path):
    (tmp_path / "symlink").symlink_to(library.root)
    with pytest.raises(OrganizerError, match="the photo folder"):
        library.plan_export(kind, LAYOUT, destination=tmp_path / relative_path)


def test_plan_nonempty_destination_raises(library, tmp_path):
    library.output_directory.mkdir()
    (library.output_directory / ".DS_Store").touch()
    assert library.plan_export("folders", LAYOUT).steps
    (library.output_directory / "wedding.jpg").touch()
    with pytest.raises(OrganizerError, match="files that no export wrote"):
        library.plan_export("folders", LAYOUT)
    with pytest.raises(OrganizerError, match="is a file"):
        library.plan_export("folders", LAYOUT, destination=library.output_directory / "wedding.jpg")


def test_plan_destination_of_other_kind_or_library_raises(library, tmp_path):
    library.run_export("folders", LAYOUT)
    with pytest.raises(OrganizerError, match="another kind"):
        library.plan_export("html", LAYOUT)
    library.root = library.root.rename(tmp_path / "moved")
    assert not library.plan_export("folders", LAYOUT).steps
    other = ExportFixture(tmp_path)
    other.write_photo("z.jpg")
    library.run_export("folders", LAYOUT)
    with pytest.raises(OrganizerError, match="another photo folder"):
        other.plan_export("folders", {"sea": ["z.jpg"]})


@pytest.mark.parametrize("after_planning", [False, True])
def test_export_symlinks_in_destination_are_not_followed(library, tmp_path, after_planning):
    library.run_export("folders", LAYOUT)
    plan = library.plan_export("folders", FLAT_LAYOUT)
    external_directory = (library.output_directory / "sea").rename(tmp_path / "external_directory")
    before = read_files(external_directory)
    for name in ("sea", "all"):
        (library.output_directory / name).symlink_to(external_directory, target_is_directory=True)
    outcome = plan.run(Job()) if after_planning else library.run_export("folders", FLAT_LAYOUT)
    assert read_files(external_directory) == before
    assert len(outcome.problems) == 4 if after_planning else len(read_files(library.output_directory / "all (2)")) == 4


def test_plan_manifest_paths_outside_destination_are_ignored(library):
    library.run_export("folders", LAYOUT)
    manifest_path = library.output_directory / EXPORT_MARKER
    entry = next(
        entry for entry in map(json.loads, manifest_path.read_text().splitlines()[1:]) if entry[0] == "Dog/c.jpg"
    )
    invalid_lines = [json.dumps([path, *entry[1:]]) for path in ("../photos/c.jpg", str(library.root / "c.jpg"))]
    manifest_path.write_text(manifest_path.read_text() + "\n".join([*invalid_lines, "[1]", "{", "[" * 9999]))
    assert not library.plan_export("folders", LAYOUT).steps


def test_export_corrupt_manifest_neither_removes_nor_duplicates_files(library):
    library.run_export("folders", LAYOUT)
    (library.output_directory / EXPORT_MARKER).write_bytes(b"\xff\0damaged")
    assert not library.run_export("folders", LAYOUT).problems
    assert is_complete(library)
    library.run_export("folders", FLAT_LAYOUT)
    assert set(EXPECTED_SOURCES) < set(read_files(library.output_directory))


def test_export_after_cancellation_completes(library):
    with pytest.raises(Cancelled):
        library.plan_export("folders", LAYOUT).run(create_cancelling_job("Exporting files", 2))
    assert len(read_files(library.output_directory)) == len(library.plan_export("folders", LAYOUT).steps) == 2
    library.run_export("folders", LAYOUT)
    assert is_complete(library)


def test_export_after_crash_completes(library, tmp_path):
    script = f"""
import os, pathlib
from tests.export.export_fixture import ExportFixture
export_fixture = ExportFixture.__new__(ExportFixture)
export_fixture.root = pathlib.Path({str(library.root)!r})
export_fixture.output_directory = pathlib.Path({str(library.output_directory)!r})
replace = os.replace
os.replace = lambda source, target: os._exit(9) if str(target).endswith("b.jpg") else replace(source, target)
export_fixture.run_export("folders", {FLAT_LAYOUT!r})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).returncode == 9
    assert any("partial" in path for path in read_files(library.output_directory))
    library.run_export("folders", LAYOUT)
    assert is_complete(library)


def test_plan_insufficient_free_space_raises(library, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2000))
    with pytest.raises(OrganizerError, match="only 2 kB free"):
        library.plan_export("folders", LAYOUT)


def test_export_full_disk_raises_and_leaves_no_partial_files(library, monkeypatch):
    def raise_disk_full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    plan = library.plan_export("folders", LAYOUT)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fstat", raise_disk_full)
        with pytest.raises(OrganizerError, match="disk is full"):
            plan.run(Job())
    assert not read_files(library.output_directory)
    library.run_export("folders", LAYOUT)
    assert is_complete(library)


def test_export_source_deleted_after_planning_is_reported(library):
    plan = library.plan_export("folders", LAYOUT)
    (library.root / "b.jpg").unlink()
    assert [problem.path for problem in plan.run(Job()).problems] == ["sea/boats/b.jpg"]
    assert len(read_files(library.output_directory)) == 3


def test_export_failed_transfer_keeps_previous_copy(library):
    library.run_export("folders", LAYOUT)
    library.write_photo("c.jpg", progressive=True)
    plan = library.plan_export("folders", FLAT_LAYOUT)
    (library.output_directory / "all/c.jpg").mkdir(parents=True)
    assert [problem.path for problem in plan.run(Job()).problems] == ["all/c.jpg", "Dog/c.jpg"]
    assert (library.output_directory / "Dog/c.jpg").exists()


@parametrize_link
@pytest.mark.parametrize("layout", [LAYOUT, FLAT_LAYOUT])
def test_export_target_of_library_symlink_is_kept(library, layout, link):
    library.run_export("folders", LAYOUT)
    original = library.root / "c.jpg"
    content = original.read_bytes()
    original.unlink()
    original.symlink_to(library.output_directory / "Dog/c.jpg")
    library.run_export("folders", layout, link=link)
    assert original.read_bytes() == content
