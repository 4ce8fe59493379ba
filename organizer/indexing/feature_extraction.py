"""The pass over a library that computes the missing thumbnails and vectors, with at most one decode per photo."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from organizer.imaging.thumbnail_cache import ImageSource, ThumbnailCache, get_entry_name
from organizer.indexing import thumbnail_retention
from organizer.indexing.extraction_workers import BATCH_SIZE, ExtractionTask, run_tasks
from organizer.indexing.extractors import HASH_EXTRACTOR, SHARPNESS_EXTRACTOR, FeatureExtractor, open_feature_store
from organizer.jobs import Job, StageId
from organizer.model.photos import ImageReference
from organizer.runtime.process_pool import call_unpacked, map_in_workers
from organizer.storage.feature_store import FeatureStore
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from organizer.indexing.extraction_workers import Vectors

EXTRACTION_STAGE = "Looking at photos"
SAMPLE_COUNTS = (300, 1200, 4800)  # The progress checkpoints at which the window first indexes partial results.
_SAVE_INTERVAL_SECONDS = 0.5


def extract_catalog(stores: Stores, extractor: FeatureExtractor | None, job: Job) -> int:
    """Give each online photo a thumbnail, a hash, a sharpness and the vector of `extractor`; count those processed."""
    state = thumbnail_retention.get_catalog_state(stores)
    extractors = [HASH_EXTRACTOR, SHARPNESS_EXTRACTOR, *filter(None, [extractor])]
    photo_count, skipped_count = _extract_images(stores, extractors, stores.catalog.list_images(), job, True)
    if not skipped_count:
        thumbnail_retention.record_complete_pass(stores, state)
    if photo_count:
        thumbnail_retention.evict_unused_thumbnails(stores)
    return photo_count


def extract_missing(
    stores: Stores, extractors: Sequence[FeatureExtractor], images: Sequence[ImageReference], job: Job
) -> None:
    """Compute the vectors of `extractors` that the online photos among `images` lack."""
    _extract_images(stores, extractors, images, job, False)


def extract_copy_details(stores: Stores, images: Sequence[ImageReference], job: Job) -> FeatureStore:
    """Compute the missing `copy_verification` descriptors, which need more than a thumbnail, and return their store."""
    from organizer.features import copy_verification

    store = open_feature_store(copy_verification.DESCRIPTOR_ID)
    images, keys = _list_unique_images(stores, images)
    if images := [images[row] for row in np.flatnonzero(~store.has_vectors(keys)).tolist()]:
        function = partial(call_unpacked, copy_verification.compute_descriptor)
        items = [(stores.root_directory / image.path, image.orientation) for image in images]
        batches = map_in_workers(function, items, on_crash=lambda _: None, job=job, batch_size=BATCH_SIZE)
        with closing(batches):  # type: ignore[type-var]
            _save_results(stores, [store], images, ({0: vector} for vector in chain.from_iterable(batches)), job)
    return store


def compute_vector_keys(fingerprints: ArrayLike, orientations: ArrayLike) -> NDArray[np.int64]:
    """Return the keys in a `FeatureStore`: the fingerprint, altered if a sidecar reorients the image."""
    return np.asarray(fingerprints, np.int64) ^ (np.asarray(orientations, np.int64) - 1)


def order_sample_first(item_count: int) -> NDArray[np.intp]:
    """Return a permutation of path-ordered items whose prefixes of `SAMPLE_COUNTS` items are evenly spaced.

    Each sample, and the remainder, keeps path order, so that a spinning disk reads them in one sweep.
    """
    tiers = np.full(item_count, len(SAMPLE_COUNTS))
    for tier, sample_count in reversed(list(enumerate(SAMPLE_COUNTS))):
        if sample_count < item_count:
            tiers[np.arange(sample_count) * item_count // sample_count] = tier
    return np.argsort(tiers, kind="stable")


def _extract_images(
    stores: Stores,
    extractors: Sequence[FeatureExtractor],
    images: Sequence[ImageReference],
    job: Job,
    needs_thumbnails: bool,
) -> tuple[int, int]:
    """Return the number of photos processed, and the number of those that were unreadable."""
    for extractor in extractors:
        extractor.prepare_model(job)
    cache, feature_stores = ThumbnailCache(), [extractor.open_store() for extractor in extractors]
    images, keys = _list_unique_images(stores, images)
    is_missing = np.stack([~store.has_vectors(keys) for store in feature_stores], axis=1)
    if needs_thumbnails and cache.is_writable():
        names = cache.list_entry_names()
        lacks_thumbnail = np.array([get_entry_name(i.fingerprint, i.orientation) not in names for i in images], bool)
        # Recomputing the first vector records a failure, so that an undecodable file is tried once.
        is_missing[:, 0] |= lacks_thumbnail & ~feature_stores[0].has_failures(keys)
    rows = np.flatnonzero(is_missing.any(axis=1))
    if not len(rows):
        return 0, 0
    rows = rows[order_sample_first(len(rows))]
    tasks = (
        ExtractionTask(_get_source(stores, images[row]), tuple(np.flatnonzero(is_missing[row]).tolist()))
        for row in rows
    )
    with closing(run_tasks(extractors, tasks, cache, job)) as batches:  # type: ignore[type-var]
        results = chain.from_iterable(batches)
        return len(rows), _save_results(stores, feature_stores, [images[row] for row in rows], results, job)


def _list_unique_images(
    stores: Stores, images: Iterable[ImageReference]
) -> tuple[list[ImageReference], NDArray[np.int64]]:
    """Return one online image per key, in path order, and the keys."""
    offline = stores.catalog.get_status().offline
    unique = {image[:2]: image for image in images if not (offline.prefixes and offline.contains(image.path))}
    ordered = sorted(unique.values(), key=lambda image: image.path)
    return ordered, compute_vector_keys([i.fingerprint for i in ordered], [i.orientation for i in ordered])


def _get_source(stores: Stores, image: ImageReference) -> ImageSource:
    return ImageSource(stores.root_directory / image.path, image.orientation, image.fingerprint)


def _save_results(
    stores: Stores,
    feature_stores: Sequence[FeatureStore],
    images: Sequence[ImageReference],
    results: Iterator[Vectors],
    job: Job,
) -> int:
    """Save the result of each of `images`, also on cancellation. Return the number skipped as unreadable."""
    pending: dict[int, Vectors] = {}
    skipped_count, save_time = 0, 0.0

    def save_pending() -> None:
        for index, store in enumerate(feature_stores):
            if vectors := [(key, result[index]) for key, result in pending.items() if index in result]:
                store.save_vectors(vectors)
        pending.clear()

    job.report_progress(EXTRACTION_STAGE, 0, len(images), StageId.EXTRACT_FEATURES)
    try:
        for done_count, (image, result) in enumerate(zip(images, results, strict=True), 1):
            if all(vector is not None for vector in result.values()) or _is_readable(_get_source(stores, image).path):
                pending[int(compute_vector_keys(image.fingerprint, image.orientation))] = result
            else:
                skipped_count += 1
            if time.monotonic() >= save_time or done_count == len(images):
                save_pending()
                save_time = time.monotonic() + _SAVE_INTERVAL_SECONDS
                job.report_progress(EXTRACTION_STAGE, done_count, len(images), StageId.EXTRACT_FEATURES)
    finally:
        save_pending()
    return skipped_count


def _is_readable(path: Path) -> bool:
    """Test whether `path` can be read. A locked or offline file is not corrupt, so it is retried later."""
    with suppress(OSError), path.open("rb") as file:
        return bool(file.read(1))
    return False
