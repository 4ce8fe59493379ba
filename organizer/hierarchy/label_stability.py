"""Comparison of the current labels and photos with a `LabelSnapshot`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import xxhash

from organizer.cluster.labels import LabelPrediction, PreviousPrediction
from organizer.indexing.index import Index
from organizer.indexing.label_snapshot import LabelSnapshot
from organizer.model.feedback import Label
from organizer.model.tree_arrays import lookup_values

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MIN_KNOWN_FRACTION = 0.5


class LabelStabilizer:
    """`example_labels` has each photo's index into `labels`, or -1. `negative_examples` has (row, index) pairs.

    `previous` is the snapshot of `index` in terms of these rows and labels. `subject_overrides` is (label_count,): the
    earlier decision for an unedited label whose examples have the same evidence, and otherwise -1.
    """

    def __init__(
        self, index: Index, labels: list[Label], example_labels: NDArray[np.int32], negative_examples: NDArray[np.int32]
    ) -> None:
        features, snapshot = index.models.labels, index.models.label_snapshot
        self._fingerprints = fingerprints = index.data.table.fingerprints
        self._label_ids = np.array([*(label.id for label in labels), -1], np.int64)
        self._evidence_codes = index.models.evidence_codes

        example_rows = np.flatnonzero(example_labels >= 0)
        checksums = np.zeros((len(labels), 2), np.int64)  # Sums of fingerprints, which are hashes and may overflow.
        np.add.at(checksums[:, 0], example_labels[example_rows], fingerprints[example_rows])
        np.add.at(checksums[:, 1], negative_examples[:, 1], fingerprints[negative_examples[:, 0]])
        self._signatures = {
            label.id: xxhash.xxh3_64_intdigest(ascii((label.name, label.parent, label.follow_mode, checksum)).encode())
            for label, checksum in zip(labels, checksums.tolist(), strict=True)
        }

        self.previous: PreviousPrediction | None = None
        self.subject_overrides = np.full(len(labels), -1, np.int8)
        if snapshot is None or not len(snapshot.fingerprints):
            return
        old_rows = lookup_values(snapshot.fingerprints, np.arange(len(snapshot.fingerprints)), fingerprints)
        has_same_evidence = (old_rows >= 0) & (snapshot.evidence_codes[old_rows] == self._evidence_codes)
        old_ids = snapshot.label_ids[old_rows]
        old_labels = lookup_values(self._label_ids[:-1], np.arange(len(labels)), old_ids)
        is_unedited = np.array([snapshot.signatures.get(id) == value for id, value in self._signatures.items()], bool)
        is_known = has_same_evidence & ((old_labels >= 0) | (old_ids < 0))
        is_decided = is_unedited & ~np.isin(np.arange(len(labels)), example_labels[~has_same_evidence])
        # A prediction from a small part of the library, as during the first scan, is too rough to be held firmly.
        has_features = features.has_features[features.item_indices]
        is_firm = is_decided & (has_same_evidence[has_features].sum() >= _MIN_KNOWN_FRACTION * has_features.sum())
        hysteresis = np.select([is_firm, is_unedited], [np.inf, features.params.hysteresis], -np.inf)
        self.previous = PreviousPrediction(old_labels.astype(np.int32), is_known, hysteresis)
        self.subject_overrides[is_decided] = np.isin(self._label_ids[:-1], [*snapshot.subject_label_ids])[is_decided]

    def create_snapshot(self, prediction: LabelPrediction) -> LabelSnapshot:
        label_ids = self._label_ids[prediction.label_indices]
        subject_ids = frozenset(self._label_ids[:-1][prediction.has_subject].tolist())
        return LabelSnapshot(self._fingerprints, self._evidence_codes, label_ids, self._signatures, subject_ids)
