"""MIME data for drag and drop, and for the clipboard."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMetaType, QMimeData, QStringListModel, QUrl

from organizer.library import Library
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder

_URI_LIST_TYPE = "text/uri-list"


class DraggedPhotos(QMimeData):
    """Dragged photos. The file URLs for other programs are built lazily, since there may be 100,000."""

    def __init__(self, photos: PhotoSet, library: Library) -> None:
        super().__init__()
        self.photos = photos
        self._library = library

    def formats(self) -> list[str]:
        return [_URI_LIST_TYPE]

    def retrieveData(self, mime_type: str, _: QMetaType | QMetaType.Type) -> Any:
        if mime_type != _URI_LIST_TYPE:
            return None
        return [QUrl.fromEncoded(url) for url in list_file_urls(self.photos, self._library)]


def list_file_urls(photos: PhotoSet, library: Library) -> list[bytes]:
    """List the encoded URLs of `photos`, except offline ones, whose paths may now be those of another drive."""
    offline = library.directories.offline
    return [library.resolve_path(path).as_uri().encode() for path in photos.paths if not offline.contains(path)]


def create_clipboard_data(text: str, urls: Sequence[bytes]) -> QMimeData:
    """Return data that a text field pastes as `text`, and a file manager as copies of `urls`, never as a move."""
    # The clipboard can outlive the interpreter, and deleting a QMimeData that Python constructed then crashes PySide6.
    model = QStringListModel([""])
    mime_data = model.mimeData([model.index(0)])
    mime_data.clear()
    mime_data.setText(text)
    if urls:
        mime_data.setData(_URI_LIST_TYPE, b"\r\n".join(urls))
        mime_data.setData("x-special/gnome-copied-files", b"\n".join([b"copy", *urls]))
    return mime_data


class DraggedFolder(QMimeData):
    def __init__(self, node: Folder) -> None:
        super().__init__()
        self.node = node
        self.setData("application/x-photo-organizer-folder", b"")


def can_drop(mime_data: QMimeData, target: Folder) -> bool:
    """Return whether `target` accepts `mime_data`.

    Albums, labels and topics accept photos. A topic accepts a topic, and a label also another label, unless its subtree
    contains `target`.
    """
    if isinstance(mime_data, DraggedFolder):
        accepts_kind = target.kind == "label" or target.kind == mime_data.node.kind == "topic"
        return accepts_kind and all(descendant.id != target.id for descendant in mime_data.node.walk())
    return isinstance(mime_data, DraggedPhotos) and target.kind in ("topic", "label", "album")


def get_dropped_directory(mime_data: QMimeData) -> Path | None:
    """Return the directory dragged from another program, the parent of a dragged file, or None."""
    urls = [] if isinstance(mime_data, DraggedPhotos) else mime_data.urls()
    if not urls or not urls[0].isLocalFile():
        return None
    path = Path(urls[0].toLocalFile())
    return path.parent if path.is_file() else path
