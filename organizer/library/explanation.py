"""The sentence that names the evidence by which a photo is in its node."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from organizer.formatting import format_list, format_quoted
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder
from organizer.taxonomy.params import MIN_TRUE_SCORE
from organizer.views.view import find_innermost_label

if TYPE_CHECKING:
    from organizer.indexing.index import IndexData

_MAX_TAG_COUNT = 5
_SAMPLE_SIZE = 256
_MIN_COSINE = 0.15  # With the mean of a node's centered embeddings; about 0 for an unrelated photo.


def explain_membership(
    data: IndexData, row: int, node_path: tuple[Folder, ...], is_placed: bool, adopted_label_id: int | None
) -> str:
    """Explain why `row` of `data` is in the last node of `node_path`, or in the innermost label of that path."""
    if not node_path:
        return ""
    label = find_innermost_label(node_path)
    if label and is_placed:
        return f"You put it in {format_quoted(label.name)}."
    if label and label.label == adopted_label_id:
        return f"It was in this topic when you made it the label {format_quoted(label.name)}."
    if label and label.follow_mode == "occasion":
        return f"It is from the same occasion as the photos that you put in {format_quoted(label.name)}."
    if label:
        evidence = _describe_subject(data, row, [label], "the photos there")
        return f"It follows {format_quoted(label.name)}: it {evidence}."
    if node_path[-1].is_date_node or node_path[-1].kind == "unsorted":
        return _explain_missing_topic(data, row, node_path[-1])
    return f"It {_describe_subject(data, row, list(reversed(node_path)), 'the photos in this folder')}."


def _explain_missing_topic(data: IndexData, row: int, node: Folder) -> str:
    if data.tags.list_row_tags(row):
        cause = "Its tags fit no topic"
    elif _has_embedding(data, row):
        cause = "It fits no topic"
    elif keywords := data.keywords.list_row_tags(row):
        cause = f"Its tags ({format_list(keywords)}) describe an occasion and no subject"
    else:
        cause = "It has no usable tags"
    if not node.is_date_node:
        return f"{cause}."
    if (index := data.occasions.directory_indices[row]) < 0:
        return f"{cause}, so it is arranged by date."
    return f"{cause}, so it is arranged by its directory, {format_quoted(data.occasions.directories[index].name)}."


def _describe_subject(data: IndexData, row: int, nodes: list[Folder], peers: str) -> str:
    """List the kinds of subject evidence that hold for `row`. `nodes` are innermost first."""
    tags, clauses, name = data.tags.list_row_tags(row), [], nodes[0].name
    name_column = data.tags.find_column(name)
    has_name_tag = name_column is not None and data.tags.names[name_column] in tags
    if not has_name_tag and data.concepts.score_term(name)[row] >= MIN_TRUE_SCORE:
        sources = [f"its tags ({format_list(tags)})"] * bool(tags) + ["the picture"] * _has_embedding(data, row)
        return f"belongs under {format_quoted(name)}, going by {format_list(sources)}"
    for node in nodes:
        if shared_tags := [tag for tag in dict.fromkeys((*node.name_tags, *node.tags)) if tag in tags]:
            target = peers if node is nodes[0] else format_quoted(node.name)
            clauses.append(f"shares {format_list(shared_tags, _MAX_TAG_COUNT)} with {target}")
            break
    if _is_similar(data, row, nodes[0]):
        clauses.append("looks like them" if clauses else f"looks like {peers}")
    if clauses:
        return ", and ".join(clauses)
    if tags:
        return f"has tags that often go with those of {peers}: {format_list(tags)}"
    return f"looks more like {peers} than like any others"


def _has_embedding(data: IndexData, row: int) -> bool:
    return data.embeddings is not None and bool(data.embeddings[row].any())


def _is_similar(data: IndexData, row: int, node: Folder) -> bool:
    if (embeddings := data.embeddings) is None or not _has_embedding(data, row):
        return False
    rows = np.setdiff1d(PhotoSet(node.table, node.get_subtree_rows()[:_SAMPLE_SIZE]).map_rows(data.table), row)
    peers, sample = (
        vectors[vectors.any(axis=1)].astype(np.float32)
        for vectors in (embeddings[rows], embeddings[:: -(-len(embeddings) // _SAMPLE_SIZE)])
    )
    if not len(peers) or not len(sample):
        return False
    vector, mean = embeddings[row] - sample.mean(axis=0), peers.mean(axis=0) - sample.mean(axis=0)
    return bool(vector @ mean > _MIN_COSINE * np.linalg.norm(vector) * np.linalg.norm(mean))
