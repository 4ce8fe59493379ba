"""Selection of a small embedded copy of a JPEG or HEIF image, which decodes much faster than the image."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import Image, MpoImagePlugin

_MP_ENTRY_TAG = 0xB002
_END_OF_IMAGE = b"\xff\xd9"
_MAX_ASPECT_ERROR = 0.01


def scale_size(size: tuple[int, int], max_side: int | None) -> tuple[int, int]:
    """Return `size`, downscaled so that no side exceeds `max_side`."""
    scale = min(1, max_side / max(size)) if max_side else 1
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def select_preview(source: Image.Image, path: Path, max_side: int | None, min_side: int) -> Image.Image:
    """Return a preview with a side of `min_side` pixels or more, or else `source`. Its metadata is that of `source`."""
    if source.format == "HEIF":  # The plugin switches to a thumbnail that has the image's shape, transforms and colors.
        width, height = scale_size(source.size, min_side)
        if not source.draft(None, scale_size(source.size, max_side)):
            source.draft(None, (max(1, width - 2), max(1, height - 2)))  # Encoders round down to even sizes.
    elif isinstance(source, MpoImagePlugin.MpoImageFile):
        with suppress(Exception):  # A corrupt preview must not prevent decoding.
            return _open_mpf_preview(source, path, min_side) or source
    return source


def _open_mpf_preview(source: MpoImagePlugin.MpoImageFile, path: Path, min_side: int) -> Image.Image | None:
    primary, *entries = source.mpinfo[_MP_ENTRY_TAG]  # type: ignore[index]
    with path.open("rb") as file, Image.open(file, formats=["JPEG"]) as frames:
        file.seek(primary["Size"] - len(_END_OF_IMAGE))
        if file.read(len(_END_OF_IMAGE)) != _END_OF_IMAGE:  # An editor changed the image and copied the old index.
            return None
        for index, entry in sorted(enumerate(entries, 1), key=lambda item: item[1]["Size"]):
            # Other types are depth maps, gain maps and second views.
            if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
                frames.seek(index)
                aspect_error = abs(frames.width * source.height / (frames.height * source.width) - 1)
                file.seek(frames.offset)  # type: ignore[attr-defined]
                jpeg = file.read(entry["Size"])
                if max(frames.size) >= min_side and aspect_error <= _MAX_ASPECT_ERROR and jpeg.endswith(_END_OF_IMAGE):
                    return Image.open(BytesIO(jpeg), formats=["JPEG"])
    return None
