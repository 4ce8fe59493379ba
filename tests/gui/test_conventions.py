import logging
import re
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from PySide6 import QtWidgets
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QPushButton, QWidget

from organizer import gui
from organizer.gui.error_reporting import ErrorReporter, configure_logging, get_log_path
from organizer.gui.panels.banner import Notice
from organizer.gui.state.main_thread_dispatcher import MainThreadDispatcher
from organizer.gui.style.theme import DARK, LIGHT, get_theme_colors
from organizer.runtime.app_directories import get_resource_path
from tests.gui.driver import wait_until


def find_unnamed_controls(root):
    def get_accessible_name(widget):
        return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)

    controls = [w for w in root.findChildren(QWidget) if w.isVisible() and w.focusPolicy() & Qt.TabFocus]
    return [widget for widget in controls if not widget.focusProxy() and not get_accessible_name(widget)]


def test_focus_chain_follows_reading_order(driver):
    page = driver.page
    panels = [page.toolbar, page.sidebar, page.view_stack, page.banner, page.details, page.status_bar]
    visited, widget = [page.toolbar], page.toolbar.search_field
    while (widget := widget.nextInFocusChain()) is not page.toolbar.search_field:
        if widget.focusPolicy() & Qt.TabFocus:
            visited += [panel for panel in panels if panel.isAncestorOf(widget) and panel not in visited]
    assert visited == panels


def test_dispatcher_worker_callbacks_run_in_order_on_main_thread(qtbot):
    owner, received = QObject(), []
    dispatcher = MainThreadDispatcher(owner)

    def post_many():
        for index in range(5000):  # More than the socket buffer holds.
            dispatcher.post_callback(lambda index=index: received.append((index, threading.current_thread())))

    worker = threading.Thread(target=post_many)
    worker.start()
    worker.join()
    wait_until(lambda: len(received) == 5000)
    dispatcher.close()
    assert received == [(index, threading.main_thread()) for index in range(5000)]


def test_controls_have_accessible_names_and_tab_focus(driver):
    driver.open_node("dog")
    driver.click_item(0)
    buttons = [b for b in driver.page.findChildren(QAbstractButton) if b.isVisible() and b.isEnabled()]
    expected = {
        *(b for b in buttons if not isinstance(b.parent(), QLineEdit)),
        driver.header.tags,
        driver.page.sidebar.topic_tree,
    }
    focused_widgets = set()
    for _ in range(40):
        driver.press_keys("Tab")
        focused_widgets.add(driver.window.focusWidget())
    assert expected <= focused_widgets
    assert driver.header.title.text() == driver.find_node("dog").name
    assert find_unnamed_controls(driver.page) == []
    for menu, entry in [
        *(("File", entry) for entry in ("Export", "Problems", "Settings")),
        *(("Edit", entry) for entry in ("Manage tags", "Preferences")),
        *(("Help", entry) for entry in ("Keyboard", "About")),
    ]:
        driver.trigger_menu_item(menu, entry)
        assert find_unnamed_controls(driver.wait_for_dialog()) == []
        assert all(label.textFormat() == Qt.PlainText for label in driver.page.findChildren(QLabel) if label.text())
        driver.press_keys("Escape")

    actions = [action for menu in driver.window.menuBar().actions() for action in menu.menu().actions()]
    keys = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    assert [key for key, use_count in keys.items() if use_count > 1] == []


def test_preferences_restart_restores_values_and_dismissed_notices(driver, create_driver):
    driver.press_keys("Ctrl+,")
    driver.wait_for_dialog().theme.setCurrentText("Dark")
    driver.press_keys("Escape", "I", "Ctrl+=")
    assert driver.grid.grab().toImage().pixelColor(2, 2) == QColor(DARK.background)
    driver.page.banner.post_notice(notice := Notice("Some advice.", key="advice"))
    driver.page.banner.dismiss_notice()
    size = driver.window.preferences.tile_size

    driver = create_driver()
    driver.window.open_last_directory()
    driver.page.banner.post_notice(notice)
    assert get_theme_colors() is DARK
    assert driver.page.details.isHidden()
    assert driver.page.banner.isHidden()
    assert driver.page.status_bar.tile_size_slider.value() == size > 140


def test_preferences_controls_change_stored_values(driver):
    preferences = driver.window.preferences

    def get_flags():
        return preferences.has_square_tiles, preferences.has_file_names, preferences.is_details_visible

    for caption in ("Square thumbnails", "File names", "Details"):
        driver.trigger_menu_item("View", caption)
    assert get_flags() == (False, True, False)
    preferences.dismissed_notices = "0123abcd"
    driver.press_keys("Ctrl+,")
    dialog = driver.wait_for_dialog()
    for checkbox in dialog.checkboxes.values():
        checkbox.click()
    next(button for button in dialog.findChildren(QPushButton) if "dismissed" in button.text()).click()
    assert (get_flags(), preferences.dismissed_notices) == ((True, False, True), "")


def test_style_sheet_type_selectors_name_existing_classes():
    selectors = re.sub(
        r"/\*.*?\*/|\{.*?\}", " ", get_resource_path("styles", "window.qss").read_text("utf-8"), flags=re.DOTALL
    )
    selected_names = set(re.findall(r"\b[A-Z]\w*", selectors))
    sources = [path.read_text("utf-8") for path in Path(gui.__file__).parent.rglob("*.py")]
    defined_names = set(re.findall(r"^class (\w+)\(", "\n".join(sources), re.MULTILINE))
    assert selected_names & defined_names
    assert {name for name in selected_names - defined_names if not hasattr(QtWidgets, name)} == set()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_theme_text_colors_meet_contrast_ratio(theme):
    def compute_luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(color).getRgbF()[:3]]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    backgrounds = (theme.background, theme.panel, theme.field, theme.fill, theme.selection)
    pairs = [
        ("white", theme.accent),
        *(
            (text_color, background)
            for text_color in (theme.text, theme.secondary_text, theme.link)
            for background in backgrounds
        ),
    ]
    assert [pair for pair in pairs if max(map(compute_luminance, pair)) / min(map(compute_luminance, pair)) < 4.5] == []


@pytest.mark.parametrize("is_in_task", [True, False])
def test_error_reporter_unexpected_error_is_logged_and_shown(driver, monkeypatch, is_in_task):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.getLogger("organizer"), "handlers", [])
    configure_logging()
    ErrorReporter(driver.window, driver.window.task_runner.dispatcher)
    if is_in_task:
        driver.window.task_runner.start_task("view", lambda _: 1 / 0)
    else:
        threading.Thread(target=lambda: 1 / 0).start()
    assert driver.wait_for_dialog().windowTitle() == "Something went wrong"
    logging.getLogger("organizer").handlers[0].close()
    assert "ZeroDivisionError" in get_log_path().read_text()
    driver.press_keys("Return")
    driver.open_node("dog")
    assert len(driver.shown_paths) < 96
