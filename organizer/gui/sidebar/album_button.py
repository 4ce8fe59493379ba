"""The + button of the sidebar's albums."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent

from organizer.gui.state.mime_data import DraggedPhotos
from organizer.gui.widgets.controls import Button
from organizer.model.photos import PhotoSet


class NewAlbumButton(Button):
    """Calls `create_album` with the dropped photos, or with None after a click."""

    def __init__(self, create_album: Callable[[PhotoSet | None], object]) -> None:
        super().__init__("+", lambda: create_album(None), "breadcrumb")
        self._create_album = create_album
        self.setObjectName("newAlbum")
        self.setAccessibleName("New album")
        self.setToolTip("New album: click, or drop photos")
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), DraggedPhotos))
        self.setCheckable(event.isAccepted())
        self.setChecked(event.isAccepted())

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self.setChecked(False)
        self.setCheckable(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(QDragLeaveEvent())
        if isinstance(mime_data := event.mimeData(), DraggedPhotos):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._create_album(mime_data.photos)
