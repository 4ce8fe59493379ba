import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from organizer.errors import OrganizerError
from organizer.imaging.decode import decode_image
from organizer.sources.extensions import MEDIA_EXTENSIONS
from tests.evaluation_data import DATA_DIRECTORY, requires_evaluation_data
from tests.image_builders import (
    GREEN,
    QUADRANT_COLORS,
    RED,
    make_noise_image,
    make_quadrant_image,
    sample_quadrants,
    write_dng,
    write_video,
)

FORMATS_DIRECTORY = DATA_DIRECTORY / "formats"
# How a camera stores an upright scene, for each EXIF orientation.
STORED_TRANSFORMS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def assert_upright(image, tolerance=12):
    assert image.mode == "RGB"
    assert image.width > image.height
    np.testing.assert_allclose(sample_quadrants(image), QUADRANT_COLORS, atol=tolerance)


def make_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes()


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "gif", "bmp", "avif", "heic"])
def test_decode_detects_format_from_content(tmp_path, extension):
    make_quadrant_image().save(tmp_path / f"a.{extension}")
    assert_upright(decode_image((tmp_path / f"a.{extension}").rename(tmp_path / "wrong.NEF")).image)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "avif", "heic"])
@pytest.mark.parametrize("orientation", STORED_TRANSFORMS)
def test_decode_applies_every_exif_orientation(tmp_path, extension, orientation):
    path = tmp_path / f"a.{extension}"
    Image.fromarray(STORED_TRANSFORMS[orientation](np.asarray(make_quadrant_image()))).save(
        path, exif=make_exif(orientation)
    )
    decoded = decode_image(path, 48)
    assert_upright(decoded.image)
    assert (decoded.image.size, decoded.full_size) == ((48, 32), (96, 64))


def test_decode_heic_without_transform_box_applies_exif_orientation(tmp_path):
    path = tmp_path / "a.heic"
    Image.fromarray(np.rot90(make_quadrant_image())).save(path, exif=make_exif(1))
    upright, rotated = (struct.pack(">HHIH", ExifTags.Base.Orientation, 3, 1, value) for value in (1, 6))
    path.write_bytes(path.read_bytes().replace(upright, rotated))
    assert_upright(decode_image(path).image)


@pytest.mark.parametrize(
    ("size", "expected_size"), [((4000, 3000), (200, 150)), ((90, 60), (90, 60)), ((9000, 2), (200, 1))]
)
def test_decode_downscales_but_never_upscales(tmp_path, size, expected_size):
    make_quadrant_image(size).save(tmp_path / "a.jpg")
    assert decode_image(tmp_path / "a.jpg", 200).image.size == expected_size


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_decode_applies_embedded_profile(tmp_path, extension):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    red, green, blue = make_quadrant_image().split()
    Image.merge("RGB", (green, red, blue)).save(tmp_path / f"a.{extension}", icc_profile=swapped)
    assert_upright(decode_image(tmp_path / f"a.{extension}").image)


def test_decode_ignores_corrupt_profile(tmp_path):
    make_quadrant_image().save(tmp_path / "a.jpg", icc_profile=b"nonsense")
    assert_upright(decode_image(tmp_path / "a.jpg").image)


def test_decode_applies_adobe_rgb_from_exif(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 65535, ExifTags.IFD.Interop: {1: "R03"}}
    Image.new("RGB", (32, 32), (219, 0, 0)).save(tmp_path / "a.jpg", exif=exif)  # The red of sRGB.
    np.testing.assert_allclose(decode_image(tmp_path / "a.jpg").image.getpixel((9, 9)), (255, 0, 0), atol=3)


def test_decode_applies_display_p3_from_nclx_code(tmp_path):
    Image.new("RGB", (64, 64), (234, 51, 35)).save(tmp_path / "a.heic", color_primaries=12, quality=100)
    np.testing.assert_allclose(decode_image(tmp_path / "a.heic").image.getpixel((9, 9)), (255, 0, 0), atol=8)


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_decode_cmyk_preserves_colors(tmp_path, extension):
    make_quadrant_image().convert("CMYK").save(tmp_path / f"a.{extension}")
    assert_upright(decode_image(tmp_path / f"a.{extension}").image)


@pytest.mark.parametrize(
    ("name", "gray"), [("a.png", np.uint16(16384)), ("a.tif", np.uint16(16384)), ("float.tif", np.float32(0.25))]
)
def test_decode_high_bit_depth_gray_is_scaled_not_clipped(tmp_path, name, gray):
    Image.fromarray(np.full((20, 20), gray)).save(tmp_path / name)
    np.testing.assert_allclose(decode_image(tmp_path / name, 10).image.getpixel((5, 5)), 64, atol=1)


