"""A full-text index of one library's photos. A document is one version of one photo, identified by its stamp."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.model.text_folding import fold_text
from organizer.model.tree_arrays import lookup_values
from organizer.storage.database import CacheDatabase, encode_text

TextField = Literal["tags", "text", "camera", "place", "person", "state"]

_SCHEMA = (
    """CREATE VIRTUAL TABLE words USING fts5(
        tags, text, camera, place, person, state,
        content='', columnsize=0, tokenize="unicode61 remove_diacritics 0 categories 'L* N* M* So'"
    )""",
    "CREATE TABLE documents (stamps BLOB NOT NULL)",  # The stamp of each row of `words`, as int64.
    "INSERT INTO documents VALUES (x'')",
    """CREATE TABLE indexes (
        name TEXT PRIMARY KEY,
        document_rows BLOB NOT NULL,  -- each document's row in this index or -1, as int32
        name_keys BLOB NOT NULL  -- the whole names of places and people, each between two NULs
    )""",
)
_MAX_INDEX_COUNT = 8
# Scripts written without spaces, and emoji. Each character is indexed as a word, and found as part of a phrase.
UNSPACED_CHARACTERS = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U0001f300-\U0001faff]"
)
_UNSTORABLE_CHARACTERS = re.compile("[\0\ud800-\udfff\ufe0f]")


class PhotoTexts(NamedTuple):
    tags: str
    text: str  # Title, description, path and the upper levels of hierarchical keywords.
    camera: str
    place: str
    person: str
    state: str  # The values of `is:` that apply.


class FullTextIndex:
    """The texts of the index `index_name`. The indexes that share `directory` share the documents of equal stamps."""

    def __init__(self, directory: Path, index_name: str) -> None:
        self._database, self._index_name = CacheDatabase(directory / "words.sqlite", _SCHEMA), index_name

    def is_filled(self) -> bool:
        with self._database.open() as connection:
            return bool(connection.execute("SELECT 1 FROM indexes WHERE name = ?", (self._index_name,)).fetchone())

    def insert_texts(
        self,
        stamps: NDArray[np.int64],
        read_texts: Callable[[NDArray[np.intp]], Iterable[tuple[int, PhotoTexts]]],
        name_keys: Iterable[str],
    ) -> None:
        """Index the rows with `stamps`. `read_texts` yields (row, texts) for those rows that have no document yet."""
        with self._database.open(write=True) as connection:
            (blob,) = connection.execute("SELECT stamps FROM documents").fetchone()
            document_stamps = array("q", blob)

            def create_documents(rows: NDArray[np.intp]) -> Iterator[tuple[object, ...]]:
                for row, texts in read_texts(rows):
                    document_stamps.append(stamps[row])
                    yield len(document_stamps) - 1, *map(_normalize_text, texts)

            connection.executemany(
                f"INSERT INTO words (rowid, {', '.join(PhotoTexts._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?)",
                create_documents(np.flatnonzero(np.isin(stamps, np.array(document_stamps), invert=True))),
            )
            connection.execute("UPDATE documents SET stamps = ?", (document_stamps.tobytes(),))
            rows = lookup_values(stamps, np.arange(len(stamps)), np.array(document_stamps)).astype(np.int32)
            names = encode_text("\0".join(["", *sorted(set(filter(None, name_keys))), ""]))
            query = "REPLACE INTO indexes VALUES (?, ?, ?)"
            index_id = connection.execute(query, (self._index_name, rows.tobytes(), names)).lastrowid
            connection.execute("DELETE FROM indexes WHERE rowid <= ? - ?", (index_id, _MAX_INDEX_COUNT))

    def has_name(self, key: str) -> bool:
        with self._database.open() as connection:
            query = "SELECT 1 FROM indexes WHERE name = ? AND instr(name_keys, ?)"
            return bool(key and connection.execute(query, (self._index_name, encode_text(f"\0{key}\0"))).fetchone())

    def find_rows(self, phrase: str, fields: Iterable[TextField], *, prefix: bool = False) -> NDArray[np.int32]:
        """Return the rows that have `phrase` in one of `fields`. With `prefix`, its last word may be a prefix."""
        literal = _normalize_text(phrase).replace('"', '""')
        query = f'{{{" ".join(fields)}}}: "{literal}"{"*" if prefix else ""}'
        with self._database.open() as connection:
            # One string, so that SQLite does the work without the GIL.
            matches, blob = connection.execute(
                "SELECT group_concat(rowid), (SELECT document_rows FROM indexes WHERE name = ?) FROM words(?)",
                (self._index_name, query),
            ).fetchone()
        documents, document_rows = np.fromstring(matches or "", np.int32, sep=","), np.frombuffer(blob or b"", np.int32)
        rows = document_rows[documents[documents < len(document_rows)]]
        return np.sort(rows[rows >= 0])


@lru_cache(maxsize=256)  # Consecutive photos repeat their place and camera.
def _normalize_text(text: str) -> str:
    if text.isascii():
        return text.replace("\0", " ")
    return UNSPACED_CHARACTERS.sub(r" \g<0> ", fold_text(_UNSTORABLE_CHARACTERS.sub(" ", text)))
