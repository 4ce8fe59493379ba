import io
import shutil
import struct
import subprocess

import pytest
from PIL import Image

from organizer.sources.containers import parse_container
from organizer.sources.containers.byte_reader import ByteReader
from organizer.sources.fingerprint import compute_fingerprint
from tests.sources.file_builders import (
    create_image,
    create_noise_image,
    encode_image,
    format_keyword_xmp,
    scan_files,
    scan_single_photo,
    write_files,
    write_video,
)

IMAGE_FORMATS = {
    "jpg": "JPEG",
    "png": "PNG",
    "webp": "WEBP",
    "tif": "TIFF",
    "gif": "GIF",
    "avif": "AVIF",
    "heic": "HEIF",
}
VIDEO_CODECS = {
    "mp4": "mpeg4",
    "mov": "mpeg4",
    "avi": "mpeg4",
    "mkv": "mpeg4",
    "wmv": "wmv2",
    "mts": "mpeg2video",
    "mpg": "mpeg2video",
}


def fingerprint_bytes(data):
    reader = ByteReader.from_bytes(data)
    return compute_fingerprint(reader, parse_container(reader)[1])


def test_fingerprint_literal_files_is_stable():
    """Labels are stored under these values. The inputs are literals, because encoder output changes."""
    scan_data = bytes(range(255)) * 2000
    jpeg = b"\xff\xd8\xff\xdb\0\x04ab\xff\xc0\0\x08\x08\0\x02\0\x03\0\xff\xda\0\x02%b\xff\xd9"
    png = b"\x89PNG\r\n\x1a\n\0\0\0\x08IHDR\0\0\0\x02\0\0\0\x03CRC.\0\0\0\x03IDATabcCRC.\0\0\0\0IENDCRC."
    assert [fingerprint_bytes(data) for data in (jpeg % b"abc", jpeg % scan_data, png)] == [
        -58277573155034014,
        -7780103134074045476,
        -2997242218686243788,
    ]


def test_fingerprint_different_media_differs(tmp_path):
    for seed in (1, 2):
        write_files(
            tmp_path,
            {f"{seed}.{ext}": create_image(kind, seed) for ext, kind in (IMAGE_FORMATS | {"bmp": "BMP"}).items()},
        )
        for extension, codec in VIDEO_CODECS.items():
            write_video(tmp_path / f"{extension}{seed}.{extension}", codec, f"{extension}{seed}")
    result = scan_files(tmp_path)
    assert not result.problems
    assert len({photo.fingerprint for photo in result.photos.values()}) == 2 * (
        len(IMAGE_FORMATS) + 1 + len(VIDEO_CODECS)
    )
    assert [result.photos[f"{extension}1.{extension}"].size for extension in ("mp4", "avi", "mkv")] == [(64, 48)] * 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP"])
@pytest.mark.parametrize("position", [(700, 470), (790, 790)])
def test_fingerprint_small_edit_of_large_image_differs(kind, position):
    image = create_noise_image(size=(800, 800))
    before = encode_image(image, kind)
    image.paste("red", (*position, position[0] + 8, position[1] + 8))
    assert fingerprint_bytes(before) != fingerprint_bytes(encode_image(image, kind))


@pytest.mark.parametrize("size", [(32, 24), (1000, 1000)])
@pytest.mark.parametrize(
    "trailer", [b"\0" * 100, b"ftypmp42" * 50_000, create_image(seed=5)], ids=["padding", "video", "preview"]
)
def test_fingerprint_jpeg_trailer_is_ignored(size, trailer):
    jpeg = encode_image(create_noise_image(size=size))
    assert fingerprint_bytes(jpeg + trailer) == fingerprint_bytes(jpeg)


