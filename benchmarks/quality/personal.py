"""The tree and the labels of generated personal libraries, with the embedding model."""

import random
from pathlib import PurePosixPath

from benchmarks.datasets import EXAMPLES_PER_LABEL, Dataset, group_paths, read_groups, write_photos
from benchmarks.quality.context import apply_labels, get_label_members
from benchmarks.quality.personal_layout import arrange_items
from benchmarks.quality.tree_scores import extract_stems, score_tree
from benchmarks.report import format_code, format_table
from benchmarks.scoring import compute_label_f, compute_mean, list_sorted_nodes

DATASETS = ("taxonomy", "nuswide")
TARGETS = {  # One for each of DATASETS.
    "folder_f": (0.94, 0.85),
    "subject_f": (0.92, 0.80),
    "broad_f": (0.90, 0.75),
    "event_f": (0.90, 0.90),
    "pick_followers": (2, 2),
    "drift": (0.02, 0.02),
    "storage_names": (0, 0),
}
MAXIMUM_TARGETS = ("pick_followers", "drift", "storage_names")
SEED_COUNT = 3
_MIN_SUBJECT_SIZE = 20
_BROAD_EXAMPLE_COUNT, _EVENT_EXAMPLE_COUNT, _PICK_SIZE, _PICK_COUNT = 5, 4, 6, 8
_NEUTRAL_NAME = "Label 1"


def measure_layout(layout, context):
    runs = [[_score_library(context, name, layout, seed) for seed in range(SEED_COUNT)] for name in DATASETS]
    rows = []
    for metric, targets in TARGETS.items():
        is_maximum = metric in MAXIMUM_TARGETS
        row = [f"`{metric}`" + ", at most" * is_maximum]
        for dataset_runs, target in zip(runs, targets, strict=True):
            scores = [run[metric] for run in dataset_runs]
            row.append(context.tally.check_score(compute_mean(scores), target, is_maximum=is_maximum))
            row.append(f"{min(scores):.2f} to {max(scores):.2f}")
        rows.append(row)
    return format_table(["Measure", *(title for name in format_code(DATASETS) for title in (name, "Range"))], rows)


def _score_library(context, name, layout, seed):
    items = arrange_items(context.load_items(name), layout, seed)
    dataset = Dataset(context.work_directory / f"personal-{name}", items, *read_groups(context.data_directory, name))
    write_photos(dataset.directory, items)
    rng = random.Random(seed)
    classes = {path: item.class_name for path, item in items.items()}
    events = {path: item.event for path, item in items.items() if item.event}
    outermost_groups = {path: dataset.get_outermost_group(classes[path]) for path in events}
    paths_by_event = group_paths(events)
    paths_by_group = {
        group: [path for path in items if classes[path] in entry["classes"]] for group, entry in dataset.groups.items()
    }
    subjects = [
        (_sample_from_one_event(paths, rng, events), paths)
        for paths in dataset.paths_by_class.values()
        if len(paths) >= _MIN_SUBJECT_SIZE
    ]
    picks = [_sample_diverse(list(events), _PICK_SIZE, rng, outermost_groups, events) for _ in range(_PICK_COUNT)]

    with context.open_library(dataset.directory, "model") as library:

        def predict_members(examples, label=_NEUTRAL_NAME):
            with apply_labels(library, {label: examples}):
                return get_label_members(library)[label]

        def score_label(examples, expected_paths, label=_NEUTRAL_NAME):
            return compute_label_f([predict_members(examples, label)], [expected_paths], set(examples))

        tree = library.tree()
        return {
            "folder_f": score_tree(tree, dataset)["folder_f"],
            "storage_names": _count_storage_names(tree, dataset),
            "subject_f": compute_mean(score_label(*subject) for subject in subjects),
            "broad_f": compute_mean(
                score_label(_sample_group_examples(paths, rng, classes), paths, group)
                for group, paths in paths_by_group.items()
                if paths
            ),
            "event_f": compute_mean(
                score_label(_sample_diverse(paths, _EVENT_EXAMPLE_COUNT, rng, classes), paths)
                for paths in paths_by_event.values()
            ),
            "pick_followers": compute_mean(len(predict_members(pick) - set(pick)) for pick in picks),
            "drift": _measure_drift(library, events, rng.choice(sorted(paths_by_event)), subjects[::3]),
        }


def _sample_from_one_event(paths, rng, events):
    """Sample examples from the event that has most of `paths`."""
    paths_by_event = group_paths({path: events.get(path) for path in paths})
    return rng.sample(max(paths_by_event.values(), key=len), EXAMPLES_PER_LABEL)


def _sample_diverse(paths, max_count, rng, *attributes):
    """Sample up to `max_count` paths, no two of which have the same value in any mapping of `attributes`."""
    candidates, sample = rng.sample(paths, len(paths)), []
    while candidates and len(sample) < max_count:
        sample.append(selected := candidates.pop())
        candidates = [path for path in candidates if all(values[path] != values[selected] for values in attributes)]
    return sample


def _sample_group_examples(paths, rng, classes):
    """Sample examples that cover as many classes as possible."""
    diverse_paths = _sample_diverse(paths, _BROAD_EXAMPLE_COUNT, rng, classes)
    return list(dict.fromkeys(diverse_paths + rng.sample(paths, len(paths))))[:_BROAD_EXAMPLE_COUNT]


def _count_storage_names(tree, dataset):
    directories = {str(PurePosixPath(path).parent) for path, item in dataset.items.items() if not item.event}
    stems = extract_stems(" ".join(directories)) - extract_stems(" ".join(dataset.class_names))
    return sum(any(map(str.isalpha, extract_stems(node.name) & stems)) for node in list_sorted_nodes(tree))


def _measure_drift(library, events, new_event, subjects):
    """Return the fraction of labeled photos that change when the directory `new_event` is added."""
    event_directory, removed_directory = library.folder / new_event, library.folder.with_name("removed-event")
    examples = {f"Label {index}": paths for index, (paths, _) in enumerate(subjects) if events[paths[0]] != new_event}
    event_directory.rename(removed_directory)
    try:
        library.scan()
        for label, paths in examples.items():
            library.label(label, paths)
        before = get_label_members(library)
    finally:
        removed_directory.rename(event_directory)
    library.scan()
    after = get_label_members(library)
    change_count = sum(events.get(path) != new_event for label in before for path in before[label] ^ after[label])
    return change_count / sum(map(len, before.values())) if before else float("nan")
