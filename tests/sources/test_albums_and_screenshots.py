from io import BytesIO

import pytest
from PIL import Image

from tests.sources.file_builders import create_image, format_xmp, scan_files

EXPOSURE = {0x829A: 0.01}


def create_blank_image(kind, size=(30, 20), exif_tags=None):
    exif, buffer = Image.Exif(), BytesIO()
    exif.get_ifd(0x8769).update(exif_tags or {})
    Image.new("L", size).save(buffer, kind, exif=exif.tobytes())
    return buffer.getvalue()


def test_takeout_album_is_named_by_its_title_or_else_its_directory(tmp_path):
    directories = ("Photos from 2019", "Rome_ Naples", "2019", "No metadata", "Untitled(2)")
    files = {f"{directory}/a.jpg": create_image() for directory in directories}
    files |= {"Rome_ Naples/metadata.json": {"title": "Rome: Naples"}, "2019/metadata.json": {"title": "2019"}}
    (photo,) = scan_files(tmp_path, files).photos.values()
    assert (sorted(photo.albums), photo.keywords) == (["2019", "No metadata", "Rome: Naples"], ("Rome: Naples",))


def test_icloud_album_row_matches_whichever_spaces_are_non_breaking(tmp_path):
    files = dict.fromkeys(["Photos/a 1.jpg", "Photos/b\u202f2.jpg", "Photos/c\xa03.jpg", "Photos/d.jpg"], ...)
    result = scan_files(tmp_path, files | {"Albums/Pier.csv": "Images\na\xa01.jpg\nb 2.jpg\nc\xa03.jpg\n"})
    assert [photo.albums for photo in result.photos.values()] == [("Pier",), ("Pier",), ("Pier",), ()]


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("IMG_1.jpg", {"exif_tags": {0x9286: b"ASCII\0\0\0Screenshot"}}, True),
        ("IMG_2.PNG", {"size": (1179, 2556)}, True),
        ("a.png", {"size": (1920, 1080)}, True),
        ("Screenshots/1.jpg", {}, True),
        ("Capture d\u2019e\u0301cran 1.png", {}, True),
        ("スクリーンショット 1.png", {}, True),
        ("Screenshots/tower.jpg", {"exif_tags": EXPOSURE}, False),
        ("frame.jpg", {"size": (1920, 1080)}, False),
        ("scan.png", {"size": (1440, 1080)}, False),
    ],
)
def test_screenshot_is_recognized_by_marker_name_or_screen_size(tmp_path, path, options, expected):
    image = create_blank_image("JPEG" if path.endswith("jpg") else "PNG", **options)
    assert [photo.is_screenshot for photo in scan_files(tmp_path, {path: image}).photos.values()] == [expected]


def test_screenshot_marker_is_read_from_xmp(tmp_path):
    files = {"a.jpg": ..., "a.xmp": format_xmp(attributes='exif:UserComment="Screenshot"')}
    assert scan_files(tmp_path, files).photos["a.jpg"].is_screenshot
