import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job
from organizer.sources import directory_walk
from organizer.sources.directory_walk import is_skipped, list_directory_tree
from organizer.sources.export_markers import EXPORT_MARKER
from tests.sources.file_builders import format_keyword_xmp, scan_files, write_files

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and POSIX names")


@pytest.mark.parametrize(
    "path",
    [
        "@eaDir/b.jpg",
        "2019/#recycle/b.jpg",
        "$RECYCLE.BIN/b.jpg",
        ".thumbnails/b.jpg",
        "._a.jpg",
        "__MACOSX/b.jpg",
        "Catalog Previews.lrdata/0/b.jpg",
        "Photos.photoslibrary/resources/b.jpg",
        ".ts/a.jpg.jpg",
    ],
)
def test_walk_cache_and_trash_directories_are_skipped(tmp_path, path):
    assert list(scan_files(tmp_path, {"a.jpg": ..., path: ...}).photos) == ["a.jpg"]


def test_walk_names_similar_to_skipped_are_listed(tmp_path):
    files = dict.fromkeys(["Photos.photoslibrary/originals/0/a.jpg", "clips.ts/x/b.jpg", "recycled/c.jpg"], ...)
    assert scan_files(tmp_path, files).photos.keys() == files.keys()


def test_walk_export_directory_is_skipped_unless_root(tmp_path):
    assert not scan_files(tmp_path, {f"out/{EXPORT_MARKER}": "", "out/a.jpg": ..., "out/sea/b.jpg": ...}).photos
    assert list(scan_files(tmp_path / "out").photos) == ["a.jpg", "sea/b.jpg"]


@pytest.mark.parametrize(
    "spelling", ["2019/Été", "2019\\Été\\", "2019/E\u0301te\u0301", "./2019/été", "{root}/2019/Été"]
)
def test_walk_excluded_directories_are_skipped(tmp_path, spelling):
    files = {"2019/Été/deep/a.jpg": ..., "2019/Été 2/b.jpg": ...}
    assert list(scan_files(tmp_path, files, excluded=[spelling.format(root=tmp_path)]).photos) == ["2019/Été 2/b.jpg"]


@posix_only
def test_walk_symlinks_are_followed_once_without_cycles(tmp_path):
    write_files(tmp_path, {"photos/z/a.jpg": ..., "drive/b.jpg": ..., "private/c.jpg": ...})
    links = {"photos/again": "z", "photos/z/up": "../..", "photos/far": "../drive", "drive/self": ".", "photos/o": "o"}
    for link, target in (links | {"photos/dead.jpg": "nowhere.jpg"}).items():
        (tmp_path / link).symlink_to(target)
    result = scan_files(tmp_path / "photos")
    assert list(result.photos) == ["far/b.jpg", "z/a.jpg"]
    assert result.problems.keys() == {"dead.jpg", "o"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_walk_non_utf_8_names_and_pipes_are_handled(tmp_path):
    name = os.fsdecode(b"caf\xe9/\xff.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert scan_files(tmp_path, {name: ..., f"{name}.xmp": format_keyword_xmp("sea")}).keywords == {name: ("sea",)}


def test_walk_unreadable_directory_is_reported(tmp_path, monkeypatch):
    write_files(tmp_path, {"locked/a.jpg": ..., "open/b.jpg": ...})
    scandir = os.scandir

    def deny_locked_directory(path):  # Permissions would not stop an administrator.
        if os.path.basename(path) == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", deny_locked_directory)
    result = scan_files(tmp_path)
    assert list(result.photos) == ["open/b.jpg"]
    assert result.problems == {"locked": "It cannot be read: permission denied."}
    with pytest.raises(OrganizerError, match="permission denied"):
        scan_files(tmp_path / "locked")


def test_walk_root_not_a_directory_raises(tmp_path):
    write_files(tmp_path, {"a.jpg": ...})
    with pytest.raises(OrganizerError, match="does not exist"):
        scan_files(tmp_path / "unplugged")
    with pytest.raises(OrganizerError, match="not a directory"):
        scan_files(tmp_path / "a.jpg")


def test_digest_changes_only_with_listed_files(tmp_path):
    digests = [scan_files(tmp_path, {"a.jpg": ...}).digest]
    assert scan_files(tmp_path, {".DS_Store": "", "a.jpg.xmp.bak": "", "Thumbs.db": ""}).digest == digests[0]
    digests.append(scan_files(tmp_path, {"a.txt": "sea"}).digest)
    os.utime(tmp_path / "a.txt", (1, 1))
    digests.append(scan_files(tmp_path).digest)
    (tmp_path / "a.jpg").rename(tmp_path / "b.jpg")
    digests.append(scan_files(tmp_path).digest)
    assert len(set(digests)) == 4


def test_is_skipped_tagspaces_directory_is_false():
    assert [is_skipped(name) for name in (".ts", ".git", "a.XMP.bak", "a.xmp")] == [False, True, True, False]


def test_walk_cancelled_job_raises(tmp_path):
    write_files(tmp_path, {"a.jpg": ...})
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        list_directory_tree(tmp_path, job=job)


def test_walk_import_loads_no_format_reader():
    code = "import sys, organizer.sources.directory_walk, organizer.sources.item_reader; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"lxml", "numpy", "PIL", "charset_normalizer", "organizer.sources.formats"} & set(modules)


@pytest.mark.parametrize("max_entry_count", [1, 5, 12, 22, 100])
def test_walk_entry_limit_bounds_the_listing(tmp_path, max_entry_count):
    write_files(tmp_path, {f"{directory}/{index}.jpg": "" for directory in "ab" for index in range(10)})
    snapshot = list_directory_tree(tmp_path, job=Job(), max_entry_count=max_entry_count)
    file_count = sum(len(directory.stat_signatures) for directory in snapshot.directories)
    assert file_count == min(max(max_entry_count - 2, 0), 20)


@pytest.mark.parametrize("max_entry_count", range(1, 24))
def test_walk_entry_limit_still_skips_exports(tmp_path, max_entry_count):
    write_files(tmp_path, {f"out/{name}": "" for name in (EXPORT_MARKER, *(f"{index}.jpg" for index in range(20)))})
    snapshot = list_directory_tree(tmp_path, job=Job(), max_entry_count=max_entry_count)
    assert [directory.prefix for directory in snapshot.directories] == [""]


@pytest.mark.parametrize("status", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_cloud_placeholders_are_omitted_and_counted(tmp_path, monkeypatch, status):
    placeholder = b"cloud"
    is_placeholder = directory_walk._is_placeholder
    monkeypatch.setattr(directory_walk, "_HAS_PLACEHOLDERS", True)
    monkeypatch.setattr(
        directory_walk,
        "_is_placeholder",
        lambda result: is_placeholder(SimpleNamespace(**status) if result.st_size == len(placeholder) else result),
    )
    files = dict.fromkeys(["a.txt", "b.jpg", "online/c.jpg", "online/tags.csv"], placeholder)
    result = scan_files(tmp_path, files | {"a.jpg": ...})
    assert (result.keywords, result.problems) == ({"a.jpg": ("cloud",)}, {})
    assert "omits 2 photos stored only in the cloud" in result.advice[0]
