"""The metadata that a sidecar would override in other programs, and therefore has to repeat."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.export.xmp.text import sanitize_name, sanitize_text
from organizer.sources.containers import parse_container
from organizer.sources.containers.byte_reader import ByteReader
from organizer.sources.embedded import read_embedded
from organizer.sources.files import read_bytes
from organizer.sources.formats import rdf, xmp, xmp_properties
from organizer.sources.formats.xmp_keywords import Keywords, read_keywords
from organizer.sources.formats.xmp_properties import XmpProperty
from organizer.sources.limits import MAX_TAGS, MAX_TEXT_LENGTH
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.placeholder_text import drop_placeholder
from organizer.sources.text import decode_text

FieldValue = Sequence[tuple[str | None, str]]  # (language, text) per item; one item for a simple value.


class InheritedMetadata(NamedTuple):
    keywords: Keywords
    fields: Mapping[XmpProperty, FieldValue]


def read_inherited_metadata(
    media_path: Path, shared_sidecars: Iterable[Path], is_hidden: Callable[[str], bool]
) -> InheritedMetadata:
    """Read the keywords and `REPEATED_FIELDS` of `shared_sidecars`, and then those embedded in `media_path`.

    Keywords for which `is_hidden` is true are omitted, and so are malformed sources, which a scan reports.
    """
    packets, sources = list[rdf.Properties](), list[Metadata]()
    for path in shared_sidecars:
        with suppress(OrganizerError):
            packets.append(xmp.parse_sidecar_text(decode_text(read_bytes(path))))
            sources.append(Metadata(SourceKind.XMP_SIDECAR, *read_keywords(packets[-1])))
    embedded_packets, embedded_sources = _read_media_file(media_path)
    packets += embedded_packets
    sources += embedded_sources
    fields: dict[XmpProperty, FieldValue] = {}
    for candidates in (*map(_extract_xmp_fields, packets), *map(_convert_to_fields, sources)):
        for field, value in candidates.items():
            if field not in fields and (sanitized := _sanitize_value(field, value)):
                fields[field] = sanitized

    def select_visible(keywords: Iterable[str]) -> tuple[str, ...]:
        paths = ("|".join(map(sanitize_name, filter(sanitize_text, keyword.split("|")))) for keyword in keywords)
        return tuple(path for path in paths if path and not is_hidden(path))

    paths = [path for source in sources for path in source.hierarchical]
    flat = [keyword for source in sources for keyword in source.keywords] + [p.rpartition("|")[2] for p in paths]
    return InheritedMetadata(Keywords(select_visible(flat), select_visible(paths)), fields)


def _read_media_file(path: Path) -> tuple[list[rdf.Properties], list[Metadata]]:
    """Return the embedded XMP packets and all embedded sources of `path`; both empty if it is corrupt."""
    with path.open("rb", buffering=0) as file:
        reader = ByteReader(file, os.fstat(file.fileno()).st_size)
        try:
            container_info = parse_container(reader)[1]
        except OSError:
            raise
        except Exception:  # A container parser can raise any exception on corrupt input.
            return [], []
        sources = read_embedded(reader, container_info)[0]
    packets = []
    for packet in container_info.xmp:
        with suppress(OrganizerError):
            packets.append(xmp.parse_embedded_packet(packet) or {})
    return packets, sources


def _extract_xmp_fields(properties: rdf.Properties) -> dict[XmpProperty, FieldValue]:
    fields = (field for field in xmp_properties.REPEATED_FIELDS if field.tag in properties)
    return {field: rdf.list_localized_texts(properties[field.tag][0]) for field in fields}


def _convert_to_fields(metadata: Metadata) -> dict[XmpProperty, FieldValue]:
    """Return the XMP equivalents of the EXIF, IPTC or container values in `metadata`."""
    texts = {
        xmp_properties.RATING: "-1" if metadata.flag == "reject" else metadata.stars and str(metadata.stars),
        xmp_properties.TITLE: drop_placeholder(metadata.title),
        xmp_properties.DESCRIPTION: drop_placeholder(metadata.description) or drop_placeholder(metadata.comment),
        xmp_properties.CREATOR: metadata.creator,
        xmp_properties.RIGHTS: metadata.rights,
        xmp_properties.PUBLISHER: metadata.publisher,
    }
    return {field: [(None, text)] for field, text in texts.items() if text}


def _sanitize_value(field: XmpProperty, value: FieldValue) -> FieldValue:
    default_language = rdf.DEFAULT_LANGUAGE if field.array_type == "Alt" else None
    items = [
        (default_language and (language or default_language), sanitize_text(text[:MAX_TEXT_LENGTH]))
        for language, text in value[: MAX_TAGS if field.array_type else 1]
    ]
    return [item for item in items if item[1]]
