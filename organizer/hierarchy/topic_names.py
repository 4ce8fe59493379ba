"""Key tags of every node, and names for the nodes that the taxonomy has not named: splits and reference methods."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, islice
from operator import itemgetter, or_
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from organizer.cluster.types import MAX_NAME_LENGTH, ClusterTree
from organizer.formatting import truncate_text
from organizer.hierarchy.tag_ranking import TagFrequencies, TagRanking, rank_tags
from organizer.tags.bigram_joining import join_bigrams
from organizer.taxonomy.topic_tree import TopicName

if TYPE_CHECKING:
    from organizer.tags.matrix import TagTable

MAX_NAME_TAGS = 3
MAX_KEY_TAGS = 5
FALLBACK_NAME = "Other"
_STEM_LENGTH = 5  # Tags with a common prefix of this length are treated as synonyms.
_MIN_EXTRA_TAG_FREQUENCY_RATIO = 0.2  # Relative to the frequency of the name's first tag.
# Fractions of the top tag's score:
_MIN_EXTRA_TAG_SCORE = 0.35  # To append a tag to the name.
_MIN_SHARED_TAG_SCORE = 0.6  # To name a parent by a tag that its children share.
_MIN_RUNNER_UP_SCORE = 0.7  # To treat a parent as a mixture rather than as its dominant child.


def name_topics(
    cluster_tree: ClusterTree, tags: TagTable, *, suggested_tags: TagTable | None = None
) -> list[TopicName]:
    """Return one name per node of `cluster_tree`. Siblings differ, and a name omits the name tags of its ancestors.

    `suggested_tags` holds the embedding model's tags for the same rows as `tags`; they name nodes with few user tags.
    """
    rankings, frequencies = rank_tags(cluster_tree, tags)
    if suggested_tags is not None:
        suggested_rankings, suggested_frequencies = rank_tags(cluster_tree, suggested_tags)
        rankings = list(map(_merge_rankings, rankings, suggested_rankings))
        frequencies = list(map(or_, suggested_frequencies, frequencies))
    parents = cluster_tree.parents.tolist()
    child_rankings: dict[int, list[TagRanking]] = {}
    for parent, ranking in zip(parents, rankings, strict=True):
        child_rankings.setdefault(parent, []).append(ranking)
    ancestor_tags = {-1: frozenset[str]()}
    used_names: set[tuple[int, str]] = set()
    names: list[TopicName] = []
    for node, parent in enumerate(parents):
        ranking = _exclude_tags(rankings[node], ancestor_tags[parent])
        if node in child_rankings:
            ranking = _rank_parent_tags(
                ranking, [_exclude_tags(child, ancestor_tags[parent]) for child in child_rankings[node]]
            )
        candidates = _generate_names(ranking, frequencies[node])
        name, name_tags = next(
            candidate for candidate in candidates if (parent, candidate[0].casefold()) not in used_names
        )
        name, name_tags = join_bigrams(name, name_tags, frequencies[node])
        used_names |= {(parent, name.casefold()), (node, name.casefold())}
        if node in child_rankings:
            ancestor_tags[node] = ancestor_tags[parent].union(name_tags)
        names.append(TopicName(name, name_tags))
    return names


def list_key_tags(cluster_tree: ClusterTree, tags: TagTable) -> list[dict[str, float]]:
    """Return per node the tags that best tell it from its siblings, with the fraction of its photos that have each."""
    return [
        dict(sorted(islice(frequencies.items(), MAX_KEY_TAGS), key=itemgetter(1), reverse=True))
        for frequencies in rank_tags(cluster_tree, tags)[1]
    ]


def compute_key_tags(tags: TagTable, rows: NDArray[np.integer] | Sequence[int]) -> dict[str, float]:
    """Return the most frequent tags in `rows`, each with the fraction of `rows` that have it."""
    rows = np.asarray(rows, np.int32)
    columns, counts = np.unique(tags.matrix[rows].indices, return_counts=True)
    top_indices = np.argsort(-counts, kind="stable")[:MAX_KEY_TAGS]
    return {tags.names[columns[index]]: float(counts[index] / len(rows)) for index in top_indices}


def _exclude_tags(ranking: TagRanking, tags: Container[str]) -> TagRanking:
    return {tag: score for tag, score in ranking.items() if tag not in tags}


def _get_top_score(ranking: TagRanking) -> float:
    return next(iter(ranking.values()), 0)


def _rank_parent_tags(ranking: TagRanking, child_rankings: list[TagRanking]) -> TagRanking:
    """Return the tags available to a parent's name.

    Prefer tags that the children share ("animal" over "cat" and "dog"), then the dominant child's top tag. If no child
    dominates, each child keeps its top tag and the parent uses the remaining tags.
    """
    child_tags = {
        tag for child in child_rankings for tag in islice(child, MAX_NAME_TAGS) if child[tag] > ranking.get(tag, 1)
    }
    shared = _exclude_tags(ranking, child_tags)
    if _get_top_score(shared) >= _MIN_SHARED_TAG_SCORE * _get_top_score(ranking):
        return shared
    top_ranking = dict(islice(ranking.items(), 1))
    if _get_top_score(_exclude_tags(ranking, top_ranking)) < _MIN_RUNNER_UP_SCORE * _get_top_score(top_ranking):
        child_top_tags = _get_top_tags(_exclude_tags(child, top_ranking) for child in child_rankings)
        return top_ranking | _exclude_tags(ranking, child_top_tags)
    return _exclude_tags(ranking, _get_top_tags(child_rankings)) or top_ranking


def _get_top_tags(rankings: Iterable[TagRanking]) -> set[str]:
    return {tag for ranking in rankings for tag in islice(ranking, 1)}


def _merge_rankings(user_ranking: TagRanking, suggested_ranking: TagRanking) -> TagRanking:
    """Merge two rankings, adding the scores of a tag that is in both."""
    merged = suggested_ranking | {tag: score + suggested_ranking.get(tag, 0) for tag, score in user_ranking.items()}
    return dict(sorted(merged.items(), key=itemgetter(1), reverse=True))


def _generate_names(ranking: TagRanking, frequencies: TagFrequencies) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield an infinite sequence of (name, name tags), best first."""
    short_tags = [tag for tag in ranking if len(tag) <= MAX_NAME_LENGTH] or list(ranking)[:1]
    name_tags = tuple(short_tags[:1])
    for tag in short_tags[1:]:
        if ranking[tag] < _MIN_EXTRA_TAG_SCORE * ranking[name_tags[0]] or len(name_tags) == MAX_NAME_TAGS:
            break
        is_frequent = frequencies[tag] >= _MIN_EXTRA_TAG_FREQUENCY_RATIO * frequencies[name_tags[0]]
        if is_frequent and _can_append_tag(name_tags, tag):
            name_tags += (tag,)
    name = ", ".join(name_tags) or FALLBACK_NAME
    yield truncate_text(name, MAX_NAME_LENGTH), name_tags

    prefix_tags = name_tags[: MAX_NAME_TAGS - 1]
    for tag in short_tags:
        if _can_append_tag(prefix_tags, tag):
            yield ", ".join((*prefix_tags, tag)), (*prefix_tags, tag)
    for suffix in count(2):
        yield f"{truncate_text(name, MAX_NAME_LENGTH - 1 - len(str(suffix)))} {suffix}", name_tags


def _can_append_tag(name_tags: tuple[str, ...], tag: str) -> bool:
    """Return whether `tag` fits the length limit and is not redundant, as "newyorkcity" is after "newyork"."""
    for name_tag in name_tags:
        if tag in name_tag or name_tag in tag or tag[:_STEM_LENGTH] == name_tag[:_STEM_LENGTH]:
            return False
    return len(", ".join((*name_tags, tag))) <= MAX_NAME_LENGTH
