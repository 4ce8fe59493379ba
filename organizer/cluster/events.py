"""Segmentation of photos into events by time and position, grouped into months and years if there are many.

A *segment* is a half-open range of the time-sorted photos. Arrays of segments have shape (segment_count, 2).
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.event_params import DEFAULT_EVENT_PARAMS, SECONDS_PER_DAY, EventParams
from organizer.cluster.sparse_ops import renumber_groups
from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS, ClusterTree
from organizer.geo.coordinates import to_cartesian

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Indices = NDArray[np.intp]

_PERIOD_MONTHS = (1, 12, 60, 1200, 12000)  # Each calendar period holds at most MAX_BRANCHES of the previous one.


def build_event_tree(
    taken: NDArray[np.datetime64],
    positions: NDArray[np.float32],
    rows: NDArray[np.int32],
    vigilance: float,
    max_depth: int = MAX_DEPTH,
    *,
    max_top_nodes: int = MAX_BRANCHES,
    params: EventParams = DEFAULT_EVENT_PARAMS,
) -> ClusterTree:
    """Build a tree of events and calendar periods, with siblings in time order.

    Photos that are too few for an event are directly in their month or year.

    Parameters
    ----------
    taken
        (photo_count,) capture times, or NaT.
    positions
        (photo_count, 2) latitudes and longitudes in degrees, or NaN.
    rows
        The rows to include. Every other row, and every undated one, gets node -1.
    vigilance
        The slider's value, from 0 (broadest) to 1 (finest).
    max_depth, max_top_nodes
        The upper bounds of the number of levels and of top-level nodes.
    """
    node_indices = np.full(len(taken), -1, np.int32)
    parents: list[int] = []
    rows, seconds, is_new_day, time_gaps = _build_timeline(taken, positions, rows, params)
    if len(rows) >= MIN_PHOTOS and min(max_depth, max_top_nodes) > 0:
        levels = _build_levels(_find_event_starts(seconds, time_gaps, vigilance, params), seconds, time_gaps)
        leaf_size = _interpolate_geometrically(vigilance, params.broadest_leaf_size, params.finest_leaf_size)
        max_leaf_size = np.clip(len(rows) * params.max_leaf_fraction, params.finest_leaf_size, leaf_size)

        def split_segment(start: int, stop: int) -> Indices:
            segments = _select_child_segments(levels, start, stop, params.max_direct_photos)
            if len(segments) or stop - start <= max_leaf_size:
                return segments
            return _split_event(time_gaps, is_new_day, start, stop, params.min_break_seconds)

        def add_nodes(segments: Indices, parent: int, depth: int) -> None:
            for start, stop in segments.tolist():
                node_indices[rows[start:stop]] = node = len(parents)
                parents.append(parent)
                if depth < max_depth:
                    add_nodes(split_segment(start, stop), node, depth + 1)

        add_nodes(_select_top_segments(levels, len(rows), min(max_top_nodes, MAX_BRANCHES), params), -1, 1)
    return ClusterTree(np.array(parents, np.int32), node_indices, (node_indices >= 0).astype(np.float32))


def find_events(
    taken: NDArray[np.datetime64], positions: NDArray[np.float32], params: EventParams = DEFAULT_EVENT_PARAMS
) -> NDArray[np.int32]:
    """Return each photo's event at `params.occasion_vigilance`, numbered in time order, or -1 if it is in none."""
    event_indices = np.full(len(taken), -1, np.int32)
    rows, seconds, _, time_gaps = _build_timeline(taken, positions, np.arange(len(taken), dtype=np.int32), params)
    starts = _find_event_starts(seconds, time_gaps, params.occasion_vigilance, params) if len(rows) else rows
    event_indices[rows] = renumber_groups(starts.searchsorted(np.arange(len(rows)), "right") - 1, MIN_PHOTOS)
    return event_indices


