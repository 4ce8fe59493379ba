"""The local feedback and its history, from which an XMP export decides which recorded labels it may replace."""

from collections.abc import Sequence
from typing import NamedTuple

from organizer.model.feedback import Feedback


class LabelHistory(NamedTuple):
    """The current feedback, and the rows that the steps of its undo history removed."""

    store_id: str = ""
    feedback: Feedback = Feedback()
    former_assignments: Sequence[tuple[int, int]] = ()  # (fingerprint, label ID) of removed placements and adoptions.
