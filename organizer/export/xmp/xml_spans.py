"""XML elements with their byte offsets, so that an edit leaves all other bytes unchanged.

Serializing a parsed tree would normalize the line breaks inside values, which other programs can detect.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from xml.parsers import expat

from organizer.export.files import FileSkippedError

MAX_MARKUP_COUNT = 100_000  # Of "<" and "=" characters, which bound the elements and attributes, and so the memory.
NOT_UTF8 = "It is not encoded in UTF-8."

_MAX_INDENT_BYTES = 100
# Some programs write control characters, which are illegal in XML. Parsing spaces instead preserves the offsets.
_CONTROLS_TO_SPACES = bytes(byte if byte in b"\t\n\r" else max(byte, 32) for byte in range(256))
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s++([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")


@dataclass(slots=True, eq=False)
class XmlElement:
    """An element. `tag` and the keys of `attributes` are in Clark notation: "{namespace}name"."""

    tag: str
    attributes: dict[str, str]
    start: int
    content_end: int = 0  # The offset of the end tag; for an empty element, the offset after it.
    text: str = ""  # Without surrounding whitespace.
    children: list[XmlElement] = field(default_factory=list)


class Splice(NamedTuple):
    """The replacement of the bytes from `start` to `end` with `content`."""

    start: int
    end: int
    content: bytes = b""


def parse_elements(content: bytes) -> XmlElement:
    """Return the root element of `content`. Raise `FileSkippedError` unless it is well-formed UTF-8 within limits."""
    parser = _create_parser(content)
    document = XmlElement("", {}, 0)
    stack: list[tuple[XmlElement, list[str]]] = [(document, [])]

    def start_element(name: str, attributes: dict[str, str]) -> None:
        attributes = {_to_clark_notation(key): value for key, value in attributes.items()}
        element = XmlElement(_to_clark_notation(name), attributes, parser.CurrentByteIndex)
        stack[-1][0].children.append(element)
        stack.append((element, []))

    def end_element(name: str) -> None:
        element, text_chunks = stack.pop()
        element.content_end, element.text = parser.CurrentByteIndex, "".join(text_chunks).strip()

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
    parser.CharacterDataHandler = lambda text: stack[-1][1].append(text)
    _run_parser(parser, content)
    return document.children.pop()  # The handlers form a reference cycle, which must not keep the tree alive.


def check_syntax(content: bytes) -> None:
    """Raise what `parse_elements` would, without building elements."""
    _run_parser(_create_parser(content), content)


def _create_parser(content: bytes) -> expat.XMLParserType:
    if b"\0" in content[:4]:
        raise FileSkippedError(NOT_UTF8)
    if (count := content.count(b"<") + content.count(b"=")) > MAX_MARKUP_COUNT:
        raise FileSkippedError(
            f"It has about {count:,} XML tags and attributes, and the limit is {MAX_MARKUP_COUNT:,}."
        )
    parser = expat.ParserCreate(namespace_separator="}")
    parser.XmlDeclHandler, parser.StartDoctypeDeclHandler = _require_utf8, _reject_doctype
    return parser


def _run_parser(parser: expat.XMLParserType, content: bytes) -> None:
    try:
        parser.Parse(content.translate(_CONTROLS_TO_SPACES), True)
    except expat.ExpatError as error:
        raise FileSkippedError(f"Its XML is truncated or malformed on line {error.lineno}.") from error


def _to_clark_notation(name: str) -> str:
    return "{" + name if "}" in name else name


def _require_utf8(version: str, encoding: str | None, standalone: int) -> None:
    if encoding and encoding.lower() != "utf-8":
        raise FileSkippedError(NOT_UTF8)


def _reject_doctype(*declaration: object) -> None:
    raise FileSkippedError("Its XML has a DTD, which is not supported.")


def _match_start_tag(content: bytes, element: XmlElement) -> re.Match[bytes]:
    start_tag = _START_TAG.match(content, element.start)
    assert start_tag, "expat reported a start tag at this offset"
    return start_tag


def _find_whitespace_start(content: bytes, offset: int) -> int:
    """Return where the whitespace that ends at `offset` starts, looking back at most `_MAX_INDENT_BYTES`."""
    start = max(0, offset - _MAX_INDENT_BYTES)
    return start + len(content[start:offset].rstrip(b" \t\r\n"))


def get_prefix(content: bytes, element: XmlElement) -> str:
    """Return the namespace prefix of `element` with its colon, such as "rdf:"; empty if it has none."""
    return "".join(_match_start_tag(content, element)[1].decode().rpartition(":")[:2])


def plan_element_removal(content: bytes, element: XmlElement) -> Splice:
    """Return the splice that removes `element` and its indentation."""
    start_tag = _match_start_tag(content, element)
    end = start_tag.end() if start_tag[0].endswith(b"/>") else content.index(b">", element.content_end) + 1
    return Splice(_find_whitespace_start(content, element.start), end)


def plan_attribute_removals(content: bytes, element: XmlElement, tags: Container[str]) -> Iterator[Splice]:
    """Yield the splices that remove the attributes `tags` from `element`."""
    return (Splice(*match.span()) for match in _match_attributes(content, element, tags))


def plan_text_replacement(content: bytes, element: XmlElement, attribute: str | None, text: str) -> Splice:
    """Return the splice that sets the `attribute` of `element`, or its content if that is None, to `text`."""
    if attribute:
        match = next(_match_attributes(content, element, {attribute}))
        return Splice(match.start(2) + 1, match.end(2) - 1, escape(text).encode())
    start_tag, escaped = _match_start_tag(content, element), escape(text, quote=False).encode()
    if start_tag[0].endswith(b"/>"):
        return Splice(start_tag.end() - 2, start_tag.end(), b">%s</%s>" % (escaped, start_tag[1]))
    return Splice(start_tag.end(), element.content_end, escaped)


def _match_attributes(content: bytes, element: XmlElement, tags: Container[str]) -> Iterator[re.Match[bytes]]:
    offset, remaining_tags = _match_start_tag(content, element).end(1), iter(element.attributes)
    while match := _ATTRIBUTE.match(content, offset):
        offset = match.end()
        # expat reports attributes in document order, and omits namespace declarations.
        if match[1].partition(b":")[0] != b"xmlns" and next(remaining_tags) in tags:
            yield match


def plan_append(content: bytes, parent: XmlElement, lines: Iterable[str]) -> Splice:
    """Return the splice that appends `lines` to the content of `parent`, indented like its last child."""
    start = (parent.children[-1] if parent.children else parent).start
    indent = content[_find_whitespace_start(content, start) : start].decode() + ("" if parent.children else " ")
    added = "".join(indent + line for line in lines).encode()
    start_tag = _match_start_tag(content, parent)
    if start_tag[0].endswith(b"/>"):
        return Splice(start_tag.end() - 2, start_tag.end(), b">%s</%s>" % (added, start_tag[1]))
    offset = _find_whitespace_start(content, parent.content_end)
    return Splice(offset, offset, added)


def apply_splices(content: bytes, splices: Iterable[Splice]) -> bytes:
    """Apply `splices` to `content`. A splice inside the range of another is ignored."""
    chunks, offset = [], 0
    for start, end, replacement in sorted(splices):
        if start >= offset:
            chunks += [content[offset:start], replacement]
            offset = end
    return b"".join([*chunks, content[offset:]])
