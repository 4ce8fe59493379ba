from functools import partial

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtWidgets import QApplication

from organizer import Library
from organizer.gui.state.mime_data import DraggedFolder
from tests.gui.driver import wait_until
from tests.sample_library import find_label_node, get_photo_paths, get_placements, get_subtree_photos, write_photo

DOGS, BEACHES, CITIES = (get_photo_paths(subject) for subject in ("dog", "beach", "city"))


def test_drop_zone_photos_create_persistent_label(driver, create_driver):
    driver.select_photos(*DOGS[:3])
    driver.drop_on(driver.get_drag_data(), driver.page.sidebar.drop_zone)
    driver.type_text("Our dog")
    driver.press_keys("Return")
    label = find_label_node(driver.view.tree, "Our dog")
    assert set(DOGS[:3]) < get_subtree_photos(label) <= set(DOGS)
    assert driver.status_text == f"3 photos labelled “Our dog”; {label.count - 3} more followed."

    driver.click_widget(driver.page.status_bar.undo_button)
    assert not find_label_node(driver.view.tree, "Our dog")
    driver.click_widget(driver.page.toolbar.redo_button)
    driver.open_node("Our dog")
    assert driver.header.summary.text() == f"{label.count} photos, 3 placed by you"

    driver = create_driver()
    driver.window.open_last_directory()
    assert driver.header.title.text() == "Our dog"  # Before any scan or clustering.
    assert get_placements(driver.wait_until_indexed().view.tree) == dict.fromkeys(DOGS[:3], "Our dog")


def test_drop_on_label_topic_or_card_places_photos(driver):
    driver.label_photos("Pets", DOGS[0])
    driver.label_photos("Trips", BEACHES[0])
    driver.select_photos(DOGS[0], DOGS[1])
    driver.drop_on(driver.get_drag_data(), *driver.locate_sidebar_row(driver.find_node("Trips")))
    assert "(moved from “Pets”)" in driver.status_text

    topic = driver.find_node("city")
    driver.select_photos(DOGS[2])
    driver.drop_on(driver.get_drag_data(), *driver.locate_sidebar_row(topic))
    assert get_subtree_photos(find_label_node(driver.view.tree, topic.name)) >= {*get_subtree_photos(topic), DOGS[2]}

    driver.select_photos(DOGS[3])
    card = driver.view.folders.index(driver.find_node("Pets")) - len(driver.view.folders)
    driver.grid.scroll_to_item(card)
    driver.drop_on(driver.get_drag_data(), driver.grid.viewport(), driver.grid.get_item_rect(card).center())
    assert get_placements(driver.view.tree)[DOGS[3]] == "Pets"


def test_drop_of_topic_merges_into_topic_or_label(driver):
    dogs, cities, beaches = (driver.find_node(subject) for subject in ("dog", "city", "beach"))
    driver.drop_on(DraggedFolder(dogs), *driver.locate_sidebar_row(cities))
    assert driver.status_text == f"“{dogs.name}” merged into “{cities.name}”."
    label = find_label_node(driver.view.tree, cities.name)
    assert get_subtree_photos(label) == {*DOGS, *CITIES}
    driver.drop_on(DraggedFolder(beaches), *driver.locate_sidebar_row(label))
    assert driver.status_text.startswith(f"“{beaches.name}” merged into “{cities.name}”")

    driver.press_keys("Ctrl+Z", "Ctrl+Z")
    driver.open_node("dog")
    driver.trigger_menu_item("Folder", "Merge into")
    driver.type_text("beach")
    driver.press_keys("Return")
    assert driver.status_text == f"“{dogs.name}” merged into “{beaches.name}”."


def test_header_follow_menu_switches_mode_with_undo(driver):
    driver.label_photos("Pets", *DOGS[:3])
    driver.open_node("Pets")
    assert driver.header.follow_button.text().startswith("Follows: the photos’ tags")
    driver.click_widget(driver.header.follow_button)
    assert [action.isChecked() for action in QApplication.activePopupWidget().actions()] == [True, False, False, False]
    driver.trigger_menu_item("Only the photos")
    assert sorted(driver.shown_paths) == DOGS[:3]
    assert driver.header.follow_button.text().startswith("Only the photos you placed")
    assert driver.status_text == "“Pets” now keeps only the photos you placed; 21 no longer follow."
    driver.press_keys("Ctrl+Z")
    assert sorted(driver.shown_paths) == DOGS


