"""Evaluation of a query against tags, text, places, people, dates, labels and, with the model, the pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from organizer.errors import OrganizerError
from organizer.formatting import format_quoted
from organizer.indexing.extractors import get_model_directory
from organizer.indexing.index import Index
from organizer.jobs import Job, Runner
from organizer.model.feedback import normalize_name
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder
from organizer.search.parser import FIELD_CHOICES, Group, Term, parse_period, parse_query
from organizer.search.term_kinds import build_name_key, is_file_name, is_subject, is_well_known_place
from organizer.search.text_indexing import open_fulltext_index
from organizer.storage.fulltext_index import FullTextIndex, TextField
from organizer.tags.normalization import normalize_tag
from organizer.tags.word_lists import load_word_list
from organizer.views.predicates import match_flag, match_media_type, match_min_stars

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Scores = NDArray[np.float32]  # By row; 0 where the photo does not match.

_TEXT_SCORE = 0.4  # A keyword scores up to 1.
_CONCEPT_SCORE = 0.3
_ALBUM_SCORE = 0.01  # Small, so that words decide the rank where a query has both.
_MIN_CONCEPT_SCORE = 0.9  # Stricter than for a topic, since no cluster backs a single photo's evidence.
_MAX_NAME_WORDS = 4


def search_photos(
    index: Index,
    get_rows_by_label: Callable[[], dict[str, NDArray[np.int32]]],
    list_albums: Callable[[], Sequence[Folder]],
    query: str,
    run_work: Runner,
    job: Job,
) -> PhotoSet:
    """Return the photos that match `query`, best first. `run_work` fills the full-text index on first use."""
    fulltext_index = open_fulltext_index(index, run_work, job)
    return _QueryEvaluator(index, fulltext_index, get_rows_by_label, list_albums).evaluate(query)


class _QueryEvaluator:
    """Scores every row of the index. The picture model can match the plain words that are not names."""

    def __init__(
        self,
        index: Index,
        fulltext_index: FullTextIndex,
        get_rows_by_label: Callable[[], dict[str, NDArray[np.int32]]],
        list_albums: Callable[[], Sequence[Folder]],
    ) -> None:
        self._index = index
        self._table = index.data.table
        self._fulltext_index = fulltext_index
        self._get_rows_by_label = get_rows_by_label
        self._list_albums = cache(list_albums)

    def evaluate(self, query: str) -> PhotoSet:
        group = parse_query(query)
        scores = self._score_group(group) if group.alternatives else np.ones(len(self._table), np.float32)
        rows = np.flatnonzero(scores > 0)
        return PhotoSet(self._table, rows[(-scores[rows]).argsort(kind="stable")].astype(np.int32))

    def _score_group(self, group: Group) -> Scores:
        scores: Scores = np.max([self._score_alternative(operands) for operands in group.alternatives], axis=0)
        return scores

    def _score_alternative(self, operands: list[Term | Group]) -> Scores:
        """Score the photos that match all `operands`. Plain words, groups and albums affect the rank."""
        words, partial_scores = [], []
        is_allowed = np.ones(len(self._table), bool)
        for operand in operands:
            if operand.is_excluded:
                is_allowed &= self._match_exactly(operand)
            elif isinstance(operand, Group):
                partial_scores.append(self._score_group(operand))
            elif operand.field == "album":
                partial_scores.append(self._score_album(operand.text))
            elif operand.field or parse_period(operand.text):
                is_allowed &= self._score_term(operand, allow_prefix=True) > 0
            else:
                words.append(operand.text)
        if words:
            metadata_scores, picture_scores = self._score_words(words), self._score_pictures(words)
            partial_scores.append(
                np.where(metadata_scores > 0, 2 + picture_scores + metadata_scores / 2, picture_scores)
            )
        is_allowed &= np.all(partial_scores, axis=0)
        scores: Scores = (is_allowed * (np.sum(partial_scores, axis=0) if partial_scores else 1)).astype(np.float32)
        return scores

    def _match_exactly(self, operand: Term | Group) -> NDArray[np.bool_]:
        """Match without prefixes or the picture model, whose guesses must not exclude a photo."""
        if isinstance(operand, Term):
            mask = self._score_term(operand, allow_prefix=False) > 0
            if operand.field == "album":  # An album lists one of several identical copies, but contains them all.
                mask = np.isin(self._table.fingerprints, self._table.fingerprints[mask])
        else:
            masks = [np.all(list(map(self._match_exactly, operands)), axis=0) for operands in operand.alternatives]
            mask = np.any(masks, axis=0)
        return ~mask if operand.is_excluded else mask

    def _score_words(self, words: list[str]) -> Scores:
        """Score the photos whose metadata has all `words` except stop words, or the whole phrase as one tag."""
        required_words = _drop_stop_words(words) or words
        fields = self._select_fields(required_words)
        word_scores = np.array([self._score_text(word, fields, allow_prefix=True) for word in required_words])
        scores: Scores = word_scores.mean(axis=0) * word_scores.all(axis=0)
        phrase = " ".join(words)
        return np.maximum(scores, np.maximum(self._score_tag(phrase), self._score_concept(phrase)))

    def _score_pictures(self, words: list[str]) -> Scores:
        """Score the photos that show `words` and have their names in metadata, from 1 down towards 0."""
        data = self._index.data
        scores = np.zeros(len(self._table), np.float32)
        if data.suggested_tags is None or data.embeddings is None:
            return scores
        names, description = self._split_names(words)
        if not (_drop_stop_words(description) if names else description):
            return scores
        from organizer.search.embedding_similarity import rank_by_text

        rows = rank_by_text(data.embeddings, " ".join(description), get_model_directory(self._index.inputs.settings))
        scores[rows] = 1 - np.arange(len(rows)) / max(len(rows), 1)
        for name in names:
            scores *= self._score_words(name) > 0
        return scores

    def _split_names(self, words: list[str]) -> tuple[list[list[str]], list[str]]:
        """Return the runs of `words` that are names, and the remaining words. The longest known phrase wins."""
        names: list[list[str]] = []
        description: list[str] = []
        while words:
            runs = (words[:length] for length in range(min(len(words), _MAX_NAME_WORDS), 0, -1))
            run = next((run for run in runs if is_subject(" ".join(run)) or self._is_name(run)), words[:1])
            words = words[len(run) :]
            if self._is_name(run):
                names.append(run)
                if description and not _drop_stop_words(description[-1:]):
                    description.pop()  # The preposition of "pizza in Rome".
            else:
                description += run
        return names, description

    def _is_name(self, words: list[str]) -> bool:
        """Test whether `words` are a file name, or a place or person of this library, and not also a subject."""
        text = " ".join(words)
        if is_subject(text) or not _drop_stop_words(words):
            return False
        return (
            is_file_name(text)
            or self._fulltext_index.has_name(build_name_key(text))
            or (is_well_known_place(text) and bool(self._score_words(words).any()))
        )

    def _score_term(self, term: Term, *, allow_prefix: bool) -> Scores:
        match term.field:
            case "camera":
                return self._score_rows(self._fulltext_index.find_rows(term.text, ["camera"], prefix=True))
            case "place":
                return self._score_fields(term.text, ["place"], allow_prefix=allow_prefix)
            case "person":
                return self._score_fields(term.text, ["person"], allow_prefix=allow_prefix)
            case "tag":
                return self._score_text(term.text, ["tags"])
            case "label":
                return self._score_label(term.text)
            case "album":
                return self._score_album(term.text)
            case "stars":
                if term.text.strip("+>=") not in tuple("012345"):
                    raise OrganizerError(f"stars: takes a minimum rating from 0 to 5, not {format_quoted(term.text)}.")
                return match_min_stars(self._table, int(term.text.strip("+>="))).astype(np.float32)
            case "flag":
                return match_flag(self._table, _resolve_choice("flag", term.text)).astype(np.float32)
            case "type":
                return match_media_type(self._table, _resolve_choice("type", term.text)).astype(np.float32)
            case "is":
                return self._score_rows(self._fulltext_index.find_rows(_resolve_choice("is", term.text), ["state"]))
        fields = self._select_fields([term.text])
        if period := parse_period(term.text):
            scores = self._table.match_period(*period).astype(np.float32)
            # "2019" may also be a tag, or the name of a directory.
            return scores if term.field else np.maximum(scores, self._score_text(term.text, fields))
        if term.field == "date":
            raise OrganizerError(f"{format_quoted(term.text)} is not a date such as 2019, 2019-07-14 or 2019..2021.")
        return self._score_text(term.text, fields)

    def _select_fields(self, words: list[str]) -> list[TextField]:
        """Return the fields that plain `words` match. "beach" does not mean every photo from Miami Beach."""
        if all(map(is_subject, words)) and not self._fulltext_index.has_name(build_name_key(" ".join(words))):
            return ["tags", "text", "person"]
        return ["tags", "text", "person", "place"]

    def _score_text(self, text: str, fields: list[TextField], *, allow_prefix: bool = False) -> Scores:
        tag_scores = self._score_tag(text)
        if "text" in fields:  # `tag:` asks for the word itself.
            tag_scores = np.maximum(tag_scores, self._score_concept(text))
        allow_prefix = allow_prefix and not tag_scores.any()
        return np.maximum(tag_scores, self._score_fields(text, fields, allow_prefix=allow_prefix))

    def _score_fields(self, text: str, fields: list[TextField], *, allow_prefix: bool = False) -> Scores:
        """With `allow_prefix`, match `text` as the start of a word if no photo has the whole word."""
        rows = self._fulltext_index.find_rows(text, fields)
        if allow_prefix and not len(rows):
            rows = self._fulltext_index.find_rows(text, fields, prefix=True)
        return _TEXT_SCORE * self._score_rows(rows)

    def _score_tag(self, text: str) -> Scores:
        """Score by the normalized tags, which match plurals and variant spellings."""
        tags = self._index.data.keywords
        scores = np.zeros(len(self._table), np.float32)
        if (column := tags.find_column(text)) is not None:
            entries = np.flatnonzero(tags.matrix.indices == column)
            scores[tags.matrix.indptr.searchsorted(entries, "right") - 1] = tags.matrix.data[entries]
        return scores

    def _score_concept(self, text: str) -> Scores:
        """Score the photos beneath the concept that `text` names: "animals" matches a photo tagged "beagle"."""
        scores = self._index.data.concepts.score_term(text)
        return (_CONCEPT_SCORE * scores * (scores >= _MIN_CONCEPT_SCORE)).astype(np.float32)

    def _score_label(self, text: str) -> Scores:
        """Match the label named `text` or, if there is none, every label whose name contains it."""
        query_key = build_name_key(text)
        labels = [(build_name_key(name), rows) for name, rows in self._get_rows_by_label().items()]
        exact_matches = [rows for key, rows in labels if key == query_key]
        matches = exact_matches or [rows for key, rows in labels if query_key in key]
        return self._score_rows(np.concatenate([np.empty(0, np.int32), *matches]))

    def _score_album(self, text: str) -> Scores:
        """Match the album named `text`, or else every album whose name contains it. Scores fall in album order."""
        albums, key = self._list_albums(), build_name_key(text)
        matches = (
            [album for album in albums if normalize_name(album.name) == normalize_name(text)]
            or [album for album in albums if build_name_key(album.name) == key]
            or [album for album in albums if key in build_name_key(album.name)]
        )
        if not matches:
            raise OrganizerError(f"There is no album {format_quoted(text)}.")
        rows = np.concatenate([album.rows for album in matches])
        scores = np.zeros(len(self._table), np.float32)
        scores[rows] = np.linspace(_ALBUM_SCORE, _ALBUM_SCORE / 2, len(rows))
        return scores

    def _score_rows(self, rows: NDArray[np.int32]) -> Scores:
        scores = np.zeros(len(self._table), np.float32)
        scores[rows] = 1
        return scores


def _resolve_choice(field: str, text: str) -> str:
    """Return the value of `field` that begins with `text`, or whose plural is `text`."""
    choices = FIELD_CHOICES[field]
    if match := next((choice for choice in choices if f"{choice}s".startswith(text.lower())), None):
        return match
    raise OrganizerError(f"{field}: takes {' or '.join(choices)}, not {format_quoted(text)}.")


def _drop_stop_words(words: list[str]) -> list[str]:
    return [word for word in words if normalize_tag(word) not in load_word_list("stop")]
