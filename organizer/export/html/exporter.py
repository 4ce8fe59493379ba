"""Export of a tree as a static web gallery: one page, and two JPEG files for each photo."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from organizer.errors import OrganizerError
from organizer.export import files
from organizer.export.destination import MODIFIED_REASON, PATH_OCCUPIED_REASON, OutputDirectory, OutputWriter
from organizer.export.html.images import encode_images
from organizer.export.html.previous_gallery import check_dropped_photos, read_image_keys
from organizer.export.html.public_names import build_public_tree
from organizer.export.html.public_photos import GalleryItem, select_photos
from organizer.export.html.template import render_page
from organizer.export.plan import (
    ExportOptions,
    ExportPlan,
    ExportResult,
    ExportScope,
    ExportStep,
    Omission,
    Publication,
    summarize_steps,
)
from organizer.formatting import format_count, format_list, format_size
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime.process_pool import map_in_workers

_PAGE_NAME = "index.html"
_IMAGE_DIRECTORY = "pictures/"
_IMAGE_PATH = re.compile(rf"{_IMAGE_DIRECTORY}[0-9a-f]{{2}}/[0-9a-f]{{14}}(-small)?\.jpg")
_TYPICAL_IMAGE_BYTES = 450_000
_TYPICAL_THUMBNAIL_BYTES = 25_000


def plan_gallery(scope: ExportScope, options: ExportOptions, job: Job) -> ExportPlan:
    """Plan a gallery of the publishable photos of `scope` in `options.destination`."""
    destination = OutputDirectory(scope, options, job, generated_paths=_IMAGE_PATH)
    page_path = destination.path / _PAGE_NAME
    if _PAGE_NAME in destination.modified_files or _PAGE_NAME in destination.unmanaged_files:
        raise OrganizerError(
            f"{page_path} is not as an export left it; move it away or choose another destination. "
            f"Until then, all earlier images remain in {destination.path / _IMAGE_DIRECTORY}."
        )
    problems: list[Problem] = []
    previous_keys = read_image_keys(page_path.read_bytes()) if _PAGE_NAME in destination.managed_files else {}
    existing_keys = {
        photo_id: key
        for photo_id, key in previous_keys.items()
        if all(
            path in destination.managed_files or path in destination.modified_files for path in _get_image_paths(key)
        )
    }
    items, omissions = select_photos(scope, existing_keys, job, problems)
    items_by_key = {item.public.key: item for item in items}
    expected_paths = {path for key in items_by_key for path in _get_image_paths(key)}
    destination.verify_library(scope.tree.table.fingerprints, expected_paths)
    if scope.is_partial:
        destination.limit_sample(np.array([item.fingerprint for item in items], np.int64))
    dropped_text = check_dropped_photos(scope, options, previous_keys, (item.public for item in items))
    problems += [Problem(path, MODIFIED_REASON) for path in destination.modified_files]
    problems += [
        Problem(path, PATH_OCCUPIED_REASON)
        for path in sorted(destination.unmanaged_files)
        if path.startswith(_IMAGE_DIRECTORY)
    ]
    missing_paths = expected_paths.difference(
        destination.managed_files, destination.modified_files, destination.unmanaged_files
    )
    pending_items = [
        item for key, item in sorted(items_by_key.items()) if not missing_paths.isdisjoint(_get_image_paths(key))
    ]
    stale_entries = [
        entry for path, entry in destination.managed_files.items() if path not in expected_paths and path != _PAGE_NAME
    ]

    page, publication = _build_page(scope, items, omissions)
    steps = [ExportStep("create", path) for path in sorted(missing_paths)]
    if not _is_page_current(destination, page):
        steps.append(ExportStep("replace" if _PAGE_NAME in destination.managed_files else "create", _PAGE_NAME))
    steps += [ExportStep("remove", entry.path) for entry in stale_entries]
    byte_count = len(page) + sum(map(_estimate_bytes, pending_items))
    if steps:
        files.check_free_space(destination.path, byte_count, len(missing_paths))
    notes = dropped_text + _summarize_omissions(publication.omissions)

    def write_gallery(job: Job) -> ExportResult:
        run_problems = list(problems)
        with destination.open_writer() as writer:
            failed_keys = set(_write_images(scope.root, pending_items, missing_paths, writer, job, run_problems))
            written_items = [item for item in items if item.public.key not in failed_keys]
            content = _build_page(scope, written_items, omissions)[0] if failed_keys else page
            if not _is_page_current(destination, content):
                writer.write_file(_PAGE_NAME, content)
            for done_count, entry in enumerate(stale_entries):
                job.report_progress("Removing old pictures", done_count, len(stale_entries))
                with files.collect_errors(entry.path, run_problems):
                    writer.remove_file(entry)
        photos_text = format_count(len(written_items), "photo")
        return ExportResult(f"The gallery of {photos_text} is ready: open {page_path}.{notes}", run_problems)

    photo_count = format_count(len(items), "photo")
    summary = f"Make a gallery of {photo_count} in {destination.path}: {summarize_steps(steps, 'file')}."
    size_text = f" It needs about {format_size(byte_count)}." if pending_items else ""
    return ExportPlan(summary + size_text + notes, steps, problems, write_gallery, len(items), publication)


def _build_page(
    scope: ExportScope, items: Sequence[GalleryItem], omissions: list[Omission]
) -> tuple[bytes, Publication]:
    """Render the page, and describe it from the same values."""
    root, withheld_names = build_public_tree(scope, items)
    photos = [item.public for item in items]
    nodes = [root] if scope.branch or scope.is_flat else root.children
    publication = Publication(
        photo_count=len(photos),
        folder_names=[path for node in nodes for path in node.list_paths()],
        titles=sorted({photo.title for photo in photos if photo.title}, key=str.casefold),
        tags=sorted({tag for photo in photos for tag in photo.tags}, key=str.casefold),
        omissions=sorted([*withheld_names, *omissions], key=lambda omission: omission.kind),
    )
    return render_page(root, photos), publication


def _summarize_omissions(omissions: Sequence[Omission]) -> str:
    kind_counts = Counter(omission.kind for omission in omissions)
    counts = [format_count(count, kind) for kind, count in kind_counts.items()]
    return f" Left out for privacy: {format_list(counts, len(counts))}." if counts else ""


def _get_image_paths(key: str) -> tuple[str, str]:
    """Return the paths of an image and its thumbnail. model.js builds the same paths."""
    stem = f"{_IMAGE_DIRECTORY}{key[:2]}/{key[2:]}"
    return f"{stem}.jpg", f"{stem}-small.jpg"


def _estimate_bytes(item: GalleryItem) -> int:
    return min(item.source_size, _TYPICAL_IMAGE_BYTES) + min(item.source_size, _TYPICAL_THUMBNAIL_BYTES)


def _is_page_current(destination: OutputDirectory, content: bytes) -> bool:
    return _PAGE_NAME in destination.managed_files and destination.managed_files[
        _PAGE_NAME
    ].digest == files.compute_digest(content)


def _write_images(
    root: Path,
    items: list[GalleryItem],
    missing_paths: set[str],
    writer: OutputWriter,
    job: Job,
    problems: list[Problem],
) -> Iterator[str]:
    """Write the images of `items` that are in `missing_paths`, and yield the key of each item that fails."""
    if not items:
        return
    sources = ((root / item.source_path, item.orientation) for item in items)
    batches = map_in_workers(
        encode_images, sources, on_crash=lambda _: "The picture is damaged.", job=job, batch_size=16
    )
    results = (result for batch in batches for result in batch)
    for done_count, (item, result) in enumerate(zip(items, results, strict=True)):
        job.report_progress("Making pictures", done_count, len(items))
        problem_count = len(problems)
        with files.collect_errors(item.source_path, problems):
            if isinstance(result, str):
                raise files.FileSkippedError(result)
            for path, content in zip(_get_image_paths(item.public.key), result, strict=True):
                if path in missing_paths:
                    writer.write_file(path, content)
        if len(problems) > problem_count:
            yield item.public.key
