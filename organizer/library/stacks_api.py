"""`Library.stacks`: bursts, edits and copies."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from organizer.errors import OrganizerError
from organizer.formatting import format_list
from organizer.indexing.feature_extraction import compute_vector_keys, extract_copy_details
from organizer.indexing.index import Index
from organizer.jobs import Job, Runner
from organizer.library.edit_result import EditResult
from organizer.library.file_summaries import describe_files, read_file_size, read_photos
from organizer.library.path_resolution import PathResolver, PhotoSelection
from organizer.library.photo_edits_api import PhotoEditsApi
from organizer.library.pictures_api import load_measures
from organizer.library.recovery import Provider
from organizer.model.photos import Photo, PhotoSet, PhotoTable
from organizer.model.stacks import Stacks
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_INLINE_PHOTO_COUNT = 2000  # Up to this size, the search takes less time than starting a process.


class StacksApi:
    def __init__(
        self, stores: Stores, resolver: PathResolver, index: Provider[Index], edits: PhotoEditsApi, run_work: Runner
    ) -> None:
        self._stores, self._resolver, self._index, self._edits = stores, resolver, index, edits
        self._run_work = run_work

    def __call__(self, job: Job | None = None, *, extract: bool = True) -> Stacks:
        """Return all stacks, including rejected photos. With `extract`, first hash the photos that lack a hash."""
        job = job or Job()

        def find_stacks(index: Index) -> Stacks:
            table = index.data.table
            work = partial(_find_stacks, self._stores, table, extract)
            rows, offsets = work(job) if len(table) <= _MAX_INLINE_PHOTO_COUNT else self._run_work(work, job)
            return Stacks(PhotoSet(table, rows), offsets)

        return self._index.read(find_stacks, job)

    def describe_files(self, photos: PhotoSet, job: Job | None = None) -> list[str]:
        """Return the resolution and the file size of each of `photos`, as text."""
        return self._run_work(partial(describe_files, self._stores, photos.paths), job or Job())

    def keep(self, photos: PhotoSelection, job: Job | None = None) -> EditResult:
        """Pick `photos` and reject the other photos of their stacks, as one undo step."""
        kept_paths = self._resolver.find_selected_items(photos).keys()
        stacks = [paths for stack in self(job) if not kept_paths.isdisjoint(paths := stack.paths)]
        members = {path for paths in stacks for path in paths}
        if unstacked := sorted(kept_paths - members):
            raise OrganizerError(f"{format_list(unstacked)} {'is' if len(unstacked) == 1 else 'are'} in no stack.")
        return self._edits.keep_and_reject(list(kept_paths), sorted(members - kept_paths))


def _find_stacks(
    stores: Stores, table: PhotoTable, extract: bool, job: Job
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Return the rows and the offsets of `Stacks`."""
    from organizer.features.stacks import find_stacks, rank_members

    hashes, sharpness = load_measures(stores, table.fingerprints, table.orientations, extract, job)
    job.report_progress("Finding stacks")

    def read_rows(rows: NDArray[np.intp]) -> list[Photo]:
        return read_photos(stores, [table.paths[row] for row in rows.tolist()])

    stacks = find_stacks(table, hashes, read_rows, partial(_verify_pairs, stores, table, job))
    rows = np.concatenate([np.empty(0, np.intp), *stacks])
    offsets, photos = np.cumsum([0, *map(len, stacks)]), read_rows(rows)
    file_sizes = [read_file_size(stores, photo.path) for photo in photos]
    for start, stack in zip(offsets, stacks, strict=False):
        span = slice(start, start + len(stack))
        rows[span] = stack[rank_members(photos[span], sharpness[stack].tolist(), file_sizes[span])]
    return rows.astype(np.int32), offsets


def _verify_pairs(stores: Stores, table: PhotoTable, job: Job, pairs: NDArray[np.intp]) -> NDArray[np.bool_]:
    from organizer.features.copy_verification import cluster_descriptors

    rows, indices = np.unique(pairs, return_inverse=True)
    store = extract_copy_details(stores, PhotoSet(table, rows.astype(np.int32)).list_images(), job)
    keys = compute_vector_keys(table.fingerprints[rows], table.orientations[rows])
    is_same = np.ones(len(pairs), bool)
    if (descriptors := store.load_vectors(keys)) is not None:
        for index in np.flatnonzero(descriptors[indices, 0].all(axis=1)):  # Both are graphics.
            is_same[index] = not cluster_descriptors(descriptors[indices[index]]).any()
    return is_same
