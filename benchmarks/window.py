"""Drive the real window, and print one JSON object of times, pauses and memory.

    python -m benchmarks.window DIRECTORY

Each step runs from the event to the painted result. A pause is the longest time for which the event loop was blocked.
On busy cores, `pause_cpu_ms` is more reliable: it is the CPU time of the window's process during a pause.
The run uses temporary application directories.
"""

import faulthandler
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.memory import run_with_peak_memory

_EMPTY_WINDOW_SCRIPT = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, _):
        os._exit(0)
application = QApplication()
window = Window()
window.resize(1280, 720)
window.show()
application.exec()
"""
# The real application, which exits as soon as it has painted a tree.
_APPLICATION_SCRIPT = """
import os
from organizer.__main__ import main
from organizer.gui import app
def start_application(start=app.start_application):
    application = start()
    from organizer.gui.grid.scroll_area import GridScrollArea
    paint = GridScrollArea.paintEvent
    GridScrollArea.paintEvent = lambda grid, event: (paint(grid, event), os._exit(0 if grid.grid_layout.items else 1))
    return application
app.start_application = start_application
main()
"""
_START_COUNT = 5
_TIMEOUT_SECONDS = 900


class StepTimer:
    def __init__(self, driver):
        from PySide6.QtCore import Qt, QTimer

        self.steps, self._driver = {}, driver
        self._last_clocks = self._longest_pause = (0, 0)
        self._timer = QTimer(driver.window, interval=2, timerType=Qt.PreciseTimer)
        self._timer.timeout.connect(self._record_pause)
        self._timer.start()

    @contextmanager
    def time_step(self, name, should_wait=True):
        """Time the block, then the wait for idle if `should_wait`. A repeated `name` keeps its maxima."""
        self._last_clocks, self._longest_pause = _read_clocks(), (0, 0)
        start = time.perf_counter()
        yield
        if should_wait:
            self._driver.wait_until_idle()
        self._driver.window.repaint()
        self._record_pause()
        durations = (time.perf_counter() - start, *self._longest_pause)
        measurements = zip(("ms", "pause_ms", "pause_cpu_ms"), durations, strict=True)
        maxima = self.steps.setdefault(name, {})
        maxima |= {key: max(maxima.get(key, 0), round(1000 * seconds)) for key, seconds in measurements}

    def _record_pause(self):
        now = _read_clocks()
        self._longest_pause = tuple(
            max(longest, end - start)
            for longest, start, end in zip(self._longest_pause, self._last_clocks, now, strict=True)
        )
        self._last_clocks = now


def _read_clocks():
    return time.perf_counter(), time.process_time()


def run_scenario(directory, scenario):
    from organizer.gui.app import start_application

    faulthandler.dump_traceback_later(_TIMEOUT_SECONDS, exit=True)  # Dumps every stack on a hang.
    start_application()
    from tests.gui.driver import Driver, run_event_loop

    driver = Driver()
    driver.window.show_welcome()
    run_event_loop(50)
    timer = StepTimer(driver)
    from benchmarks import scenarios

    getattr(scenarios, scenario)(driver, timer.time_step, directory)
    photo_count = len(driver.view.unfiltered_tree.table)
    driver.close()
    print(json.dumps({"photos": photo_count, "steps": timer.steps}))


def _run_scenario_in_subprocess(directory, scenario):
    return run_with_peak_memory(sys.executable, "-m", __spec__.name, directory, scenario)


def _measure_startup_ms(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", *arguments], check=True)
    return round(1000 * (time.perf_counter() - start))


def main(directory):
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["ORGANIZER_HOME"] = home
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # Users do not compile every module at every start.
            os.environ["PYTHONPYCACHEPREFIX"] = home
        os.environ["NUMBA_CACHE_DIR"] = str(Path(home, "kernels"))  # So that the first run compiles, as a user's does.
        first_open, first_peak = _run_scenario_in_subprocess(directory, "run_first_open")
        empty_ms, application_ms = map(
            min,
            zip(
                *[
                    (_measure_startup_ms(_EMPTY_WINDOW_SCRIPT), _measure_startup_ms(_APPLICATION_SCRIPT, directory))
                    for _ in range(_START_COUNT)
                ],
                strict=True,
            ),
        )
        session, peak = _run_scenario_in_subprocess(directory, "run_session")
        exports, export_peak = _run_scenario_in_subprocess(directory, "run_exports")
    steps = first_open["steps"] | session["steps"] | exports["steps"]
    result = {
        "photos": session["photos"],
        "start_ms": application_ms,
        "empty_window_ms": empty_ms,
        "longest_pause_ms": max(step["pause_ms"] for step in steps.values()),
        "peak_mib": peak,
        "first_run_peak_mib": first_peak,
        "export_peak_mib": export_peak,
        "steps": steps,
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        run_scenario(Path(sys.argv[1]), sys.argv[2])
    else:
        main(os.path.abspath(sys.argv[1]))
