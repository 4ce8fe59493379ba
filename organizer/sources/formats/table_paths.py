"""Matching of table rows to photos, including tables created in another directory or on another computer."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from organizer.sources.file_index import FileIndex, get_directory_prefix, get_file_name, strip_extension
from organizer.sources.text import normalize_name

_MAX_PATH_LENGTH = 4096
_MAX_LEVELS = 32


class RowMatches(NamedTuple):
    photos: list[list[str]]  # By row.
    candidates: list[list[str]]  # By row: the photos that an ambiguous row may refer to.
    reasons: list[str]  # Problem messages for the unmatched rows.


def match_photos(file_index: FileIndex, table: str, names: list[str]) -> RowMatches:
    """Match `names`, one per row, to photos. A path relative to `table` is accepted; a suffix match must be unique."""
    prefix = get_directory_prefix(table)
    paths = {name: name.strip().replace("\\", "/")[:_MAX_PATH_LENGTH] for name in names if name}
    matches = {name: file_index.find_photos(posixpath.normpath(prefix + path)) for name, path in paths.items()}
    matched_photos = {photo for photos in matches.values() for photo in photos}
    ambiguous: defaultdict[str, list[str]] = defaultdict(list)
    suffix_matches: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for name in [name for name, photos in matches.items() if not photos]:
        if matched_photos and _is_relative_with_directory(paths[name]):
            continue  # Other relative paths resolve, so this photo no longer exists.
        levels, photos = _match_suffix(file_index, prefix, paths[name])
        if photos and any(strip_extension(photo) != strip_extension(photos[0]) for photo in photos):
            ambiguous[name] = photos
            continue
        for photo in photos:
            if photo not in matched_photos:
                suffix_matches[photo].append((levels, name))
    for photo, candidates in suffix_matches.items():
        max_levels = max(candidates)[0]
        best_names = [name for levels, name in candidates if levels == max_levels]
        if len(best_names) == 1:
            matches[best_names[0]] = [*matches[best_names[0]], photo]
        else:
            for name in best_names:
                ambiguous[name].append(photo)
    missing = sorted({name for name, photos in matches.items() if not photos}.difference(ambiguous))
    reasons = [
        _format_reason(list(ambiguous), "are ambiguous without their path from the table's directory"),
        _format_reason(missing, "match no photo in the library"),
    ]
    return RowMatches(
        [matches.get(name, []) for name in names],
        [ambiguous.get(name, []) for name in names],
        list(filter(None, reasons)),
    )


def _match_suffix(file_index: FileIndex, prefix: str, path: str) -> tuple[int, list[str]]:
    """Return the level count and the photos of the longest matching suffix of `path`; 0 for a match by name only."""
    levels = path.split("/")[-_MAX_LEVELS:]
    for start in range(len(levels)):
        suffix = "/".join(levels[start:])
        if photos := file_index.find_photos(prefix + suffix) or (
            len(levels) - start > 1 and file_index.find_photos(suffix)
        ):
            return len(levels) - start, photos
    return 0, file_index.get_subtree_index(prefix).get(normalize_name(get_file_name(path)), [])


def _is_relative_with_directory(path: str) -> bool:
    return "/" in path.removeprefix("./") and not path.startswith("/") and ":" not in path


def _format_reason(names: list[str], predicate: str) -> str | None:
    return f'Rows that {predicate}: {len(names):,}, such as "{names[0][:200]}".' if names else None
