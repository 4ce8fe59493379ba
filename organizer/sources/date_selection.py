"""Selection of a photo's date from its sources, in the order of precedence that docs/importing.md states."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from organizer.model.dates import DIRECTORY_NAME_SOURCE, FILE_NAME_SOURCE, PhotoDate
from organizer.sources import date_parsers, path_dates
from organizer.sources.file_index import get_directory_prefix
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.value_parsers import coalesce

_OFFSET_TOLERANCE_SECONDS = 60  # iCloud omits the seconds.


def select_date(path: str, sources: Sequence[Metadata]) -> PhotoDate | None:
    """Return the date of the photo at `path`. `sources` are in descending priority."""
    candidates = _iterate_recorded_dates(sources)
    if selected := next(candidates, None):
        return _refine_date(selected, candidates)
    if text := path_dates.parse_file_name_date(path):
        return _create_date(text, FILE_NAME_SOURCE)
    for source in sources:
        if source.upload_time:
            return _create_date(source.upload_time, f"{source.source} (upload)")
    text = path_dates.parse_directory_date(get_directory_prefix(path))
    return _create_date(text, DIRECTORY_NAME_SOURCE) if text else None


def _iterate_recorded_dates(sources: Sequence[Metadata]) -> Iterator[PhotoDate]:
    yield from (_create_date(source.taken, _get_name(source)) for source in sources if source.taken)
    # A sidecar's xmp:CreateDate is often that of the sidecar itself, so the file's own comes first.
    for source in sorted(sources, key=lambda source: source.source == SourceKind.XMP_SIDECAR):
        if source.digitized:
            yield _create_date(source.digitized, f"{_get_name(source)} (digitized)")
    yield from (_create_date(source.container_time, source.source) for source in sources if source.container_time)


def _refine_date(selected: PhotoDate, candidates: Iterator[PhotoDate]) -> PhotoDate:
    """Complete `selected` from each later candidate that agrees with it, with precision, offset or local time."""
    for candidate in candidates:
        if not selected.has_time:
            if candidate.text.startswith(selected.text) and candidate.text != selected.text:
                selected = candidate
        elif not candidate.has_time or candidate.zone_source:
            continue
        elif not selected.zone_source:
            if candidate.start == selected.start:  # Copies often lose the sub-seconds or the offset.
                offset = coalesce((selected.utc_offset_minutes, candidate.utc_offset_minutes))
                selected = selected._replace(
                    text=max(selected.text, candidate.text, key=len), utc_offset_minutes=offset
                )
        else:
            difference = datetime.fromisoformat(candidate.text) - datetime.fromisoformat(selected.text)
            if abs(difference) <= date_parsers.MAX_UTC_OFFSET:  # A larger difference is a correction by the user.
                if candidate.utc_offset_minutes is not None:
                    return candidate
                offset = date_parsers.infer_utc_offset(difference, _OFFSET_TOLERANCE_SECONDS)
                return candidate._replace(utc_offset_minutes=offset)
    return selected


def _create_date(text: str, source_name: str) -> PhotoDate:
    text, zone = date_parsers.split_zone(text)
    return PhotoDate(text, str(source_name), date_parsers.parse_utc_offset(zone), "unknown" if zone == "Z" else None)


def _get_name(source: Metadata) -> str:
    return "EXIF" if source.source == SourceKind.EXIF else source.source
