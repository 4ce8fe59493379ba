"""Libraries of a given size, and timers."""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.command import Context
from benchmarks.datasets import create_download, read_items, resample_items
from organizer import Library
from organizer.model.photos import Photo
from organizer.runtime.app_directories import get_cache_directory, get_data_directory
from organizer.storage.photo_catalog import CatalogEntry
from organizer.storage.stores import Stores

DATASET = "mirflickr-all"
SMALL_COUNT, MEDIUM_COUNT, LARGE_COUNT = 500, 20_015, 100_000  # MEDIUM_COUNT is the size of DATASET.
ORGANIZER_COMMAND = (sys.executable, "-m", "organizer")
_CATALOG_BATCH_SIZE = 50_000


class SpeedContext(Context):
    def __init__(self, options, scratch_directory):
        super().__init__(options, scratch_directory)
        os.environ["ORGANIZER_HOME"] = str(scratch_directory / "home")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Users do not compile every module at every start.
        self.photo_counts = sorted(set(map(self.limit_count, (SMALL_COUNT, MEDIUM_COUNT, LARGE_COUNT))))
        with Library(self.create_catalog([("warm-up",)] * 10), background=True) as library:
            library.refresh()  # Compiles the kernels, so that no measurement includes compilation.

    def check_speedup(self, ratio, min_ratio):
        return f"{self.tally.check_condition(f'{ratio:.1f}x', ratio >= min_ratio)} ({min_ratio}x)"

    def check_slowdown(self, ratio, max_ratio):
        return f"{self.tally.check_condition(f'{ratio:.1f}x', ratio <= max_ratio)} (at most {max_ratio}x)"

    def sample_items(self, photo_count):
        return resample_items(read_items(self.data_directory, DATASET), self.limit_count(photo_count))

    def create_library(self, photo_count):
        """Return a directory with DATASET resampled to `photo_count` photos, loaded into the page cache."""
        directory, _ = create_download(self.work_directory, DATASET, self.sample_items(photo_count))
        for path in directory.glob("*/*"):
            path.read_bytes()
        return directory

    def create_catalog(self, keywords):
        """Return an empty directory whose catalog has a photo for each of `keywords`. Open it with background=True."""
        directory = Path(mkdtemp(dir=self.scratch_directory)).resolve()
        catalog, rng = Stores(directory).catalog, random.Random(0)
        photos = (
            Photo(f"{index // 500:04}/IMG_{index:07}.jpg", rng.getrandbits(63), tuple(tags))
            for index, tags in enumerate(keywords)
        )
        while batch := list(islice(photos, _CATALOG_BATCH_SIZE)):
            catalog.save_entries(CatalogEntry(photo.path, 0, photo, (), ()) for photo in batch)
        catalog.finish_scan("generated", [], [], [])
        return directory


def clear_feedback():
    shutil.rmtree(get_data_directory(), ignore_errors=True)


def clear_library_state(directory):
    """Delete all feedback, vectors and thumbnails, and the catalog and index of `directory`."""
    clear_feedback()
    cache = get_cache_directory()
    for path in (Stores(directory.resolve()).cache_directory, cache / "vectors", *cache.glob("thumbnails*")):
        shutil.rmtree(path, ignore_errors=True)


def measure_seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def measure_median_seconds(function, *arguments, run_count=5):
    return statistics.median(measure_seconds(function, *arguments) for _ in range(run_count))


def run_command(*command, **environment):
    """Run `command` with additional `environment` variables, and return its standard output."""
    return subprocess.check_output(list(map(str, command)), env=os.environ | environment)
