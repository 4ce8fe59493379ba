"""Measure the quality of trees, labels and search on public data sets."""

from functools import partial

from benchmarks.command import run_benchmark
from benchmarks.quality import claims, comparison, corrections, downloads, personal, pictures, stability, vigilance
from benchmarks.quality.context import QualityContext
from benchmarks.quality.held_out_layout import HELD_OUT_LAYOUT
from benchmarks.quality.personal_layout import DEVELOPMENT_LAYOUT

SECTIONS = {
    "personal": partial(personal.measure_layout, DEVELOPMENT_LAYOUT),
    "personal-held-out": partial(personal.measure_layout, HELD_OUT_LAYOUT),
    "hierarchy": downloads.measure_hierarchy,
    "labels": downloads.measure_labels,
    "corrections": corrections.measure_corrections,
    "baselines": comparison.compare_methods,
    "vigilance": vigilance.measure_vigilance,
    "stability": stability.measure_stability,
    "search": pictures.measure_search,
    "classic": pictures.measure_classic_features,
    "claims": claims.check_claims,
    "wic-ivtf": pictures.measure_wic_ivtf,
}

if __name__ == "__main__":
    run_benchmark("quality", __doc__, SECTIONS, QualityContext)
