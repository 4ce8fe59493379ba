"""Extraction of frames from a video."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer
from PIL import Image

from organizer.imaging.embedded_previews import scale_size
from organizer.sources.limits import MAX_PIXELS, check_pixel_count

# A playlist saved as "clip.mp4" would otherwise make FFmpeg open other files, or the network.
_RESTRICTED_OPEN_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf", "protocol_whitelist": "none"}
_STILL_BRANDS = ("heic", "heix", "mif1", "avif", "crx ")  # FFmpeg would return one tile of a corrupt still image.
_POSTER_SECONDS = 3.0  # Skips a fade-in.


def open_poster_frame(path: Path, max_side: int | None = None) -> Image.Image | None:
    """Return an upright frame from near the start, of at most `max_side` pixels; None if `path` is not a video."""
    with suppress(av.FFmpegError), _open_video(path) as (container, stream):
        if stream and (frame := _decode_poster_frame(container, stream)):
            return _convert_frame(frame, float(stream.sample_aspect_ratio or 1), max_side)
    return None


def sample_frames(path: Path, fractions: Sequence[float], side: int) -> tuple[float, list[Image.Image]] | None:
    """Return the duration in seconds and, at each fraction of it, an upright frame of `side` by `side` pixels.

    The list stops where decoding fails. Return None if `path` is not a video.
    """
    with suppress(av.FFmpegError), _open_video(path) as (container, stream):
        if not stream:
            return None
        duration, images = (container.duration or 0) / av.time_base, []
        with suppress(av.FFmpegError):
            for fraction in fractions:
                seconds = (container.start_time or 0) / av.time_base + fraction * duration
                container.seek(int(seconds * av.time_base))
                # A seek ends at a key frame, and two encodings of one video have different key frames.
                if frame := next((frame for frame in container.decode(stream) if (frame.time or 0) >= seconds), None):
                    image = frame.to_image(width=side, height=side, interpolation="AREA")  # type: ignore[no-untyped-call]
                    images.append(image.rotate(frame.rotation))
        return duration, images
    return None


@contextmanager
def _open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream | None]]:
    options = {**_RESTRICTED_OPEN_OPTIONS, "max_pixels": str(MAX_PIXELS)}
    with path.open("rb") as file, av.open(file, "r", options=options, metadata_errors="ignore") as container:
        stream = container.streams.best("video")
        if isinstance(stream, av.VideoStream) and container.metadata.get("major_brand") not in _STILL_BRANDS:
            check_pixel_count((stream.width, stream.height))
            yield container, stream
        else:
            yield container, None


def _decode_poster_frame(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    start_time = container.start_time or 0
    seconds = min(_POSTER_SECONDS, (container.duration or 0) / av.time_base / 3)
    with suppress(av.FFmpegError):
        container.seek(start_time + int(seconds * av.time_base))
        packet = next((packet for packet in container.demux(stream) if packet.is_keyframe), None)
        # Flushing makes the decoder return the key frame without first decoding the frames that follow it.
        if packet and (frames := [*stream.decode(packet), *stream.decode(None)]):
            return frames[0]
    with suppress(av.FFmpegError):  # The video is truncated or has no index.
        container.seek(start_time)
    return next(container.decode(stream), None)


def _convert_frame(frame: av.VideoFrame, pixel_aspect_ratio: float, max_side: int | None) -> Image.Image:
    size = max(1, round(frame.width * pixel_aspect_ratio)), frame.height
    check_pixel_count(size)
    width, height = scale_size(size, max_side)
    image: Image.Image = frame.to_image(width=width, height=height, interpolation="BICUBIC")  # type: ignore[no-untyped-call]
    image.info["nclx_profile"] = {"color_primaries": frame.color_primaries}  # Phones record in Rec. 2020.
    return image.rotate(frame.rotation, expand=True)
