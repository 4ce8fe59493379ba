"""The export of labels and topics as keywords in XMP sidecars. No other code writes to the photo directory."""

import os
import stat
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from organizer.errors import OrganizerError
from organizer.export import files
from organizer.export.files import FileSkippedError
from organizer.export.plan import (
    ExportItem,
    ExportOptions,
    ExportPlan,
    ExportResult,
    ExportScope,
    ExportStep,
    summarize_steps,
)
from organizer.export.xmp import xml_spans
from organizer.export.xmp.editor import strip_exported_data
from organizer.export.xmp.keywords import SidecarTarget, TargetBuilder
from organizer.export.xmp.packet import EMPTY_SIDECAR, check_editable, has_export_records
from organizer.export.xmp.renderer import SidecarRenderer
from organizer.export.xmp.sidecar_paths import SidecarLocation, SidecarLocator
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime import atomic_write
from organizer.sources.limits import MAX_SIDECAR_BYTES, MEGABYTE

_MAX_CONCURRENT_WRITES = 32
_MAX_BATCH_BYTES = MEGABYTE  # Bounds the memory that concurrently parsed sidecars take.
_CONCURRENT_MODIFICATION = "Another program modified it during the export; export again."


class _SidecarEdit(NamedTuple):
    action: str
    location: SidecarLocation
    target: SidecarTarget
    digest: str | None  # Of the sidecar at planning time; None if it did not exist.
    byte_count: int

    @property
    def step(self) -> ExportStep:
        return ExportStep(self.action, self.location.path)


def plan_sidecars(scope: ExportScope, options: ExportOptions, job: Job) -> ExportPlan:
    """Plan the creation, update or removal of the sidecars of the photos in `scope`."""
    if options.destination is not None:
        raise OrganizerError(f"An XMP export writes beside the photos and takes no destination: {options.destination}.")
    edits, problems, visited_paths = [], list[Problem](), set[str]()
    locator, builder = SidecarLocator(scope.root, scope.tree.table.paths), TargetBuilder(scope, options)
    renderer = SidecarRenderer(scope.root, scope.cache_directory)
    offline_paths = []
    # A shared sidecar can hold the label of a photo that is not selected.
    skips_shared = scope.selected_rows is not None and not options.remove
    for item in scope.iter_items(job, "Reading sidecars"):
        if scope.offline.contains(item.photo.path):
            offline_paths.append(item.photo.path)
            continue
        locations = []
        with files.collect_errors(item.photo.path, problems):
            locations = [
                location for location in locator.list_sidecars(item.photo) if location.path not in visited_paths
            ]
        for location in locations:
            if skips_shared and not location.is_exclusive:
                continue
            visited_paths.add(location.path)
            with files.collect_errors(location.path, problems):
                if edit := _plan_edit(scope.root, location, item, builder, renderer):
                    edits.append(edit)
    steps = [edit.step for edit in edits]
    problems += scope.report_offline_photos(offline_paths)

    def run_edits(job: Job) -> ExportResult:
        completed_steps, run_problems = [], list(problems)
        for path in locator.stale_temporary_paths:
            with suppress(OSError):
                path.unlink()
        for step, future in _apply_edits(scope.root, edits, renderer, job):
            with files.collect_errors(step.path, run_problems):
                future.result()
                completed_steps.append(step)
        renderer.save_cache()
        return ExportResult(
            f"Keywords in {scope.root}: {summarize_steps(completed_steps, 'sidecar', use_past_tense=True)}.",
            run_problems,
        )

    summary = (
        f"{'Remove' if options.remove else 'Write'} keywords in {scope.root}: {summarize_steps(steps, 'sidecar')}."
    )
    return ExportPlan(summary, steps, problems, run_edits, scope.photo_count - len(offline_paths))


def _plan_edit(
    root: Path, location: SidecarLocation, item: ExportItem, builder: TargetBuilder, renderer: SidecarRenderer
) -> _SidecarEdit | None:
    path = os.path.join(root, location.path)
    build_target = partial(builder.build_target, item, is_exclusive=location.is_exclusive)
    try:
        old_content = _read_sidecar(path)
    except (FileSkippedError, OSError):
        if build_target(b"").has_content:
            raise
        return None
    has_records = has_export_records(content := old_content or b"")
    # A cached sidecar has no label of another feedback store, so its content does not affect its target.
    if has_records and renderer.is_current(location, content, build_target(b"")):
        return None
    target = build_target(content)
    if not target.has_content and not has_records:
        return None
    action = "create" if old_content is None else "update"
    if has_records or target.edits:
        new_content = renderer.render_sidecar(location, old_content, target)
        if new_content == old_content:
            return None
        action = "remove" if new_content is None else action
    elif old_content is not None:  # A first export changes every sidecar, so the plan need not render it.
        check_editable(old_content)
    mode = stat.S_IWUSR if old_content is None and not os.path.islink(path) else os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        raise FileSkippedError("It is a symbolic link, and its target may belong to another photo.")
    if not os.access(os.path.dirname(path), os.W_OK):
        raise FileSkippedError("Its directory is read-only.")
    if old_content is not None and not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise FileSkippedError("It is read-only.")
    return _SidecarEdit(action, location, target, _compute_digest(old_content), len(content))


