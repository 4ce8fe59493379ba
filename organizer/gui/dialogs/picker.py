"""A popup list with an incremental filter."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QWidget

from organizer.formatting import format_quoted
from organizer.gui.widgets.controls import create_column
from organizer.model.text_folding import fold_text

_MAX_CHOICE_COUNT = 1000
_MAX_VISIBLE_ROWS = 10
_KEY_STEPS = {
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_PageUp: -_MAX_VISIBLE_ROWS,
    Qt.Key.Key_PageDown: _MAX_VISIBLE_ROWS,
}


class Picker(QFrame):
    """A popup that emits `picked` with one of `names`.

    With a `create_template`, such as "Make the label {}", the typed text is also a choice.
    """

    picked = Signal(str)

    def __init__(self, parent: QWidget, prompt: str, names: Sequence[str], *, create_template: str = "") -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._names, self._create_template = [(_normalize_text(name), name) for name in names], create_template
        self._choices: list[str] = []
        self._list_model = QStringListModel(self)
        self.field = QLineEdit(placeholderText=prompt)
        self.field.setAccessibleName(prompt)
        self.list_view = QListView(uniformItemSizes=True)
        self.list_view.setAccessibleName("Choices")
        self.list_view.setModel(self._list_model)
        self.list_view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list_view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list_view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(create_column(self.field, self.list_view, margins=(8, 8, 8, 8), spacing=6))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFixedWidth(340)
        self.field.textChanged.connect(self._filter_choices)
        self.list_view.clicked.connect(self._accept_current)
        self._filter_choices("")

    def open_over(self, page: QWidget) -> None:
        self.open_at(page.mapToGlobal(QPoint((page.width() - self.width()) // 2, page.height() // 6)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEY_STEPS.get(Qt.Key(event.key())):
            row_index = min(max(self.list_view.currentIndex().row() + step, 0), len(self._choices) - 1)
            self.list_view.setCurrentIndex(self._list_model.index(row_index))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._accept_current()
        else:
            super().keyPressEvent(event)

    def open_at(self, point: QPoint) -> None:
        self.move(point)
        self.show()
        self.field.setFocus()

    def _filter_choices(self, text: str) -> None:
        query = _normalize_text(text)
        matches = [
            (normalized != query, not normalized.startswith(query), name)
            for normalized, name in self._names
            if query in normalized
        ]
        self._choices = [name for *_, name in sorted(matches, key=lambda match: match[:2])[:_MAX_CHOICE_COUNT]]
        captions = list(self._choices)
        if self._create_template and query and text.strip().casefold() not in map(str.casefold, captions):
            self._choices.append(text.strip())
            captions.append(self._create_template.format(format_quoted(text.strip())))
        self._list_model.setStringList(captions)
        self.list_view.setFixedHeight(max(self.list_view.sizeHintForRow(0), 0) * min(len(captions), _MAX_VISIBLE_ROWS))
        self.adjustSize()
        self.list_view.setCurrentIndex(self._list_model.index(0))

    def _accept_current(self) -> None:
        if self._choices:
            self.close()
            self.picked.emit(self._choices[self.list_view.currentIndex().row()])


def _normalize_text(text: str) -> str:
    return fold_text(text.strip())
