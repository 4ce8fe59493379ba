"""The last label prediction of a library. The next index starts from it, so an unrelated import moves no photo."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from organizer.errors import OrganizerError
from organizer.model.feedback import TagRules
from organizer.storage.pickle_cache import PickleCache
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.tags.matrix import TagTable

_CACHE_NAME = "snapshot-1"  # Increment when the fields change.


class LabelSnapshot(NamedTuple):
    """The arrays have shape (photo_count,)."""

    fingerprints: NDArray[np.int64]
    evidence_codes: NDArray[np.int64]  # See `compute_evidence_codes`.
    label_ids: NDArray[np.int64]  # The label that the photo follows by its subject, or -1.
    signatures: dict[int, int]  # By label ID: a hash of its name, parent, mode, examples and rejections.
    subject_label_ids: frozenset[int]


def compute_evidence_codes(
    keywords: TagTable, rules: TagRules, embeddings: NDArray[np.float16] | None
) -> NDArray[np.int64]:
    """Return a hash for each photo that changes when it gains or loses a tag, an exemption of one, or its embedding."""
    tag_hashes = np.array([crc32(ascii(name.casefold()).encode()) for name in keywords.names], np.int64)
    tag_hashes[[column for column in map(keywords.find_column, rules.kept) if column is not None]] += 1
    has_embedding = False if embeddings is None else embeddings.any(axis=1)
    return np.asarray(2 * (keywords.matrix.astype(bool) @ tag_hashes) + has_embedding, np.int64)


def save_label_snapshot(stores: Stores, snapshot: LabelSnapshot) -> None:
    with suppress(OrganizerError):  # A full cache must not fail a tree.
        _open_cache(stores).save_value(_CACHE_NAME, snapshot)


def load_label_snapshot(stores: Stores) -> LabelSnapshot | None:
    with suppress(OrganizerError):  # Missing or corrupt.
        snapshot: LabelSnapshot = _open_cache(stores).load_value(_CACHE_NAME)
        return snapshot
    return None


def _open_cache(stores: Stores) -> PickleCache:
    return PickleCache(stores.cache_directory / "labels")
