"""Type-ahead for keys that change which photos the view has."""

from collections import deque

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from organizer.gui.state.tasks import TaskRunner

_POLL_INTERVAL_MS = 2
_AWAITED_QUEUES = ("edits", "search", "view")


class KeyBuffer(QObject):
    """Delays the keys typed in `widgets` or the focus widget until the view is up to date."""

    def __init__(self, task_runner: TaskRunner, page: QWidget, *widgets: QWidget) -> None:
        super().__init__(page)
        self._task_runner, self._page = task_runner, page
        self._widgets = widgets
        self._events: deque[QKeyEvent] = deque()
        self._timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._timer.timeout.connect(self._replay_keys)

    @property
    def is_buffering(self) -> bool:
        return self._timer.isActive()

    def start_buffering(self) -> None:
        self._timer.start()
        for widget in filter(None, (*self._widgets, self._page.window().focusWidget())):
            widget.installEventFilter(self)

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if not self.is_buffering:
            target.removeEventFilter(self)
            return False
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) or not isinstance(event, QKeyEvent):
            return False
        # A key that is held down must not run on after its release.
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._events.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        event.accept()  # For a ShortcutOverride, this delivers the key as a KeyPress instead of to its shortcut.
        return True

    def _replay_keys(self) -> None:
        if any(task.queue in _AWAITED_QUEUES for task in self._task_runner.running_tasks):
            return
        self._timer.stop()
        while self._events and not self.is_buffering:
            window = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self._page.window()
            QApplication.sendEvent(window.focusWidget() or window, self._events.popleft())
