"""Sections: lists of nodes beside the topic tree, such as the albums or the years. They may share photos."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder, NodeKind, Tree, TreeBy

Sections = Mapping[str, tuple[Folder, ...]]  # The top-level nodes, by section name.
Grouping = Literal[TreeBy, "person"]  # What the sidebar lists. Each but "topic" is the name of a section.

GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
TOPIC_TREE_KINDS: tuple[NodeKind, ...] = ("topic", "label", "unsorted")
ORDERED_KINDS: tuple[NodeKind, ...] = ("album", "search", "recent")  # The order of their `rows` has a meaning.


def get_grouping(node: Folder) -> Grouping | None:
    """Return the only grouping that shows `node`, or None if all do, as for a label."""
    prefix = node.id.partition("-")[0]
    default: Grouping | None = "topic" if node.kind in ("topic", "unsorted") else None
    return next((grouping for grouping in GROUPINGS if grouping == prefix), default)


def map_nodes(nodes: tuple[Folder, ...], table: PhotoTable) -> tuple[Folder, ...]:
    """Return `nodes`, which share one table, with the rows of `table`. Photos that `table` lacks are dropped."""
    if not nodes or nodes[0].table is table:
        return nodes
    old_table = nodes[0].table
    new_rows = PhotoSet(old_table, np.arange(len(old_table), dtype=np.int32)).map_rows(table, keep_missing=True)

    def map_node(node: Folder) -> Folder:
        rows = new_rows[node.rows]
        return replace(node, rows=rows[rows >= 0], table=table, folders=tuple(map(map_node, node.folders)))

    return tuple(map(map_node, nodes))


def find_section(trees: Mapping[str, Tree], node: Folder) -> str | None:
    """Return the name of the section that has a node with the ID of `node`."""
    return next((name for name, tree in trees.items() if any(other.id == node.id for other in tree.walk())), None)
