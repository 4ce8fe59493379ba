"""A generator of personal libraries, in which each class spans several directories, dates and locations."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

_DAYLIGHT = timedelta(hours=10)
_MORNING = timedelta(hours=9)
_POSITION_NOISE_DEGREES = 0.01


class Event(NamedTuple):
    directory: str
    start_date: str  # ISO 8601.
    day_count: int
    position: tuple[float, float] | None  # None for a camera without GPS.
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """One user's habits. Path templates take `number`, `time` and, within an event, `day` (from 1)."""

    events: tuple[Event, ...]
    event_path: str  # Relative to the event's directory.
    phone: Event  # Its directory is a path template, as is the messenger's.
    messenger: Event  # These photos have no EXIF data.
    event_fractions: tuple[float, ...]  # Of each class, in that many different events.
    messenger_fraction: float  # Of each class. The remainder is on the phone.
    keyword_probability: float  # That a photo has the keywords of its event.
    class_keyword_probability: float  # That such a photo also has its class as a keyword.


DEVELOPMENT_LAYOUT = Layout(
    events=(
        Event("2016/2016-03 Edinburgh", "2016-03-24", 4, (55.95, -3.19), ("Vacation", "Scotland")),
        Event("2016/2016-12 Christmas at home", "2016-12-24", 3, (53.48, -2.24), ("Family",)),
        Event("2017/2017-08 Croatia", "2017-08-05", 6, (43.51, 16.44)),
        Event("2018/2018-05 Tom and Priya visit", "2018-05-11", 3, (53.48, -2.24)),
        Event("2019/2019-04 Easter break", "2019-04-18", 4, (52.37, 4.90), ("Family", "Spring")),
        Event("2019/2019-11 Canada", "2019-11-02", 5, (43.65, -79.38), ("Vacation", "Canada")),
        Event("2021/2021-07 Week off", "2021-07-19", 4, (50.26, -5.05)),
        Event("2022/2022-02 Seville", "2022-02-14", 3, (37.39, -5.99)),
        Event("2022/2022-10 Reunion", "2022-10-07", 3, (53.35, -6.26), ("Friends",)),
        Event("Backup drive/Unfiled", "2015-06-13", 4, (48.21, 16.37)),
    ),
    event_path="IMG_{number:04}.JPG",
    phone=Event("Phone backup/Camera Uploads/IMG_{number:04}.JPG", "2023-01-09", 600, (53.48, -2.24)),
    messenger=Event("WhatsApp/Media/IMG-{time:%Y%m%d}-WA{number:04}.jpg", "2023-06-01", 365, None),
    event_fractions=(0.35, 0.2),
    messenger_fraction=0.12,
    keyword_probability=0.85,
    class_keyword_probability=0.3,
)


def arrange_items(items, layout, seed):
    """Return `items` by path, with the dates, positions and keywords of `layout` instead of their own tags."""
    rng = random.Random(seed)
    items_by_path = {}
    for event, members in _partition_items(items, layout, rng).items():
        is_storage = event in (layout.phone, layout.messenger)
        if is_storage:
            rng.shuffle(members)  # In an event, by contrast, the photos of a class are consecutive.
        for index, item in enumerate(members):
            day, fraction = divmod(event.day_count * index / len(members), 1)
            time = datetime.fromisoformat(event.start_date) + timedelta(day) + _MORNING + fraction * _DAYLIGHT
            template = event.directory if is_storage else f"{event.directory}/{layout.event_path}"
            tags = event.keywords if rng.random() < layout.keyword_probability else ()
            if tags and rng.random() < layout.class_keyword_probability:
                tags += (item.class_name,)
            items_by_path[template.format(number=len(items_by_path) + 1, time=time, day=int(day) + 1)] = replace(
                item,
                tags=tags,
                taken=None if event == layout.messenger else time,
                position=event.position and tuple(rng.gauss(x, _POSITION_NOISE_DEGREES) for x in event.position),
                event=None if is_storage else event.directory,
            )
    return items_by_path


def _partition_items(items, layout, rng):
    items_by_class, items_by_event = defaultdict(list), defaultdict(list)
    for item in rng.sample(items, len(items)):
        items_by_class[item.class_name].append(item)
    for members in items_by_class.values():
        events = [*rng.sample(layout.events, len(layout.event_fractions)), layout.messenger]
        start = 0
        for event, fraction in zip(events, (*layout.event_fractions, layout.messenger_fraction), strict=True):
            end = start + round(fraction * len(members))
            items_by_event[event] += members[start:end]
            start = end
        items_by_event[layout.phone] += members[start:]
    return items_by_event
