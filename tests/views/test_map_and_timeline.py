from itertools import combinations

import numpy as np
import pytest

from organizer.geo.coordinates import to_mercator
from organizer.model.photos import Photo, PhotoSet, PhotoTable
from organizer.views.map_scene import MIN_MARKER_DISTANCE, build_map_scene
from organizer.views.map_viewport import MAX_ZOOM, MIN_ZOOM, MapViewport
from organizer.views.timeline import list_date_headings
from tests.travel_library import APIA, KYOTO, ROME, SUVA

VIEWPORT = MapViewport(0.5, 0.5, 10, 800, 400)


def create_photos(positions):
    table = PhotoTable.from_photos(Photo(f"{row:05}", row, position=tuple(p)) for row, p in enumerate(positions))
    return PhotoSet(table, np.arange(len(table), dtype=np.int32))


def test_fit_points_across_date_line_takes_shorter_way():
    viewport = VIEWPORT.fit_points(to_mercator(np.array([SUVA, APIA])), MAX_ZOOM)
    assert viewport.zoom > 13
    positions = np.float32([SUVA, APIA, ROME, (-16, 0), (np.nan, np.nan)])
    assert viewport.match_positions(positions).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("step", [-20, -1.5, 0.5, 20])
def test_zoom_by_keeps_anchor_and_limits(step):
    viewport, point = VIEWPORT._replace(x=0.87, y=0.4, zoom=14), to_mercator(np.array([KYOTO]))
    pixels = viewport.to_pixels(point)
    zoomed = viewport.zoom_by(step, *(pixels[0] - viewport.size / 2))
    assert zoomed.zoom == np.clip(14 + step, MIN_ZOOM, MAX_ZOOM)
    assert zoomed.to_pixels(point) == pytest.approx(pixels)


def test_build_map_scene_counts_each_photo_in_one_separate_marker():
    rng = np.random.default_rng(0)
    for spread in (0.001, 1, 40):
        positions = (rng.normal((-17, 180), spread, (500, 2)) + 180) % 360 - 180
        scene = build_map_scene(create_photos(positions.clip((-60, -180), (60, 180))), VIEWPORT, should_fit=True)
        assert sum(len(marker.points) for marker in scene.markers) == 500
        pixels = scene.viewport.to_pixels(np.array([marker.center for marker in scene.markers]))
        assert all(np.abs(first - second).max() >= MIN_MARKER_DISTANCE for first, second in combinations(pixels, 2))


def test_build_map_scene_names_towns_when_near_and_countries_when_far():
    scene = build_map_scene(create_photos([KYOTO]), VIEWPORT, should_fit=True)
    assert "Kyoto" in [name.text for name in scene.names]
    scene = build_map_scene(create_photos([KYOTO]), scene.viewport._replace(zoom=11), should_fit=False)
    assert "Japan" in [name.text for name in scene.names]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2019-07-14"] * 20 + ["2019-07-15"], [("Sunday 14 July 2019", 20), ("Monday 15 July 2019", 1)]),
        (["1969", "1969-07", "1969-07-20", "1969-07-21", None], [("1969", 1), ("July 1969", 3), ("No date", 1)]),
        ([], []),
    ],
)
def test_list_date_headings_uses_days_unless_sparse(dates, expected):
    table = PhotoTable.from_photos(Photo(f"{row:02}", row, taken=date) for row, date in enumerate(dates))
    assert [(heading.title, heading.size) for heading in list_date_headings(table.date_ranges)] == expected
