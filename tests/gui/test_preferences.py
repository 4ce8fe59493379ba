import threading

import pytest
from PySide6.QtCore import QByteArray, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from organizer.gui.sidebar.expansion import ExpansionState
from organizer.gui.state import preferences as preferences_module
from organizer.gui.state.preferences import Preferences
from tests.gui.driver import wait_until

pytestmark = pytest.mark.usefixtures("qapp")


def test_preferences_window_still_open_changes_are_on_disk(driver):
    driver.open_node("dog")
    driver.window.resize(1000, 600)
    driver.press_keys("Ctrl+=", "I")
    splitter = driver.page.findChild(QSplitter)
    handle, initial_sizes = splitter.handle(1), splitter.sizes()
    QTest.mousePress(handle, Qt.LeftButton, pos=QPoint(0, 50))
    QTest.mouseMove(handle, QPoint(40, 50))
    QTest.mouseRelease(handle, Qt.LeftButton, pos=QPoint(0, 50))
    assert splitter.sizes() != initial_sizes

    wait_until(lambda: Preferences().splitter_state == splitter.saveState(), 30)
    stored = Preferences()
    assert (stored.tile_size, stored.is_details_visible, stored.current_node_id) == (160, False, driver.view.folder.id)
    assert stored.geometry == driver.window.saveGeometry()


def test_sidebar_top_level_topic_is_expanded_until_collapsed_in_any_run(driver):
    tree, node = driver.page.sidebar.topic_tree, driver.find_node("Dogs")
    assert tree.isExpanded(tree.folder_model.find_index(node.id))
    tree.collapse(tree.folder_model.find_index(node.id))

    roots = driver.view.tree.folders
    expected_ids = {root.id for root in roots if root.kind == "topic" and not root.is_date_node} - {node.id}
    wait_until(lambda: ExpansionState(Preferences()).get_expanded_ids(roots) == expected_ids, 10)


def test_preferences_blocked_disk_burst_is_coalesced_on_worker_thread(monkeypatch):
    write, writer_threads, disk_ready = preferences_module.write_atomically, [], threading.Event()

    def write_when_ready(path, content):
        writer_threads.append(threading.current_thread())
        assert disk_ready.wait(60)
        write(path, content)

    monkeypatch.setattr(preferences_module, "write_atomically", write_when_ready)
    preferences = Preferences()
    for size in range(80, 341):
        preferences.tile_size = size
    disk_ready.set()
    wait_until(lambda: Preferences().tile_size == 340, 30)
    preferences.close()
    assert len(writer_threads) == 2
    assert threading.main_thread() not in writer_threads


@pytest.mark.parametrize("text", ["12 ab", '@Size(1 2), "x"; \\=\n', "Zürich 🐕"])
def test_preferences_special_characters_round_trip(text):
    preferences = Preferences()
    preferences.current_node_id, preferences.splitter_state = text, QByteArray(bytes(range(256)))
    preferences.close()
    assert (Preferences().current_node_id, Preferences().splitter_state.data()) == (text, bytes(range(256)))


def test_preferences_two_windows_keep_both_changes():
    first, second = Preferences(), Preferences()
    first.theme = "dark"
    first.close()
    second.order = "date"
    second.close()
    assert (Preferences().theme, Preferences().order) == ("dark", "date")


def test_preferences_failed_write_is_retried(monkeypatch):
    write = preferences_module.write_atomically

    def fail_once(*_):
        monkeypatch.setattr(preferences_module, "write_atomically", write)
        raise OSError("No space left on device")

    monkeypatch.setattr(preferences_module, "write_atomically", fail_once)
    preferences = Preferences()
    preferences.theme = "dark"
    preferences.close()
    assert Preferences().theme == "dark"
