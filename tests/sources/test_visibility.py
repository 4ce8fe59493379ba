"""Photos that another program rejects or hides, in every format except XMP."""

import pytest

from tests.sources.file_builders import (
    create_exif,
    create_image,
    format_xmp,
    scan_files,
    scan_single_photo,
    write_files,
)

TAKEOUT = {"photoTakenTime": {"timestamp": "1563120131"}}
FLICKR = {"id": "1", "date_taken": "2019-07-14 18:02:11"}


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (TAKEOUT | {"trashed": True, "archived": True}, "trashed"),
        (TAKEOUT | {"archived": True, "favorited": True}, "archived"),
        (TAKEOUT | {"inLockedFolder": True}, "locked"),
        (TAKEOUT | {"archived": False, "trashed": False}, None),
        (FLICKR | {"privacy": "private"}, "hidden"),
        (FLICKR | {"privacy": "friends & family"}, "hidden"),
        (FLICKR | {"privacy": "public"}, None),
        (FLICKR | {"ispublic": 0}, "hidden"),
        ({"photo": FLICKR | {"visibility": {"ispublic": 0, "isfriend": 1}}}, "hidden"),
        ({"photo": FLICKR | {"visibility": {"ispublic": 1, "isfriend": 0}}}, None),
        ([{"SourceFile": "a.jpg", "XMP": {"Hidden": True}}], "hidden"),
        ({"isArchived": True}, "archived"),
        ({"visibility": "locked"}, "locked"),
        ({"visibility": "timeline", "deletedAt": None, "is_trashed": False}, None),
        ({"DeletedAt": "2021-01-01T10:00:00Z"}, "trashed"),
        ({"Private": True}, "hidden"),
        ({"category": "reddit", "archived": True, "locked": True}, None),
        ({"category": "reddit", "archived": True, "is_private": True}, "hidden"),
    ],
)
def test_hidden_reason_json_sidecar_is_read(tmp_path, document, expected):
    assert scan_single_photo(tmp_path, {"a.jpg": ..., "a.jpg.json": document}).hidden_reason == expected


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": {"rating": -1}},
        {"a.json": {"stars": 3, "flag": "Rejected"}},
        {"a.json": [{"SourceFile": "a.jpg", "EXIF:Rating": 3, "XMP:Rating": -1}]},
        {"a.json": [{"SourceFile": "a.jpg", "EXIF": {"Rating": -1}, "XMP": {"Rating": 3}}]},
        {"a.json": [{"SourceFile": "a.jpg", "PickLabel": 1}]},
        {"a.json": [{"SourceFile": "a.jpg", "Pick": -1}]},
        {".ts/a.jpg.json": {"tags": [], "rejected": True}},
        {"t.csv": "file,rejected\na.jpg,yes"},
        {"t.csv": "SourceFile,Rating\na.jpg,-1"},
        {"a.jpg": create_image(exif=create_exif({0x4746: 0xFFFF}))},
        {"a.jpg": create_image(exif=create_exif({0x4746: -1}))},
        {"a.nef": ..., "a.nef.json": {"rating": -1}},
    ],
)
def test_reject_flag_from_any_source_overrides_a_pick(tmp_path, files):
    picked = {"a.jpg": ..., "a.jpg.xmp": format_xmp(attributes='xmpDM:pick="1"')}
    assert scan_single_photo(tmp_path, picked).flag == "pick"
    assert scan_single_photo(tmp_path, files).flag == "reject"


def test_hidden_reason_of_companion_applies_to_the_item(tmp_path):
    files = {"a.jpg": ..., "a.jpg.json": TAKEOUT, "a.nef": ..., "a.nef.json": TAKEOUT | {"archived": True}}
    assert scan_single_photo(tmp_path, files).hidden_reason == "archived"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Photo Details.csv", "imgName,favorite,hidden,deleted\na.jpg,no,no,no\nb.jpg,no,yes,no\nc.jpg,no,no,yes"),
        (
            "osxphotos.csv",
            "filename,original_filename,hidden,intrash\nX.jpg,a.jpg,False,\nY.jpg,b.jpg,True,\nZ.jpg,c.jpg,False,True",
        ),
        ("t.jsonl", '{"file": "b.jpg", "hidden": true}\n{"file": "c.jpg", "deleted": 1}'),
        ("t.json", {"b.jpg": {"private": True}, "c.jpg": {"in_trash": True}}),
    ],
)
def test_hidden_reason_table_without_tag_column_is_read(tmp_path, name, content):
    photos = scan_files(tmp_path, {"a.jpg": ..., "b.jpg": ..., "c.jpg": ..., name: content}).photos
    assert [photo.hidden_reason for photo in photos.values()] == [None, "hidden", "trashed"]


def test_hidden_reason_ambiguous_row_hides_every_candidate_without_tagging(tmp_path):
    files = {"x/a.jpg": ..., "y/a.jpg": ..., "y/b.jpg": ..., "t.csv": "file,tags,hidden\na.jpg,sea,yes"}
    photos = scan_files(tmp_path, files).photos.values()
    assert [(photo.hidden_reason, photo.keywords) for photo in photos] == [("hidden", ()), ("hidden", ()), (None, ())]


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ("Takeout/Google Photos/Trash", "trashed"),
        ("Takeout 2/Google Photos/Bin", "trashed"),
        ("Takeout/Google Fotos/Papierkorb", "trashed"),
        ("Google Photos/Archive", "archived"),
        ("renamed/Archive", "archived"),
        ("Takeout/Google Photos/Locked Folder", "locked"),
        ("iCloud Photos Part 2 of 6/Recently Deleted", "trashed"),
        ("Takeout/Google Photos/Rome", None),
        ("Takeout/Drive/Archive", None),
        ("Archive/2019", None),
    ],
)
def test_hidden_reason_export_directory_applies_without_sidecar(tmp_path, directory, expected):
    files = {f"{directory}/a.jpg": ..., "renamed/Photos from 2019/b.jpg": ...}
    reasons = {path: photo.hidden_reason for path, photo in scan_files(tmp_path, files).photos.items()}
    assert reasons == {f"{directory}/a.jpg": expected, "renamed/Photos from 2019/b.jpg": None}


def test_hidden_reason_root_inside_takeout_trash_applies(tmp_path):
    write_files(tmp_path, {"Google Photos/Trash/a.jpg": ...})
    assert scan_single_photo(tmp_path / "Google Photos" / "Trash", {}).hidden_reason == "trashed"
