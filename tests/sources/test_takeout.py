import pytest

from tests.sources.file_builders import create_exif, create_image, format_xmp, scan_files, scan_single_photo

LONG_NAME = "Screenshot_20190714-180211_Some Very Long Application Name"
TIMESTAMP = "1563120131"  # 2019-07-14T16:02:11 UTC.


def create_record(person="Ada", **fields):
    return {"title": "upload.jpg", "photoTakenTime": {"timestamp": TIMESTAMP}, "people": [{"name": person}]} | fields


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a(1).jpg", "a(1).jpg.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-edited.jpg", "a.HEIC.supplemental-metadata.json"),
        ("a-modifie\u0301.jpg", "a.jpg.json"),
        ("a-ha editado(1).jpg", "a.jpg(1).json"),
        ("a(1)-EFFECTS.jpg", "a.jpg(1).json"),
        *(
            (f"{LONG_NAME[:n]}.jpg", f"{LONG_NAME[:n]}.jpg.supplemental-metadata"[:46] + ".json")
            for n in (30, 40, 41, 42, 44, 45, 47)
        ),
        (f"{LONG_NAME[:47]}(1).jpg", f"{LONG_NAME[:46]}(1).json"),
        (f"{LONG_NAME[:43]}-edi.jpg", f"{LONG_NAME[:43]}.jp.json"),
        (f"😀{LONG_NAME[:44]}.jpg", f"😀{LONG_NAME[:44]}.json"),
        (f"😀{LONG_NAME[:45]}.jpg", f"😀{LONG_NAME[:44]}.json"),
        ("Takeout/Google Photos/Rome/a.jpg", "Takeout 2/Google Photos/Rome/a.jpg.json"),
    ],
)
def test_takeout_name_variants_are_paired(tmp_path, photo, sidecar):
    assert scan_single_photo(tmp_path, {photo: ..., sidecar: create_record()}).keywords == ("Ada",)


def test_takeout_similar_names_keep_own_sidecars(tmp_path):
    pairs = {
        "a.jpg": "a.jpg.supplemental-metadata.json",
        "a(1).jpg": "a.jpg.supplemental-metadata(1).json",
        "a.tif": "a.tif.supplemental-metadata.json",
        f"{LONG_NAME[:46]}1.jpg": f"{LONG_NAME[:46]}(1).json",
        f"{LONG_NAME[:46]}2.jpg": f"{LONG_NAME[:46]}.json",
        "Takeout/Rome/b.jpg": "Takeout/Rome/b.jpg.json",
        "Takeout 2/Rome/b.jpg": "Takeout 2/Rome/b.jpg.json",
    }
    files = dict.fromkeys([*pairs, "a(2).jpg", "Takeout/Oslo/b.jpg"], ...)
    files |= {sidecar: create_record(photo, title=photo) for photo, sidecar in pairs.items()}
    expected = {photo: (photo,) for photo in pairs} | {"a(2).jpg": (), "Takeout/Oslo/b.jpg": ()}
    assert scan_files(tmp_path, files).keywords == expected


def test_takeout_fields_are_read(tmp_path):
    locations = {"geoData": {"latitude": 0.0, "longitude": 0.0}, "geoDataExif": {"latitude": 41.9, "longitude": 12.5}}
    photo = scan_single_photo(
        tmp_path, {"a.jpg": ..., "a.json": create_record(description="Dinner", favorited=True, **locations)}
    )
    assert (photo.title, photo.description, photo.flag) == (None, "Dinner", "pick")
    assert (photo.taken, photo.position) == ("2019-07-14T16:02:11", (41.9, 12.5))


@pytest.mark.parametrize(
    ("clock", "taken"), [("2019:07:14 18:02:11", "2019-07-14T18:02:11"), ("2000:01:01 00:00:00", "2019-07-14T16:02:11")]
)
def test_takeout_utc_time_overrides_only_if_corrected(tmp_path, clock, taken):
    jpeg = create_image(exif=create_exif({}, details={0x9003: clock}))
    assert scan_single_photo(tmp_path, {"a.jpg": jpeg, "a.json": create_record()}).taken == taken


