from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from organizer.gui.state import pixmap_cache
from tests.gui.driver import CONTROL, SHIFT
from tests.sample_library import get_photo_path, get_photo_paths, get_subtree_photos

DOGS = get_photo_paths("dog")


def set_max_vigilance(driver):
    slider = driver.page.toolbar.vigilance.slider
    driver.click_widget(slider, QPoint(slider.width() - 2, slider.height() // 2))
    assert driver.view.unfiltered_tree.vigilance == 1
    return next(node for node in driver.view.tree.folders if node.folders)


def test_navigation_cards_breadcrumbs_and_history_change_view(driver):
    parent = set_max_vigilance(driver)
    driver.click_item(driver.view.folders.index(parent) - len(driver.view.folders))
    assert set(driver.shown_paths) == get_subtree_photos(parent)
    assert [chip.tag for chip in driver.header.tags.chips] == list(parent.tags)
    driver.click_item(-1)
    child = parent.folders[-1]
    assert driver.header.title.text() == child.name
    topics = driver.page.sidebar.topic_tree
    assert topics.folder_model.get_entry(topics.currentIndex()).key == child.id
    driver.click_widget(driver.header.breadcrumbs[0])
    titles = []
    for key in ("Alt+Left", "Alt+Right", "Alt+Up"):
        driver.press_keys(key)
        titles.append(driver.header.title.text())
    assert titles == [child.name, parent.name, "All photos"]


def test_sidebar_arrow_keys_cross_trees(driver):
    driver.label_photos("Pets", DOGS[0])
    driver.press_keys("F6", "Down")
    assert driver.header.title.text() == "Pets"
    driver.press_keys("Down")
    assert driver.view.folder is driver.view.tree.folders[1]
    driver.press_keys("Up", "Up", "F6")
    assert driver.view.folder is None
    assert driver.grid.hasFocus()


def test_vigilance_slider_drag_preserves_view_and_persists(driver, create_driver, qtmodeltester):
    control, topics = driver.page.toolbar.vigilance, driver.page.sidebar.topic_tree
    auto_vigilance = driver.view.unfiltered_tree.vigilance
    parent = set_max_vigilance(driver)
    driver.click_widget(topics.viewport(), QPoint(14, driver.locate_sidebar_row(parent)[1].y()))  # Collapses it.
    driver.open_node(parent.name)
    driver.click_item(len(driver.shown_paths) - 1)
    selected_paths, shown_paths, item_y = (
        driver.selected_paths,
        driver.shown_paths,
        driver.grid.get_item_rect(len(driver.shown_paths) - 1).y(),
    )
    max_node_count = len(list(driver.view.tree.walk()))
    qtmodeltester.check(topics.folder_model)

    control.slider.setSliderDown(True)
    control.slider.setValue(0)
    driver.wait_until_idle()
    assert len(list(driver.view.tree.walk())) < max_node_count
    assert control.count_label.text() == f"{len(list(driver.view.tree.walk()))} folders"
    for value in range(0, 101, 5):
        control.slider.setValue(value)
    control.slider.setSliderDown(False)
    driver.wait_until_idle()
    assert driver.view.unfiltered_tree.vigilance == 1
    assert (driver.selected_paths, driver.shown_paths) == (selected_paths, shown_paths)
    assert driver.grid.get_item_rect(len(shown_paths) - 1).y() == item_y
    assert not topics.isExpanded(topics.folder_model.find_index(driver.view.folder.id))

    driver = create_driver()
    driver.window.open_last_directory()
    assert driver.wait_until_indexed().view.unfiltered_tree.vigilance == 1
    driver.click_widget(driver.page.toolbar.vigilance.auto_button)
    assert driver.view.unfiltered_tree.vigilance == auto_vigilance


def test_selection_mouse_and_keyboard_select_expected_photos(driver):
    shown_paths, column_count = driver.shown_paths, driver.grid.grid_layout.find_vertical_neighbor(0, 1)
    driver.click_item(1)
    driver.click_item(3, SHIFT)
    driver.click_item(2, CONTROL)
    assert driver.selected_paths == [shown_paths[1], shown_paths[3]]
    driver.click_item(0)
    driver.press_keys("Down", "Shift+Right")
    assert driver.selected_paths == shown_paths[column_count : column_count + 2]
    driver.press_keys("Ctrl+C")
    root = driver.page.session.library.folder
    assert QGuiApplication.clipboard().text().splitlines() == [str(root / path) for path in driver.selected_paths]
    driver.press_keys("Ctrl+A")
    assert driver.page.details.title.text() == "96 photos selected"
    driver.press_keys("Escape")
    assert not driver.selected_paths

    viewport, first_rect = driver.grid.viewport(), driver.grid.get_item_rect(0)
    QTest.mousePress(viewport, Qt.LeftButton, pos=QPoint(4, first_rect.y() + 4))
    QTest.mouseMove(viewport, driver.grid.get_item_rect(1).center())
    QTest.mouseRelease(viewport, Qt.LeftButton, pos=driver.grid.get_item_rect(1).center())
    assert driver.selected_paths == shown_paths[:2]


def test_view_order_and_filters_change_shown_photos(driver):
    driver.trigger_menu_item("View", "Sort by", "Name")
    assert driver.shown_paths == sorted(driver.shown_paths, key=lambda path: path.rpartition("/")[2])
    filters = driver.page.view_stack.browser.filter_bar
    driver.click_widget(filters.toggle_button)
    driver.click_widget(filters.directory_button)
    driver.type_text("2019")
    driver.press_keys("Return")
    assert set(driver.shown_paths) == {*DOGS, *get_photo_paths("city")}
    driver.click_widget(filters.period_button)
    driver.type_text("march")
    driver.press_keys("Return")
    assert driver.header.summary.text() == "24 of 96 photos"
    driver.click_widget(filters.stars_button)
    driver.trigger_menu_item("★★★★ or more")
    assert driver.shown_paths == [get_photo_path("dog", 5)]
    assert sum(node.count for node in driver.view.tree.folders) == 1
    driver.click_widget(filters.toggle_button)
    assert len(driver.shown_paths) == 96


def test_search_field_queries_show_matches_or_error(driver):
    field, empty_page = driver.page.toolbar.search_field, driver.page.view_stack.browser.empty_page
    driver.press_keys("/")
    driver.type_text("dog -pup")
    assert field.tag_completer.model().stringList() == ["dog -puppy"]
    driver.press_keys("Down", "Return")
    assert set(driver.shown_paths) == set(DOGS[1::2])
    assert sum(node.count for node in driver.view.tree.folders) == 12

    driver.search_photos("camera:nikon 2020")
    driver.click_widget(driver.header.organize_button)
    assert sum(node.count for node in driver.view.unfiltered_tree.folders) == len(driver.shown_paths) == 48
    driver.search_photos("date:soon")
    assert "is not a date" in empty_page.text.text()
    driver.search_photos("zzz")
    driver.click_widget(empty_page.button)
    assert (field.text(), len(driver.shown_paths), empty_page.isVisible()) == ("", 96, False)


def test_viewer_keys_zoom_label_and_close(driver):
    driver.click_item(0)
    driver.press_keys("Space", "Right")
    driver.wait_for_preview()
    canvas = driver.viewer.canvas
    assert driver.viewer.position_label.text() == "2 of 96"
    assert canvas.get_image_rect().width() > 64
    driver.press_keys("Z")
    assert canvas.get_image_rect().size().toTuple() == (64, 48)
    driver.press_keys("F")
    assert driver.window.isFullScreen()
    assert not driver.page.sidebar.isVisible()
    second, third = driver.shown_paths[1:3]
    driver.press_keys("L")
    driver.type_text("Seen")
    driver.press_keys("Return")
    assert second in get_subtree_photos(driver.find_node("Seen"))
    assert driver.selected_paths == [third]
    driver.press_keys("Escape")
    assert not driver.window.isFullScreen()
    assert driver.page.sidebar.isVisible()
    assert driver.grid.hasFocus()


def test_pixmap_cache_scrolling_stays_within_limit(driver, monkeypatch):
    monkeypatch.setattr(pixmap_cache, "MAX_CACHE_BYTES", max_bytes := 50 * (48 * 48 * 4 + 1024))
    driver.window.preferences.tile_size = 300
    for item in range(0, 96, 12):
        driver.grid.scroll_to_item(item)
        driver.wait_for_thumbnails()
    assert 0.5 * max_bytes < driver.page.pixmap_cache.byte_count <= max_bytes
    tile = driver.grid.viewport().grab(driver.grid.get_item_rect(84).adjusted(9, 9, -9, -9)).toImage()
    assert len({tile.pixel(x, x) for x in range(0, 200, 20)}) > 5
