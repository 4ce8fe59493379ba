"""The trees by date, by place and by directory. Each has every photo once, and depends on no label or vigilance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from organizer.cluster.sparse_ops import split_rows_by_group
from organizer.cluster.types import ClusterTree
from organizer.formatting import MONTH_NAMES
from organizer.geo.place_resolution import get_standard_names
from organizer.hierarchy.event_names import name_events
from organizer.indexing.index import IndexData
from organizer.model.photos import PhotoTable, compute_natural_key
from organizer.model.places import Place
from organizer.model.text_folding import fold_text
from organizer.model.tree import Folder, TreeGrouping, create_node_id

if TYPE_CHECKING:
    from numpy.typing import NDArray

    NamePath = tuple[str, ...]  # The names from a top-level node to a descendant; empty for no node.

_UNGROUPED_NAMES = {"date": "No date", "place": "No place", "directory": "Top level"}
_UNKNOWN_COUNTRY = "Unknown country"


def build_date_nodes(data: IndexData) -> tuple[Folder, ...]:
    """Return years, months and events in time order. An event is cut at the end of a month, so that names are true."""
    table, event_indices = data.table, data.occasions.event_indices
    first_months, last_months = table.date_ranges.astype("datetime64[M]").T
    rows = np.flatnonzero(~np.isnat(first_months))
    # The part of a month is -2 for a date that gives only the year, -1 outside every event, and else the event.
    parts = np.where(first_months == last_months, event_indices, -2)[rows]
    keys, inverse = np.unique(first_months[rows].astype(np.int64) * 2**32 + parts + 2, return_inverse=True)
    group_indices = np.full(len(table), -1, np.int32)
    group_indices[rows] = inverse
    months, parts = keys // 2**32, keys % 2**32 - 2
    event_groups = np.append(np.where(parts >= 0, np.cumsum(parts >= 0) - 1, -1), -1).astype(np.int32)
    event_names = iter(_name_events(data, event_groups[group_indices]))
    paths = []
    for month, part in zip(months.tolist(), parts.tolist(), strict=True):
        year = str(1970 + month // 12)
        path = (year, f"{MONTH_NAMES[month % 12]} {year}")
        paths.append((*path, next(event_names).replace(f" {year}", "", 1)) if part >= 0 else path[: part + 3])
    return _build_nodes("date", table, paths, group_indices)


def build_place_nodes(data: IndexData) -> tuple[Folder, ...]:
    """Return countries, regions and towns by name. An unknown level is skipped."""
    paths = list(map(_get_place_path, data.places))
    return _build_nodes("place", data.table, paths, data.place_indices, lambda path: list(map(fold_text, path)))


def build_directory_nodes(data: IndexData) -> tuple[Folder, ...]:
    """Return the subdirectories of the root directory and the added directories, by name."""
    table = data.table
    root_lengths = np.zeros(len(table.directories), np.int32)
    root_lengths[table.directory_indices] = table.root_lengths
    splits = [
        (directory[:length].rstrip("/"), directory[length:])
        for directory, length in zip(table.directories, root_lengths.tolist(), strict=True)
    ]
    # An added directory whose name is taken is shown with its absolute path.
    tops = {root or relative.partition("/")[0] for root, relative in splits}
    name_counts = Counter(top.rpartition("/")[2] for top in tops)
    names = {top: name if name_counts[name := top.rpartition("/")[2]] == 1 else top for top in tops}
    paths = [tuple(filter(None, (root and names[root], *relative.split("/")))) for root, relative in splits]
    return _build_nodes(
        "directory", table, paths, table.directory_indices, lambda path: list(map(compute_natural_key, path))
    )


def _name_events(data: IndexData, event_indices: NDArray[np.int32]) -> list[str]:
    """Name each event by its days and by the directories that the user named for it, or else by its towns."""
    towns, town_indices = data.get_towns()
    directories, directory_indices = data.occasions.directories, data.occasions.directory_indices
    is_occasion = np.array([*(directory.is_occasion for directory in directories), False])[directory_indices]
    indices: dict[str, int] = {}
    names = (*towns, *(directory.name for directory in directories))
    name_indices = np.array([*(indices.setdefault(name, len(indices)) for name in names), -1], np.int32)
    location_indices = name_indices[np.where(is_occasion, directory_indices + len(towns), town_indices)]
    parents = np.full(event_indices.max(initial=-1) + 1, -1, np.int32)
    events = ClusterTree(parents, event_indices, np.ones(len(event_indices), np.float32))
    return name_events(events, data.table.taken, list(indices), location_indices)


def _get_place_path(place: Place) -> NamePath:
    country, region, town = get_standard_names(place)
    return (country or _UNKNOWN_COUNTRY, *filter(None, dict.fromkeys((region, town))))


def _build_nodes(
    grouping: TreeGrouping,
    table: PhotoTable,
    paths: Sequence[NamePath],
    group_indices: NDArray[np.int32],
    get_sort_key: Callable[[NamePath], Any] = lambda _: 0,
) -> tuple[Folder, ...]:
    """Put each row in the node `paths[group_indices[row]]`. A last node takes those with index -1 or an empty path."""
    indices_by_path: dict[NamePath, int] = {(): 0}
    children: list[list[NamePath]] = [[]]
    for path in sorted(dict.fromkeys(paths), key=get_sort_key):
        for length in range(1, len(path) + 1):
            if path[:length] not in indices_by_path:
                indices_by_path[path[:length]] = len(children)
                children.append([])
                children[indices_by_path[path[: length - 1]]].append(path[:length])
    node_indices = np.array([*(indices_by_path[path] for path in paths), 0], np.int32)[group_indices]
    rows = dict(enumerate(split_rows_by_group(node_indices)))

    def get_rows(index: int) -> NDArray[np.int32]:
        return np.array(rows.get(index, ()), np.int32)

    nodes: dict[NamePath, Folder] = {}
    for path, index in reversed(indices_by_path.items()):
        subnodes = tuple(nodes.pop(child) for child in children[index])
        if path:
            nodes[path] = Folder(
                create_node_id(grouping, *path), path[-1], grouping, {}, get_rows(index), subnodes, table
            )
    ungrouped = Folder(create_node_id(grouping), _UNGROUPED_NAMES[grouping], "unsorted", {}, get_rows(0), (), table)
    return (*subnodes, ungrouped) if ungrouped.count else subnodes
