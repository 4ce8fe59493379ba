"""Reads changed items into catalog entries."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from xxhash import xxh3_64_intdigest

from organizer.jobs import Job, StageId
from organizer.model.photos import Problem
from organizer.runtime.process_pool import map_in_workers
from organizer.sources.item_reader import Item, read_item
from organizer.storage.photo_catalog import CatalogEntry

READING_STAGE = "Reading photos"
_SAVE_INTERVAL_SECONDS = 0.3
# Starting a worker takes longer than reading this many items. These formats need no decoder that could crash.
_MAX_INLINE_COUNT = 32
_INLINE_EXTENSIONS = (".jpg", ".jpeg", ".png")


def read_batches(root_directory: Path, root_prefix: str, items: list[Item], job: Job) -> Iterator[list[CatalogEntry]]:
    """Yield the entries of `items`, one list per transaction. Progress counts the items that the caller has stored."""
    if not items:
        return
    job.report_progress(READING_STAGE, 0, len(items), StageId.READ_METADATA)
    pending: list[CatalogEntry] = []
    done_count, last_save_time = 0, time.monotonic()
    read, on_crash = partial(_read_entries, root_directory, root_prefix), partial(_create_crash_entries, root_prefix)
    paths = (path for item in items for path in item.list_paths())
    if len(items) <= _MAX_INLINE_COUNT and all(path.lower().endswith(_INLINE_EXTENSIONS) for path in paths):
        batches: Iterable[list[list[CatalogEntry]]] = [list(map(read, items))]
    else:
        batches = map_in_workers(read, items, on_crash=on_crash, job=job)
    for batch in batches:
        pending += chain.from_iterable(batch)
        done_count += len(batch)
        if time.monotonic() - last_save_time > _SAVE_INTERVAL_SECONDS or done_count == len(items):
            yield pending
            last_save_time, pending = time.monotonic(), []
            job.report_progress(READING_STAGE, done_count, len(items), StageId.READ_METADATA)


def _read_entries(root_directory: Path, root_prefix: str, item: Item) -> list[CatalogEntry]:
    results = read_item(root_directory, item)
    transient = [problem for result in results for problem in result.problems if problem.is_transient]
    signature = _compute_retry_signature(item, transient) if transient else item.signature
    entries = [CatalogEntry(r.path, signature, r.photo, r.aliases, r.problems) for r in results]
    return [entry.replace_prefix("", root_prefix, len(root_prefix)) for entry in entries] if root_prefix else entries


def _create_crash_entries(root_prefix: str, item: Item) -> list[CatalogEntry]:
    problem = Problem(root_prefix + item.path, "Reading it crashed the decoder, or took too long.")
    return [CatalogEntry(problem.path, _compute_retry_signature(item, [problem]), None, (), (problem,))]


def _compute_retry_signature(item: Item, problems: list[Problem]) -> int:
    """Return a signature that differs from `item`'s, so scans retry it, and is stable while `problems` are the same."""
    return xxh3_64_intdigest(ascii((item.signature, problems)).encode()) >> 1
