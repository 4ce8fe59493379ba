"""The user's decisions: labels, tag rules, topic adjustments and edits of single photos."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from organizer.model.albums import Album, SavedSearch
from organizer.model.directories import DirectoryRule
from organizer.model.photo_edits import PhotoEdits
from organizer.model.photos import NameOrigin

FollowMode = Literal["subject", "occasion", "placed"]
FollowChoice = Literal["auto", FollowMode]
# "partition" applies `steps` or `parts`; "promote" replaces a topic with its sub-folders; "merge" marks a topic that
# was merged into a label, where it is not shown as a sub-folder.
AdjustmentAction = Literal["partition", "promote", "merge"]


class Label(NamedTuple):
    """A user-defined tree node. Names are unique, ignoring case."""

    id: int
    name: str
    parent: int | None = None
    origin_root: str = ""  # The library that shows the label even while it is empty.
    name_origin: NameOrigin = "unknown"  # A "generated" name is a topic's, and can contain words that are private.
    follow_mode: FollowMode | None = None  # The evidence by which photos follow; None infers it from the examples.


@dataclass(frozen=True)
class TagRules:
    """The user's corrections to tags. Each tag is given in any of its spellings."""

    ignored: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()  # Exempt from cleanup: neither dropped nor merged.
    merged: Mapping[str, str] = field(default_factory=dict)  # Maps a tag to its merge target.
    added: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # By fingerprint.
    hidden: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # By fingerprint.


class Adjustment(NamedTuple):
    """A manual change to one topic's partition. It applies to the topic that best matches `sample`."""

    id: int
    sample: tuple[int, ...]
    size: int
    steps: int = 0  # Finer than the slider if positive, broader if negative.
    parts: int = 0  # If not 0, the cluster count of a WIC-IVTF split.
    action: AdjustmentAction = "partition"


@dataclass(frozen=True)
class Feedback:
    """All of the user's decisions, for all libraries."""

    labels: Mapping[int, Label] = field(default_factory=dict)
    placements: Mapping[int, int] = field(default_factory=dict)  # Fingerprint to label.
    adopted: Mapping[int, int] = field(default_factory=dict)  # The same, for photos of a topic that became a label.
    rejections: frozenset[tuple[int, int]] = frozenset()  # "Not this": fingerprint and label.
    tag_rules: TagRules = field(default_factory=TagRules)
    adjustments: tuple[Adjustment, ...] = ()
    # Maps a name and parent ID that a label had before a rename, move, merge or deletion to that label's ID, or to the
    # ID of the merge target. An ID that is not in `labels` marks a deletion.
    former_names: Mapping[tuple[str, int | None], int] = field(default_factory=dict)
    partly_deleted_ids: frozenset[int] = frozenset()  # Labels deleted in one library that remain in another.
    photo_edits: PhotoEdits = field(default_factory=PhotoEdits)
    albums: Mapping[int, Album] = field(default_factory=dict)
    album_positions: Mapping[int, Mapping[int, float]] = field(default_factory=dict)  # By album, then by fingerprint.
    album_exclusions: frozenset[tuple[int, str]] = frozenset()  # Fingerprint and normalized name of an imported album.
    saved_searches: Mapping[int, SavedSearch] = field(default_factory=dict)
    directory_rules: frozenset[DirectoryRule] = frozenset()
    # Changes with each label edit, undo and redo, but not with a tag edit or with what a scan restores.
    label_revision: str = field(default="", compare=False)

    def gives_same_tree(self, other: Feedback) -> bool:
        """Test whether `other` differs only in what no tree depends on, such as ratings."""
        return bool(_get_tree_inputs(self) == _get_tree_inputs(other))


_get_tree_inputs = attrgetter(
    *("labels", "placements", "adopted", "rejections", "tag_rules", "adjustments", "partly_deleted_ids"),
    *("label_revision", "photo_edits.corrections"),
)

# Saves an edit as one undo step with the given description, and returns the new feedback.
FeedbackEditor = Callable[[str, Callable[[Feedback], Feedback]], Feedback]


def normalize_name(name: str) -> str:
    """Return the form in which label names are compared."""
    return " ".join(name.casefold().split())
