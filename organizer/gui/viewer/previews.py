"""Asynchronous loading of the viewer's current image and its neighbors."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage

from organizer.library import Library
from organizer.model.photos import ImageReference

if TYPE_CHECKING:
    from organizer.library.ui_support import PreviewImage

_POLL_INTERVAL_MS = 10


class PreviewRequest(NamedTuple):
    path: str
    max_side: int | None  # In pixels; None for full resolution.
    orientation: int = 1
    fingerprint: int = 0


class LoadedPreview(NamedTuple):
    image: QImage
    full_size: QSize
    error: str = ""


class PreviewLoader(QObject):
    loaded = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._futures: dict[PreviewRequest, Future[PreviewImage]] = {}
        self._pending: set[PreviewRequest] = set()
        self._poll_timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._poll_futures)

    def set_requests(self, requests: Sequence[PreviewRequest]) -> None:
        """Load `requests` in order, and discard all other previews."""
        for request in self._futures.keys() - set(requests):
            self._futures.pop(request).cancel()
        for request in requests:
            if request not in self._futures:
                pictures = self._library.pictures
                image = ImageReference(request.fingerprint, request.orientation, request.path)
                source = pictures.get_source(image, self._library.directories.offline)
                self._futures[request] = pictures.thumbnails.request_preview(source, request.max_side)
                self._pending.add(request)
        self._pending &= set(requests)
        self._poll_timer.start()

    def get_preview(self, request: PreviewRequest) -> LoadedPreview | None:
        future = self._futures.get(request)
        if not future or not future.done() or future.cancelled():
            return None
        if error := future.exception():
            return LoadedPreview(QImage(), QSize(), str(error))
        width, height, rgb, full_size = future.result()
        return LoadedPreview(QImage(rgb, width, height, 3 * width, QImage.Format.Format_RGB888), QSize(*full_size))

    def _poll_futures(self) -> None:
        if completed := {request for request in self._pending if self._futures[request].done()}:
            self._pending -= completed
            self.loaded.emit()
        if not self._pending:
            self._poll_timer.stop()
