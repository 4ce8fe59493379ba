"""The sidebar. Labels and topics scroll independently, so that the labels stay visible as drop targets."""

from functools import partial

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from organizer.gui.sidebar.delegate import GUTTER_WIDTH
from organizer.gui.sidebar.expansion import ExpansionState
from organizer.gui.sidebar.grouping_switch import GROUPING_CAPTIONS, GroupingSwitch
from organizer.gui.sidebar.tree import FolderTreeView
from organizer.gui.state.mime_data import DraggedFolder, DraggedPhotos
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache
from organizer.gui.state.preferences import Preferences
from organizer.gui.style.painting import derive_font
from organizer.gui.widgets.controls import (
    STRETCH,
    Button,
    ElidedLabel,
    IconButton,
    PlainLabel,
    create_column,
    create_row,
)
from organizer.library.edit_result import EditResult
from organizer.model.tree import Folder
from organizer.views.view import View

_LABELS_HEIGHT_FRACTION = 0.45  # The labels get more if the topics need less.
_HEADINGS_HEIGHT = 150
_NO_PEOPLE_HINT = (
    "No photo names anyone yet. Names that other programs wrote appear here, and so do those that you add."
)
_MAX_SECTION_HEIGHT_FRACTION = 0.2


class DropZone(Button):
    """A button that creates a label: empty on a click, or from a drop. A dropped label moves to the top level."""

    dropped = Signal(QMimeData, object)

    def __init__(self) -> None:
        super().__init__("+  New label: click, or drop photos", role="drop")
        self.setAccessibleName("New label")
        self.setAcceptDrops(True)
        self.setFont(derive_font(self.font(), 0.9))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._idle_text = self.text()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime_data = event.mimeData()
        event.setAccepted(isinstance(mime_data, DraggedPhotos | DraggedFolder))
        if event.isAccepted():
            is_label = isinstance(mime_data, DraggedFolder) and mime_data.node.kind == "label"
            self.setText("Move to the top level" if is_label else "Make a new label")
            self.setCheckable(True)
            self.setChecked(True)

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self.setChecked(False)
        self.setCheckable(False)
        self.setText(self._idle_text)

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(QDragLeaveEvent())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(event.mimeData(), None)


