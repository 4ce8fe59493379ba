"""Flickr's account export, and saved API responses."""

import re
from collections.abc import Iterator
from typing import Any

from organizer.sources import date_parsers, value_parsers, visibility
from organizer.sources.file_index import FileIndex, get_file_name, strip_extension
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.value_parsers import get_nested

_EXPORT_FILE_NAME = re.compile(r"photo_(\d+)\.json", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![^\W_])\d+(?![^\W_])")
_IDENTIFYING_FIELDS = ("date_taken", "photopage", "datetaken", "farm", "secret")
_DATE_LENGTH_BY_GRANULARITY = {"4": len("2019-07"), "6": len("2019"), "8": len("2019")}  # 8 means "circa".
_AUTOMATIC_ALBUM = "Auto Upload"


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    """Link each `photo_ID.json` to the image, in any directory, whose name contains the ID."""
    paths_by_id = {
        match[1]: path
        for path in file_index.get_unpaired_files(".json")
        if (match := _EXPORT_FILE_NAME.fullmatch(get_file_name(path)))
    }
    for photo in file_index.photos if paths_by_id else ():
        if photo_ids := [
            number for number in _NUMBER.findall(strip_extension(get_file_name(photo))) if number in paths_by_id
        ]:
            yield photo, paths_by_id[photo_ids[-1]]


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    photo = get_nested(sidecar.json, "photo") or sidecar.json
    if not isinstance(photo, dict) or not _is_from_flickr(sidecar.path, photo):
        return None
    albums = tuple(
        album for album in value_parsers.extract_names(photo.get("albums"), "title") if album != _AUTOMATIC_ALBUM
    )
    is_date_unknown = value_parsers.parse_number(
        get_nested(photo, "dates", "takenunknown") or photo.get("datetakenunknown")
    )
    taken = photo.get("date_taken") or photo.get("datetaken") or get_nested(photo, "dates", "taken")
    granularity = get_nested(photo, "dates", "takengranularity") or photo.get("datetakengranularity")
    taken = (value_parsers.parse_text(taken) or "")[: _DATE_LENGTH_BY_GRANULARITY.get(str(granularity))]
    permissions = photo.get("visibility")  # An object in API responses.
    return Metadata(
        SourceKind.FLICKR,
        keywords=_parse_tags(photo.get("tags")) or albums,
        title=_get_content(photo.get("name") or photo.get("title")),
        description=value_parsers.strip_markup(_get_content(photo.get("description"))),
        taken=None if is_date_unknown else date_parsers.parse_date(taken),
        position=_parse_position(photo),
        hidden_reason=visibility.read_hidden_reason(photo | permissions if isinstance(permissions, dict) else photo),
    )


def _is_from_flickr(path: str, photo: dict[str, Any]) -> bool:
    if "category" in photo:
        return bool(photo["category"] == "flickr")  # As gallery-dl saves it.
    has_export_name = bool(_EXPORT_FILE_NAME.fullmatch(get_file_name(path))) and "id" in photo
    return (
        has_export_name
        or isinstance(get_nested(photo, "tags", "tag"), list)
        or ("id" in photo and any(map(photo.get, _IDENTIFYING_FIELDS)))
    )


def _get_content(value: object) -> str | None:
    return value_parsers.parse_text(get_nested(value, "_content") if isinstance(value, dict) else value)


def _parse_tags(tags: object) -> tuple[str, ...]:
    if isinstance(tags, str):
        return tuple(tags.split())
    return value_parsers.extract_names(get_nested(tags, "tag") or tags, "raw", "tag", "_content")


def _parse_position(photo: dict[str, Any]) -> tuple[float, float] | None:
    export_location = get_nested(photo, "geo", 0) or photo.get("geo")
    location = export_location or photo.get("location") or photo
    latitude, longitude = (
        value_parsers.parse_number(get_nested(location, key)) or 0.0 for key in ("latitude", "longitude")
    )
    scale = 1e-6 if export_location and max(abs(latitude), abs(longitude)) > 180 else 1  # Exports use microdegrees.
    return value_parsers.validate_position(latitude * scale, longitude * scale)


FORMAT = Format((".json",), _read_sidecar, _find_links)
