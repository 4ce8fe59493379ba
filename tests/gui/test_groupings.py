"""Dates, places, people, directories and recently added photos in the window."""

import pytest
from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QAccessible, QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from organizer import Library
from organizer.gui.map.painting import get_map_colors
from organizer.gui.state.pixmap_cache import _compute_face_crop
from tests.gui.driver import NO_MODIFIER, wait_until
from tests.travel_library import create_photo, write_travel_library


@pytest.fixture
def driver(create_driver, tmp_path):
    with Library(write_travel_library(tmp_path / "photos")) as library:
        library.edits.add_person("Ben", ["bare.jpg"])
        library.tree()  # Saves the window the start of two processes.
    return create_driver().open_library(library.folder)


def click_tab(driver, caption):
    switch = driver.page.sidebar.grouping_switch
    index = [switch.tabText(index) for index in range(switch.count())].index(caption)
    driver.click_widget(switch, switch.tabRect(index).center())


def open_row(driver, name):
    node = next(node for node in driver.view.grouped_nodes if node.name == name)
    driver.click_widget(*driver.locate_sidebar_row(node))


def list_accessible_children(widget, role):
    """Return the name and description of the visible children of `widget` that have `role`."""
    parent = QAccessible.queryAccessibleInterface(widget)
    children = (parent.child(index) for index in range(parent.childCount()))
    return [
        (child.text(QAccessible.Name), child.text(QAccessible.Description))
        for child in children
        if child and child.role() == role and not child.state().invisible
    ]


def check_dates(driver):
    click_tab(driver, "Dates")
    assert [node.name for node in driver.view.grouped_nodes] == ["2021", "2020", "2019", "1987", "No date"]
    assert not driver.page.toolbar.vigilance.isEnabled()
    titles = ["March 2021", "January 2020", "December 2019", "July 2019", "May 1987", "1987", "No date"]
    assert [heading.title for heading in driver.view.headings] == titles
    assert driver.shown_paths[0] == "DCIM/4.jpg"

    scrubber = driver.grid.scrubber
    y = next(y for y, text in scrubber.list_marks() if text == "2019")
    driver.click_widget(scrubber, QPoint(10, y))
    assert scrubber.bubble.text() == "December 2019"
    assert driver.shown_paths[driver.grid.get_visible_range()[0]] == "Kyoto trip/4.jpg"
    driver.trigger_menu_item("View", "Sort by", "Oldest first")
    assert [heading.title for heading in driver.view.headings] == [*titles[-2::-1], "No date"]

    open_row(driver, "2021")
    driver.page.session.submit_edit(lambda: driver.page.session.library.labels.create("Best"))
    driver.wait_until_idle().select_photos("DCIM/0.jpg")
    driver.drop_on(driver.get_drag_data(), *driver.locate_sidebar_row(driver.find_node("Best")))
    assert driver.view.unfiltered_tree.placed.sum() == 1
    assert (driver.header.title.text(), len(driver.shown_paths)) == ("2021", 10)


def check_organizing(driver):
    for leave in (
        lambda: driver.click_widget(driver.header.leave_subset_button),
        lambda: driver.press_keys("Alt+Left"),
    ):
        driver.click_widget(driver.header.organize_button)
        assert (driver.header.title.text(), driver.view.spec.grouping) == ("Topics of 2021", "topic")
        assert sum(node.count for node in driver.view.tree.folders) == 10
        leave()
        assert (driver.header.title.text(), driver.view.spec.grouping) == ("2021", "date")
        assert sum(node.count for node in driver.view.tree.folders) == 30


def check_export(driver, output_directory):
    driver.trigger_menu_item("Folder", "Export this folder")
    dialog = driver.wait_for_dialog()
    dialog.form.destination.setText(str(output_directory))
    wait_until(dialog.start_button.isEnabled)
    paths = [path for _, path in dialog.preview_table.record_model.records if path.endswith(".jpg")]
    assert {path.rpartition("/")[0] for path in paths} == {
        "2021/March 2021/2 March, Suva",
        "2021/March 2021/20 March, Apia",
    }
    dialog.reject()


