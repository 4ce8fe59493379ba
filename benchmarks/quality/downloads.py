"""The default method on downloads: every level of the tree, and labels from three examples."""

from benchmarks.datasets import DRAW_COUNT
from benchmarks.quality.context import apply_labels, get_label_members
from benchmarks.quality.tree_scores import score_tree
from benchmarks.report import format_code, format_list, format_table
from benchmarks.scoring import compute_label_f, compute_mean

TREE_METRICS = ("folder_f", "named", "group_f", "group_named", "false_names", "true_names")
TREE_TARGETS = {  # By data set and `pixels`, one for each of TREE_METRICS. None is not reported.
    ("taxonomy", "model"): (0.96, 0.85, 0.95, 0.90, 0.03, None),
    ("nuswide", "model"): (0.89, 0.90, 0.82, 0.80, 0.05, None),
    ("nuswide-notags", "model"): (0.87, 0.85, 0.82, 0.80, 0.05, None),
    ("nuswide-tags", "off"): (0.85, 0.90, 0.78, 0.80, None, 0.90),
    ("landmarks", "off"): (0.92, 0.88, 0.92, 0.90, None, 0.90),
    ("mirflickr-8", "off"): (0.61, 0.85, None, None, None, 0.90),
    ("hashtags", "off"): (0.89, 0.95, None, None, None, 0.90),
}
MAX_UNSORTED = 0.10
# At vigilance 0.
MAX_TOP_LEVEL_COUNT, MAX_FALSE_NAMES, MAX_CATCH_ALL = 14, 0.05, 0.12
TOP_PURITY_TARGETS = {"taxonomy": 0.95, "nuswide-tags": 0.80}
CLASS_STEPS = {1: "Every class labelled", 3: "A third of the classes labelled"}
LABEL_TARGETS = {  # One for each of CLASS_STEPS.
    ("mirflickr-8", "off"): (0.60, 0.52),
    ("landmarks", "off"): (0.92, 0.85),
    ("hashtags", "off"): (0.88, 0.80),
    ("nuswide-tags", "off"): (0.78, 0.72),
    ("nuswide", "model"): (0.89, 0.85),
}


def measure_hierarchy(context):
    tally, auto_rows, broadest_rows = context.tally, [], []
    for (name, pixels), targets in TREE_TARGETS.items():
        dataset = context.load_download(name)
        with context.open_library(dataset.directory, pixels) as library:
            auto, broadest = (score_tree(library.tree(vigilance), dataset) for vigilance in ("auto", 0))
        auto_rows.append(
            [
                f"`{name}`, {pixels}",
                *(
                    tally.check_score(auto[metric], target, is_maximum=metric == "false_names") if target else ""
                    for metric, target in zip(TREE_METRICS, targets, strict=True)
                ),
                tally.check_score(auto["unsorted"], MAX_UNSORTED, is_maximum=True),
                tally.check_condition(format_list(auto["shape"]), not auto["shape"]),
            ]
        )
        count = broadest["top_level_count"]
        broadest_rows.append(
            [
                f"`{name}`, {pixels}",
                f"{tally.check_condition(count, count <= MAX_TOP_LEVEL_COUNT)} ({MAX_TOP_LEVEL_COUNT})",
                tally.check_score(broadest["top_purity"], TOP_PURITY_TARGETS.get(name)) if dataset.groups else "",
                tally.check_score(broadest["false_names"], MAX_FALSE_NAMES, is_maximum=True) if dataset.groups else "",
                tally.check_score(broadest["catch_all"], MAX_CATCH_ALL, is_maximum=True),
                tally.check_condition(format_list(broadest["shape"]), not broadest["shape"]),
            ]
        )
    auto_header = ["At Auto", *format_code([*TREE_METRICS, "unsorted", "shape"])]
    broadest_header = [
        "At vigilance 0",
        "Top-level folders",
        *format_code(["top_purity", "false_names", "catch_all", "shape"]),
    ]
    return f"{format_table(auto_header, auto_rows)}\n\n{format_table(broadest_header, broadest_rows)}"


def measure_labels(context):
    rows = []
    for (name, pixels), targets in LABEL_TARGETS.items():
        dataset = context.load_download(name)
        with context.open_library(dataset.directory, pixels) as library:
            label_f, retained = zip(*(score_labels(library, dataset, step) for step in CLASS_STEPS), strict=True)
        rows.append([f"`{name}`, {pixels}", *map(context.tally.check_score, (*label_f, min(retained)), (*targets, 1))])
    return format_table(["Set, `--pixels`", *CLASS_STEPS.values(), "Examples kept"], rows)


def score_labels(library, dataset, class_step=1):
    """Return the mean `label_f` of the draws, and the fraction of examples that are under their label."""
    scores, is_retained = [], []
    for draw in range(DRAW_COUNT):
        examples = dataset.sample_examples(draw, class_step)
        with apply_labels(library, examples):
            members = get_class_members(library, examples)
        scores.append(score_members(members, dataset, examples))
        is_retained += [path in members[name] for name, paths in examples.items() for path in paths]
    return compute_mean(scores), compute_mean(is_retained)


def get_class_members(library, class_names):
    """Return the paths under the label of each class. A label's name has its whitespace collapsed."""
    members = get_label_members(library)
    return {name: members[library.labels.find(name).name] for name in class_names}


def score_members(members, dataset, examples):
    """Compute `label_f`. `members` and `examples` map class names to paths."""
    expected_paths = [dataset.paths_by_class[name] for name in members]
    return compute_label_f(members.values(), expected_paths, set().union(*examples.values()))
