"""The base class of all dialogs. None runs a nested event loop; results arrive by callback."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from organizer.gui.widgets.controls import Button, ElidedLabel, LayoutItem, create_column


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self.button_box = QDialogButtonBox()

    def add_accept_button(self, text: str, on_click: Callable[[], object]) -> Button:
        button = Button(text, on_click, "primary")
        self.button_box.addButton(button, QDialogButtonBox.ButtonRole.AcceptRole)
        button.setDefault(True)
        return button

    def add_reject_button(self, text: str) -> Button:
        button = Button(text, self.reject)
        self.button_box.addButton(button, QDialogButtonBox.ButtonRole.RejectRole)
        return button

    def set_content(self, *items: LayoutItem) -> None:
        heading = ElidedLabel(self.windowTitle(), "heading")
        self.setLayout(create_column(heading, *items, 4, self.button_box, margins=(20, 18, 20, 16), spacing=10))
