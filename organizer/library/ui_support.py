"""The limits, types and text functions of lower layers that a user interface needs beside `Library`."""

from typing import TYPE_CHECKING

from organizer.cluster.types import MAX_BRANCHES, MIN_PHOTOS
from organizer.feedback.album_edits import MAX_QUERY_LENGTH
from organizer.feedback.label_edits import MAX_LABEL_NAME_LENGTH
from organizer.feedback.photo_edits import format_shift, parse_date, parse_shift, shift_date
from organizer.search.parser import drop_incomplete_term, quote_term
from organizer.storage.feedback_store import UndoState

if TYPE_CHECKING:  # Their modules load SciPy and Pillow, which would delay the first window.
    from organizer.imaging.thumbnail_service import PreviewImage
    from organizer.tags.matrix import TagUsage

__all__ = [
    "MAX_BRANCHES",
    "MAX_LABEL_NAME_LENGTH",
    "MAX_QUERY_LENGTH",
    "MIN_PHOTOS",
    "PreviewImage",
    "TagUsage",
    "UndoState",
    "drop_incomplete_term",
    "format_shift",
    "parse_date",
    "parse_shift",
    "quote_term",
    "shift_date",
]
