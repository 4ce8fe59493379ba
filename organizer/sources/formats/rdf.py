"""A reader for XMP's subset of RDF: properties as attributes or elements, arrays, structures and languages."""

import re
from collections.abc import Iterator

from lxml import etree

from organizer.errors import OrganizerError
from organizer.sources.limits import NESTING_LIMIT_MESSAGE

Element = etree._Element
Value = Element | str | None
Properties = dict[str, list[Element | str]]  # Keyed by "{namespace}name". A property can occur more than once.

RDF_NAMESPACE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDF = f"{{{RDF_NAMESPACE}}}"
DEFAULT_LANGUAGE = "x-default"
PACKET_TRAILER = "<?xpacket end="  # Any later bytes are left from an older, longer packet.

_DESCRIPTION, _ITEM, _NODE_ID, _VALUE = (RDF + name for name in ("Description", "li", "nodeID", "value"))
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CONTROL_CHARACTERS = bytes(range(32)).translate(None, b"\t\n\r")  # Illegal in XML, but some programs write them.
_ROOT_TAG = re.compile(r"<([^\s<>?!/]+)")
_MAX_ATTRIBUTE_COUNT = 5_000  # lxml takes quadratic time to list the attributes of one element.
_PARSER = etree.XMLParser(
    encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, collect_ids=False
)


class MalformedXmlError(OrganizerError):
    """The text is not well-formed XML."""


def parse_xml(text: str) -> Element:
    """Parse `text` without entities, DTDs or network access, ignoring any padding around the root element."""
    if "<!DOCTYPE" in text:
        raise OrganizerError("Its XML has a DTD, which is not supported.")
    if not (root_tag := _ROOT_TAG.search(text)):
        raise OrganizerError("It contains no XML." if text.strip() else "The file is empty.")
    end_tag = f"</{root_tag[1]}>"
    end = text.rfind(end_tag)
    document = text[text.find("<") : end + len(end_tag) if end > 0 else None]
    try:
        return etree.fromstring(document.encode().translate(None, _CONTROL_CHARACTERS), _PARSER)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise OrganizerError(NESTING_LIMIT_MESSAGE) from error
        raise MalformedXmlError(f"Its XML is truncated or malformed on line {error.lineno}.") from error


def parse_properties(text: str) -> Properties:
    """Return the top-level properties of the XMP packet `text`, with `rdf:nodeID` references resolved."""
    root = parse_xml(text.partition(PACKET_TRAILER)[0])
    rdf = next(root.iter(f"{RDF}RDF"), None)
    if rdf is None:
        if not root.tag.endswith("meta"):
            raise OrganizerError("It is XML, but not XMP.")
        return {}
    nodes_by_id = {node.get(_NODE_ID): node for node in rdf if node.get(_NODE_ID)}
    properties: Properties = {}
    for description in rdf:
        for name, value in _iterate_members(description):
            target = value if isinstance(value, str) else nodes_by_id.pop(value.get(_NODE_ID), value)
            properties.setdefault(name, []).append(target)
    return properties


def get_fields(structure: Value) -> dict[str, Element | str]:
    """Return the fields of `structure`, keyed by local name."""
    if structure is None or isinstance(structure, str):
        return {}
    description = structure.find(_DESCRIPTION)
    members = _iterate_members(structure if description is None else description)
    return {name.rpartition("}")[2]: value for name, value in members}


def list_items(array: Value) -> list[Element]:
    """Return the `rdf:li` elements of `array`; empty for a simple value."""
    if array is None or isinstance(array, str):
        return []
    return [item for child in array for item in ([child] if child.tag == _ITEM else child.iterchildren(_ITEM))]


def list_texts(value: Value) -> list[str]:
    """Return the non-empty texts of an array, or the text of a simple value."""
    if value is None or isinstance(value, str):
        return [value] if value else []
    return list(filter(None, map(_get_element_text, list_items(value) or [value])))


def list_localized_texts(value: Value) -> list[tuple[str | None, str]]:
    """Return the same texts as `list_texts`, as (language, text) pairs. The language is None if it is not stated."""
    pairs = [(item.get(_LANGUAGE), text) for item in list_items(value) if (text := _get_element_text(item))]
    return pairs or [(None, text) for text in list_texts(value)]


def get_text(value: Value) -> str | None:
    """Return a simple value, or the text of an array in the default language, or else its first text."""
    defaults = [_get_element_text(item) for item in list_items(value) if item.get(_LANGUAGE) == DEFAULT_LANGUAGE]
    return next(filter(None, defaults + list_texts(value)), None)


def collect_texts(properties: Properties, *names: str) -> tuple[str, ...]:
    """Return the texts of every occurrence of the properties `names`."""
    texts: list[str] = []
    for name in names:
        for value in properties.get(name, ()):
            texts += list_texts(value)
    return tuple(texts)


def _get_element_text(element: Element) -> str:
    return (element.text or "").strip() or (element.findtext(f".//{_VALUE}") or "" if len(element) else "").strip()


def _iterate_members(node: Element) -> Iterator[tuple[str, Element | str]]:
    if (count := len(node.attrib)) > _MAX_ATTRIBUTE_COUNT:
        raise OrganizerError(f"One XML element has {count:,} attributes, and the limit is {_MAX_ATTRIBUTE_COUNT:,}.")
    yield from node.items()  # type: ignore[misc]  # The stubs allow bytes, which only Python 2 returned.
    for child in node:
        yield child.tag, child
