import struct
from fractions import Fraction

import pytest

from organizer.jobs import Job
from organizer.sources.directory_walk import list_directory_tree
from organizer.sources.item_reader import read_item
from organizer.sources.pairing import pair_files
from tests.sources.file_builders import (
    CONTENT_ID_KEY,
    create_exif,
    create_image,
    format_keyword_xmp,
    format_xmp,
    scan_files,
    scan_single_photo,
    write_files,
    write_video,
)


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.xmp"),
        ("a.jpg", "a.xmp"),
        ("A.JPG", "a.jpg.XMP"),
        ("v1.2.jpg", "v1.2.xmp"),
        ("Été.jpg", "E\u0301te\u0301.jpg.xmp"),
        ("E\u0301te\u0301.jpg", "Été.xmp"),
        ("a.jpg", "a_01.jpg.xmp"),
    ],
)
def test_sidecar_name_variants_are_paired(tmp_path, photo, sidecar):
    result = scan_single_photo(tmp_path, {photo: ..., sidecar: format_keyword_xmp("sea")})
    assert (result.keywords, result.sidecars) == (("sea",), (sidecar,))


def test_sidecar_with_extension_applies_to_one_file(tmp_path):
    files = {
        "a.jpg": ...,
        "a.tif": ...,
        "a_01.jpg": ...,
        "a.tif.xmp": format_keyword_xmp("tif"),
        "a.xmp": format_keyword_xmp("both"),
    }
    result = scan_files(tmp_path, files | {"a_01.jpg.xmp": format_keyword_xmp("other")})
    assert result.keywords == {"a.jpg": ("both",), "a.tif": ("tif", "both"), "a_01.jpg": ("other",)}


def test_sidecar_for_extension_property_selects_file(tmp_path):
    sidecar = format_xmp("<dc:subject>sea</dc:subject>", attributes='photoshop:SidecarForExtension="NEF"')
    result = scan_files(tmp_path, {"a.nef": ..., "a.tif": ..., "a.xmp": sidecar})
    assert result.keywords == {"a.nef": ("sea",), "a.tif": ()}


def test_raw_and_jpeg_same_stem_form_one_item_with_alias(tmp_path):
    raw = scan_single_photo(
        tmp_path, {"a.NEF": ..., "a.NEF.xmp": format_xmp("<dc:subject>sea</dc:subject><xmp:Rating>4</xmp:Rating>")}
    )
    result = scan_files(tmp_path, {"a.jpg": ..., "a.jpg.xmp": format_xmp("<xmp:Rating>0</xmp:Rating>")})
    (photo,) = result.photos.values()
    assert (photo.path, photo.companions, photo.keywords, photo.stars) == ("a.jpg", ("a.NEF",), ("sea",), 4)
    assert result.aliases == {"a.jpg": (raw.fingerprint,)}


@pytest.mark.parametrize("corrupt_data", [b"", bytes(1000)])
def test_raw_with_corrupt_jpeg_is_kept(tmp_path, corrupt_data):
    result = scan_files(tmp_path, {"a.nef": ..., "a.jpg": corrupt_data, "a.xmp": format_keyword_xmp("sea")})
    assert (result.keywords, list(result.problems)) == ({"a.nef": ("sea",)}, ["a.jpg"])


def create_dated_image(kind, taken):
    return create_image(kind, exif=create_exif({}, {0x9003: taken}))


@pytest.mark.parametrize(
    ("raw_taken", "keywords"),
    [
        ("2019:07:14 18:02:10", {"a.jpg": ("jpeg", "raw")}),
        ("2019:07:14 12:32:11", {"a.jpg": ("jpeg", "raw")}),  # Only the JPEG's time zone was corrected.
        ("2019:07:14 18:05:40", {"a.jpg": ("jpeg",), "a.nef": ("raw",)}),
        ("2023:02:01 18:02:11", {"a.jpg": ("jpeg",), "a.nef": ("raw",)}),
    ],
)
def test_raw_with_other_capture_time_is_separate(tmp_path, raw_taken, keywords):
    files = {"a.jpg": create_dated_image("JPEG", "2019:07:14 18:02:11"), "a.nef": create_dated_image("TIFF", raw_taken)}
    assert (
        scan_files(
            tmp_path, files | {"a.jpg.xmp": format_keyword_xmp("jpeg"), "a.nef.xmp": format_keyword_xmp("raw")}
        ).keywords
        == keywords
    )


