"""The photo selection, stored as a Boolean mask over the view."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from organizer.model.photos import PhotoSet
from organizer.views.view import View

if TYPE_CHECKING:
    from numpy.typing import NDArray


class PhotoSelection(QObject):
    """The selected photos. An item is a photo's position in the view or, if negative, a folder card before them."""

    changed = Signal()

    def __init__(self, view: View, parent: QObject) -> None:
        super().__init__(parent)
        self._view = view
        self.mask: NDArray[np.bool_] = np.zeros(len(view.photos), bool)
        self.current: int | None = None  # The item with the keyboard focus.
        self._anchor = 0

    @property
    def photos(self) -> PhotoSet:
        """The selected photos, including all those of a collapsed stack."""
        return self._view.tiles.select_members(self.mask)

    @property
    def shown_photos(self) -> PhotoSet:
        """The selected photos, with only the cover of a collapsed stack."""
        return PhotoSet(self._view.photos.table, self._view.photos.rows[self.mask])

    @property
    def selected_count(self) -> int:
        return int(np.count_nonzero(self.mask[self._view.tiles.positions]))

    def is_selected(self, item: int | None) -> bool:
        return item is not None and item >= 0 and bool(self.mask[item])

    def select_only(self, item: int) -> None:
        self.mask[:] = False
        self.toggle_item(item)

    def toggle_item(self, item: int) -> None:
        if item >= 0:
            self.mask[item] = not self.mask[item]
        self._anchor = max(item, 0)
        self.set_current(item)

    def extend_to(self, item: int, *, is_additive: bool = False) -> None:
        """Select the range from the anchor (the last clicked photo) to `item`; keep the rest if `is_additive`."""
        self.mask &= is_additive
        first, last = sorted((self._anchor, max(item, 0)))
        self.mask[first : last + 1] = True
        self.set_current(item)

    def set_current(self, item: int) -> None:
        self.current = item
        self.changed.emit()

    def set_mask(self, mask: NDArray[np.bool_] | bool) -> None:
        self.mask[:] = mask
        self.changed.emit()

    def remap_to_view(self, view: View) -> None:
        """Select the same photos in `view`. If none of them remains, select the next photo."""
        previous_mask, current, new_positions = self.mask, self.current, view.new_positions
        is_same_spec = view.spec.is_continuation_of(self._view.spec)
        self._view, self.mask, self.current = view, np.zeros(len(view.photos), bool), None
        if new_positions is None or not len(view.photos):
            self._anchor = 0
            return
        selected_positions = new_positions[previous_mask]
        self.mask[selected_positions[selected_positions >= 0]] = True
        if current is not None and current < 0:
            self.current = current if -current <= len(view.folders) else None
        elif current is not None and (new_positions[current] >= 0 or is_same_spec):
            following_positions = new_positions[current:][new_positions[current:] >= 0]
            self.current = int(following_positions[0] if len(following_positions) else max(new_positions.max(), 0))
            if len(selected_positions) and not self.mask.any():
                self.mask[self.current] = True
        anchor = int(new_positions[self._anchor]) if self._anchor < len(new_positions) else -1
        self._anchor = anchor if anchor >= 0 else max(self.current or 0, 0)
