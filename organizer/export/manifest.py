"""The export manifest: JSON lines, with a header followed by one entry per exported file.

An entry is appended before its file is renamed into position, so a crash leaves no exported file unrecorded.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError

_VERSION = 1


class ManifestEntry(NamedTuple):
    """An exported file, serialized by position. The fields from `source` on are set only by directory exports."""

    path: str
    link: str  # "copy", "hard" or "symbolic".
    digest: str  # Of a copy's content or a symbolic link's target; empty for a hard link.
    size: int
    mtime_ns: int
    source: str = ""  # Relative to the library root.
    source_signature: str = ""
    fingerprint: int = 0  # Of the photo that the file belongs to.
    taken: str = ""


class ManifestHeader(NamedTuple):
    """The first line of a manifest. `kind` and `library_id` are empty if it is corrupt."""

    kind: str
    library_id: str  # The digest of the library's root path.
    fingerprint_sample: list[int]  # Empty in manifests that predate the field.


_FIELD_TYPES = list(ManifestEntry.__annotations__.values())


def read_manifest(path: Path, add_entry: Callable[[ManifestEntry], None]) -> ManifestHeader:
    """Pass each entry of the manifest at `path` to `add_entry`, skipping corrupt lines, and return the header."""
    header = ManifestHeader("", "", [])
    with path.open("rb") as file:
        for line in file:
            with suppress(ValueError, RecursionError):
                match json.loads(line):
                    case {"version": int(version)} if version > _VERSION:
                        raise OrganizerError(f"{path.parent} was exported by a newer Photo Organizer; upgrade first.")
                    case {"kind": str(kind), "library": str(library_id)} as record:
                        values = record["sample"] if isinstance(record.get("sample"), list) else []
                        header = ManifestHeader(kind, library_id, [value for value in values if isinstance(value, int)])
                    case list(fields) if list(map(type, fields)) == _FIELD_TYPES:
                        add_entry(ManifestEntry._make(fields))
    return header


def encode_manifest(header: ManifestHeader, entries: Iterable[ManifestEntry]) -> Iterator[bytes]:
    """Yield the lines of a manifest."""
    kind, library_id, sample = header
    yield encode_line({"version": _VERSION, "kind": kind, "library": library_id, "sample": sample})
    yield from map(encode_line, entries)


def encode_line(record: ManifestEntry | dict[str, object]) -> bytes:
    """Return the manifest line of an entry or a header."""
    return f"{json.dumps(record)}\n".encode()
