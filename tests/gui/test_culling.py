from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QDesktopServices
from PySide6.QtTest import QTest

from tests.burst_library import BURST, SHARPEST_FRAME, SINGLES, write_burst_library
from tests.gui.driver import wait_until


def read_ratings(driver, column):
    table = driver.view.photos.table
    return {path: int(value) for path, value in zip(table.paths, getattr(table, column), strict=True) if value}


def click_badge(driver, item, kind):
    driver.grid.scroll_to_item(item)
    badges = driver.grid._tile_painter.list_badges(driver.grid.get_item_rect(item), item)
    driver.click_widget(driver.grid.viewport(), next(badge.rect.center() for badge in badges if badge.kind == kind))


def check_collapsed_stack(driver):
    assert driver.shown_paths == [SHARPEST_FRAME, *SINGLES]
    assert driver.header.summary.text() == "14 photos (6 in 1 stack)"
    driver.label_photos("Birds", SHARPEST_FRAME)
    assert sorted(driver.view.photos.table.paths[row] for row in driver.view.tree.placed.nonzero()[0]) == BURST
    driver.press_keys("Ctrl+Z", "4")
    assert sorted(driver.get_drag_data().photos.paths) == BURST
    assert read_ratings(driver, "stars") == {SHARPEST_FRAME: 4}


def check_accessibility(driver):
    grid = QAccessible.queryAccessibleInterface(driver.grid)
    first_photo = len(driver.view.folders)
    stack, single = grid.child(first_photo), grid.child(first_photo + 1)
    assert (grid.role(), stack.role()) == (QAccessible.Role.List, QAccessible.Role.ListItem)
    assert grid.childCount() == first_photo + 9
    assert stack.text(QAccessible.Text.Name) == f"{SHARPEST_FRAME}, 4 stars, Stack of 6"
    assert (stack.state().selected, stack.state().focused, stack.state().collapsed) == (1, 1, 1)
    driver.press_keys("Right")
    assert (stack.state().selected, single.state().selected, single.state().focused) == (0, 1, 1)
    assert grid.indexOfChild(grid.focusChild()) == first_photo + 1
    assert grid.childAt(*single.rect().center().toTuple()).text(QAccessible.Text.Name) == SINGLES[0]


def check_fast_typing(driver):
    driver.select_photos(SINGLES[0])
    driver.press_keys("1", "Right", "X", "2", "Right", "X", "X", "Left", "P", "Right", "5", wait=False)
    driver.wait_until_idle()
    assert read_ratings(driver, "stars") == {SHARPEST_FRAME: 4, SINGLES[0]: 1, SINGLES[2]: 2, SINGLES[5]: 5}
    assert read_ratings(driver, "flags") == {SINGLES[1]: -1, SINGLES[2]: 1, SINGLES[3]: -1, SINGLES[4]: -1}
    assert driver.header.rejects_button.text() == "Show 3 rejected"
    assert sum(node.count for node in driver.view.tree.folders) == len(driver.view.all_photos) == 11
    driver.search_photos("flag:reject")
    assert driver.shown_paths == [SINGLES[1], SINGLES[3], SINGLES[4]]
    driver.search_photos("")
    driver.click_widget(driver.header.rejects_button)
    driver.select_photos(SINGLES[1])
    driver.press_keys("A", "U", "U", "U", "U", "A", "Shift+R", wait=False)  # "A" toggles the auto-advance.
    driver.wait_until_idle()
    assert read_ratings(driver, "flags") == {}
    assert driver.header.rejects_button.isHidden()


def check_comparison_and_keep(driver):
    viewer = driver.viewer
    click_badge(driver, 0, "stack")
    assert len(driver.shown_paths) == 14
    driver.press_keys("S")
    assert len(driver.shown_paths) == 9
    driver.press_keys("C", "Right", "Z", wait=False)
    driver.wait_until_idle()
    assert driver.selected_paths == [BURST[1]]
    assert viewer.reference_canvas.caption.startswith(SHARPEST_FRAME)
    driver.window.resize(900, 400)
    driver.wait_for_preview()
    wait_until(lambda: viewer.reference_canvas.preview and viewer.reference_canvas.preview.full_size.width() == 400)
    left = viewer.canvas.get_image_rect().left()
    viewer.reference_canvas.pan_by(QPointF(30, 0))
    assert viewer.canvas.get_image_rect().left() == left + 30
    QTest.mouseClick(viewer.reference_canvas, Qt.LeftButton, pos=QPoint(20, 20))
    assert driver.selected_paths == [SHARPEST_FRAME]
    driver.press_keys("Up", "K", "Esc")
    assert read_ratings(driver, "flags") == dict.fromkeys(BURST, -1) | {BURST[1]: 1}
    assert driver.shown_paths == [BURST[1], *SINGLES]
    driver.page.navigator.update_filter(flag="pick")
    assert driver.wait_until_idle().shown_paths == [BURST[1]]
    driver.page.navigator.update_filter(flag=None)
    driver.press_keys("Ctrl+Z")
    assert read_ratings(driver, "flags") == {}


def check_duplicates(driver):
    driver.press_keys("Ctrl+D", wait=False)
    driver.page.navigator.go_to(driver.view.tree.folders[0])
    driver.wait_until_idle()
    assert "“Duplicates” is ready." in [notice.text for notice in driver.page.banner.notices]
    driver.press_keys("Ctrl+D")
    assert "“Duplicates” is ready." not in [notice.text for notice in driver.page.banner.notices]
    assert "400 × 300 · " in driver.grid.describe_item(0)
    group = driver.shown_paths[: driver.view.groups[0].size]
    driver.select_photos(group[0])
    driver.press_keys("K")
    assert read_ratings(driver, "flags") == dict.fromkeys(group, -1) | {group[0]: 1}


def test_culling_session(warm_home, create_driver, tmp_path):
    driver = create_driver().open_library(write_burst_library(tmp_path / "photos"))
    driver.page.navigator.set_order("name")
    driver.wait_until_idle()
    check_collapsed_stack(driver)
    check_accessibility(driver)
    check_fast_typing(driver)
    check_comparison_and_keep(driver)
    check_duplicates(driver)


def test_video_shows_duration_and_plays_in_system_player(driver, monkeypatch):
    opened_urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened_urls.append(url.fileName()) or True)
    table, row = driver.view.photos.table, driver.view.photos.rows[0]
    table.is_video[row], table.durations[row] = True, 72
    assert "Video 1:12" in driver.grid.describe_item(0)
    click_badge(driver, 0, "play")
    driver.press_keys("Space")
    driver.click_widget(driver.viewer.canvas)
    driver.press_keys("V")
    assert opened_urls == [table.paths[row].rpartition("/")[2]] * 3


def test_nesting_labels_keeps_number_keys(driver):
    for name, path in zip(("Zoo", "Attic", "Moon"), driver.shown_paths[:3], strict=True):
        driver.label_photos(name, path)
    driver.page.label_commands.move_node(driver.find_node("Zoo"), driver.find_node("Moon"))
    keys = driver.wait_until_idle().view.number_keys
    assert [keys[driver.find_node(name).id] for name in ("Zoo", "Attic", "Moon")] == [1, 2, 3]