@pytest.mark.parametrize(
    ("clip", "is_live"),
    [
        ({}, False),
        ({"creation_time": "2019-07-14T16:02:10Z"}, True),
        ({"creation_time": "2021-01-03T09:40:00Z"}, False),
        ({"creation_time": "2019-07-14T16:02:10Z", "rate": Fraction(1, 5)}, False),
    ],
)
def test_live_photo_without_id_requires_short_simultaneous_video(tmp_path, clip, is_live):
    write_video(tmp_path / "a.mov", **clip)
    photos = scan_files(tmp_path, {"a.heic": create_dated_image("HEIF", "2019:07:14 18:02:11")}).photos
    assert {path: photo.companions for path, photo in photos.items()} == (
        {"a.heic": ("a.mov",)} if is_live else {"a.heic": (), "a.mov": ()}
    )


@pytest.mark.parametrize("video_metadata", [{}, {"creation_time": "2019-07-14T16:02:10Z"}, {CONTENT_ID_KEY: "A-1"}])
def test_live_photo_image_without_date_or_id_is_not_paired(tmp_path, video_metadata):
    write_video(tmp_path / "1.mp4", **video_metadata)
    assert list(scan_files(tmp_path, {"1.jpg": ...}).photos) == ["1.jpg", "1.mp4"]


@pytest.mark.parametrize(("extension", "kind"), [("jpg", "JPEG"), ("heic", "HEIF")])
@pytest.mark.parametrize(
    ("video_metadata", "is_paired"),
    [
        ({CONTENT_ID_KEY: "AB12-CD34"}, True),
        ({CONTENT_ID_KEY: "AB12-CD34", "creation_time": "2021-01-03T09:40:00Z"}, True),
        ({CONTENT_ID_KEY: "EF56-0000", "creation_time": "2019-07-14T16:02:10Z"}, False),
        ({"creation_time": "2019-07-14T16:02:10Z"}, True),
        ({}, False),
    ],
)
def test_live_photo_content_ids_take_precedence_over_dates(tmp_path, extension, kind, video_metadata, is_paired):
    maker_note = b"Apple iOS\0\0\x01MM" + struct.pack(">HHHIII", 1, 0x11, 2, 10, 32, 0) + b"AB12-CD34\0"
    image = create_image(kind, exif=create_exif({0x010F: "Apple"}, {0x9003: "2019:07:14 18:02:11", 0x927C: maker_note}))
    write_video(tmp_path / "a.mov", **video_metadata)
    photos = scan_files(tmp_path, {f"a.{extension}": image}).photos
    assert (photos[f"a.{extension}"].companions, len(photos)) == ((("a.mov",), 1) if is_paired else ((), 2))


def test_advice_unsupported_images_are_counted(tmp_path):
    (advice,) = scan_files(tmp_path, {"a.jpg": ..., "b.PSD": "8BPS", "c.jxl": "x"}).advice
    assert "2 pictures" in advice
    assert ".jxl and .psd" in advice


