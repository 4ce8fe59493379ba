"""The dialog for one library's settings: the pixel mode and the model's directory."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.prompts import ask_directory
from organizer.gui.state.session import Session
from organizer.gui.widgets.controls import STRETCH, Button, PlainLabel
from organizer.model.settings import Pixels

_PIXEL_MODE_CAPTIONS: dict[Pixels, tuple[str, str]] = {
    "off": ("Tags and dates only", "Photos without tags are arranged by date and place."),
    "classic": (
        "Tags, dates, colour and texture",
        "Needs no download. It tells looks apart, but does not know subjects.",
    ),
    "model": (
        "Tags, dates and what the pictures show",
        "The picture model sorts and names photos without tags, suggests tags, and lets you search in plain words. "
        "Your photos never leave the computer.",
    ),
}


class SettingsDialog(Dialog):
    pixel_mode_selected = Signal(str)
    model_selected = Signal(object)  # The model directory, or None for the downloaded copy.

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings for this folder")
        self._initial_settings = settings = session.library.settings
        self._model_directory: Path | None = None
        self._download_text = ""
        self.pixel_mode_combo_box = QComboBox()
        self.pixel_mode_combo_box.setAccessibleName("Arrange photos by")
        for value, (name, _) in _PIXEL_MODE_CAPTIONS.items():
            self.pixel_mode_combo_box.addItem(name, value)
        self.pixel_mode_combo_box.setCurrentIndex(self.pixel_mode_combo_box.findData(settings.pixels))
        self.explanation = PlainLabel(role="secondary", wrap=True)
        self._local_model_button = Button("Use a copy of the model in a folder…", self._ask_model_directory)
        self.save_button = self.add_accept_button("Save", self._save_settings)
        self.add_reject_button("Cancel")
        self.set_content(
            PlainLabel("Arrange photos by", "strong"),
            *(self.pixel_mode_combo_box, self.explanation, self._local_model_button, STRETCH),
        )
        self.resize(520, 270)
        self.pixel_mode_combo_box.currentIndexChanged.connect(self._update_explanation)
        size_task = session.task_runner.start_task(
            "lookup", lambda _: session.library.pictures.get_download_megabytes(), self._show_download_size
        )
        self.finished.connect(lambda: size_task.abandon())
        self._update_explanation()

    def set_model_directory(self, directory: Path) -> None:
        self._model_directory = directory
        self._update_explanation()

    def _ask_model_directory(self) -> None:
        ask_directory(self, "The picture model's folder", Path.home(), self.set_model_directory)

    def _show_download_size(self, download_mb: int) -> None:
        self._download_text = (
            f" It is a download of {download_mb:,} MB." if download_mb else " It is on this computer already."
        )
        self._update_explanation()

    def _update_explanation(self) -> None:
        pixels, directory = (
            self.pixel_mode_combo_box.currentData(),
            self._model_directory or self._initial_settings.model_folder,
        )
        source = f" It is read from {directory}." if directory else self._download_text
        self.explanation.setText(_PIXEL_MODE_CAPTIONS[pixels][1] + (source if pixels == "model" else ""))
        self._local_model_button.setVisible(pixels == "model")

    def _save_settings(self) -> None:
        pixels = self.pixel_mode_combo_box.currentData()
        if pixels == "model" and (pixels != self._initial_settings.pixels or self._model_directory):
            self.model_selected.emit(self._model_directory)
        elif pixels != self._initial_settings.pixels:
            self.pixel_mode_selected.emit(pixels)
        self.accept()
