"""Hashes that tell, without decoding a photo's metadata, whether its row of an index is up to date."""

from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from organizer.indexing.index import IndexInputs
from organizer.storage.photo_catalog import CatalogReader, RowKey


class RowKeys(NamedTuple):
    """The columns of `RowKey`, each of shape (photo_count,)."""

    item_ids: NDArray[np.int64]
    stamps: NDArray[np.int64]  # Unlike the catalog's, these also cover the user's edits of the photo.
    fingerprints: NDArray[np.int64]
    orientations: NDArray[np.int64]
    added: NDArray[np.int64]


def read_row_keys(reader: CatalogReader, inputs: IndexInputs) -> RowKeys:
    records = np.fromiter(reader.iterate_keys(), [(name, np.int64) for name in RowKey._fields])
    keys = RowKeys._make(records[name].copy() for name in RowKey._fields)
    edit_maps = inputs.list_photo_edits()
    edited_fingerprints = np.fromiter((fingerprint for edits in edit_maps for fingerprint in edits), np.int64)
    rows = np.flatnonzero(np.isin(keys.fingerprints, edited_fingerprints))
    texts = (ascii([edits.get(fingerprint) for edits in edit_maps]) for fingerprint in keys.fingerprints[rows].tolist())
    keys.stamps[rows] ^= np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) >> 1 for text in texts), np.int64)
    return keys
