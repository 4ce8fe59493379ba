"""Conversion of the dates that videos and services store in UTC to the local time of the capture.

It runs after the files are read, because the evidence may be in other photos, which can be added or removed later.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from organizer.model.dates import FILE_NAME_SOURCE, ZoneSource
from organizer.model.photos import Photo
from organizer.sources import date_parsers
from organizer.sources.file_index import get_directory_prefix
from organizer.sources.path_dates import parse_file_name_date
from organizer.storage.photo_catalog import PhotoCatalog

_FILE_NAME_TOLERANCE_SECONDS = 120
_MAX_NEIGHBOR_SECONDS = 24 * 60 * 60
_OFFSET_STEPS_MINUTES = (60, 15)
_FILE_NUMBER = re.compile(r"(?<!\d)(\d{3,5})\.\w+$")


def convert_utc_dates(catalog: PhotoCatalog, paths: Set[str], removed: Set[str]) -> None:
    """Convert the UTC dates of the items at `paths`, by position, file name or neighbors that are not `removed`."""
    if not (photos := catalog.list_provisional_dates(paths)):
        return
    converted = []
    for photo, zone in zip(photos, _find_zones(photos), strict=True):
        if zone:
            converted.append(_apply_offset(photo, _get_zone_offset(zone, photo), "position"))
        elif (offset := _infer_from_file_name(photo)) is not None:
            converted.append(_apply_offset(photo, offset, "file name"))
    catalog.update_photos(converted)  # They are neighbors of the others.
    converted_paths = {photo.path for photo in converted}
    if photos := [photo for photo in photos if photo.path not in converted_paths]:
        offsets = _infer_from_file_numbers(catalog, photos, paths) | _infer_from_nearest(catalog, photos, removed)
        updated = (_apply_offset(photo, offsets.get(photo.path), "neighbors") for photo in photos)
        catalog.update_photos([new for old, new in zip(photos, updated, strict=True) if new != old])


def _infer_from_file_name(photo: Photo) -> int | None:
    """Compare with the local time in the name. It is the start of a video, whose header may state the end."""
    name_date = parse_file_name_date(photo.path) or ""
    if "T" not in name_date or name_date.endswith("Z") or (photo.date and photo.date.source == FILE_NAME_SOURCE):
        return None
    difference = datetime.fromisoformat(name_date) - _get_utc_time(photo)
    for seconds in (photo.duration_seconds or 0, 0):
        offset = date_parsers.infer_utc_offset(difference + timedelta(seconds=seconds), _FILE_NAME_TOLERANCE_SECONDS)
        if offset is not None:
            return offset
    return None


def _infer_from_nearest(catalog: PhotoCatalog, photos: Sequence[Photo], removed: Set[str]) -> dict[str, int]:
    """Map paths of `photos` to the offset of the photo nearest in time that has an offset or a position."""
    times = [_get_utc_time(photo).replace(tzinfo=UTC).timestamp() for photo in photos]
    references = catalog.list_zone_references(min(times) - _MAX_NEIGHBOR_SECONDS, max(times) + _MAX_NEIGHBOR_SECONDS)
    references = [reference for reference in references if reference[1] not in removed]
    nearest_paths = {}
    for photo, seconds in zip(photos, times, strict=True):
        index = bisect_left(references, (seconds, ""))
        distances = [(abs(other - seconds), path) for other, path in references[max(0, index - 1) : index + 1]]
        if distances and min(distances)[0] <= _MAX_NEIGHBOR_SECONDS:
            nearest_paths[photo.path] = min(distances)[1]
    neighbors = _read_photos(catalog, nearest_paths.values())
    without_offset = [other for other in neighbors.values() if other.date and other.date.utc_offset_minutes is None]
    zones = dict(zip((other.path for other in without_offset), _find_zones(without_offset), strict=True))
    offsets = {}
    for photo in photos:
        if (neighbor := neighbors.get(nearest_paths.get(photo.path, ""))) and neighbor.date:
            zone = zones.get(neighbor.path)
            if (offset := _get_zone_offset(zone, photo) if zone else neighbor.date.utc_offset_minutes) is not None:
                offsets[photo.path] = offset
    return offsets


def _infer_from_file_numbers(catalog: PhotoCatalog, photos: Sequence[Photo], paths: Set[str]) -> dict[str, int]:
    """Map paths of `photos` to the only offset that puts them between the previous and the next numbered file."""

    def get_sort_key(path: str) -> tuple[str, int] | None:
        return (match := _FILE_NUMBER.search(path)) and (get_directory_prefix(path), int(match[1]))

    keys = {photo.path: key for photo in photos if (key := get_sort_key(photo.path))}
    prefixes = {prefix for prefix, _ in keys.values()}
    siblings = (path for path in paths if path not in keys and get_directory_prefix(path) in prefixes) if keys else ()
    numbered = sorted((key, path) for path in siblings if (key := get_sort_key(path)))
    adjacent_paths = {}
    for path, key in keys.items():
        index = bisect_left(numbered, (key, ""))
        adjacent_paths[path] = [other for (prefix, _), other in numbered[index - 1 : index + 1] if prefix == key[0]]
    neighbors = _read_photos(catalog, (other for pair in adjacent_paths.values() for other in pair))
    offsets = {}
    for photo in photos:
        dates = (neighbors[other].date for other in adjacent_paths.get(photo.path, ()) if other in neighbors)
        times = [datetime.fromisoformat(date.text) for date in dates if date and date.has_time and not date.zone_source]
        if len(times) == 2 and (offset := _find_unique_offset(_get_utc_time(photo), *times)) is not None:
            offsets[photo.path] = offset
    return offsets


def _find_unique_offset(utc_time: datetime, earliest: datetime, latest: datetime) -> int | None:
    max_minutes = date_parsers.MAX_UTC_OFFSET // timedelta(minutes=1)
    low, high = ((time - utc_time) / timedelta(minutes=1) for time in (earliest, latest))
    for step in _OFFSET_STEPS_MINUTES:
        if offsets := [minutes for minutes in range(-max_minutes, max_minutes + 1, step) if low <= minutes <= high]:
            return offsets[0] if len(offsets) == 1 else None
    return None


def _read_photos(catalog: PhotoCatalog, paths: Iterable[str]) -> Mapping[str, Photo]:
    return {entry.path: entry.photo for entry in catalog.get_entries(set(paths)) if entry and entry.photo}


def _find_zones(photos: Sequence[Photo]) -> list[str | None]:
    """Return the IANA time zone at the position of each of `photos`, or None."""
    if not (positions := [photo.position for photo in photos if photo.position]):
        return [None] * len(photos)
    from organizer.geo.time_zones import find_time_zones  # It imports NumPy, which most scans do not need.

    zones = iter(find_time_zones(positions))
    return [photo.position and next(zones) for photo in photos]


def _get_zone_offset(zone: str, photo: Photo) -> int:
    offset = _get_utc_time(photo).replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).utcoffset()
    return (offset or timedelta()) // timedelta(minutes=1)


def _get_utc_time(photo: Photo) -> datetime:
    assert photo.date
    return datetime.fromisoformat(photo.date.text) - timedelta(minutes=photo.date.utc_offset_minutes or 0)


def _apply_offset(photo: Photo, offset_minutes: int | None, zone_source: ZoneSource) -> Photo:
    """Return `photo` in the local time of `offset_minutes`, or in UTC if that is None."""
    assert photo.date
    text = date_parsers.shift_time(photo.date.text, (offset_minutes or 0) - (photo.date.utc_offset_minutes or 0))
    zone_source = "unknown" if offset_minutes is None else zone_source
    date = photo.date._replace(text=text, utc_offset_minutes=offset_minutes, zone_source=zone_source)
    return photo._replace(date=date, taken=date.start)
