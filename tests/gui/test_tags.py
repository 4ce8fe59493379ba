from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from organizer.gui.panels.details_model import HIDDEN_HEADING
from tests.sample_library import get_photo_paths

DOGS = get_photo_paths("dog")


def get_tag_groups(driver):
    return {group.heading.text(): group.chips for group in driver.page.details.tag_groups if group.isVisible()}


def click_chip(driver, chips, tag):
    driver.click_widget(
        chips, chips.compute_rects(chips.width())[[chip.tag for chip in chips.chips].index(tag)].center()
    )


def test_details_panel_hides_restores_and_adds_tags(driver):
    details = driver.page.details
    driver.select_photos(DOGS[0])
    assert details.metadata_label.text().startswith("1 March 2019, 12:00 · EXIF\nPixel 7")
    assert "shares" in details.explanation_label.text()
    click_chip(driver, get_tag_groups(driver)["XMP sidecar"], "puppy")
    driver.trigger_menu_item("Hide on 1")
    click_chip(driver, get_tag_groups(driver)[HIDDEN_HEADING], "puppy")
    assert HIDDEN_HEADING not in get_tag_groups(driver)

    driver.select_photos(*DOGS[:4])
    driver.press_keys("T")
    driver.type_text("Rex 1")
    driver.press_keys("Return")
    assert driver.status_text == "“Rex 1” added to 4 photos."
    driver.search_photos("rex")
    assert sorted(driver.shown_paths) == DOGS[:4]


def test_context_menu_ignore_name_tag_removes_it_from_tree(driver):
    driver.open_node("dog")
    viewport, point = driver.locate_sidebar_row(driver.find_node("dog"))
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Mouse, point, viewport.mapToGlobal(point)))
    driver.trigger_menu_item("Ignore the tag “dog”")
    assert all("dog" not in node.tags for node in driver.view.tree.walk())
    driver.press_keys("Ctrl+Z")
    click_chip(driver, driver.header.tags, "dog")
    driver.trigger_menu_item("Search for")
    assert (driver.page.toolbar.search_field.text(), len(driver.shown_paths)) == ("tag:dog", 24)


def test_tag_manager_merge_and_undo_update_table(driver, qtmodeltester):
    driver.press_keys("Ctrl+T")
    manager = driver.wait_for_dialog()
    qtmodeltester.check(manager.table.record_model)
    driver.type_text("rose")
    assert manager.table.record_model.records == [("rose", 12, "", None)]
    manager.table.selectAll()
    driver.click_widget(manager.merge_button)
    driver.type_text("tulip")
    driver.press_keys("Return")
    assert "“tulip”" in manager.message.text()
    manager.filter_field.clear()
    manager.kind_combo_box.setCurrentText("Changed by you")
    driver.wait_until_idle()
    assert manager.table.record_model.records == [("rose", 12, "tulip", "You merged it")]
    assert manager.message.text() == "1 tag"
    driver.click_widget(manager.undo_button)
    assert manager.table.record_model.rowCount() == 0
