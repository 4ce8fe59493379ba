"""Matching of multi-word keywords in text, so that "Milky Way" in a title is one term."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PHRASE_LENGTHS = (4, 3, 2)  # In words; the longest match is used.


class PhraseIndex(NamedTuple):
    """A lookup of multi-word keywords. Spellings and words are represented by their indices."""

    word_indices: NDArray[np.int32]  # Per spelling: its case-insensitive word index, or -1 if no phrase has it.
    keywords_by_words: dict[tuple[int, ...], int]  # Word index sequence to the keyword's spelling index.

    @classmethod
    def from_keywords(cls, spellings: Sequence[str], keyword_indices: Iterable[int]) -> "PhraseIndex":
        indices_by_word: defaultdict[str, int] = defaultdict(lambda: len(indices_by_word))
        phrases = sorted((spellings[index], index) for index in keyword_indices if " " in spellings[index])
        keywords_by_words = {
            tuple(indices_by_word[word] for word in spelling.casefold().split()): index for spelling, index in phrases
        }
        return cls(
            np.array([indices_by_word.get(spelling.casefold(), -1) for spelling in spellings], np.int32),
            keywords_by_words,
        )

    def merge_phrases(self, terms: NDArray[np.int32], indptr: NDArray[np.int32]) -> None:
        """Replace each word of a phrase in `terms` with the phrase's keyword, in place. `indptr` delimits the texts."""
        word_indices = self.word_indices[terms]
        merged_end = 0
        starts = np.flatnonzero((word_indices[:-1] >= 0) & (word_indices[1:] >= 0))
        for start, end in zip(starts.tolist(), indptr[indptr.searchsorted(starts, "right")].tolist(), strict=True):
            sequence = (
                tuple(word_indices[start : min(start + _PHRASE_LENGTHS[0], end)].tolist())
                if start >= merged_end
                else ()
            )
            for length in _PHRASE_LENGTHS:
                if len(sequence) >= length and sequence[:length] in self.keywords_by_words:
                    merged_end = start + length
                    terms[start:merged_end] = self.keywords_by_words[sequence[:length]]
                    break
