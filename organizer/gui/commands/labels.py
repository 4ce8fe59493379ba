"""Commands that add photos to labels or remove them, by drop, menu or shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from organizer.gui.state.mime_data import DraggedFolder, DraggedPhotos
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.command import Command, Commands
from organizer.library.edit_result import EditResult
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder, Tree
from organizer.views.view import NUMBER_KEY_COUNT, Collection, PhotoGroup, find_innermost_label, list_label_nodes

Value = TypeVar("Value")

_MAX_MENU_LABEL_COUNT = 30


class LabelCommands(QObject):
    selection_labeled = Signal()  # The selected photos were placed in a label or rejected from one.

    def __init__(self, navigator: Navigator, page: QWidget) -> None:
        super().__init__(page)
        self._navigator, self._page, self._selection = navigator, page, navigator.selection
        self._submit_edit, self._labels = navigator.session.submit_edit, navigator.session.library.labels
        self._topics = navigator.session.library.topics
        for number in range(1, NUMBER_KEY_COUNT + 1):
            QShortcut(QKeySequence(f"Alt+{number}"), page).activated.connect(partial(self._place_by_number, number))
        for key in ("Del", "Backspace"):
            QShortcut(QKeySequence(key), page).activated.connect(self._handle_delete_key)

    def create_commands(self) -> Commands:
        def get_selected_count() -> int:
            return self._selection.selected_count

        return [
            Command("Label…", self.label_selection, ["L"], get_selected_count),
            Command("Put in", is_enabled=get_selected_count, get_subcommands=self._create_placement_commands),
            Command("Not this label", self._reject_selection, ["Shift+X"], self._find_current_label),
            Command("Forget my placement", self._release_selection, ["Shift+U"], self._find_current_label),
        ]

    def create_label(self, photos: PhotoSet | None = None) -> None:
        from organizer.gui.dialogs.prompts import ask_name

        create = self._labels.create if photos is None else partial(self._labels.place, photos=photos)
        hint = (
            "Drag a few photos onto it, and similar ones will follow." if photos is None else "Similar photos follow."
        )
        ask_name(
            self._page, "New label", "Make label", lambda name: self._submit_edit(partial(create, name)), hint=hint
        )

    def label_selection(self) -> None:
        """Ask for an existing or new label, and place the selected photos in it."""
        photos = self._selection.photos
        if len(photos):
            place = partial(self._place_photos, photos)
            names = [label.name for label in self._list_labels()]
            self.pick_name("Find or make a label", names, place, "Make the label {}")

    def pick_name(
        self, prompt: str, names: list[str], callback: Callable[[str], object], create_template: str = ""
    ) -> None:
        from organizer.gui.dialogs.picker import Picker

        picker = Picker(self._page, prompt, names, create_template=create_template)
        picker.picked.connect(callback)
        picker.open_over(self._page)

    def handle_drop(self, mime_data: QMimeData, target: Folder | None) -> None:
        """Apply a drop on `target`, or on the drop zone if `target` is None."""
        if isinstance(mime_data, DraggedFolder):
            self.move_node(mime_data.node, target)
        elif isinstance(mime_data, DraggedPhotos) and target is None:
            self.create_label(mime_data.photos)
        elif isinstance(mime_data, DraggedPhotos) and target and target.label is not None:
            self._submit_edit(partial(self._labels.place, target.label, mime_data.photos))
        elif isinstance(mime_data, DraggedPhotos) and target:
            self.edit_topic(self._topics.add, target, mime_data.photos)

    def move_node(self, node: Folder, target: Folder | None) -> None:
        """Nest a label in `target`, or merge a topic into it. If `target` is None, make `node` a top-level label."""
        if node.label is not None:
            self._submit_edit(partial(self._labels.nest, node.label, target.label if target else None))
        elif target:
            self.edit_topic(self._topics.merge, node, target)
        elif node_path := self._navigator.view.unfiltered_tree.find_node_path(node.id):
            self._submit_edit(partial(self._labels.adopt, node_path[-1]))

    def edit_topic(self, edit: Callable[[Tree, Folder, Value], EditResult], topic: Folder, value: Value) -> None:
        """Submit `edit`, a method of `Library.topics`, for all photos of `topic`, whatever the search and filter."""
        self._submit_edit(partial(edit, self._navigator.view.unfiltered_tree, topic, value))

    def show_label_changes(self) -> None:
        """Show the photos of the pending label changes, with one group per change, and dismiss the changes."""
        if changes := self._navigator.session.library.get_label_changes():
            photos = PhotoSet(changes[0].photos.table, np.concatenate([change.photos.rows for change in changes]))
            groups = [PhotoGroup(change.summary, len(change.photos)) for change in changes]
            self._navigator.go_to(Collection("Label changes", photos, groups, "Press L or Shift+X to correct a photo."))
            self._navigator.session.dismiss_label_changes()

    def _reject_selection(self) -> None:
        if label := self._find_current_label():
            self._submit_edit(partial(self._labels.reject, label.label or 0, self._selection.photos))
            self.selection_labeled.emit()

    def _handle_delete_key(self) -> None:
        """Remove the selected photos from the shown label. In other views their label is not visible, so keep it."""
        if self._navigator.view.label:
            self._reject_selection()
        elif self._selection.selected_count:
            self._navigator.session.message_posted.emit(
                "Photos are never deleted. Press X to reject and hide them.", False
            )

    def _release_selection(self) -> None:
        self._submit_edit(partial(self._labels.release, self._selection.photos))

    def _list_labels(self) -> list[Folder]:
        return list_label_nodes(self._navigator.view.unfiltered_tree.folders)

    def _create_placement_commands(self) -> Commands:
        place = partial(self._place_photos, self._selection.photos)
        hints = {node_id: f"Alt+{number}" for node_id, number in self._navigator.view.number_keys.items()}
        return [
            Command(label.name, partial(place, label.name), shortcut_hint=hints.get(label.id, ""))
            for label in self._list_labels()[:_MAX_MENU_LABEL_COUNT]
        ]

    def _place_by_number(self, number: int) -> None:
        names = {self._navigator.view.number_keys.get(label.id): label.name for label in self._list_labels()}
        if not self._selection.selected_count:
            self._navigator.session.message_posted.emit("Select some photos first.", False)
        elif number not in names:
            self._navigator.session.message_posted.emit(f"There is no label {number} yet. Press L to make one.", False)
        else:
            self._place_photos(self._selection.photos, names[number])

    def _place_photos(self, photos: PhotoSet, name: str) -> None:
        self._submit_edit(partial(self._labels.place, name, photos))
        self.selection_labeled.emit()

    def _find_current_label(self) -> Folder | None:
        """Return the view's label, else the label of the first selected photo; None if nothing is selected."""
        view, photos = self._navigator.view, self._selection.photos
        return (
            (view.label or find_innermost_label(view.unfiltered_tree.find_row_path(int(photos.rows[0]))))
            if len(photos)
            else None
        )
