"""The header above the grid: navigation buttons, breadcrumbs, key tags and actions for the current view."""

from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from organizer.formatting import format_count, format_quoted, truncate_text
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.chips import Chip, ChipList
from organizer.gui.widgets.controls import (
    STRETCH,
    Button,
    ElidedLabel,
    IconButton,
    PlainLabel,
    create_column,
    create_row,
    escape_menu_text,
    get_popup_position,
)
from organizer.views.sections import get_grouping
from organizer.views.view import Collection, View

_STARTUP_PREVIEW_TEXT = "A first look. Topics will appear as the folder is read."
_MIN_TAG_FRACTION = 0.05  # A rarer tag says nothing about the node.
_MAX_BREADCRUMB_COUNT = 3
_MAX_QUERY_TEXT_LENGTH = 50
_MAX_BREADCRUMB_WIDTH = 130
_MAX_FOLLOW_TEXT_WIDTH = 260
_SUMMARY_PADDING = 40  # The margins of the summary row and the gap in it.


class GridHeader(QWidget):
    tag_activated = Signal(str, QPoint)
    menu_requested = Signal(object, QPoint)
    review_requested = Signal()
    follow_menu_requested = Signal(object, QPoint)

    def __init__(self, navigator: Navigator, *tools: QWidget) -> None:
        super().__init__()
        self._navigator, self._tools = navigator, tools
        self._back_button = IconButton("left", "Back", navigator.go_back)
        self._forward_button = IconButton("right", "Forward", navigator.go_forward)
        self.breadcrumbs = [
            Button("", partial(self._go_to_breadcrumb, index), "breadcrumb") for index in range(_MAX_BREADCRUMB_COUNT)
        ]
        self.title = ElidedLabel(role="heading")
        self._menu_button = IconButton("more", "Folder actions", self._request_menu)
        self.summary = PlainLabel(role="secondary")
        self.tags = ChipList("Key tags", wrap=False)
        self.tags.activated.connect(self.tag_activated)
        self.follow_button = Button("", self._request_follow_menu, "breadcrumb")
        self.follow_button.setToolTip("Choose which photos follow this label")
        self.review_button = Button("Review", self.review_requested.emit, "link")
        self.review_button.setToolTip("Answer yes or no for the photos that this label is least sure of")
        self.organize_button = Button("Organise these", navigator.organize_photos, "link")
        self.organize_button.setToolTip("Show the topics of just these photos")
        self.rejects_button = Button("", navigator.toggle_rejects, "link")
        self.leave_subset_button = Button("", navigator.leave_subset, "link")
        self.save_search_button = Button("Save this search", role="link")
        navigation_row = create_row(
            self._back_button,
            self._forward_button,
            4,
            *self.breadcrumbs,
            2,
            self.title,
            2,
            self._menu_button,
            STRETCH,
            *tools,
            spacing=2,
        )
        counts_row = create_row(self.summary, self.rejects_button, spacing=10)
        actions_row = create_row(
            self.follow_button,
            self.review_button,
            self.organize_button,
            self.save_search_button,
            self.leave_subset_button,
            self.tags,
            spacing=10,
        )
        self._rows = navigation_row, counts_row, actions_row
        self._summary_row = create_row(counts_row, actions_row, margins=(6, 0, 4, 0))
        self._summary_row.setStretch(1, 1)
        self._summary_row.setAlignment(counts_row, Qt.AlignmentFlag.AlignLeft)
        self.setLayout(create_column(navigation_row, self._summary_row, margins=(10, 10, 10, 6), spacing=6))
        navigator.changed.connect(self._update_from_model)
        self._update_from_model()

    def minimumSizeHint(self) -> QSize:
        width = max(row.minimumSize().width() for row in self._rows) + _SUMMARY_PADDING
        return QSize(width, super().minimumSizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._wrap_summary_row()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if node := self._navigator.view.folder:
            self.menu_requested.emit(node, event.globalPos())

    def _update_from_model(self) -> None:
        navigator, view = self._navigator, self._navigator.view
        node = view.folder
        self._back_button.setEnabled(bool(navigator.back_history))
        self._forward_button.setEnabled(bool(navigator.forward_history))
        ancestors = view.node_path[:-1][-_MAX_BREADCRUMB_COUNT:]
        for index, breadcrumb in enumerate(self.breadcrumbs):
            breadcrumb.setVisible(index < len(ancestors))
            if index < len(ancestors):
                breadcrumb.setText(f"{self._format_button_text(ancestors[index].name, _MAX_BREADCRUMB_WIDTH)}  ›")
        origin = navigator.subset_origin
        self.title.setText(f"Topics of {origin.title}" if origin and not view.spec.source else _format_title(view))
        self.summary.setText(
            _STARTUP_PREVIEW_TEXT if navigator.session.is_unscanned and len(view.photos) else _format_summary(view)
        )
        shows_rejects = view.spec.filter.shows_rejects
        self.rejects_button.setVisible(shows_rejects or view.hidden_reject_count > 0)
        self.rejects_button.setText("Hide rejected" if shows_rejects else f"Show {view.hidden_reject_count:,} rejected")
        for tool in self._tools:
            tool.setHidden(isinstance(view.spec.source, Collection))
        self._menu_button.setVisible(node is not None)
        follow_text = node.follow_text if node else ""
        self.follow_button.setVisible(bool(follow_text))
        self.follow_button.setText(f"{self._format_button_text(follow_text, _MAX_FOLLOW_TEXT_WIDTH)}  ▾")
        self.review_button.setVisible(bool(view.label and view.label.follow_mode == "subject"))
        self.organize_button.setVisible(not origin and navigator.can_organize and _is_outside_topics(view))
        self.leave_subset_button.setVisible(origin is not None)
        origin_text = self._format_button_text(origin.title, _MAX_FOLLOW_TEXT_WIDTH) if origin else ""
        self.leave_subset_button.setText(f"Back to {origin_text}")
        self.save_search_button.setVisible(bool(view.spec.query) and not navigator.query_error)
        tag_fractions = [item for item in node.tags.items() if item[1] >= _MIN_TAG_FRACTION] if node else []
        self.tags.set_chips(
            [Chip(tag, f"{fraction:.0%}", f"On {fraction:.0%} of the photos here") for tag, fraction in tag_fractions]
        )
        self._wrap_summary_row()

    def _wrap_summary_row(self) -> None:
        """Put the actions below the counts if one line would widen the window."""
        is_wrapped = sum(row.minimumSize().width() for row in self._rows[1:]) + _SUMMARY_PADDING > self.width()
        directions = QBoxLayout.Direction
        self._summary_row.setDirection(directions.TopToBottom if is_wrapped else directions.LeftToRight)

    def _format_button_text(self, text: str, max_width: int) -> str:
        return escape_menu_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, max_width))

    def _go_to_breadcrumb(self, index: int) -> None:
        self._navigator.go_to(self._navigator.view.node_path[:-1][-_MAX_BREADCRUMB_COUNT:][index])

    def _request_menu(self) -> None:
        self.menu_requested.emit(self._navigator.view.folder, get_popup_position(self._menu_button))

    def _request_follow_menu(self) -> None:
        self.follow_menu_requested.emit(self._navigator.view.folder, get_popup_position(self.follow_button))


