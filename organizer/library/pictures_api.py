"""`Library.pictures`: thumbnails, the embedding model, similar photos and duplicates."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.features.perceptual_hash import HASH_BYTES
from organizer.features.sharpness import SHARPNESS_DTYPE
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.indexing.extractors import (
    CLASSIC_EXTRACTOR,
    HASH_EXTRACTOR,
    SHARPNESS_EXTRACTOR,
    ModelExtractor,
    get_model_directory,
)
from organizer.indexing.feature_extraction import compute_vector_keys, extract_catalog, extract_copy_details
from organizer.indexing.index import Index
from organizer.jobs import Job, Runner
from organizer.library.file_summaries import read_photos
from organizer.library.library_settings import LibrarySettings
from organizer.library.model_offer import ModelOffer, is_offer_due
from organizer.library.recovery import Provider
from organizer.model.directories import OfflinePaths
from organizer.model.photos import ImageReference, PhotoSet, PhotoTable
from organizer.sources.file_content import are_exact_copies
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.imaging.thumbnail_service import ThumbnailService


class DuplicateSet(NamedTuple):
    photos: PhotoSet
    exact: bool  # The files are identical byte for byte.


class ImageMeasures(NamedTuple):
    """Per row of a table. A photo that is not analyzed yet, or cannot be decoded, has zeros."""

    hashes: NDArray[np.uint8]  # (photo_count, HASH_BYTES): perceptual hashes.
    sharpness: NDArray[np.float32]  # (photo_count,): higher is sharper; comparable among photos of one scene.


class PicturesApi:
    def __init__(self, stores: Stores, settings: LibrarySettings, index: Provider[Index], run_work: Runner) -> None:
        self._stores, self._settings, self._index, self._run_work = stores, settings, index, run_work
        self._thumbnails: ThumbnailService | None = None
        self._thumbnails_lock = Lock()

    @property
    def thumbnails(self) -> ThumbnailService:
        """The service for thumbnails and previews. Its worker processes stop when the library closes."""
        from organizer.imaging.thumbnail_service import ThumbnailService

        with self._thumbnails_lock:
            self._thumbnails = self._thumbnails or ThumbnailService()
            return self._thumbnails

    def get_source(self, image: ImageReference, offline: OfflinePaths) -> ImageSource:
        """Return the argument with which to request `image` from `thumbnails`. Does no I/O."""
        is_offline = offline.contains(image.path)
        return ImageSource(self._stores.root_directory / image.path, image.orientation, image.fingerprint, is_offline)

    def load_measures(self, table: PhotoTable, job: Job | None = None, *, extract: bool = True) -> ImageMeasures:
        """Return the hashes and sharpness of `table`. With `extract`, first analyze the photos that lack them."""
        return self._run_work(
            partial(load_measures, self._stores, table.fingerprints, table.orientations, extract), job or Job()
        )

    def get_download_megabytes(self) -> int:
        """Return the size of the embedding model's download, or 0 if the model is installed."""
        from organizer.features.siglip.model import DOWNLOAD_MB

        settings = self._settings.current
        return 0 if settings.model_folder or ModelExtractor().is_ready() else DOWNLOAD_MB

    def count_untagged(self) -> int:
        """Count the photos that have no usable tag."""
        return self._index.read(lambda index: int((np.diff(index.data.keywords.matrix.indptr) == 0).sum()))

    def get_model_offer(self) -> ModelOffer | None:
        """Return the offer of the embedding model, or None if it is in use or nearly all photos have keywords."""
        if self._settings.current.pixels == "model":
            return None
        counts = self.count_untagged(), self._index.read(lambda index: len(index.data.table))
        return ModelOffer(*counts, self.get_download_megabytes()) if is_offer_due(*counts) else None

    def use_model(self, job: Job | None = None, *, folder: str | os.PathLike[str] | None = None) -> None:
        """Load the embedding model from `folder` or download it, and enable it in the stored settings."""
        settings = self._settings.current
        if folder is not None:
            settings = replace(settings, model_folder=os.path.abspath(folder))
        self._run_work(ModelExtractor(get_model_directory(settings)).prepare_model, job or Job())
        self._settings.save(pixels="model", model_folder=settings.model_folder)

    def similar(self, photos: PhotoSet, limit: int = 200, job: Job | None = None) -> PhotoSet:
        """Rank up to `limit` other photos by similarity to `photos`: by embeddings, else tags, else descriptors."""
        from organizer.search.embedding_similarity import rank_by_similarity
        from organizer.search.tag_similarity import rank_by_tags

        job = job or Job()
        data = self._index.read(lambda index: index.data, job)
        rows = photos.map_rows(data.table)
        embeddings = data.embeddings
        if embeddings is None or not embeddings[rows].any():
            if len(matches := rank_by_tags(data.tags.matrix, rows, limit)):
                return PhotoSet(data.table, matches)
            embeddings = self._run_work(partial(_load_descriptors, self._stores, data.table), job)
        return PhotoSet(data.table, rows[:0] if embeddings is None else rank_by_similarity(embeddings, rows, limit))

    def duplicates(self, job: Job | None = None) -> list[DuplicateSet]:
        """Return the groups of exact and near copies. The first call hashes every photo."""
        job = job or Job()
        table = self._index.read(lambda index: index.data.table, job)
        groups = self._run_work(partial(_group_duplicates, self._stores, table), job)
        results = []
        for index, rows in enumerate(groups):
            job.report_progress("Comparing files", index, len(groups))
            photos = PhotoSet(table, np.array(rows, np.int32))
            paths = [self._stores.root_directory / path for path in photos.paths]
            results.append(DuplicateSet(photos, len(set(photos.fingerprints)) == 1 and are_exact_copies(*paths)))
        return results

    def close(self) -> None:
        if self._thumbnails:
            self._thumbnails.close()


