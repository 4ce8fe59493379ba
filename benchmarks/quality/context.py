"""Data sets as photo libraries, opened with application directories of their own."""

import os
import shutil
import time
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

from benchmarks.command import Context
from benchmarks.datasets import Dataset, create_download, read_groups, read_items, resample_items
from organizer import Library
from organizer.runtime.app_directories import get_data_directory

TAG_DATASETS = ("mirflickr-8", "landmarks", "hashtags", "nuswide-tags")
_NO_TAGS_SUFFIX = "-notags"


class QualityContext(Context):
    def __init__(self, options, scratch_directory):
        super().__init__(options, scratch_directory)
        self.indexing_seconds = {}  # By directory and `pixels`, for the first time that the library is opened.

    def load_items(self, name, max_count=None):
        """Return the items of data set `name` in random order, at most `max_count` of them."""
        items = read_items(self.data_directory, name)
        return resample_items(items, self.limit_count(min(len(items), max_count or len(items))))

    def load_download(self, name, max_count=None):
        """Return data set `name` as a download: no dates, and paths that carry no information."""
        source_name = name.removesuffix(_NO_TAGS_SUFFIX)
        items = self.load_items(source_name, max_count)
        if name != source_name:
            items = [replace(item, tags=()) for item in items]
        directory, items_by_path = create_download(self.work_directory, name, items)
        return Dataset(directory, items_by_path, *read_groups(self.data_directory, source_name))

    @contextmanager
    def open_library(self, directory, pixels="off", **options):
        """Yield an indexed Library without feedback. The model's cache persists in `work_directory`."""
        home = self.work_directory / "model-home" if pixels == "model" else self.scratch_directory / "home"
        with mock.patch.dict(os.environ, ORGANIZER_HOME=str(home)):
            shutil.rmtree(get_data_directory(), ignore_errors=True)
            with Library(directory, pixels=pixels, **options) as library:
                library.scan()
                self.indexing_seconds.setdefault((directory, pixels), time_call(library.refresh)[1])
                yield library


@contextmanager
def apply_labels(library, paths_by_label):
    """Place the examples in `paths_by_label`, and undo that on exit."""
    for label, paths in paths_by_label.items():
        library.label(label, paths)
    yield
    for _ in paths_by_label:
        library.undo()


def get_label_members(library):
    """Return the set of paths under each label of the current tree."""
    nodes = [node for node in library.tree().walk() if node.kind == "label"]
    return {node.name: {path for descendant in node.walk() for path in descendant.photos} for node in nodes}


def time_call(function, *arguments):
    """Return the result of the call and its duration in seconds."""
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start
