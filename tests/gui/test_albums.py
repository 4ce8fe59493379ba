from PySide6.QtCore import QPoint

from organizer import Library
from organizer.sources.tables import read_table
from tests.gui.driver import wait_until
from tests.sample_library import get_photo_paths

A, B, C, D = get_photo_paths("dog", range(4))
NAME = "<b>R&D"


def get_nodes(driver):
    return {node.name: node for node in driver.view.sections["albums"].folders}


def open_node(driver, name):
    driver.click_widget(*driver.locate_sidebar_row(get_nodes(driver)[name]))


def submit_text(driver, text):
    driver.type_text(text)
    driver.press_keys("Return")


def test_album_is_filled_reordered_renamed_exported_and_deleted(driver, tmp_path):
    commands = driver.page.album_commands
    driver.select_photos(C)
    driver.drop_on(driver.get_drag_data(), commands.new_button)
    submit_text(driver, "Print")
    driver.select_photos(A)
    driver.drop_on(driver.get_drag_data(), *driver.locate_sidebar_row(get_nodes(driver)["Print"]))
    assert driver.status_text == "1 photo added to “Print”."
    for path in (D, B):
        driver.select_photos(path)
        driver.press_keys("B")
        submit_text(driver, "pri")
    driver.select_photos(B)
    assert not driver.drag_over(driver.get_drag_data(), driver.grid.viewport(), driver.grid.viewport().rect().center())

    open_node(driver, "Print")
    assert driver.shown_paths == [C, A, D, B]
    driver.select_photos(D, B)
    point = driver.grid.get_item_rect(0).center() + QPoint(20, 0)
    driver.drag_over(driver.get_drag_data(), driver.grid.viewport(), point)
    assert driver.grid.get_item_rect(0).right() < commands.reordering.marker.x() < driver.grid.get_item_rect(1).x()
    driver.drop_on(driver.get_drag_data(), driver.grid.viewport(), point)
    assert (driver.shown_paths, driver.selected_paths) == ([C, D, B, A], [D, B])
    driver.drop_on(driver.get_drag_data(), driver.grid.viewport(), QPoint(20, driver.grid.viewport().height() - 50))
    assert driver.shown_paths == [C, A, D, B]
    driver.trigger_menu_item("Photo", "Move in this album", "To the start")
    driver.press_keys("Del")
    assert driver.shown_paths == [C, A]
    driver.press_keys("Ctrl+Z", "F2")
    submit_text(driver, NAME)
    assert (driver.header.title.text(), driver.shown_paths) == (NAME, [D, B, C, A])

    driver.trigger_menu_item("Album", "Export")
    dialog = driver.wait_for_dialog()
    dialog.form.kind.setCurrentIndex(dialog.form.kind.findData("csv"))
    dialog.form.destination.setText(str(tmp_path / "album.csv"))
    wait_until(dialog.start_button.isEnabled)
    driver.click_widget(dialog.start_button)
    dialog.reject()
    rows = read_table(tmp_path / "album.csv", ["albums"])
    assert [(row["path"], row["albums"]) for row in rows] == [(path, NAME) for path in (D, B, C, A)]

    Library(driver.page.session.library.folder, background=True).albums.remove(NAME, [A, B, C, D])
    driver.page.session._poll_task.request_run()
    wait_until(lambda: not driver.shown_paths, 10)
    assert driver.page.view_stack.browser.empty_page.title.text() == "This album is empty"
    commands.tree.menu_requested.emit(driver.view.folder, QPoint())
    driver.trigger_menu_item("Delete album")
    assert (get_nodes(driver), driver.view.folder) == ({}, None)


def test_saved_search_follows_edits_and_typing_shows_no_error(driver):
    session, navigator = driver.page.session, driver.page.navigator
    session.submit_edit(lambda: session.library.albums.add("Print", [A]))
    driver.press_keys("Ctrl+F")
    for character in "(album:print OR flag:pick) date:2019":
        driver.type_text(character)
        assert not navigator.query_error
    driver.page.toolbar.search_field.tag_completer.popup().hide()
    driver.click_widget(driver.header.save_search_button)
    submit_text(driver, "Best")
    driver.search_photos("")
    open_node(driver, "Best")
    assert driver.shown_paths == [A]
    session.submit_edit(lambda: session.library.flag("pick", [B]))
    session.submit_edit(lambda: session.library.albums.add("Print", [C]))
    assert sorted(driver.wait_until_idle().shown_paths) == [A, B, C]
    session.submit_edit(lambda: session.library.albums.delete("Print"))
    driver.wait_until_idle()
    assert "There is no album" in driver.page.view_stack.browser.empty_page.text.text()
    driver.trigger_menu_item("Album", "Edit the query")
    submit_text(driver, "flag:pick")
    assert (driver.shown_paths, driver.header.summary.text()) == ([B], "1 photo for flag:pick")
    driver.trigger_menu_item("Album", "Delete saved search")
    assert get_nodes(driver) == {}
