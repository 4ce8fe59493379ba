"""Exports of a query or a selection, and of libraries with several drives."""

import csv
import json
import re

import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from organizer.sources.export_markers import EXPORT_MARKER
from tests.export.export_fixture import read_files
from tests.sample_library import write_photo

KEYWORDS = {"a/IMG.jpg": "dog", "b/IMG.jpg": "dog", "c/x.jpg": "divorce", "c/y.jpg": "divorce", "c/z.jpg": "dog"}
ALBUM = ["c/z.jpg", "a/IMG.jpg", "b/IMG.jpg"]


@pytest.fixture
def library(tmp_path):
    for path, keyword in KEYWORDS.items():
        write_photo(tmp_path / "photos" / path, [keyword], pixel_seed=path, title=f"Title {path[0]}")
    with Library(tmp_path / "photos", pixels="off") as library:
        library.label("Rex", ["a/IMG.jpg"])
        library.label("Secret", ["c/x.jpg"])
        yield library


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def read_page_data(directory):
    return json.loads(re.search(r'application/json">([^<]*)', (directory / "index.html").read_text())[1])


def test_flat_album_keeps_order_labels_and_equal_names(library, tmp_path):
    library.albums.add("Print", ALBUM)
    for kind in ("csv", "html", "folders"):
        options = ExportOptions(kind, tmp_path / kind, flat=True)
        assert library.preview_export(options, query="album:Print").photo_count == 3
        assert not library.export(options, query="album:Print").problems
        assert not library.preview_export(options, query="album:Print").steps
    rows = read_rows(tmp_path / "csv")
    assert [row["path"] for row in rows] == ALBUM
    assert (rows[1]["label"], rows[1]["placed"]) == ("Rex", "yes")
    assert [photo[1] for photo in read_page_data(tmp_path / "html")["photos"]] == ["Title c", "Title a", "Title b"]
    files = read_files(tmp_path / "folders")
    assert len(files) == 6
    for name, source in zip(("z.jpg", "IMG.jpg", "IMG (2).jpg"), ALBUM, strict=True):
        assert files[name] == (library.folder / source).read_bytes()


def test_selection_over_wider_export_loses_nothing(library, tmp_path):
    folders, table, gallery = (ExportOptions(kind, tmp_path / kind) for kind in ("folders", "csv", "html"))
    for options in (ExportOptions("xmp"), folders, table, gallery):
        library.export(options)
    before = {kind: read_files(tmp_path / kind) for kind in ("folders", "html", "photos")}
    whole_table = table.destination.read_bytes()

    assert not library.preview_export(folders, query="dog").steps
    library.export(ExportOptions("folders", folders.destination, flat=True), query="dog")
    library.export(folders, library.tree(by="directory"), photos=["c/z.jpg"])
    library.export(folders, library.tree(among=library.search("dog")))
    library.export(ExportOptions("xmp"), query="dog")
    with pytest.raises(OrganizerError, match="2 photos that this export would take out"):
        library.export(gallery, query="dog")
    for kind, files in before.items():
        assert files.items() <= read_files(tmp_path / kind).items()

    assert "has other photos too" in library.export(table, query="dog").summary
    assert [path.read_bytes() for path in tmp_path.glob("csv (earlier*")] == [whole_table]
    assert "has labels" in library.export(table, library.tree(by="date")).summary


def test_gallery_of_selection_reveals_no_other_photo(library, tmp_path):
    library.export(ExportOptions("html", tmp_path / "html"))
    result = library.export(ExportOptions("html", tmp_path / "html", replace=True), query="dog")
    assert "takes 2 photos out" in result.summary
    files = read_files(tmp_path / "html")
    assert len(files) == 7
    assert not re.search(b"divorce|Secret", files["index.html"])
    header = json.loads((tmp_path / "html" / EXPORT_MARKER).read_text().splitlines()[0])
    assert set(header["sample"]) == {value % 2**32 for value in library.search("dog").fingerprints.tolist()}


def test_rejected_photos_are_exported_unless_query_or_gallery_omits_them(library, tmp_path):
    library.flag("reject", ["c/z.jpg"])
    for kind, query, expected_count in (("folders", None, 5), ("folders", "-flag:reject", 4), ("html", "dog", 2)):
        assert library.preview_export(ExportOptions(kind, tmp_path / kind), query=query).photo_count == expected_count


@pytest.mark.parametrize("arguments", [{"query": "unicorn"}, {"photos": []}, {"query": "dog", "branch": "Secret"}])
def test_empty_selection_is_refused(library, tmp_path, arguments):
    with pytest.raises(OrganizerError, match="No photo matches"):
        library.export(ExportOptions("folders", tmp_path / "out"), **arguments)
    assert not (tmp_path / "out").exists()


def test_added_directory_is_exported_and_kept_while_offline(library, tmp_path):
    drive = tmp_path / "drive"
    write_photo(drive / "d.jpg", ["boat"])
    (drive / "NKSC_PARAM").mkdir()
    (drive / "NKSC_PARAM/d.jpg.nksc").write_text("edits")
    library.directories.add(drive)
    library.label("Boats", [drive / "d.jpg"])
    with pytest.raises(OrganizerError, match="is in the photo folder"):
        library.export(ExportOptions("csv", drive / "table.csv"))
    all_options = [ExportOptions(kind, tmp_path / kind) for kind in ("folders", "html", "csv")]
    all_options = [ExportOptions("xmp"), *all_options, ExportOptions("folders", tmp_path / "links", "symbolic")]
    for options in all_options:
        assert not library.export(options).problems
    assert (tmp_path / "folders/Boats/d.jpg.nksc").read_text() == "edits"

    drive.rename(tmp_path / "unplugged")
    library.scan()
    for options in all_options:
        preview = library.preview_export(options)
        assert not preview.steps
        assert (preview.photo_count, len(preview.problems)) == ((5, 1) if options.kind == "xmp" else (6, 0))
    for kind in ("folders", "html"):
        (problem,) = library.export(ExportOptions(kind, tmp_path / f"new {kind}")).problems
        assert "1 offline photo" in problem.reason
    with pytest.raises(OrganizerError, match="is in the photo folder"):
        library.export(ExportOptions("folders", drive / "out"))
    assert not drive.exists()
