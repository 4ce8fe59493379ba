"""One-time generation of the demo directory."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from organizer.errors import OrganizerError
from organizer.jobs import Job
from organizer.runtime import app_directories
from organizer.runtime.process_pool import map_in_workers

_DEMO_VERSION = 2  # Increment when the images or tags change, so that they are regenerated.
_PROGRESS_CAPTION = "Drawing the demo"
_STALE_AGE_SECONDS = 3600


def generate_demo(job: Job) -> Path:
    """Return the demo's photo directory, generating it atomically if it does not exist."""
    directory = app_directories.get_cache_directory() / f"demo-{_DEMO_VERSION}" / "Demo"
    if directory.is_dir():
        return directory
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        _delete_stale_directories(directory.parent)
        with tempfile.TemporaryDirectory(
            prefix="partial-", dir=directory.parent, ignore_cleanup_errors=True
        ) as temporary_directory:
            staging_directory = Path(temporary_directory, directory.name)
            _write_photos(staging_directory, job)
            staging_directory.rename(directory)
    except OSError as error:
        if not directory.is_dir():  # Otherwise another process created it first.
            raise OrganizerError(f"The demo cannot be written to {directory}: {error.strerror or error}.") from error
    return directory


def _delete_stale_directories(parent: Path) -> None:
    for temporary_directory in parent.glob("partial-*"):
        if time.time() - temporary_directory.stat().st_mtime > _STALE_AGE_SECONDS:
            shutil.rmtree(temporary_directory, ignore_errors=True)


def _write_photos(directory: Path, job: Job) -> None:
    from organizer.demo.photo_specs import generate_photo_specs
    from organizer.demo.writer import write_photo

    specs = generate_photo_specs()
    done_count = 0
    job.report_progress(_PROGRESS_CAPTION, done_count, len(specs))
    write_spec = partial(write_photo, directory)
    for batch in map_in_workers(write_spec, specs, on_crash=write_spec, job=job, batch_size=8):
        done_count += len(batch)
        job.report_progress(_PROGRESS_CAPTION, done_count, len(specs))
