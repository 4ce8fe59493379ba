"""The learning curve of labels when a simulated user corrects their errors."""

import random

import numpy as np

from benchmarks.datasets import DRAW_COUNT
from benchmarks.quality.context import TAG_DATASETS
from benchmarks.quality.downloads import CLASS_STEPS, get_class_members, score_members
from benchmarks.report import DOCS_DIRECTORY, format_table

ROUND_COUNT = 10


def measure_corrections(context):
    curves = {}
    for name in TAG_DATASETS:
        dataset = context.load_download(name)
        for step in CLASS_STEPS:
            curves[name, step] = np.mean(
                [_simulate_user(context, dataset, draw, step) for draw in range(DRAW_COUNT)], 0
            )
    _plot_curves(curves, (DOCS_DIRECTORY / "images" if context.options.write else context.work_directory))
    rows = [[f"`{name}`", *(_format_curve(curves[name, step]) for step in CLASS_STEPS)] for name in TAG_DATASETS]
    return format_table(["Set", *CLASS_STEPS.values()], rows)


def _simulate_user(context, dataset, draw, class_step):
    """Correct one random error per label and round. Return `label_f` with and without learning, for each round."""
    rng, examples, curve = random.Random(draw), dataset.sample_examples(draw, class_step), []
    with context.open_library(dataset.directory) as library:
        for name, paths in examples.items():
            library.label(name, paths)
        baseline = get_class_members(library, examples)
        for _ in range(ROUND_COUNT + 1):
            members = get_class_members(library, examples)
            curve.append([score_members(paths_by_class, dataset, examples) for paths_by_class in (members, baseline)])
            for name, paths in members.items():
                if not (errors := paths ^ set(dataset.paths_by_class[name])):
                    continue
                path = rng.choice(sorted(errors))
                if path in paths:
                    library.labels.reject(name, [path])
                    baseline[name].discard(path)
                else:
                    library.label(name, [path])
                    for baseline_paths in baseline.values():
                        baseline_paths.discard(path)
                    baseline[name].add(path)
    return curve


def _format_curve(curve):
    return f"{curve[0, 0]:.3f} to {curve[-1, 0]:.3f} ({curve[-1, 1]:.3f})"


def _plot_curves(curves, output_directory):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.2), layout="constrained")
    for axes, (step, title) in zip(figure.subplots(1, len(CLASS_STEPS), sharey=True), CLASS_STEPS.items(), strict=True):
        for name in TAG_DATASETS:
            (line,) = axes.plot(curves[name, step][:, 0], marker=".", label=name)
            axes.plot(curves[name, step][:, 1], linestyle="--", linewidth=0.8, color=line.get_color())
        axes.plot([], linestyle="--", linewidth=0.8, color="gray", label="the corrected photos alone")
        axes.set(title=title, xlabel="Corrections per label", ylabel="label_f")
        axes.label_outer()
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(output_directory / "corrections.png", dpi=110)
