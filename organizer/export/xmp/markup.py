"""The XML text of new XMP properties."""

from collections.abc import Iterable, Sequence
from html import escape

from organizer.export.xmp import xml_spans
from organizer.export.xmp.inheritance import FieldValue
from organizer.export.xmp.packet import XmpPacket
from organizer.sources.formats import rdf
from organizer.sources.formats.xmp_properties import NAMESPACES, XmpProperty

ABOUT = f"{rdf.RDF}about"


def format_items(prefix: str, items: FieldValue) -> list[str]:
    attributes = (f' xml:lang="{escape(language)}"' if language else "" for language, _ in items)
    texts = (escape(text, quote=False) for _, text in items)
    return [f"<{prefix}li{attribute}>{text}</{prefix}li>" for attribute, text in zip(attributes, texts, strict=True)]


def format_property(xmp_property: XmpProperty, items: FieldValue) -> list[str]:
    if not items:
        return []
    prefix, local_name, array_type = xmp_property
    start_tag, end_tag = f'<{prefix}:{local_name} xmlns:{prefix}="{NAMESPACES[prefix]}">', f"</{prefix}:{local_name}>"
    if array_type is None:
        return [start_tag + escape(items[0][1], quote=False) + end_tag]
    array = [f"<rdf:{array_type}>", *_indent_lines(format_items("rdf:", items)), f"</rdf:{array_type}>"]
    return [start_tag, *_indent_lines(array), end_tag]


def format_description(packet: XmpPacket, lines: Sequence[str]) -> list[str]:
    about = escape(next(filter(None, (description.attributes.get(ABOUT) for description in packet.descriptions)), ""))
    has_rdf_prefix = xml_spans.get_prefix(packet.content, packet.rdf) == "rdf:"
    declaration = "" if has_rdf_prefix else f' xmlns:rdf="{rdf.RDF_NAMESPACE}"'
    return [f'<rdf:Description{declaration} rdf:about="{about}">', *_indent_lines(lines), "</rdf:Description>"]


def _indent_lines(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines]