def test_status_bar_tag_edit_reports_and_shows_label_changes(driver):
    status_bar, session = driver.page.status_bar, driver.page.session
    driver.label_photos("Pets", *DOGS[:3])
    assert status_bar.show_changes_button.isHidden()
    for line in session.library.details(session.tree, DOGS[9]).tags:
        session.submit_edit(partial(session.library.tags.hide, [DOGS[9]], line.tag))
    wait_until(lambda: driver.is_idle() and status_bar.changes_message.text() == "1 photo left “Pets”.")
    driver.click_widget(status_bar.show_changes_button)
    assert driver.shown_paths == [DOGS[9]]
    assert status_bar.show_changes_button.isHidden()


def test_drag_over_node_highlights_expands_and_provides_urls(driver):
    driver.page.toolbar.vigilance.slider.setValue(100)
    driver.wait_until_idle()
    topics, parent = driver.page.sidebar.topic_tree, next(node for node in driver.view.tree.folders if node.folders)
    driver.select_photos(*DOGS[:2])
    mime_data = driver.get_drag_data()
    assert sorted(url.toLocalFile() for url in mime_data.urls()) == [
        (driver.page.session.library.folder / path).as_posix() for path in DOGS[:2]
    ]
    assert driver.drag_over(mime_data, *driver.locate_sidebar_row(parent))
    assert topics.hover.target is parent
    wait_until(lambda: topics.isExpanded(topics.folder_model.find_index(parent.id)), 5)
    all_photos_tree = driver.page.sidebar.all_photos_tree
    driver.drag_over(mime_data, all_photos_tree.viewport(), all_photos_tree.rect().center())
    assert all_photos_tree.hover.target is None
    assert not driver.drag_over(QMimeData(), *driver.locate_sidebar_row(parent))


def test_drag_at_sidebar_edge_scrolls_labels(driver):
    labels = driver.page.sidebar.label_tree
    for index in range(14):
        driver.page.session.library.labels.create(f"Label {index}")
    driver.label_photos("Last", DOGS[0])
    assert (
        labels.viewport()
        .rect()
        .contains(labels.visualRect(labels.folder_model.find_index(driver.find_node("Last").id)))
    )
    assert driver.page.sidebar.topic_tree.height() > 100
    driver.drag_over(driver.get_drag_data(), labels.viewport(), QPoint(80, 3))
    wait_until(lambda: labels.hover.target.name == "Label 0", 10)


def test_label_commands_nest_rename_merge_and_delete(driver):
    driver.label_photos("Pets", DOGS[0])
    driver.label_photos("Trips", BEACHES[0])
    driver.drop_on(DraggedFolder(driver.find_node("Pets")), *driver.locate_sidebar_row(driver.find_node("Trips")))
    assert driver.find_node("Pets") in driver.find_node("Trips").folders
    driver.drop_on(DraggedFolder(driver.find_node("Trips")), *driver.locate_sidebar_row(driver.find_node("Pets")))
    assert driver.page.banner.isHidden()
    assert driver.status_text == "“Pets” moved into “Trips”."
    driver.drop_on(DraggedFolder(driver.find_node("Pets")), driver.page.sidebar.drop_zone)
    assert driver.find_node("Pets") in driver.view.tree.folders

    driver.open_node("Pets")
    driver.press_keys("F2")
    driver.type_text("trips")
    driver.press_keys("Return")
    assert "already a label" in driver.page.banner.text.text()
    driver.press_keys("F2")
    driver.type_text("<b>R&D</b>")
    driver.press_keys("Return")
    assert driver.header.title.text() == "<b>R&D</b>"
    assert driver.header.title.textFormat() == Qt.PlainText

    driver.trigger_menu_item("Folder", "Merge into")
    driver.press_keys("Return")
    assert get_placements(driver.view.tree) == {DOGS[0]: "Trips", BEACHES[0]: "Trips"}
    driver.open_node("Trips")
    driver.trigger_menu_item("Folder", "Delete label")
    assert not get_placements(driver.view.tree)
    driver.press_keys("Ctrl+Z")
    assert len(get_placements(driver.view.tree)) == 2


