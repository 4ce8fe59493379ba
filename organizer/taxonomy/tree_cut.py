"""Selection of the topics that one position of the slider shows, within the tree limits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.types import MAX_BRANCHES, MAX_DEPTH, MIN_PHOTOS, ClusterTree
from organizer.model.tree_arrays import count_subtree_photos
from organizer.taxonomy.params import AUTO_VIGILANCE, TopicCutParams
from organizer.taxonomy.topic_tree import UNNAMED_TOPIC, TopicName, TopicTree

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT_CUT_PARAMS = TopicCutParams()
OTHER_TOPIC = "Other"
_LOWERCASE_PRIORITY = 0.5  # A plain tag such as "bw" goes under "Other" before a smaller group such as Vehicles.


class _Branch(NamedTuple):
    name: TopicName
    size: int
    nodes: Sequence[int]  # Its photos are those in and below these nodes of the `TopicTree`, less those of `children`.
    children: Sequence[_Branch] = ()
    continent: str = ""
    is_kind: bool = True


def cut_topic_tree(
    topics: TopicTree,
    vigilance: float,
    *,
    rows: NDArray[np.int32] | None = None,
    is_removed: NDArray[np.bool_] | None = None,
    max_depth: int = MAX_DEPTH,
    params: TopicCutParams = DEFAULT_CUT_PARAMS,
) -> tuple[ClusterTree, list[TopicName]]:
    """Return a tree over all rows, with siblings in descending order of size, and the name of each node.

    Parameters
    ----------
    vigilance
        The slider's value: 0 shows the top level, Auto all kinds and parts that are large enough, and 1 everything.
    rows
        The rows to include, or None for all. Every other row gets node -1.
    is_removed
        Shape (photo_count,). These rows get node -1 too, but still count in the selection of topics, so that a new
        label leaves the other topics unchanged.
    max_depth
        The number of levels available. Below `MAX_DEPTH` the result is the subtree of an existing node, which keeps the
        photos of no selected topic.
    """
    if rows is None:
        return _cut_all_rows(topics, vigilance, is_removed, max_depth, params)
    # Each large label has a cut of its own, so the cost must depend on `rows` and not on the library.
    is_row_removed = None if is_removed is None else is_removed[rows]
    tree, names = _cut_all_rows(topics.select_rows(rows), vigilance, is_row_removed, max_depth, params)
    node_indices, typicality = np.full_like(topics.nodes.node_indices, -1), np.zeros(len(topics.nodes.typicality), "f4")
    node_indices[rows], typicality[rows] = tree.node_indices, tree.typicality
    return ClusterTree(tree.parents, node_indices, typicality), names


def _cut_all_rows(
    topics: TopicTree, vigilance: float, is_removed: NDArray[np.bool_] | None, max_depth: int, params: TopicCutParams
) -> tuple[ClusterTree, list[TopicName]]:
    parents, node_indices, typicality = topics.nodes
    sizes = count_subtree_photos(parents, node_indices)
    is_nested = max_depth < MAX_DEPTH
    dominant_nodes = _find_dominant_nodes(topics, sizes, len(node_indices), is_nested, params)
    is_shown = _select_nodes(topics, sizes, dominant_nodes, vigilance, is_nested, params)
    if is_removed is not None:
        node_indices = np.where(is_removed, np.int32(-1), node_indices)
        sizes = count_subtree_photos(parents, node_indices)

    branches = _build_branches(topics, sizes, is_shown & (sizes >= MIN_PHOTOS), dominant_nodes, is_nested)
    max_count = round(np.interp(vigilance, [0, AUTO_VIGILANCE], [params.max_broadest_count, MAX_BRANCHES - 1]))
    if not is_nested:
        branches = _group_by_continent(branches, max_count)
    branches = _limit_branches(branches, MAX_BRANCHES if is_nested else max_count, max_depth)

    new_parents, names = [], []
    new_indices: dict[int, int] = {}
    queue = [(-1, branch) for branch in branches]
    for index, (parent, branch) in enumerate(queue):
        new_parents.append(parent)
        names.append(branch.name)
        new_indices |= dict.fromkeys(branch.nodes, index)
        queue += [(index, child) for child in branch.children]
    node_map = [-1] * (len(parents) + 1)  # The extra last element maps -1 to itself.
    for node, parent in enumerate(parents.tolist()):
        node_map[node] = new_indices.get(node, node_map[parent])
    node_indices = np.array(node_map, np.int32)[node_indices]
    return ClusterTree(np.array(new_parents, np.int32), node_indices, typicality * (node_indices >= 0)), names


def _find_dominant_nodes(
    topics: TopicTree, sizes: NDArray[np.int64], photo_count: int, is_nested: bool, params: TopicCutParams
) -> list[int]:
    """Return the nested nodes that hold nearly all photos, such as Plants and Flowers, to be replaced by children."""
    parents = topics.nodes.parents
    placed_count = photo_count if is_nested else sizes[parents < 0].sum()
    chain = np.flatnonzero(sizes >= max(params.min_dominant_share * placed_count, 1)).tolist()
    # At the top level, a node stays unless its kinds account for most of it.
    while chain and not is_nested and 2 * sizes[(parents == chain[-1]) & topics.is_kind].sum() < sizes[chain[-1]]:
        chain.pop()
    return list(chain)


def _select_nodes(
    topics: TopicTree,
    sizes: NDArray[np.int64],
    dominant_nodes: list[int],
    vigilance: float,
    is_nested: bool,
    params: TopicCutParams,
) -> NDArray[np.bool_]:
    """Return a mask of the nodes to show. Up to Auto they are added level by level, and after it by size."""
    parents = topics.nodes.parents
    depths = [0] * (len(parents) + 1)
    for node, parent in enumerate(parents.tolist()):
        depths[node] = depths[parent] + (node not in dominant_nodes)
    levels = np.array(depths[:-1], np.intp)
    root_size = np.sqrt(sizes[parents < 0].sum())
    is_shown = (levels == 1) & (not is_nested) & topics.is_kind
    is_hidden = ~is_shown & (levels > 0) & (sizes >= MIN_PHOTOS)
    is_auto = is_hidden & topics.is_kind & (sizes >= max(params.min_auto_size, params.auto_size_factor * root_size))
    order = np.lexsort((-sizes, levels * is_auto, ~is_auto))
    order = order[is_hidden[order]]
    auto_count = np.count_nonzero(is_auto)
    finest_count = min(len(order), auto_count + params.max_node_factor * root_size)
    # Each step beyond Auto multiplies the number of topics rather than adding to it, hence the square.
    excess = max(vigilance - AUTO_VIGILANCE, 0) / (1 - AUTO_VIGILANCE)
    count = auto_count * min(vigilance / AUTO_VIGILANCE, 1) + (finest_count - auto_count) * excess**2
    is_shown[order[: int(np.ceil(count - 1e-9))]] = True
    return np.asarray(is_shown)


def _build_branches(
    topics: TopicTree, sizes: NDArray[np.int64], is_shown: NDArray[np.bool_], dominant_nodes: list[int], is_nested: bool
) -> list[_Branch]:
    """Return the top-level branches of the shown nodes. A node with nothing but one child is replaced by that child."""
    parents, node_sizes = topics.nodes.parents.tolist(), sizes.tolist()
    children: dict[int, list[_Branch]] = {}
    subtree_nodes: dict[int, list[int]] = {}
    for node in sorted([*np.flatnonzero(is_shown).tolist(), *dominant_nodes], reverse=True):
        nodes, branches = [node, *subtree_nodes.pop(node, ())], children.pop(node, [])
        subtree_nodes.setdefault(parents[node], []).extend(nodes)
        name, size = topics.names[node], node_sizes[node]
        own_size = size - sum(branch.size for branch in branches)
        is_redundant = len(branches) == 1 and own_size < MIN_PHOTOS
        if is_shown[node] and is_redundant and branches[0].is_kind:
            branches = [branches[0]._replace(size=size, nodes=nodes, continent=topics.continents[node])]
        elif is_shown[node]:
            branches = [
                _Branch(
                    name, size, nodes, () if is_redundant else branches, topics.continents[node], topics.is_kind[node]
                )
            ]
        elif node in dominant_nodes and not is_nested and own_size >= MIN_PHOTOS:
            own_nodes = set(nodes).difference(*(branch.nodes for branch in branches))
            branches.append(_Branch(name._replace(name=f"{OTHER_TOPIC} ({name.name})"), own_size, list(own_nodes)))
        children.setdefault(parents[node], []).extend(branches)
    return children.get(-1, [])


def _group_by_continent(branches: list[_Branch], max_count: int) -> list[_Branch]:
    """Put countries under their continents, if there are more than `max_count` `branches`."""
    if len(branches) <= max_count:
        return branches
    groups: dict[str, list[_Branch]] = {}
    for branch in branches:
        groups.setdefault(branch.continent, []).append(branch)
    ungrouped = groups.pop("", [])
    return ungrouped + [_join_branches(name, group) if len(group) > 1 else group[0] for name, group in groups.items()]


def _limit_branches(branches: Sequence[_Branch], max_count: int, max_depth: int) -> list[_Branch]:
    """Sort `branches` by size, move those beyond `max_count` under "Other", and drop the levels beyond `max_depth`."""
    if max_depth <= 0:
        return []
    ranked = sorted(branches, key=lambda branch: (-_compute_priority(branch), branch.name))
    retained_count = max_count - (len(ranked) > max_count)
    branches = sorted(ranked[:retained_count], key=lambda branch: (-branch.size, branch.name))
    if len(ranked) > max_count:
        branches.append(_join_branches(OTHER_TOPIC, ranked[retained_count:]))
    unnamed_numbers = iter(range(1, len(branches) + 1))
    return [
        branch._replace(
            name=TopicName(f"{UNNAMED_TOPIC} {next(unnamed_numbers)}")
            if branch.name.name == UNNAMED_TOPIC
            else branch.name,
            children=branch.children and _limit_branches(branch.children, MAX_BRANCHES, max_depth - 1),
        )
        for branch in branches
    ]


def _compute_priority(branch: _Branch) -> float:
    return branch.size * (_LOWERCASE_PRIORITY if branch.name.name.islower() else 1)


def _join_branches(name: str, branches: Sequence[_Branch]) -> _Branch:
    nodes = [node for branch in branches for node in branch.nodes]
    return _Branch(TopicName(name), sum(branch.size for branch in branches), nodes, branches)