def check_map(driver):
    def wait_for_filter():
        wait_until(lambda: driver.view.spec.area == canvas.viewport, 20)
        return len(driver.wait_until_idle().shown_paths)

    click_tab(driver, "Places")
    canvas = driver.page.view_stack.browser.map
    markers = {len(marker.points): rect for marker, rect in canvas.list_markers() if rect.y() > canvas.height() / 3}
    assert sum(len(marker.points) for marker, _ in canvas.list_markers()) == 25
    driver.click_widget(canvas, markers[10].center())  # Suva and Apia.
    assert wait_for_filter() == 10
    assert [len(marker.points) for marker, _ in canvas.list_markers()] == [5, 5]

    apia = canvas.list_markers()[0][1]
    tip = QPointF(apia.center().x(), apia.bottom() + 7)
    wheel = QWheelEvent(tip, tip, QPoint(), QPoint(0, 720), Qt.NoButton, NO_MODIFIER, Qt.NoScrollPhase, False)
    QApplication.sendEvent(canvas, wheel)
    assert wait_for_filter() == 5
    assert driver.shown_paths[0] == "DCIM/4.jpg"
    QTest.mousePress(canvas, Qt.LeftButton, pos=QPoint(5, 5))
    QTest.mouseMove(canvas, QPoint(600, 200))
    QTest.mouseRelease(canvas, Qt.LeftButton, pos=QPoint(600, 200))
    assert wait_for_filter() == 0
    assert canvas.grab().toImage().pixelColor(50, 50) == QColor(get_map_colors().water)
    driver.press_keys("-", "-", "-", "-", "Right")
    assert wait_for_filter() == 10
    driver.press_keys("Home")
    assert len(driver.shown_paths) == 30

    open_row(driver, "Japan")
    assert ([len(marker.points) for marker, _ in canvas.list_markers()], len(driver.shown_paths)) == ([10], 11)
    assert canvas.grab().toImage().pixelColor(20, 20) == QColor(get_map_colors().land)
    open_row(driver, "No place")
    assert canvas.message.isVisible()


def check_people_and_directories(driver):
    driver.press_keys("Ctrl+4")
    assert [node.name for node in driver.view.folders] == ["Ana", "Ben"]
    driver.click_item(-1)
    assert driver.shown_paths == ["bare.jpg"]
    driver.press_keys("Ctrl+5")
    open_row(driver, "DCIM")
    assert ([node.name for node in driver.view.folders], len(driver.shown_paths)) == (["9", "10"], 15)
    driver.press_keys("Alt+Left", "Alt+Left")
    assert (driver.view.spec.grouping, driver.header.title.text()) == ("person", "Ben")


def check_accessibility(driver):
    sidebar = driver.page.sidebar
    tabs = list_accessible_children(sidebar.grouping_switch, QAccessible.PageTab)
    assert [name for name, _ in tabs] == ["Topics", "Dates", "Places", "People", "Directories"]
    tree = QAccessible.queryAccessibleInterface(sidebar.topic_tree)
    assert (tree.role(), tree.text(QAccessible.Name)) == (QAccessible.Tree, "People")
    assert list_accessible_children(sidebar.topic_tree, QAccessible.TreeItem) == [
        ("Ana", "3 photos"),
        ("Ben", "1 photo"),
    ]
    assert [name for name, _ in list_accessible_children(sidebar.label_tree, QAccessible.TreeItem)] == ["Best"]


def check_recently_added(driver):
    tree = driver.page.sidebar.all_photos_tree
    assert tree.folder_model.visible_row_count == 1
    (driver.page.session.library.folder / "new.jpg").write_bytes(create_photo("new"))
    (driver.page.session.library.folder / "bare.jpg").unlink()
    driver.press_keys("F5")
    wait_until(lambda: [node.name for node in driver.view.grouped_nodes] == ["Ana"])
    wait_until(lambda: tree.folder_model.visible_row_count == 2)
    driver.wait_until_idle().click_widget(*driver.locate_sidebar_row(driver.view.sections["recent"].folders[0]))
    assert (driver.header.title.text(), driver.shown_paths) == ("Recently added", ["new.jpg"])


def test_groupings_in_one_window_show_filter_and_organize_photos(driver, tmp_path):
    check_dates(driver)
    check_organizing(driver)
    check_export(driver, tmp_path / "out")
    check_map(driver)
    check_people_and_directories(driver)
    check_accessibility(driver)
    check_recently_added(driver)


@pytest.mark.parametrize(
    ("face", "expected"),
    [
        ((0.5, 0.4, 0.25, 0.2), (165, 65, 170, 170)),
        ((0, 0, 0.01, 0.01), (0, 0, 56, 56)),
        ((0, 0, 1, 1), (50, 0, 300, 300)),
    ],
)
def test_compute_face_crop_is_square_inside_image(face, expected):
    assert _compute_face_crop(QSize(400, 300), face).getRect() == expected
