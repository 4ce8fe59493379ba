"""The cost of one rating in a large library of which half is already rated."""

import time
from statistics import median

import numpy as np

from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import LARGE_COUNT, clear_feedback, measure_seconds
from organizer import Library
from organizer.model.photos import PhotoSet
from organizer.storage.stores import Stores

_RATING_COUNT = 20
_KEY_INTERVAL_SECONDS = 0.2
_SIGNATURE = bytes(256)


def measure_ratings(context):
    photo_count = context.limit_count(LARGE_COUNT)
    directory = context.create_catalog([()] * photo_count)
    clear_feedback()
    rows = [[name, format_duration(seconds)] for name, seconds in time_ratings(directory)]
    return format_table((f"{photo_count:,} photos, half of them rated", "Time"), rows)


def time_ratings(directory):
    with Library(directory, background=True) as library:
        table = library.tree().table
        rated = PhotoSet(table, np.arange(0, len(table), 2, dtype=np.int32))
        yield "Rate that half", measure_seconds(library.rate, 2, rated)
    # The generated photos have no files from which the signatures could be computed.
    Stores(directory).identities.save_signatures(dict.fromkeys(rated.fingerprints.tolist(), _SIGNATURE))
    with Library(directory, background=True) as library:
        table, durations = library.tree().table, []
        start_cpu_seconds = time.process_time()
        for row in range(_RATING_COUNT):
            durations.append(measure_seconds(library.rate, 4, PhotoSet(table, np.array([row], np.int32))))
            time.sleep(_KEY_INTERVAL_SECONDS)
        yield "Rate one photo", median(durations)
        yield "CPU time per rating, with background work", (time.process_time() - start_cpu_seconds) / _RATING_COUNT
        yield "Undo it", median(measure_seconds(library.undo) for _ in range(_RATING_COUNT))
