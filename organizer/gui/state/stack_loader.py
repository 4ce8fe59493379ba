"""The search for stacks, which runs in the background for each new table and for new hashes."""

from functools import partial

from PySide6.QtCore import QObject

from organizer.gui.state.navigation import Navigator
from organizer.gui.state.preferences import Preferences
from organizer.gui.state.tasks import CoalescingTask
from organizer.model.photos import PhotoTable
from organizer.model.stacks import Stacks


class StackLoader(QObject):
    def __init__(self, navigator: Navigator, preferences: Preferences) -> None:
        super().__init__(navigator)
        self._navigator, self._session, self._preferences = navigator, navigator.session, preferences
        self._table: PhotoTable | None = None  # That of the last request.
        self._task: CoalescingTask[Stacks] = CoalescingTask(
            self._session.task_runner,
            "stacks",
            lambda: partial(self._session.library.stacks, extract=False),
            navigator.set_stacks,
        )
        self._session.tree_changed.connect(self._request_stacks)
        self._session.pipeline.analyzed.connect(self._reload_stacks)
        preferences.changed.connect(self._request_stacks)

    def _reload_stacks(self) -> None:
        if self._table is not None:
            self._task.request_run()

    def _request_stacks(self) -> None:
        session = self._session
        if self._table is not None and not self._preferences.has_stacks:
            self._table = None
            self._task.abandon()
            self._navigator.set_stacks(None)
        elif self._preferences.has_stacks and session.pipeline.is_complete and session.tree.table is not self._table:
            self._table = session.tree.table
            self._task.request_run()
