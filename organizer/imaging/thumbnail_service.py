"""Thumbnails and previews for the GUI, decoded in worker processes."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import ImageSource, ThumbnailCache
from organizer.imaging.thumbnails import OFFLINE_MESSAGE, load_thumbnail, load_thumbnail_image
from organizer.runtime.priority_executor import PriorityExecutor, ProcessTask
from organizer.runtime.process_pool import get_worker_count

_MAX_DECODERS = 4  # Each uses about 35 MiB, plus the image that it is decoding.
_PREVIEW_PRIORITY, _THUMBNAIL_PRIORITY = 0, 1


class PreviewImage(NamedTuple):
    """Unpadded rows of 8-bit RGB, and the image's (width, height) before downscaling."""

    width: int
    height: int
    rgb: bytes
    full_size: tuple[int, int]


class ThumbnailService:
    """A thread-safe, non-blocking source of thumbnails and previews. Futures complete on other threads.

    A future fails with `OrganizerError` if its file cannot be decoded. Cancelling a pending future skips its work.
    """

    def __init__(self) -> None:
        self._cache = ThumbnailCache()
        self._reader = ThreadPoolExecutor(1, "thumbnail-cache")
        self._executor = PriorityExecutor(min(get_worker_count(), _MAX_DECODERS))
        self._is_closing = False

    def request_thumbnail(self, source: ImageSource) -> Future[bytes]:
        """Request a JPEG of at most `THUMBNAIL_SIDE` pixels per side. Cache hits never queue behind decoding."""
        future: Future[bytes] = Future()
        try:
            self._reader.submit(self._serve_thumbnail, source, future)
        except RuntimeError:  # The service is closed.
            future.cancel()
        return future

    def request_preview(self, source: ImageSource, max_side: int | None) -> Future[PreviewImage]:
        """Request an image of at most `max_side` pixels per side (None: full size), ahead of all thumbnails.

        The preview of an offline photo is its thumbnail.
        """
        future: Future[PreviewImage] = Future()
        task = ProcessTask(future, partial(_make_preview, self._cache, source, max_side))
        self._executor.submit_task(task, _PREVIEW_PRIORITY)
        return future

    def close(self) -> None:
        self._is_closing = True
        self._executor.close()
        self._reader.shutdown()

    def _serve_thumbnail(self, source: ImageSource, future: Future[bytes]) -> None:
        if self._is_closing or future.cancelled():
            future.cancel()
            return
        jpeg = self._cache.read_entry(source)
        if not jpeg and not source.is_offline:
            task = ProcessTask(future, partial(load_thumbnail, self._cache, source))
            self._executor.submit_task(task, _THUMBNAIL_PRIORITY)
        elif future.set_running_or_notify_cancel():
            if jpeg:
                future.set_result(jpeg)
            else:
                future.set_exception(OrganizerError(OFFLINE_MESSAGE))


def _make_preview(cache: ThumbnailCache, source: ImageSource, max_side: int | None) -> PreviewImage:
    from organizer.imaging.decode import decode_image

    if source.is_offline:
        image = load_thumbnail_image(cache, source)
        full_size = image.size
    else:
        image, full_size = decode_image(source.path, max_side, source.orientation)
    return PreviewImage(image.width, image.height, image.tobytes(), full_size)
