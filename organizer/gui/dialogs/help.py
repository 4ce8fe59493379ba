"""The keyboard shortcut and About dialogs."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QWidget

from organizer import __version__
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.table import RecordTable
from organizer.gui.style.painting import load_application_icon
from organizer.gui.widgets.command import Commands
from organizer.gui.widgets.controls import PlainLabel, create_row
from organizer.runtime.app_directories import get_cache_directory, get_data_directory

_WIDGET_SHORTCUTS = [
    ("Photos", "Put in the label with that number", "Alt+1 to Alt+9"),
    ("Photos", "Stars", "0 to 5"),
    ("Photos", "Move; with Shift, select a run", "Arrows, Home, End"),
    ("Photos", "Open the viewer, or a folder's card", "Space, Enter"),
    ("Viewer", "Previous or next photo", "Arrows"),
    ("Viewer", "Fit or 100%", "Z"),
    ("Viewer", "Switch sides while comparing", "Up, Down"),
    ("Viewer", "Pan", "Shift+Arrows"),
    ("Viewer", "Close", "Space, Esc"),
    ("Photos", "Remove from the shown label or album", "Delete"),
    ("Map", "Pan", "Arrows"),
    ("Map", "Zoom", "+, -"),
    ("Map", "Show all photos", "Home, Esc"),
    ("Review", "Yes or no", "Y, N"),
]


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget, menus: Mapping[str, Commands]) -> None:
        super().__init__(parent, "Keyboard shortcuts")
        menu_shortcuts = [
            (
                f"{title.replace('&', '')} menu",
                command.text.rstrip("…"),
                keys[0].toString(QKeySequence.SequenceFormat.NativeText),
            )
            for title, commands in menus.items()
            for command in commands
            if command and (keys := command.shortcuts)
        ]
        self.table = RecordTable("Keyboard shortcuts", {"Where": 120, "What": 290, "Keys": 0})
        self.table.show_records([*_WIDGET_SHORTCUTS, *menu_shortcuts])
        self.add_reject_button("Close")
        self.set_content(self.table)
        self.resize(640, 620)


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, f"Photo Organizer {__version__}")
        icon = QLabel(alignment=Qt.AlignmentFlag.AlignTop)
        icon.setPixmap(load_application_icon().pixmap(QSize(72, 72), self.devicePixelRatioF()))
        text = PlainLabel(
            "Sorts a photo folder into a tree of topics, and learns your own labels from a few examples.\n\n"
            "It builds on PHTC (Meng and Tan, 2012) and WIC-IVTF (Xia, Xiang and Zou, 2015). Place names are from "
            "GeoNames (CC BY 4.0) and Unicode CLDR; borders and time zones are © OpenStreetMap contributors (ODbL). "
            f"The map is from Natural Earth. The window is made with Qt {qVersion()} (LGPL).\n\n"
            f"Your edits and the log: {get_data_directory()}\nCaches: {get_cache_directory()}",
            wrap=True,
        )
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.add_reject_button("Close")
        self.set_content(create_row(icon, text, spacing=16))
        self.setMinimumWidth(520)
