"""Image feature vectors, keyed by fingerprint (see `compute_vector_keys`) and shared by all libraries."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from organizer.storage.database import CacheDatabase, CorruptStoreError, create_revision

_NORM_TOLERANCE = 0.02
_SCHEMA = (
    # The key has an index of its own, so that listing fingerprints does not read the vectors.
    "CREATE TABLE vectors (fingerprint INTEGER UNIQUE, vector BLOB)",  # NULL: could not be decoded.
    "CREATE TABLE state (revision TEXT NOT NULL)",
    "INSERT INTO state VALUES ('')",
)


class FeatureStore:
    """The vectors of one kind, all of one length and type. Floating-point ones are unit vectors."""

    def __init__(self, directory: Path, kind: str, dtype: DTypeLike) -> None:
        self._database = CacheDatabase(directory / f"{kind}.sqlite", _SCHEMA)
        self._kind, self._dtype = kind, np.dtype(dtype)

    def get_revision(self) -> str:
        """Return a value that changes whenever a vector is stored."""
        with self._database.open() as connection:
            return str(connection.execute("SELECT max(revision) FROM state").fetchone()[0])

    def has_vectors(self, fingerprints: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return a mask of the `fingerprints` that were processed, including those that failed to decode."""
        return self._match_rows(fingerprints, "true")

    def has_failures(self, fingerprints: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return a mask of the `fingerprints` that failed to decode."""
        return self._match_rows(fingerprints, "vector IS NULL")

    def _match_rows(self, fingerprints: NDArray[np.int64], condition: str) -> NDArray[np.bool_]:
        query = f"SELECT fingerprint FROM vectors WHERE typeof(fingerprint) = 'integer' AND {condition}"
        with self._database.open() as connection:
            rows = connection.execute(query)
            return np.isin(fingerprints, np.fromiter((fingerprint for (fingerprint,) in rows), np.int64))

    def save_vectors(self, vectors: Iterable[tuple[int, NDArray[Any] | None]]) -> None:
        rows = [
            (fingerprint, None if vector is None else vector.astype(self._dtype).tobytes())
            for fingerprint, vector in vectors
        ]
        with self._database.open(write=True) as connection:
            connection.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
            connection.execute("UPDATE state SET revision = ?", (create_revision(),))

    def load_vectors(self, fingerprints: NDArray[np.int64]) -> NDArray[Any] | None:
        """Return an array of shape (len(fingerprints), dimension), zero where a vector is missing; None if all are."""
        vectors = None
        with self._database.open() as connection:
            for row, fingerprint in enumerate(fingerprints.tolist()):
                query = "SELECT CAST(vector AS BLOB) FROM vectors WHERE fingerprint = ?"
                if (record := connection.execute(query, (fingerprint,)).fetchone()) and record[0]:
                    if vectors is None:
                        vectors = np.zeros((len(fingerprints), len(record[0]) // self._dtype.itemsize), self._dtype)
                    if len(record[0]) != vectors[row].nbytes:
                        raise CorruptStoreError(f"The cache of {self._kind} vectors is damaged: their lengths differ.")
                    vectors[row] = np.frombuffer(record[0], self._dtype)
            if vectors is not None and self._dtype.kind == "f" and not _are_unit_or_zero(vectors):
                raise CorruptStoreError(f"The cache of {self._kind} vectors is damaged: a norm is neither 0 nor 1.")
        return vectors


def _are_unit_or_zero(vectors: NDArray[Any]) -> bool:
    """Validate the row norms: SQLite does not check values, and one corrupt vector would distort all topics."""
    squared_norms = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32)
    return bool(((squared_norms == 0) | (np.abs(squared_norms - 1) < _NORM_TOLERANCE)).all())
