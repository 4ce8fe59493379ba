"""Both PHTC methods against the baselines, on tags alone."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from benchmarks.quality import baselines
from benchmarks.quality.context import TAG_DATASETS, time_call
from benchmarks.report import format_code, format_list, format_table
from benchmarks.scoring import Clustering, compute_folder_f

# Maximum photo counts, for methods that need quadratic memory or are slow.
LARGE_SAMPLE_SIZE, SMALL_SAMPLE_SIZE = 6000, 2000


class TrialResult(NamedTuple):
    folder_f: float
    seconds: float
    clustering: Clustering
    setting: object
    photo_count: int


class Method(NamedTuple):
    run: Callable  # (context, dataset, setting) -> (clustering, seconds)
    settings: tuple = (None,)
    max_photo_count: int | None = None


@cache
def find_best_run(method, context, name):
    """Return the run of `method` whose setting scores best on data set `name`."""
    dataset, runs = context.load_download(name, method.max_photo_count), []
    for setting in method.settings:
        clustering, seconds = method.run(context, dataset, setting)
        folder_f = compute_folder_f(clustering, dataset.get_class_indices())
        runs.append(TrialResult(folder_f, seconds, clustering, setting, len(dataset.items)))
    return max(runs, key=lambda run: run.folder_f)


@cache
def load_tag_matrix(context, directory):
    with context.open_library(directory) as library:
        return baselines.build_tag_matrix(library)


def run_default_method(context, dataset, vigilance):
    with context.open_library(dataset.directory) as library:
        tree, seconds = time_call(library.tree, vigilance)
    return Clustering.from_tree(tree), seconds + context.indexing_seconds[dataset.directory, "off"]


def run_paper_method(context, dataset, vigilance):
    with context.open_library(dataset.directory, method="phtc-paper") as library:
        tree, seconds = time_call(library.tree, vigilance)
    return Clustering.from_tree(tree), seconds


def run_baseline(function, context, dataset, setting):
    return time_call(function, load_tag_matrix(context, dataset.directory), setting or len(dataset.class_names))


DEFAULT_TITLE = "**PHTC, the default**"
FUZZY_ART = Method(partial(run_baseline, baselines.run_fuzzy_art), (1, 2, 8, 64), SMALL_SAMPLE_SIZE)
METHODS = {
    DEFAULT_TITLE: Method(run_default_method),
    "PHTC as published, vigilance 0.9": Method(run_paper_method, (0.9,), LARGE_SAMPLE_SIZE),
    "PHTC as published, better of 0.1 and 0.4": Method(run_paper_method, (0.1, 0.4), LARGE_SAMPLE_SIZE),
    "k-means": Method(partial(run_baseline, baselines.run_k_means)),
    "NMF": Method(partial(run_baseline, baselines.run_nmf)),
    "Fuzzy ART, best of four vigilances": FUZZY_ART,
    **{
        f"{kind.title()} linkage": Method(partial(run_baseline, baselines.run_linkage), (kind,), LARGE_SAMPLE_SIZE)
        for kind in ("single", "average", "complete", "ward")
    },
    "EVoC": Method(partial(run_baseline, baselines.run_evoc)),
    "Commonest tag": Method(partial(run_baseline, baselines.group_by_most_frequent_tag)),
}


def compare_methods(context):
    runs_by_title, rows = {}, []
    for title, method in METHODS.items():
        method.run(context, context.load_download("flower-people"), method.settings[0])  # Untimed JIT warm-up.
        runs = runs_by_title[title] = [find_best_run(method, context, name) for name in TAG_DATASETS]
        rows.append([title, *(_format_run(run, method) for run in runs)])
    return f"{format_table(['Method', *format_code(TAG_DATASETS)], rows)}\n\n{_format_summary(runs_by_title)}"


def _format_run(run, method):
    is_sample = run.photo_count == method.max_photo_count
    return f"{run.folder_f:.3f}, {run.seconds:.2f} s" + f" ({run.photo_count:,} photos)" * is_sample


def _format_summary(runs_by_title):
    wins, losses = [], []
    for index, name in enumerate(TAG_DATASETS):
        scores = {title: runs[index].folder_f for title, runs in runs_by_title.items()}
        default_score = scores.pop(DEFAULT_TITLE)
        best_title = max(scores, key=scores.get)
        margin = default_score - scores[best_title]
        (wins if margin > 0 else losses).append(f"`{name}` ({margin:+.3f} against {best_title.split(',')[0]})")
    return (
        f"Sets where the default beats every other: {format_list(wins)}. Sets where it does not: {format_list(losses)}."
    )
