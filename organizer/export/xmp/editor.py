"""Edits that add keywords to an XMP sidecar, with records that let a later export remove exactly those."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from organizer.errors import OrganizerError
from organizer.export.files import FileSkippedError
from organizer.export.xmp import xml_spans
from organizer.export.xmp.edit_writer import strip_edits, write_edits
from organizer.export.xmp.inheritance import FieldValue, InheritedMetadata
from organizer.export.xmp.keywords import SidecarTarget
from organizer.export.xmp.markup import ABOUT, format_description, format_items, format_property
from organizer.export.xmp.packet import EMPTY_SIDECAR, KEYWORD_PROPERTIES, XmpPacket, has_export_records, list_texts
from organizer.export.xmp.xml_spans import Splice, XmlElement
from organizer.sources import export_markers
from organizer.sources.formats import rdf
from organizer.sources.formats.xmp_keywords import Keywords, find_added_keywords, read_keywords
from organizer.sources.formats.xmp_properties import (
    HIERARCHICAL_SUBJECT,
    REPEATED_FIELDS,
    SUBJECT,
    TAGS_LIST,
    XmpProperty,
    get_record_property,
)

_GENERATED_MARK = "Sidecar"  # An item of `AddedLists`: an export created the file itself.
_RECORD_VERSION = "2"


def update_sidecar(content: bytes, target: SidecarTarget, read_inherited: Callable[[], InheritedMetadata]) -> bytes:
    """Return the sidecar `content` with `target` in place of whatever an earlier export added.

    Other programs let a sidecar override embedded metadata, so a sidecar without keywords also gets the inherited
    keywords, and a generated sidecar gets the inherited fields. `read_inherited` is called only if they are needed.
    """
    return write_edits(_update_keywords(strip_edits(content), target, read_inherited), target.edits)


def _update_keywords(content: bytes, target: SidecarTarget, read_inherited: Callable[[], InheritedMetadata]) -> bytes:
    is_generated, checksums, user_content = False, list[str](), content
    if has_export_records(content):
        packet = XmpPacket(content)
        is_generated = _GENERATED_MARK in packet.read_record(export_markers.ADDED_LISTS)
        user_content, checksums = _strip_packet(packet, lambda: read_inherited().keywords)
    if user_content == EMPTY_SIDECAR:
        is_generated, checksums = target.has_content, []
    if not any(target.keywords) and not is_generated:
        return user_content
    packet = XmpPacket(user_content)
    user_keywords = Keywords() if user_content == EMPTY_SIDECAR else _read_user_keywords(user_content)
    keywords = target.keywords
    if not any(user_keywords):
        inherited = read_inherited().keywords
        keywords = Keywords(inherited.flat + keywords.flat, _convert_to_paths(inherited) + keywords.paths)
    splices, lines, records = _plan_keywords(packet, keywords, user_keywords, target.is_hidden)
    if is_generated:
        fields = _select_missing_fields(packet, read_inherited().fields, checksums)
        lines += (line for field, value in fields.items() for line in format_property(field, value))
        checksums += (field.format_checksum(text for _, text in value) for field, value in fields.items())
        records[export_markers.REPEATED_FIELDS] = sorted(checksums)
        records[export_markers.ADDED_LISTS].append(_GENERATED_MARK)
    # Without content, this is a generated sidecar that another program has extended. It stays, so it keeps the copies.
    if target.has_content:
        for name, texts in {**records, **target.records, export_markers.VERSION: [_RECORD_VERSION]}.items():
            lines += format_property(get_record_property(name), [(None, text) for text in texts])
    if lines:
        splices.append(xml_spans.plan_append(user_content, packet.rdf, format_description(packet, lines)))
    return xml_spans.apply_splices(user_content, splices)


def strip_exported_data(content: bytes) -> bytes:
    """Return the sidecar `content` as it would be if no export had written to it."""
    content = strip_edits(content)
    return _strip_packet(XmpPacket(content), Keywords)[0] if has_export_records(content) else content


def _strip_packet(packet: XmpPacket, read_copies: Callable[[], Keywords]) -> tuple[bytes, list[str]]:
    """Return the content without exported data, and the checksums of repeated fields that the user has overridden."""
    record_prefix = get_record_property("").tag
    removed = {e for tag, elements in packet.properties.items() if tag.startswith(record_prefix) for e in elements}
    removed.update(_find_exported_keywords(packet, read_copies))
    checksums, matched_checksums = set(packet.read_record(export_markers.REPEATED_FIELDS)), set()

    def match_field(field: XmpProperty, texts: Iterable[str]) -> bool:
        matched_checksums.add(checksum := field.format_checksum(texts))
        return checksum in checksums

    fields = {field.tag: field for field in REPEATED_FIELDS if checksums}
    removed.update(
        e for tag, field in fields.items() for e in packet.properties[tag] if match_field(field, list_texts(e))
    )
    splices: list[Splice] = []
    for description in packet.descriptions:
        attributes = description.attributes
        if tags := {tag for tag in fields if tag in attributes and match_field(fields[tag], [attributes[tag]])}:
            splices += xml_spans.plan_attribute_removals(packet.content, description, tags)
        if attributes.keys() <= {ABOUT} and description.children and removed.issuperset(description.children):
            removed.add(description)
    splices += (xml_spans.plan_element_removal(packet.content, element) for element in removed)
    return xml_spans.apply_splices(packet.content, splices), list(checksums - matched_checksums)


def _find_exported_keywords(packet: XmpPacket, read_copies: Callable[[], Keywords]) -> Iterator[XmlElement]:
    """Yield the items and lists that an export added. Such a list keeps its copies if the user has extended it."""
    created_names = packet.read_record(export_markers.ADDED_LISTS)
    repeated_paths = packet.read_record(export_markers.REPEATED_PATHS)
    added_flat, added_paths = find_added_keywords(
        Keywords(packet.read_record(export_markers.ADDED_KEYWORDS), packet.read_record(export_markers.ADDED_PATHS)),
        Keywords(*(tuple(item.text for item in packet.list_items(p)) for p in (SUBJECT, HIERARCHICAL_SUBJECT))),
        repeated_paths,
    )
    for keyword_property in KEYWORD_PROPERTIES:
        items = packet.list_items(keyword_property)
        added = set(_format_keywords(keyword_property, added_flat if keyword_property is SUBJECT else added_paths))
        if keyword_property.name in created_names:
            repeated = () if keyword_property is SUBJECT else _format_keywords(keyword_property, repeated_paths)
            if added.union(repeated).issuperset(item.text for item in items):
                yield from (element for pair in packet.arrays[keyword_property].items() for element in pair)
                continue
            copies = read_copies()
            added.difference_update(_format_keywords(keyword_property, copies.flat + copies.paths))
        yield from (item for item in items if item.text in added)


def _read_user_keywords(content: bytes) -> Keywords:
    """Return the keywords that a scan would find in `content`, in any keyword property."""
    try:
        return read_keywords(rdf.parse_properties(content.decode("utf-8-sig")))
    except OrganizerError as error:
        raise FileSkippedError(str(error)) from error


def _select_missing_fields(
    packet: XmpPacket, fields: Mapping[XmpProperty, FieldValue], overridden_checksums: Iterable[str]
) -> dict[XmpProperty, FieldValue]:
    """Return the `fields` that `packet` lacks, except those that the user has deleted from it."""
    overridden_names = {checksum.partition("=")[0] for checksum in overridden_checksums}
    attribute_tags = {tag for description in packet.descriptions for tag in description.attributes}
    return {
        field: value
        for field, value in fields.items()
        if not (field.name in overridden_names or field.tag in attribute_tags or packet.properties[field.tag])
    }


def _plan_keywords(
    packet: XmpPacket, keywords: Keywords, user_keywords: Keywords, is_hidden: Callable[[str], bool]
) -> tuple[list[Splice], list[str], dict[str, list[str]]]:
    """Return the splices that extend existing lists, the lines of new lists, and the records of both."""
    additions = {p: _list_additions(packet, p, keywords, user_keywords, is_hidden) for p in KEYWORD_PROPERTIES}
    splices, lines, created_names = [], [], []
    for keyword_property, added in additions.items():
        items = [(None, text) for text in _format_keywords(keyword_property, added)]
        if items and (array := next(iter(packet.arrays[keyword_property].values()), None)):
            item_lines = format_items(xml_spans.get_prefix(packet.content, array), items)
            splices.append(xml_spans.plan_append(packet.content, array, item_lines))
        elif items:
            created_names.append(keyword_property.name)
            lines += format_property(keyword_property, items)
    paths, user_paths = dict.fromkeys(additions[HIERARCHICAL_SUBJECT] + additions[TAGS_LIST]), set(user_keywords.paths)
    records = {
        export_markers.ADDED_KEYWORDS: additions[SUBJECT],
        export_markers.ADDED_PATHS: [path for path in paths if path not in user_paths],
        export_markers.REPEATED_PATHS: [path for path in paths if path in user_paths],
        export_markers.ADDED_LISTS: created_names,
    }
    return splices, lines, records


def _list_additions(
    packet: XmpPacket,
    keyword_property: XmpProperty,
    keywords: Keywords,
    user_keywords: Keywords,
    is_hidden: Callable[[str], bool],
) -> list[str]:
    """Return the items to add to one list. Some programs read only one list, so a new list repeats the others."""
    repeated = Keywords()
    if not packet.list_items(keyword_property):
        repeated = Keywords(*(tuple(k for k in group if not is_hidden(k)) for group in user_keywords))
    if keyword_property is SUBJECT:
        leaves = [path.rpartition("|")[2] for path in repeated.paths]
        return list(_select_absent((*leaves, *keywords.flat), user_keywords.flat))
    repeated_paths = _convert_to_paths(repeated)
    paths = repeated_paths + _select_absent(keywords.paths, user_keywords.paths + repeated_paths)
    return [path for path in paths if keyword_property is HIERARCHICAL_SUBJECT or "/" not in path]


def _convert_to_paths(keywords: Keywords) -> tuple[str, ...]:
    """Return `keywords.paths`, followed by a one-level path for each flat keyword that is not a level of any."""
    levels = [level for path in keywords.paths for level in path.split("|")]
    return _select_absent(keywords.paths, ()) + _select_absent((k for k in keywords.flat if "|" not in k), levels)


def _select_absent(keywords: Iterable[str], present: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct `keywords` that are not in `present`, ignoring case."""
    present_keys = set(map(str.casefold, present))
    keywords_by_key: dict[str, str] = {}
    for keyword in keywords:
        keywords_by_key.setdefault(keyword.casefold(), keyword)
    return tuple(keyword for key, keyword in keywords_by_key.items() if key not in present_keys)


def _format_keywords(keyword_property: XmpProperty, keywords: Iterable[str]) -> list[str]:
    """Return `keywords` with the level separator of `keyword_property`."""
    return [keyword.replace("|", "/") if keyword_property is TAGS_LIST else keyword for keyword in keywords]
