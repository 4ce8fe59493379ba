"""Full-size photos and videos, made from the small pictures of a data set."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO

import av
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageChops

from tests.image_builders import encode_mpf, write_dng

CAMERA_SIZE = (4032, 3024)
_JPEG_QUALITY = 92
_START_TIME = datetime(2021, 5, 1)


@cache
def _create_sensor_noise():
    """Return noise that gives a JPEG about 3 MB, like a phone's. Decoding time follows the file size."""
    gray = np.random.default_rng(1).normal(128, 4, CAMERA_SIZE[::-1])
    return Image.fromarray(gray.astype(np.uint8)).convert("RGB")


def enlarge_picture(path):
    with Image.open(path) as picture:
        image = picture.convert("RGB").resize(CAMERA_SIZE, Image.Resampling.BILINEAR)
    return ImageChops.add(image, _create_sensor_noise(), offset=-128)


def write_jpegs(picture_paths, output_directory):
    """Write a dated and located JPEG for each of `picture_paths`, and return the new paths."""

    def write_jpeg(index):
        exif, path = Image.Exif(), output_directory / f"{index:05}.jpg"
        taken = _START_TIME + timedelta(days=30 * (index // 50), minutes=index)
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}"}
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (45 + index // 50, 0, 0), 3: "E", 4: (10, 0, 0)}
        enlarge_picture(picture_paths[index]).save(path, quality=_JPEG_QUALITY, exif=exif)
        return path

    output_directory.mkdir()
    with ThreadPoolExecutor(4) as executor:
        return list(executor.map(write_jpeg, range(len(picture_paths))))


def write_other_formats(image, output_directory):
    """Write `image` in several formats, and return the paths by description."""
    output_directory.mkdir()
    paths = {
        "JPEG with a preview": output_directory / "preview.jpg",
        "HEIC with a thumbnail": output_directory / "thumbnail.heic",
        "RAW without a preview": write_dng(output_directory / "mosaic.dng", image),
        "PNG": output_directory / "image.png",
        "4K H.264 video": _write_video(image.resize((3840, 2160)), output_directory / "clip.mp4"),
    }
    paths["JPEG with a preview"].write_bytes(encode_mpf(image, image.resize((1440, 1080)), quality=_JPEG_QUALITY))
    heic = BytesIO()
    pillow_heif.from_pillow(image).save(heic, thumbnails=[320], tile_size=512, enc_params={"preset": "ultrafast"})
    paths["HEIC with a thumbnail"].write_bytes(heic.getvalue())
    image.save(paths["PNG"], compress_level=1)
    return paths


def _write_video(image, path):
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", rate=2, options={"preset": "superfast", "g": "2"})
        stream.width, stream.height = image.size
        for _ in range(8):
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
    return path
