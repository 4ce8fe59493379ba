"""Assignment of a library's photos to labels, by placement, adoption and prediction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.cluster.labels import LabelConstraints
from organizer.feedback.label_edits import get_ancestor_ids, get_subtree_ids
from organizer.hierarchy.adopted_following import predict_with_adoptions
from organizer.hierarchy.label_following import FollowRule, predict_followers, score_label_names
from organizer.hierarchy.label_stability import LabelStabilizer
from organizer.indexing.index import Index
from organizer.indexing.label_snapshot import LabelSnapshot
from organizer.model.feedback import Feedback, Label
from organizer.model.tree_arrays import lookup_values
from organizer.storage.settings_store import encode_directory_key

if TYPE_CHECKING:
    from numpy.typing import NDArray


class LabelAssignment(NamedTuple):
    """The label of each photo. The arrays have shape (photo_count,)."""

    labels: list[Label]  # Those that the library shows, parents first.
    constraints: LabelConstraints
    label_indices: NDArray[np.int32]  # Into `labels`; -1 for no label.
    is_placed: NDArray[np.bool_]
    typicality: NDArray[np.float32]
    is_adopted: NDArray[np.bool_]  # The photo was in the topic that became its label.
    rules: list[FollowRule]  # By label.
    snapshot: LabelSnapshot | None = None  # For the next index.


def assign_labels(index: Index, feedback: Feedback) -> LabelAssignment:
    """Assign the photos of `index` to the labels of `feedback`."""
    fingerprints = index.data.table.fingerprints
    placed_ids, adopted_ids = (_map_values(ids, fingerprints) for ids in (feedback.placements, feedback.adopted))
    decided_ids = np.concatenate([placed_ids, adopted_ids])
    present_counts = Counter(decided_ids[decided_ids >= 0].tolist())
    labels = _list_visible_labels(feedback, present_counts, encode_directory_key(index.inputs.stores.root_directory))
    index_by_id = {label.id: label_index for label_index, label in enumerate(labels)}
    placed, adopted = (_map_values(index_by_id, ids).astype(np.int32) for ids in (placed_ids, adopted_ids))
    constraints = LabelConstraints(
        label_count=len(labels),
        positive_labels=placed,
        negative_examples=_list_negative_examples(feedback, index_by_id, fingerprints),
        name_tags=[index.data.tags.find_columns_in_text(label.name) for label in labels],
        parents=np.array([-1 if label.parent is None else index_by_id[label.parent] for label in labels], np.int32),
        name_scores=score_label_names(index.data.concepts, [label.name for label in labels]),
        has_occasion=np.zeros(len(labels), bool),
        subject_overrides=np.full(len(labels), -1, np.int8),
    )
    if not labels:
        return LabelAssignment(labels, constraints, placed, placed >= 0, np.zeros(len(placed), "f4"), adopted >= 0, [])

    examples = np.where(placed >= 0, placed, adopted)
    stabilizer = LabelStabilizer(index, labels, examples, constraints.negative_examples)
    constraints = constraints._replace(subject_overrides=stabilizer.subject_overrides)
    if (adopted >= 0).any():
        following = predict_with_adoptions(index, labels, constraints, adopted, stabilizer.previous)
    else:
        following = predict_followers(index, labels, constraints, stabilizer.previous)
    label_indices = following.label_indices
    return LabelAssignment(
        labels=labels,
        constraints=following.constraints,
        label_indices=label_indices,
        is_placed=placed >= 0,
        typicality=following.typicality,
        is_adopted=(adopted >= 0) & (label_indices == adopted),
        rules=following.rules,
        snapshot=stabilizer.create_snapshot(following.subject_prediction),
    )


def _list_visible_labels(feedback: Feedback, present_counts: Counter[int], root_key: str) -> list[Label]:
    """List the labels that have photos here, those created in `root_key`, and all their ancestors.

    `present_counts` has each label's number of decided photos in this library. If it has most photos of every label
    of another root, that root was moved or copied here, and its empty labels are listed too.
    """
    total_counts = Counter([*feedback.placements.values(), *feedback.adopted.values()])
    is_former_root: dict[str, bool] = {}
    for label_id, total_count in total_counts.items():
        origin = feedback.labels[label_id].origin_root
        is_former_root[origin] = is_former_root.get(origin, True) and 2 * present_counts[label_id] > total_count
    used_ids = {ancestor for label_id in total_counts for ancestor in get_ancestor_ids(feedback, label_id)}
    local_ids = (
        label.id
        for label in feedback.labels.values()
        if label.id in present_counts
        or label.origin_root == root_key
        or (label.id not in used_ids and is_former_root.get(label.origin_root))
    )
    visible_ids = {ancestor for label_id in local_ids for ancestor in get_ancestor_ids(feedback, label_id)}
    ordered_ids = sorted(visible_ids, key=lambda label_id: get_ancestor_ids(feedback, label_id)[::-1])
    return [feedback.labels[label_id] for label_id in ordered_ids]


def _map_values(mapping: Mapping[int, int], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return `mapping[key]` for each of `keys`, or -1 for a missing key."""
    return lookup_values(np.fromiter(mapping, np.int64), np.fromiter(mapping.values(), np.int64), keys)


def _list_negative_examples(
    feedback: Feedback, index_by_id: Mapping[int, int], fingerprints: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Return (row, label index) pairs, shape (pair_count, 2). A rejection also applies to the label's descendants."""
    rejected_by_label: dict[int, list[int]] = {}
    for fingerprint, label_id in feedback.rejections:
        rejected_by_label.setdefault(label_id, []).append(fingerprint)
    all_rejected = np.array([fingerprint for fingerprint, _ in feedback.rejections], np.int64)
    candidate_rows = np.flatnonzero(np.isin(fingerprints, all_rejected))
    pairs = [np.empty((0, 2), np.int64)]
    for label_id in sorted(rejected_by_label.keys() & index_by_id.keys()):
        rows = candidate_rows[np.isin(fingerprints[candidate_rows], rejected_by_label[label_id])]
        subtree_ids = get_subtree_ids(feedback, label_id) & index_by_id.keys()
        pairs += [np.column_stack([rows, np.full_like(rows, index_by_id[descendant])]) for descendant in subtree_ids]
    return np.unique(np.concatenate(pairs), axis=0).astype(np.int32)
