"""Synthetic timelines with realistic capture times and positions."""

from typing import NamedTuple

import numpy as np

HOME, FLORENCE, TOKYO, NEW_YORK = (52.52, 13.40), (43.77, 11.25), (35.68, 139.76), (40.75, -73.99)
NO_POSITION = (np.nan, np.nan)
HOUR, DAY = 3600, 86400
ONE_DAY = np.timedelta64(1, "D")


class Timeline(NamedTuple):
    taken: np.ndarray
    positions: np.ndarray


def build_timeline(start, offset_seconds, position=NO_POSITION):
    taken = np.datetime64(start, "s") + np.asarray(offset_seconds).astype("timedelta64[s]")
    return Timeline(taken, np.tile(np.float32(position), (len(taken), 1)))


def build_burst(start, photo_count=10, position=NO_POSITION, duration_hours=2):
    return build_timeline(start, np.linspace(0, duration_hours * HOUR, photo_count), position)


def generate_daily_photos(start, day_count, photo_count, position=NO_POSITION, seed=0):
    """Distribute `photo_count` photos evenly over `day_count` days, at random times from 09:00 to 20:00."""
    rng = np.random.default_rng(seed)
    return build_timeline(
        start,
        np.sort(np.arange(photo_count) * day_count // photo_count * DAY + rng.uniform(9, 20, photo_count) * HOUR),
        position,
    )


def concatenate_timelines(*parts):
    return Timeline(*map(np.concatenate, zip(*parts, strict=True)))


def generate_family_timeline(first_year=2015, year_count=8, seed=0):
    """Generate, for each year, 150 days with 1 to 3 photos, ten days with 40, and two ten-day trips with 300."""
    rng = np.random.default_rng(seed)
    parts = []
    for year in range(first_year, first_year + year_count):
        start = np.datetime64(f"{year}-01-01")
        trips = {int(rng.integers(80, 120)): FLORENCE, int(rng.integers(190, 230)): (TOKYO, NEW_YORK)[year % 2]}
        parts += [
            generate_daily_photos(start + day * ONE_DAY, 10, 300, position, seed) for day, position in trips.items()
        ]
        home_days = rng.permutation(
            [day for day in range(365) if not any(-1 <= day - departure <= 10 for departure in trips)]
        )
        parts += [
            build_burst(start + day * ONE_DAY + np.timedelta64(12, "h"), rng.integers(1, 4), HOME)
            for day in home_days[:150]
        ]
        parts += [build_burst(start + day * ONE_DAY + np.timedelta64(14, "h"), 40, HOME) for day in home_days[150:160]]
    return concatenate_timelines(*parts)


def remove_positions(timeline):
    return timeline._replace(positions=np.full_like(timeline.positions, np.nan))


TIMELINES = {
    "family": generate_family_timeline(),
    "family without GPS": remove_positions(generate_family_timeline()),
    "one year": generate_family_timeline(year_count=1),
    "one holiday": generate_daily_photos("2019-07-12", 14, 3000, FLORENCE),
    "one wedding": build_burst("2019-06-01T10:00", 2000, HOME, duration_hours=16),
    "a photo a day": generate_daily_photos("2010-01-01", 3650, 3650),
    "scanned decades": concatenate_timelines(
        *(build_burst(f"{year}-06-01", 1 + year % 7) for year in range(1925, 2020))
    ),
    "wrong clocks": concatenate_timelines(
        generate_family_timeline(year_count=2),
        build_timeline("1970-01-01", np.zeros(500)),
        build_burst("2000-01-01", 40),
        *(build_burst(f"{year:04}-01-01", 4) for year in (1, 1904, 2099, 9999)),
    ),
    "two cameras far apart": concatenate_timelines(
        generate_daily_photos("2021-03-01", 60, 2000, HOME), generate_daily_photos("2021-03-01", 60, 2000, TOKYO, 1)
    ),
}
