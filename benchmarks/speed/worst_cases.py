"""Large libraries with extreme distributions of tags, labels and files."""

import os
import random

import numpy as np

from benchmarks.datasets import format_as_word, read_items
from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import LARGE_COUNT, clear_feedback, measure_median_seconds, measure_seconds
from organizer import Library
from organizer.features.siglip.model import prepare_model
from organizer.indexing.extractors import ModelExtractor
from organizer.jobs import Job
from organizer.model.photos import PhotoSet
from organizer.storage.stores import Stores
from tests.extraction import embed_photos

_EMBEDDING_NOISE = 0.015


def measure_worst_cases(context):
    keywords = [item.tags for item in context.sample_items(LARGE_COUNT)]
    vocabulary, rng = sorted(set().union(*keywords)), random.Random(0)
    unique_keywords = ([format_as_word(5 * row + index) for index in range(5)] for row in range(len(keywords)))
    rows = [
        ("The usual tags", *_time_case(context, keywords)),
        ("100 tags a photo", *_time_case(context, ([*tags, *rng.sample(vocabulary, 100)][:100] for tags in keywords))),
        ("One tag on every photo", *_time_case(context, ([*tags, "holiday"] for tags in keywords))),
        ("Every tag unique", *_time_case(context, unique_keywords)),
        ("500 labels", *_time_case(context, keywords, label_count=min(500, len(keywords) // 200))),
        ("A picture vector for every photo", *_time_case(context, keywords, pixels="model")),
    ]
    header = (f"{len(keywords):,} photos", "Indexing", "New vigilance", "New label", "Search")
    return f"{format_table(header, rows)}\n\n{_time_flat_directory(context)}"


def _time_case(context, keywords, label_count=0, pixels="off"):
    clear_feedback()
    directory = context.create_catalog(keywords)
    if pixels == "model":
        _store_synthetic_embeddings(context, directory)
    with Library(directory, pixels=pixels, background=True) as library:
        indexing_seconds = measure_seconds(library.refresh)
        tree = library.tree(1)
        leaves = [node for node in tree.walk() if not node.folders]
        for index, node in enumerate(random.Random(0).sample(leaves, label_count)):
            library.label(f"Label {index}", PhotoSet(tree.table, node.rows[:3]))
        library.tree()
        steps = iter(range(1, 10))  # Every call gets a new value, so that no tree comes from a cache.
        vigilance_seconds = measure_median_seconds(lambda: library.tree(next(steps) / 6))

        def add_label():
            step = next(steps)
            library.label(f"New {step}", tree.table.paths[step : step + 1])
            library.tree()

        label_seconds = measure_median_seconds(add_label, run_count=3)
        library.search("sea")
        search_seconds = measure_median_seconds(library.search, "blue sky")
    return map(format_duration, (indexing_seconds, vigilance_seconds, label_seconds, search_seconds))


def _store_synthetic_embeddings(context, directory):
    """Give each photo of `directory` a noisy copy of the embedding of one of a few hundred real photos."""
    fingerprints = Stores(directory).catalog.get_paths_by_fingerprint()
    paths = [item.image_path for item in read_items(context.data_directory, "nuswide")[: len(fingerprints) : 6]]
    prepare_model(Job())
    rng = np.random.default_rng(0)
    vectors = rng.choice(embed_photos(paths), len(fingerprints))
    vectors = vectors + _EMBEDDING_NOISE * rng.standard_normal(vectors.shape, np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ModelExtractor().open_store().save_vectors(zip(fingerprints, vectors, strict=True))


def _time_flat_directory(context):
    (directory := context.scratch_directory / "flat").mkdir()
    for path in context.create_library(LARGE_COUNT).glob("*/*"):
        os.link(path, directory / path.name)
    with Library(directory) as library:
        first, second = (format_duration(measure_seconds(library.scan)) for _ in range(2))
    return f"With all the files in one directory, the first scan took {first} and the next {second}."
