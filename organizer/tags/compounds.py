"""Compound splitting by the library's own tags: "barrierreefhoneymoon" contains "barrier reef" and "honeymoon"."""

from collections.abc import Callable, Mapping, Sequence, Set

import numpy as np
from scipy.sparse import csr_array

from organizer.tags.normalization import normalize_tag
from organizer.tags.tokenizer import split_words

_MIN_PART_LENGTH = 3
_COMPOUND_LENGTHS = range(10, 65)  # Shorter words give false splits, such as "carpet" and "butterfly".
CONNECTIVES = frozenset(
    {"and", "at", "da", "de", "dei", "del", "della", "di", "do", "for", "in", "la", "of", "ofthe", "on", "the"}
)


def build_containment_matrix(
    names: Sequence[str], columns_by_key: Mapping[str, int], photo_counts: Sequence[int]
) -> csr_array:
    """Return a Boolean (tag_count, tag_count) matrix that is true where the row's tag contains the column's tag.

    `names` and `photo_counts` are indexed by column.
    """
    # A tag on only one photo is too unreliable to split other tags by.
    costs = {
        key: 1 + 0.5 / photo_counts[column]
        for key, column in columns_by_key.items()
        if photo_counts[column] > 1 and len(key) >= _MIN_PART_LENGTH
    }
    costs |= dict.fromkeys(CONNECTIVES, 1.0)
    prefixes = {key[:end] for key in costs for end in range(1, min(len(key), _COMPOUND_LENGTHS.stop) + 1)}
    pairs = [
        (column, columns_by_key[part])
        for column, name in enumerate(names)
        for part in _split_compound(name, costs, prefixes)
        if len(part) >= _MIN_PART_LENGTH and part not in CONNECTIVES and columns_by_key.get(part, column) != column
    ]
    compounds, parts = np.array(pairs, np.int32).reshape(-1, 2).T
    containment = csr_array((np.ones(len(pairs), bool), (compounds, parts)), shape=(len(names), len(names)))
    return containment + containment @ containment


def split_at_tags(compound: str, is_tag: Callable[[str], bool]) -> list[str]:
    """Split the run-together `compound` into connectives and words that pass `is_tag`; [] if none do."""
    if len(compound) not in _COMPOUND_LENGTHS or not compound.isalnum():
        return []
    costs: dict[str, float] = {}
    parts: set[str] = set()
    word_starts = {0}  # `is_tag` is slow, so it sees only the parts that follow a word.
    for start in filter(word_starts.__contains__, range(len(compound))):
        for end in range(start + 1, len(compound) + 1):
            parts.add(part := compound[start:end])
            if (part in CONNECTIVES and part != "ofthe") or (len(part) >= _MIN_PART_LENGTH and is_tag(part)):
                costs[part] = 1.0
                word_starts.add(end)
    words = _segment_key(compound, costs, parts)
    if len(set(words) - CONNECTIVES) < 2:
        return []
    return [part for word in words for part in split_at_tags(word, is_tag) or [word]]


def _split_compound(name: str, costs: Mapping[str, float], prefixes: Set[str]) -> list[str]:
    words = [name] if name.isascii() and name.isalnum() else split_words(name)
    if len(words) != 1:
        return [normalize_tag(word) for word in words]
    return _segment_key(normalize_tag(words[0]), costs, prefixes) if len(words[0]) in _COMPOUND_LENGTHS else []


def _segment_key(key: str, costs: Mapping[str, float], prefixes: Set[str]) -> list[str]:
    """Split `key` into the sequence of other keys with the lowest total cost; return [] if there is none."""
    best_by_end: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(len(key)):
        if start not in best_by_end:
            continue
        cost, parts = best_by_end[start]
        for end in range(start + 1, len(key) + 1):
            substring = key[start:end]
            if substring not in prefixes:
                break
            if substring in costs and substring != key and not (substring in CONNECTIVES and end == len(key)):
                candidate = cost + costs[substring], [*parts, substring]
                best_by_end[end] = min(candidate, best_by_end.get(end, candidate))
    return best_by_end[len(key)][1] if len(key) in best_by_end else []
