"""Creation and replacement of adjustments."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from organizer.feedback.label_edits import allocate_id
from organizer.model.feedback import Adjustment, AdjustmentAction, Feedback
from organizer.model.tree import Folder

# The F1 score from which an adjustment applies to a node. Either half of a promoted topic scores 0.67.
MIN_MATCH_F1: dict[AdjustmentAction, float] = {"partition": 0.5, "merge": 0.5, "promote": 0.8}
_SAMPLE_SIZE = 64


def create_adjustment(feedback: Feedback, node: Folder, action: AdjustmentAction = "partition") -> Adjustment:
    """Return an adjustment of `node` with no steps or parts, whose ID is not in `feedback`."""
    sample = tuple(np.unique(node.table.fingerprints[node.get_subtree_rows()])[:_SAMPLE_SIZE].tolist())
    return Adjustment(allocate_id(other.id for other in feedback.adjustments), sample, node.count, action=action)


def replace_adjustments(feedback: Feedback, removed_ids: Collection[int], added: Adjustment | None) -> Feedback:
    retained = tuple(adjustment for adjustment in feedback.adjustments if adjustment.id not in removed_ids)
    return replace(feedback, adjustments=(*retained, added) if added else retained)
