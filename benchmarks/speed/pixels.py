"""Thumbnails against a Pillow loop, and the embedding model against its unoptimized graph."""

import os
import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.datasets import read_items
from benchmarks.report import format_table
from benchmarks.speed.context import measure_seconds
from organizer.imaging.thumbnail_cache import THUMBNAIL_SIDE, ImageSource
from organizer.imaging.thumbnail_service import ThumbnailService
from organizer.jobs import Job
from tests.extraction import embed_photos

MIN_THUMBNAIL_SPEEDUP, MIN_MODEL_SPEEDUP = 2, 6
_COPY_COUNT = 20
_BASELINE_PHOTO_COUNT, _ROUND_COUNT = 120, 3


def measure_thumbnails(context):
    originals = _COPY_COUNT * [path for path in (context.data_directory / "camera").iterdir() if path.suffix == ".jpg"]
    originals = originals[: context.limit_count(len(originals))]
    paths = [shutil.copy(path, context.scratch_directory / f"{index}.jpg") for index, path in enumerate(originals)]

    def run_pillow_loop():
        for path in paths:
            with Image.open(path) as image:
                image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
                image.save(BytesIO(), "JPEG")

    def request_thumbnails():
        for future in [service.request_thumbnail(ImageSource(Path(path))) for path in paths]:
            future.result()

    baseline_rate = len(paths) / measure_seconds(run_pillow_loop)
    service = ThumbnailService()
    cold_rate, cached_rate = (len(paths) / measure_seconds(request_thumbnails) for _ in range(2))
    service.close()
    speedup = context.check_speedup(cold_rate / baseline_rate, MIN_THUMBNAIL_SPEEDUP)
    rows = [
        ("A Pillow `thumbnail` loop", f"{baseline_rate:,.0f}", ""),
        ("Ours, starting the workers too", f"{cold_rate:,.0f}", speedup),
        ("Ours, from the cache", f"{cached_rate:,.0f}", ""),
    ]
    return format_table(("Thumbnails of camera JPEGs", "A second", "Ratio (target)"), rows)


def measure_model(context):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    from organizer.features import model_download, onnx_runtime
    from organizer.features.siglip import encoders, model

    paths = [item.image_path for item in read_items(context.data_directory, "nuswide")]
    paths, baseline_count = paths[: context.limit_count(len(paths))], context.limit_count(_BASELINE_PHOTO_COUNT)
    model.prepare_model(Job())
    (graph_directory := context.scratch_directory / "exact-graphs").mkdir()
    encoders.build_graphs(model_download.download_model(Job()), graph_directory, is_exact=True)
    session = onnxruntime.InferenceSession(graph_directory / onnx_runtime.IMAGE_GRAPH_FILE)
    inputs = {"pixels": np.zeros((1, 224, 224, 3), np.float32)}

    def measure_rates():
        baseline_seconds = measure_seconds(lambda: [session.run(None, inputs) for _ in range(baseline_count)])
        return baseline_count / baseline_seconds, len(paths) / measure_seconds(embed_photos, paths)

    session.run(None, inputs)
    # The runs alternate, because a shared machine's speed drifts by 10% within minutes.
    baseline_rate, rate = np.median([measure_rates() for _ in range(_ROUND_COUNT)], axis=0)
    speedup = context.check_speedup(rate / baseline_rate, MIN_MODEL_SPEEDUP)
    rows = [
        ("float32 at 224 px on all cores, without decoding", f"{baseline_rate:.1f}", ""),
        ("Ours, with decoding and starting the workers", f"{rate:.1f}", speedup),
    ]
    return format_table(("Picture model", "Photos a second", "Ratio (target)"), rows)
