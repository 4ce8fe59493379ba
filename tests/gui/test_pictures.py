import shutil

from PySide6.QtWidgets import QSpinBox

from organizer.gui.state.tasks import Task
from organizer.jobs import Job, Progress
from tests.gui.driver import wait_until
from tests.sample_library import get_photo_paths

DOGS = get_photo_paths("dog")


def test_find_similar_shows_results_or_posts_notice(driver):
    driver.select_photos(DOGS[0])
    driver.press_keys("M")
    assert driver.header.title.text() == "Like IMG_000.jpg"
    assert set(driver.shown_paths[:5]) < set(DOGS)
    driver.press_keys("Alt+Left")
    assert len(driver.shown_paths) == 96

    driver.select_photos(DOGS[1])
    driver.press_keys("M", wait=False)
    driver.page.navigator.go_to(driver.find_node("city"))
    assert driver.wait_until_idle().view.folder
    driver.click_widget(driver.page.banner.button)
    assert driver.header.title.text() == "Like IMG_001.jpg"


def test_find_duplicates_exact_copies_form_group(warm_home, create_driver, mutable_sample_library):
    shutil.copy(mutable_sample_library / DOGS[0], mutable_sample_library / "copy.jpg")
    driver = create_driver().open_library(mutable_sample_library)
    driver.press_keys("Ctrl+D")
    assert driver.view.groups == [("2 exact copies", 2)]
    assert sorted(driver.shown_paths) == [DOGS[0], "copy.jpg"]


def test_split_node_reset_restores_children(driver):
    driver.open_node("dog")
    initial_child_count = len(driver.view.folders)
    driver.trigger_menu_item("Folder", "Split")
    driver.wait_for_dialog().findChild(QSpinBox).setValue(3)
    driver.press_keys("Return")
    assert len(driver.view.folders) == 3
    driver.trigger_menu_item("Folder", "Follow the slider")
    assert len(driver.view.folders) == initial_child_count


def test_analysis_paused_resumes_after_restart(driver, create_driver, monkeypatch):
    def block_analysis(job):  # The real analysis would finish before it could be paused.
        job.report_progress("Looking at photos", 1, 96)
        job.sleep(60)

    monkeypatch.setattr(driver.page.session.library.pipeline, "extract_features", block_analysis)
    driver.trigger_menu_item("File", "Settings for this folder")
    driver.wait_for_dialog().pixel_mode_combo_box.setCurrentIndex(1)
    driver.wait_for_dialog().save_button.click()
    status = driver.page.status_bar
    wait_until(
        lambda: status.task_progress.isVisible() and status.task_progress.stop_button.accessibleName() == "Pause"
    )
    assert status.task_progress.text.text() == "Looking at photos: 1 of 96"
    driver.click_widget(status.task_progress.stop_button)
    assert status.resume_button.isVisible()

    driver = create_driver()
    driver.window.open_last_directory()
    library = driver.wait_until_indexed().page.session.library
    assert library.settings.pixels == "classic"
    assert library.pipeline.extract_features(Job()) == 0


def test_settings_dialog_directory_without_model_is_rejected(driver, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))
    driver.trigger_menu_item("File", "Settings for this folder")
    settings = driver.wait_for_dialog()
    settings.pixel_mode_combo_box.setCurrentIndex(2)
    settings.set_model_directory(tmp_path)
    driver.click_widget(settings.save_button)
    assert str(tmp_path) in driver.page.banner.text.text()
    assert driver.page.session.library.settings.pixels == "off"


def test_eta_estimator_excludes_startup_time(monkeypatch):
    task = Task("features", None)
    for now, done_count in ((0, 0), (50, 10), (60, 110)):
        monkeypatch.setattr("time.monotonic", lambda now=now: now)
        task.job.report_progress(*Progress("Looking", done_count, 310))
    assert task.eta.estimate_remaining_seconds() == 20
