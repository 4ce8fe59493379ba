"""The worker side of feature extraction. It imports little, since every worker process loads it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import ImageSource, ThumbnailCache
from organizer.imaging.thumbnails import load_thumbnail_image
from organizer.jobs import Job
from organizer.runtime.process_pool import map_in_workers

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL import Image

    from organizer.indexing.extractors import FeatureExtractor

    Vectors = dict[int, NDArray[Any] | None]  # By extractor index; None if the file cannot be decoded.

BATCH_SIZE = 8


class ExtractionTask(NamedTuple):
    source: ImageSource
    extractor_indices: tuple[int, ...]


def run_tasks(
    extractors: Sequence[FeatureExtractor], tasks: Iterable[ExtractionTask], cache: ThumbnailCache | None, job: Job
) -> Iterator[list[Vectors]]:
    """Yield the results of `tasks` in order, in batches."""
    return map_in_workers(
        partial(_load_image, cache),
        tasks,
        on_crash=lambda task: dict.fromkeys(task.extractor_indices),
        job=job,
        batch_function=partial(_extract_batch, extractors),
        batch_size=BATCH_SIZE,
        low_priority=True,
    )


def _load_image(cache: ThumbnailCache | None, task: ExtractionTask) -> tuple[Image.Image | None, tuple[int, ...]]:
    try:
        return load_thumbnail_image(cache, task.source), task.extractor_indices
    except OrganizerError:
        return None, task.extractor_indices


def _extract_batch(
    extractors: Sequence[FeatureExtractor], batch: list[tuple[Image.Image | None, tuple[int, ...]]]
) -> list[Vectors]:
    results: list[Vectors] = [dict.fromkeys(indices) for _, indices in batch]
    for index, extractor in enumerate(extractors):
        if images := {row: image for row, (image, indices) in enumerate(batch) if image and index in indices}:
            for row, vector in zip(images, extractor.extract_batch(list(images.values())), strict=True):
                results[row][index] = vector
    return results
