"""Merging of a photo's metadata sources. Tags are united; other fields take the first value that is not None."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from organizer.model.dates import DIRECTORY_NAME_SOURCE
from organizer.model.photos import Exposure, Person, Photo
from organizer.sources import value_parsers
from organizer.sources.date_selection import select_date
from organizer.sources.extensions import RAW_EXTENSIONS
from organizer.sources.file_index import get_extension, get_file_name, strip_extension
from organizer.sources.limits import MAX_TEXT_LENGTH
from organizer.sources.media_file import MediaFile
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.orientation import TRANSPOSED_ORIENTATIONS, find_relative_orientation, orient_rectangle
from organizer.sources.placeholder_text import drop_placeholder
from organizer.sources.screenshots import is_screenshot

_NON_PRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")


def merge_metadata(
    path: str, file: MediaFile, sources: list[Metadata], *, companions: tuple[str, ...], sidecars: tuple[str, ...]
) -> Photo:
    """Build the Photo at `path` from `sources`, which are in descending priority. A reject in any source applies."""
    origins: dict[str, tuple[str, ...]] = {}
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    for source in sources:
        source_keywords = () if _duplicates_caption(source, sources) else _normalize_tags(source.keywords)
        source_paths = source.hierarchical and _normalize_keyword_paths(source.hierarchical)
        if source_tags := source_keywords + tuple(keyword_path.rpartition("|")[2] for keyword_path in source_paths):
            origins[str(source.source)] = _deduplicate_tags(origins.get(source.source, ()) + source_tags)
        keywords += source_keywords
        paths += source_paths
    merged = _coalesce_fields(sources)
    # Programs copy the EXIF value into a sidecar, even where the container overrides it.
    is_reoriented = merged.orientation not in (None, file.exif_orientation or 1) and not file.is_video
    orientation = (merged.orientation if is_reoriented else None) or file.orientation
    added_orientation = find_relative_orientation(file.orientation, orientation) if is_reoriented else 1
    if people := _select_people(sources, orientation):
        origins[str(SourceKind.PEOPLE)] = names = tuple(person.name for person in people)
        keywords += names
    date = select_date(path, sources)
    # `taken` cannot express a period, so a directory's year or month is only in `date`.
    is_directory_period = date and date.source == DIRECTORY_NAME_SOURCE and date.precision != "day"
    return Photo(
        path=path,
        fingerprint=file.fingerprint,
        keywords=_deduplicate_tags(keywords),
        hierarchical=_deduplicate_tags(paths),
        title=_select_text([source.title for source in sources], path),
        description=_select_text([source.description for source in sources], path),
        taken=date.start if date and not is_directory_period else None,
        stars=_select_rating(sources) if merged.stars is not None else 0,
        flag="reject" if any(source.flag == "reject" for source in sources) else merged.flag,
        colour_label=_normalize_line(merged.colour_label),
        camera=_normalize_line(merged.camera),
        position=merged.position,
        size=file.size and file.size[::-1] if added_orientation in TRANSPOSED_ORIENTATIONS else file.size,
        is_video=file.is_video,
        companions=companions,
        sidecars=sidecars,
        origins=tuple(origins.items()),
        placed_under=next((_normalize_tags(source.placed_under) for source in sources if source.placed_under), ()),
        adopted_under=next((_normalize_tags(source.adopted_under) for source in sources if source.adopted_under), ()),
        exported_edits=merged.exported_edits or (),
        hidden_reason=merged.hidden_reason,
        date=date,
        people=people,
        location=merged.location and value_parsers.create_location(*map(_normalize_line, merged.location)),
        exposure=_select_exposure(sources),
        lens=_normalize_line(merged.lens),
        duration_seconds=round(file.duration_seconds, 3) or None,
        orientation=added_orientation,
        hashtags=_select_hashtags(keywords, sources),
        albums=_deduplicate_tags(_normalize_tags(source.album for source in sources if source.album)),
        is_raw=not RAW_EXTENSIONS.isdisjoint(map(get_extension, (path, *companions))),
        is_screenshot=not file.is_video and is_screenshot(path, file.size, merged),
    )


def _coalesce_fields(sources: list[Metadata]) -> Metadata:
    if len(sources) > 1:
        return Metadata._make(map(value_parsers.coalesce, zip(*sources, strict=True)))
    return sources[0] if sources else Metadata("")


def _deduplicate_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tags))


def _normalize_text(text: str) -> str:
    return normalize("NFC", text if text.isprintable() else _NON_PRINTABLE.sub("", text)).strip()


def _normalize_line(text: str | None) -> str | None:
    return (_normalize_text(" ".join(text[:MAX_TEXT_LENGTH].split())) or None) if text else None


_normalize_tag = lru_cache(maxsize=1 << 14)(_normalize_line)


def _normalize_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(_normalize_tag, tags)))


def _normalize_keyword_paths(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, ("|".join(_normalize_tags(path.split("|"))) for path in paths)))


def _duplicates_caption(source: Metadata, sources: list[Metadata]) -> bool:
    """Return whether the inferred keywords of `source` are a short caption that another source has as description."""
    return source.may_be_caption and any(
        other.description and not other.keywords and value_parsers.split_list(other.description) == source.keywords
        for other in sources
    )


def _select_text(candidates: list[str | None], path: str) -> str | None:
    for candidate in filter(None, candidates):
        text = drop_placeholder(_normalize_text(candidate[:MAX_TEXT_LENGTH].replace("\r\n", "\n").replace("\r", "\n")))
        name = normalize("NFC", get_file_name(path))
        # Exports often name a file after its title, so a title that consists of words is kept.
        if text and text != name and not (text == strip_extension(name) and " " not in text and not text.isalpha()):
            return text
    return None


def _select_hashtags(keywords: tuple[str, ...], sources: list[Metadata]) -> tuple[str, ...]:
    """Return the `keywords` that are hashtags in a description, also one that another source overrides."""
    hashtags = [tag for s in sources if s.description for tag in value_parsers.find_hashtags(s.description)]
    keys = set(map(str.casefold, _normalize_tags(hashtags)))
    return _deduplicate_tags(tuple(tag for tag in keywords if tag.casefold().lstrip("#") in keys)) if keys else ()


def _select_people(sources: list[Metadata], orientation: int) -> tuple[Person, ...]:
    """Return each named person once, with the first rectangle that any source gives, mapped by `orientation`."""
    rectangles: dict[str, tuple[float, ...] | None] = {}
    for person in (person for source in sources for person in source.people):
        if (name := _normalize_line(person.name)) and name.strip("_").lower() != "unknown" and not rectangles.get(name):
            rectangles[name] = person.rectangle and orient_rectangle(person.rectangle, orientation)
    return tuple(map(Person._make, rectangles.items()))


def _select_exposure(sources: list[Metadata]) -> Exposure | None:
    exposures = [source.exposure for source in sources if source.exposure]
    return Exposure._make(map(value_parsers.coalesce, zip(*exposures, strict=True))) if exposures else None


def _select_rating(sources: list[Metadata]) -> int:
    """Return the maximum rating of the first source kind that has one; users rate only one file of a RAW+JPEG pair."""
    rated_sources = [source for source in sources if source.stars is not None]
    return max(source.stars or 0 for source in rated_sources if source.source == rated_sources[0].source)