def test_takeout_album_titles_except_years_become_keywords(tmp_path):
    albums = {
        "a/metadata.json": {"title": "Rome", "access": "protected"},
        "b/me\u0301tadonne\u0301es.json": {"albumData": {"title": "Noël"}},
        "c/metadata.json": {"title": "Photos from 2019"},
        "d/metadata.json": {"title": "A data set", "licence": "none"},
    }
    result = scan_files(tmp_path, albums | {f"{directory}/1.jpg": ... for directory in "abcd"})
    assert list(result.keywords.values()) == [("Rome",), ("Noël",), (), ()]
    assert not result.problems


@pytest.mark.parametrize("suffix", ["-измененный", "-düzenlendi", "-已修改", "-มีการแก้ไข"])
def test_takeout_edit_suffix_in_any_language_needs_takeout_json(tmp_path, suffix):
    files = {f"a{suffix}.jpg": ..., "a.jpg.json": create_record(), f"b{suffix}.jpg": ..., "b.jpg.json": {"tags": ["x"]}}
    result = scan_files(tmp_path, files | {"a-2.jpg": ...})
    assert result.keywords == {f"a{suffix}.jpg": ("Ada",), f"b{suffix}.jpg": (), "a-2.jpg": ()}


def test_takeout_truncated_names_with_counters_keep_own_sidecars(tmp_path):
    stem = LONG_NAME[:46]
    photos = {"": f"{stem}a", "(1)": f"{stem}b", "(2)": f"{stem}a(1)"}
    files = {f"{photo}.jpg": ... for photo in (*photos.values(), f"{stem}a(5)")}
    files |= {f"{stem}{n}.json": create_record(photo, title=f"{photo[:47]}xyz.jpg") for n, photo in photos.items()}
    expected = {f"{photo}.jpg": (photo,) for photo in photos.values()} | {f"{stem}a(5).jpg": ()}
    assert scan_files(tmp_path, files).keywords == expected


def test_takeout_album_copies_merge_into_year_directory(tmp_path):
    year, album = "Takeout/Photos from 2019/", "Takeout 2/Lake/"
    image, other_image = (create_image("BMP", seed) for seed in (0, 1))
    files = {f"{year}{name}.bmp": image for name in ("a(1)", "b", "c")} | {f"{year}a.bmp(1).json": create_record()}
    files |= {f"{album}a.bmp": image, f"{album}a.bmp.json": create_record(), f"{album}b.bmp": other_image}
    files[f"{year}a(1).xmp"] = format_xmp()  # As after an XMP export.
    files |= {f"{album}c.bmp": image, f"{album}c.xmp": format_xmp(), "Takeout/Locked Folder/b.bmp": image}
    result = scan_files(tmp_path, files | {f"{album}metadata.json": {"title": "Lake"}})
    photo = result.photos[f"{year}a(1).bmp"]
    assert (photo.keywords, photo.copies) == (("Lake", "Ada"), (f"{album}a.bmp",))
    assert photo.sidecars == (f"{year}a(1).xmp", f"{year}a.bmp(1).json")
    assert result.photos.keys() == {path for path in files if path.endswith(".bmp")} - {f"{album}a.bmp"}
    assert (result.keywords[f"{year}b.bmp"], result.keywords[f"{album}b.bmp"]) == ((), ("Lake",))


def test_takeout_unknown_suffix_is_edit_only_of_generated_name(tmp_path):
    edits = ["IMG_0001-breytt", "PXL_20190714_160211123-breytt", "beach-edited"]
    unrelated = ["beach-sunset", "beach-smile", "beach-edition", "beach-", "IMG-1", "IMG-final", "xmas2019-tree"]
    files = {f"{stem}.jpg": ... for stem in (*edits, *unrelated)}
    files |= {f"{stem.partition('-')[0]}.jpg.json": create_record() for stem in (*edits, *unrelated)}
    expected = {f"{stem}.jpg": ("Ada",) for stem in edits} | {f"{stem}.jpg": () for stem in unrelated}
    assert scan_files(tmp_path, files).keywords == expected
