"""The seven XMP properties that hold keywords. They can disagree, so a scan reads their union."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from organizer.sources import export_markers, value_parsers
from organizer.sources.formats import rdf
from organizer.sources.formats.xmp_properties import (
    HIERARCHICAL_SUBJECT,
    SUBJECT,
    TAGS_LIST,
    XmpProperty,
    get_record_property,
)
from organizer.sources.limits import check_tags

_BAR_SEPARATED = (
    HIERARCHICAL_SUBJECT.tag,
    "{http://ns.adobe.com/lightroom/1.0/}HierarchicalSubject",
    "{http://ns.iview-multimedia.com/mediapro/1.0/}CatalogSets",
)
_SLASH_SEPARATED = (
    TAGS_LIST.tag,
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP",
)
_ACDSEE_CATEGORIES = "{http://ns.acdsee.com/iptc/1.0/}categories"
_MWG_KEYWORDS = "{http://www.metadataworkinggroup.com/schemas/keywords/}Keywords"
_DARKTABLE_NAMESPACE, _DARKTABLE_PATH_PREFIX = XmpProperty("darktable", "").tag, "darktable|"
_ADDED_KEYWORDS, _ADDED_PATHS, _REPEATED_PATHS = (
    get_record_property(name).tag
    for name in (export_markers.ADDED_KEYWORDS, export_markers.ADDED_PATHS, export_markers.REPEATED_PATHS)
)


class Keywords(NamedTuple):
    """Flat keywords, and hierarchical ones with their levels joined by "|"."""

    flat: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


def read_keywords(properties: rdf.Properties) -> Keywords:
    """Return the keywords in `properties`, except those that an export added."""
    flat = rdf.collect_texts(properties, SUBJECT.tag)
    paths = rdf.collect_texts(properties, *_BAR_SEPARATED)
    for text in rdf.collect_texts(properties, _ACDSEE_CATEGORIES):
        with suppress(rdf.MalformedXmlError):  # A malformed nested document must not invalidate the packet.
            paths += tuple(_iterate_acdsee_paths(rdf.parse_xml(text), "")) if text.startswith("<") else ()
    hierarchies = (rdf.get_fields(structure).get("Hierarchy") for structure in properties.get(_MWG_KEYWORDS, ()))
    paths += tuple(path for hierarchy in hierarchies for path in _iterate_mwg_paths(hierarchy, ""))
    if slash_paths := rdf.collect_texts(properties, *_SLASH_SEPARATED):
        paths += value_parsers.convert_slash_paths(slash_paths, flat + paths)
    if _ADDED_KEYWORDS not in properties and _ADDED_PATHS not in properties:
        return Keywords(flat, paths)
    recorded = Keywords(rdf.collect_texts(properties, _ADDED_KEYWORDS), rdf.collect_texts(properties, _ADDED_PATHS))
    added_flat, added_paths = find_added_keywords(
        recorded,
        Keywords(flat, rdf.collect_texts(properties, HIERARCHICAL_SUBJECT.tag)),
        rdf.collect_texts(properties, _REPEATED_PATHS),
    )
    return Keywords(
        tuple(keyword for keyword in flat if keyword not in added_flat),
        tuple(path for path in paths if path not in added_paths),
    )


def find_added_keywords(
    recorded: Keywords, present: Keywords, repeated_paths: Sequence[str]
) -> tuple[set[str], set[str]]:
    """Return the flat keywords and the paths that an export added, including fragments that darktable made of them.

    `recorded` is the export's record, `present` is the content of `dc:subject` and `lr:hierarchicalSubject`, and
    `repeated_paths` are known to be the user's. darktable replaces a keyword that has a comma with its fragments.
    """

    def list_fragments(added: Sequence[str], current: Sequence[str]) -> set[str]:
        split_keywords = {keyword for keyword in added if "," in keyword}.difference(current)
        return {fragment.strip() for keyword in split_keywords for fragment in keyword.split(",")}

    added_paths = list_fragments(recorded.paths, present.paths).difference(repeated_paths).union(recorded.paths)
    user_paths = (path for path in (*present.paths, *repeated_paths) if path not in added_paths)
    user_levels = (level for path in user_paths for level in path.split("|"))
    return list_fragments(recorded.flat, present.flat).difference(user_levels).union(recorded.flat), added_paths


def read_listed_keywords(properties: rdf.Properties, user_keywords: Keywords) -> frozenset[str] | None:
    """Return all keywords and paths in a sidecar, or None if it has no list that expresses a choice of the user.

    An export and darktable write lists unasked, so theirs count only if they contain a keyword of the user.
    """
    internal_paths = [path for path in user_keywords.paths if path.startswith(_DARKTABLE_PATH_PREFIX)]
    internal_words = {level for path in internal_paths for level in path.split("|")}.union(internal_paths)
    is_exported = _ADDED_KEYWORDS in properties or _ADDED_PATHS in properties
    has_user_keywords = not internal_words.issuperset(user_keywords.flat + user_keywords.paths)
    if not has_user_keywords and (
        is_exported or is_from_darktable(properties) or internal_paths or SUBJECT.tag not in properties
    ):
        return None
    with_added = rdf.collect_texts(properties, SUBJECT.tag, *_BAR_SEPARATED) if is_exported else ()
    return frozenset(user_keywords.flat + user_keywords.paths + with_added)


def is_from_darktable(properties: rdf.Properties) -> bool:
    return any(name.startswith(_DARKTABLE_NAMESPACE) for name in properties)


def _iterate_acdsee_paths(parent: rdf.Element, prefix: str) -> Iterator[str]:
    for category in parent.iterchildren("Category"):
        path = _append_level(prefix, category.text)
        if category.get("Assigned") == "1":
            yield path
        yield from _iterate_acdsee_paths(category, f"{path}|")


def _iterate_mwg_paths(array: rdf.Value, prefix: str) -> Iterator[str]:
    """Yield the applied keywords. Without an `Applied` field, a keyword is applied if it has no children."""
    for node in map(rdf.get_fields, rdf.list_items(array)):
        path = _append_level(prefix, rdf.get_text(node.get("Keyword")))
        children = node.get("Children")
        if (rdf.get_text(node.get("Applied")) or str(not rdf.list_items(children))).lower() == "true":
            yield path
        yield from _iterate_mwg_paths(children, f"{path}|")


def _append_level(prefix: str, level: str | None) -> str:
    """Return `prefix` plus `level`. The length is checked at once, because every descendant repeats the path."""
    path = prefix + (level or "").strip()
    check_tags((path,))
    return path
