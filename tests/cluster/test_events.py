from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.cluster import events
from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS
from organizer.hierarchy.event_names import name_events
from tests.cluster.datasets import list_subtree_rows
from tests.cluster.timelines import (
    DAY,
    FLORENCE,
    HOME,
    HOUR,
    TIMELINES,
    TOKYO,
    build_burst,
    build_timeline,
    concatenate_timelines,
    generate_daily_photos,
)

VIGILANCES = np.linspace(0, 1, 9)


def build_tree(timeline, vigilance=0.5, max_depth=MAX_DEPTH, max_top_nodes=MAX_BRANCHES):
    all_rows = np.arange(len(timeline.taken), dtype=np.int32)
    return events.build_event_tree(*timeline, all_rows, vigilance, max_depth, max_top_nodes=max_top_nodes)


def assert_tree_limits(timeline, tree, max_depth=MAX_DEPTH, max_top_nodes=MAX_BRANCHES):
    parents = tree.parents.tolist()
    names = name_events(tree, timeline.taken, ["Llanfairpwllgwyngyll"], np.zeros(len(tree.node_indices), np.int32))
    child_counts, depths = Counter(parents), {-1: 0}
    assert child_counts[-1] <= max_top_nodes
    assert len(set(zip(parents, names, strict=True))) == len(parents)
    for node, (parent, rows) in enumerate(zip(parents, list_subtree_rows(tree), strict=True)):
        depths[node] = depths[parent] + 1
        assert depths[node] <= max_depth
        assert len(rows) >= MIN_PHOTOS
        assert child_counts[node] <= MAX_BRANCHES
        assert child_counts[node] != 1 or node in tree.node_indices
        assert 0 < len(names[node]) <= 48


@pytest.mark.parametrize("name", TIMELINES)
def test_event_tree_higher_vigilance_adds_nodes_within_limits(name):
    trees = [build_tree(TIMELINES[name], vigilance) for vigilance in VIGILANCES]
    for tree in trees:
        assert_tree_limits(TIMELINES[name], tree)
        assert np.mean(tree.node_indices < 0) <= 0.05
    assert all(len(finer.parents) >= 0.85 * len(broader.parents) for broader, finer in pairwise(trees))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    bursts=st.lists(
        st.tuples(
            st.sampled_from([1, 600, 5 * HOUR, DAY, 9 * DAY, 40 * DAY, 900 * DAY]),
            st.sampled_from([0, 100, 1500, 7 * HOUR, DAY]),
            st.integers(1, 45),
            st.sampled_from([HOME, TOKYO, (np.nan, np.nan)]),
        ),
        min_size=1,
        max_size=45,
    ),
    vigilance=st.floats(0, 1),
    max_depth=st.integers(1, MAX_DEPTH),
    max_top_nodes=st.integers(1, MAX_BRANCHES),
)
def test_event_tree_random_bursts_respects_limits(bursts, vigilance, max_depth, max_top_nodes):
    parts, elapsed_seconds = [], 0
    for gap_seconds, step_seconds, photo_count, position in bursts:
        parts.append(
            build_timeline(
                "1999-12-31T21:00", elapsed_seconds + gap_seconds + step_seconds * np.arange(photo_count), position
            )
        )
        elapsed_seconds += gap_seconds + step_seconds * (photo_count - 1)
    timeline = concatenate_timelines(*parts)
    assert_tree_limits(timeline, build_tree(timeline, vigilance, max_depth, max_top_nodes), max_depth, max_top_nodes)


def test_event_tree_separate_days_gives_events_in_time_order():
    tree = build_tree(
        concatenate_timelines(
            build_burst("2019-09-01T10:00"), build_burst("2019-07-14T10:00"), build_burst("2019-07-20T10:00")
        )
    )
    assert tree.node_indices.tolist() == [2] * 10 + [0] * 10 + [1] * 10


def test_event_tree_trip_among_sparse_photos_is_one_event_split_by_day():
    holiday = generate_daily_photos("2019-07-26", 10, 600, FLORENCE)
    tree = build_tree(
        concatenate_timelines(
            holiday,
            generate_daily_photos("2019-01-01", 206, 300, HOME),
            generate_daily_photos("2019-08-05", 140, 200, HOME),
        )
    )
    node = list_subtree_rows(tree).index(set(range(600)))
    assert np.count_nonzero(tree.parents == node) == 10


def test_event_tree_distant_positions_end_event():
    first = build_burst("2019-07-14T08:00", position=HOME)
    assert len(build_tree(concatenate_timelines(first, build_burst("2019-07-14T16:00", position=HOME))).parents) == 1
    assert (
        len(build_tree(concatenate_timelines(first, build_burst("2019-07-14T16:00", position=FLORENCE))).parents) == 2
    )


def test_event_tree_large_day_is_split_at_breaks():
    wedding = concatenate_timelines(
        *(build_burst(f"2019-06-01T{hour}:00", 300, duration_hours=2.5) for hour in (10, 13, 16))
    )
    assert [len(rows) for rows in list_subtree_rows(build_tree(wedding))] == [900, 300, 300, 300]


def test_event_tree_one_photo_per_day_gives_only_years_and_months():
    assert len(build_tree(TIMELINES["a photo a day"]).parents) == 10 + 120


def test_event_tree_undated_or_unselected_rows_get_no_node():
    timeline = build_burst("2019-07-14", 8)
    timeline.taken[:2] = np.datetime64("NaT", "s")
    tree = events.build_event_tree(*timeline, np.arange(6, dtype=np.int32), 0.5)
    assert tree.node_indices.tolist() == [-1, -1, 0, 0, 0, 0, -1, -1]


@pytest.mark.parametrize(("photo_count", "max_top_nodes"), [(0, 30), (2, 30), (10, 0)])
def test_event_tree_too_few_photos_or_no_top_nodes_is_empty(photo_count, max_top_nodes):
    tree = build_tree(build_burst("2019-07-14", photo_count), max_top_nodes=max_top_nodes)
    assert tree.parents.tolist() == []
    assert tree.node_indices.tolist() == [-1] * photo_count
