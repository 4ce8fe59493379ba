"""Reporting of unexpected errors to the log and in a dialog, without closing the window."""

import logging
import os
import sys
import threading
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QObject, QtMsgType
from PySide6.QtWidgets import QWidget

from organizer.errors import OrganizerError
from organizer.gui.state.main_thread_dispatcher import MainThreadDispatcher
from organizer.runtime.app_directories import get_data_directory

_logger = logging.getLogger(__name__)
_MAX_LOG_BYTES = 1_000_000


def get_log_path() -> Path:
    return get_data_directory() / "window.log"


def configure_logging() -> None:
    """Send the records of all of the package's loggers to the log file, which the first record creates."""
    with suppress(OSError):  # Opening a library reports an unwritable data directory.
        get_data_directory().mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        get_log_path(), "a", _MAX_LOG_BYTES, 1, "utf-8", delay=True, errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
    logging.getLogger("organizer").addHandler(handler)


def log_qt_message(message_type: QtMsgType, _: QMessageLogContext, message: str) -> None:
    _logger.warning("Qt: %s", message)
    if message_type == QtMsgType.QtFatalMsg:  # Qt would abort next, usually because no display responds.
        print(f"Qt reported a fatal error; check the display. Details are in {get_log_path()}.", file=sys.stderr)
        os._exit(1)


class ErrorReporter(QObject):
    def __init__(self, window: QWidget, dispatcher: MainThreadDispatcher) -> None:
        super().__init__(window)
        self._window = window
        self._is_dialog_open = False
        sys.excepthook = lambda _, error, __: dispatcher.post_callback(partial(self._report_error, error))
        threading.excepthook = lambda hook_arguments: dispatcher.post_callback(
            partial(self._report_error, hook_arguments.exc_value)
        )

    def _report_error(self, error: BaseException | None) -> None:
        from organizer.gui.dialogs.prompts import show_message_dialog

        _logger.error("Unexpected error", exc_info=error)
        if not self._is_dialog_open and self._window.isVisible():  # A paint error recurs on every frame.
            self._is_dialog_open = True
            reason = str(error) if isinstance(error, OrganizerError) else f"The details are in {get_log_path()}."
            dialog = show_message_dialog(
                self._window, "Something went wrong", f"Your photos and labels are safe. {reason}"
            )
            dialog.finished.connect(self._on_dialog_finished)

    def _on_dialog_finished(self) -> None:
        self._is_dialog_open = False
