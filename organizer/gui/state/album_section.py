"""Keeps the navigator's section of albums and saved searches up to date."""

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject

from organizer.errors import OrganizerError
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.jobs import Job
from organizer.library import Library
from organizer.model.albums import SavedSearch
from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder

SECTION_NAME = "albums"
_FEEDBACK_FIELD = re.compile("(label|album|stars|flag):", re.IGNORECASE)  # Other terms depend only on the index.

_SearchResults = Mapping[str, PhotoSet | str]  # By query: its matches, or why it cannot be run.


class _Listing(NamedTuple):
    nodes: tuple[Folder, ...]
    searches: list[SavedSearch]
    revision: object


class AlbumSection(QObject):
    """Saved searches run on their own task, so that a slow one does not delay an edit of an album."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._session = navigator, (session := navigator.session)
        self._listing = _Listing((), [], None)
        self._results: _SearchResults = {}
        self._is_index_new = False
        self._list_task = CoalescingTask(session.task_runner, "view", self._prepare_listing, self._set_listing)
        self._search_task = CoalescingTask(session.task_runner, "search", self._prepare_searches, self._set_results)
        session.pipeline.indexed.connect(self._invalidate_results)
        for signal in (session.tree_changed, session.edited):
            signal.connect(self._request_listing)
        for signal in (session.tree_changed, session.ratings_changed):
            signal.connect(self._request_searches)
        session.polled.connect(self._check_revision)

    @property
    def album_names(self) -> list[str]:
        return [node.name for node in self._listing.nodes if node.kind == "album"]

    def get_query(self, node: Folder) -> str:
        """Return the query of the saved search `node`."""
        return next((search.query for search in self._listing.searches if search.name == node.name), "")

    def _check_revision(self) -> None:
        """Detect an edit that another process has made."""

        def compare_revision(revision: object) -> None:
            if revision != self._listing.revision:
                self._request_listing()

        albums = self._session.library.albums
        self._session.task_runner.start_task("view", lambda _: albums.get_revision(), compare_revision)

    def _request_listing(self) -> None:
        if not self._session.is_unscanned:
            self._list_task.request_run()

    def _prepare_listing(self) -> Work[_Listing]:
        return partial(_list_nodes, self._session.library, self._session.tree.table, self._results)

    def _set_listing(self, listing: _Listing) -> None:
        previous, self._listing = self._listing, listing
        if listing.nodes or previous.nodes:
            self._navigator.set_section(SECTION_NAME, listing.nodes)
        if listing.revision != previous.revision:
            self._request_searches()

    def _invalidate_results(self) -> None:
        self._is_index_new = True

    def _request_searches(self) -> None:
        if self._listing.searches and self._session.pipeline.has_index:
            self._search_task.request_run()

    def _prepare_searches(self) -> Work[_SearchResults]:
        previous_results = {} if self._is_index_new else self._results
        self._is_index_new = False
        valid_results = {
            query: result for query, result in previous_results.items() if not _FEEDBACK_FIELD.search(query)
        }
        return partial(_run_searches, self._session.library, valid_results)

    def _set_results(self, results: _SearchResults) -> None:
        self._results = results
        self._request_listing()


def _list_nodes(library: Library, table: PhotoTable, results: _SearchResults, _: Job) -> _Listing:
    def create_node(search: SavedSearch) -> Folder:
        result = results.get(search.query, "Searching…")
        rows = result.map_rows(table) if isinstance(result, PhotoSet) else np.empty(0, np.int32)
        description = f"{search.query}\n{result}" if isinstance(result, str) else search.query
        return Folder(f"search-{search.id}", search.name, "search", {}, rows, (), table, description=description)

    revision, searches = library.albums.get_revision(), library.searches.list_all()
    return _Listing((*library.albums.list_all(table), *map(create_node, searches)), searches, revision)


def _run_searches(library: Library, valid_results: _SearchResults, job: Job) -> _SearchResults:
    def run_search(query: str) -> PhotoSet | str:
        try:
            return valid_results[query] if query in valid_results else library.search(query, None, job)
        except OrganizerError as error:
            return str(error)

    return {search.query: run_search(search.query) for search in library.searches.list_all()}
