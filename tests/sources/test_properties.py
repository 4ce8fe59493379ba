"""Property tests: a scan of any input returns photos and problems, and tags round-trip."""

import csv
import io
import json
import tempfile
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.sources.files import format_error
from tests.sources.file_builders import (
    create_exif,
    create_image,
    format_keyword_xmp,
    insert_iptc,
    scan_files,
    write_video,
)

fast_settings = settings(max_examples=40, deadline=None, derandomize=True, database=None)

words = st.text(st.characters(categories=["L", "N"]) | st.sampled_from("&<>/'\"-"), min_size=1, max_size=12)
tag_lists = st.lists(words.map(lambda word: normalize("NFC", word)), min_size=2, max_size=6, unique=True)
FIELDS = [
    *("tags", "tag", "raw", "title", "description", "_content", "id", "photo"),
    *("dates", "taken", "geo", "latitude", "longitude", "category", "node", "people"),
    *("name", "photoTakenTime", "timestamp", "geoData", "SourceFile", "Subject", "TagsList", "GPSLatitude"),
    *("Rating", "date", "albums", "file", "caption"),
]
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("a.jpg"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=6),
    max_leaves=15,
)
UNEXPECTED_ERROR = format_error(ValueError())


def scan_temporary_directory(files):
    with tempfile.TemporaryDirectory() as directory:
        return scan_files(Path(directory), files)


def format_csv(tags):
    csv.writer(buffer := io.StringIO()).writerows([("file", "tags"), ("a.jpg", "; ".join(tags))])
    return buffer.getvalue()


WRITERS = {
    "a.xmp": lambda tags: format_keyword_xmp(*tags),
    "a.json": lambda tags: json.dumps({"tags": tags}, ensure_ascii=False),
    "metadata.csv": format_csv,
    "metadata.jsonl": lambda tags: json.dumps({"file_name": "a.jpg", "tags": tags}, ensure_ascii=False),
}


@pytest.mark.parametrize("name", WRITERS)
@fast_settings
@given(tags=tag_lists, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_tags_in_each_format_round_trip(name, tags, encoding):
    result = scan_temporary_directory({"a.jpg": ..., name: WRITERS[name](tags).encode(encoding)})
    assert (result.keywords, result.problems) == ({"a.jpg": tuple(tags)}, {})


@settings(fast_settings, max_examples=150)
@given(document=documents)
def test_scan_arbitrary_json_has_no_unexpected_error(document):
    text = json.dumps(document)
    names = ["a.json", ".ts/a.jpg.json", "photo_1.json", "metadata.json", "t.jsonl"]
    result = scan_temporary_directory({"a.jpg": ..., "b_1_o.jpg": ...} | dict.fromkeys(names, text))
    assert len(result.photos) == 2
    assert UNEXPECTED_ERROR not in "".join(result.problems.values())


@fast_settings
@given(content=st.binary(max_size=60) | st.text().map(str.encode), start=st.sampled_from([b"", b"file,tags,date\n"]))
def test_scan_arbitrary_bytes_has_no_unexpected_error(content, start):
    names = ["a.xmp", "a.txt", "a.json", "a.eng", "tags.csv", "tags.jsonl", "All_Tags.txt"]
    result = scan_temporary_directory({"a.jpg": ...} | dict.fromkeys(names, start + content))
    assert list(result.photos) == ["a.jpg"]
    assert UNEXPECTED_ERROR not in "".join(result.problems.values())


@pytest.fixture(scope="module", params=["JPEG", "PNG", "WEBP", "TIFF", "GIF", "HEIF", "mp4", "mkv", "avi"])
def valid_file(request, tmp_path_factory):
    if request.param.islower():
        return write_video(tmp_path_factory.mktemp("video") / f"a.{request.param}")
    data = create_image(request.param, xmp=format_keyword_xmp("sea").encode(), exif=create_exif({0x0110: "D80"}))
    return insert_iptc(data, [(25, b"sky")]) if request.param == "JPEG" else data


@fast_settings
@given(data=st.data())
def test_scan_corrupt_file_returns_photo_or_problem(valid_file, data):
    corrupt_data = bytearray(valid_file)
    offsets = st.integers(0, 400) | st.integers(0, len(corrupt_data) - 1)
    for offset, value in data.draw(st.lists(st.tuples(offsets, st.integers(0, 255)), max_size=8)):
        corrupt_data[offset] = value
    result = scan_temporary_directory({"a.jpg": bytes(corrupt_data[: data.draw(st.none() | offsets)])})
    assert result.photos or result.problems
    assert all(-(2**63) <= photo.fingerprint < 2**63 for photo in result.photos.values())
