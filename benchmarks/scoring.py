"""F-scores of clusterings and labels, shared by the benchmarks and the quality tests.

A `tree` is any object with the arrays of a Clustering. `class_indices` has shape (photo_count,), with -1 for no class.
"""

from typing import NamedTuple

import numpy as np


class Clustering(NamedTuple):
    """A tree without names. A parent precedes its children, and -1 is no node."""

    parents: np.ndarray  # Shape (node_count,).
    node_indices: np.ndarray  # Shape (photo_count,): the node that directly contains the photo.

    @classmethod
    def from_labels(cls, labels):
        return cls(np.full(labels.max() + 1, -1), np.asarray(labels))

    @classmethod
    def from_tree(cls, tree):
        """Convert an organizer Tree. Nodes are in the order of `list_sorted_nodes`."""
        nodes = list_sorted_nodes(tree)
        indices = {node: index for index, node in enumerate(nodes)}
        parents, node_indices = np.full(len(nodes), -1), np.full(len(tree.table), -1)
        for node, index in indices.items():
            parents[[indices[child] for child in node.folders]] = node_indices[node.rows] = index
        return cls(parents, node_indices)

    @classmethod
    def from_linkage(cls, merges):
        """Convert SciPy's linkage matrix. Each photo gets a leaf of its own."""
        photo_count, last_node = len(merges) + 1, 2 * len(merges)
        parents = np.full(last_node + 1, -1)
        parents[last_node - merges[:, :2].astype(int)] = (last_node - photo_count - np.arange(len(merges)))[:, None]
        return cls(parents, last_node - np.arange(photo_count))

    def keep_leaves(self):
        """Return the flat clustering of the nodes that directly contain photos."""
        return self.from_labels(np.unique(np.append(self.node_indices, -1), return_inverse=True)[1][:-1] - 1)


def list_sorted_nodes(tree):
    """Return the nodes of an organizer Tree outside Unsorted, parents first."""
    return [node for root in tree.folders if root.kind != "unsorted" for node in root.walk()]


def count_classes(tree, class_indices):
    """Count the photos of each class in each subtree. The result has shape (node_count, class_count)."""
    counts = np.zeros((len(tree.parents) + 1, class_indices.max() + 1), int)  # The last row absorbs node -1.
    has_class = class_indices >= 0
    np.add.at(counts, (tree.node_indices[has_class], class_indices[has_class]), 1)
    for node in reversed(range(len(tree.parents))):
        counts[tree.parents[node]] += counts[node]
    return counts[:-1]


def compute_f_scores(tree, class_indices):
    """Compute the F1 of each subtree against each class. The result has shape (node_count, class_count)."""
    counts = count_classes(tree, class_indices)
    totals = counts.sum(axis=1, keepdims=True) + np.bincount(class_indices[class_indices >= 0])
    return 2 * counts / np.maximum(totals, 1)


def compute_folder_f(tree, class_indices):
    """Average the F1 of each class's best subtree, weighted by class size."""
    best_scores = compute_f_scores(tree, class_indices).max(axis=0, initial=0)
    return float(best_scores[class_indices[class_indices >= 0]].mean())


def compute_set_f_score(predicted, expected):
    """Compute the F1 of two sets; 0 if both are empty."""
    return 2 * len(predicted & expected) / max(len(predicted) + len(expected), 1)


def compute_label_f(predicted_sets, expected_sets, examples):
    """Average the F1 of each label's set of photos, weighted by expected size. The set `examples` is not scored."""
    pairs = [(set(a) - examples, set(b) - examples) for a, b in zip(predicted_sets, expected_sets, strict=True)]
    weights = [len(expected) for _, expected in pairs]
    return float(np.dot([compute_set_f_score(*pair) for pair in pairs], weights) / max(sum(weights), 1))


def compute_mean(values):
    """Return the mean of the iterable `values`, or NaN if it is empty."""
    values = list(values)
    return float(np.mean(values)) if values else float("nan")
