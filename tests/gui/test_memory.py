"""Large objects must be freed by reference counting, since full collections are rare. These tests run none."""

import weakref

from tests.gui.driver import wait_until


def test_trees_replaced_are_freed(driver):
    trees = []
    for value in (10, 50, 90, 20):
        driver.page.toolbar.vigilance.slider.setValue(value)
        driver.search_photos("dog")
        trees += [weakref.ref(driver.view.unfiltered_tree), weakref.ref(driver.view.tree)]
        driver.search_photos("")
    wait_until(lambda: not any(tree() for tree in trees[:-2]), 5)


def test_index_library_closed_is_freed(driver):
    index = weakref.ref(driver.page.session.library.pipeline.loaded_index)
    driver.trigger_menu_item("File", "Close the folder")
    wait_until(lambda: not index(), 5)
