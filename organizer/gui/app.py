"""Application startup."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from organizer import __version__
from organizer.errors import OrganizerError
from organizer.gui.error_reporting import ErrorReporter, configure_logging, log_qt_message

_GIL_SWITCH_INTERVAL_SECONDS = 0.0002
_GC_INTERVAL_MS = 100


def run_gui(directory: Path | None, *, demo: bool) -> int:
    """Run the event loop and return its exit code.

    The window opens the demo if `demo` is true, else `directory`, or the most recent library if that is None.
    """
    application = start_application()
    from organizer.gui.window import MainWindow  # Imports are faster with the garbage collector disabled.
    from organizer.library.jit_warmup import compile_kernels_in_subprocess

    gc.freeze()
    window = MainWindow()
    ErrorReporter(window, window.task_runner.dispatcher)
    if demo:
        window.open_demo()
    elif directory:
        window.open_directory(directory)
    else:
        window.open_last_directory()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    window.task_runner.start_task("index", compile_kernels_in_subprocess)  # While the user chooses a directory.
    return application.exec()


def start_application() -> QApplication:
    """Create the QApplication. Raise OrganizerError if there is no display."""
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, display_variables)):
        raise OrganizerError(
            "No display: DISPLAY and WAYLAND_DISPLAY are unset. `organizer --help` lists commands that need none."
        )
    configure_logging()
    qInstallMessageHandler(log_qt_message)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Photo Organizer")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("photo-organizer")
    # Each call from Qt into Python waits for the GIL (5 ms by default if a worker holds it); a frame makes dozens.
    sys.setswitchinterval(_GIL_SWITCH_INTERVAL_SECONDS)
    _restrict_gc_to_main_thread(application)
    return application


def _restrict_gc_to_main_thread(application: QApplication) -> None:
    """Replace automatic garbage collection, which would destroy Qt objects on worker threads, with a timer.

    Full collections, which take 100 ms and free closed dialogs and pages, run when the application loses focus.
    """
    gc.disable()
    timer = QTimer(application, interval=_GC_INTERVAL_MS)
    timer.timeout.connect(lambda: gc.collect(1))
    QTimer.singleShot(0, timer, timer.start)  # Deferred, so that no collection precedes the first frame.
    application.applicationStateChanged.connect(
        lambda state: state == Qt.ApplicationState.ApplicationActive or gc.collect()
    )
