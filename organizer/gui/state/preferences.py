"""Window state that persists between runs. Per-library values are in the library's `Settings`."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QByteArray, QObject, QSettings, QTimer, Signal

from organizer.runtime.app_directories import get_data_directory
from organizer.runtime.atomic_write import write_atomically
from organizer.views.sorting import SortOrder

TILE_SIZES = range(80, 341, 20)
Value = TypeVar("Value")
_MIN_WRITE_INTERVAL_MS = 300


class _Preference(Generic[Value]):
    """A descriptor for the value stored under `key`. With `notify=False`, assignment does not emit `changed`."""

    def __init__(self, key: str, default: Value, *, notify: bool = True) -> None:
        self.key, self.default, self._notify = key, default, notify

    def __get__(self, preferences: "Preferences", _: type) -> Value:
        return cast(Value, preferences._values[self.key])

    def __set__(self, preferences: "Preferences", value: Value) -> None:
        preferences._set_value(self.key, value)
        if self._notify:
            preferences.changed.emit()


class Preferences(QObject):
    """The values in window.ini.

    A worker thread writes a change immediately. A burst of changes, such as a slider drag, causes one write per
    `_MIN_WRITE_INTERVAL_MS`.
    """

    changed = Signal()

    theme = _Preference("theme", "system")
    tile_size = _Preference("tile_size", 140)
    has_square_tiles = _Preference("square_tiles", True)
    has_file_names = _Preference("file_names", False)
    has_stacks = _Preference("stacks", True)
    is_auto_advancing = _Preference("auto_advance", False)
    is_details_visible = _Preference("details", True)
    order: _Preference[SortOrder] = _Preference("order", "typical")
    geometry = _Preference("geometry", QByteArray(), notify=False)
    splitter_state = _Preference("panes", QByteArray(), notify=False)
    current_node_id = _Preference("place", "", notify=False)  # ID of the tree node that was shown last.
    toggled_node_ids = _Preference("branches", "", notify=False)  # Space-separated: "+ID" expanded, "-ID" collapsed.
    dismissed_notices = _Preference("dismissed", "", notify=False)  # Space-separated digests of the dismissed notices.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._path = get_data_directory() / "window.ini"
        settings = QSettings(str(self._path), QSettings.Format.IniFormat)
        self._values = {
            field.key: settings.value(field.key, field.default, type(field.default))
            for field in vars(Preferences).values()
            if isinstance(field, _Preference)
        }
        self._pending_entries: dict[str, str] = {}
        self._unwritten_entries: dict[str, str] = {}  # Worker thread only. A failed write is retried with the next.
        self._is_closed = False
        self._writer = ThreadPoolExecutor(1, "preferences")
        self._throttle_timer = QTimer(self, singleShot=True, interval=_MIN_WRITE_INTERVAL_MS)
        self._throttle_timer.timeout.connect(self._submit_pending)

    def close(self) -> None:
        """Write all changes and wait for the worker thread. Later changes stay in memory."""
        self._is_closed = True
        self._writer.submit(self._write_entries, self._pending_entries)
        self._writer.shutdown()

    def _set_value(self, key: str, value: object) -> None:
        if value != self._values[key]:
            self._values[key], self._pending_entries[key] = value, _encode_ini_value(value)
            if not self._throttle_timer.isActive():
                self._submit_pending()

    def _submit_pending(self) -> None:
        if self._pending_entries and not self._is_closed:
            self._writer.submit(self._write_entries, self._pending_entries)
            self._pending_entries = {}
            self._throttle_timer.start()

    def _write_entries(self, entries: dict[str, str]) -> None:
        """Merge `entries` into the file, which another window may have changed.

        `QSettings.sync` is not an option: it would block the main thread, and worker threads must not call Qt.
        """
        self._unwritten_entries |= entries
        if not self._unwritten_entries:
            return
        with suppress(OSError):
            text = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
            merged = dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE)) | self._unwritten_entries
            lines = ["[General]\n", *(f"{key}={value}\n" for key, value in merged.items())]
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, "".join(lines).encode())
            self._unwritten_entries = {}


def _encode_ini_value(value: object) -> str:
    """Return `value` in the INI syntax that `QSettings` reads."""
    if isinstance(value, QByteArray):
        return "@ByteArray({})".format("".join(f"\\x{byte:x}" for byte in value.data()))
    if isinstance(value, str):
        return '"{}"'.format(re.sub("^@", "@@", value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))
    return str(value).lower()