def load_measures(
    stores: Stores, fingerprints: NDArray[np.int64], orientations: NDArray[np.int8], extract: bool, job: Job
) -> ImageMeasures:
    if extract:
        extract_catalog(stores, None, job)
    keys = compute_vector_keys(fingerprints, orientations)
    hashes, sharpness = (e.open_store().load_vectors(keys) for e in (HASH_EXTRACTOR, SHARPNESS_EXTRACTOR))
    return ImageMeasures(
        np.zeros((len(keys), HASH_BYTES), np.uint8) if hashes is None else hashes,
        np.zeros(len(keys), np.float32) if sharpness is None else sharpness.view(SHARPNESS_DTYPE).ravel(),
    )


def _load_descriptors(stores: Stores, table: PhotoTable, job: Job) -> NDArray[np.float16] | None:
    extract_catalog(stores, CLASSIC_EXTRACTOR, job)
    return CLASSIC_EXTRACTOR.load_embeddings(compute_vector_keys(table.fingerprints, table.orientations))


def _group_duplicates(stores: Stores, table: PhotoTable, job: Job) -> list[list[int]]:
    from organizer.features.duplicates import find_duplicate_groups, split_group

    extract_catalog(stores, None, job)
    job.report_progress("Comparing photos")
    fingerprints, keys = table.fingerprints, compute_vector_keys(table.fingerprints, table.orientations)
    groups = find_duplicate_groups(fingerprints, HASH_EXTRACTOR.open_store().load_vectors(keys))

    near_groups = [rows for rows in groups if len(set(fingerprints[rows])) > 1]
    candidates = PhotoSet(table, np.concatenate([np.empty(0, np.int32), *near_groups]))
    # A camera's photo is no screenshot or document, so it need not be decoded again.
    needs_details = [photo.is_video or not photo.camera for photo in read_photos(stores, candidates.paths)]
    store = extract_copy_details(stores, PhotoSet(table, candidates.rows[needs_details]).list_images(), job)
    descriptors, start = store.load_vectors(keys[candidates.rows]), 0
    verified_groups = [rows for rows in groups if len(set(fingerprints[rows])) == 1]
    for rows in near_groups:
        job.raise_if_cancelled()
        verified_groups += split_group(rows, None if descriptors is None else descriptors[start : start + len(rows)])
        start += len(rows)
    return sorted(rows.tolist() for rows in verified_groups)
