"""Directory listing. It is the only work in a scan of an unchanged library, so it opens no file."""

import os
import stat
import sys
from array import array
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128

from organizer.errors import OrganizerError
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime import change_times
from organizer.sources.export_markers import EXPORT_MARKER
from organizer.sources.extensions import MEDIA_EXTENSIONS
from organizer.sources.files import create_problem, get_stat_signature
from organizer.sources.text import normalize_name

TAGSPACES_DIRECTORY = ".ts"  # Hidden, but contains sidecars.

_SKIPPED_NAMES = frozenset(
    {
        *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb"),  # Network drives.
        *("$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx"),
        *("thumbs.db", "desktop.ini", "ipod photo cache", "captureone", "__pycache__", "node_modules"),
    }
)
_SKIPPED_SUFFIXES = (".xmp.bak", ".lrdata", ".lrcat-data")
_LIBRARY_SUFFIXES = (".photoslibrary/", ".photolibrary/", ".aplibrary/", ".cocatalog/", ".lrlibrary/")
_ORIGINALS_DIRECTORIES = ("originals", "masters")
_SKIP_MARKERS = (EXPORT_MARKER, "CACHEDIR.TAG")
_PROGRESS_INTERVAL = 4096
_HAS_LISTED_INODES = sys.platform != "win32"
_HAS_PLACEHOLDERS = sys.platform in ("win32", "darwin")
# FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_OPEN and FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS.
_WINDOWS_PLACEHOLDER_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
_MACOS_DATALESS_FLAG = 0x40000000


class DirectoryListing(NamedTuple):
    prefix: str  # Relative to the root: empty, or ending in "/".
    stat_signatures: dict[str, int]  # By file name, a hash of size, mtime and change time.


class DirectoryNode(NamedTuple):
    inode: int
    device: int  # 0 if the listing does not report it, as on Windows.
    is_link: bool = False
    is_volume: bool = False  # A link or a mount point.


class DirectorySnapshot(NamedTuple):
    root: Path
    directories: list[DirectoryListing]
    problems: list[Problem]
    digest: str  # Changes whenever a file's name, size or times do.
    nodes: dict[str, DirectoryNode]  # By prefix: the listed directories and their subdirectories.
    placeholder_count: int = 0  # Media files that are omitted because opening them would download them.
    is_truncated: bool = False  # The listing stopped at `max_entry_count`.


def is_skipped(name: str) -> bool:
    """Return whether scans ignore files and directories called `name`."""
    if name[:1] == ".":
        return name != TAGSPACES_DIRECTORY
    name = name.lower()
    return name in _SKIPPED_NAMES or name.endswith(_SKIPPED_SUFFIXES)


def list_directory_tree(
    root: Path,
    *,
    excluded: Sequence[str] = (),
    job: Job,
    max_entry_count: int = sys.maxsize,
    other_roots: Iterable[Path] = (),
    start_prefixes: Iterable[str] = ("",),
    known_prefixes: Collection[str] = (),
) -> DirectorySnapshot:
    """List the files below `root` breadth first, without the `excluded` subdirectories and the skipped names.

    The listing stops after `max_entry_count` directory entries, which bounds the time of a startup preview. It starts
    at the directories `start_prefixes`, and descends neither into `known_prefixes` nor into `other_roots`.
    """
    walker = _DirectoryWalker(root, excluded, job, max_entry_count, other_roots, known_prefixes)
    try:
        for prefix in start_prefixes:
            walker.start_listing(prefix)
    except FileNotFoundError as error:
        raise OrganizerError(f"The directory {root} does not exist, or its drive is not connected.") from error
    except NotADirectoryError as error:
        raise OrganizerError(f"{root} is a file, not a directory.") from error
    except OSError as error:
        raise OrganizerError(f"The directory {root} cannot be read: {str(error.strerror).lower()}.") from error
    walker.visit_pending()
    problems = sorted(walker.problems)
    digest = _compute_digest(walker.directories, problems, walker.placeholder_count)
    return DirectorySnapshot(
        root, walker.directories, problems, digest, walker.nodes, walker.placeholder_count, walker.is_exhausted
    )


