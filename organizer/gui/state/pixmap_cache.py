"""A size-limited LRU cache of thumbnail pixmaps."""

import time
from collections import OrderedDict
from concurrent.futures import Future
from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from organizer.library import Library
from organizer.model.photos import ImageReference, PhotoTable

MAX_CACHE_BYTES = 64 * 2**20
_ENTRY_OVERHEAD_BYTES = 1024  # Gives null pixmaps a nonzero size.
_MIN_FACE_CROP_SIDE = 56
_BATCH_INTERVAL_MS = 20
_BACKLOG_INTERVAL_MS = 10  # Long enough for a repaint, which repeats the requests.
_MAX_DECODE_SECONDS = 0.008  # Per batch.

_CacheKey = tuple[str, str]  # (path, purpose)


class ThumbnailSpec(NamedTuple):
    """The requested size of a thumbnail, in device pixels."""

    purpose: str
    width: int
    height: int
    is_cropped: bool = True
    face: tuple[float, ...] | None = None  # As `Person.rectangle`. The crop is a square around it.


class _ThumbnailRequest(NamedTuple):
    spec: ThumbnailSpec
    fingerprint: int
    orientation: int


class PixmapCache(QObject):
    """A cache that widgets query while painting; they repaint on `changed`.

    Requests are processed in batches. One that was not repeated since the last batch is off screen and is cancelled.
    """

    changed = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._cache: OrderedDict[_CacheKey, tuple[_ThumbnailRequest, QPixmap]] = OrderedDict()
        self.byte_count = 0
        self._requests: dict[_CacheKey, _ThumbnailRequest] = {}
        self._pending: dict[_CacheKey, Future[bytes]] = {}
        self._batch_timer = QTimer(self, singleShot=True)
        self._batch_timer.timeout.connect(self._process_batch)

    def get_pixmap(self, table: PhotoTable, row: int, spec: ThumbnailSpec) -> QPixmap | None:
        """Return the thumbnail of `row`, and request it if it is missing or does not match `spec`.

        Until it loads, the result is the previous size or None. A null pixmap means that the file cannot be decoded.
        """
        key = (table.paths[row], spec.purpose)
        request = _ThumbnailRequest(spec, int(table.fingerprints[row]), int(table.orientations[row]))
        cached_request, pixmap = self._cache.get(key, (None, None))
        if cached_request:
            self._cache.move_to_end(key)
        if cached_request != request:
            self._requests[key] = request
            if not self._batch_timer.isActive():
                self._batch_timer.start(_BATCH_INTERVAL_MS)
        return pixmap

    def get_cached_pixmap(self, path: str, purpose: str) -> QPixmap | None:
        """Return the cached pixmap of any size, or None, without requesting it."""
        return self._cache.get((path, purpose), (None, None))[1]

    def retry_failures(self) -> None:
        for key in [key for key, (_, pixmap) in self._cache.items() if pixmap.isNull()]:
            self.byte_count -= _get_entry_bytes(self._cache.pop(key)[1])
        self.changed.emit()

    def close(self) -> None:
        self._batch_timer.timeout.disconnect()
        self._cache.clear()

    def _process_batch(self) -> None:
        requests, self._requests = self._requests, {}
        for key in self._pending.keys() - requests.keys():
            self._pending.pop(key).cancel()
        deadline = time.monotonic() + _MAX_DECODE_SECONDS
        has_backlog, pictures = False, self._library.pictures
        for key, request in requests.items():
            if key not in self._pending:
                image = ImageReference(request.fingerprint, request.orientation, key[0])
                source = pictures.get_source(image, self._library.directories.offline)
                self._pending[key] = pictures.thumbnails.request_thumbnail(source)
            elif self._pending[key].done():
                has_backlog = time.monotonic() > deadline
                if not has_backlog:
                    self._store_pixmap(key, request, _decode_pixmap(self._pending.pop(key), request.spec))
        if self._pending:
            self._batch_timer.start(_BACKLOG_INTERVAL_MS if has_backlog else _BATCH_INTERVAL_MS)
        self.changed.emit()

    def _store_pixmap(self, key: _CacheKey, request: _ThumbnailRequest, pixmap: QPixmap) -> None:
        if replaced := self._cache.pop(key, None):
            self.byte_count -= _get_entry_bytes(replaced[1])
        self._cache[key] = (request, pixmap)
        self.byte_count += _get_entry_bytes(pixmap)
        while self.byte_count > MAX_CACHE_BYTES:
            self.byte_count -= _get_entry_bytes(self._cache.popitem(last=False)[1][1])


def _decode_pixmap(future: Future[bytes], spec: ThumbnailSpec) -> QPixmap:
    """Decode the result of `future`. Runs on the main thread, since workers never call Qt."""
    if future.cancelled() or future.exception():
        return QPixmap()
    return QPixmap.fromImage(_crop_and_scale(QImage.fromData(future.result()), spec))


def _crop_and_scale(image: QImage, spec: ThumbnailSpec) -> QImage:
    """Crop and downscale `image` to `spec`. Painting does any upscaling, which here would overflow the cache."""
    if image.isNull():
        return image
    size = QSize(spec.width, spec.height)
    if spec.face:
        image = image.copy(_compute_face_crop(image.size(), spec.face))
    elif spec.is_cropped:
        crop_size = size.scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        # Faces are usually above the center.
        left, top = (image.width() - crop_size.width()) // 2, (image.height() - crop_size.height()) // 3
        image = image.copy(left, top, crop_size.width(), crop_size.height())
    if image.width() <= size.width() and image.height() <= size.height():
        return image
    aspect_mode = Qt.AspectRatioMode.IgnoreAspectRatio if spec.is_cropped else Qt.AspectRatioMode.KeepAspectRatio
    return image.scaled(size, aspect_mode, Qt.TransformationMode.SmoothTransformation)


def _compute_face_crop(size: QSize, face: tuple[float, ...]) -> QRect:
    """Return a square inside the image that has the whole head, and is not so small as to be a blur."""
    left, top, width, height = (
        value * side for value, side in zip(face, 2 * (size.width(), size.height()), strict=True)
    )
    side = min(round(max(1.7 * width, 1.7 * height, _MIN_FACE_CROP_SIDE)), size.width(), size.height())
    x, y = round(left + (width - side) / 2), round(top + (height - side) / 2)
    return QRect(min(max(x, 0), size.width() - side), min(max(y, 0), size.height() - side), side, side)


def _get_entry_bytes(pixmap: QPixmap) -> int:
    return 4 * pixmap.width() * pixmap.height() + _ENTRY_OVERHEAD_BYTES
