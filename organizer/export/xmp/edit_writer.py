"""Writes the user's edits over the values of a sidecar, with records that let a later export put those back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.export.files import FileSkippedError
from organizer.export.xmp import xml_spans
from organizer.export.xmp.edit_fields import EditTarget
from organizer.export.xmp.markup import ABOUT, format_description, format_items, format_property
from organizer.export.xmp.packet import KEYWORD_PROPERTIES, XmpPacket, has_export_records
from organizer.export.xmp.text import sanitize_name
from organizer.export.xmp.xml_spans import Splice, XmlElement
from organizer.model.photos import Person
from organizer.sources.formats import rdf, xmp_people
from organizer.sources.formats.xmp_edits import EDITS, EditRecord, PropertyChange, UnnamedRegion, list_intact_records
from organizer.sources.formats.xmp_properties import PERSON_IN_IMAGE, TAGS_LIST, XmpProperty

_NAME_FIELDS = ("Name", "PersonDisplayName", "PersonInImage", "PersonName")


class _Value(NamedTuple):
    """The text of `element`, or of its `attribute`."""

    element: XmlElement
    attribute: str | None = None

    @property
    def text(self) -> str:
        return self.element.attributes[self.attribute] if self.attribute else self.element.text


class _PacketEditor:
    """Collects the changes to one packet."""

    def __init__(self, content: bytes) -> None:
        self.packet = XmpPacket(content)
        self._splices: list[Splice] = []
        self._lines: list[str] = []
        self._removed_elements: set[XmlElement] = set()

    def list_values(self, field: XmpProperty) -> list[_Value]:
        """Return each occurrence of a simple property, or each item of an array."""
        if field.array_type:
            return [_Value(item) for array in self.packet.find_arrays(field).values() for item in array.children]
        if any(element.children for element in self.packet.properties[field.tag]):
            raise FileSkippedError(f"Its {field.prefix}:{field.name} is not a simple value.")
        attributes = [_Value(node, field.tag) for node in self.packet.descriptions if field.tag in node.attributes]
        return attributes + list(map(_Value, self.packet.properties[field.tag]))

    def read_texts(self, field: XmpProperty) -> list[str]:
        return [value.text for value in self.list_values(field)]

    def set_text(self, value: _Value, text: str) -> None:
        self._splices.append(xml_spans.plan_text_replacement(self.packet.content, *value, text))

    def remove_value(self, value: _Value) -> None:
        if value.attribute:
            self._splices += xml_spans.plan_attribute_removals(self.packet.content, value.element, {value.attribute})
        else:
            self._removed_elements.add(value.element)

    def remove_property(self, field: XmpProperty) -> None:
        self._removed_elements.update(self.packet.properties[field.tag])

    def add_texts(self, field: XmpProperty, texts: Iterable[str]) -> None:
        """Append `texts` to the array `field`, or add `field` if it is absent."""
        items = [(None, text) for text in texts]
        if items and field.array_type and (array := next(iter(self.packet.find_arrays(field).values()), None)):
            lines = format_items(xml_spans.get_prefix(self.packet.content, array), items)
            self._splices.append(xml_spans.plan_append(self.packet.content, array, lines))
        else:
            self._lines += format_property(field, items)

    def render_content(self) -> bytes:
        packet, removed = self.packet, self._removed_elements
        removed.update(
            node
            for node in packet.descriptions
            if node.attributes.keys() <= {ABOUT} and node.children and removed.issuperset(node.children)
        )
        splices = self._splices + [xml_spans.plan_element_removal(packet.content, element) for element in removed]
        if self._lines:
            splices.append(xml_spans.plan_append(packet.content, packet.rdf, format_description(packet, self._lines)))
        return xml_spans.apply_splices(packet.content, splices)


def write_edits(content: bytes, targets: Sequence[EditTarget]) -> bytes:
    """Return the sidecar `content`, which has no exported edits, with `targets`."""
    if not targets:
        return content
    editor, records = _PacketEditor(content), []
    for target in targets:
        changes = {field: _write_text(editor, field, text) for field, text in target.texts.items()}
        regions = []
        if "people" in target.values:
            removed_keys = set(map(str.casefold, target.removed_names))
            changes = _write_names(editor, target.present_names, removed_keys)
            regions = _unname_regions(editor, removed_keys)
        records.append(EditRecord(target.values, {f: change for f, change in changes.items() if any(change)}, regions))
    editor.add_texts(EDITS, (record.format_json() for record in records))
    return editor.render_content()


def strip_edits(content: bytes) -> bytes:
    """Return the sidecar `content` with the values that `write_edits` replaced, unless they have changed since."""
    if not has_export_records(content) or f":{EDITS.name}".encode() not in content:
        return content
    editor = _PacketEditor(content)
    for record in list_intact_records(editor.packet.read_record(EDITS.name), editor.read_texts):
        for field, change in record.changes.items():
            (_revert_array if field.array_type else _revert_text)(editor, field, change)
        blank_names = defaultdict(list)
        for key, value in _list_region_names(editor.packet) if record.regions else ():
            if not value.text:
                blank_names[key].append(value)
        for key, person in record.regions:
            if blank_names[key]:
                editor.set_text(blank_names[key].pop(0), person.name)
    editor.remove_property(EDITS)
    return editor.render_content()


def _write_text(editor: _PacketEditor, field: XmpProperty, text: str) -> PropertyChange:
    added = [text] if text else []
    for value in (values := editor.list_values(field)):
        editor.set_text(value, text)
    if not values:
        editor.add_texts(field, added)
    return PropertyChange(added, [value.text for value in values])


def _revert_text(editor: _PacketEditor, field: XmpProperty, change: PropertyChange) -> None:
    if not (values := editor.list_values(field)):  # Some programs drop a cleared property.
        editor.add_texts(field, change.removed)
    for value, text in zip(values, cycle(change.removed or [None]), strict=False):
        if text is None:
            editor.remove_value(value)
        elif change.added or not value.text:  # Another program may have filled a cleared property.
            editor.set_text(value, text)


def _write_names(
    editor: _PacketEditor, names: Iterable[str], removed_keys: set[str]
) -> dict[XmpProperty, PropertyChange]:
    """List `names` as the persons shown, and take the names `removed_keys` out of that list and the keywords."""
    changes = {}
    for field in (PERSON_IN_IMAGE, *KEYWORD_PROPERTIES):
        values, separator = editor.list_values(field), "/" if field is TAGS_LIST else "|"
        removed = [value for value in values if value.text.rpartition(separator)[2].casefold() in removed_keys]
        for value in removed:
            editor.remove_value(value)
        present_keys = {value.text.casefold() for value in values}
        added = [n for n in map(sanitize_name, names) if field is PERSON_IN_IMAGE and n.casefold() not in present_keys]
        editor.add_texts(field, added)
        changes[field] = PropertyChange(added, [value.text for value in removed])
    return changes


def _revert_array(editor: _PacketEditor, field: XmpProperty, change: PropertyChange) -> None:
    values = editor.list_values(field)
    kept_texts = [value.text for value in values if value.text not in change.added]
    if not (kept_texts or change.removed):
        editor.remove_property(field)
    for value in values:
        if value.text in change.added:
            editor.remove_value(value)
    editor.add_texts(field, (text for text in change.removed if text not in kept_texts))


def _unname_regions(editor: _PacketEditor, removed_keys: set[str]) -> list[UnnamedRegion]:
    """Clear the names `removed_keys` in face regions. The faces stay, for another program to name."""
    values = [pair for pair in _list_region_names(editor.packet) if pair[1].text.casefold() in removed_keys]
    people: tuple[Person, ...] = ()
    with suppress(OrganizerError):
        people = (
            xmp_people.read_people(rdf.parse_properties(editor.packet.content.decode("utf-8-sig"))) if values else ()
        )
    for _, value in values:
        editor.set_text(value, "")
    people_by_name = {person.name: person for person in reversed(people)}
    return [UnnamedRegion(key, people_by_name.get(value.text, Person(value.text))) for key, value in values]


def _list_region_names(packet: XmpPacket) -> Iterator[tuple[str, _Value]]:
    """Yield each name in the structures that describe people, with the `UnnamedRegion.key` of its region."""
    pending = [element for tag in xmp_people.STRUCTURED_PROPERTIES for element in packet.properties[tag]]
    for element in pending:
        if element.tag != f"{rdf.RDF}li":
            pending += element.children
            continue
        values = list(_list_region_values(element))
        numbers = (value.text.replace(",", " ").split() for value, is_name in values if not is_name)
        key = " ".join(sorted({word[:5] for words in numbers for word in words if word.startswith("0.")}))
        yield from ((key, value) for value, is_name in values if is_name)


def _list_region_values(region: XmlElement) -> Iterator[tuple[_Value, bool]]:
    """Yield each value in `region`, and whether it is a name."""
    pending = [(region, False)]
    for element, is_in_name in pending:
        is_name = is_in_name or _is_name_field(element.tag)
        yield from ((_Value(element, tag), _is_name_field(tag)) for tag in element.attributes)
        if not element.children:
            yield _Value(element), is_name
        pending += ((child, is_name) for child in element.children)


def _is_name_field(tag: str) -> bool:
    return tag.rpartition("}")[2] in _NAME_FIELDS
