"""Reconciliation of the XMP, IPTC and EXIF blocks of one file, which are often copies of different ages.

As the Metadata Working Group specifies, XMP overrides IPTC unless IPTC was edited after both were written.
"""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.formats import exif, iptc, xmp
from organizer.sources.metadata import Metadata
from organizer.sources.placeholder_text import drop_placeholder

Blocks = TypeVarTuple("Blocks")
Result = TypeVar("Result")

_MAX_IPTC_KEYWORD_BYTES = 64
_DATE_LENGTH = len("2019-07-14T18:02:11")


def read_embedded(reader: ByteReader, info: ContainerInfo) -> tuple[list[Metadata], exif.Exif]:
    """Return the embedded sources in descending priority, and the EXIF record. Append errors to `info.errors`."""
    exif_data = exif.EMPTY_EXIF
    if info.exif or info.is_tiff:
        blocks = [reader] * info.is_tiff + [ByteReader.from_bytes(block) for block in info.exif]
        exif_data = _try_read(info, exif.read_exif, blocks, info.gps) or exif_data
    xmp_sources = [metadata for packet in info.xmp if (metadata := _try_read(info, xmp.read_embedded_packet, packet))]
    iptc_data = _try_read(info, iptc.read_iptc, info.iptc, info.photoshop)
    sources = _reconcile_sources(xmp_sources, iptc_data, exif_data.metadata) if iptc_data else xmp_sources
    sources = [_drop_exif_conflicts(source, exif_data.metadata) for source in sources]
    return [
        *sources,
        *([exif_data.metadata] if exif_data is not exif.EMPTY_EXIF else []),
        *info.native_metadata,
    ], exif_data


def _drop_exif_conflicts(source: Metadata, exif_data: Metadata) -> Metadata:
    """Let the camera's EXIF prevail. Copies in XMP and IPTC often lose the time, or hold the date of an edit."""
    if source.taken and exif_data.taken and source.taken[:_DATE_LENGTH] != exif_data.taken[:_DATE_LENGTH]:
        source = source._replace(taken=None)
    return source._replace(lens=None) if source.lens and exif_data.lens else source


def _try_read(info: ContainerInfo, read: Callable[[*Blocks], Result], *blocks: *Blocks) -> Result | None:
    try:
        return read(*blocks)
    except Exception as error:  # One corrupt block must not invalidate the image or the other blocks.
        info.errors.append(error)
        return None


def _reconcile_sources(xmp_sources: list[Metadata], iptc_data: iptc.Iptc, exif_data: Metadata) -> list[Metadata]:
    keywords = [keyword for source in xmp_sources for keyword in source.keywords]
    if iptc_data.was_edited:
        truncated_copies = {keyword.encode()[:_MAX_IPTC_KEYWORD_BYTES].decode(errors="ignore") for keyword in keywords}
        iptc_keywords = tuple(keyword for keyword in iptc_data.metadata.keywords if keyword not in truncated_copies)
        return [iptc_data.metadata._replace(keywords=iptc_keywords), *xmp_sources]
    sources = [*xmp_sources, iptc_data.metadata._replace(keywords=()) if keywords else iptc_data.metadata]
    captions = {drop_placeholder(source.description) for source in (*sources, exif_data)} - {None}
    if len(captions) == 3:  # All three copies differ, so the standard's default applies: EXIF.
        return [source._replace(description=None) for source in sources]
    return sources
