"""Review mode: the user accepts or rejects the least certain photos of a label."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_quoted
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.controls import STRETCH, Button, ElidedLabel, PlainLabel, create_column, create_row
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder
from organizer.views.view import Collection

BATCH_SIZE = 10  # Photos shown before the certainties are recomputed.


class ReviewBar(QWidget):
    started = Signal()
    finished = Signal()

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator, self._session = navigator, navigator.session
        self._label_id = 0
        self._label_name = ""
        self._batch: Collection | None = None
        self._shown_fingerprints: set[int] = set()  # Prevents a skipped photo from reappearing.
        self._is_fetching = False
        self.question = ElidedLabel(role="heading")
        hint = PlainLabel("Each answer teaches the label. Esc ends the review.", "secondary")
        for text in (self.question, hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        button_row = create_row(
            STRETCH,
            Button("Yes  (Y)", lambda: self.submit_answer(True), "primary"),
            Button("No  (N)", lambda: self.submit_answer(False)),
            Button("Skip", self.show_next_photo, "flat"),
            STRETCH,
        )
        self.setLayout(create_column(self.question, button_row, hint, margins=(16, 14, 16, 14), spacing=10))
        self.hide()
        navigator.changed.connect(self._update_from_model)

    def start_review(self, label: Folder) -> None:
        if self._session.is_preview:
            self._session.message_posted.emit("The folder is still being read; try again in a moment.", False)
            return
        self._label_id, self._label_name, self._shown_fingerprints = label.label or 0, label.name, set()
        self.question.setText(f"Does this belong in {format_quoted(label.name)}?")
        self._fetch_batch()

    def end_review(self) -> None:
        """End the review and return to the view in which it started."""
        is_active, self._batch, self._is_fetching = self._is_active, None, False
        self.hide()
        if is_active:
            self._navigator.go_back()
            self._navigator.forward_history.clear()

    def submit_answer(self, is_accepted: bool) -> None:
        if not self._is_fetching and self._navigator.view.spec.source is self._batch:
            labels = self._session.library.labels
            edit = labels.place if is_accepted else labels.reject
            self._session.submit_edit(partial(edit, self._label_id, self._navigator.selection.photos))
            self.show_next_photo()

    @property
    def _is_active(self) -> bool:
        return self._batch is not None and self._navigator.spec.source is self._batch

    def show_next_photo(self) -> None:
        selection = self._navigator.selection
        if (next_position := (selection.current or 0) + 1) < len(self._navigator.view.photos):
            selection.select_only(next_position)
        elif not self._is_fetching:
            self._fetch_batch()

    def _fetch_batch(self) -> None:
        """Request the next batch on the "edits" queue, so that it reflects all previous answers."""
        self._is_fetching = True
        find = partial(self._session.library.least_certain, self._label_id, BATCH_SIZE + len(self._shown_fingerprints))
        self._session.task_runner.start_task("edits", find, self._show_batch)

    def _show_batch(self, photos: PhotoSet) -> None:
        if not self._is_fetching:
            return
        photos = PhotoSet(
            photos.table, photos.rows[~np.isin(photos.fingerprints, list(self._shown_fingerprints))][:BATCH_SIZE]
        )
        self._shown_fingerprints.update(photos.fingerprints.tolist())
        self._is_fetching = False
        if not len(photos):
            self._session.message_posted.emit(
                f"{format_quoted(self._label_name)} has no doubtful photos to ask about.", False
            )
            self.finished.emit()
            return
        is_active, self._batch = self._is_active, Collection(f"Review of {format_quoted(self._label_name)}", photos)
        self._navigator.go_to(self._batch)
        if is_active:  # Back exits the review instead of stepping through its batches.
            self._navigator.back_history.pop()

    def _update_from_model(self) -> None:
        view = self._navigator.view
        self.setVisible(self._is_active)
        if self._is_active and view.spec.source is self._batch and view.new_positions is None and len(view.photos):
            self._navigator.selection.select_only(0)
            self.started.emit()
