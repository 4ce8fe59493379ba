"""The interface of a metadata format, and the sidecar that its reader receives."""

import json
import lzma
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from organizer.errors import OrganizerError
from organizer.sources.file_index import FileIndex
from organizer.sources.files import read_bytes
from organizer.sources.limits import MAX_SIDECAR_BYTES, NESTING_LIMIT_MESSAGE, check_byte_count
from organizer.sources.metadata import Metadata
from organizer.sources.text import decode_text

Link = tuple[str, str | Metadata]  # A photo's path, and a sidecar's path or parsed metadata.

_HEAD_BYTES = 256 * 1024


class Sidecar:
    """A file that describes a photo. It is read and parsed at most once, however many formats inspect it."""

    def __init__(
        self, root: Path, path: str, photo_paths: tuple[str, ...] = (), limit: int = MAX_SIDECAR_BYTES
    ) -> None:
        self.root = root
        self.path = path
        self.photo_paths = photo_paths  # The item's files, the primary one first.
        self._limit = limit

    @cached_property
    def text(self) -> str:
        data = read_bytes(os.path.join(self.root, self.path), self._limit)
        if self.path.lower().endswith(".xz"):
            data = lzma.LZMADecompressor().decompress(data, MAX_SIDECAR_BYTES + 1)
            check_byte_count(len(data))
        return decode_text(data)

    @cached_property
    def head(self) -> str:
        """Return the first 256 KiB as ASCII, which suffices to detect the format of a file of any size."""
        with open(os.path.join(self.root, self.path), "rb") as file:
            data = file.read(_HEAD_BYTES)
        # Truncated bytes may be invalid text, but without UTF-16's NULs, column names are ASCII in every encoding.
        return data.replace(b"\0", b"").decode("ascii", "ignore")

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)


class Format(NamedTuple):
    """A metadata format. Every field is optional."""

    # The lowercase suffixes of the files that `read_sidecar` receives. Such a file is paired with the photo whose
    # name, with or without its extension, precedes the suffix.
    suffixes: tuple[str, ...] = ()
    # Returns None for a file in another format, and raises OrganizerError for a corrupt one.
    read_sidecar: Callable[[Sidecar], Metadata | None] | None = None
    # Links sidecars with other naming conventions, and reads files that describe many photos.
    find_links: Callable[[FileIndex], Iterable[Link]] | None = None


def parse_json(text: str, first_line: int = 1) -> Any:
    if not text.strip():
        raise OrganizerError("The file is empty.")
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise OrganizerError(NESTING_LIMIT_MESSAGE) from error
    except ValueError as error:
        line = getattr(error, "lineno", 1) + first_line - 1
        raise OrganizerError(f"Its JSON is truncated or malformed on line {line}.") from error
