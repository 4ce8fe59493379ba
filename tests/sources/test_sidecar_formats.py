import json
import lzma

import pytest

from tests.sources.file_builders import create_exif, create_image, scan_files, scan_single_photo

POST = "2019-07-14_16-02-11_UTC"


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("beach\r\nNew York\r\n\r\n", ("beach", "New York")),
        ("Paris, France\nsea\nsky", ("Paris, France", "sea", "sky")),
        ("beach, blue sky,AC/DC,", ("beach", "blue sky", "AC/DC")),
        ("beach; sea", ("beach", "sea")),
        ("beach, sea\nsky, sand", ("beach", "sea", "sky", "sand")),
        ("#beach #été#हिन्दी", ("beach", "été", "हिन्दी")),
        ("beach\n#summer\nC#", ("beach", "C#", "summer")),
        ("Statue of Liberty", ("Statue of Liberty",)),
        (
            "Golden Gate National Recreation Area\nfog\nbridge",
            ("Golden Gate National Recreation Area", "fog", "bridge"),
        ),
        ("long_hair, mercury \\(planet\\)", ("long_hair", "mercury (planet)")),
        ("series:moomin\nhttps://example.org/1", ("series:moomin",)),
        ("東京、桜", ("東京", "桜")),
        ("", ()),
    ],
)
def test_text_sidecar_list_yields_keywords(tmp_path, text, keywords):
    photo = scan_single_photo(tmp_path, {"a.jpg": ..., "a.txt": text})
    assert (photo.keywords, photo.description) == (keywords, None)


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("a dog runs along the beach", ()),
        ("A red car", ()),
        ("Sunset over Rome.", ()),
        ("We walked to the lake, had lunch there, and swam until dark.", ()),
        ("Driving down Route #66 in the rain", ()),
        ("海辺を走っている犬の写真です。", ()),
        ("Lovely day, at last! #sun #sea", ("sun", "sea")),
    ],
)
def test_text_sidecar_prose_yields_description(tmp_path, text, keywords):
    photo = scan_single_photo(tmp_path, {"a.jpg": ..., "a.caption": text})
    assert (photo.keywords, photo.description) == (keywords, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("a.jpg.tags.txt", "Köln\r\nÉté"), ("a.json", '{"tags": ["Köln", "Été"]}')])
def test_sidecar_in_each_encoding_is_decoded(tmp_path, name, text, encoding):
    assert scan_single_photo(tmp_path, {"a.jpg": ..., name: text.encode(encoding)}).keywords == ("Köln", "Été")


@pytest.mark.parametrize(
    "document",
    [
        {"category": "pixiv", "tags": ["blue_sky", "2012"]},
        {"category": "gelbooru", "tags": "blue_sky 2012"},
        {"category": "danbooru", "tag_string": "blue_sky 2012", "rating": "s"},
        {"category": "artstation", "tags": [{"name": "blue_sky"}, {"name": 2012}]},
        {"category": "e621", "tags": {"general": ["blue_sky"], "meta": ["2012"]}},
        {"category": "twitter", "hashtags": ["blue_sky", "2012"]},
        {"category": "flickr", "id": 1, "tags": ["blue_sky", "2012"]},
        {"photo": {"id": "1", "tags": {"tag": [{"raw": "blue_sky", "_content": "bluesky"}, {"raw": "2012"}]}}},
        {"id": "1", "secret": "ab", "tags": "blue_sky 2012"},
        [{"SourceFile": "a.jpg", "Subject": ["blue_sky", 2012]}],
        [{"SourceFile": "a.jpg", "IPTC": {"Keywords": "blue_sky"}, "EXIF": {"XPKeywords": "2012"}}],
        [{"XMP:Subject": ["blue_sky"], "IPTC:Keywords": 2012}],
        {"keywords": "blue_sky, 2012"},
        ["blue_sky", "2012"],
    ],
)
def test_json_sidecar_format_is_detected_by_content(tmp_path, document):
    assert scan_single_photo(tmp_path, {"a.jpg": ..., "a.jpg.json": document}).keywords == ("blue_sky", "2012")


def test_exiftool_json_fields_are_read(tmp_path):
    record = {
        "SourceFile": "elsewhere/a.jpg",
        "XMP:Subject": "Paris, France",
        "XMP:TagsList": ["Places/Paris"],
        "XMP:Title": "Tower",
        "XMP:Rating": 3,
        "EXIF:DateTimeOriginal": "2019:07:14 18:02:11",
        "EXIF:GPSLatitude": "43 deg 30' 0.00\" N",
        "EXIF:GPSLongitude": 11.5,
        "EXIF:GPSLongitudeRef": "West",
    }
    photo = scan_single_photo(tmp_path, {"a.jpg": ..., "a.json": [record]})
    assert (photo.keywords, photo.hierarchical, photo.title) == (("Paris, France",), ("Places|Paris",), "Tower")
    assert (photo.stars, photo.taken, photo.position) == (3, "2019-07-14T18:02:11", (43.5, -11.5))


def test_upload_date_without_capture_time_is_fallback(tmp_path):
    download = {"category": "pixiv", "date": "2021-01-01 10:00:00"}
    dated = create_image(exif=create_exif({}, details={0x9003: "2019:07:14 18:02:11"}))
    a, b = scan_files(tmp_path, {"a.jpg": dated, "a.json": download, "b.jpg": ..., "b.json": download}).photos.values()
    assert (a.taken, b.taken) == ("2019-07-14T18:02:11", "2021-01-01T10:00:00")


