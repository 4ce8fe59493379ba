"""The directory exporter: the tree as directories of copies or links."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import xxhash

from organizer.errors import OrganizerError
from organizer.export import files
from organizer.export.destination import OutputDirectory, OutputWriter, compute_link_digest
from organizer.export.directory.diff import DirectoryDiff, FileTransfer
from organizer.export.directory.source_matching import attach_source
from organizer.export.manifest import ManifestEntry
from organizer.export.plan import ExportOptions, ExportPlan, ExportResult, ExportScope, ExportStep, summarize_steps
from organizer.formatting import format_count, format_size
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime import atomic_write
from organizer.sources.file_content import are_exact_copies
from organizer.sources.file_index import get_directory_prefix

_CHUNK_BYTES = 1 << 20


def plan_directory_export(scope: ExportScope, options: ExportOptions, job: Job) -> ExportPlan:
    """Plan the export of `scope` to the directory `options.destination`, without writing anything."""
    destination = OutputDirectory(scope, options, job)
    destination.verify_library(scope.tree.table.fingerprints)
    diff = DirectoryDiff(scope, destination, options.link, job)
    steps = list(_list_steps(diff, destination))
    byte_count = sum(transfer.source.size for transfer in diff.iter_transfers() if transfer.link == "copy")
    if steps:
        files.check_free_space(destination.path, byte_count, len(diff.transfers))
    if options.link == "hard":
        _check_hard_links(scope.root, diff.iter_transfers(), destination.path)
    description = f"{format_count(diff.photo_count, 'photo')} to {destination.path}"

    def run_export(job: Job) -> ExportResult:
        completed_steps: list[ExportStep] = []
        problems = list(diff.problems)
        with destination.open_writer() as writer:
            executor = _DiffExecutor(scope.root, destination, diff, writer, job, problems)
            for index, (step, operation) in enumerate(zip(steps, executor.list_operations(), strict=True)):
                job.report_progress("Exporting files", index, len(steps))
                with files.collect_errors(step.path, problems):
                    operation()
                    completed_steps.append(step)
        return ExportResult(
            f"Exported {description}: {summarize_steps(completed_steps, 'file', use_past_tense=True)}.", problems
        )

    space_note = f" It needs {format_size(byte_count)}." if byte_count else ""
    problems = diff.problems + [_describe_archival(*paths) for paths in diff.archive_paths.items()]
    return ExportPlan(
        f"Export {description}: {summarize_steps(steps, 'file')}.{space_note}",
        steps,
        problems,
        run_export,
        diff.photo_count,
    )


def _check_hard_links(root: Path, transfers: Iterable[FileTransfer], output_directory: Path) -> None:
    output_device = files.find_existing_ancestor(output_directory).stat().st_dev
    for prefix in sorted({get_directory_prefix(source.path) for _, source, link in transfers if link == "hard"}):
        if (root / prefix).stat().st_dev != output_device:
            raise OrganizerError(
                f"Hard links work only within one drive, and {output_directory} is not on the drive of "
                f"{root / prefix}; export copies or symbolic links instead."
            )


def _list_steps(diff: DirectoryDiff, destination: OutputDirectory) -> Iterator[ExportStep]:
    """Yield the steps in the order of `_DiffExecutor.list_operations`."""
    yield from (ExportStep("move", path) for _, path in diff.moves)
    yield from (ExportStep("update", path) for path in diff.permission_updates)
    for path, _, link in diff.iter_transfers():
        yield ExportStep("replace" if path in destination.managed_files else "copy" if link == "copy" else "link", path)
    yield from (ExportStep("archive" if path in diff.archive_paths else "remove", path) for path in diff.removals)


def _describe_archival(path: str, archive_path: str) -> Problem:
    return Problem(path, f"The photo folder no longer has this version, so it is kept as {archive_path}.")


class _DiffExecutor:
    """The operations of a `DirectoryDiff`. Archived files are appended to `problems`."""

    def __init__(
        self,
        root: Path,
        destination: OutputDirectory,
        diff: DirectoryDiff,
        writer: OutputWriter,
        job: Job,
        problems: list[Problem],
    ) -> None:
        self._root = root
        self._destination = destination
        self._diff = diff
        self._writer = writer
        self._job = job
        self._problems = problems
        self._failed_sources: set[str] = set()

    def list_operations(self) -> Iterator[Callable[[], None]]:
        yield from (partial(self._writer.move_file, *move) for move in self._diff.moves)
        for entry in self._diff.permission_updates.values():
            yield partial(self._writer.update_permissions, entry, self._root / entry.source)
        yield from (partial(self._transfer_file, transfer) for transfer in self._diff.iter_transfers())
        yield from (partial(self._remove_file, entry) for entry in self._diff.removals.values())

    def _transfer_file(self, transfer: FileTransfer) -> None:
        source_path = self._root / transfer.source.path
        self._failed_sources.add(transfer.source.path)
        with self._writer.reserve_temporary_path(transfer.path) as temporary_path:
            digest = ""
            if transfer.link == "copy":
                digest = _copy_file(source_path, temporary_path, self._job)
            elif transfer.link == "hard":
                os.link(source_path.resolve(), temporary_path)
            else:
                temporary_path.symlink_to(source_path.absolute())
                digest = compute_link_digest(temporary_path)
            if previous_entry := self._destination.managed_files.get(transfer.path):
                self._protect_last_copy(previous_entry, source_path)
            status = temporary_path.lstat()
            entry = ManifestEntry(transfer.path, transfer.link, digest, status.st_size, status.st_mtime_ns)
            self._writer.commit_file(temporary_path, attach_source(entry, transfer.source))
        self._failed_sources.discard(transfer.source.path)

    def _remove_file(self, entry: ManifestEntry) -> None:
        if entry.source in self._failed_sources:
            raise files.FileSkippedError(f"Its original, {entry.source}, could not be exported again, so it was kept.")
        self._protect_last_copy(entry, self._root / entry.source)
        if entry.path in self._destination.managed_files:
            self._writer.remove_file(entry)

    def _protect_last_copy(self, entry: ManifestEntry, source_path: Path) -> None:
        """Archive the file of `entry` as planned, or raise FileSkippedError unless `source_path` has its bytes."""
        exported_path = self._destination.path / entry.path
        if entry.link == "symbolic" or not os.path.lexists(exported_path):
            return
        if archive_path := self._diff.archive_paths.get(entry.path):
            self._writer.archive_file(entry.path, archive_path)
            self._problems.append(_describe_archival(entry.path, archive_path))
        elif not are_exact_copies(exported_path, source_path):
            raise files.FileSkippedError(
                f"It no longer equals {source_path}, so this may be the last copy; it was kept."
            )


def _copy_file(source: Path, target: Path, job: Job) -> str:
    """Copy `source` with its permissions and times, in chunks so that `job` can cancel, and return its digest."""
    digest = xxhash.xxh3_128()
    with source.open("rb", buffering=0) as source_file, atomic_write.create_file(target, source) as target_file:
        status = os.fstat(source_file.fileno())
        while chunk := source_file.read(_CHUNK_BYTES):
            job.raise_if_cancelled()
            digest.update(chunk)
            target_file.write(chunk)
    with suppress(OSError):  # Some network file systems do not support setting times.
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return digest.hexdigest()
