"""The part of an index in which each row depends on one photo alone, so that an update reads only changed photos."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from organizer.geo.place_resolution import resolve_places
from organizer.indexing.index import IndexInputs
from organizer.jobs import Job
from organizer.model.photo_edits import apply_edits
from organizer.model.photos import Photo, PhotoTable, StatedLocation, compute_natural_key
from organizer.model.places import Place
from organizer.tags.occurrences import RowSpellings, collect_spellings, merge_spellings

if TYPE_CHECKING:
    from numpy.typing import NDArray

Value = TypeVar("Value", bound=Hashable)

_BATCH_SIZE = 2048


class IndexRows(NamedTuple):
    table: PhotoTable
    spellings: RowSpellings
    keyword_paths: NDArray[np.object_]  # `Photo.hierarchical`, a tuple per row.
    places: list[Place]
    place_indices: NDArray[np.int32]  # Per row, an index into `places`, or -1.


def read_rows(photos: Iterable[Photo], photo_count: int, inputs: IndexInputs, job: Job) -> IndexRows:
    """Compute the rows of `photos`, which are in path order, with the user's edits in `inputs`."""
    tables = [PhotoTable.from_photos([])]  # One per batch, since the photos take far more memory than their columns.
    locations: list[StatedLocation | None] = []
    keyword_paths: list[tuple[str, ...]] = []
    shared_paths: dict[tuple[str, ...], tuple[str, ...]] = {}

    def collect_photos(iterator: Iterator[Photo]) -> Iterator[Photo]:
        while batch := [apply_edits(photo, inputs.corrections) for photo in islice(iterator, _BATCH_SIZE)]:
            job.report_progress("Reading tags", len(locations), photo_count)
            tables.append(PhotoTable.from_photos(batch))
            locations.extend(photo.location for photo in batch)
            keyword_paths.extend(shared_paths.setdefault(photo.hierarchical, photo.hierarchical) for photo in batch)
            yield from batch

    spellings = collect_spellings(collect_photos(iter(photos)), inputs.rules)
    table = _merge_tables(tables, np.arange(len(locations)))
    return IndexRows(table, spellings, np.fromiter(keyword_paths, object), *resolve_places(table.positions, locations))


def merge_rows(old: IndexRows, new: IndexRows, old_rows: NDArray[np.int64]) -> IndexRows:
    """Interleave two sets of rows. `old_rows` has each result row's row in `old`, or -1 for the next row of `new`."""
    sources = old_rows.copy()  # Into the concatenation of `old` and `new`.
    sources[old_rows < 0] = len(old.table) + np.arange(len(new.table))
    return IndexRows(
        _merge_tables([old.table, new.table], sources),
        merge_spellings(old.spellings, new.spellings, sources),
        np.concatenate([old.keyword_paths, new.keyword_paths])[sources],
        *_merge_categories([(old.places, old.place_indices), (new.places, new.place_indices)], sources),
    )


def _merge_tables(tables: Sequence[PhotoTable], sources: NDArray[np.int64]) -> PhotoTable:
    """Return the rows `sources` of the concatenation of `tables`. It is fastest if most are from the first table."""
    columns = {
        name: np.concatenate([getattr(table, name) for table in tables])[sources]
        for name, values in vars(tables[0]).items()
        if isinstance(values, np.ndarray)
    }
    paths = list(map([path for table in tables for path in table.paths].__getitem__, sources.tolist()))
    directories, indices = _merge_categories([(t.directories, t.directory_indices) for t in tables], sources)
    directory_ranks = np.argsort(sorted(range(len(directories)), key=directories.__getitem__)).astype(np.int32)
    columns["directory_indices"] = directory_ranks[indices]
    columns["name_ranks"] = _merge_name_ranks(paths, columns["name_ranks"], sources < len(tables[0]))
    return replace(tables[0], paths=paths, directories=sorted(directories), **columns)


def _merge_name_ranks(paths: Sequence[str], ranks: NDArray[np.int32], is_old: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return the ranks of `paths` by file name. `ranks` orders the old rows, so few of their keys are needed."""

    @cache
    def get_key(row: int) -> str:
        return f"{compute_natural_key(paths[row].rpartition('/')[2])}\0{row:010}"

    old_rows = np.flatnonzero(is_old)
    old_order = old_rows[ranks[old_rows].argsort()].tolist()
    new_order = sorted(np.flatnonzero(~is_old).tolist(), key=get_key)
    positions = np.array([bisect_left(old_order, get_key(row), key=get_key) for row in new_order], np.intp)
    return np.insert(np.array(old_order, np.intp), positions, new_order).argsort().astype(np.int32)


def _merge_categories(
    columns: Sequence[tuple[Sequence[Value], NDArray[np.int32]]], sources: NDArray[np.int64]
) -> tuple[list[Value], NDArray[np.int32]]:
    """Merge `columns` of (distinct values, indices or -1). The result has the used values, by first occurrence."""
    values: list[Value] = []
    index_arrays = []
    for column_values, column_indices in columns:
        index_arrays.append(np.where(column_indices < 0, -1, column_indices + len(values)))
        values += column_values
    indices = np.concatenate(index_arrays)[sources]
    merged_indices: dict[Value, int] = {}
    mapping = np.full(len(values) + 1, -1, np.int32)
    for index in dict.fromkeys(indices[indices >= 0].tolist()):
        mapping[index] = merged_indices.setdefault(values[index], len(merged_indices))
    return list(merged_indices), mapping[indices]
