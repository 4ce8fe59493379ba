"""Navigation state: view source, history, sort order, filter and search query."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from organizer.gui.state.selection import PhotoSelection
from organizer.gui.state.session import Session
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.jobs import Job
from organizer.library.ui_support import drop_incomplete_term
from organizer.model.photos import PhotoSet
from organizer.model.stacks import Stacks
from organizer.model.tree import Folder, Tree
from organizer.views.filters import ViewFilter
from organizer.views.map_viewport import MapViewport
from organizer.views.sections import ORDERED_KINDS, Grouping, Sections, get_grouping
from organizer.views.sorting import SortOrder
from organizer.views.stacking import StackState
from organizer.views.view import Collection, View, ViewSource, ViewSpec
from organizer.views.view_builder import build_view

_MAX_HISTORY_LENGTH = 50
_PRECOMPUTED_COVER_COUNT = 40
_DEFAULT_ORDERS: dict[str, SortOrder] = {"date": "newest", "place": "newest", "person": "newest", "directory": "date"}


class SubsetOrigin(NamedTuple):
    """The view whose photos the tree is built from."""

    title: str
    spec: ViewSpec


class Navigator(QObject):
    """The navigation state. A change of `spec` rebuilds `view` on a worker thread and then emits `changed`."""

    changed = Signal()
    query_changed = Signal(str)

    def __init__(self, session: Session, spec: ViewSpec, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.spec = spec
        self.view = build_view(session.tree, spec)
        self.selection = PhotoSelection(self.view, self)
        self.query = ""
        self.query_error = ""
        self.back_history: list[ViewSource] = []
        self.forward_history: list[ViewSource] = []
        self._sections: Sections = {}
        self._stack_state: StackState | None = None
        self._orders: dict[str, SortOrder] = {"topic": spec.order, **_DEFAULT_ORDERS}  # By `order_scope`.
        self.subset_origin: SubsetOrigin | None = None
        self._search_results: PhotoSet | None = None
        self._view_task = CoalescingTask(session.task_runner, "view", self._prepare_view, self._set_view)
        self._search_task = CoalescingTask(session.task_runner, "search", self._prepare_search, self._on_search_results)
        self._search_task.on_failed = self._on_query_error
        session.tree_changed.connect(self._view_task.request_run)
        session.pipeline.indexed.connect(self._request_search)
        session.ratings_changed.connect(self._view_task.request_run)
        session.ratings_changed.connect(self._request_search)
        session.edited.connect(self._on_edited)

    @property
    def order_scope(self) -> str:
        """The kind of views that share the current sort order. An ordered node starts in its own order."""
        source = self.spec.source
        if isinstance(source, Folder) and source.kind in ORDERED_KINDS:
            return source.kind
        return self.spec.grouping

    @property
    def can_organize(self) -> bool:
        """Whether the view has several photos, but not all."""
        count, hidden_count = len(self.view.all_photos), self.view.hidden_reject_count
        return 1 < count < len(self.view.photos.table) - hidden_count and self.session.pipeline.has_index

    def set_section(self, name: str, nodes: tuple[Folder, ...]) -> None:
        """Replace the nodes of `view.sections[name]`. They share a table, which may be an earlier one."""
        self._sections = {**self._sections, name: nodes}
        self._view_task.request_run()

    def set_stacks(self, stacks: Stacks | None) -> None:
        """Replace the stacks. That of the photo in use stays expanded, so that no key acts on another photo."""
        if stacks or self._stack_state:
            expanded = self._stack_state.expanded if self._stack_state else frozenset()
            tiles = self.view.tiles
            selected_rows = tiles.photos.rows[self.selection.mask & ~tiles.is_collapsed]
            selected = frozenset(tiles.photos.table.fingerprints[selected_rows].tolist())
            self._stack_state = StackState(stacks, expanded | selected) if stacks else None
            self._view_task.request_run()

    def toggle_stacks(self, mask: NDArray[np.bool_]) -> None:
        """Expand the stacks of the tiles in `mask` or, if all are expanded, collapse them."""
        if state := self._stack_state:
            tiles = self.view.tiles
            members = frozenset(tiles.select_members(tiles.extend_to_stacks(mask)).fingerprints.tolist())
            expanded = state.expanded | members if tiles.is_collapsed[mask].any() else state.expanded - members
            self._stack_state = state._replace(expanded=expanded)
            self._view_task.request_run()

    def go_to(self, source: ViewSource) -> None:
        current_node = self.view.folder
        is_current = (
            isinstance(source, Folder) and current_node and source.id == current_node.id and self.spec == self.view.spec
        )
        if source is not self.spec.source and not is_current:
            self.back_history, self.forward_history = [*self.back_history[-_MAX_HISTORY_LENGTH:], self.spec.source], []
            self._show_source(source)
        elif self.spec.area:
            self.set_area(None)

    def set_grouping(self, grouping: Grouping) -> None:
        """Switch the sidebar to `grouping`. A label or an album stays open, since every grouping lists those."""
        if grouping != self.spec.grouping:
            self._drop_subset()
            source = self.spec.source
            if isinstance(source, Collection) or (source and get_grouping(source)):
                self.go_to(None)
            self._update_spec(grouping=grouping, area=None)

    def set_area(self, area: MapViewport | None) -> None:
        self._update_spec(area=area)

    def go_back(self) -> None:
        if (
            self.subset_origin
            and self.spec.source is None
            and self.back_history[-1:] == [self.subset_origin.spec.source]
        ):
            self.back_history.pop()
            self.leave_subset()
        else:
            self._step_history(self.back_history, self.forward_history)

    def go_forward(self) -> None:
        self._step_history(self.forward_history, self.back_history)

    def go_up(self) -> None:
        self.go_to(self.view.node_path[-2] if len(self.view.node_path) > 1 else None)

    def set_order(self, order: SortOrder) -> None:
        self._orders[self.order_scope] = order
        self._update_spec()

    def update_filter(self, **fields: Any) -> None:
        """Replace the given `fields` of the filter."""
        self._update_spec(filter=replace(self.spec.filter, **fields))

    def toggle_rejects(self) -> None:
        self.update_filter(shows_rejects=not self.spec.filter.shows_rejects)

    def clear_search_and_filter(self) -> None:
        self._update_spec(filter=ViewFilter(shows_rejects=self.spec.filter.shows_rejects))
        self.set_query("")

    def set_query(self, query: str) -> None:
        if query == self.query:
            return
        if not self.query.strip():
            self.go_to(None)
        self.query, self.query_error = query, ""
        self.query_changed.emit(query)
        self._drop_subset()
        if query.strip():
            self._request_search()
        else:
            self._search_task.abandon()
            self._on_search_results(None)

    def organize_photos(self, node: Folder | None = None) -> None:
        """Show the topics of just the photos of `node`, or by default of the current view."""
        view = self.view
        if node:
            photos = PhotoSet(node.table, node.get_subtree_rows())
            origin = SubsetOrigin(node.name, view.spec._replace(source=node, area=None))
        else:
            photos, origin = view.all_photos, SubsetOrigin(view.subject, view.spec)
        if self.subset_origin:  # The way back still leads out of all subsets.
            origin = origin._replace(spec=self.subset_origin.spec)
        self.subset_origin = origin
        self.back_history, self.forward_history = [*self.back_history[-_MAX_HISTORY_LENGTH:], origin.spec.source], []
        self.session.set_subset(photos)
        self._update_spec(source=None, grouping="topic", area=None, matches=None)

    def leave_subset(self) -> None:
        """Return to the view in which `organize_photos` was called."""
        if origin := self.subset_origin:
            self._drop_subset()
            self._update_spec(source=origin.spec.source, grouping=origin.spec.grouping, area=origin.spec.area)

    def _drop_subset(self) -> None:
        if self.subset_origin:
            self.subset_origin = None
            self.session.set_subset(None)
            self._update_spec(matches=self._search_results)

    def _show_source(self, source: ViewSource) -> None:
        if isinstance(source, Folder):
            grouping = get_grouping(source) or self.spec.grouping
            if grouping != "topic" or source.kind in ORDERED_KINDS:
                self._drop_subset()
            self.spec = self.spec._replace(grouping=grouping)
        self._update_spec(source=source, area=None)

    def _step_history(self, source: list[ViewSource], target: list[ViewSource]) -> None:
        if source:
            target.append(self.spec.source)
            self._show_source(source.pop())

    def _update_spec(self, **changes: Any) -> None:
        self.spec = self.spec._replace(**changes)
        self.spec = self.spec._replace(order=self._orders.get(self.order_scope, "typical"))
        self._view_task.request_run()

    def _prepare_view(self) -> Work[View]:
        return partial(
            _build_view_with_covers, self.session.tree, self.spec, self.view, self._sections, self._stack_state
        )

    def _set_view(self, view: View) -> None:
        self.view = view
        self.selection.remap_to_view(view)
        self.changed.emit()
        self.selection.changed.emit()

    def _request_search(self) -> None:
        if self.query.strip() and self.session.pipeline.has_index:
            self._search_task.request_run()

    def _on_edited(self) -> None:
        if any(field in self.query.lower() for field in ("label:", "album:")):
            self._request_search()

    def _prepare_search(self) -> Work[PhotoSet | None]:
        return partial(self.session.library.search, drop_incomplete_term(self.query), None)

    def _on_search_results(self, results: PhotoSet | None) -> None:
        self._search_results = results
        if (origin := self.subset_origin) and origin.spec.source is None and origin.spec.area is None:
            self.session.set_subset(results)
        self._update_spec(query=self.query.strip(), matches=results if self.session.subset is None else None)

    def _on_query_error(self, message: str) -> None:
        if not self._search_task.is_outdated:
            self.query_error = message
            self._on_search_results(PhotoSet(self.view.photos.table, self.view.photos.rows[:0]))


def _build_view_with_covers(
    tree: Tree, spec: ViewSpec, previous_view: View, sections: Sections, stack_state: StackState | None, _: Job
) -> View:
    """Build the view and cache the covers of the first cards, which are too slow to compute while painting."""
    view = build_view(tree, spec, previous_view, sections, stack_state)
    for node in (*view.folders[:_PRECOMPUTED_COVER_COUNT], *view.tree.folders[-_PRECOMPUTED_COVER_COUNT:]):
        view.get_covers(node)
    return view
