"""Application of per-node adjustments: finer, broader, a split by WIC-IVTF, or the promotion of sub-folders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS, ClusterTree
from organizer.feedback.adjustment_edits import MIN_MATCH_F1
from organizer.hierarchy.mutable_tree import ROOT, MutableTree
from organizer.hierarchy.partitioners import NamedPartition, Partitioners
from organizer.jobs import Job
from organizer.model.feedback import Adjustment
from organizer.model.tree_arrays import count_subtree_photos, match_nodes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_VIGILANCE_STEP = 0.1


def apply_adjustments(
    tree: MutableTree, adjustments: Sequence[Adjustment], partitioners: Partitioners, vigilance: float, job: Job
) -> None:
    """Apply each of `adjustments` that matches a node of `tree`, largest node first."""
    for adjustment in sorted(adjustments, key=lambda adjustment: (-adjustment.size, adjustment.id)):
        job.raise_if_cancelled()
        if adjustment.action == "merge":  # Applied by `SubtopicCopier`.
            continue
        sizes = count_subtree_photos(tree.parents, tree.node_indices)
        fingerprints = partitioners.index.data.table.fingerprints
        node = find_adjusted_node(adjustment, tree, fingerprints, tree.node_indices, sizes)
        if node is None or adjustment.id in tree.nodes[node].adjustment_ids:  # A copied node is already adjusted.
            continue
        if adjustment.action == "promote":
            _promote_children(tree, node, adjustment.id)
            continue
        if (max_depth := MAX_DEPTH - len(tree.get_ancestors(node))) <= 0:
            continue
        tree.add_adjustment_ids(node, [adjustment.id])
        subtopics = tree.list_subtopics(node)
        rows = tree.get_rows([node, *subtopics])
        if adjustment.parts:
            partition: NamedPartition | None = partitioners.partition_by_wic_ivtf(rows, adjustment.parts, job)
        else:
            is_by_date = tree.nodes[node].by_date or tree.nodes[node].kind == "unsorted"
            partitioner = partitioners.partition_by_date if is_by_date else partitioners.partition_by_topic
            partition_at = partial(partitioner, rows, max_depth=max_depth)
            partition = _step_vigilance(partition_at, vigilance, adjustment.steps, len(subtopics))
        if partition:
            tree.attach_subtree(partition.cluster_tree, rows, node, partition.date_names, partition.topic_names)
            tree.drop_empty_topics()


def find_adjusted_node(
    adjustment: Adjustment,
    tree: MutableTree,
    fingerprints: NDArray[np.int64],
    node_indices: NDArray[np.int32],
    sizes: NDArray[np.int64],
) -> int | None:
    """Return the node whose subtree best matches `adjustment.sample`, or None if the estimated F1 is too low.

    `fingerprints` and `node_indices` describe the photos to search; `sizes` has each subtree's photo count.
    """
    is_sampled = np.isin(fingerprints, np.array(adjustment.sample, np.int64))
    sample_nodes = dict(zip(fingerprints[is_sampled].tolist(), node_indices[is_sampled].tolist(), strict=True))
    nodes = np.fromiter(sample_nodes.values(), np.int32)
    node, score = match_nodes(tree.parents, sizes, nodes, len(adjustment.sample), adjustment.size)
    return node if score >= MIN_MATCH_F1[adjustment.action] else None


def _promote_children(tree: MutableTree, node: int, adjustment_id: int) -> None:
    """Make the children of the topic `node` its siblings. It remains only if it has enough photos of its own."""
    parent = tree.nodes[node].parent
    children = [index for index, spec in enumerate(tree.nodes) if spec.parent == node]
    sibling_count = sum(spec.parent == parent and spec.kind == "topic" for spec in tree.nodes)
    if tree.nodes[node].kind != "topic" or not children or sibling_count + len(children) > MAX_BRANCHES:
        return
    for child in children:
        tree.nodes[child] = tree.nodes[child]._replace(parent=parent)
        tree.add_adjustment_ids(child, [adjustment_id])
    if len(rows := tree.get_rows([node])) < MIN_PHOTOS:
        tree.node_indices[rows] = children[0] if parent == ROOT else parent
    tree.drop_empty_topics()


def _step_vigilance(
    partition_at: Callable[[float], NamedPartition], vigilance: float, signed_step_count: int, node_count: int
) -> NamedPartition | None:
    """Move `vigilance` until `node_count` has changed once per step; positive steps are finer.

    Return None if no higher vigilance adds a node.
    """
    direction, remaining_count, last_change = (1 if signed_step_count > 0 else -1), abs(signed_step_count), None
    while remaining_count:
        partition = partition_at(vigilance)
        if (len(partition.cluster_tree.parents) - node_count) * direction > 0:
            last_change, node_count = partition, len(partition.cluster_tree.parents)
            remaining_count -= 1
        if remaining_count and vigilance == (direction > 0):
            return last_change if direction > 0 else _create_empty_partition(partition.cluster_tree)
        vigilance = min(max(round(vigilance + direction * _VIGILANCE_STEP, 6), 0), 1)
    return last_change


def _create_empty_partition(cluster_tree: ClusterTree) -> NamedPartition:
    return NamedPartition(
        ClusterTree(cluster_tree.parents[:0], np.full_like(cluster_tree.node_indices, -1), cluster_tree.typicality)
    )
