"""The photo-by-tag matrix, and a record of how each keyword was normalized."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.model.feedback import TagRules
from organizer.model.photos import Photo
from organizer.model.tag_cleanup import CleanupReason
from organizer.tags.compounds import build_containment_matrix
from organizer.tags.normalization import list_tag_variants, normalize_tag, strip_accents
from organizer.tags.occurrences import RowSpellings, TagOccurrences, TagSource, collect_spellings, count_occurrences
from organizer.tags.tokenizer import split_words
from organizer.tags.vocabulary import TagVocabulary, build_vocabulary

SOURCE_WEIGHTS = {
    TagSource.KEYWORD: 1.0,
    TagSource.TITLE: 0.7,
    TagSource.CAPTION: 0.6,
    TagSource.ANCESTOR: 0.5,
}
COMPOUND_PART_WEIGHT = 0.3  # For a tag found inside a longer one.
_MAX_TAG_FREQUENCY = 0.9
_MIN_PHOTOS_FOR_FREQUENCY_LIMIT = 20  # In a smaller library, a tag may be on every photo by chance.
_MAX_PHRASE_WORDS = 6


class TagUsage(NamedTuple):
    """The result of normalizing one spelling of a keyword."""

    spelling: str
    count: int  # type: ignore[assignment]  # Photos. Hides `tuple.count`.
    counts_as: str | None  # The tag's name, or None if it was dropped.
    reason: str | None  # A `CleanupReason` value, or None if the spelling is unchanged.


class TagUsageColumns(NamedTuple):
    """`TagUsage` records stored by column, which unpickles many times faster."""

    spellings: Sequence[str] = ()
    counts: Sequence[int] = ()
    columns: Sequence[int] = ()
    reasons: Sequence[CleanupReason | None] = ()


@dataclass(frozen=True, eq=False)
class TagTable:
    names: list[str] = field(repr=False)  # Per column: the most frequent spelling.
    matrix: csr_array  # Shape (photo_count, tag_count): 1 for a keyword, less for other sources.
    columns_by_key: Mapping[str, int] = field(default_factory=dict, repr=False)
    usage_columns: TagUsageColumns = field(default=TagUsageColumns(), repr=False)

    @cached_property
    def _lookup(self) -> Mapping[str, int]:
        return self.columns_by_key or {normalize_tag(name): column for column, name in enumerate(self.names)}

    @cached_property
    def is_numeric(self) -> NDArray[np.bool_]:
        """Per column, whether the tag starts with a digit, as "350" and "500x500" do."""
        return np.array([name[:1].isdigit() for name in self.names], bool)

    def find_column(self, spelling: str) -> int | None:
        """Return the column of the tag that `spelling` is a variant of, or None."""
        return next((self._lookup[variant] for variant in list_tag_variants(spelling) if variant in self._lookup), None)

    def find_columns_in_text(self, text: str) -> list[int]:
        """Return the columns of the tags in `text`: "Our dogs in New York" gives those of "dog" and "newyork"."""
        words = split_words(text)
        spans = ((start, start + length) for start in range(len(words)) for length in range(1, _MAX_PHRASE_WORDS + 1))
        phrases = [text, *("".join(words[start:end]) for start, end in spans if end <= len(words))]
        return sorted({column for column in map(self.find_column, phrases) if column is not None})

    def list_row_tags(self, row: int) -> list[str]:
        """List the tags of `row` in descending weight."""
        entries = slice(*self.matrix.indptr[row : row + 2])
        order = (-self.matrix.data[entries]).argsort(kind="stable")
        return [self.names[column] for column in self.matrix.indices[entries][order].tolist()]

    def list_usages(self) -> list[TagUsage]:
        """Return a record for every spelling of every keyword, most frequent first."""
        return [
            TagUsage(spelling, count, self.names[column] if column >= 0 else None, reason and reason.value)
            for spelling, count, column, reason in zip(*self.usage_columns, strict=True)
        ]


def build_tag_table(photos: Iterable[Photo], rules: TagRules = TagRules()) -> TagTable:  # noqa: B008
    """Normalize the tags of `photos`, which are in row order, under `rules`. Columns are sorted by tag key."""
    return normalize_spellings(collect_spellings(photos, rules), rules)


def normalize_spellings(rows: RowSpellings, rules: TagRules) -> TagTable:
    occurrences = count_occurrences(rows, rules)
    vocabulary = build_vocabulary(occurrences, rules)
    tags = sorted({tag for tag in vocabulary.tags if tag in vocabulary.names})
    columns_by_tag: dict[str | None, int] = {tag: column for column, tag in enumerate(tags)}
    columns = np.array([columns_by_tag.get(tag, -1) for tag in vocabulary.tags], np.int32)
    matrix = _build_weight_matrix(occurrences, vocabulary, columns, len(tags))

    is_retained = _find_informative_columns(matrix) | np.array([tag in vocabulary.exempt_tags for tag in tags], bool)
    is_retained &= np.bincount(matrix.indices, minlength=len(tags)) > 0
    columns = np.append(np.where(is_retained, np.cumsum(is_retained) - 1, -1), -1)[columns]
    names = [vocabulary.names[tag] for tag, is_tag_retained in zip(tags, is_retained, strict=True) if is_tag_retained]
    columns_by_key = {
        key: column
        for spelling_key, tag, column in zip(vocabulary.keys, vocabulary.tags, columns.tolist(), strict=True)
        if tag and column >= 0
        for key in (spelling_key, tag)
    }
    matrix = _add_compound_parts(matrix[:, is_retained], names, columns_by_key)
    table = TagTable(names, matrix, columns_by_key, _build_usage_columns(occurrences, vocabulary, columns, names))
    _remove_hidden_tags(table, occurrences)
    return table


def _build_weight_matrix(
    occurrences: TagOccurrences, vocabulary: TagVocabulary, columns: NDArray[np.int32], column_count: int
) -> csr_array:
    """Return the maximum source weight per photo and tag. `columns` maps each spelling to its column, or to -1."""
    matrix = csr_array((occurrences.matrices_by_source[TagSource.KEYWORD].shape[0], column_count), dtype=np.float32)
    for source, weight in SOURCE_WEIGHTS.items():
        spelling_indices = np.flatnonzero(
            (columns >= 0) & ~(vocabulary.is_filler_word & (source != TagSource.KEYWORD))
        ).astype(np.int32)
        spelling_to_tag = csr_array(
            (np.ones(len(spelling_indices), bool), (spelling_indices, columns[spelling_indices])),
            shape=(len(columns), column_count),
        )
        matrix = matrix.maximum(
            (occurrences.matrices_by_source[source] @ spelling_to_tag).astype(np.float32) * np.float32(weight)
        )
    return matrix


def _find_informative_columns(matrix: csr_array) -> NDArray[np.bool_]:
    """Return a mask of the columns that are not on nearly every photo, and are a keyword or on at least two photos."""
    photo_count, column_count = matrix.shape
    counts = np.bincount(matrix.indices, minlength=column_count)
    is_keyword = np.bincount(matrix.indices[matrix.data == 1], minlength=column_count) > 0
    is_ubiquitous = (counts > _MAX_TAG_FREQUENCY * photo_count) & (photo_count >= _MIN_PHOTOS_FOR_FREQUENCY_LIMIT)
    return np.asarray((is_keyword | (counts > 1)) & ~is_ubiquitous)


def _add_compound_parts(matrix: csr_array, names: list[str], columns: Mapping[str, int]) -> csr_array:
    containment = build_containment_matrix(names, columns, np.bincount(matrix.indices, minlength=len(names)).tolist())
    return matrix.maximum((matrix.astype(bool) @ containment).astype(np.float32) * np.float32(COMPOUND_PART_WEIGHT))


def _remove_hidden_tags(table: TagTable, occurrences: TagOccurrences) -> None:
    """Remove hidden tags from their photos in place, including those that come from a caption."""
    matrix = table.matrix
    for row, hidden, added in occurrences.hidden:
        columns = set(map(table.find_column, hidden)) - set(map(table.find_column, added))
        for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
            if matrix.indices[entry] in columns:
                matrix.data[entry] = 0
    matrix.eliminate_zeros()
    matrix.sort_indices()


def _build_usage_columns(
    occurrences: TagOccurrences, vocabulary: TagVocabulary, columns: NDArray[np.int32], names: list[str]
) -> TagUsageColumns:
    spellings = occurrences.spellings
    keyword_counts = occurrences.matrices_by_source[TagSource.KEYWORD].sum(axis=0)
    counts = np.where(
        keyword_counts > 0, keyword_counts, occurrences.matrices_by_source[TagSource.DARKTABLE].sum(axis=0)
    ).tolist()
    keyword_columns = np.where(keyword_counts > 0, columns, -1).tolist()

    def get_reason(index: int) -> CleanupReason | None:
        if not keyword_counts[index]:
            return CleanupReason.FILE_METADATA
        if vocabulary.reasons[index] or keyword_columns[index] < 0:
            return vocabulary.reasons[index] or CleanupReason.UBIQUITOUS
        if spellings[index] == names[keyword_columns[index]]:
            return None
        is_spelling_variant = strip_accents(vocabulary.keys[index]) == strip_accents(
            normalize_tag(names[keyword_columns[index]])
        )
        return CleanupReason.SPELLING if is_spelling_variant else CleanupReason.PLURAL

    order = sorted(np.flatnonzero(counts).tolist(), key=spellings.__getitem__)
    order.sort(key=counts.__getitem__, reverse=True)
    return TagUsageColumns(
        [spellings[index] for index in order],
        [counts[index] for index in order],
        [keyword_columns[index] for index in order],
        list(map(get_reason, order)),
    )