def _is_outside_topics(view: View) -> bool:
    """Test whether the photos of `view` are chosen by something other than the topic tree."""
    if node := view.folder:
        return node.kind != "label" and get_grouping(node) != "topic"
    return view.is_filtered or view.spec.area is not None


def _format_title(view: View) -> str:
    query = view.spec.query
    if isinstance(view.spec.source, Collection):
        return view.spec.source.title
    return view.folder.name if view.folder else f"Results for {format_quoted(query)}" if query else "All photos"


def _format_summary(view: View) -> str:
    photos, count_text = view.all_photos, format_count(len(view.all_photos), "photo")
    if len(sizes := view.tiles.stack_sizes[view.tiles.is_collapsed]):
        count_text += f" ({sizes.sum():,} in {format_count(len(sizes), 'stack')})"
    if view.groups and isinstance(view.spec.source, Collection):
        return f"{count_text} in {format_count(len(view.groups), 'group')}. {view.spec.source.hint}"
    if view.spec.area:
        return f"{len(photos):,} of {format_count(len(view.photos_in_any_area), 'photo')} in this part of the map"
    if view.is_filtered and not isinstance(view.spec.source, Collection):
        return f"{len(photos):,} of {format_count(view.source_photo_count, 'photo')}"
    if view.folder and view.folder.description and len(photos):
        return f"{count_text} for {truncate_text(view.folder.description, _MAX_QUERY_TEXT_LENGTH)}"
    if view.label and len(photos):
        return f"{count_text}, {int(view.unfiltered_tree.placed[photos.rows].sum()):,} placed by you"
    return count_text
