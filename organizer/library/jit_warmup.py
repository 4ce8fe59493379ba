"""Ahead-of-time compilation of the numba kernels, and the location of their cache."""

import os
from contextlib import suppress
from pathlib import Path

from organizer.indexing.cache_version import compute_code_version
from organizer.jobs import Job
from organizer.runtime.app_directories import get_cache_directory
from organizer.runtime.background_process import run_in_subprocess

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def configure_numba_cache() -> None:
    """Move numba's cache to the user's cache directory if the package is read-only. Call before importing numba."""
    if not os.access(_PACKAGE_DIRECTORY / "cluster", os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(get_cache_directory() / "kernels"))


def compile_kernels_in_subprocess(job: Job) -> None:
    """Fill numba's cache, once per code version. Compiling holds the GIL for many seconds."""
    configure_numba_cache()
    if not _get_marker_path().exists():
        run_in_subprocess(compile_kernels, job)


def compile_kernels(job: Job) -> None:
    """Run every kernel of the default method on a tiny input, unless that was done for this code version."""
    if _get_marker_path().exists():
        return
    job.report_progress("Preparing for first use")
    from organizer.cluster import labels
    from organizer.cluster.topics import model as topics
    from organizer.cluster.types import PhotoFeatures
    from organizer.hierarchy.topic_names import name_topics
    from organizer.model.photos import Photo, PhotoTable
    from organizer.tags.matrix import build_tag_table

    topics.compile_kernels()
    photos = [Photo(str(row), row, (f"kind{row % 2}", f"sort{row % 4}")) for row in range(16)]
    tags = build_tag_table(photos)
    model = topics.fit_topic_model(PhotoFeatures(tags.matrix, PhotoTable.from_photos(photos).fingerprints), job)
    name_topics(topics.cut_tree(model, model.auto_vigilance), tags)
    job.raise_if_cancelled()
    labels.compile_kernels()
    with suppress(OSError):
        _get_marker_path().parent.mkdir(parents=True, exist_ok=True)
        _get_marker_path().touch()


def _get_marker_path() -> Path:
    return get_cache_directory() / "kernels" / f"compiled-{compute_code_version()}"