class _DirectoryWalker:
    def __init__(
        self,
        root: Path,
        excluded: Sequence[str],
        job: Job,
        max_entry_count: int,
        other_roots: Iterable[Path],
        known_prefixes: Collection[str],
    ) -> None:
        self.nodes: dict[str, DirectoryNode] = {}
        self._other_roots, self._known_prefixes = list(other_roots), known_prefixes
        self.directories: list[DirectoryListing] = []
        self.problems: list[Problem] = []
        self.placeholder_count = 0
        self._job = job
        self._real_root = Path(os.path.realpath(root))
        self._excluded = {normalize_name(os.path.normpath(root / name.replace("\\", "/"))) for name in excluded}
        self._root = root
        self._pending: deque[tuple[str, str]] = deque()  # (prefix, path with symlinks resolved)
        self._visited = set(map(str, self._other_roots))
        self._file_count = 0
        self._remaining_entry_count = max_entry_count

    @property
    def is_exhausted(self) -> bool:
        return not self._remaining_entry_count

    def start_listing(self, prefix: str) -> None:
        real_path = os.path.realpath(self._root / prefix)
        if prefix not in self.nodes:
            stat_result = os.stat(real_path)
            self.nodes[prefix] = DirectoryNode(stat_result.st_ino if _HAS_LISTED_INODES else 0, stat_result.st_dev)
        self._visited.discard(real_path)
        try:
            self.visit_directory(prefix, real_path)
        except OSError as error:
            if not prefix:
                raise
            self.problems.append(create_problem(prefix[:-1], error))

    def visit_pending(self) -> None:
        while self._pending and self._remaining_entry_count:
            prefix, real_path = self._pending.popleft()
            try:
                self.visit_directory(prefix, real_path)
            except OSError as error:
                self.problems.append(create_problem(prefix[:-1], error))

    def visit_directory(self, prefix: str, real_path: str) -> None:
        if real_path in self._visited:
            return
        self._visited.add(real_path)
        stat_signatures: dict[str, int] = {}
        other_entries, placeholder_names = [], []
        listed_times = change_times.iterate_change_times(real_path) if change_times.IS_CTIME_CREATION_TIME else ()
        times_by_name = dict(islice(listed_times, self._remaining_entry_count))
        with os.scandir(real_path) as entries:
            for index, entry in enumerate(islice(entries, self._remaining_entry_count)):
                self._remaining_entry_count -= 1
                name = entry.name
                if not index % _PROGRESS_INTERVAL:
                    self._job.report_progress("Looking for photos", self._file_count + index)
                if prefix and name in _SKIP_MARKERS:
                    return
                if is_skipped(name):
                    continue
                try:
                    if entry.is_file():
                        stat_result = entry.stat()
                        change_time = times_by_name.get(name) if times_by_name and not entry.is_symlink() else None
                        stat_signatures[name] = hash(get_stat_signature(entry, stat_result, change_time))
                        if _HAS_PLACEHOLDERS and _is_placeholder(stat_result):
                            placeholder_names.append(name)
                    else:
                        other_entries.append(entry)
                except OSError as error:
                    self.problems.append(create_problem(prefix + name, error))
        is_partial = prefix and not self._remaining_entry_count
        if is_partial and any(os.path.lexists(os.path.join(real_path, name)) for name in _SKIP_MARKERS):
            return
        if placeholder_names:
            self._omit_placeholders(stat_signatures, placeholder_names)
        self._file_count += len(stat_signatures)
        self.directories.append(DirectoryListing(prefix, stat_signatures))
        for entry in sorted(other_entries, key=lambda entry: entry.name):
            if _may_contain_photos(prefix or f"{self._root.name}/", entry.name):
                self._enqueue_directory(prefix + entry.name, entry, self.nodes[prefix].device)

    def _omit_placeholders(self, stat_signatures: dict[str, int], names: list[str]) -> None:
        """Remove the media files in `names`. Sidecars stay if any photo does, because they may mark it as hidden."""
        media_names = {name for name in stat_signatures if os.path.splitext(name)[1].lower() in MEDIA_EXTENSIONS}
        omitted_names = media_names.intersection(names)
        self.placeholder_count += len(omitted_names)
        for name in names if media_names and omitted_names == media_names else omitted_names:
            del stat_signatures[name]

    def _enqueue_directory(self, path: str, entry: os.DirEntry[str], parent_device: int) -> None:
        """Enqueue the subdirectory `path`, unless it is hidden, excluded or reachable by another path."""
        if self._excluded and normalize_name(os.path.normpath(self._root / path)) in self._excluded:
            return
        try:
            stat_result = entry.stat(follow_symlinks=False)
        except OSError as error:
            self.problems.append(create_problem(path, error))
            return
        if _is_hidden(stat_result) and entry.name != TAGSPACES_DIRECTORY:
            return
        if entry.is_symlink() or getattr(stat_result, "st_reparse_tag", False):  # The second is a junction on Windows.
            self._follow_symlink(path, entry.path)
        elif entry.is_dir():
            is_mount_point = stat_result.st_dev not in (0, parent_device) and parent_device != 0
            self._add_node(
                path, entry.path, DirectoryNode(stat_result.st_ino, stat_result.st_dev, is_volume=is_mount_point)
            )

    def _add_node(self, path: str, real_path: str, node: DirectoryNode) -> None:
        self.nodes[prefix := f"{path}/"] = node
        if prefix not in self._known_prefixes:
            self._pending.append((prefix, real_path))

    def _follow_symlink(self, path: str, link: str) -> None:
        target = Path(os.path.realpath(link))
        if not os.path.exists(target):
            self.problems.append(Problem(path, "The target of the symbolic link does not exist."))
            return
        overlaps_root = target.is_relative_to(self._real_root) or self._real_root.is_relative_to(target)
        overlaps_root |= any(map(target.is_relative_to, self._other_roots))
        # Directories of a cloud drive also have a reparse tag, and resolve to themselves.
        if target.is_dir() and (target == Path(link) or not overlaps_root):
            stat_result, is_link = target.stat(), target != Path(link)
            inode = stat_result.st_ino if _HAS_LISTED_INODES else 0
            self._add_node(path, str(target), DirectoryNode(inode, stat_result.st_dev, is_link, is_link))


