"""The preferences dialog. Each change applies immediately."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.state.preferences import Preferences
from organizer.gui.widgets.controls import STRETCH, Button, PlainLabel, create_row

_THEME_CAPTIONS = {"system": "As the system", "light": "Light", "dark": "Dark"}
_CHECKBOX_CAPTIONS = {
    "has_square_tiles": "Crop thumbnails to squares",
    "has_file_names": "Show file names under thumbnails",
    "is_details_visible": "Show the details panel",
}


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent, "Preferences")
        self.theme = QComboBox()
        self.theme.setAccessibleName("Appearance")
        self.theme.addItems(list(_THEME_CAPTIONS.values()))
        self.theme.setCurrentText(_THEME_CAPTIONS.get(preferences.theme, ""))
        self.theme.currentIndexChanged.connect(
            lambda index: setattr(preferences, "theme", list(_THEME_CAPTIONS)[index])
        )
        self.checkboxes = {name: QCheckBox(text) for name, text in _CHECKBOX_CAPTIONS.items()}
        for name, checkbox in self.checkboxes.items():
            checkbox.setChecked(getattr(preferences, name))
            checkbox.toggled.connect(partial(setattr, preferences, name))
        reset_button = Button("Show dismissed advice again", partial(setattr, preferences, "dismissed_notices", ""))
        reset_button.setEnabled(bool(preferences.dismissed_notices))
        reset_button.clicked.connect(lambda: reset_button.setEnabled(False))
        note = PlainLabel(
            "The picture model and excluded folders are under File › Settings for this folder.", "secondary", wrap=True
        )
        self.add_reject_button("Close")
        self.set_content(
            create_row(PlainLabel("Appearance"), self.theme, STRETCH), *self.checkboxes.values(), reset_button, note
        )
