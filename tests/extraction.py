"""Vectors of files outside any library, computed as the extraction pass computes them."""

import numpy as np

from organizer.features import sift_color
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.imaging.thumbnails import load_thumbnail_image
from organizer.indexing.extraction_workers import ExtractionTask, run_tasks
from organizer.indexing.extractors import ModelExtractor
from organizer.jobs import Job


def compute_file_descriptor(path):
    return sift_color.compute_descriptor(load_thumbnail_image(None, ImageSource(path)))


def list_embeddings(sources, model_directory=None):
    """Return the embedding of each `ImageSource` in `sources`, or None where it cannot be decoded."""
    extractor = ModelExtractor(model_directory)
    extractor.prepare_model(Job())
    tasks = [ExtractionTask(source, (0,)) for source in sources]
    return [result[0] for batch in run_tasks([extractor], tasks, None, Job()) for result in batch]


def embed_photos(paths, model_directory=None):
    return np.array(list_embeddings(map(ImageSource, paths), model_directory))
