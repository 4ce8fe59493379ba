"""Generators of test images, videos and RAW files."""

import struct
from io import BytesIO

import av
import numpy as np
import pillow_heif
from PIL import Image, ImageDraw, ImageFont

pillow_heif.register_heif_opener()

RED, GREEN, BLUE, YELLOW = QUADRANT_COLORS = [(220, 30, 30), (30, 200, 30), (30, 30, 220), (230, 230, 30)]
DRAWING_NAMES = ["moon", "rainbow", "traffic light"]


def make_quadrant_image(size=(96, 64)):
    """Return an image with a different color in each quadrant, so that every rotation and flip is detectable."""
    return Image.fromarray(np.array(QUADRANT_COLORS, np.uint8).reshape(2, 2, 3)).resize(size, Image.Resampling.NEAREST)


def sample_quadrants(image):
    """Return the color at the center of each quadrant, in the order of `QUADRANT_COLORS`."""
    return np.array([image.getpixel((image.width * x // 4, image.height * y // 4)) for y in (1, 3) for x in (1, 3)])


def make_noise_image(seed, size=(640, 480)):
    """Return multi-scale noise whose amplitude falls with frequency, as in a photo."""
    rng = np.random.default_rng(seed)
    total = np.full((size[1], size[0], 3), 128.0)
    for cell_count in (3, 6, 12, 24, 48):
        noise = Image.fromarray(rng.integers(256, size=(cell_count, cell_count, 3), dtype=np.uint8))
        total += (np.asarray(noise.resize(size, Image.Resampling.BICUBIC)) - 128.0) / cell_count**0.5
    return Image.fromarray(total.clip(0, 255).astype(np.uint8))


def make_text_page(seed):
    """Return a page of random text. Margins and line positions are the same for every `seed`."""
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", (600, 800), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for top in range(60, 740, 24):
        words = ("".join(rng.choice(list("etaoinshrdlu"), rng.integers(2, 9))) for _ in range(10))
        draw.text((60, top), " ".join(words), "black", font)
    return image


def make_drawing(name):
    """Draw the object `name` from `DRAWING_NAMES`, which the embedding model can recognize, at 224 x 224 pixels."""
    image = Image.new("RGB", (224, 224), "white")
    draw = ImageDraw.Draw(image)
    if name == "moon":
        draw.rectangle((0, 0, 224, 224), (5, 5, 25))
        draw.ellipse((52, 52, 172, 172), (245, 240, 210))
        draw.ellipse((88, 40, 200, 152), (5, 5, 25))
    elif name == "rainbow":
        draw.rectangle((0, 0, 224, 224), "skyblue")
        for band, color in enumerate(["red", "orange", "yellow", "green", "blue", "purple", "skyblue"]):
            draw.ellipse((8 + 9 * band, 70 + 9 * band, 216 - 9 * band, 278 - 9 * band), color)
        draw.rectangle((0, 174, 224, 224), "forestgreen")
    else:
        assert name == "traffic light"
        draw.rectangle((105, 170, 119, 224), "grey")
        draw.rounded_rectangle((80, 12, 144, 180), 10, "black")
        for index, color in enumerate(["red", "orange", "limegreen"]):
            draw.ellipse((90, 22 + 52 * index, 134, 66 + 52 * index), color)
    return image


def write_video(path, frames, rotation=0, primaries=None):
    """Write `frames` at one key frame per second."""
    with av.open(path, "w") as container:
        stream = container.add_stream("h264" if primaries else "mpeg4", rate=1, options={"g": "1"})
        stream.width, stream.height = frames[0].size
        if primaries:
            stream.codec_context.color_primaries = primaries
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    return path


def write_dng(path, image, orientation=1):
    """Write `image` as an RGGB Bayer mosaic without a preview."""
    rgb = np.asarray(image, np.uint16) * 257
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    tags = {271: "Test", 272: "Sensor", 274: orientation, 33421: (2, 2), 33422: b"\0\1\1\2", 50706: b"\1\4\0\0"}
    Image.fromarray(mosaic).save(path, "TIFF", tiffinfo=tags)
    gray, color_filter_array = (b"\6\1\3\0\1\0\0\0" + kind.to_bytes(2, "little") for kind in (1, 32803))
    path.write_bytes(path.read_bytes().replace(gray, color_filter_array, 1))
    return path


def encode_mpf(image, preview, mp_type=0x010002, **options):
    """Return a JPEG with `preview` as its second MPF image. The default `mp_type` is a full-HD thumbnail."""
    buffer = BytesIO()
    image.save(buffer, "MPO", save_all=True, append_images=[preview], **options)
    content = bytearray(buffer.getvalue())
    offset = content.index(b"MPF\0") + 70  # The identifier, a TIFF directory of three tags, and the first MP entry.
    content[offset : offset + 4] = struct.pack("<L", mp_type)
    return bytes(content)
