"""The content of the photo grid: one source, filtered and sorted. A view is immutable, so any thread can build it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.formatting import format_quoted
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder, Tree
from organizer.views.filters import ViewFilter
from organizer.views.map_viewport import MapViewport
from organizer.views.sections import (
    Grouping,
)
from organizer.views.sorting import SortOrder, select_covers
from organizer.views.stacking import TileList
from organizer.views.timeline import DateHeading

if TYPE_CHECKING:
    from numpy.typing import NDArray

COVER_COUNT = 3
NUMBER_KEY_COUNT = 9
_REJECT_TERM = re.compile(r"(?<![-\w])flag:\W?reject", re.IGNORECASE)


class PhotoGroup(NamedTuple):
    """Consecutive photos under one heading."""

    title: str
    size: int


@dataclass(frozen=True, eq=False)
class Collection:
    """A set of photos that is not a tree node, such as the duplicates."""

    title: str
    photos: PhotoSet
    groups: Sequence[PhotoGroup] = ()
    hint: str = ""  # A sentence that follows the counts in the header.
    has_copy_groups: bool = False  # A group needs two photos to be shown, and its title follows their count.
    captions: Mapping[str, str] = field(default_factory=dict)  # By path.


ViewSource = Folder | Collection | None  # None is all photos.


class ViewSpec(NamedTuple):
    """The inputs of a view. A `source` node may belong to a previous tree."""

    source: ViewSource = None
    order: SortOrder = "typical"
    filter: ViewFilter = ViewFilter()
    query: str = ""
    matches: PhotoSet | None = None  # The results of the query, best first.
    grouping: Grouping = "topic"
    area: MapViewport | None = None  # Restricts the photos, but not the sidebar's counts, to a part of the map.

    @property
    def hides_rejects(self) -> bool:
        """Whether rejected photos are hidden: they are, unless the filter or a query asks for them."""
        saved_query = self.source.description if isinstance(self.source, Folder) else ""
        is_requested = self.filter.flag == "reject" or _REJECT_TERM.search(f"{self.query} {saved_query}")
        return not (self.filter.shows_rejects or is_requested)

    def is_continuation_of(self, previous: ViewSpec) -> bool:
        """Test whether this spec equals `previous`, except that the same query may have other matches."""
        is_same_mode = (self.matches is None) == (previous.matches is None)
        return is_same_mode and self._replace(matches=previous.matches) == previous


@dataclass(frozen=True, eq=False)
class View:
    spec: ViewSpec
    unfiltered_tree: Tree
    tree: Tree  # Filtered by `spec`.
    unfiltered_sections: Mapping[str, Tree]
    sections: Mapping[str, Tree]  # Filtered by `spec`.
    node_path: tuple[Folder, ...]  # In `unfiltered_tree` or one of `unfiltered_sections`.
    folders: tuple[Folder, ...]  # The source's filtered children.
    tiles: TileList
    photos_in_any_area: PhotoSet  # `all_photos` before `spec.area` is applied.
    groups: Sequence[PhotoGroup]
    headings: Sequence[DateHeading]  # Empty unless `photos` are sorted by date.
    new_positions: NDArray[np.intp] | None  # By previous position; -1 if removed. None if the source changed.
    hidden_reject_count: int
    source_photo_count: int  # Before the filter and the query, but without hidden rejects.
    _covers: dict[str, list[int]] = field(default_factory=dict)

    @property
    def photos(self) -> PhotoSet:
        """The photo of each tile. A collapsed stack has only its cover here."""
        return self.tiles.photos

    @property
    def all_photos(self) -> PhotoSet:
        return self.tiles.all_photos

    @property
    def hides_rejects(self) -> bool:
        return self.spec.hides_rejects

    @property
    def folder(self) -> Folder | None:
        return self.node_path[-1] if self.node_path else None

    @property
    def subject(self) -> str:
        """A name for the photos of this view, for use inside a sentence."""
        spec = self.spec
        if spec.area:
            return "the map area"
        if isinstance(spec.source, Collection):
            return spec.source.title
        return self.folder.name if self.folder else format_quoted(spec.query) if spec.query else "the filtered photos"

    @property
    def grouped_nodes(self) -> tuple[Folder, ...]:
        """The filtered top-level nodes of `spec.grouping`, without the labels."""
        if self.spec.grouping == "topic":
            return tuple(node for node in self.tree.folders if node.kind != "label")
        return self.sections[self.spec.grouping].folders if self.spec.grouping in self.sections else ()

    @property
    def label(self) -> Folder | None:
        """The innermost label in `node_path`."""
        return find_innermost_label(self.node_path)

    @property
    def is_filtered(self) -> bool:
        return bool(self.spec.filter) or self.spec.matches is not None

    @property
    def is_reorderable(self) -> bool:
        """Whether this is an album in its own order."""
        return bool(self.folder and self.folder.kind == "album" and self.spec.order == "typical")

    @cached_property
    def number_keys(self) -> dict[str, int]:
        """The number key of each of the oldest labels, by node ID. Nesting and renaming do not change it."""
        labels = sorted(list_label_nodes(self.unfiltered_tree.folders), key=lambda label: label.label or 0)
        return {label.id: key for key, label in enumerate(labels[:NUMBER_KEY_COUNT], 1)}

    def get_covers(self, node: Folder) -> list[int]:
        """Return the rows of the cover photos of `node`."""
        if node.id not in self._covers:
            self._covers[node.id] = select_covers(self.tree, node, COVER_COUNT).rows.tolist()
        return self._covers[node.id]


def find_innermost_label(node_path: Sequence[Folder]) -> Folder | None:
    return next((node for node in reversed(node_path) if node.kind == "label"), None)


def list_label_nodes(nodes: Sequence[Folder]) -> list[Folder]:
    """List the label nodes in the subtrees of `nodes`, parents first."""
    return [label for node in nodes if node.kind == "label" for label in (node, *list_label_nodes(node.folders))]
