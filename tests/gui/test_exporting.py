from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

from tests.gui.driver import wait_until
from tests.sample_library import find_label_node, get_photo_paths, write_photo


def test_export_dialog_branch_is_previewed_then_exported(driver, tmp_path):
    driver.open_node("dog")
    driver.trigger_menu_item("Folder", "Export this folder")
    dialog = driver.wait_for_dialog()
    assert not dialog.start_button.isEnabled()
    dialog.form.destination.setText(str(driver.page.session.library.folder / "2019" / "IMG_000.jpg"))
    wait_until(lambda: "IMG_000.jpg" in dialog.summary.text())
    assert not dialog.start_button.isEnabled()

    dialog.form.destination.setText(str(tmp_path / "out"))
    wait_until(dialog.start_button.isEnabled)
    assert dialog.preview_table.record_model.rowCount() == 2 * len(driver.shown_paths)
    assert not (tmp_path / "out").exists()
    dialog.start_button.click()
    dialog.close_button.click()
    driver.wait_until_idle()
    assert "stopped" in dialog.summary.text()
    driver.click_widget(dialog.start_button)
    assert {path.name for path in tmp_path.rglob("*.jpg")} == {path.rpartition("/")[2] for path in driver.shown_paths}


def test_search_with_selection_is_exported_dragged_and_copied(driver, tmp_path):
    library = driver.page.session.library
    driver.search_photos("collie")
    paths = driver.shown_paths[:2]
    driver.select_photos(*paths)
    driver.press_keys("Ctrl+C")
    clipboard = QGuiApplication.clipboard()
    for mime_data in (driver.get_drag_data(), clipboard.mimeData()):
        assert [url.toLocalFile() for url in mime_data.urls()] == [(library.folder / path).as_posix() for path in paths]
    assert clipboard.mimeData().data("x-special/gnome-copied-files").startsWith(b"copy\n")

    driver.trigger_menu_item("File", "Export")
    dialog = driver.wait_for_dialog()
    captions = [dialog.form.scope.itemText(index) for index in range(dialog.form.scope.count())]
    assert captions == ["2 selected photos", "12 photos shown", "The whole library (96 photos)"]
    assert dialog.start_button.text() == "Export 2 photos"
    dialog.form.scope.setCurrentIndex(1)
    dialog.form.destination.setText(str(tmp_path / "out"))
    wait_until(dialog.start_button.isEnabled)
    assert dialog.start_button.text() == "Export 12 photos"
    driver.click_widget(dialog.start_button)
    assert {path.name for path in tmp_path.glob("out/*.jpg")} == {p.rpartition("/")[2] for p in driver.shown_paths}


def test_export_dialog_gallery_preview_lists_omissions_and_public_names(create_driver, tmp_path):
    write_photo(tmp_path / "photos" / "a.jpg", ["beach", "48.8583, 2.2945"], title="Low tide")
    write_photo(tmp_path / "photos" / "b.jpg", ["lawyer"], stars=-1)
    driver = create_driver().open_library(tmp_path / "photos")
    driver.trigger_menu_item("File", "Export")
    dialog = driver.wait_for_dialog()
    dialog.form.kind.setCurrentIndex(dialog.form.kind.findData("html"))
    dialog.form.destination.setText(str(tmp_path / "out"))
    wait_until(dialog.start_button.isEnabled)
    assert "gallery of 1 photo" in dialog.summary.text()
    rows = dialog.preview_table.record_model.records
    assert rows[0] == ("Omitted photo", "b.jpg: It is rejected.")
    assert [heading for heading, _ in rows[1:5]] == ["Public folder", "Public title", "Public tag", "Omitted tag"]


def test_feedback_file_save_then_load_restores_label(driver, tmp_path):
    def accept_file_dialog():
        driver.wait_for_dialog().findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "labels.json"))
        driver.wait_for_dialog().accept()
        driver.wait_until_idle()

    driver.label_photos("Pets", *get_photo_paths("dog", [0, 1]))
    driver.trigger_menu_item("File", "Save my edits")
    accept_file_dialog()
    driver.press_keys("Ctrl+Z")
    assert not find_label_node(driver.view.tree, "Pets")
    driver.trigger_menu_item("File", "Load edits")
    accept_file_dialog()
    assert find_label_node(driver.view.tree, "Pets")
