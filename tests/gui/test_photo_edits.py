"""Stars, people, dates and towns in the details panel and its dialogs."""

from tests.sample_library import get_photo_paths


def test_selection_is_rated_named_shifted_and_located(driver):
    details, session = driver.page.details, driver.page.session
    first_path, second_path = get_photo_paths("dog", [0, 1])
    driver.select_photos(first_path)
    tree, row = session.tree, session.tree.table.find_row(first_path)

    star_center = details.star_rating.get_star_rect(4).center()
    driver.click_widget(details.star_rating, star_center)
    assert (tree.table.stars[row], details.rating_label.text()) == (4, "Set by you")
    driver.click_widget(details.star_rating, star_center)
    assert tree.table.stars[row] == 0
    driver.press_keys("Ctrl+Z")
    assert details.star_rating.stars == 4
    driver.trigger_menu_item("Photo", "Revert", "Stars")
    assert (details.star_rating.stars, details.rating_label.text()) == (0, "")
    driver.press_keys("Ctrl+Z")
    assert session.tree is tree

    driver.select_photos(first_path, second_path)
    assert details.star_rating.stars is None
    driver.press_keys("Shift+D")
    dialog = driver.wait_for_dialog()
    driver.type_text("soon")
    driver.press_keys("Return")
    assert "is not a shift" in dialog.message.text()
    dialog.field.setText("2021-03-01 14:00")
    driver.press_keys("Return")
    assert driver.status_text.startswith("2 photos shifted by +73")

    driver.click_widget(details.town_button)
    dialog = driver.wait_for_dialog()
    dialog.field.setText("Springfield")
    driver.press_keys("Return")
    assert "“Springfield, Illinois, United States”" in dialog.message.text()
    dialog.field.clear()
    driver.type_text("Kyot")
    driver.press_keys("Down", "Return")

    driver.select_photos(first_path)
    driver.press_keys("Shift+N")
    driver.type_text("Ada")
    driver.press_keys("Return")
    date_line, place_line = details.metadata_label.text().splitlines()[:2]
    assert date_line.endswith("2021, 14:00 · Set by you")
    assert place_line == "Kyoto, Japan · Set by you"
    assert [chip[:2] for chip in details.people_chips.chips] == [("Ada", "added by you")]
    assert session.tree.table.people[row] == (("Ada", None),)
