"""Modal prompts. Each calls `callback` with the result, unless the user cancels."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QSpinBox, QWidget

from organizer.formatting import format_quoted
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.widgets.controls import STRETCH, LayoutItem, PlainLabel, create_row
from organizer.library.ui_support import MAX_LABEL_NAME_LENGTH
from organizer.model.tree import Folder


def show_message_dialog(parent: QWidget, title: str, text: str) -> Dialog:
    dialog, message = Dialog(parent, title), PlainLabel(text, wrap=True)
    message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog.add_accept_button("Close", dialog.accept)
    dialog.set_content(message)
    dialog.open()
    return dialog


def ask_name(
    parent: QWidget,
    title: str,
    accept_text: str,
    callback: Callable[[str], object],
    *,
    name: str = "",
    hint: str = "",
    caption: str = "Name",
    max_length: int = MAX_LABEL_NAME_LENGTH,
) -> None:
    dialog, field = Dialog(parent, title), QLineEdit(name, maxLength=max_length, placeholderText=caption)
    field.setAccessibleName(caption)
    hints = [PlainLabel(hint, "secondary", wrap=True)] if hint else []
    button = _open_prompt(dialog, accept_text, lambda: callback(field.text()), field, *hints)
    button.setEnabled(bool(name))
    field.textChanged.connect(lambda text: button.setEnabled(bool(text.strip())))
    field.selectAll()
    field.setFocus()


def ask_part_count(parent: QWidget, node: Folder, max_part_count: int, callback: Callable[[int], object]) -> None:
    spin_box = QSpinBox(minimum=2, maximum=max_part_count)
    spin_box.setAccessibleName("Number of parts")
    hint = "This tells apart photos that share their tags, such as apple the fruit and Apple the laptop."
    if node.kind == "topic" and len(node.folders) > 1:
        spin_box.setValue(len(node.folders))
        hint = f"With {len(node.folders)}, its sub-folders replace it. Another number divides it by tags and look."
    text = PlainLabel(hint, wrap=True)
    count_row = create_row(PlainLabel("Split into"), spin_box, PlainLabel("folders"), STRETCH)
    _open_prompt(
        Dialog(parent, f"Split {format_quoted(node.name)}"),
        "Split",
        lambda: callback(spin_box.value()),
        text,
        count_row,
    )
    spin_box.setFocus()


def ask_directory(parent: QWidget, title: str, initial_path: Path, callback: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(initial_path), fileMode=QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open_file_dialog(dialog, callback)


def ask_file_to_read(parent: QWidget, title: str, name_filter: str, callback: Callable[[Path], object]) -> None:
    _open_file_dialog(
        QFileDialog(parent, title, str(Path.home()), name_filter, fileMode=QFileDialog.FileMode.ExistingFile), callback
    )


def ask_file_to_write(
    parent: QWidget, title: str, name_filter: str, initial_path: Path, callback: Callable[[Path], object]
) -> None:
    dialog = QFileDialog(parent, title, str(initial_path), name_filter, acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(initial_path.suffix)
    _open_file_dialog(dialog, callback)


def _open_prompt(dialog: Dialog, accept_text: str, callback: Callable[[], object], *items: LayoutItem) -> QWidget:
    button = dialog.add_accept_button(accept_text, dialog.accept)
    dialog.add_reject_button("Cancel")
    dialog.accepted.connect(lambda: callback())
    dialog.set_content(*items)
    dialog.open()
    return button


def _open_file_dialog(dialog: QFileDialog, callback: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: callback(Path(name)))
    dialog.open()