class SubsetBar(QFrame):
    """Names the photos that the topics are restricted to, and leads back."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.text = ElidedLabel()
        self.close_button = IconButton("close", "Show the whole library again", navigator.leave_subset)
        self.setLayout(create_row(self.text, self.close_button, margins=(10, 0, 2, 0)))
        self.hide()
        navigator.changed.connect(self._update_from_model)

    def _update_from_model(self) -> None:
        origin = self._navigator.subset_origin
        self.text.setText(f"Only {origin.title}" if origin else "")
        self.setVisible(origin is not None)


class Sidebar(QFrame):
    dropped = Signal(QMimeData, object)  # The target node, or None for the drop zone.
    menu_requested = Signal(object, QPoint)
    focus_released = Signal()

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache, preferences: Preferences) -> None:
        super().__init__()
        self._navigator, self._pixmap_cache = navigator, pixmap_cache
        self._expansion = expansion = ExpansionState(preferences)
        self.all_photos_tree = FolderTreeView("All photos", _list_library_nodes, navigator, pixmap_cache, expansion)
        self.label_tree = FolderTreeView("My labels", _list_label_nodes, navigator, pixmap_cache, expansion)
        self.topic_tree = FolderTreeView("Topics", lambda view: view.grouped_nodes, navigator, pixmap_cache, expansion)
        self.trees = [self.all_photos_tree, self.label_tree, self.topic_tree]
        self._sections_layout = create_column(spacing=0)
        self.drop_zone = DropZone()
        self.grouping_switch = GroupingSwitch(navigator)
        self.subset_bar = SubsetBar(navigator)
        self.hint = PlainLabel(role="secondary", wrap=True)
        self.hint.setContentsMargins(14, 6, GUTTER_WIDTH, 0)
        self.hint.hide()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout(
            create_column(
                self.all_photos_tree,
                create_row(PlainLabel("My labels", "caption"), margins=(14, 10, 8, 4)),
                self.label_tree,
                create_row(self.drop_zone, margins=(8, 3, GUTTER_WIDTH, 0)),
                self._sections_layout,
                create_row(self.grouping_switch, margins=(8, 14, GUTTER_WIDTH, 6)),
                self.subset_bar,
                self.hint,
                self.topic_tree,
                margins=(0, 8, 0, 0),
                spacing=0,
            )
        )
        self.drop_zone.dropped.connect(self.dropped)
        for tree in self.trees:
            tree.dropped.connect(self.dropped)
            tree.menu_requested.connect(self.menu_requested)
            self._connect_tree(tree)
        self._new_label_id: int | None = None
        navigator.session.edited.connect(self._record_new_label)
        navigator.changed.connect(self._scroll_to_new_label)
        navigator.changed.connect(self._update_from_model)

    def add_section(self, name: str, heading: str, add_button: QWidget) -> FolderTreeView:
        """Show the nodes of `Navigator.set_section(name, ...)` below the labels, under `heading` and `add_button`.

        The caller connects `dropped` and `menu_requested` of the returned tree.
        """
        list_nodes = partial(_list_section_nodes, name)
        tree = FolderTreeView(heading, list_nodes, self._navigator, self._pixmap_cache, self._expansion)
        self._sections_layout.addLayout(
            create_row(PlainLabel(heading, "caption"), STRETCH, add_button, margins=(14, 8, GUTTER_WIDTH, 0))
        )
        self._sections_layout.addWidget(tree)
        self.setTabOrder(self.drop_zone, add_button)
        self.setTabOrder(add_button, tree)
        self.trees.insert(-1, tree)
        self._connect_tree(tree)
        self._distribute_height()
        return tree

    def take_focus(self) -> None:
        next((tree for tree in self.trees if tree.currentIndex().isValid()), self.all_photos_tree).setFocus()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._distribute_height()

    def _update_from_model(self) -> None:
        view = self._navigator.view
        grouping = view.spec.grouping
        self.topic_tree.setAccessibleName(GROUPING_CAPTIONS[grouping])
        people = view.unfiltered_sections.get("person")
        has_no_people = people and not people.folders and not people.table.people.any()  # Not merely loading.
        self.hint.set_text_or_hide(_NO_PEOPLE_HINT if has_no_people else "")

    def _connect_tree(self, tree: FolderTreeView) -> None:
        tree.focus_released.connect(self.focus_released)
        tree.edge_reached.connect(partial(self._focus_adjacent_tree, tree))
        tree.row_count_changed.connect(self._distribute_height)

    def _distribute_height(self) -> None:
        self.all_photos_tree.fit_height(self.all_photos_tree.content_height)
        section_trees = self.trees[2:-1]
        for tree in section_trees:
            tree.fit_height(round(self.height() * _MAX_SECTION_HEIGHT_FRACTION))
        height = self.height() - sum(tree.maximumHeight() + tree.row_height for tree in section_trees)
        self.label_tree.fit_height(
            max(round(height * _LABELS_HEIGHT_FRACTION), height - _HEADINGS_HEIGHT - self.topic_tree.content_height)
        )

    def _record_new_label(self, result: EditResult) -> None:
        if result.label and not self._navigator.view.unfiltered_tree.find_label_node(result.label):
            self._new_label_id = result.label

    def _scroll_to_new_label(self) -> None:
        if self._new_label_id and (node := self._navigator.view.unfiltered_tree.find_label_node(self._new_label_id)):
            self._new_label_id = None
            self.label_tree.scrollTo(self.label_tree.folder_model.find_index(node.id))

    def _focus_adjacent_tree(self, source: FolderTreeView, step: int) -> None:
        trees = [tree for tree in self.trees[::step] if tree.folder_model.visible_row_count or tree is source]
        if next_trees := trees[trees.index(source) + 1 :]:
            next_trees[0].focus_edge_row(step)


def _list_label_nodes(view: View) -> list[Folder]:
    return [node for node in view.tree.folders if node.kind == "label"]


def _list_library_nodes(view: View) -> list[Folder | None]:
    return [None, *_list_section_nodes("recent", view)]


def _list_section_nodes(name: str, view: View) -> tuple[Folder, ...]:
    return view.sections[name].folders if name in view.sections else ()
