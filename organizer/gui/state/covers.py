"""The small image that stands for a node: a person's face, or else the first cover photo."""

from PySide6.QtGui import QPixmap

from organizer.gui.state.pixmap_cache import PixmapCache, ThumbnailSpec
from organizer.model.tree import Folder
from organizer.views.view import View


def get_cover_pixmap(pixmap_cache: PixmapCache, view: View, node: Folder, purpose: str, side: int) -> QPixmap | None:
    """Return the square cover of the non-empty `node`, `side` device pixels wide, or None until it is loaded."""
    table, spec = view.tree.table, ThumbnailSpec(purpose, side, side)
    if node.face and (row := table.find_row(node.face.path)) is not None:
        return pixmap_cache.get_pixmap(
            table, row, spec._replace(purpose=f"{purpose} {node.id}", face=node.face.rectangle)
        )
    return pixmap_cache.get_pixmap(table, view.get_covers(node)[0], spec)