@pytest.mark.parametrize("name", ["route-66_4912345678_o.jpg", "4912345678_0a1b2c3d4e_o.jpg", "4912345678_66.jpg"])
def test_flickr_export_is_matched_by_id(tmp_path, name):
    exported = {
        "id": "4912345678",
        "name": "Route 66",
        "description": "Fish &amp; <b>chips</b>",
        "date_taken": "2019-07-14 18:02:11",
        "tags": [{"tag": "road trip"}],
        "geo": [{"latitude": "35500000", "longitude": "-97250000"}],
    }
    photo = scan_single_photo(tmp_path, {f"data-download-1/{name}": ..., "account/photo_4912345678.json": exported})
    assert (photo.keywords, photo.title, photo.description) == (("road trip",), "Route 66", "Fish & chips")
    assert (photo.taken, photo.position) == ("2019-07-14T18:02:11", (35.5, -97.25))


def test_instaloader_carousel_shares_sidecars(tmp_path):
    node = {"edge_media_to_caption": {"edges": [{"node": {"text": "Hot #sun"}}]}, "taken_at_timestamp": 1563120131}
    files = {
        f"{POST}.json.xz": lzma.compress(json.dumps({"node": node}).encode()),
        f"{POST}_location.txt": "Rome\nhttps://maps.example.org/maps?q=41.9,12.5&ll=41.9,12.5",
        f"{POST}_comments.json": [{"text": "#spam"}],
        f"{POST}_old_01.txt": "#deleted",
    }
    result = scan_files(tmp_path, files | {f"{POST}_1.jpg": ..., f"{POST}_2.jpg": ...})
    assert not result.problems
    assert [(p.keywords, p.description, p.taken, p.position) for p in result.photos.values()] == [
        (("sun",), "Hot #sun", "2019-07-14T16:02:11", (41.9, 12.5))
    ] * 2


def test_downloader_short_caption_is_not_a_tag(tmp_path):
    files = {f"{POST}.txt": "Finally, summer", "000000001.txt": "red car", "000000001.json": {"caption": "red car"}}
    photos = scan_files(tmp_path, files | {f"{POST}.jpg": ..., "000000001.jpg": ...}).photos.values()
    assert [(photo.keywords, photo.description) for photo in photos] == [((), "red car"), ((), "Finally, summer")]


def test_tagspaces_sidecar_and_file_name_are_read(tmp_path):
    sidecar = {"tags": [{"title": "blue sky"}, {"title": "4star"}, {"title": "8FWH4HX8+QR"}], "description": "Up"}
    names = ["x/a.jpg", "x/.ts/a.jpg.jpg", "b[sea sand].jpg", "image[1].jpg", "clip [aB3dE5gH7jK].jpg"]
    result = scan_files(tmp_path, dict.fromkeys(names, ...) | {"x/.ts/a.jpg.json": sidecar})
    assert list(result.keywords.values()) == [("sea", "sand"), (), (), ("blue sky",)]
    assert (result.photos["x/a.jpg"].stars, result.photos["x/a.jpg"].description) == (4, "Up")


def test_mirflickr_tag_files_are_matched(tmp_path):
    files = {
        "m/meta/tags/tags1.txt": "sea\r\nsky\r\n",
        "m/meta/tags_raw/tags1.txt": "Sea!",
        "m/meta/tags/tags2.txt": "",
    }
    result = scan_files(tmp_path, files | {"m/im1.jpg": ..., "m/im2.jpg": ..., "m/im11.jpg": ...})
    assert result.keywords == {"m/im1.jpg": ("sea", "sky"), "m/im11.jpg": (), "m/im2.jpg": ()}


def test_nus_wide_table_is_matched_by_id(tmp_path):
    files = {"NUS_WID_Tags/All_Tags.txt": "111      sea  sky \r\n222\r\n333 dog\r\n"}
    result = scan_files(tmp_path, files | {"Flickr/beach/0001_111.jpg": ..., "Flickr/cat/0002_222.jpg": ...})
    assert list(result.keywords.values()) == [("sea", "sky"), ()]


def test_iapr_annotation_is_read(tmp_path):
    text = "<DOC><TITLE>Plaza & café</TITLE>\n<DESCRIPTION>a fountain;</DESCRIPTION><DATE>April 2002</DATE>"
    photo = scan_single_photo(
        tmp_path, {"images/00/25.jpg": ..., "annotations_complete_eng/00/25.eng": text.encode("latin-1")}
    )
    assert (photo.title, photo.description, photo.taken) == ("Plaza & café", "a fountain;", "2002-04-01T00:00:00")


INVALID_SIDECARS = {
    "malformed on line 2": ("a.json", '{"tags":\n["sea"'),
    "nested more than": ("a.json", "[" * 100_000),
    "corrupt": ("a.json.xz", b"not compressed at all"),
    "not text": ("a.txt", create_image()),
    "the limit is 5,000": ("a.txt", "\n".join(map(str, range(6000)))),
    "limit of 1 MB": ("a.txt", "sea " * 300_000),
}


@pytest.mark.parametrize("reason", INVALID_SIDECARS)
def test_sidecar_invalid_is_reported_and_photo_kept(tmp_path, reason):
    name, content = INVALID_SIDECARS[reason]
    result = scan_files(tmp_path, {"a.jpg": ..., name: content})
    assert result.keywords == {"a.jpg": ()}
    assert reason in result.problems[name]
