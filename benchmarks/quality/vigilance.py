"""Quality and shape of the tree over the range of vigilance."""

from itertools import pairwise

import numpy as np

from benchmarks.quality.context import TAG_DATASETS
from benchmarks.quality.tree_scores import score_tree
from benchmarks.report import DOCS_DIRECTORY, format_list, format_table

VIGILANCES = np.linspace(0, 1, 11).round(1).tolist()
PLOT_TITLES = {"folder_f": "Best folder (folder_f)", "node_count": "Folders"}


def measure_vigilance(context):
    sweeps, auto_results = {}, {}
    for name in TAG_DATASETS:
        dataset = context.load_download(name)
        with context.open_library(dataset.directory) as library:
            sweeps[name] = [score_tree(library.tree(vigilance), dataset) for vigilance in VIGILANCES]
            auto_tree = library.tree("auto")
            auto_results[name] = auto_tree.vigilance, score_tree(auto_tree, dataset)
    _plot_sweeps(sweeps, auto_results, DOCS_DIRECTORY / "images" if context.options.write else context.work_directory)
    header = ["Set", "Auto", "Best `folder_f`", "Folders, from 0 to 1", "Steps that add folders", "`shape`"]
    return format_table(
        header, [_format_row(context.tally, name, sweeps[name], *auto_results[name]) for name in sweeps]
    )


def _format_row(tally, name, sweep, auto_vigilance, auto_scores):
    best_index = np.argmax([scores["folder_f"] for scores in sweep])
    node_counts = [scores["node_count"] for scores in sweep]
    violations = sorted({violation for scores in sweep for violation in scores["shape"]})
    return [
        f"`{name}`",
        f"{auto_scores['folder_f']:.3f} at {auto_vigilance:.2f}",
        f"{sweep[best_index]['folder_f']:.3f} at {VIGILANCES[best_index]:.1f}",
        f"{node_counts[0]:,} to {node_counts[-1]:,}",
        f"{sum(finer > broader for broader, finer in pairwise(node_counts))} of {len(node_counts) - 1}",
        tally.check_condition(format_list(violations), not violations),
    ]


def _plot_sweeps(sweeps, auto_results, output_directory):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (metric, title) in zip(figure.subplots(1, len(PLOT_TITLES)), PLOT_TITLES.items(), strict=True):
        for name, sweep in sweeps.items():
            (line,) = axes.plot(VIGILANCES, [scores[metric] for scores in sweep], label=name)
            auto_vigilance, auto_scores = auto_results[name]
            axes.plot(auto_vigilance, auto_scores[metric], "o", color=line.get_color())
        axes.set(title=title, xlabel="Vigilance", **({"yscale": "log"} if metric == "node_count" else {"ylim": (0, 1)}))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(sweeps), frameon=False)
    figure.savefig(output_directory / "vigilance.png", dpi=110)
