"""Image features: search with the embedding model, classic descriptors in the tree, and WIC-IVTF."""

from statistics import mean

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from benchmarks.quality.comparison import load_tag_matrix
from benchmarks.quality.downloads import score_labels
from benchmarks.quality.tree_scores import score_tree
from benchmarks.report import format_code, format_list, format_table
from organizer.cluster.metrics import compute_nmi
from organizer.cluster.wic_ivtf.model import cluster_photos
from organizer.cluster.wic_ivtf.params import WicIvtfParams
from organizer.features.sift_color import build_visual_word_matrix
from tests.extraction import compute_file_descriptor

SEARCH_LIMIT, MIN_SEARCH_PRECISION = 20, 0.9
CLASSIC_DATASETS = ("flower-people", "nuswide-tags", "nuswide", "nuswide-notags")
MIN_CHANGE = 0.01
WIC_DATASETS = ("flower-people", "nuswide-tags")
WIC_SEEDS = range(10)
WIC_VARIANTS = {
    "WIC-IVTF": {},
    "WIC-IVTF-TG": {"use_cooccurrence": False},
    "WIC-IVTF, no warm-up": {"warm_up_rounds": 0},
    "WIC-IVTF-TG, no warm-up": {"warm_up_rounds": 0, "use_cooccurrence": False},
}


def measure_search(context):
    dataset = context.load_download("nuswide-notags")
    with context.open_library(dataset.directory, "model") as library:
        precisions = {
            name: len(set(library.search(name, SEARCH_LIMIT).paths) & set(paths)) / SEARCH_LIMIT
            for name, paths in dataset.paths_by_class.items()
        }
    worst = format_list(f"{name} {precisions[name]:.2f}" for name in sorted(precisions, key=precisions.get)[:3])
    row = [len(precisions), context.tally.check_score(mean(precisions.values()), MIN_SEARCH_PRECISION), worst]
    return format_table(["Queries", f"Mean precision in the first {SEARCH_LIMIT}", "Worst"], [row])


def measure_classic_features(context):
    rows, gains = [], {}
    for name in CLASSIC_DATASETS:
        dataset = context.load_download(name)
        before, after = (_score_tree_and_labels(context, dataset, pixels) for pixels in ("off", "classic"))
        rows.append([f"`{name}`", *(f"{old:.3f} to {new:.3f}" for old, new in zip(before, after, strict=True))])
        gains[f"`{name}`"] = after[0] - before[0]
    improved, degraded = (format_list(name for name in gains if sign * gains[name] > MIN_CHANGE) for sign in (1, -1))
    return (
        f"{format_table(['Set', '`folder_f`', '`label_f`'], rows)}\n\n"
        f"Sets where `folder_f` rises by more than {MIN_CHANGE}: {improved}. "
        f"Sets where it falls by more than that: {degraded}."
    )


def _score_tree_and_labels(context, dataset, pixels):
    with context.open_library(dataset.directory, pixels) as library:
        return score_tree(library.tree(), dataset)["folder_f"], score_labels(library, dataset)[0]


def measure_wic_ivtf(context):
    results = {f"`{name}`": _run_wic_variants(context, context.load_download(name)) for name in WIC_DATASETS}
    rows = [
        [method, *(cell for runs in results.values() for cell in _format_runs(runs[method]))]
        for method in next(iter(results.values()))
    ]
    header = ["Method", *(title for name in format_code(WIC_DATASETS) for title in (f"NMI, {name}", "Rounds"))]

    def list_wins(first, second, column):
        return format_list(
            name for name, runs in results.items() if runs[first][:, column].mean() > runs[second][:, column].mean()
        )

    conclusions = [
        *(
            f"- Sets where WIC-IVTF has a higher mean than {title}: {list_wins('WIC-IVTF', method, 0)}."
            for title, method in (("-TG", "WIC-IVTF-TG"), ("tags alone", "Tags alone"), ("k-means", "k-means"))
        ),
        "- Sets where it converges sooner than -TG, without the warm-up: "
        f"{list_wins('WIC-IVTF-TG, no warm-up', 'WIC-IVTF, no warm-up', 1)}.",
    ]
    return "\n".join([format_table(header, rows), "", *conclusions])


def _run_wic_variants(context, dataset):
    """Return, by method, an array of shape (seed_count, 2) with the NMI and the round count."""
    descriptors = np.array([compute_file_descriptor(dataset.directory / path) for path in sorted(dataset.items)])
    visual_words, tags = build_visual_word_matrix(descriptors), load_tag_matrix(context, dataset.directory)
    class_indices, class_count = dataset.get_class_indices(), len(dataset.class_names)

    def run_variant(words, **options):
        runs = (cluster_photos(words, tags, class_count, seed=s, params=WicIvtfParams(**options)) for s in WIC_SEEDS)
        return np.array([(compute_nmi(run.cluster_indices, class_indices), run.round_count) for run in runs])

    models = [KMeans(class_count, random_state=seed).fit(normalize(visual_words.toarray())) for seed in WIC_SEEDS]
    return {
        **{title: run_variant(visual_words, **options) for title, options in WIC_VARIANTS.items()},
        "Tags alone": run_variant(visual_words[:, :0]),
        "k-means": np.array([(compute_nmi(model.labels_, class_indices), model.n_iter_) for model in models]),
    }


def _format_runs(runs):
    return f"{runs[:, 0].mean():.3f} ± {runs[:, 0].std():.3f}", f"{runs[:, 1].mean():.1f}"
