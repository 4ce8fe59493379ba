"""Scores of a named tree against a data set's classes and groups. docs/quality.md defines them."""

import re
from collections import Counter

import numpy as np

from benchmarks.scoring import (
    Clustering,
    compute_f_scores,
    compute_folder_f,
    compute_mean,
    count_classes,
    list_sorted_nodes,
)

# The specification's limits, deliberately not imported from the code under test.
_MAX_CHILDREN, _MAX_DEPTH, _MIN_PHOTOS, _MAX_NAME_LENGTH = 30, 4, 3, 48
_MIN_TAGGED_PHOTOS = 3
_MIN_SUBSTRING_LENGTH = 5  # A stem of this length also matches inside a concatenated tag.
_STOP_WORDS = {"a", "and", "at", "de", "del", "di", "in", "la", "of", "the"}


def score_tree(tree, dataset):
    """Return the scores of an organizer Tree by name. A score that does not apply to `dataset` is NaN."""
    paths, nodes, clustering = list(tree.table.paths), list_sorted_nodes(tree), Clustering.from_tree(tree)
    if sorted(path for node in tree.walk() for path in node.photos) != sorted(dataset.items):
        raise ValueError(f"The tree does not contain each photo of {dataset.directory} exactly once.")
    class_indices = dataset.get_class_indices(paths)
    best_names = [name for _, name in _match_nodes(clustering, class_indices, nodes)]
    topics = [node for node in nodes if node.kind == "topic"]
    unsorted = float(np.mean(clustering.node_indices < 0))
    return {
        "folder_f": compute_folder_f(clustering, class_indices),
        "named": compute_mean(map(_shares_word, best_names, dataset.class_names)),
        "true_names": _score_true_names(topics, dataset),
        "unsorted": unsorted,
        "catch_all": unsorted + sum(len(node.rows) for node in topics if _is_catch_all(node.name)) / len(paths),
        "node_count": len(nodes),
        "top_level_count": len(tree.folders),
        "shape": _find_shape_violations(tree),
        **_score_groups(clustering, nodes, class_indices, dataset),
    }


def extract_stems(text):
    return frozenset(_stem_word(word) for word in re.findall(r"[^\W_]+", text.casefold()) if word not in _STOP_WORDS)


def _stem_word(word):
    return re.sub(r"(?:i?es|[sey])$", "", word)


def _remove_separators(text):
    return "".join(filter(str.isalnum, text.casefold()))


def _list_terms(node_name):
    return node_name.removesuffix(" and more").split(", ")


def _is_catch_all(name):
    return name.casefold().partition(" ")[0] in ("other", "more")


def _shares_word(node_name, expected_name):
    return any(
        expected in actual if len(expected) >= _MIN_SUBSTRING_LENGTH else expected == actual
        for expected in extract_stems(expected_name)
        for actual in extract_stems(" ".join(node_name.split(",")[:3]))
    )


def _match_nodes(clustering, class_indices, nodes):
    """Return, for each class, the F1 and the name of its best node."""
    scores, node_names = compute_f_scores(clustering, class_indices), [node.name for node in nodes]
    return [max(zip(column.tolist(), node_names, strict=True), default=(0.0, "")) for column in scores.T]


def _score_true_names(topics, dataset):
    results = []
    for node in topics:
        if node.folders or _is_catch_all(node.name):
            continue
        texts = [" ".join(map(_remove_separators, tags)) for path in node.photos if (tags := dataset.items[path].tags)]
        if len(texts) >= _MIN_TAGGED_PHOTOS:
            stems = [_stem_word(_remove_separators(term)) for term in _list_terms(node.name)]
            results.append(min(compute_mean(stem in text for text in texts) for stem in stems) >= 0.5)
    return compute_mean(results)


def _score_groups(clustering, nodes, class_indices, dataset):
    if not dataset.groups:
        return dict.fromkeys(("group_f", "group_named", "false_names", "top_purity"), float("nan"))
    class_names = np.array(dataset.class_names)
    is_unambiguous = ~np.isin(class_names, dataset.ambiguous_classes)
    counts = count_classes(clustering, class_indices) * is_unambiguous
    is_scored = (class_indices >= 0) & is_unambiguous[class_indices]
    masks_by_stems = {extract_stems(name): class_names == name for name in class_names[is_unambiguous]}
    group_scores, group_names = [], []
    for entry in dataset.groups.values():
        is_member = masks_by_stems[extract_stems(entry["names"][0])] = np.isin(class_names, entry["classes"])
        membership = np.where(is_scored, is_member[class_indices], -1)  # Class 1 is the group, class 0 the rest.
        if membership.max() == 1:
            score, node_name = _match_nodes(clustering, membership, nodes)[1]
            group_scores.append(score)
            group_names.append(_shares_word(node_name, " ".join(entry["names"])))

    false_names = []
    for node, node_counts in zip(nodes, counts, strict=True):
        term_stems = map(extract_stems, _list_terms(node.name))
        masks = [masks_by_stems[stems] for stems in term_stems if stems in masks_by_stems]
        if node.kind == "topic" and masks and node_counts.any():
            false_names.append(node_counts[np.any(masks, axis=0)].sum() / node_counts.sum() < 0.5)

    outermost_groups = np.unique(list(map(dataset.get_outermost_group, dataset.class_names)), return_inverse=True)[1]
    top_counts = counts[clustering.parents < 0]
    majority_count = sum(np.bincount(outermost_groups, row).max() for row in top_counts)
    return {
        "group_f": compute_mean(group_scores),
        "group_named": compute_mean(group_names),
        "false_names": compute_mean(false_names) if false_names else 0.0,
        "top_purity": float(majority_count / max(top_counts.sum(), 1)),
    }


def _find_shape_violations(tree):
    violations = Counter()
    for siblings in (tree.folders, *(node.folders for node in list_sorted_nodes(tree))):
        violations["too many children"] += sum(node.kind == "topic" for node in siblings) > _MAX_CHILDREN
        violations["duplicate name"] += len({node.name.casefold() for node in siblings}) != len(siblings)
    for *ancestors, node in tree.trails():
        if node.kind == "topic" and not (ancestors and ancestors[0].kind == "unsorted"):
            violations["too deep"] += len(ancestors) >= _MAX_DEPTH
            violations["too small"] += node.count < _MIN_PHOTOS
            violations["single child"] += len(node.folders) == 1 and not len(node.rows)
            violations["name length"] += not 1 <= len(node.name) <= _MAX_NAME_LENGTH
    return sorted(+violations)
