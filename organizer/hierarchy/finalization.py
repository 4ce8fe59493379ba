"""Conversion of a `MutableTree` to a `Tree`: node names, node IDs and the order of photos."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.types import MAX_NAME_LENGTH
from organizer.hierarchy.mutable_tree import ROOT, MutableTree
from organizer.hierarchy.node_ids import assign_topic_ids
from organizer.hierarchy.topic_names import list_key_tags, name_topics
from organizer.indexing.index import IndexData
from organizer.model.tree import Folder, Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ROW_BITS, _TYPICALITY_BITS = 28, 12


def finalize_tree(
    tree: MutableTree, data: IndexData, is_placed: NDArray[np.bool_], vigilance: float, previous_tree: Tree | None
) -> Tree:
    """Name and freeze `tree`. `is_placed` has shape (photo_count,); topics inherit IDs from `previous_tree`."""
    tree.drop_empty_topics()
    cluster_tree = tree.to_cluster_tree()
    if not all(node.name for node in tree.nodes):
        tag_names = name_topics(cluster_tree, data.tags, suggested_tags=data.suggested_tags)
        tree.nodes = [
            node if node.name else node._replace(name=name, name_tags=name_tags)
            for node, (name, name_tags) in zip(tree.nodes, tag_names, strict=True)
        ]
    names = _deduplicate_sibling_names(tree, [node.name or "" for node in tree.nodes])
    key_tags = list_key_tags(cluster_tree, data.tags) if tree.nodes else []
    ids = assign_topic_ids(cluster_tree, [node.kind == "topic" for node in tree.nodes], data.table, previous_tree)
    typicality = np.where(is_placed, 1, np.clip(tree.typicality, 0, 1)).astype(np.float32)
    rows = _group_rows_by_node(tree.node_indices, typicality, len(tree.nodes))
    children: dict[int, list[Folder]] = {}
    for index, node in reversed(list(enumerate(tree.nodes))):
        final_node = Folder(
            id=ids[index] or (f"label-{node.label_id}" if node.kind == "label" else "unsorted"),
            name=names[index],
            kind=node.kind,
            tags=key_tags[index],
            rows=rows[index],
            folders=tuple(reversed(children.pop(index, ()))),
            table=data.table,
            name_tags=node.name_tags,
            is_date_node=node.by_date,
            label=node.label_id,
            follow_mode=node.follow_rule.mode,
            follow_text=node.follow_rule.text,
            adjustment_ids=node.adjustment_ids,
        )
        children.setdefault(node.parent, []).append(final_node)
    return Tree(tuple(reversed(children.get(ROOT, ()))), vigilance, data.table, is_placed, typicality)


def _deduplicate_sibling_names(tree: MutableTree, names: list[str]) -> list[str]:
    """Add a suffix to repeated `names`. Labels come first, so a topic "dog" beside that label becomes "dog (more)"."""
    used_names: set[tuple[int, str]] = set()
    unique_names = []
    for node, name in zip(tree.nodes, names, strict=True):
        suffixes = (" (more)" if number == 1 else f" ({number})" for number in count(1))
        stem = name
        while (node.parent, name.casefold()) in used_names:
            suffix = next(suffixes)
            name = stem[: MAX_NAME_LENGTH - len(suffix)] + suffix
        used_names.add((node.parent, name.casefold()))
        unique_names.append(name)
    return unique_names


def _group_rows_by_node(
    node_indices: NDArray[np.int32], typicality: NDArray[np.float32], node_count: int
) -> list[NDArray[np.int32]]:
    """Return each node's rows, most typical first. One sort of packed keys is several times faster than `lexsort`."""
    ranks = ((1 - typicality) * (2**_TYPICALITY_BITS - 1)).astype(np.int64)
    keys = (node_indices.astype(np.int64) << _TYPICALITY_BITS | ranks) << _ROW_BITS | np.arange(len(node_indices))
    rows = (np.sort(keys) & (2**_ROW_BITS - 1)).astype(np.int32)
    offsets = np.bincount(node_indices + 1, minlength=node_count + 1).cumsum().tolist()
    return [rows[offsets[node] : offsets[node + 1]] for node in range(node_count)]
