"""`Library.index`: all stages of the pipeline in one call, overlapped where they are independent."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from organizer.jobs import Job
from organizer.library.pipeline import IndexPipeline
from organizer.model.settings import Settings
from organizer.runtime.process_pool import wait_for_result
from organizer.scanning.scanner import ScanReport


class IndexReport(NamedTuple):
    scan: ScanReport
    analyzed: int  # The number of photos that lacked a thumbnail or a vector.


def run_all_stages(pipeline: IndexPipeline, settings: Settings, job: Job) -> IndexReport:
    scan_report = pipeline.scan_directory(job)
    side_job = Job()
    with ThreadPoolExecutor(1, "index") as executor:
        # The index uses one core, so the part of it that needs no pixels runs beside the decoders.
        future = executor.submit(pipeline.refresh_index if settings.pixels == "off" else _preload_index_code, side_job)
        try:
            photo_count = pipeline.extract_features(job, needs_thumbnails=True)
            job.report_progress("Finding topics")
            wait_for_result(future, job)
        finally:
            side_job.cancel()
    pipeline.refresh_index(job)
    return IndexReport(scan_report, photo_count)


def _preload_index_code(job: Job) -> None:
    """Load the modules, kernels and tables that the index needs."""
    import numpy as np

    from organizer.cluster.topics.model import compile_kernels
    from organizer.geo.reverse_geocoding import reverse_geocode
    from organizer.indexing import builder  # noqa: F401

    reverse_geocode(np.zeros((1, 2), np.float32))
    job.raise_if_cancelled()
    compile_kernels()
