"""The loading of the recently added photos, and of the dates, places, people or directories that the sidebar shows."""

from functools import partial

from PySide6.QtCore import QObject

from organizer.gui.state.navigation import Navigator
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.jobs import Job
from organizer.library import Library
from organizer.model.photos import PhotoTable
from organizer.model.tree import Folder
from organizer.views.recent import list_recent_photos
from organizer.views.sections import Grouping

_Result = tuple[Grouping, tuple[Folder, ...]]


class SectionLoader(QObject):
    """Builds the section of a grouping when it is first shown, and again for each new table."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._session = navigator, navigator.session
        self._table: PhotoTable | None = None
        self._requested: set[Grouping] = set()  # For `_table`.
        self._task = CoalescingTask(self._session.task_runner, "sections", self._prepare_nodes, self._set_nodes)
        navigator.changed.connect(self._request_section)

    def _request_section(self) -> None:
        grouping, session = self._navigator.spec.grouping, self._session
        if session.tree.table is not self._table:
            self._table, outdated, self._requested = session.tree.table, self._requested, set()
            self._update_recent(self._table)
            for name in outdated - {grouping}:
                self._navigator.set_section(name, ())  # Releases the previous table.
        if grouping != "topic" and grouping not in self._requested and session.pipeline.has_index:
            self._task.request_run()

    def _update_recent(self, table: PhotoTable) -> None:
        node = Folder("recent", "Recently added", "recent", {}, list_recent_photos(table).rows, (), table)
        if node.count or "recent" in self._navigator.view.sections:
            self._navigator.set_section("recent", (node,) if node.count else ())

    def _prepare_nodes(self) -> Work[_Result]:
        self._requested.add(grouping := self._navigator.spec.grouping)
        return partial(_build_nodes, self._session.library, grouping)

    def _set_nodes(self, result: _Result) -> None:
        self._navigator.set_section(*result)


def _build_nodes(library: Library, grouping: Grouping, job: Job) -> _Result:
    if grouping == "person":
        return grouping, library.browse.list_people(job)
    nodes = () if grouping == "topic" else library.tree(by=grouping, job=job).folders
    if grouping == "date":  # The latest year first, and "No date" still last.
        year_count = sum(node.kind == "date" for node in nodes)
        nodes = nodes[:year_count][::-1] + nodes[year_count:]
    return grouping, nodes
