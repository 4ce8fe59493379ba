"""Synthetic and real data sets for the clustering tests, and metrics of a cluster tree."""

from collections import Counter
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from benchmarks.datasets import read_items
from benchmarks.scoring import compute_f_scores
from organizer.cluster.topics.model import cut_tree, fit_topic_model
from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS, PhotoFeatures
from organizer.model.photos import Photo
from organizer.tags.matrix import TagTable, build_tag_table
from tests.evaluation_data import DATA_DIRECTORY


def build_binary_tag_matrix(keywords):
    """Build a binary tag matrix from each photo's `keywords`, without normalization."""
    names = sorted({word for words in keywords for word in words})
    columns = {name: column for column, name in enumerate(names)}
    matrix = np.zeros((len(keywords), len(names)), np.float32)
    for row, words in enumerate(keywords):
        matrix[row, [columns[word] for word in words]] = 1
    return TagTable(names, csr_array(matrix))


def build_features(tags, embeddings=None, seed=0):
    fingerprints = np.random.default_rng(seed).integers(-(2**62), 2**62, tags.matrix.shape[0])
    return PhotoFeatures(tags.matrix, fingerprints, embeddings)


def select_rows(features, rows):
    return PhotoFeatures(
        features.tags[rows],
        features.fingerprints[rows],
        None if features.embeddings is None else features.embeddings[rows],
    )


def generate_keywords(photo_count, subject_count, seed=0):
    """Return each photo's keywords, subject and subtopic (three per subject). Either tag may be missing."""
    rng = np.random.default_rng(seed)
    subtopic_indices = rng.permutation(photo_count) % (3 * subject_count)
    keywords = []
    for subtopic in subtopic_indices.tolist():
        probabilities = {f"s{subtopic // 3}.": 0.75, f"t{subtopic}.": 0.75, f"u{subtopic}.": 0.4}
        probabilities |= {f"w{subtopic // 3}.{number}": 0.2 for number in range(4)}
        noise_tags = [f"c{int(number)}." for number in 200 * rng.random(2) ** 2]
        keywords.append(
            [word for word, probability in probabilities.items() if rng.random() < probability] + noise_tags
        )
    return keywords, subtopic_indices // 3, subtopic_indices


def generate_embeddings(subject_indices, noise=1.0, seed=0):
    """Generate unit vectors around one center per subject. Like a real model's, they have a non-zero mean."""
    rng = np.random.default_rng(seed)
    centers = rng.standard_normal((subject_indices.max() + 1, 96)) + 2
    vectors = centers[subject_indices] + noise * rng.standard_normal((len(subject_indices), 96))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


@cache
def load_dataset(name):
    """Return the tag matrix, each photo's class index, and the class names."""
    items = read_items(DATA_DIRECTORY, name)
    class_names, classes = np.unique([item.class_name for item in items], return_inverse=True)
    tags = build_tag_table(Photo("a.jpg", row, item.tags) for row, item in enumerate(items))
    return tags, classes, class_names.tolist()


def build_auto_tree(features):
    model = fit_topic_model(features)
    return cut_tree(model, model.auto_vigilance)


def get_node_path(tree, node):
    """Return `node` and its ancestors, deepest first."""
    return [] if node < 0 else [node, *get_node_path(tree, int(tree.parents[node]))]


def list_subtree_rows(tree):
    """Return the set of rows in each node's subtree."""
    rows = [set() for _ in tree.parents]
    for row, direct_node in enumerate(tree.node_indices.tolist()):
        for node in get_node_path(tree, direct_node):
            rows[node].add(row)
    return rows


def get_top_nodes(tree):
    """Return each row's top-level node, or -1."""
    return np.array([get_node_path(tree, node)[-1] for node in range(len(tree.parents))] + [-1])[tree.node_indices]


def compute_best_f_score(tree, classes, top_only=False):
    """Average the F-score of each class's best node, weighted by class size."""
    scores = compute_f_scores(tree, classes)
    return (scores[tree.parents < 0] if top_only else scores).max(axis=0)[classes].mean()


def find_limit_violations(tree, max_depth=MAX_DEPTH):
    child_counts, occupied_nodes = Counter(tree.parents.tolist()), set(tree.node_indices.tolist())
    violations = {"too many children"} if max(child_counts.values(), default=0) > MAX_BRANCHES else set()
    for node, rows in enumerate(list_subtree_rows(tree)):
        checks = {
            "parent after child": tree.parents[node] >= node,
            "too deep": len(get_node_path(tree, node)) > max_depth,
            "too small": len(rows) < MIN_PHOTOS,
            "single child": child_counts[node] == 1 and node not in occupied_nodes,
        }
        violations |= {violation for violation, is_violated in checks.items() if is_violated}
    return violations
