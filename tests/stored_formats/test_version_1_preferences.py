"""The preferences that release 23dce11 stored must open without loss."""

import shutil

from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from organizer.gui.state.preferences import Preferences


def test_preferences_stored_file_keeps_every_value(qtbot, stored_directory, data_directory):
    shutil.copy(stored_directory / "window.ini", data_directory)
    preferences = Preferences()
    assert (preferences.theme, preferences.tile_size, preferences.order) == ("dark", 200, "name")
    assert (preferences.has_square_tiles, preferences.has_file_names, preferences.is_details_visible) == (
        False,
        True,
        False,
    )
    assert (preferences.current_node_id, preferences.dismissed_notices) == (
        "label-1799218764673906",
        "0123abcd 4567ef01",
    )

    window = QMainWindow()
    qtbot.addWidget(window)
    splitter = QSplitter(window)
    for _ in range(3):
        splitter.addWidget(QWidget())
    assert window.restoreGeometry(preferences.geometry)
    assert (window.width(), window.height()) == (700, 500)
    assert splitter.restoreState(preferences.splitter_state)
