"""Arrangement of the photos that have no topic: under their named directories, and otherwise by date."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.sparse_ops import split_rows_by_group
from organizer.cluster.types import MAX_BRANCHES, MAX_NAME_LENGTH, MIN_PHOTOS, ClusterTree
from organizer.formatting import truncate_text
from organizer.indexing.index import IndexData

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Rows = NDArray[np.int32]
    DatePartitioner = Callable[[Rows, int], tuple[ClusterTree, list[str] | None]]

_MAX_UNGROUPED_COUNT = 12  # More occasions than this are grouped by year.
_MAX_DATE_NODE_COUNT = 12  # Beside named directories.


@dataclass
class _Node:
    name: str
    rows: Rows
    children: list[_Node] = field(default_factory=list)
    start_time: np.datetime64 | None = None  # None for a directory that is not one occasion.


def build_occasion_tree(
    data: IndexData, rows: Rows, max_depth: int, max_root_count: int, partition_by_date: DatePartitioner
) -> tuple[ClusterTree, list[str]]:
    """Return a tree of `rows` and its node names. Undated rows outside every named directory get node -1.

    `partition_by_date` takes rows and a maximum root count, and returns their events and periods with names.
    """
    directory_nodes, other_rows = _build_directory_nodes(data, rows)
    other_rows = other_rows[~np.isnat(data.table.taken[other_rows])]
    occasion_count = sum(node.start_time is not None for node in directory_nodes)
    free_count = max_root_count - len(directory_nodes)
    if occasion_count > _MAX_UNGROUPED_COUNT or free_count < 2:
        nodes = _group_by_year(directory_nodes, other_rows, data.table.taken, partition_by_date)
    else:
        free_count = min(free_count, _MAX_DATE_NODE_COUNT) if directory_nodes else free_count
        nodes = directory_nodes + _convert_tree(*partition_by_date(other_rows, free_count), other_rows)
    return _flatten_nodes(_limit_width(nodes, max_root_count), len(data.table), max_depth)


def _build_directory_nodes(data: IndexData, rows: Rows) -> tuple[list[_Node], Rows]:
    """Return the outermost named directories as nodes, and the `rows` in none. A tiny directory joins its parent."""
    directories = data.occasions.directories
    direct_rows = [rows[indices] for indices in split_rows_by_group(data.occasions.directory_indices[rows] + 1)]
    rows_by_directory = defaultdict(lambda: rows[:0], enumerate(direct_rows, -1))
    children: defaultdict[int, list[_Node]] = defaultdict(list)
    for index, directory in reversed(list(enumerate(directories))):
        node = _Node(directory.name, rows_by_directory[index], _sort_siblings(children[index]))
        if not node.children and len(node.rows) < MIN_PHOTOS:
            rows_by_directory[directory.parent] = np.append(rows_by_directory[directory.parent], node.rows)
            continue
        if directory.is_occasion:
            times = data.table.taken[directory.start : directory.stop]
            node.start_time = np.sort(times)[np.count_nonzero(~np.isnat(times)) // 10]
        children[directory.parent].append(node)
    return _sort_siblings(children[-1]), rows_by_directory[-1]


def _sort_siblings(nodes: list[_Node]) -> list[_Node]:
    """Order occasions by time, then other directories by name."""
    return sorted(nodes, key=lambda node: (node.start_time is None, str(node.start_time), node.name.casefold()))


def _group_by_year(
    nodes: list[_Node], rows: Rows, times: NDArray[np.datetime64], partition_by_date: DatePartitioner
) -> list[_Node]:
    """Put the occasions among `nodes`, and the dated `rows`, under their years. The other nodes follow."""
    occasions_by_year: defaultdict[np.datetime64, list[_Node]] = defaultdict(list)
    for node in nodes:
        if node.start_time is not None:
            occasions_by_year[node.start_time.astype("datetime64[Y]")].append(node)
    row_years, year_nodes = times[rows].astype("datetime64[Y]"), []
    for year in sorted({*occasions_by_year, *np.unique(row_years)}):
        year_rows = rows[row_years == year]
        date_tree, names = partition_by_date(year_rows, _MAX_DATE_NODE_COUNT)
        date_nodes = _convert_tree(date_tree, names, year_rows)
        node = _Node(str(year), year_rows[date_tree.node_indices[year_rows] < 0], date_nodes)
        if [child.name for child in date_nodes] == [node.name]:
            node = date_nodes[0]
        node.children = occasions_by_year[year] + node.children
        if node.children or len(node.rows) >= MIN_PHOTOS:
            year_nodes.append(node)
    return year_nodes + [node for node in nodes if node.start_time is None]


def _convert_tree(tree: ClusterTree, names: list[str] | None, rows: Rows) -> list[_Node]:
    """Return the top-level nodes of `tree`, which covers `rows`."""
    direct_rows = dict(enumerate(split_rows_by_group(tree.node_indices[rows])))
    nodes = [_Node(name, rows[direct_rows.get(index, slice(0))]) for index, name in enumerate(names or ())]
    top_nodes: list[_Node] = []
    for node, parent in zip(nodes, tree.parents.tolist(), strict=True):
        (top_nodes if parent < 0 else nodes[parent].children).append(node)
    return top_nodes


def _limit_width(nodes: list[_Node], max_count: int) -> list[_Node]:
    """Group consecutive `nodes` into ranges such as "2001 – 2010" if there are more than `max_count`."""
    if len(nodes) <= max_count:
        return nodes
    size, half_length = max(-(-len(nodes) // max_count), int(len(nodes) ** 0.5)), (MAX_NAME_LENGTH - 3) // 2
    ranges = (nodes[start : start + size] for start in range(0, len(nodes), size))
    return [
        _Node(" – ".join(truncate_text(end.name, half_length) for end in (part[0], part[-1])), part[0].rows[:0], part)
        if len(part) > 1
        else part[0]
        for part in ranges
    ]


def _flatten_nodes(top_nodes: list[_Node], photo_count: int, max_depth: int) -> tuple[ClusterTree, list[str]]:
    """Convert nodes to arrays. An only child joins its parent's name, and a node below `max_depth` its ancestor."""
    node_indices = np.full(photo_count, -1, np.int32)
    parents: list[int] = []
    names: list[str] = []

    def add_nodes(nodes: list[_Node], parent: int, depth: int) -> None:
        name_counts = Counter(node.name for node in nodes)
        for node in nodes:
            name, index = node.name, parent
            if name_counts[name] > 1 and node.start_time is not None:
                name += f" {node.start_time.astype('datetime64[Y]')}"
            while len(node.children) == 1 and not len(node.rows):
                node = node.children[0]
                name = node.name if name in node.name else f"{name} / {node.name}"
            if depth < max_depth:
                index = len(parents)
                parents.append(parent)
                names.append(truncate_text(name, MAX_NAME_LENGTH))
            node_indices[node.rows] = index
            add_nodes(_limit_width(node.children, MAX_BRANCHES), index, depth + 1)

    add_nodes(top_nodes, -1, 0)
    return ClusterTree(np.array(parents, np.int32), node_indices, (node_indices >= 0).astype(np.float32)), names