def _may_contain_photos(parent: str, name: str) -> bool:
    """Return False for directories of previews: in another program's library, all except the originals."""
    if parent.lower().endswith(_LIBRARY_SUFFIXES):
        return name.lower() in _ORIGINALS_DIRECTORIES
    return not f"/{parent}".endswith(f"/{TAGSPACES_DIRECTORY}/")


def _is_hidden(stat_result: os.stat_result) -> bool:
    has_hidden_attribute = getattr(stat_result, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    return bool(has_hidden_attribute or getattr(stat_result, "st_flags", 0) & stat.UF_HIDDEN)


def _is_placeholder(stat_result: os.stat_result) -> bool:
    has_recall_attribute = getattr(stat_result, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER_ATTRIBUTES
    return bool(has_recall_attribute or getattr(stat_result, "st_flags", 0) & _MACOS_DATALESS_FLAG)


def _compute_digest(directories: list[DirectoryListing], problems: list[Problem], placeholder_count: int) -> str:
    digest = xxh3_128(ascii((problems, placeholder_count)).encode())
    for prefix, stat_signatures in directories:
        if stat_signatures:
            digest.update(os.fsencode("\0".join((prefix, *stat_signatures))))
            digest.update(array("q", stat_signatures.values()).tobytes())
    return digest.hexdigest()
