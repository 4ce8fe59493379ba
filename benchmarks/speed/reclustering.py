"""The time from a new vigilance or label to a named tree. As a script, measures one library in its own process."""

import json
import statistics
import sys

import numpy as np

from benchmarks.memory import run_with_peak_memory
from benchmarks.report import format_duration, format_table
from benchmarks.speed.context import MEDIUM_COUNT, clear_feedback, measure_median_seconds, measure_seconds
from organizer import Library
from organizer.model.photos import PhotoSet

MIN_SPEEDUPS = {"vigilance": 30, "label": 8, "vigilance with labels": 8}
MAX_GROWTH_RATIO = 12  # For ten times as many photos.
GROWTH_COUNTS = (10_000, 100_000, 1_000_000)
_LABEL_COUNT, _CLUSTER_COUNT = 8, 200


def time_tree_updates(library):
    """Return the median and maximum seconds for a new vigilance, a new label, and a new vigilance with labels."""

    def sweep_vigilance():
        return [measure_seconds(library.tree, step / 10) for step in range(11)]

    def add_label(index, node):
        library.label(f"Label {index}", PhotoSet(node.table, node.get_subtree_rows()[:3]))
        library.tree()

    topics = library.tree().folders[:_LABEL_COUNT]
    library.labels.create("Warm-up")  # Loads the label kernels.
    library.tree()
    library.undo()
    durations = {
        "vigilance": sweep_vigilance(),
        "label": [measure_seconds(add_label, index, node) for index, node in enumerate(topics)],
        "vigilance with labels": sweep_vigilance(),
    }
    return {name: (statistics.median(values), max(values)) for name, values in durations.items()}


def compare_with_baselines(context):
    from evoc import EVoC
    from scipy.cluster.hierarchy import linkage
    from sklearn.cluster import KMeans

    from benchmarks.quality.baselines import build_tag_matrix, compute_tf_idf, reduce_dimensions

    clear_feedback()
    with Library(context.create_library(MEDIUM_COUNT)) as library:
        durations, tags = time_tree_updates(library), build_tag_matrix(library)
    tf_idf, components = compute_tf_idf(tags), reduce_dimensions(tags).astype(np.float32)
    k_means, evoc = KMeans(min(_CLUSTER_COUNT, len(components)), n_init=1, random_state=0), EVoC(random_state=0)
    evoc.fit(components[:2000])  # Untimed JIT warm-up.
    baseline_seconds = {
        f"k-means ({k_means.n_clusters}) on TF-IDF": measure_median_seconds(k_means.fit, tf_idf, run_count=3),
        f"k-means ({k_means.n_clusters}) on its SVD": measure_median_seconds(k_means.fit, components, run_count=3),
        "EVoC on its SVD": measure_median_seconds(evoc.fit, components, run_count=3),
        "Ward on its SVD": measure_seconds(linkage, components, "ward"),
    }
    rows = [(name, format_duration(seconds), "", "") for name, seconds in baseline_seconds.items()]
    for name, (median, maximum) in durations.items():
        speedup = context.check_speedup(min(baseline_seconds.values()) / median, MIN_SPEEDUPS[name])
        rows.append((f"Ours: new {name}", format_duration(median), format_duration(maximum), speedup))
    header = (f"{len(components):,} photos", "Median", "Slowest", "Against the fastest baseline (target)")
    return format_table(header, rows)


def measure_growth(context):
    durations, peak_mib = {}, {}
    for count in sorted(set(map(context.limit_count, GROWTH_COUNTS))):
        clear_feedback()
        directory = context.create_catalog(item.tags for item in context.sample_items(count))
        durations[count], peak_mib[count] = run_with_peak_memory(sys.executable, "-m", __name__, directory)

    def format_cell(count, name):
        seconds = durations[count][name][0]
        if count // 10 not in durations:
            return format_duration(seconds)
        ratio = seconds / durations[count // 10][name][0]
        return f"{format_duration(seconds)}, {context.check_slowdown(ratio, MAX_GROWTH_RATIO)}"

    rows = [[f"New {name}", *(format_cell(count, name) for count in durations)] for name in ("vigilance", "label")]
    rows.append(["Indexing, once for each scan", *(format_duration(result["index"]) for result in durations.values())])
    rows.append(["Peak memory of all processes", *(f"{peak:,} MiB" for peak in peak_mib.values())])
    return format_table(("Photos", *(f"{count:,}" for count in durations)), rows)


def main(directory):
    with Library(directory, background=True) as library:
        print(json.dumps({"index": measure_seconds(library.refresh), **time_tree_updates(library)}))


if __name__ == "__main__":
    main(sys.argv[1])