def _build_timeline(
    taken: NDArray[np.datetime64], positions: NDArray[np.float32], rows: NDArray[np.int32], params: EventParams
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.bool_], NDArray[np.float64]]:
    """Return the dated `rows` in time order with their times, whether each starts a day, and the gap before each."""
    rows = rows[~np.isnat(taken[rows])]
    seconds = taken[rows].astype("datetime64[s]").astype(np.int64)
    order = np.argsort(seconds, kind="stable")
    rows, seconds = rows[order], seconds[order]
    is_new_day = np.diff((seconds - params.day_start_seconds) // SECONDS_PER_DAY, prepend=-np.inf) > 0
    time_gaps = np.maximum(_compute_time_gaps(seconds, positions[rows], params), is_new_day * params.min_gap_seconds)
    return rows, seconds, is_new_day, time_gaps


def _interpolate_geometrically(vigilance: float, broadest: int, finest: int) -> float:
    return float(broadest * (finest / broadest) ** vigilance)


def _compute_time_gaps(
    seconds: NDArray[np.int64], positions: NDArray[np.float32], params: EventParams
) -> NDArray[np.float64]:
    """Return the seconds before each photo, scaled up by the distance traveled. The first gap is infinite."""
    time_gaps = np.diff(seconds, prepend=-np.inf)
    located = np.flatnonzero(np.isfinite(positions).all(axis=1))
    if len(located) > 1:
        distances_km = np.linalg.norm(np.diff(to_cartesian(positions[located]), axis=0), axis=1)
        distance_factors = 1 + np.minimum(distances_km / params.distance_scale_km, params.max_distance_factor)
        time_gaps[located[0] + 1 : located[-1] + 1] *= np.repeat(distance_factors, np.diff(located))
    return time_gaps


def _find_event_starts(
    seconds: NDArray[np.int64], time_gaps: NDArray[np.float64], vigilance: float, params: EventParams
) -> Indices:
    """Return the index of each event's first photo.

    A run that is too long or too sparse is cut at ever shorter gaps, so one or two photos a day form no event.
    """
    ending_gap = _interpolate_geometrically(vigilance, params.broadest_gap_seconds, params.finest_gap_seconds)
    thresholds = np.geomspace(params.broadest_gap_seconds, params.min_gap_seconds, params.gap_step_count)
    candidates = np.flatnonzero(time_gaps >= params.min_gap_seconds)
    candidate_gaps = time_gaps[candidates]
    is_start = candidate_gaps >= ending_gap
    for threshold in thresholds[ending_gap > thresholds]:
        starts = candidates[is_start]
        stops = np.append(starts[1:], len(seconds))
        days = (seconds[stops - 1] - seconds[starts]) / SECONDS_PER_DAY
        is_invalid = (days > params.max_event_days) | (stops - starts < MIN_PHOTOS * (np.rint(days) + 1))
        is_start |= is_invalid[np.cumsum(is_start) - 1] & (candidate_gaps >= threshold)
    return candidates[is_start]


def _build_levels(starts: Indices, seconds: NDArray[np.int64], time_gaps: NDArray[np.float64]) -> list[Indices]:
    """Return the start indices of events, then of each of `_PERIOD_MONTHS`. An event belongs to its first month."""
    months = seconds[starts].astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) + 1970 * 12
    periods = [starts[np.unique(months // length, return_index=True)[1]] for length in _PERIOD_MONTHS]
    # A month with too many events keeps its first start, and those after the longest gaps.
    priorities = np.where(np.isin(starts, periods[0]), np.inf, time_gaps[starts])
    ranks = np.arange(len(starts)) - np.searchsorted(months, months)
    return [np.sort(starts[np.lexsort((-priorities, months))][ranks < MAX_BRANCHES]), *periods]


def _cut_segments(cuts: Indices, start: int, stop: int) -> Indices:
    """Cut the range from `start` to `stop` at the sorted `cuts`, and return the segments of at least `MIN_PHOTOS`."""
    edges = np.concatenate([[start], cuts[cuts.searchsorted(start, "right") : cuts.searchsorted(stop)], [stop]])
    return np.column_stack([edges[:-1], edges[1:]])[np.diff(edges) >= MIN_PHOTOS]


def _count_photos(segments: Indices) -> int:
    return int(np.diff(segments).sum())


def _select_top_segments(levels: list[Indices], photo_count: int, max_count: int, params: EventParams) -> Indices:
    """Return the finest level with at most `max_count` segments that covers enough photos, or one segment for all."""
    partitions = [_cut_segments(starts, 0, photo_count) for starts in levels]
    years = partitions[1 + _PERIOD_MONTHS.index(12)]
    min_covered = max(_count_photos(years), (1 - params.max_unassigned_fraction) * photo_count)
    valid = (
        segments for segments in partitions if len(segments) <= max_count and _count_photos(segments) >= min_covered
    )
    return next(valid, np.array([[0, photo_count]]))


def _select_child_segments(levels: list[Indices], start: int, stop: int, max_direct_photos: int) -> Indices:
    """Return the finest level within `MAX_BRANCHES` that omits at most `max_direct_photos`, or else the fewest."""
    best_segments = np.empty((0, 2), np.intp)
    for starts in levels:
        if starts.searchsorted(start, "right") == starts.searchsorted(stop):
            break
        segments = _cut_segments(starts, start, stop)
        if len(segments) <= MAX_BRANCHES and _count_photos(segments) > _count_photos(best_segments):
            best_segments = segments
            if stop - start - _count_photos(segments) <= max_direct_photos:
                break
    return best_segments


def _split_event(
    time_gaps: NDArray[np.float64], is_new_day: NDArray[np.bool_], start: int, stop: int, min_break_seconds: int
) -> Indices:
    """Split an event into days, or a single day at its longest breaks. Return no segments if neither gives two."""
    interior = slice(start + 1, stop)
    for is_cut in is_new_day[interior], time_gaps[interior] >= min_break_seconds:
        cuts = start + 1 + np.flatnonzero(is_cut)
        longest_cuts = cuts[np.argsort(-time_gaps[cuts], kind="stable")[: MAX_BRANCHES - 1]]
        if len(segments := _cut_segments(np.sort(longest_cuts), start, stop)) > 1:
            return segments
    return np.empty((0, 2), np.intp)
