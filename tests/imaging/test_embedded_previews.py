from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from organizer.imaging.decode import decode_image
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.imaging.thumbnails import load_thumbnail_image
from tests.image_builders import encode_mpf, make_quadrant_image, sample_quadrants

RED, BLUE = (255, 0, 0), (0, 0, 255)


def create_mpf(preview_size=(640, 480), **options):
    return encode_mpf(Image.new("RGB", (1200, 900), RED), Image.new("RGB", preview_size, BLUE), **options)


def replace_primary_image(content):
    """Keep the index and the preview, but give the image another length, as an editor that ignores MPF does."""
    primary_size = Image.open(BytesIO(content)).mpinfo[0xB002][0]["Size"]
    return content[: primary_size - 40] + b"\xff\xd9" + bytes(38) + content[primary_size:]


@pytest.mark.parametrize(
    ("content", "expected_color"),
    [
        pytest.param(create_mpf(), BLUE, id="matching"),
        pytest.param(create_mpf((160, 120)), RED, id="too small"),
        pytest.param(create_mpf((640, 360)), RED, id="other aspect ratio"),
        pytest.param(create_mpf(mp_type=0), RED, id="gain map"),
        pytest.param(create_mpf()[:-100], RED, id="truncated"),
        pytest.param(replace_primary_image(create_mpf()), RED, id="edited"),
    ],
)
def test_mpf_preview_is_decoded_only_if_it_matches(tmp_path, content, expected_color):
    (path := tmp_path / "a.jpg").write_bytes(content)
    thumbnail = load_thumbnail_image(None, ImageSource(path))
    assert thumbnail.size == (400, 300)
    np.testing.assert_allclose(thumbnail.getpixel((9, 9)), expected_color, atol=4)
    np.testing.assert_allclose(decode_image(path, 400).image.getpixel((9, 9)), RED, atol=4)


@pytest.mark.parametrize(
    ("suffix", "preview_side", "expected_height"), [("jpg", 320, 320), ("heic", 320, 320), ("heic", 160, 400)]
)
def test_preview_has_orientation_of_image(tmp_path, suffix, preview_side, expected_height):
    image, exif, path = make_quadrant_image((640, 480)), Image.Exif(), tmp_path / f"a.{suffix}"
    exif[ExifTags.Base.Orientation] = 6
    if suffix == "jpg":
        path.write_bytes(encode_mpf(image, image.resize((320, 240)), exif=exif))
    else:
        options = {"thumbnails": [preview_side], "enc_params": {"preset": "ultrafast"}}
        pillow_heif.from_pillow(image).save(path, exif=exif.tobytes(), **options)
    thumbnail = load_thumbnail_image(None, ImageSource(path))
    assert thumbnail.size == (expected_height * 3 // 4, expected_height)
    np.testing.assert_allclose(sample_quadrants(thumbnail), sample_quadrants(decode_image(path).image), atol=12)
