"""Albums, labels, rejected photos and offline drives in combination."""

from PySide6.QtGui import QDesktopServices

from organizer.gui.dialogs.export_scopes import list_scope_choices
from organizer.gui.panels.banner import Banner, Notice
from organizer.gui.state.preferences import Preferences
from organizer.model.directories import OfflinePaths
from tests.sample_library import get_photo_paths

A, B, C = get_photo_paths("dog", range(3))


def open_first_album(driver):
    driver.wait_until_idle().page.navigator.go_to(driver.view.sections["albums"].folders[0])
    driver.wait_until_idle()


def check_delete_key(driver):
    session = driver.page.session
    driver.label_photos("Rex", A, B, C)
    driver.select_photos(A)
    driver.press_keys("Del")
    assert driver.status_text.startswith("Photos are never deleted.")
    session.submit_edit(lambda: session.library.albums.add("Print", [A, B, C]))
    open_first_album(driver)
    driver.select_photos(A)
    driver.press_keys("Space", "Del", "Esc")
    assert (driver.shown_paths, driver.view.tree.placed.sum()) == ([B, C], 3)

    move_command = driver.page.album_commands.create_photo_commands()[-1]
    assert move_command.is_enabled()
    driver.page.navigator.set_order("newest")
    assert driver.wait_until_idle().selected_paths
    assert not move_command.is_enabled()

    driver.open_node("Rex")
    driver.select_photos(A)
    driver.press_keys("Del")
    assert A not in driver.shown_paths


def check_header_width(driver):
    driver.select_photos(B)
    driver.press_keys("X")
    driver.window.resize(900, 560)
    driver.wait_until_idle().press_keys("Alt+Home")
    assert not driver.page.navigator.can_organize
    driver.open_node("Rex")
    driver.search_photos("dog")
    driver.open_node("Rex")
    assert driver.window.width() == 900
    assert driver.header.review_button.y() > driver.header.summary.geometry().bottom()


def check_reject_counts(driver):
    session, navigator = driver.page.session, driver.page.navigator
    driver.press_keys("Alt+Home")
    assert driver.header.summary.text().endswith(" of 95 photos")
    driver.search_photos("")
    session.submit_edit(lambda: session.library.searches.save("Rejects", "flag:reject"))
    search_node = driver.wait_until_idle().view.unfiltered_sections["albums"].folders[-1]
    assert list_scope_choices(navigator, search_node)[0].photos.paths == [B]


def test_labels_albums_and_rejects(driver):
    check_delete_key(driver)
    check_header_width(driver)
    check_reject_counts(driver)


def test_heading_is_revealed_and_offline_file_is_not_opened(driver, monkeypatch):
    driver.press_keys("Ctrl+2")
    driver.click_item(0)
    driver.press_keys("End", "Home")
    assert driver.grid.scroll_offset == 0

    opened_urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened_urls.append)
    monkeypatch.setattr(OfflinePaths, "contains", lambda *_: True)
    for key in ("Ctrl+Shift+O", "Ctrl+R"):
        driver.page.status_bar.show_message("", False)
        driver.press_keys(key)
        assert driver.status_text.endswith("is on a drive that is offline.")
    assert not opened_urls


def test_offer_does_not_hide_later_notice(qapp):
    banner = Banner(Preferences(None))
    for notice in (Notice("Advice"), Notice("Offer", "Use", print, title="Title"), Notice("Offline", "Show", print)):
        banner.post_notice(notice)
    assert [notice.text for notice in banner.notices] == ["Offline", "Offer", "Advice"]
