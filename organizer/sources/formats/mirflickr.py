"""The MIRFLICKR collection: `imN.jpg` has its tags, one a line, in `meta/tags/tagsN.txt`."""

import re
from collections.abc import Iterator

from organizer.sources.file_index import FileIndex
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.metadata import Metadata, SourceKind

_TAG_FILE = re.compile(r"(|.*?/)(?:meta/)?tags(?:_raw)?/tags(\d+)\.txt", re.IGNORECASE | re.DOTALL)


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    sidecars_by_photo: dict[str, str] = {}
    for path in file_index.get_unpaired_files(".txt"):  # In order, so `tags` is preferred to `tags_raw`.
        if match := _TAG_FILE.fullmatch(path):
            candidates = file_index.get_subtree_index("").get(f"im{match[2]}", [])
            for photo in file_index.find_photos(f"{match[1]}im{match[2]}") or (
                candidates if len(candidates) == 1 else []
            ):
                sidecars_by_photo.setdefault(photo, path)
    yield from sidecars_by_photo.items()


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    return (
        Metadata(SourceKind.MIRFLICKR, keywords=tuple(sidecar.text.splitlines()))
        if _TAG_FILE.fullmatch(sidecar.path)
        else None
    )


FORMAT = Format((".txt",), _read_sidecar, _find_links)