def test_delete_label_used_in_other_library_keeps_it_there(driver, tmp_path):
    with Library(write_photo(tmp_path / "elsewhere.jpg", ["dog"]).parent) as other:
        other.label("Pets", ["elsewhere.jpg"])
        driver.label_photos("Pets", DOGS[0])
        driver.open_node("Pets")
        driver.trigger_menu_item("Folder", "Delete label")
        assert not find_label_node(driver.view.tree, "Pets")
        assert "keeps 1 photo in other folders" in driver.status_text
        assert get_placements(other.tree()) == {"elsewhere.jpg": "Pets"}


def test_shortcuts_place_release_and_reject_photos(driver):
    driver.label_photos("Pets", *DOGS[:3])
    driver.label_photos("Trips", BEACHES[0])
    driver.open_node("city")
    driver.press_keys("Return", "End")
    last = driver.shown_paths[-1]
    driver.press_keys("Alt+2")
    assert get_placements(driver.view.tree)[last] == "Trips"
    driver.press_keys("Alt+9")
    assert driver.status_text.startswith("There is no label 9")

    driver.page.navigator.go_to(None)
    driver.wait_until_idle()
    driver.select_photos(CITIES[0])
    driver.press_keys("L")
    driver.type_text("pe")
    assert QApplication.activePopupWidget().list_view.model().stringList() == ["Pets", "Make the label “pe”"]
    driver.press_keys("Return")
    assert get_placements(driver.view.tree)[CITIES[0]] == "Pets"
    driver.press_keys("Shift+U")
    assert CITIES[0] not in get_placements(driver.view.tree)

    driver.open_node("Pets")
    predicted_path = next(path for path in driver.shown_paths if path not in DOGS[:3])
    driver.select_photos(predicted_path)
    driver.press_keys("Shift+X")
    assert predicted_path not in driver.shown_paths
    assert len(driver.selected_paths) == 1


def test_review_answers_place_and_reject_photos(driver):
    driver.label_photos("Pets", DOGS[0], DOGS[2])
    driver.open_node("Pets")
    driver.press_keys("R")
    assert driver.viewer.review_bar.question.text() == "Does this belong in “Pets”?"
    first, second = driver.shown_paths[:2]
    driver.press_keys("Y", "N", wait=False)
    driver.press_keys("Escape")
    assert driver.header.title.text() == "Pets"
    assert get_placements(driver.view.tree)[first] == "Pets"
    assert second not in driver.shown_paths

    driver.press_keys("R")
    reviewed_paths = []
    while driver.page.view_stack.is_viewer_open:
        reviewed_paths += driver.selected_paths
        driver.viewer.review_bar.show_next_photo()
        driver.wait_until_idle()
    assert len(reviewed_paths) == len(set(reviewed_paths))
    assert driver.header.title.text() == "Pets"


def test_close_pending_edits_are_saved(driver, create_driver, indexed_library):
    driver.label_photos("Pets", DOGS[0])
    driver.select_photos(DOGS[1])
    driver.press_keys("Space")
    next_paths = driver.shown_paths[driver.shown_paths.index(DOGS[1]) :][:5]
    driver.press_keys(*["Alt+1"] * 5, wait=False)
    create_driver()
    assert set(get_placements(Library(indexed_library / "photos").tree())) == {DOGS[0], *next_paths}


def test_close_failed_edit_keeps_window_open(driver, qtbot):
    driver.page.session.submit_edit(lambda: driver.page.session.library.labels.delete("Nothing"))
    with qtbot.waitSignal(driver.window.task_runner.failed):
        assert not driver.window.close()
    assert driver.window.isVisible()


def test_session_external_edit_updates_tree(driver, indexed_library):
    Library(indexed_library / "photos").label("Pets", DOGS[:3])
    wait_until(lambda: find_label_node(driver.view.tree, "Pets"))
    assert driver.page.toolbar.undo_button.isEnabled()
