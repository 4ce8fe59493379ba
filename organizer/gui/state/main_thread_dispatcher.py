"""Dispatch of callbacks from worker threads to the main thread.

A Qt call on a worker can hold a Qt lock while it waits for the GIL, or the reverse, and deadlock with the main thread.
Workers therefore never call Qt, not even to emit a signal.
"""

import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QSocketNotifier


class MainThreadDispatcher(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._callbacks: deque[Callable[[], object]] = deque()
        self._read_socket, self._write_socket = socket.socketpair()
        self._read_socket.setblocking(False)
        self._write_socket.setblocking(False)
        self._notifier = QSocketNotifier(self._read_socket.fileno(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._run_next_callback)

    def post_callback(self, callback: Callable[[], object]) -> None:
        """Queue `callback` for the main thread, in FIFO order. Thread-safe."""
        self._callbacks.append(callback)
        self._wake_event_loop()

    def close(self) -> None:
        """Close the sockets. Call after the last `post_callback`."""
        self._notifier.setEnabled(False)
        self._read_socket.close()
        self._write_socket.close()

    def _wake_event_loop(self) -> None:
        with suppress(OSError):  # The socket is full, so a wakeup is pending, or it is closed.
            self._write_socket.send(b"\0")

    def _run_next_callback(self) -> None:
        with suppress(BlockingIOError):
            self._read_socket.recv(4096)
        if self._callbacks:
            callback = self._callbacks.popleft()
            if self._callbacks:  # One per event, so that painting continues and an exception loses no callback.
                self._wake_event_loop()
            callback()
