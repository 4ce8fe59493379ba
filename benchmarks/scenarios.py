"""User scenarios for the window. `time_step` is the context manager StepTimer.time_step."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.album_steps import edit_large_album
from benchmarks.culling_steps import cull_photos
from tests.gui.driver import run_event_loop, wait_until

_TIMEOUT_SECONDS = 600


def run_first_open(driver, time_step, directory):
    """Time the stages of a first open. They are consecutive, so the latency is their sum."""
    with time_step("first open, to thumbnails", should_wait=False):
        driver.window.open_directory(directory)
        wait_until(lambda: hasattr(driver.page, "pixmap_cache") and driver.page.pixmap_cache.byte_count)
    with time_step("from there to a first tree", should_wait=False):
        wait_until(lambda: not driver.page.session.is_preview, _TIMEOUT_SECONDS)
    with time_step("from there to the whole tree", should_wait=False):
        wait_until(lambda: driver.page.session.pipeline.is_complete and driver.is_idle(["features"]), _TIMEOUT_SECONDS)
    with time_step("from there to all thumbnails and hashes"):
        driver.wait_until_indexed()


def run_session(driver, time_step, directory):
    with time_step("later open, until up to date"):
        driver.open_library(directory)
    for run_steps in (
        _change_vigilance,
        _label_photos,
        _browse_photos,
        _browse_groupings,
        _search_photos,
        edit_large_album,
        cull_photos,
        _ignore_tag_and_find_duplicates,
        _reopen_library,
    ):
        run_steps(driver, time_step)


def run_exports(driver, time_step, directory):
    driver.open_library(directory)
    for kind in ("csv", "folders", "html", "xmp"):
        with time_step("open the export dialog"):
            driver.page.library_commands.show_export_dialog()
        dialog = driver.wait_for_dialog()
        with TemporaryDirectory() as output_directory:
            with time_step(f"preview the export as {kind}"):
                dialog.form.kind.setCurrentIndex(dialog.form.kind.findData(kind))
                dialog.form.topics.setChecked(True)
                dialog.form.destination.setText(str(Path(output_directory, "export")))
                wait_until(dialog.start_button.isEnabled, _TIMEOUT_SECONDS)
            if kind != "xmp":  # An XMP export would write to the photo directory.
                with time_step(f"export as {kind}"):
                    dialog.start_button.click()
            if kind == "folders":
                with time_step("find that export up to date"):
                    dialog.form.changed.emit()
                    wait_until(lambda dialog=dialog: "nothing needs" in dialog.summary.text(), _TIMEOUT_SECONDS)
        dialog.reject()


def _change_vigilance(driver, time_step):
    control = driver.page.toolbar.vigilance
    for value in range(0, 101, 10):
        with time_step("slider, worst of 11 positions"):
            control.slider.setValue(value)
    with time_step("slider, dragged across"):
        control.slider.setSliderDown(True)
        for value in range(100, -1, -2):
            control.slider.setValue(value)
            run_event_loop(16)
        control.slider.setSliderDown(False)
    driver.click_widget(control.auto_button)


def _label_photos(driver, time_step):
    page = driver.page
    selection, largest = page.navigator.selection, max(driver.view.tree.folders, key=lambda node: node.count)
    with time_step("open the largest folder"):
        page.navigator.go_to(largest)
    for count in (3, 5000):
        selection.select_only(0)
        selection.extend_to(min(count, len(selection.mask)) - 1)
        driver.press_keys("L")
        driver.type_text("Benchmark")
        with time_step(f"label {count:,}"):
            driver.press_keys("Return")
        with time_step(f"undo {count:,}"):
            driver.press_keys("Ctrl+Z")
        with time_step("open all photos"):
            page.navigator.go_to(None)
    with time_step("select all"):
        driver.press_keys("Ctrl+A")
    with time_step("begin to drag all"):
        driver.grid.create_drag(0)


def _browse_photos(driver, time_step):
    scroll_bar = driver.grid.verticalScrollBar()
    with time_step("scroll 100 frames, and jump 20 times"):
        for frame in range(120):
            scroll_bar.setValue(scroll_bar.value() + 60 if frame < 100 else scroll_bar.maximum() * (frame - 99) // 20)
            run_event_loop(16)
    with time_step("fill the last page"):
        driver.wait_for_thumbnails()
    for order in ("date", "name", "stars", "typical"):
        with time_step("sort"):
            driver.page.navigator.set_order(order)
    driver.click_item(0)
    for name, key in (("open the viewer", "Space"), *[("next photo", "Right")] * 5):
        with time_step(name):
            driver.press_keys(key)
            driver.wait_for_preview()
        run_event_loop(150)
    driver.press_keys("Escape")


def _browse_groupings(driver, time_step):
    navigator = driver.page.navigator
    for key, name in (("Ctrl+2", "dates"), ("Ctrl+3", "places"), ("Ctrl+4", "people"), ("Ctrl+5", "directories")):
        with time_step(f"show {name}"):
            driver.press_keys(key)
        if name == "places":
            _move_map(driver, time_step)
        if nodes := driver.view.grouped_nodes:
            with time_step(f"open the largest of the {name}"):
                navigator.go_to(max(nodes, key=lambda node: node.count))
    with time_step("show topics again"):
        driver.press_keys("Ctrl+1")


def _move_map(driver, time_step):
    driver.page.view_stack.browser.map.setFocus()
    for key in (*["+", "Right", "Left"] * 8, "Home"):
        with time_step("zoom and pan the map, worst step"):
            driver.press_keys(key)
    driver.grid.setFocus()


def _search_photos(driver, time_step):
    tag = next((tag for node in driver.view.unfiltered_tree.walk() for tag in node.name_tags), "photo")
    driver.press_keys("Ctrl+F")
    for letter in tag.encode("ascii", "ignore").decode():
        with time_step("search, worst letter"):
            driver.type_text(letter)
    with time_step("organise the results"):
        driver.page.navigator.organize_photos()
    with time_step("clear the search"):
        driver.search_photos("")
    with time_step("open the tag manager"):
        driver.page.library_commands.show_tag_manager()
    with time_step("select all tags"):
        driver.wait_for_dialog().table.selectAll()
    with time_step("filter the tags"):
        driver.wait_for_dialog().filter_field.setText("a")
    driver.wait_for_dialog().reject()


def _ignore_tag_and_find_duplicates(driver, time_step):
    driver.grid.setFocus()
    with time_step("ignore a tag"):
        tag = next(tag for node in driver.view.unfiltered_tree.walk() for tag in node.name_tags)
        driver.page.session.submit_edit(lambda: driver.page.session.library.tags.ignore(tag))
    with time_step("undo that"):
        driver.press_keys("Ctrl+Z")
    with time_step("find duplicates"):
        driver.press_keys("Ctrl+D")
    driver.page.navigator.go_to(None)
    driver.wait_until_idle()


def _reopen_library(driver, time_step):
    directory = driver.page.session.library.folder
    for theme in ("dark", "system"):
        with time_step("switch the theme"):
            driver.window.preferences.theme = theme
    with time_step("close the folder, and wait 1 s"):
        driver.window.show_welcome()
        run_event_loop(1000)  # Lets its background tasks finish.
    with time_step("open it again, until up to date"):
        driver.open_library(directory)