@pytest.mark.parametrize("extension", ["png", "webp", "gif", "tif", "avif", "heic"])
def test_decode_composites_transparency_on_white(tmp_path, extension):
    image = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    image.paste((*RED, 255), (0, 0, 64, 32))
    image.save(tmp_path / f"a.{extension}")
    expected = [RED, RED, (255, 255, 255), (255, 255, 255)]
    np.testing.assert_allclose(sample_quadrants(decode_image(tmp_path / f"a.{extension}", 32).image), expected, atol=12)


@pytest.mark.parametrize("orientation", [1, 6, 8])
def test_decode_raw_without_preview_is_demosaiced(tmp_path, orientation):
    stored = Image.fromarray(STORED_TRANSFORMS[orientation](np.asarray(make_quadrant_image((192, 128)))))
    image = decode_image(write_dng(tmp_path / "a.dng", stored, orientation)).image
    assert image.width > image.height
    assert sample_quadrants(image)[:3].argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("extension", ["mp4", "mov", "mkv", "avi"])
def test_decode_video_skips_fade_in(tmp_path, extension):
    frames = [Image.new("RGB", (96, 64)), *[make_quadrant_image()] * 8]
    assert_upright(decode_image(write_video(tmp_path / f"a.{extension}", frames)).image)


def test_decode_video_applies_rotation(tmp_path):
    frames = [Image.fromarray(np.rot90(make_quadrant_image()))] * 2
    assert_upright(decode_image(write_video(tmp_path / "a.mov", frames, rotation=-90)).image)


def test_decode_rec_2020_video_preserves_colors(tmp_path):
    frames = [Image.new("RGB", (96, 64), (207, 75, 34))] * 2  # The red of sRGB.
    poster = decode_image(write_video(tmp_path / "a.mov", frames, primaries=9)).image
    np.testing.assert_allclose(poster.getpixel((9, 9)), (255, 0, 0), atol=20)


def test_decode_playlist_with_video_extension_opens_no_other_file(tmp_path):
    write_video(tmp_path / "real.mp4", [make_quadrant_image()])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(OrganizerError, match="not in a supported"):
        decode_image(tmp_path / "list.mp4")


def test_decode_truncated_jpeg_returns_partial_image(tmp_path):
    path = tmp_path / "a.jpg"
    make_quadrant_image((960, 640)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    np.testing.assert_allclose(sample_quadrants(decode_image(path).image)[:2], [RED, GREEN], atol=12)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "gif", "avif", "heic"])
def test_decode_truncated_file_returns_image_or_raises_organizer_error(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    make_noise_image(0, (96, 64)).save(path)
    content, outcomes = path.read_bytes(), set()
    for length in (3, 20, 100, len(content) // 2, len(content)):
        path.write_bytes(content[:length])
        try:
            outcomes.add(decode_image(path).image.size)
        except OrganizerError as error:
            outcomes.add(str(error)[-1])
    assert outcomes == {(96, 64), "."}


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), (b"", "empty"), (b"<html>", "not in a supported")]
)
def test_decode_error_names_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(OrganizerError, match=cause):
        decode_image(tmp_path / "a.jpg")


def test_decode_200_megapixels_succeeds(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "a.jpg")
    assert decode_image(tmp_path / "a.jpg", 400).image.getpixel((399, 299)) == (90, 90, 90)


@pytest.mark.parametrize("side", [25_000, 100_000])
def test_decode_oversized_image_is_rejected_from_header(tmp_path, side):
    path = tmp_path / "a.png"
    make_quadrant_image().save(path)
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(OrganizerError, match="500 megapixels"):
        decode_image(path, 100)


@requires_evaluation_data
def test_decode_real_files_succeeds():
    # The CR3 samples have no pixel data.
    paths = [path for path in FORMATS_DIRECTORY.rglob("*") if path.suffix in MEDIA_EXTENSIONS - {".cr3"}]
    sizes = {path.name: decode_image(path, 64).full_size for path in paths}
    assert len(sizes) > 50
    assert max(sizes["canon_eos_6d.dng"]) > 256  # Pillow alone sees only the thumbnail.
    assert sizes["iphone_7.heic"] == (3024, 4032)


@requires_evaluation_data
def test_decode_real_orientation_samples_agree():
    paths = sorted((FORMATS_DIRECTORY / "exif-orientation-examples").glob("*.jpg"))
    images = np.array([decode_image(path, 60).image for path in paths], float)
    assert len(images) == 8
    assert np.abs(images - images[0]).mean(axis=(1, 2, 3)).max() < 3
