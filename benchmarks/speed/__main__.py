"""Measure speed and memory, with each baseline in the same run. Run this on idle cores."""

from benchmarks.command import run_benchmark
from benchmarks.speed import features, full_size, gui, pixels, ratings, reclustering, scanning, updates, worst_cases
from benchmarks.speed.context import SpeedContext

SECTIONS = {
    "recluster": reclustering.compare_with_baselines,
    "growth": reclustering.measure_growth,
    "scan": scanning.measure_scans,
    "start": gui.measure_startup,
    "window": gui.measure_steps,
    "thumbnails": pixels.measure_thumbnails,
    "model": pixels.measure_model,
    "full-size": full_size.measure_indexing,
    "features": features.measure_features,
    "ratings": ratings.measure_ratings,
    "updates": updates.measure_updates,
    "worst-cases": worst_cases.measure_worst_cases,
}

if __name__ == "__main__":
    run_benchmark("speed", __doc__, SECTIONS, SpeedContext)
