from tests.gui.driver import wait_until
from tests.sample_library import write_photo


def test_window_follows_added_drive_through_unplugging(warm_home, create_driver, tmp_path):
    root, drive = write_photo(tmp_path / "photos" / "private" / "a.jpg").parents[1], tmp_path / "drive"
    write_photo(root / "b.jpg")
    photo_path = write_photo(drive / "c.jpg").as_posix()
    driver = create_driver().open_library(root)
    driver.trigger_menu_item("File", "Directories and drives")
    dialog = driver.wait_for_dialog()
    dialog.add_directory(root / "private")
    driver.wait_until_idle()
    assert "is inside" in dialog.message.text()
    dialog.exclude_directory(root / "private")
    dialog.add_directory(drive)
    wait_until(lambda: sorted(driver.shown_paths) == [photo_path, "b.jpg"])
    driver.wait_until_idle().wait_for_thumbnails()

    drive.rename(tmp_path / "unplugged")
    wait_until(lambda: (str(drive), 1, "Offline") in dialog.table.record_model.records)
    dialog.reject()
    driver.wait_until_idle().select_photos(photo_path)
    assert driver.page.details.metadata_label.text().startswith("Offline")
    assert any(notice.text.startswith("1 photo offline") for notice in driver.page.banner.notices)
    driver.page.view_stack.open_viewer()
    driver.wait_for_preview()
    assert "Offline" in driver.viewer.position_label.text()
    assert not driver.viewer._preview_loader.get_preview(driver.viewer._displayed_request).error

    (tmp_path / "unplugged").rename(drive)
    wait_until(lambda: "Offline" not in driver.page.details.metadata_label.text())
    assert "Offline" not in driver.viewer.position_label.text()
    assert not any("offline" in notice.text for notice in driver.page.banner.notices)
