"""The NUS-WIDE collection: each line of `All_Tags.txt` is a Flickr id and its tags, for a photo `NNNN_<id>.jpg`."""

from collections.abc import Iterator

from organizer.sources.file_index import FileIndex, get_file_name, group_paths, strip_extension
from organizer.sources.formats.base import Format, Link, Sidecar
from organizer.sources.limits import MAX_TABLE_BYTES
from organizer.sources.metadata import Metadata, SourceKind, validate_metadata


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    tables = [path for path in file_index.get_unpaired_files(".txt") if get_file_name(path).lower() == "all_tags.txt"]
    photos_by_id = group_paths(
        file_index.photos if tables else (), lambda photo: strip_extension(get_file_name(photo)).rpartition("_")[2]
    )
    for path in tables:
        with file_index.report_errors(path):
            for line in Sidecar(file_index.root, path, limit=MAX_TABLE_BYTES).text.replace("\r", "\n").split("\n"):
                flickr_id, *tags = line.split() or [""]
                for photo in photos_by_id.get(flickr_id, ()):
                    with file_index.report_errors(path):
                        yield photo, validate_metadata(Metadata(SourceKind.NUS_WIDE, keywords=tuple(tags)))


FORMAT = Format(find_links=_find_links)
