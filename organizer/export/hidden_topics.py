"""Removal of photos from the topics whose names would reveal a tag that is hidden on them."""

from dataclasses import replace

import numpy as np

from organizer.export.word_keys import list_phrase_keys
from organizer.model.feedback import TagRules
from organizer.model.tree import UNSORTED_NAME, Folder, Tree
from organizer.tags.rules import TagFilter


def detach_from_hidden_topics(tree: Tree, rules: TagRules) -> Tree:
    """Move each photo above the outermost topic whose name contains one of its hidden tags, or else to Unsorted."""
    tag_filter, fingerprints = TagFilter(rules), tree.table.fingerprints
    has_hidden_tags = np.isin(fingerprints, np.fromiter(rules.hidden, np.int64))
    if not has_hidden_tags.any():
        return tree
    is_detached = np.zeros(len(fingerprints), bool)

    def detach_rows(node: Folder) -> list[int]:
        """Mark and return the rows that leave `node`, except those that have left an ancestor."""
        if node.kind != "topic":
            return []
        keys = {key for text in (node.name, *node.name_tags) for key in list_phrase_keys(text)}
        rows = node.get_subtree_rows()
        detached_rows = [
            row
            for row in rows[has_hidden_tags[rows] & ~is_detached[rows]].tolist()
            if not keys.isdisjoint(tag_filter.get_hidden_variants(int(fingerprints[row])))
        ]
        is_detached[detached_rows] = True
        return detached_rows

    def rebuild_node(node: Folder) -> Folder:
        own_rows = node.rows[~is_detached[node.rows]]
        added_rows = np.array([row for child in node.folders for row in detach_rows(child)], np.int32)
        return replace(node, rows=np.append(own_rows, added_rows), folders=tuple(map(rebuild_node, node.folders)))

    unsorted_rows = np.array([row for node in tree.folders for row in detach_rows(node)], np.int32)
    nodes = list(map(rebuild_node, tree.folders))
    if len(unsorted_rows):
        if nodes[-1].kind != "unsorted":
            nodes.append(Folder("unsorted", UNSORTED_NAME, "unsorted", {}, unsorted_rows[:0], (), tree.table))
        nodes[-1] = replace(nodes[-1], rows=np.append(nodes[-1].rows, unsorted_rows))
    return replace(tree, folders=tuple(nodes))
