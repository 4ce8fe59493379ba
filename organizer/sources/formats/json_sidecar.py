"""gallery-dl's JSON, whose fields vary by site, and other JSON with common field names, such as img2dataset's."""

from organizer.sources import value_parsers, visibility
from organizer.sources.formats import records
from organizer.sources.formats.base import Format, Sidecar
from organizer.sources.metadata import Metadata, SourceKind

_MODERATION_FIELDS = frozenset({"archived", "locked", "islocked", "deleted", "isdeleted"})


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    document = sidecar.json
    if isinstance(document, list):
        document = document[0] if len(document) == 1 and isinstance(document[0], dict) else {"tags": document}
    if not isinstance(document, dict):
        return None
    record = {visibility.normalize_field_name(key): value for key, value in document.items()}
    is_download = "category" in record
    tags = value_parsers.parse_text(record.get("tagstring") or record.get("tags")) or ""
    is_space_separated = (
        ", " not in tags if is_download or "tagstring" in record else records.are_space_separated([tags])
    )
    metadata = records.read_record(
        SourceKind.GALLERY_DL if is_download else SourceKind.JSON_SIDECAR, record, is_space_separated=is_space_separated
    )
    if is_download:  # Dates, ratings and moderation states are the site's; only a privacy setting is the owner's.
        hidden_reason = visibility.read_hidden_reason({key: record[key] for key in record.keys() - _MODERATION_FIELDS})
        metadata = metadata._replace(
            taken=None, upload_time=metadata.taken, stars=None, flag=None, hidden_reason=hidden_reason
        )
    return metadata._replace(description=value_parsers.strip_markup(metadata.description))


FORMAT = Format((".json",), _read_sidecar)
