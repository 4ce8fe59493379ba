"""The toolbar: open, search, vigilance slider, undo and export."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from organizer.gui.panels.completion import FieldCompleter
from organizer.gui.panels.vigilance import VigilanceControl
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.controls import STRETCH, IconButton, create_row, format_tooltip
from organizer.library.query_completion import complete_query
from organizer.runtime.app_directories import get_resource_path

_SEARCH_HELP = (
    'Every term must match: words, "a phrase", -without, 2019-07, 2019..2021. For alternatives: (dog OR cat) beach. '
    "Filters: tag:, label:, album:, place:, person:, camera:, stars:4, flag:pick, type:video, type:raw, "
    "type:screenshot and is:untagged."
)


class SearchField(QLineEdit):
    focus_released = Signal()  # The focus should return to the grid or viewer.

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(placeholderText="Search photos and tags", clearButtonEnabled=True)
        self._navigator = navigator
        self.setAccessibleName("Search")
        self.setToolTip(format_tooltip(_SEARCH_HELP))
        self.setMaximumWidth(340)
        self.setAcceptDrops(False)  # The main window handles dropped directories.
        self.setMinimumWidth(150)
        icon = self.addAction(
            QIcon(str(get_resource_path("icons", "search.svg"))), QLineEdit.ActionPosition.LeadingPosition
        )
        icon.setText("Search")
        self.tag_completer = FieldCompleter(self, navigator.session, partial(complete_query, navigator.session.library))
        self.textChanged.connect(navigator.set_query)
        self.returnPressed.connect(self.focus_released)
        navigator.query_changed.connect(self._update_from_model)

    def start_editing(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.focus_released.emit()
        else:
            super().keyPressEvent(event)

    def _update_from_model(self, query: str) -> None:
        if query != self.text():
            self.setText(query)


class Toolbar(QFrame):
    open_requested = Signal()
    export_requested = Signal()
    details_toggled = Signal()

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._session = session = navigator.session
        self.search_field = SearchField(navigator)
        self.vigilance = VigilanceControl(session)
        self.undo_button = IconButton("undo", "Undo", session.undo)
        self.redo_button = IconButton("redo", "Redo", session.redo)
        layout = create_row(
            IconButton("folder", "Open", self.open_requested.emit, has_text=True),
            *(6, self.search_field, STRETCH, 12, self.vigilance, 12, STRETCH, self.undo_button, self.redo_button, 8),
            IconButton("export", "Export", self.export_requested.emit, has_text=True),
            IconButton("details", "Show or hide details", self.details_toggled.emit),
            margins=(10, 6, 10, 8),
            spacing=4,
        )
        layout.setStretchFactor(self.search_field, 4)
        self.setLayout(layout)
        navigator.changed.connect(lambda: self.vigilance.setEnabled(navigator.spec.grouping == "topic"))
        session.undo_state_changed.connect(self._update_from_model)
        self._update_from_model()

    def _update_from_model(self) -> None:
        for button, description in zip((self.undo_button, self.redo_button), self._session.undo_state, strict=True):
            button.setEnabled(description is not None)
            button.setToolTip(
                format_tooltip(
                    f"{button.text()}: {description}" if description else f"Nothing to {button.text().lower()}"
                )
            )
