"""Evaluation of a tree against ground-truth classes."""

from pathlib import Path

import numpy as np

from organizer.cluster.metrics import evaluate_tree
from organizer.errors import OrganizerError
from organizer.indexing.index import IndexData
from organizer.library.path_resolution import PathResolver
from organizer.model.tree import Tree
from organizer.model.tree_arrays import build_tree_arrays, map_row_values
from organizer.sources.tables import read_table


def score_tree(resolver: PathResolver, data: IndexData, tree: Tree, file: Path) -> dict[str, float]:
    """Return the PHTC paper's measures and NMI. Photos without a class and the Unsorted node are not scored."""
    rows = [(row["path"], (row["class"].casefold(),)) for row in read_table(file, ("path", "class")) if row["class"]]
    if not (names_by_fingerprint := {item.fingerprint: item.names for item in resolver.resolve_table_rows(rows, file)}):
        raise OrganizerError(f"{file} gives no photo a class.")
    class_indices = {name: index for index, name in enumerate(sorted(set(names_by_fingerprint.values())))}
    class_by_fingerprint = {fingerprint: class_indices[name] for fingerprint, name in names_by_fingerprint.items()}
    classes = np.array(
        [class_by_fingerprint.get(fingerprint, -1) for fingerprint in data.table.fingerprints.tolist()], np.int32
    )
    arrays = build_tree_arrays(
        Tree(
            tuple(node for node in tree.folders if node.kind != "unsorted"), 0, tree.table, tree.placed, tree.typicality
        )
    )
    return evaluate_tree(
        arrays.parents, map_row_values(data.table, arrays.node_indices, tree.table), classes, data.tags.matrix
    )