def _read_sidecar(path: Path | str) -> bytes | None:
    """Return the content of `path`; None if it does not exist."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise FileSkippedError("It is not a regular file.")
    _check_size(status.st_size)
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_SIDECAR_BYTES:
        raise FileSkippedError(f"Its {byte_count:,} bytes exceed the limit of {MAX_SIDECAR_BYTES // MEGABYTE} MB.")


def _compute_digest(content: bytes | None) -> str | None:
    return None if content is None else files.compute_digest(content)


def _apply_edits(
    root: Path, edits: list[_SidecarEdit], renderer: SidecarRenderer, job: Job
) -> Iterator[tuple[ExportStep, Future[None]]]:
    """Apply `edits` in concurrent batches, because a disk commits many fsync calls in the time of one."""
    with ThreadPoolExecutor(_MAX_CONCURRENT_WRITES) as executor:
        done_count = 0
        while done_count < len(edits):
            job.report_progress("Writing sidecars", done_count, len(edits))
            batch = edits[done_count : done_count + _MAX_CONCURRENT_WRITES]
            while len(batch) > 1 and sum(edit.byte_count for edit in batch) > _MAX_BATCH_BYTES:
                batch.pop()
            futures = [executor.submit(_apply_edit, root, edit, renderer) for edit in batch]
            wait(futures)
            yield from zip((edit.step for edit in batch), futures, strict=True)
            done_count += len(batch)


def _apply_edit(root: Path, edit: _SidecarEdit, renderer: SidecarRenderer) -> None:
    path, media_path = root / edit.location.path, root / edit.location.media_path
    old_content = _read_sidecar(path)
    if _compute_digest(old_content) != edit.digest:
        raise FileSkippedError(_CONCURRENT_MODIFICATION)
    new_content = renderer.render_sidecar(edit.location, old_content, edit.target)
    if new_content is None:
        path.unlink()
        return
    _check_size(len(new_content))  # The next export must be able to read the result.
    xml_spans.check_syntax(new_content)
    if edit.target.is_cacheable:  # Fills the cache, if the next export would indeed leave the result unchanged.
        with suppress(FileSkippedError):
            renderer.render_sidecar(edit.location, new_content, edit.target)
    with atomic_write.reserve_temporary_path(path.parent) as temporary_path:
        is_new = old_content is None
        atomic_write.write_durably(temporary_path, new_content, media_path if is_new else path, is_derived=is_new)
        if old_content is None or (user_content := strip_exported_data(old_content)) == EMPTY_SIDECAR:
            _restrict_read_access(temporary_path, [media_path, *map(root.joinpath, edit.location.overridden_paths)])
        else:
            _write_backup(path, old_content, user_content)
        if _read_sidecar(path) != old_content:
            raise FileSkippedError(_CONCURRENT_MODIFICATION)
        temporary_path.replace(path)


def _restrict_read_access(path: Path, source_paths: list[Path]) -> None:
    """Make a generated sidecar no more readable than the files whose metadata it repeats."""
    for source_path in source_paths:
        with suppress(OSError):  # FAT and some network file systems have no modes.
            mode = stat.S_IMODE(path.stat().st_mode)
            if excess_bits := mode & ~source_path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
                path.chmod(mode & ~excess_bits)


def _write_backup(path: Path, content: bytes, user_content: bytes) -> None:
    """Save `content` under an unused name, unless a backup already holds the same `user_content`."""
    for number in count(1):
        backup_path = path.with_suffix(f"{'' if number == 1 else f'.{number}'}{path.suffix}.bak")
        if not os.path.lexists(backup_path):
            with atomic_write.reserve_temporary_path(path.parent) as temporary_path:
                atomic_write.write_durably(temporary_path, content, path)
                temporary_path.replace(backup_path)
            return
        with suppress(FileSkippedError, OSError):
            if strip_exported_data(_read_sidecar(backup_path) or b"") == user_content:
                return