@pytest.mark.parametrize("has_second_image", [False, True])
def test_fingerprint_large_jpeg_reads_only_samples(has_second_image):
    class CountingStream(io.BytesIO):
        count = 0

        def read(self, length):
            self.count += length
            return super().read(length)

    image = create_noise_image(size=(1600, 1600))
    data = jpeg = encode_image(image, quality=95)
    if has_second_image:
        data = encode_image(image, "MPO", quality=95, save_all=True, append_images=[create_noise_image(1, (900, 900))])
    reader = ByteReader(file := CountingStream(data), len(data))
    assert compute_fingerprint(reader, parse_container(reader)[1]) == fingerprint_bytes(jpeg)
    assert file.count < 400_000 < len(data) / 5


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_fingerprint_after_exiftool_edit_is_unchanged(tmp_path):
    write_files(tmp_path, {f"{extension}.{extension}": create_image(kind) for extension, kind in IMAGE_FORMATS.items()})
    write_files(tmp_path, {"large.jpg": encode_image(create_noise_image(size=(1000, 1000)), progressive=True)})
    write_video(tmp_path / "film.mp4")
    before = {path: photo.fingerprint for path, photo in scan_files(tmp_path).photos.items()}
    assert len(before) == len(IMAGE_FORMATS) + 2
    for arguments in (["-XMP:Subject=sea", "-Artist=Ada", f"-XMP:Label={'x' * 70_000}"], ["-all="]):
        subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *arguments, tmp_path], check=True)
        result = scan_files(tmp_path)
        assert not result.problems
        assert {path: photo.fingerprint for path, photo in result.photos.items()} == before
        assert set(result.keywords.values()) == {("sea",) if len(arguments) > 1 else ()}


@pytest.mark.parametrize("extension", ["mp4", "mov", "avi", "wmv"])
def test_fingerprint_video_title_is_ignored(tmp_path, extension):
    plain = write_video(tmp_path / f"a.{extension}", VIDEO_CODECS[extension])
    titled = write_video(tmp_path / f"b.{extension}", VIDEO_CODECS[extension], title="Waves")
    assert plain != titled
    assert fingerprint_bytes(plain) == fingerprint_bytes(titled)


@pytest.mark.parametrize("extension", IMAGE_FORMATS)
def test_scan_truncated_image_is_reported_and_kept(tmp_path, extension):
    result = scan_files(
        tmp_path, {f"a.{extension}": create_image(IMAGE_FORMATS[extension])[:-50], "a.xmp": format_keyword_xmp("sea")}
    )
    assert result.keywords == {f"a.{extension}": ("sea",)}
    assert "truncated" in result.problems[f"a.{extension}"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"<html>Not found</html>", "not an image"), (create_image()[:100], "has no image data")],
)
def test_scan_file_without_image_data_is_reported_and_omitted(tmp_path, content, reason):
    result = scan_files(tmp_path, {"a.jpg": content, "b.jpg": ...})
    assert list(result.photos) == ["b.jpg"]
    assert reason in result.problems["a.jpg"]


def test_scan_wrong_extension_is_reported_and_read(tmp_path):
    result = scan_files(tmp_path, {"a.png": create_image(xmp=format_keyword_xmp("sea").encode())})
    assert result.keywords == {"a.png": ("sea",)}
    assert ".png does not match the content (JPEG image)" in result.problems["a.png"]


def test_scan_above_pixel_limit_is_rejected(tmp_path):
    def create_png_declaring(width, height):
        data = create_image("PNG")
        return data[:16] + struct.pack(">II", width, height) + data[24:]

    assert scan_single_photo(tmp_path, {"a.png": create_png_declaring(16_320, 12_240)}).size == (16_320, 12_240)
    result = scan_files(tmp_path, {"a.png": create_png_declaring(100_000, 100_000)})
    assert not result.photos
    assert "500 megapixels" in result.problems["a.png"]


def test_fingerprint_packbits_pixel_change_differs(tmp_path):
    before = Image.frombytes("L", (1000, 1000), bytes(range(250)) * 4000)
    after = before.copy()
    after.putpixel((10, 70), 255)
    files = {f"{n}.tif": encode_image(image, "TIFF", compression="packbits") for n, image in enumerate((before, after))}
    assert len({photo.fingerprint for photo in scan_files(tmp_path, files).photos.values()}) == 2
