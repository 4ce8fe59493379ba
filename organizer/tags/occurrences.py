"""Collection of the raw spellings on each photo, in one pass and before any normalization."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.model.feedback import TagRules
from organizer.model.photos import Photo
from organizer.tags.phrases import PhraseIndex
from organizer.tags.rules import get_keywords
from organizer.tags.tokenizer import extract_terms


class TagSource(IntEnum):
    KEYWORD = 0
    ANCESTOR = 1
    TITLE = 2
    CAPTION = 3
    DARKTABLE = 4  # Internal tags that darktable also writes as keywords.
    CAMERA = 5


_FREE_TEXT_SOURCES = (TagSource.TITLE, TagSource.CAPTION)


class RowSpellings(NamedTuple):
    """Each photo's spellings as written. A row depends on no other photo."""

    spellings: list[str]
    sequences: list[csr_array]  # By `TagSource`: (photo_count, spelling_count), in text order and with repetitions.
    fingerprints: NDArray[np.int64]


class TagOccurrences(NamedTuple):
    spellings: list[str]
    matrices_by_source: dict[TagSource, csr_array]  # Boolean, shape (photo_count, spelling_count).
    hidden: list[tuple[int, tuple[str, ...], tuple[str, ...]]]  # (row, hidden tags, added tags).
    added: set[str]  # The tags that the user added to any of these photos.


def collect_spellings(photos: Iterable[Photo], rules: TagRules) -> RowSpellings:
    """Record which spellings each source supplies for each of `photos`, which are in row order."""
    spelling_indices: defaultdict[str, int] = defaultdict(count().__next__)
    indices_by_source = [array("i") for _ in TagSource]
    indptr_by_source = [array("i", [0]) for _ in TagSource]
    fingerprints = array("q")
    for photo in photos:
        for spellings, indices, indptr in zip(
            _list_spellings_by_source(photo, rules), indices_by_source, indptr_by_source, strict=True
        ):
            if spellings:
                indices.extend(map(spelling_indices.__getitem__, spellings))
            indptr.append(len(indices))
        fingerprints.append(photo.fingerprint)
    sequences = [
        _build_matrix(np.asarray(indices), np.asarray(indptr), len(spelling_indices))
        for indices, indptr in zip(indices_by_source, indptr_by_source, strict=True)
    ]
    return RowSpellings(list(spelling_indices), sequences, np.asarray(fingerprints))


def merge_spellings(old: RowSpellings, new: RowSpellings, sources: NDArray[np.int64]) -> RowSpellings:
    """Return the rows `sources` of the concatenation of `old` and `new`, with only the spellings that they use."""
    indices = {spelling: index for index, spelling in enumerate(old.spellings)}
    new_indices = np.array([indices.setdefault(spelling, len(indices)) for spelling in new.spellings], np.int32)
    sequences = []
    is_used = np.zeros(len(indices), bool)
    for old_sequence, new_sequence in zip(old.sequences, new.sequences, strict=True):
        entries = np.concatenate([old_sequence.indices, new_indices[new_sequence.indices]])
        indptr = np.concatenate([old_sequence.indptr, old_sequence.indptr[-1] + new_sequence.indptr[1:]])
        sequences.append(_build_matrix(entries, indptr, len(indices))[sources])
        is_used[sequences[-1].indices] = True
    renumbered = is_used.cumsum(dtype=np.int32) - 1
    return RowSpellings(
        list(compress(indices, is_used.tolist())),
        [_build_matrix(renumbered[matrix.indices], matrix.indptr, int(is_used.sum())) for matrix in sequences],
        np.concatenate([old.fingerprints, new.fingerprints])[sources],
    )


def count_occurrences(rows: RowSpellings, rules: TagRules) -> TagOccurrences:
    """Join the words of phrases in `rows`, and remove repetitions."""
    matrices_by_source = {source: rows.sequences[source].copy() for source in TagSource}
    if any(matrices_by_source[source].nnz for source in _FREE_TEXT_SOURCES):
        keyword_indices = np.flatnonzero(np.bincount(matrices_by_source[TagSource.KEYWORD].indices))
        phrases = PhraseIndex.from_keywords(rows.spellings, keyword_indices.tolist())
        for source in _FREE_TEXT_SOURCES:
            phrases.merge_phrases(matrices_by_source[source].indices, matrices_by_source[source].indptr)
    for matrix in matrices_by_source.values():
        matrix.sum_duplicates()
    edited_rows = np.flatnonzero(np.isin(rows.fingerprints, np.array([*rules.added, *rules.hidden], np.int64)))
    edits = [
        (row, rules.hidden.get(fingerprint, ()), rules.added.get(fingerprint, ()))
        for row, fingerprint in zip(edited_rows.tolist(), rows.fingerprints[edited_rows].tolist(), strict=True)
    ]
    added = {tag for _, _, tags in edits for tag in tags}
    return TagOccurrences(rows.spellings, matrices_by_source, [edit for edit in edits if edit[1]], added)


def _build_matrix(indices: NDArray[np.int32], indptr: NDArray[np.int32], column_count: int) -> csr_array:
    return csr_array((np.ones(len(indices), bool), indices, indptr), shape=(len(indptr) - 1, column_count))


def _list_spellings_by_source(photo: Photo, rules: TagRules) -> tuple[tuple[str, ...], ...]:
    """Return the spellings of `photo`, as one tuple per `TagSource`."""
    keywords = get_keywords(photo, rules)
    if len(photo.keywords) == 1 and _is_delimited_list(photo.keywords[0]) and keywords[:1] == photo.keywords:
        keywords = (*filter(None, map(str.strip, re.split("[,;]", keywords[0]))), *keywords[1:])
    ancestors: tuple[str, ...] = ()
    darktable_keywords: tuple[str, ...] = ()
    if photo.hierarchical:
        ancestors, darktable_words = _parse_keyword_paths(photo.hierarchical)
        darktable_keywords = tuple(keyword for keyword in keywords if keyword in darktable_words)
        keywords = tuple(keyword for keyword in keywords if keyword not in darktable_words)
    return (
        keywords,
        ancestors,
        _extract_cached_terms(photo.title) if photo.title else (),
        _extract_cached_terms(photo.description) if photo.description else (),
        darktable_keywords,
        (photo.camera,) if photo.camera else (),
    )


def _is_delimited_list(keyword: str) -> bool:
    """Detect a list written as one keyword. A single comma more likely marks a name, as in "Lee, Ann"."""
    return ";" in keyword or keyword.count(",") > 1


def _parse_keyword_paths(paths: tuple[str, ...]) -> tuple[tuple[str, ...], set[str]]:
    """Return the ancestor levels of the user's keyword `paths`, and the levels that only darktable's paths use."""
    user_paths = [path.split("|") for path in paths if not path.startswith("darktable|")]
    darktable_levels = {level for path in paths if path.startswith("darktable|") for level in path.split("|")}
    return tuple(level for levels in user_paths for level in levels[:-1]), darktable_levels.difference(*user_paths)


@lru_cache(maxsize=1024)  # Consecutive photos often share a caption.
def _extract_cached_terms(text: str) -> tuple[str, ...]:
    return tuple(extract_terms(text))
