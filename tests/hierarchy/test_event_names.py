import numpy as np
import pytest

from organizer.cluster import events
from organizer.hierarchy.event_names import name_events
from tests.cluster.timelines import (
    DAY,
    TIMELINES,
    build_burst,
    build_timeline,
    concatenate_timelines,
    generate_daily_photos,
)


def build_event_names(timeline, location_names=(), location_indices=None, vigilance=0.5):
    photo_count = len(timeline.taken)
    cluster_tree = events.build_event_tree(*timeline, np.arange(photo_count, dtype=np.int32), vigilance)
    return name_events(
        cluster_tree,
        timeline.taken,
        location_names,
        np.full(photo_count, -1) if location_indices is None else np.int32(location_indices),
    )


@pytest.mark.parametrize(
    ("start", "day_count", "expected_name"),
    [
        ("2019-07-14", 1, "14 July 2019"),
        ("2019-07-12", 4, "12–15 July 2019"),
        ("2019-07-30", 4, "30 July – 2 August 2019"),
        ("2019-12-30", 4, "30 December 2019 – 2 January 2020"),
        ("1931-02-01", 1, "1 February 1931"),
    ],
)
def test_name_events_formats_date_range(start, day_count, expected_name):
    assert build_event_names(generate_daily_photos(start, day_count, 24)) == [expected_name]


@pytest.mark.parametrize(
    ("location_indices", "expected_suffix"),
    [
        ([0] * 10, ", Florence"),
        ([0] * 4 + [1] * 6, ", Siena and Florence"),
        ([0] * 9 + [1], ", Florence"),
        ([-1] * 9 + [1], ", Siena"),
        ([0] * 6 + [2] * 4, ", Florence"),
        ([-1] * 10, ""),
    ],
)
def test_name_events_appends_frequent_locations_within_length_limit(location_indices, expected_suffix):
    location_names = ["Florence", "Siena", "Castiglione della Pescaia"]
    assert build_event_names(build_burst("2019-07-14T10:00"), location_names, location_indices) == [
        f"14 July 2019{expected_suffix}"
    ]


def test_name_events_same_day_appends_start_time():
    day = concatenate_timelines(build_burst("2019-07-14T09:05"), build_burst("2019-07-14T18:30"))
    assert build_event_names(day, vigilance=1) == ["14 July 2019, 09:05", "14 July 2019, 18:30"]


def test_name_events_period_uses_month_year_or_year_range():
    assert build_event_names(TIMELINES["a photo a day"])[:3] == ["2010", "January 2010", "February 2010"]
    assert build_event_names(TIMELINES["scanned decades"])[0] == "1925–1929"


def test_name_events_spanning_new_year_belongs_to_start_year():
    names = build_event_names(
        concatenate_timelines(
            generate_daily_photos("2017-01-01", 1080, 1080), generate_daily_photos("2019-12-29", 6, 600)
        )
    )
    assert {"2019", "December 2019", "29 December 2019 – 3 January 2020", "2 January 2020"} <= set(names)


def test_name_events_midnight_timestamps_keep_their_date():
    assert build_event_names(build_timeline("1975-06-01", [0, 0, 0, DAY, DAY, DAY])) == ["1–2 June 1975"]


def test_name_events_empty_tree_returns_no_names():
    assert build_event_names(build_burst("2019-07-14", 2)) == []
