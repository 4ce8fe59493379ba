"""Public folder names. They are derived from published fields and typed label names, never from `Folder.name`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

import numpy as np

from organizer.cluster.types import ClusterTree
from organizer.export.html.public_photos import GalleryItem, PublicPhoto
from organizer.export.plan import ExportScope, Omission
from organizer.export.word_keys import list_phrase_keys, list_word_keys
from organizer.geo.place_resolution import locate_photos
from organizer.hierarchy.event_names import format_date_range
from organizer.hierarchy.topic_names import name_topics
from organizer.model.feedback import Label, TagRules
from organizer.model.photo_edits import PeopleEdit
from organizer.model.photos import Photo
from organizer.model.tree import UNSORTED_NAME, Folder
from organizer.tags.matrix import TagTable, build_tag_table
from organizer.tags.normalization import list_tag_variants
from organizer.tags.rules import compute_match_key
from organizer.tags.word_lists import load_word_list
from organizer.taxonomy.evidence import collect_evidence
from organizer.taxonomy.graph import Taxonomy
from organizer.taxonomy.params import MIN_TRUE_SCORE

_DEFAULT_NAME = "Photos"
_UNTYPED_LABEL = "This label may be named after private text or a place. Rename it to publish a name of your own."
_MIN_SUBSTRING_LENGTH = 4


@dataclass
class PublicFolder:
    """The complete list of fields that reach the page for one folder."""

    name: str
    photo_count: int  # Excludes descendants.
    children: list[PublicFolder] = field(default_factory=list)

    def list_paths(self) -> Iterator[str]:
        """Yield the name of this folder and the path to each descendant."""
        yield self.name
        for child in self.children:
            yield from (f"{self.name} › {path}" for path in child.list_paths())


def build_public_tree(scope: ExportScope, items: Sequence[GalleryItem]) -> tuple[PublicFolder, list[Omission]]:
    """Return the root folder and the withheld label names. `items` are in tree order; empty folders are dropped."""
    if scope.is_flat:
        return PublicFolder(_DEFAULT_NAME, len(items)), []
    photo_counts = Counter(item.node_id for item in items)
    photos = [item.public for item in items]
    nodes: list[tuple[Folder, int, slice]] = []  # In preorder: a node, its parent's index and its subtree's photos.

    def add_subtree(node: Folder, parent_index: int, start: int) -> int:
        end = start + sum(photo_counts[descendant.id] for descendant in node.walk())
        if end > start:
            index = len(nodes)
            nodes.append((node, parent_index, slice(start, end)))
            start += photo_counts[node.id]
            for child in node.folders:
                start = add_subtree(child, index, start)
        return end

    offset = 0
    for top_node in [scope.branch] if scope.branch else scope.tree.folders:
        offset = add_subtree(top_node, -1, offset)
    root = PublicFolder(_DEFAULT_NAME, 0)
    if not nodes:
        return root, []

    own_counts = [photo_counts[node.id] for node, _, _ in nodes]
    tag_table = build_tag_table(
        (Photo("", 0, photo.tags) for photo in photos), TagRules(kept=scope.feedback.tag_rules.kept)
    )
    keyword_names = _derive_keyword_names([parent for _, parent, _ in nodes], own_counts, tag_table, scope)
    concepts = collect_evidence(Taxonomy(), tag_table)
    label_checker = _LabelChecker(scope)
    public_nodes: list[PublicFolder] = []
    omissions = []
    used_names: set[tuple[int, str]] = set()
    for (node, parent_index, photo_range), own_count, keyword_name in zip(
        nodes, own_counts, keyword_names, strict=True
    ):
        node_photos = photos[photo_range]
        hidden_variants = frozenset[str]().union(*(item.hidden_variants for item in items[photo_range]))
        name = UNSORTED_NAME if node.kind == "unsorted" else None
        if node.kind == "label":
            name = label_checker.get_public_name(node, node_photos, hidden_variants)
        is_withheld = node.kind == "label" and not name
        if node.kind == "topic" and node.folders and not node.is_date_node:
            # "Animals" reveals nothing that the published tags "dog" and "cat" do not.
            true_count = np.count_nonzero(concepts.score_term(node.name)[photo_range] >= MIN_TRUE_SCORE)
            is_public = 2 * true_count > len(node_photos) and hidden_variants.isdisjoint(list_phrase_keys(node.name))
            name = node.name if is_public else None
        # The user chose to group by these. An event's name has places too, which were not asked for.
        is_grouping_name = node.kind in ("place", "directory") or (node.kind == "date" and "," not in node.name)
        if is_grouping_name and hidden_variants.isdisjoint(list_phrase_keys(node.name)):
            name = node.name.rpartition("/")[2]
        if not name and not node.is_date_node and node.kind != "date":
            tag_names = filter(None, (keyword_name, _find_majority_tag(node_photos)))
            name = next((text for text in tag_names if hidden_variants.isdisjoint(list_phrase_keys(text))), None)
        name = name or _format_photo_dates(node_photos) or _DEFAULT_NAME
        if is_withheld and name != node.name:
            omissions.append(Omission("name", node.name, _UNTYPED_LABEL))
        candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
        name = next(candidate for candidate in candidates if (parent_index, candidate.casefold()) not in used_names)
        used_names.add((parent_index, name.casefold()))
        public_node = PublicFolder(name, own_count)
        (root if parent_index < 0 else public_nodes[parent_index]).children.append(public_node)
        public_nodes.append(public_node)
    return public_nodes[0] if scope.branch else root, omissions


def _derive_keyword_names(
    parents: list[int], own_counts: list[int], tag_table: TagTable, scope: ExportScope
) -> list[str | None]:
    """Name each node by the published tags that distinguish it; None if it has no such tag."""
    node_indices = np.repeat(np.arange(len(parents), dtype=np.int32), own_counts)
    cluster_tree = ClusterTree(np.array(parents, np.int32), node_indices, np.ones(len(node_indices), np.float32))
    names = [result.name if result.name_tags else None for result in name_topics(cluster_tree, tag_table)]
    # The root of a branch has no siblings to differ from.
    return [None, *names[1:]] if scope.branch else names


def _find_majority_tag(photos: Sequence[PublicPhoto]) -> str | None:
    tag_counts = Counter(tag for photo in photos for tag in photo.tags)
    return next((tag for tag, tag_count in tag_counts.most_common(1) if 2 * tag_count >= len(photos)), None)


def _format_photo_dates(photos: Sequence[PublicPhoto]) -> str | None:
    days = [photo.day for photo in photos if photo.day]
    return format_date_range(datetime.fromisoformat(min(days)), datetime.fromisoformat(max(days))) if days else None


class _LabelChecker:
    """Tests whether the user typed a label's name, or it was copied from a topic or an event."""

    def __init__(self, scope: ExportScope) -> None:
        self._scope = scope
        feedback = scope.feedback
        rows = {fingerprint: row for row, fingerprint in enumerate(scope.tree.table.fingerprints.tolist())}
        self._example_rows: defaultdict[int | None, list[int]] = defaultdict(list)
        for fingerprint, label_id in feedback.placements.items():
            if fingerprint in rows:
                self._example_rows[label_id].append(rows[fingerprint])
        self._adopted_ids = set(feedback.adopted.values())

    def get_public_name(
        self, node: Folder, photos: Sequence[PublicPhoto], hidden_variants: frozenset[str]
    ) -> str | None:
        """Return the name of the label of `node`, or None to withhold it.

        `photos` are its published photos, and `hidden_variants` the match keys of the tags that are hidden on them.
        """
        label = None if node.label is None else self._scope.feedback.labels.get(node.label)
        if label is None:  # Deleted since the tree was built.
            return None
        if label.name_origin == "typed":
            return label.name
        if not hidden_variants.isdisjoint(list_phrase_keys(label.name)):
            return None
        tags = {tag for photo in photos for tag in photo.tags}
        public_keys = {compute_match_key(word) for tag in tags for word in (tag, *list_word_keys(tag))}
        public_keys |= load_word_list("stop")
        unpublished_words = [
            word for word in list_word_keys(label.name) if public_keys.isdisjoint(list_tag_variants(word))
        ]
        return None if unpublished_words and self._is_possibly_generated(label, node, unpublished_words) else label.name

    def _is_possibly_generated(self, label: Label, node: Folder, words: list[str]) -> bool:
        """Test whether `words` of the name could come from the photos that the label was created with."""
        # Names of topics and events join their parts with a comma.
        if label.name_origin == "generated" or label.id in self._adopted_ids or ", " in label.name:
            return True
        # Tables and sidecars of version 1 do not record that a label of placements was made from a topic.
        rules = self._scope.feedback.tag_rules
        rows = [row for descendant in node.walk() for row in self._example_rows.get(descendant.label, ())]
        texts = set(rules.ignored)
        examples = self._scope.read_photos(np.array(rows, np.int32) if rows else node.get_subtree_rows())
        for photo, place in locate_photos(examples):
            texts.update((*place.names, *place.other_names) if place else ())
            texts.update(photo.keywords, photo.hierarchical, rules.hidden.get(photo.fingerprint, ()))
            texts.update(self._scope.feedback.photo_edits.people.get(photo.fingerprint, PeopleEdit()).removed)
            texts.update((photo.title or "", photo.description or "", photo.path.rpartition("/")[0]))
        private_keys = [compute_match_key(word) for text in texts for word in list_word_keys(text)]
        # A tag may join several words of a text, or be part of one.
        joined_keys, distinct_keys = "".join(private_keys), set(private_keys)
        return any(
            variant in (joined_keys if len(variant) >= _MIN_SUBSTRING_LENGTH else distinct_keys)
            for word in words
            for variant in list_tag_variants(word)
        )
