"""Derives from a listing what later scans need to know about its directories and volumes."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from organizer.scanning.listing import LibraryListing
from organizer.scanning.volumes import SAMPLE_SIZE, create_volume, find_root_prefix, is_empty
from organizer.sources.directory_walk import DirectorySnapshot
from organizer.sources.file_index import get_directory_prefix
from organizer.sources.item_reader import Item
from organizer.sources.pairing import PairingResult
from organizer.storage.directory_catalog import DirectoryRecord, Volume
from organizer.storage.stores import Stores

# The files that can describe photos in other directories. A text file can only if it is not a photo's own sidecar.
_SHARED_EXTENSIONS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".eng", ".xz", ".txt")


def find_shared_prefixes(snapshot: DirectorySnapshot, pairing: PairingResult) -> set[str]:
    """Return the directories of `snapshot` whose files cannot be paired without those of other directories."""
    linked_prefixes, own_text_files = set[str](), set[str]()
    for item in pairing.items:
        prefixes = {get_directory_prefix(path) for part in _iterate_parts(item) for path in (part.path, *part.sidecars)}
        if len(prefixes) > 1 or item.rows:
            linked_prefixes |= prefixes
        elif item.sidecars:
            own_text_files.update(path for path in item.sidecars if path.endswith(".txt"))
    source_prefixes = {
        prefix
        for prefix, names in snapshot.directories
        if any(name.lower().endswith(_SHARED_EXTENSIONS) and prefix + name not in own_text_files for name in names)
    }
    if linked_prefixes or pairing.problems:  # A table may have rows for photos that have yet to arrive below it.
        for prefix, _ in snapshot.directories:
            if not source_prefixes.isdisjoint(accumulate((f"{name}/" for name in prefix.split("/")), initial="")):
                linked_prefixes.add(prefix)
    return linked_prefixes | source_prefixes


def list_records(root_prefix: str, snapshot: DirectorySnapshot, shared_prefixes: set[str]) -> list[DirectoryRecord]:
    return [
        DirectoryRecord(
            root_prefix + prefix,
            root_prefix + get_directory_prefix(prefix[:-1]) if prefix else None,
            snapshot.nodes[prefix].inode,
            prefix in shared_prefixes,
        )
        for prefix, _ in snapshot.directories
    ]


def mark_uncovered_mount_points(stores: Stores, listing: LibraryListing) -> bool:
    """Record as a volume each empty directory that has replaced one with photos, and return whether there is any.

    Deleting a directory's photos leaves its inode, while unmounting uncovers another directory. This finds the mounts
    that have no device number of their own, such as bind mounts.
    """
    directories, volumes = stores.catalog.directories, dict[str, Volume]()
    for root_prefix, snapshot in listing.snapshots.items():

        def is_replaced(prefix: str, root_prefix: str = root_prefix, snapshot: DirectorySnapshot = snapshot) -> bool:
            record = directories.get_directory(root_prefix + prefix)
            return bool(record and record.inode != snapshot.nodes[prefix].inode)

        parent_prefixes = {get_directory_prefix(prefix[:-1]) for prefix in snapshot.nodes}
        for prefix, names in snapshot.directories:
            if (
                not (names or prefix in parent_prefixes)
                and stores.catalog.has_items(root_prefix + prefix)
                and is_replaced(prefix)
                # Some file systems number all directories anew at each mount.
                and not is_replaced(get_directory_prefix(prefix[:-1]))
                and is_empty(snapshot.root / prefix)
            ):
                volumes[root_prefix + prefix] = Volume([(snapshot.root / prefix).as_posix()], [], {}, is_deletable=True)
    if volumes:
        directories.save_volumes(directories.get_volumes() | volumes)
    return bool(volumes)


def save_volumes(stores: Stores, listing: LibraryListing, pairings: Mapping[str, PairingResult]) -> None:
    """Sample each volume of the full `listing` anew, and keep the records of the disconnected ones."""
    previous, roots = stores.catalog.directories.get_volumes(), stores.get_roots()
    volumes = {
        prefix: volume
        for prefix, volume in previous.items()
        if listing.is_retained(prefix) and find_root_prefix(prefix, roots) is not None
    }
    for root_prefix, snapshot in listing.snapshots.items():
        volume_prefixes = {prefix for prefix, node in snapshot.nodes.items() if node.is_volume}
        paths_by_volume: dict[str, list[str]] = {"": []}
        owners: dict[str, str] = {}
        for prefix, _ in snapshot.directories:  # Parents come first.
            owners[prefix] = prefix if prefix in volume_prefixes else owners.get(get_directory_prefix(prefix[:-1]), "")
        for item in pairings[root_prefix].items:
            prefix = owners[get_directory_prefix(item.path)]
            paths_by_volume.setdefault(prefix, []).append(item.path.removeprefix(prefix))
        for prefix, paths in paths_by_volume.items():
            sample_paths = paths[:: len(paths) // SAMPLE_SIZE + 1]
            volume = create_volume(snapshot.root / prefix, sample_paths, previous.get(root_prefix + prefix))
            volumes[root_prefix + prefix] = volume._replace(is_deletable=snapshot.nodes[prefix].is_link)
    stores.catalog.directories.save_volumes(volumes)


def _iterate_parts(item: Item) -> Iterator[Item]:
    yield item
    for part in (*item.companions, *item.copies):
        yield from _iterate_parts(part)
