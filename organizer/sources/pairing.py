"""Grouping of media files into items, and linking of items to sidecars and table rows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from organizer.formatting import format_count, format_list
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.sources import companions, takeout_copies
from organizer.sources.directory_walk import DirectorySnapshot
from organizer.sources.extensions import UNSUPPORTED_EXTENSIONS
from organizer.sources.file_index import FileIndex, get_directory_prefix, get_extension, get_file_name, group_paths
from organizer.sources.formats import FORMATS
from organizer.sources.formats.base import Link
from organizer.sources.item_reader import Item, read_item
from organizer.sources.metadata import Metadata

_STAGE = "Matching photos with their tags"
_PROGRESS_INTERVAL = 8192
_LIGHTROOM_SAMPLE_SIZE = 40


class PairingResult(NamedTuple):
    items: list[Item]  # In path order.
    problems: list[Problem]  # Excluding those of the snapshot.
    advice: list[str]


def pair_files(snapshot: DirectorySnapshot, job: Job) -> PairingResult:
    """Return the items of `snapshot`, each with its candidate companions, sidecars and table rows."""
    job.report_progress(_STAGE)
    file_index = FileIndex(snapshot)
    sources: defaultdict[str, list[str | Metadata]] = defaultdict(list)
    for index, (photo, source) in enumerate(_find_links(file_index)):
        if not index % _PROGRESS_INTERVAL:
            job.raise_if_cancelled()
        sources[photo].append(source)
        if isinstance(source, str):
            file_index.paired_sidecars.add(source)
    originals = takeout_copies.find_album_copies(file_index, lambda photo: _is_mergeable(sources.get(photo, [])))
    copy_paths = group_paths(sorted(originals), originals.__getitem__)
    primary_files = companions.find_primary_files(file_index, excluded=originals)
    companion_paths = group_paths(sorted(primary_files), primary_files.__getitem__)

    def create_item(path: str) -> Item:
        companion_items = tuple(map(create_item, companion_paths.get(path, ())))
        copies = tuple(map(create_item, copy_paths.get(path, ())))
        return _create_item(file_index, path, companion_items, copies, sources.get(path, []))

    items = []
    for index, photo in enumerate(file_index.photos):
        if not index % _PROGRESS_INTERVAL:
            job.report_progress(_STAGE, index, len(file_index.photos))
        if photo not in primary_files and photo not in originals:
            items.append(create_item(photo))
    advice = [*_get_placeholder_advice(snapshot), *_get_unsupported_advice(file_index)]
    return PairingResult(items, file_index.problems, advice + _get_lightroom_advice(file_index, items))


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    all_suffixes = sorted({suffix for format_ in FORMATS for suffix in format_.suffixes}, key=len, reverse=True)
    for extension, suffixes in group_paths(all_suffixes, get_extension).items():
        for path in file_index.get_files(extension):
            for suffix in suffixes:
                if path[-len(suffix) :].lower() == suffix and (photos := file_index.find_photos(path[: -len(suffix)])):
                    yield from ((photo, path) for photo in photos)
                    break
    for format_ in FORMATS:
        if format_.find_links:
            yield from format_.find_links(file_index)


def _is_mergeable(sources: list[str | Metadata]) -> bool:
    """Return whether a file has only the sources that Takeout writes, and is not in a directory such as Trash."""
    return all(get_extension(s) == ".json" if isinstance(s, str) else not s.hidden_reason for s in sources)


def _create_item(
    file_index: FileIndex,
    path: str,
    companion_items: tuple[Item, ...],
    copies: tuple[Item, ...],
    sources: list[str | Metadata],
) -> Item:
    sidecars = tuple(sorted({part for part in sources if isinstance(part, str)}))
    rows = tuple(part for part in sources if isinstance(part, Metadata))
    # Without the item's directory, so that the signature is the same at another mount point.
    prefix = get_directory_prefix(path)
    stat_signatures = [(file.removeprefix(prefix), file_index.stat_signatures[file]) for file in (path, *sidecars)]
    parts = [(part.path.removeprefix(prefix), part.signature) for part in (*companion_items, *copies)]
    signature = xxh3_64_intdigest(ascii((stat_signatures, rows, parts)).encode()) - (1 << 63)
    return Item(path, signature, companion_items, sidecars, rows, copies)


def _get_placeholder_advice(snapshot: DirectorySnapshot) -> list[str]:
    if not snapshot.placeholder_count:
        return []
    count_text = format_count(snapshot.placeholder_count, "photo")
    return [f"The library omits {count_text} stored only in the cloud; make them available offline to add them."]


def _get_unsupported_advice(file_index: FileIndex) -> list[str]:
    if not (paths := file_index.get_files(*UNSUPPORTED_EXTENSIONS)):
        return []
    extensions = format_list(sorted(set(map(get_extension, paths))))
    return [f"The library omits {format_count(len(paths), 'picture')} in an unsupported format: {extensions}."]


def _get_lightroom_advice(file_index: FileIndex, items: list[Item]) -> list[str]:
    """Return advice if there is a Lightroom catalog and most sampled photos have no keywords."""
    if not (catalogs := file_index.get_files(".lrcat")):
        return []
    photos = [read_item(file_index.root, item)[0].photo for item in items[:: len(items) // _LIGHTROOM_SAMPLE_SIZE + 1]]
    if 2 * sum(bool(photo and (photo.keywords or photo.hierarchical)) for photo in photos) >= len(photos):
        return []
    return [
        f"The Lightroom catalog {get_file_name(min(catalogs, key=len))} may hold keywords that these photos lack: "
        "in Lightroom, select all photos and choose Metadata > Save Metadata to Files."
    ]
