"""Names of events and periods: "14 July 2019, Florence", "12–15 July 2019", "July 2019", "2019"."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.event_params import DEFAULT_EVENT_PARAMS
from organizer.cluster.sparse_ops import build_membership, get_entry_rows
from organizer.formatting import MONTH_NAMES

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from organizer.cluster.types import ClusterTree
    from organizer.tags.matrix import TagTable

_MAX_NAME_LENGTH = 48
_MIN_LOCATION_SHARE = 0.25
_MIN_ACTIVE_DAY_SHARE = 0.8


class _EventExtent(NamedTuple):
    """The times and locations of the photos in a subtree."""

    first_time: datetime
    last_time: datetime
    last_event_start: datetime  # A period ends where its last event starts, so a New Year's trip keeps its year.
    active_days: set[int]  # Days since the epoch that have photos.
    location_counts: Counter[int]

    def is_event(self, *, has_children: bool) -> bool:
        """Test whether the extent is short and, if `has_children`, has photos on nearly all of its days."""
        day_count = (self.last_time - self.first_time).days
        is_dense = len(self.active_days) > _MIN_ACTIVE_DAY_SHARE * day_count
        return day_count <= DEFAULT_EVENT_PARAMS.max_event_days and (not has_children or is_dense)


def name_events(
    cluster_tree: ClusterTree,
    capture_times: NDArray[np.datetime64],
    location_names: Sequence[str],
    location_indices: NDArray[np.int32],
) -> list[str]:
    """Return a name for each node of `cluster_tree`, made more specific where a parent or sibling has the same one.

    `capture_times` and `location_indices` have shape (photo_count,). A location index of -1 means unknown.
    """
    parents = cluster_tree.parents.tolist()
    inner_nodes = set(parents)
    candidates = [
        _list_name_candidates(extent, location_names, is_event=extent.is_event(has_children=node in inner_nodes))
        for node, extent in enumerate(_compute_extents(cluster_tree, capture_times, location_indices))
    ]
    names = [node_candidates[0] for node_candidates in candidates]
    for attempt in 1, 2:
        name_counts = Counter(zip(parents, names, strict=True))
        for node, parent in enumerate(parents):
            if name_counts[parent, names[node]] > 1 or (parent >= 0 and names[node] == names[parent]):
                names[node] = candidates[node][attempt]
    return names


def add_event_keywords(cluster_tree: ClusterTree, names: list[str], keywords: TagTable) -> list[str]:
    """Prefix each leaf's name with the library's rarest tag that most of its photos have, if the result fits."""
    membership = build_membership(cluster_tree.node_indices, len(names))
    counts = membership @ keywords.matrix.astype(bool)
    nodes = get_entry_rows(counts)
    is_majority = (2 * counts.data > np.diff(membership.indptr)[nodes]) & ~np.isin(nodes, cluster_tree.parents)
    nodes, columns = nodes[is_majority], counts.indices[is_majority]
    order = np.lexsort((columns, -np.bincount(keywords.matrix.indices)[columns]))
    new_names = list(names)
    for node, column in zip(nodes[order].tolist(), columns[order].tolist(), strict=True):
        name = f"{keywords.names[column]}, {names[node]}"
        if len(name) <= _MAX_NAME_LENGTH and keywords.names[column] not in names[node]:
            new_names[node] = name
    return new_names


def format_date_range(first: datetime, last: datetime) -> str:
    """Format a range as days if it is as short as an event, and otherwise as a month or years."""
    is_short = (last - first).days <= DEFAULT_EVENT_PARAMS.max_event_days
    return _format_days(first, last) if is_short else _format_period(first, last)


def _compute_extents(
    cluster_tree: ClusterTree, capture_times: NDArray[np.datetime64], location_indices: NDArray[np.int32]
) -> list[_EventExtent]:
    parents = cluster_tree.parents.tolist()
    node_count = len(parents)
    rows = np.flatnonzero(cluster_tree.node_indices >= 0)
    node_indices, seconds = (
        cluster_tree.node_indices[rows],
        capture_times[rows].astype("datetime64[s]").astype(np.int64),
    )
    first, last = np.full(node_count, seconds.max(initial=0)), np.full(node_count, seconds.min(initial=0))
    np.minimum.at(first, node_indices, seconds)
    np.maximum.at(last, node_indices, seconds)
    last_start = last - DEFAULT_EVENT_PARAMS.day_start_seconds
    day_counts = _count_values_by_node(node_indices, seconds // 86400, node_count)
    location_counts = _count_values_by_node(node_indices, location_indices[rows], node_count)

    inner_nodes = set(parents)
    extents: list[_EventExtent] = []
    for node, parent in reversed(list(enumerate(parents))):
        last_start[node] = max(last_start[node], first[node])
        times = (datetime(1970, 1, 1) + timedelta(seconds=int(bounds[node])) for bounds in (first, last, last_start))
        extent = _EventExtent(next(times), next(times), next(times), set(day_counts[node]), location_counts[node])
        extents.append(extent)
        if parent >= 0:
            first[parent], last[parent] = min(first[parent], first[node]), max(last[parent], last[node])
            starts = first if extent.is_event(has_children=node in inner_nodes) else last_start
            last_start[parent] = max(last_start[parent], starts[node])
            day_counts[parent].update(day_counts[node])
            location_counts[parent].update(location_counts[node])
    return extents[::-1]


def _count_values_by_node(
    node_indices: NDArray[np.int32], values: NDArray[np.integer], node_count: int
) -> list[Counter[int]]:
    """Count, for each node, the `values` of the photos directly in it."""
    min_value = int(values.min(initial=0))
    pairs, counts = np.unique(node_indices.astype(np.int64) << 32 | (values - min_value), return_counts=True)
    counters: list[Counter[int]] = [Counter() for _ in range(node_count)]
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        counters[pair >> 32][(pair & 0xFFFFFFFF) + min_value] = count
    return counters


def _list_name_candidates(extent: _EventExtent, location_names: Sequence[str], *, is_event: bool) -> list[str]:
    """Return three names in order of increasing specificity."""
    counts, first = extent.location_counts, extent.first_time
    min_count = _MIN_LOCATION_SHARE * (counts.total() - counts[-1])
    locations = [location_names[index] for index, count in counts.most_common(3) if index >= 0 and count >= min_count]
    days = _format_days(first, extent.last_time)
    day_name = _append_locations(days, locations[:2])
    time_name = _append_locations(f"{days}, {first.hour:02}:{first.minute:02}", locations[:2])
    return [day_name if is_event else _format_period(first, extent.last_event_start), day_name, time_name]


def _format_days(first: datetime, last: datetime) -> str:
    end = f"{last.day} {MONTH_NAMES[last.month - 1]} {last.year}"
    if first.date() == last.date():
        return end
    if first.year != last.year:
        return f"{first.day} {MONTH_NAMES[first.month - 1]} {first.year} – {end}"
    if first.month != last.month:
        return f"{first.day} {MONTH_NAMES[first.month - 1]} – {end}"
    return f"{first.day}–{end}"


def _format_period(first: datetime, last: datetime) -> str:
    if first.year != last.year:
        return f"{first.year}–{last.year}"
    return f"{MONTH_NAMES[first.month - 1]} {first.year}" if first.month == last.month else str(first.year)


def _append_locations(date: str, locations: list[str]) -> str:
    """Append to `date` as many `locations` as fit in `_MAX_NAME_LENGTH`."""
    for count in range(len(locations), 0, -1):
        if len(name := f"{date}, {' and '.join(locations[:count])}") <= _MAX_NAME_LENGTH:
            return name
    return date
