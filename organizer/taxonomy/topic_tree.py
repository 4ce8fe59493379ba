"""The named tree of every topic that some position of the slider can show; see docs/methods/taxonomy.md."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.topics.recursive_partition import CategoryHierarchy
from organizer.cluster.types import MAX_NAME_LENGTH, MIN_PHOTOS, ClusterTree
from organizer.formatting import truncate_text
from organizer.jobs import Job
from organizer.tags.matrix import TagTable
from organizer.taxonomy.cluster_placement import ClusterPlacement
from organizer.taxonomy.evidence import ConceptEvidence
from organizer.taxonomy.params import PlacementParams
from organizer.taxonomy.photo_placement import PhotoPlacement
from organizer.taxonomy.tag_names import capitalize_name
from organizer.taxonomy.terms import TermTable
from organizer.taxonomy.topic_node import TopicNode

UNNAMED_TOPIC = "Similar photos"


class TopicName(NamedTuple):
    name: str
    name_tags: tuple[str, ...] = ()  # The user's tags that the name stands for.


class TopicTree(NamedTuple):
    """The lists and `is_kind` have one entry per node of `nodes`, where a parent precedes its children."""

    nodes: ClusterTree
    names: list[TopicName]
    is_kind: NDArray[np.bool_]  # The node is a kind or a part of its parent, as are its ancestors.
    continents: list[str]  # Empty for a node that is no country.
    terms: NDArray[np.intp]  # A concept, a tag column plus the concept count, or -1 for an unnamed node.

    def select_rows(self, rows: NDArray[np.int32]) -> "TopicTree":
        """Return the tree of `rows` alone, which are renumbered from 0. It has only the nodes that contain one."""
        parents, node_indices = np.append(self.nodes.parents, -1), self.nodes.node_indices[rows]
        is_used, frontier = np.zeros(len(parents), bool), node_indices  # The extra last element is for node -1.
        while len(frontier := frontier[frontier >= 0]):
            is_used[frontier] = True
            frontier = parents[frontier]
        nodes = np.flatnonzero(is_used).tolist()
        new_indices = np.where(is_used, is_used.cumsum() - 1, -1).astype(np.int32)
        return TopicTree(
            ClusterTree(new_indices[parents[nodes]], new_indices[node_indices], self.nodes.typicality[rows]),
            [self.names[node] for node in nodes],
            self.is_kind[nodes],
            [self.continents[node] for node in nodes],
            self.terms[nodes],
        )


def build_topic_tree(
    hierarchy: CategoryHierarchy,
    evidence: ConceptEvidence,
    tags: TagTable,
    job: Job,
    params: PlacementParams = PlacementParams(),  # noqa: B008
) -> TopicTree:
    """Relate and name the clusters of `hierarchy`, using `evidence` and the `tags` that it was collected from."""
    terms = TermTable(evidence, tags, params)
    clusters = ClusterPlacement(hierarchy, terms, params)
    photo_count = len(hierarchy.cluster_indices)
    placement = PhotoPlacement(hierarchy, clusters, terms, params)
    placement.place_rows(clusters.root, np.arange(photo_count), np.ones(photo_count, bool), job)

    all_nodes = list(clusters.root.iterate_descendants())
    subtree_rows: dict[TopicNode, NDArray[np.intp]] = {}
    for node in reversed(all_nodes):
        subtree_rows[node] = np.concatenate([node.rows, *(subtree_rows[child] for child in node.children.values())])
    nodes = [node for node in all_nodes if len(subtree_rows[node]) >= MIN_PHOTOS]
    indices: dict[TopicNode | None, int] = {node: index for index, node in enumerate(nodes)}
    node_indices = np.full(photo_count, -1, np.int32)
    for index, node in enumerate(nodes):
        node_indices[subtree_rows[node]] = index
    parents = np.array([indices.get(node.parent, -1) for node in nodes], np.int32)

    # A photo that merely follows its cluster sorts after those that the name is true of.
    placed_rows = np.flatnonzero(node_indices >= 0)
    node_terms = np.array([node.term for node in nodes], np.intp)
    row_terms = node_terms[node_indices[placed_rows]]
    typicality = np.zeros(photo_count, np.float32)
    if len(placed_rows):
        supports = np.where(row_terms >= 0, terms.scores[placed_rows, row_terms.clip(0)], 1)
        typicality[placed_rows] = (hierarchy.typicality[placed_rows] + supports) / 2
    term_ids = np.concatenate([np.arange(terms.concept_count), terms.concept_count + terms.tag_columns, [-1]])
    return TopicTree(
        ClusterTree(parents, node_indices, typicality),
        [_name_topic(node, subtree_rows[node], terms) for node in nodes],
        np.array([node.is_kind for node in nodes], bool),
        [terms.get_continent_name(node.term) for node in nodes],
        term_ids[node_terms.clip(-1)],
    )


def _name_topic(node: TopicNode, rows: NDArray[np.intp], terms: TermTable) -> TopicName:
    if node.term < 0:
        return TopicName(UNNAMED_TOPIC)
    name, name_tags = terms.choose_name(node.term, rows)
    if node.is_kind and any(terms.is_place[ancestor.term] for ancestor in node.path):
        name = capitalize_name(name)
    return TopicName(truncate_text(name, MAX_NAME_LENGTH), name_tags)
