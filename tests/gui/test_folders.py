"""Opening, watching and closing libraries."""

import os

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from organizer.gui.welcome import WelcomePage
from tests.gui.driver import SHIFT, run_event_loop, wait_until
from tests.sample_library import find_label_node, get_photo_paths, snapshot_directory, write_photo


def test_window_first_start_and_missing_directory_show_welcome_page(create_driver, tmp_path):
    driver = create_driver()
    driver.window.open_last_directory()
    assert isinstance(driver.page, WelcomePage)
    assert not driver.page.recent_buttons
    driver.window.open_directory(tmp_path / "unplugged")
    assert "is its drive connected?" in driver.wait_until_idle().page.banner.text.text()


def test_welcome_page_recent_or_dropped_directory_opens(driver, indexed_library):
    driver.trigger_menu_item("File", "Close the folder")
    driver.click_widget(driver.page.recent_buttons[0])
    assert len(driver.shown_paths) == 96
    driver.trigger_menu_item("File", "Close the folder")
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(indexed_library / "photos")])
    assert driver.drag_over(mime_data, driver.window, driver.window.rect().center())
    drop = QDropEvent(QPointF(9, 9), Qt.CopyAction | Qt.MoveAction, mime_data, Qt.LeftButton, SHIFT)
    assert drop.proposedAction() == Qt.MoveAction
    QApplication.sendEvent(driver.window, drop)
    assert drop.dropAction() == Qt.CopyAction
    assert driver.wait_until_idle().window.windowTitle() == "photos – Photo Organizer"


def test_watcher_files_added_to_empty_directory_appear(warm_home, create_driver, tmp_path):
    driver = create_driver().open_library(tmp_path)
    assert driver.page.view_stack.browser.empty_page.title.text() == "This folder has no photos"
    driver.press_keys("Down", "Space", "L", "1", "F", "Ctrl+A", "]")

    def write_photos():  # Repeated, since the watcher may not have started yet.
        for index in range(6):
            write_photo(tmp_path / f"{index}.jpg", taken=f"2020-05-01T12:0{index}:00")
        (tmp_path / "broken.jpg").write_bytes(b"")
        run_event_loop(1200)
        return driver.page.session.pipeline.scan_report.photos

    wait_until(write_photos)
    wait_until(lambda: len(driver.shown_paths) == 6 and driver.page.banner.isVisible())
    assert driver.page.banner.title.text() == "6 of 6 photos have no keywords"
    assert "never leave the computer" in driver.page.banner.text.text()
    driver.click_widget(driver.page.status_bar.problems_button)
    assert [problem.path for problem in driver.wait_for_dialog().table.record_model.records] == ["broken.jpg"]


def test_labeling_read_only_directory_changes_no_file(warm_home, create_driver, mutable_sample_library):
    for path in [mutable_sample_library, *mutable_sample_library.rglob("*")]:
        path.chmod(0o555)
    initial_state = snapshot_directory(mutable_sample_library)
    driver = create_driver()
    driver.window.open_directory(mutable_sample_library)
    assert len(driver.shown_paths) == 96  # The startup preview, before the scan.
    driver.select_photos(*get_photo_paths("dog", [0, 1]))
    assert sorted(driver.wait_until_indexed().selected_paths) == get_photo_paths("dog", [0, 1])
    driver.label_photos("Pets", *driver.selected_paths)
    assert find_label_node(driver.view.tree, "Pets")
    assert snapshot_directory(mutable_sample_library) == initial_state
    for directory, _, _ in os.walk(mutable_sample_library):
        os.chmod(directory, 0o755)


def test_scan_cancelled_resumes_from_banner(driver):
    driver.press_keys("F5", wait=False)
    next(task for task in driver.window.task_runner.running_tasks if task.queue == "scan").job.cancel()
    assert driver.wait_until_idle().page.banner.text.text().startswith("The scan was stopped")
    report = driver.page.session.pipeline.scan_report
    driver.click_widget(driver.page.banner.button)
    assert driver.page.session.pipeline.scan_report is not report


def test_open_directory_called_twice_shows_second(driver, mutable_sample_library, tmp_path):
    (tmp_path / "empty").mkdir()
    driver.window.open_directory(tmp_path / "empty")
    assert driver.open_library(mutable_sample_library).page.session.library.folder == mutable_sample_library


def test_window_switch_and_close_during_scan_leak_no_thread(
    warm_home, create_driver, mutable_sample_library, indexed_library
):
    driver = create_driver()
    for directory in (mutable_sample_library, indexed_library / "photos", mutable_sample_library):
        driver.window.open_directory(directory)
        wait_until(lambda directory=directory: driver.page.session.library.folder == directory)
        wait_until(
            lambda: any(
                task.queue == "scan" and not task.is_abandoned for task in driver.window.task_runner.running_tasks
            )
        )
        run_event_loop(100)
    assert not driver.is_idle()
