"""Agreement with what ExifTool reads from files that real programs wrote."""

import json
import re
from datetime import UTC, datetime
from pathlib import PurePath

import pytest

from tests.evaluation_data import DATA_DIRECTORY, requires_evaluation_data
from tests.sources.file_builders import scan_files

FORMATS = DATA_DIRECTORY / "formats"
LINES = (FORMATS / "expected.jsonl").read_text(encoding="utf-8").splitlines() if FORMATS.is_dir() else []
EXPECTED = {record["file"]: record for record in map(json.loads, LINES)}

# Overrides for values that ExifTool reports but a scan must not.
DIFFERENCES = {
    # The file's own values say which of its conflicting copies are right.
    "exiftool/MWG.jpg": {
        "keywords": ["RIGHT1of2-XMP-Keywords", "RIGHT2of2-XMP-Keywords"],
        "description": "RIGHT-EXIF-Description",
    },
    # IPTC's date has no time, and another field of the same day does.
    "exiftool/PhotoMechanic.jpg": {"taken": "2006:10:29 06:27:51"},
    # Written by a camera.
    "exif-samples/olympus-c960.jpg": {"description": None},
    "immich-test-assets/el_torcal_rocks.jpg": {"description": None},
    # A Takeout title is a file's or an album's name.
    "photoprism/gphotos-1.json": {"title": None, "description": None},
    "immich-go/DSC_0238.JPG(1).json": {"title": None},
    "immich-go/PXL_20231006_063528961.jpg.json": {"title": None},
    "immich-go/PinClipart.com_gopher-clipart_4000243.jpg.supplemental-metadata.json": {"title": None},
    "photoprism/gphotos-album.json": {"title": None},
}


def parse_expected_time(taken):
    if str(taken).isdigit():
        return datetime.fromtimestamp(int(taken), UTC).replace(tzinfo=None).isoformat()
    return datetime(*map(int, re.findall(r"\d+", taken.split(",")[0])[:6])).isoformat()


@requires_evaluation_data
@pytest.mark.parametrize("name", EXPECTED)
def test_scan_real_file_agrees_with_exiftool(tmp_path, name):
    expected = EXPECTED[name] | DIFFERENCES.get(name, {})
    suffix = PurePath(name).suffix
    image_files = {"a.jpg": ...} if suffix in (".xmp", ".json") else {}
    result = scan_files(tmp_path, image_files | {f"a{suffix}": (FORMATS / name).read_bytes()})
    (photo,) = result.photos.values()
    assert bool(result.problems) == (name == "photoprism/wrong.heic")
    assert set(photo.keywords) == {*expected["keywords"], *(person.name for person in photo.people)}
    assert set(photo.hierarchical) == set(expected["hierarchical"])
    if name != "pillow-heif/L_xmp_latin1.heic":  # ExifTool misses its XMP.
        assert (photo.title, photo.description) == (expected["title"], expected["description"])
    if expected["taken"]:
        assert photo.taken == parse_expected_time(expected["taken"])
