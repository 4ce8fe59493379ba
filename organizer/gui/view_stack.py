"""The central widget stack, which shows the browser or the viewer."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from organizer.gui.grid.browser import BrowserPage
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import Preferences
from organizer.gui.viewer.viewer import Viewer
from organizer.model.tree import Folder


class ViewStack(QStackedWidget):
    full_screen_changed = Signal(bool)

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache, preferences: Preferences) -> None:
        super().__init__()
        self._navigator = navigator
        self._is_full_screen = self._is_full_screen_from_grid = False
        self.browser = BrowserPage(navigator, pixmap_cache, preferences)
        self.viewer = Viewer(navigator, pixmap_cache)
        self.addWidget(self.browser)
        self.addWidget(self.viewer)
        self.browser.grid.viewer_requested.connect(self.open_viewer)
        self.browser.header.review_requested.connect(lambda: self.start_review(navigator.view.label))
        self.viewer.review_bar.started.connect(self.open_viewer)
        self.viewer.close_requested.connect(self.close_viewer)
        self.viewer.full_screen_requested.connect(self.toggle_full_screen)

    @property
    def is_viewer_open(self) -> bool:
        return self.currentWidget() is self.viewer

    def take_focus(self) -> None:
        if self.is_viewer_open:
            self.viewer.setFocus()
        else:
            self.browser.grid.take_focus()

    def start_review(self, label: Folder | None) -> None:
        if label:
            self.viewer.review_bar.start_review(label)

    def open_viewer(self) -> None:
        selection = self._navigator.selection
        if len(selection.mask):
            selection.select_only(
                (selection.current or 0) if selection.is_selected(selection.current) else int(selection.mask.argmax())
            )
            self.setCurrentWidget(self.viewer)
            self.viewer.setFocus()

    def toggle_comparison(self) -> None:
        """Compare the first two selected photos, or the only one with the next; or end the comparison."""
        selection, tiles = self._navigator.selection, self._navigator.view.tiles
        positions = selection.mask.nonzero()[0][:2].tolist()
        if self.viewer.is_comparing:
            self.viewer.end_comparison()
        elif len(positions) == 1 and tiles.is_collapsed[positions[0]]:
            self._navigator.changed.connect(self._compare_expanded_stack)
            self._navigator.toggle_stacks(selection.mask)
        elif positions and len(tiles.photos) > 1:
            first = positions[0]
            neighbor = first + 1 if first + 1 < len(tiles.photos) else first - 1
            self.open_viewer()
            self.viewer.start_comparison(first, positions[1] if len(positions) > 1 else neighbor)

    def _compare_expanded_stack(self) -> None:
        self._navigator.changed.disconnect(self._compare_expanded_stack)
        if not self.viewer.is_comparing:
            self.toggle_comparison()

    def close_viewer(self) -> None:
        self._set_full_screen(False)
        self.viewer.review_bar.end_review()
        if self.is_viewer_open:
            self.setCurrentWidget(self.browser)
            self.browser.grid.setFocus()
            self.browser.grid.scroll_to_item(self._navigator.selection.current)

    def advance_viewer(self) -> None:
        """Show the next photo if the viewer is open."""
        if self.is_viewer_open:
            self.viewer.show_next_photo()

    def toggle_full_screen(self) -> None:
        if self._is_full_screen and self._is_full_screen_from_grid:
            self.close_viewer()
        elif self._is_full_screen:
            self._set_full_screen(False)
        else:
            self._is_full_screen_from_grid = not self.is_viewer_open
            self.open_viewer()
            self._set_full_screen(self.is_viewer_open)

    def _set_full_screen(self, is_full_screen: bool) -> None:
        if is_full_screen != self._is_full_screen:
            self._is_full_screen = is_full_screen
            self.viewer.toolbar.setHidden(is_full_screen)
            self.full_screen_changed.emit(is_full_screen)
            state, flag = self.window().windowState(), Qt.WindowState.WindowFullScreen
            self.window().setWindowState(state | flag if is_full_screen else state & ~flag)
