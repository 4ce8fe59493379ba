"""The browser page: header, filter bar and grid, with a placeholder for empty views."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from organizer.gui.grid.filter_bar import FilterBar, OrderButton
from organizer.gui.grid.grid import PhotoGrid
from organizer.gui.grid.header import GridHeader
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import Preferences
from organizer.gui.widgets.controls import STRETCH, Button, PlainLabel, create_column, create_row
from organizer.views.view import Collection

if TYPE_CHECKING:
    from organizer.gui.map.canvas import MapCanvas


class EmptyState(NamedTuple):
    title: str
    text: str
    button_text: str = ""
    action: Callable[[], object] = lambda: None


class EmptyPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._state = EmptyState("", "")
        self.title, self.text = PlainLabel(role="heading", wrap=True), PlainLabel(role="secondary", wrap=True)
        self.button = Button("", lambda: self._state.action())
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        button_row = create_row(STRETCH, self.button, STRETCH)
        self.setLayout(create_column(STRETCH, self.title, self.text, 6, button_row, STRETCH, margins=(60, 0, 60, 60)))

    def set_state(self, state: EmptyState) -> None:
        self._state = state
        self.title.setText(state.title)
        self.text.setText(state.text)
        self.button.setText(state.button_text)
        self.button.setVisible(bool(state.button_text))


class BrowserPage(QFrame):
    open_requested = Signal()

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache, preferences: Preferences) -> None:
        super().__init__()
        self._navigator, self._pixmap_cache = navigator, pixmap_cache
        self.map: MapCanvas | None = None  # Created when Places is first shown.
        self.filter_bar = FilterBar(navigator)
        self.header = GridHeader(navigator, OrderButton(navigator, preferences), self.filter_bar.toggle_button)
        self.grid = PhotoGrid(navigator, pixmap_cache, preferences)
        self.empty_page = EmptyPage()
        self.grid.viewport().setLayout(create_column(self.empty_page))
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self.grid)
        self.setLayout(layout := create_column(self.header, self.filter_bar, self._splitter, spacing=0))
        layout.setStretchFactor(self._splitter, 1)
        navigator.changed.connect(self._update_from_model)
        self._update_from_model()

    def _update_from_model(self) -> None:
        view = self._navigator.view
        self._set_map_visible(view.spec.grouping == "place" and not isinstance(view.spec.source, Collection))
        self.empty_page.setHidden(bool(self.grid.grid_layout.items))
        if not self.grid.grid_layout.items:
            self.empty_page.set_state(self._get_empty_state())

    def _set_map_visible(self, is_visible: bool) -> None:
        if is_visible and not self.map:
            from organizer.gui.map.canvas import MapCanvas

            self.map = MapCanvas(self._navigator, self._pixmap_cache)
            self._splitter.insertWidget(0, self.map)
            self._splitter.setSizes([round(share * self._splitter.height()) for share in (0.55, 0.45)])
        if self.map:
            self.map.setVisible(is_visible)

    def _get_empty_state(self) -> EmptyState:
        navigator, view = self._navigator, self._navigator.view
        show_all = ("Show all photos", lambda: navigator.go_to(None))
        if not len(view.unfiltered_tree.table):
            if navigator.session.is_preview:
                return EmptyState("Looking for photos…", "They will appear here as they are found.")
            text = "Copy some into it and they will appear, or open a folder that has pictures or videos."
            return EmptyState("This folder has no photos", text, "Open another folder…", self.open_requested.emit)
        if navigator.query_error:
            return EmptyState("That search cannot be run", navigator.query_error)
        if view.hidden_reject_count and not isinstance(view.spec.source, Collection):
            return EmptyState(
                "Only rejected photos", "They are hidden, not deleted.", "Show them", navigator.toggle_rejects
            )
        if isinstance(view.spec.source, Collection):
            return EmptyState("None found", "No photos in this folder are alike enough.", *show_all)
        if view.spec.area and len(view.photos_in_any_area):
            return EmptyState("No photos here", "", "Show all on the map", lambda: navigator.set_area(None))
        if view.folder and not view.folder.count and view.folder.kind == "album":
            text = "Drag photos onto it in the sidebar, or select them and press B."
            return EmptyState("This album is empty", text, *show_all)
        if view.folder and not view.folder.count and view.folder.kind == "search":
            return EmptyState("No photos match this saved search", view.folder.description, *show_all)
        if view.folder and not view.folder.count:
            text = "Drag a few photos onto it in the sidebar, or select them and press L. Similar photos will follow."
            return EmptyState("This label is empty", text, *show_all)
        if view.folder and any(node.count for node in view.tree.folders):
            return EmptyState("No matches here", "Other folders have some.", "Show all matches", show_all[1])
        text = "Try fewer words, another spelling or a wider filter."
        return EmptyState("No photos match", text, "Clear search and filters", navigator.clear_search_and_filter)
