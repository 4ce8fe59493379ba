"""The stability of the top-level nodes when a label or a few photos are added."""

from statistics import mean

from sklearn.metrics import adjusted_rand_score

from benchmarks.quality.context import TAG_DATASETS, apply_labels
from benchmarks.report import format_table

MIN_RAND_INDEX = 0.85
LABEL_COUNT = 5
NEW_PHOTO_FRACTION = 0.01


def measure_stability(context):
    rows = []
    for name in TAG_DATASETS:
        dataset = context.load_download(name)
        label_scores = []
        with context.open_library(dataset.directory) as library:
            top_nodes = _get_top_nodes(library)
            for label, paths in list(dataset.sample_examples(0).items())[:LABEL_COUNT]:
                with apply_labels(library, {label: paths}):
                    label_scores.append(_compute_rand_index(top_nodes, _get_top_nodes(library)))
        # A smaller sample is a prefix of the full one, with the same paths and pixels.
        subset = context.load_download(name, int((1 - NEW_PHOTO_FRACTION) * len(dataset.items)))
        with context.open_library(subset.directory) as library:
            growth_score = _compute_rand_index(_get_top_nodes(library), top_nodes)
        cells = (context.tally.check_score(score, MIN_RAND_INDEX) for score in (min(label_scores), growth_score))
        rows.append([f"`{name}`", mean(label_scores), *cells])
    header = ["Set", f"One new label, mean of {LABEL_COUNT}", "Worst", f"{NEW_PHOTO_FRACTION:.0%} more photos"]
    return format_table(header, rows)


def _get_top_nodes(library):
    """Return the index of each path's top-level node, omitting the photos under a label."""
    return {
        path: index
        for index, root in enumerate(library.tree().folders)
        if root.kind != "label"
        for node in root.walk()
        for path in node.photos
    }


def _compute_rand_index(before, after):
    common_paths = sorted(before.keys() & after.keys())
    return adjusted_rand_score([before[path] for path in common_paths], [after[path] for path in common_paths])
