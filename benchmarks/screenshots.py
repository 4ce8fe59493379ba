"""Regenerate the manual's screenshots from the demo library.

python -m benchmarks.screenshots
"""

import os
import tempfile
from pathlib import Path

IMAGE_DIRECTORY = Path(__file__).resolve().parents[1] / "docs" / "images"
TAGS_BY_LABEL = {"Our dog": "dog", "Sailing": "sailing"}  # Each label gets three examples with its tag.


def capture_screenshots():
    from organizer.gui.app import start_application
    from tests.gui.driver import Driver

    start_application()
    driver = Driver((1280, 760))
    driver.window.preferences.theme = "light"
    driver.window.open_demo()
    driver.wait_until_indexed()
    while driver.page.banner.notices:
        driver.page.banner.dismiss_notice()
    for name, tag in reversed(TAGS_BY_LABEL.items()):
        driver.search_photos(f"tag:{tag}")
        driver.label_photos(name, *driver.shown_paths[:3])
    driver.search_photos("")

    topic_tree = driver.page.sidebar.topic_tree
    for name in ("Birds", "Sea life"):
        topic_tree.expand(topic_tree.folder_model.find_index(driver.find_node(name).id))
    driver.open_node("Animals")
    driver.click_item(1)
    save_screenshot(driver, "window")

    driver.window.preferences.theme = "dark"
    driver.open_node(next(iter(TAGS_BY_LABEL)))
    driver.press_keys("R")
    driver.wait_for_preview()
    save_screenshot(driver, "review")
    driver.close()


def save_screenshot(driver, name):
    from PIL import Image

    driver.wait_for_thumbnails()
    driver.wait_until_idle()
    path = IMAGE_DIRECTORY / f"{name}.png"
    driver.window.grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"ORGANIZER_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        capture_screenshots()
