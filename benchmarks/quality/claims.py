"""The three claims of Meng and Tan 2012, tested on a sample of each data set with tags."""

from functools import partial

import numpy as np

from benchmarks.quality.baselines import run_plain_fuzzy_art
from benchmarks.quality.comparison import (
    FUZZY_ART,
    SMALL_SAMPLE_SIZE,
    Method,
    find_best_run,
    load_tag_matrix,
    run_baseline,
    run_paper_method,
)
from benchmarks.quality.context import TAG_DATASETS, apply_labels
from benchmarks.report import format_code, format_table
from benchmarks.scoring import Clustering, compute_folder_f
from organizer.cluster.metrics import evaluate_tree

METRIC_TITLES = {"folder_f": "`folder_f`", "average_precision": "average precision", "f_score": "F-score"}
VIGILANCES = (0.05, 0.1, 0.2, 0.4)


def _run_pf_art(context, dataset, vigilance):
    """Return PF-ART's categories, which are the leaves of the paper's tree."""
    clustering, seconds = run_paper_method(context, dataset, vigilance)
    return clustering.keep_leaves(), seconds


PF_ART = Method(_run_pf_art, VIGILANCES, SMALL_SAMPLE_SIZE)
PLAIN_FUZZY_ART = Method(partial(run_baseline, run_plain_fuzzy_art), VIGILANCES, SMALL_SAMPLE_SIZE)
PUBLISHED_PHTC = Method(run_paper_method, (0.9,), SMALL_SAMPLE_SIZE)
TUNED_PHTC = Method(run_paper_method, VIGILANCES, SMALL_SAMPLE_SIZE)
HTC = Method(run_paper_method, (1.0,), SMALL_SAMPLE_SIZE)  # At vigilance 1, PHTC only merges.


def _compare_methods(methods, context, name, _dataset):
    return [find_best_run(method, context, name).clustering for method in methods], set()


def _compare_with_and_without_examples(method, context, name, dataset):
    examples, is_paper = dataset.sample_examples(0), method == "phtc-paper"
    vigilance = find_best_run(PF_ART, context, name).setting if is_paper else None
    with context.open_library(dataset.directory, method=method) as library:
        unlabeled_tree = library.tree(vigilance)
        with apply_labels(library, examples):
            clusterings = [Clustering.from_tree(tree) for tree in (library.tree(vigilance), unlabeled_tree)]
    if is_paper:
        clusterings = [clustering.keep_leaves() for clustering in clusterings]
    return clusterings, set().union(*examples.values())


# Each function returns the two clusterings, the claimed winner first, and the paths that are not scored.
CLAIMS = {
    "PF-ART above Fuzzy ART, artlib's": partial(_compare_methods, (PF_ART, FUZZY_ART)),
    "PF-ART above Fuzzy ART, plain": partial(_compare_methods, (PF_ART, PLAIN_FUZZY_ART)),
    "Three examples above none, PF-ART": partial(_compare_with_and_without_examples, "phtc-paper"),
    "Three examples above none, the default method": partial(_compare_with_and_without_examples, "phtc"),
    "PHTC above merging alone, at the paper's 0.9": partial(_compare_methods, (PUBLISHED_PHTC, HTC)),
    "PHTC above merging alone, at its best": partial(_compare_methods, (TUNED_PHTC, HTC)),
}


def check_claims(context):
    rows = []
    for claim, compare in CLAIMS.items():
        results = [_score_comparison(context, name, compare) for name in TAG_DATASETS]
        for metric, title in METRIC_TITLES.items():
            pairs = [(round(first[metric], 3), round(second[metric], 3)) for first, second in results]
            win_ratio = f"{sum(first > second for first, second in pairs)} of {len(pairs)}"
            cells = (f"{first:.3f} : {second:.3f}" for first, second in pairs)
            is_primary = metric == "folder_f"
            rows.append([claim if is_primary else "", title, *cells, f"**{win_ratio}**" if is_primary else win_ratio])
    return format_table(["Claim", "Measure", *format_code(TAG_DATASETS), "Held on"], rows)


def _score_comparison(context, name, compare):
    dataset = context.load_download(name, SMALL_SAMPLE_SIZE)
    clusterings, excluded_paths = compare(context, name, dataset)
    tags, class_indices = load_tag_matrix(context, dataset.directory), dataset.get_class_indices()
    class_indices[[path in excluded_paths for path in sorted(dataset.items)]] = -1
    return [
        evaluate_tree(*map(np.int32, clustering), class_indices, tags)
        | {"folder_f": compute_folder_f(clustering, class_indices)}
        for clustering in clusterings
    ]