@pytest.mark.parametrize(
    "change",
    [
        {"a.jpg": create_image(seed=9, quality=5)},
        {"a.nef": ...},
        {"a.xmp": format_keyword_xmp("sea", "sky")},
        {"a.txt": "sky"},
        {"tags.csv": "file,tags\na.jpg,sky\nb.jpg,dog"},
    ],
)
def test_signature_after_change_differs_only_for_changed_item(tmp_path, change):
    files = {
        "a.jpg": ...,
        "b.jpg": ...,
        "a.xmp": format_keyword_xmp("sea"),
        "tags.csv": "file,tags\na.jpg,sea\nb.jpg,dog",
    }
    before, after = scan_files(tmp_path, files).signatures, scan_files(tmp_path, change).signatures
    assert before["a.jpg"] != after["a.jpg"]
    assert before["b.jpg"] == after["b.jpg"]


def test_tags_from_several_sources_are_merged_with_origins(tmp_path):
    files = {
        "a.jpg": create_image(xmp=format_keyword_xmp("sea").encode()),
        "a.xmp": format_keyword_xmp("sky", "sea"),
        "a.txt": "dog",
    }
    photo = scan_single_photo(tmp_path, files | {"metadata.csv": "file_name,tags\na.jpg,sand"})
    assert photo.keywords == ("sky", "sea", "dog", "sand")
    assert dict(photo.origins) == {
        "XMP sidecar": ("sky", "sea"),
        "Text sidecar": ("dog",),
        "metadata.csv": ("sand",),
        "Embedded XMP": ("sea",),
    }


def test_advice_lightroom_catalog_with_untagged_photos_is_given(tmp_path):
    assert not scan_files(tmp_path, {"a.jpg": ...}).advice
    (advice,) = scan_files(tmp_path, {"Lightroom/Mine.lrcat": ""}).advice
    assert "Mine.lrcat" in advice
    assert "Save Metadata to Files" in advice
    assert not scan_files(tmp_path, {"a.jpg": create_image(xmp=format_keyword_xmp("sea").encode())}).advice


def test_scan_any_directory_modifies_no_file(tmp_path):
    def read_files():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}

    write_files(
        tmp_path, {"a.jpg": ..., "a.xmp": format_keyword_xmp("sea"), "b.jpg": b"", "tags.csv": "file,tags\na.jpg,sky"}
    )
    before = read_files()
    scan_files(tmp_path)
    assert read_files() == before


@pytest.mark.parametrize("path", ["a.jpg", "a.xmp", "tags.csv"])
def test_problem_is_transient_for_os_error_but_not_for_corrupt_file(tmp_path, path):
    result = scan_files(
        tmp_path, {"a.jpg": ..., "a.xmp": format_keyword_xmp("sea"), "tags.csv": "file,tags\na.jpg,sky", path: "<"}
    )
    assert (list(result.problems), result.transient_paths) == ([path], set())

    snapshot = list_directory_tree(tmp_path, job=Job())
    (tmp_path / path).unlink()
    pairing = pair_files(snapshot, Job())
    (result,) = read_item(tmp_path, pairing.items[0])
    problems = (*pairing.problems, *result.problems)
    assert [(problem.path, problem.is_transient) for problem in problems] == [(path, True)]


@pytest.mark.parametrize(
    ("stem", "image_suffix", "companion_suffix"),
    [
        ("PXL_20240302_100500123", ".RAW-01.COVER.jpg", ".RAW-02.ORIGINAL.dng"),
        ("PXL_20240302_100500123", ".RAW-01.MP.COVER.jpg", ".RAW-02.ORIGINAL.dng"),
        ("A0000000-0000-4000-8000-000000000001", ".jpeg", "_3.mov"),
        ("A0000000-0000-4000-8000-000000000001", ".jpeg", "_4.nef"),
    ],
)
def test_companion_with_other_stem_is_paired(tmp_path, stem, image_suffix, companion_suffix):
    files = {stem + image_suffix: create_dated_image("JPEG", "2019:07:14 18:02:11")}
    if companion_suffix.endswith(".mov"):
        write_video(tmp_path / (stem + companion_suffix), creation_time="2019-07-14T16:02:11Z")
    else:
        files[stem + companion_suffix] = ...
    assert scan_single_photo(tmp_path, files).companions == (stem + companion_suffix,)
