"""Tests of the application in a subprocess."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint

from organizer import Library
from tests.gui.driver import wait_until
from tests.sample_library import get_photo_path, get_placements

APPLICATION_COMMAND = [sys.executable, "-m", "organizer"]
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def create_environment(**variables):
    return {name: value for name, value in os.environ.items() if name not in _DISPLAY_VARIABLES} | variables


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "absent"}])
def test_application_without_display_prints_one_line_error(variables):
    result = subprocess.run(
        APPLICATION_COMMAND, env=create_environment(**variables), capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert "display" in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_application_x11_drag_places_photo(display, driver, indexed_library, home):
    def run_xdotool(arguments):
        subprocess.run(["xdotool", *arguments.split()], env=create_environment(DISPLAY=display), check=True, timeout=60)

    def format_mouse_move(widget, point):
        return "mousemove {} {} sleep 0.2".format(*widget.mapTo(driver.window, point).toTuple())

    # An in-process window provides the coordinates, and caches the tree that the subprocess starts with.
    driver.label_photos("Pets", get_photo_path("dog", 0))
    driver.open_node("beach")
    photo, tile_center = driver.shown_paths[0], driver.grid.get_item_rect(0).center()
    moves = [format_mouse_move(driver.grid.viewport(), tile_center + QPoint(0, y)) for y in (0, 30)] + [
        format_mouse_move(*driver.locate_sidebar_row(driver.find_node("Pets")))
    ] * 2
    driver.window.close()

    library = Library(indexed_library / "photos")
    with subprocess.Popen(
        APPLICATION_COMMAND, env=create_environment(DISPLAY=display), stderr=subprocess.PIPE
    ) as process:
        try:
            run_xdotool(
                "search --sync --onlyvisible --name Organizer windowmove 0 0 windowsize 1280 720 windowfocus sleep 1"
            )
            run_xdotool(f"{moves[0]} mousedown 1 {' '.join(moves[1:])} mouseup 1")
            wait_until(
                lambda: (
                    list(library._stores.feedback.read().placements.values()) == [library.labels.find("Pets").id] * 2
                ),
                30,
            )
            run_xdotool("key ctrl+q")
            assert process.wait(30) == 0
        finally:
            process.kill()
        assert process.stderr.read() == b""
    assert get_placements(library.tree())[photo] == "Pets"
    assert not (home / "data" / "window.log").exists()
