"""The outcomes of tag cleanup."""

from enum import StrEnum


class CleanupReason(StrEnum):
    """The reason that a spelling was dropped or merged. The values are shown in the tag manager."""

    IGNORED = "You chose to ignore it"
    MERGED = "You merged it"
    KEPT = "You chose to keep it"
    SPELLING = "Another spelling"
    PLURAL = "Singular and plural"
    STOP_WORD = "A word with no subject"
    EQUIPMENT = "A camera, lens or program"
    SOCIAL = "An award or group on a sharing site"
    FILE_METADATA = "A note about the file"
    NUMBER = "A date or number"
    UBIQUITOUS = "On nearly every photo"
