"""A parsed XMP sidecar: its properties, its keyword arrays and the records of an earlier export."""

import re
from collections import Counter, defaultdict

from organizer.export.files import FileSkippedError
from organizer.export.xmp.xml_spans import XmlElement, check_syntax, parse_elements
from organizer.sources import export_markers
from organizer.sources.formats.rdf import RDF, RDF_NAMESPACE
from organizer.sources.formats.xmp_properties import (
    HIERARCHICAL_SUBJECT,
    SUBJECT,
    TAGS_LIST,
    XmpProperty,
    get_record_property,
)

KEYWORD_PROPERTIES = (SUBJECT, HIERARCHICAL_SUBJECT, TAGS_LIST)
EMPTY_SIDECAR = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF_NAMESPACE}">
 </rdf:RDF>
</x:xmpmeta>
<!-- Made by Photo Organizer. -->
""".encode()

_NODE_ID = f"{RDF}nodeID"
_KEYWORD_NAMES = [keyword_property.name.encode() for keyword_property in KEYWORD_PROPERTIES]
_PLAIN_START = re.compile(
    rb"(?:<\?[^>]*>\s*)*(?:<x:xmpmeta [^>]*>\s*)?<rdf:RDF[^>]*\sxmlns:rdf=[\"']" + re.escape(RDF_NAMESPACE.encode())
)
_PLAIN_LIST = re.compile(
    rb":(?:%b)>\s*<rdf:(Bag|Seq)>(?:\s*<rdf:li>[^<]*</rdf:li>)*+\s*</rdf:\1>\s*</" % b"|".join(_KEYWORD_NAMES)
)


def has_export_records(content: bytes) -> bool:
    """Return whether an export has written to the sidecar `content`."""
    return export_markers.NAMESPACE.encode() in content


def check_editable(content: bytes) -> None:
    """Raise what `XmpPacket` would. The usual layout is recognized without parsing elements, which is far slower."""
    name_count = sum(map(content.count, _KEYWORD_NAMES))  # A plain list has its name twice.
    is_plain = _PLAIN_START.match(content) and content.count(b"RDF") == 2
    if is_plain and name_count == 2 * len(_PLAIN_LIST.findall(content)):
        check_syntax(content)
    else:
        XmpPacket(content)


class XmpPacket:
    """A parsed sidecar. The constructor raises `FileSkippedError` if `content` cannot be edited safely."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        root = parse_elements(content)
        rdf_elements = [element for element in (root, *root.children) if element.tag == f"{RDF}RDF"]
        if len(rdf_elements) != 1:
            raise FileSkippedError(f"It has {len(rdf_elements)} rdf:RDF elements, and an XMP packet has one.")
        self.rdf = rdf_elements[0]
        self._nodes_by_id = {
            node.attributes[_NODE_ID]: node for node in self.rdf.children if _NODE_ID in node.attributes
        }
        self._reference_counts = Counter(self._list_references() if self._nodes_by_id else ())
        # A top-level node that a property refers to is the value of that property, not a description of the photo.
        self.descriptions = [n for n in self.rdf.children if n.attributes.get(_NODE_ID) not in self._reference_counts]
        self.properties: defaultdict[str, list[XmlElement]] = defaultdict(list)
        for description in self.descriptions:
            for element in description.children:
                self.properties[element.tag].append(element)
        self.arrays = {keyword_property: self.find_arrays(keyword_property) for keyword_property in KEYWORD_PROPERTIES}

    def list_items(self, keyword_property: XmpProperty) -> list[XmlElement]:
        """Return the `rdf:li` elements of every occurrence of `keyword_property`."""
        return [item for array in self.arrays[keyword_property].values() for item in array.children]

    def read_record(self, name: str) -> tuple[str, ...]:
        """Return the items of the export record `name`, a constant of `export_markers`."""
        return tuple(text for element in self.properties[get_record_property(name).tag] for text in list_texts(element))

    def _list_references(self) -> list[str]:
        elements = [element for node in self.rdf.children for element in node.children]
        for element in elements:  # A breadth-first traversal: the list grows during the loop.
            elements += element.children
        return [element.attributes[_NODE_ID] for element in elements if _NODE_ID in element.attributes]

    def find_arrays(self, keyword_property: XmpProperty) -> dict[XmlElement, XmlElement]:
        """Map each occurrence of `keyword_property` to its array, which is inline or referenced by `rdf:nodeID`."""
        name, tag = f"{keyword_property.prefix}:{keyword_property.name}", keyword_property.tag
        if any(tag in description.attributes for description in self.descriptions):
            raise FileSkippedError(f"Its {name} is not a list.")
        arrays = {}
        for element in self.properties[tag]:
            nodes = element.children
            if (node_id := element.attributes.get(_NODE_ID)) in self._nodes_by_id:
                if self._reference_counts[node_id] > 1:
                    raise FileSkippedError(f"Its {name} shares rdf:nodeID {node_id!r} with another property.")
                nodes = [self._nodes_by_id[node_id]]
            if [node.tag for node in nodes] not in ([f"{RDF}Bag"], [f"{RDF}Seq"]):
                raise FileSkippedError(f"Its {name} is not a list.")
            arrays[element] = nodes[0]
        return arrays


def list_texts(property_element: XmlElement) -> list[str]:
    """Return the texts of the items of an array property, or the text of a simple property."""
    texts = [item.text for array in property_element.children for item in array.children] or [property_element.text]
    return list(filter(None, texts))
