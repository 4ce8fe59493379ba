"""Builds a `View` from a tree and a `ViewSpec`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder, Tree
from organizer.model.tree_arrays import find_matching_node
from organizer.views.filters import build_row_mask, filter_tree
from organizer.views.predicates import match_flag
from organizer.views.sections import (
    GROUPINGS,
    ORDERED_KINDS,
    TOPIC_TREE_KINDS,
    Sections,
    find_section,
    get_grouping,
    map_nodes,
)
from organizer.views.sorting import DATE_ORDERS, list_photos
from organizer.views.stacking import StackState, TileList, build_tiles
from organizer.views.timeline import list_date_headings
from organizer.views.view import Collection, PhotoGroup, View, ViewSpec

if TYPE_CHECKING:
    from numpy.typing import NDArray


def build_view(
    unfiltered_tree: Tree,
    spec: ViewSpec,
    previous: View | None = None,
    section_nodes: Sections | None = None,
    stack_state: StackState | None = None,
) -> View:
    """Build the view of `spec`. A source node that no longer exists gives all photos."""
    table, source = unfiltered_tree.table, spec.source
    mask = _compute_mask(table, spec)
    is_hidden = match_flag(table, "reject") & spec.hides_rejects
    is_hidden_match = is_hidden if mask is None else is_hidden & mask
    if is_hidden.any():
        mask = ~is_hidden if mask is None else mask & ~is_hidden
    tree = _apply_mask(unfiltered_tree, mask)
    unfiltered_sections = {
        name: replace(unfiltered_tree, folders=map_nodes(roots, table))
        for name, roots in (section_nodes or {}).items()
        if name == spec.grouping or name not in GROUPINGS
    }
    sections = {name: _apply_mask(section, mask) for name, section in unfiltered_sections.items()}
    source_tree, node_path = tree, tuple[Folder, ...]()
    if isinstance(source, Folder) and source.kind in TOPIC_TREE_KINDS and get_grouping(source) in ("topic", None):
        match = find_matching_node(source, unfiltered_tree)
        node_path = unfiltered_tree.find_node_path(match.id) if match else ()
    elif isinstance(source, Folder) and (name := find_section(unfiltered_sections, source)):
        source_tree, node_path = sections[name], unfiltered_sections[name].find_node_path(source.id)
    node = node_path[-1] if node_path else None
    nodes: tuple[Folder, ...] = ()
    groups: Sequence[PhotoGroup] = ()
    if isinstance(source, Collection):
        photos, groups = _drop_missing_photos(source, table, is_hidden)
    elif node and not source_tree.find_node_path(node.id):
        photos = PhotoSet(unfiltered_tree.table, node.rows[:0])
    else:
        filtered_node = source_tree.find_node_path(node.id)[-1] if node else None
        photos = _list_sorted_photos(tree, filtered_node, spec, previous)
        nodes = _list_cards(tree, sections, filtered_node, spec)
    photos_in_any_area = photos
    if spec.area:
        photos = PhotoSet(table, photos.rows[spec.area.match_positions(table.positions[photos.rows])])
    is_by_date = spec.order in DATE_ORDERS and not isinstance(source, Collection)
    is_fixed_list = isinstance(source, Collection) or (node and node.kind == "album")
    tiles = build_tiles(photos, None if is_fixed_list else stack_state)
    headings = list_date_headings(table.date_ranges[tiles.photos.rows[tiles.cover_positions]]) if is_by_date else ()
    new_positions = _map_tiles(previous.tiles, tiles) if previous and previous.spec.source is source else None
    if isinstance(source, Collection):
        source_rows, is_hidden_match = source.photos.map_rows(table), is_hidden
    else:
        source_rows = node.get_subtree_rows() if node else np.arange(len(table), dtype=np.int32)
    return View(
        spec,
        unfiltered_tree,
        tree,
        unfiltered_sections,
        sections,
        node_path,
        nodes,
        tiles,
        photos_in_any_area,
        groups,
        headings,
        new_positions,
        hidden_reject_count=int(np.count_nonzero(is_hidden_match[source_rows])),
        source_photo_count=int(np.count_nonzero(~is_hidden[source_rows])),
    )


def _map_tiles(previous: TileList, tiles: TileList) -> NDArray[np.intp]:
    """Return the new position of each previous tile: that of its photo, else of another of its stack, else -1."""
    tile_positions = np.append(tiles.positions, -1)
    member_positions = tile_positions[_find_positions(previous.all_photos, tiles.all_photos)]
    positions = np.full(len(previous.photos), -1)
    is_present = member_positions >= 0
    for mask in (is_present, is_present & (previous.photos.rows[previous.positions] == previous.all_photos.rows)):
        positions[previous.positions[mask]] = member_positions[mask]
    return positions


def _compute_mask(table: PhotoTable, spec: ViewSpec) -> NDArray[np.bool_] | None:
    """Return the rows that the filter and the query of `spec` keep, or None if it has neither."""
    if spec.matches is not None:
        return spec.filter.compute_mask(table) & build_row_mask(spec.matches, table)
    return spec.filter.compute_mask(table) if spec.filter else None


def _apply_mask(tree: Tree, mask: NDArray[np.bool_] | None) -> Tree:
    return tree if mask is None else filter_tree(tree, mask)


def _list_cards(tree: Tree, sections: Mapping[str, Tree], node: Folder | None, spec: ViewSpec) -> tuple[Folder, ...]:
    """Return the nodes to show above the photos. The map, the timeline and search results come first in their views."""
    if spec.grouping == "place":
        return ()
    if node:
        return node.folders
    nodes = sections.get(spec.grouping, tree).folders if spec.grouping in ("topic", *sections) else ()
    is_flat = spec.grouping == "date" or spec.matches is not None or all(node.kind == "unsorted" for node in nodes)
    return () if is_flat else nodes


def _list_sorted_photos(tree: Tree, node: Folder | None, spec: ViewSpec, previous: View | None) -> PhotoSet:
    if node and node.kind in ORDERED_KINDS and spec.order == "typical":
        return PhotoSet(tree.table, node.get_subtree_rows())
    photos = list_photos(tree, node, spec.order)
    # Typicality changes with every tree, so the previous order is kept to stop tiles from moving.
    stable = previous.all_photos if previous and previous.spec == spec and previous.photos.table is tree.table else None
    leading = stable if spec.matches is None else spec.matches
    if spec.order != "typical" or leading is None:
        return photos
    indices = _find_positions(leading, photos)
    indices = indices[indices >= 0]
    return PhotoSet(tree.table, np.concatenate([photos.rows[indices], np.delete(photos.rows, indices)]))


def _drop_missing_photos(
    collection: Collection, table: PhotoTable, is_hidden: NDArray[np.bool_]
) -> tuple[PhotoSet, Sequence[PhotoGroup]]:
    """Return the photos and groups of `collection`, without the photos that `table` lacks or `is_hidden` marks."""
    rows = collection.photos.map_rows(table, keep_missing=True)
    is_shown = ~np.append(is_hidden, True)[rows]
    if not collection.groups:
        return PhotoSet(table, rows[is_shown]), ()
    titles, sizes = zip(*collection.groups, strict=True)
    group_indices = np.repeat(np.arange(len(sizes)), sizes)
    if collection.has_copy_groups:
        is_shown &= np.bincount(group_indices, is_shown)[group_indices] > 1
    return PhotoSet(table, rows[is_shown]), [
        PhotoGroup(f"{size:,} {titles[index]}" if collection.has_copy_groups else titles[index], size)
        for index, size in enumerate(np.bincount(group_indices[is_shown]).tolist())
        if size
    ]


def _find_positions(photos: PhotoSet, reference: PhotoSet) -> NDArray[np.intp]:
    """Return the position of each of `photos` in `reference`, or -1."""
    table = reference.table
    positions = np.full(len(table) + 1, -1)  # The extra last element is for row -1.
    positions[reference.rows] = np.arange(len(reference))
    return positions[photos.map_rows(table, keep_missing=True)]
