"""Commands for culling: stars, flags and stacks. They act on the photos that the selected tiles show."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QKeySequence, QShortcut

from organizer.formatting import format_count
from organizer.gui.state.key_buffer import KeyBuffer
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.preferences import Preferences
from organizer.gui.state.stack_loader import StackLoader
from organizer.gui.view_stack import ViewStack
from organizer.gui.widgets.command import SEPARATOR, Command, Commands
from organizer.library.edit_result import EditResult
from organizer.model.photo_edits import FlagChoice
from organizer.model.photos import PhotoSet
from organizer.views.view import Collection

_STAR_COUNTS = range(6)


class CullingCommands:
    def __init__(self, navigator: Navigator, view_stack: ViewStack, preferences: Preferences) -> None:
        self._navigator, self._view_stack, self._preferences = navigator, view_stack, preferences
        self._selection, self._session = navigator.selection, navigator.session
        self._library = navigator.session.library
        self.key_buffer = KeyBuffer(self._session.task_runner, view_stack, view_stack.browser.grid, view_stack.viewer)
        StackLoader(navigator, preferences)
        for stars in _STAR_COUNTS:
            QShortcut(QKeySequence(str(stars)), view_stack).activated.connect(partial(self._rate_selection, stars))

    def create_commands(self) -> Commands:
        def has_selection() -> bool:
            return bool(self._selection.mask.any())

        def list_ratings() -> Commands:
            return [
                Command("★" * stars or "No stars", partial(self._rate_selection, stars), shortcut_hint=str(stars))
                for stars in _STAR_COUNTS
            ]

        return [
            Command("Stars", is_enabled=has_selection, get_subcommands=list_ratings),
            Command("Pick", partial(self._flag_selection, "pick"), ["P"], has_selection),
            Command("Reject", partial(self._flag_selection, "reject"), ["X"], has_selection),
            Command("Remove the flag", partial(self._flag_selection, "none"), ["U"], has_selection),
            SEPARATOR,
            Command("Compare", self._toggle_comparison, ["C"], has_selection),
            Command("Expand or collapse the stack", self._toggle_stacks, ["S"], self._has_selected_stack),
            Command("Keep this one, reject the rest", self._keep_selection, ["K"], lambda: len(self._list_rest())),
        ]

    def set_stars(self, stars: int) -> None:
        """Rate the selected photos without advancing, as a click on the details panel's stars does."""
        if len(photos := self._selection.shown_photos):
            self._submit_rating(partial(self._library.rate, stars), photos)

    def _submit_rating(self, edit: Callable[[PhotoSet], EditResult], photos: PhotoSet) -> None:
        self._session.submit_edit(lambda: _add_copy_note(edit(photos), photos))

    def _rate_selection(self, stars: int) -> None:
        self._edit_selection(partial(self._library.rate, stars), is_reject=False)

    def _flag_selection(self, flag: FlagChoice) -> None:
        self._edit_selection(partial(self._library.flag, flag), is_reject=flag == "reject")

    def _edit_selection(self, edit: Callable[[PhotoSet], EditResult], *, is_reject: bool) -> None:
        photos, view = self._selection.shown_photos, self._navigator.view
        if not len(photos):
            self._session.message_posted.emit("Select some photos first.", False)
            return
        self._submit_rating(edit, photos)
        will_be_hidden = is_reject and view.hides_rejects  # The selection then moves on by itself.
        if len(photos) == 1 and self._preferences.is_auto_advancing and not will_be_hidden:
            self._view_stack.viewer.show_next_photo()
            self._view_stack.browser.grid.scroll_to_item(self._selection.current)
        is_search = view.folder and view.folder.kind == "search"
        if will_be_hidden or view.is_filtered or is_search or view.spec.order == "stars":
            self.key_buffer.start_buffering()

    def _toggle_comparison(self) -> None:
        self._view_stack.toggle_comparison()
        self.key_buffer.start_buffering()  # It may expand a stack first.

    def _has_selected_stack(self) -> bool:
        return bool((self._navigator.view.tiles.stack_sizes[self._selection.mask] > 1).any())

    def _toggle_stacks(self) -> None:
        self._navigator.toggle_stacks(self._selection.mask)
        self.key_buffer.start_buffering()

    def _list_rest(self) -> PhotoSet:
        """Return the unselected photos of the selected stacks or, among duplicates, of the selected groups."""
        view, mask = self._navigator.view, self._selection.mask
        if isinstance(view.spec.source, Collection) and view.spec.source.has_copy_groups:
            group_indices = np.repeat(np.arange(len(view.groups)), [group.size for group in view.groups])
            rows = view.photos.rows[np.isin(group_indices, group_indices[mask])]
        else:
            rows = view.tiles.select_members(view.tiles.extend_to_stacks(mask)).rows
        return PhotoSet(view.photos.table, rows[~np.isin(rows, view.photos.rows[mask], kind="table")])

    def _keep_selection(self) -> None:
        view, kept = self._navigator.view, self._selection.shown_photos
        if not view.groups:
            kept = PhotoSet(kept.table, view.photos.rows[self._selection.mask & (view.tiles.stack_sizes > 1)])
        self._view_stack.viewer.end_comparison()
        rest = self._list_rest()
        self._submit_rating(lambda photos: self._library.edits.keep_and_reject(photos, rest), kept)
        self.key_buffer.start_buffering()


def _add_copy_note(result: EditResult, photos: PhotoSet) -> EditResult:
    """Mention the identical copies of `photos`, since a rating belongs to the image rather than to the file."""
    copy_count = int(np.isin(photos.table.fingerprints, photos.fingerprints).sum()) - len(photos)
    is_noted = copy_count and photos.fingerprints.all()  # The startup preview has no fingerprints.
    return result.add_note(
        f"the same image, and so the same rating, is in {format_count(copy_count, 'other file')}" if is_noted else ""
    )
