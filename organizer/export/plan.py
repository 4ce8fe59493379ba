"""Input and output types of all exporters. Planning writes nothing; a plan runs once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from organizer.export.label_history import LabelHistory
from organizer.formatting import format_count
from organizer.jobs import Job
from organizer.model.directories import OfflinePaths
from organizer.model.feedback import Feedback
from organizer.model.photos import Photo, Problem
from organizer.model.tree import Folder, Tree

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ExportKind = Literal["folders", "csv", "html", "xmp"]
LinkType = Literal["copy", "hard", "symbolic"]
NodePath = tuple[Folder, ...]  # A node's top-level ancestor first, the node itself last.

_READ_BATCH_SIZE = 500
_PAST_TENSE = {
    "archive": "archived",
    "copy": "copied",
    "create": "created",
    "link": "linked",
    "move": "moved",
    "remove": "removed",
    "replace": "replaced",
    "update": "updated",
}


@dataclass(frozen=True)
class ExportOptions:
    """Export parameters. "xmp" takes no `destination`."""

    kind: ExportKind
    destination: Path | None = None
    link: LinkType = "copy"  # For "folders".
    topics: bool = False  # This and the next two are for "xmp".
    accepted_tags: bool = False
    remove: bool = False
    flat: bool = False  # One list, in the order of the selection, instead of the tree.
    replace: bool = False  # For "html": a selection may take other photos out of an earlier gallery.


class UnlistedPhoto(Photo):
    """A photo of the tree that has since been removed from the catalog, or whose directory is now excluded."""


class ExportItem(NamedTuple):
    """A photo and its position in the tree."""

    photo: Photo
    node_path: NodePath
    is_placed: bool  # Assigned by the user, not by prediction.

    @property
    def label_path(self) -> tuple[str, ...]:
        """The names of the labels that contain the photo, outermost first."""
        return tuple(node.name for node in self.node_path if node.kind == "label")

    def is_adopted(self, feedback: Feedback) -> bool:
        """Test whether the photo was in the topic that became its innermost label.

        A placement under a label that has a topic's name counts too, so that an import knows the name was not typed.
        """
        label_id = next((node.label for node in reversed(self.node_path) if node.kind == "label"), None)
        if label_id is None or not (label := feedback.labels.get(label_id)):
            return False
        is_generated_placement = self.is_placed and label.name_origin == "generated"
        return is_generated_placement or feedback.adopted.get(self.photo.fingerprint) == label_id


@dataclass(frozen=True)
class ExportScope:
    """The photos to export."""

    root: Path
    tree: Tree
    branch: Folder | None  # None for the whole tree.
    read_photos: Callable[
        [NDArray[np.int32]], Iterable[Photo]
    ]  # In the order of the rows, after `TagFilter.apply_rules`.
    accepted_tags: Mapping[int, tuple[str, ...]]  # The tags that the user added, by fingerprint.
    feedback: Feedback = field(default_factory=Feedback)
    read_label_history: Callable[[], LabelHistory] = LabelHistory
    selected_rows: NDArray[np.int32] | None = None  # Distinct and in order. None for all photos of `branch`.
    is_flat: bool = False
    added_roots: tuple[Path, ...] = ()
    offline: OfflinePaths = field(default_factory=OfflinePaths)  # Another volume may be there: read none of these.
    cache_directory: Path | None = None  # The library's. With None, nothing is cached.

    @property
    def is_partial(self) -> bool:
        return self.branch is not None or self.selected_rows is not None

    @property
    def photo_count(self) -> int:
        return len(self._located_rows[0])

    def iter_items(self, job: Job, stage: str) -> Iterator[ExportItem]:
        """Yield each photo, and report progress as `stage`. Only a flat selection is not in the tree's preorder."""
        node_paths = list(self.tree.trails())
        all_rows, node_indices = self._located_rows
        for start in range(0, len(all_rows), _READ_BATCH_SIZE):
            job.report_progress(stage, start, len(all_rows))
            rows = all_rows[batch := slice(start, start + _READ_BATCH_SIZE)]
            row_paths = (node_paths[index] for index in node_indices[batch].tolist())
            yield from map(ExportItem, self.read_photos(rows), row_paths, self.tree.placed[rows].tolist())

    @cached_property
    def _located_rows(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The rows to export, and the preorder index of each one's node."""
        import numpy as np

        node_indices = np.full(len(self.tree.table), -1, np.int32)
        node_rows = [node_indices[:0]]
        for index, node_path in enumerate(self.tree.trails()):
            if self.branch is None or any(node.id == self.branch.id for node in node_path):
                node_indices[node_path[-1].rows] = index
                node_rows.append(node_path[-1].rows)
        rows = np.concatenate(node_rows)
        if (selected := self.selected_rows) is not None:
            rows = selected[node_indices[selected] >= 0] if self.is_flat else rows[np.isin(rows, selected)]
        return rows, node_indices[rows]

    def report_offline_photos(self, skipped_paths: Sequence[str]) -> list[Problem]:
        """Return one problem for all `skipped_paths`, or none if it is empty."""
        count_text = format_count(len(skipped_paths), "offline photo")
        reason = f"Its drive is not connected. Connect it and export again to include {count_text}."
        return [Problem(path, reason) for path in skipped_paths[:1]]


class ExportStep(NamedTuple):
    """One file system operation: a verb such as "copy", and the path that it changes."""

    action: str
    path: str


def summarize_steps(steps: Iterable[ExportStep], noun: str, *, use_past_tense: bool = False) -> str:
    """Summarize `steps` as, for example, "copy 3 files, remove 1 file"."""
    counts = Counter(_PAST_TENSE[step.action] if use_past_tense else step.action for step in steps)
    empty_summary = "nothing changed" if use_past_tense else "nothing needs to change"
    return ", ".join(f"{verb} {format_count(count, noun)}" for verb, count in counts.items()) or empty_summary


class ExportResult(NamedTuple):
    """The summary of a finished export, and the files that it skipped."""

    summary: str
    problems: Sequence[Problem] = ()


class Omission(NamedTuple):
    """A photo (by path), tag, title or label name that a gallery does not publish."""

    kind: Literal["name", "photo", "tag", "title"]
    text: str
    reason: str


class Publication(NamedTuple):
    """All text that a gallery publishes, and everything that it omits for privacy."""

    photo_count: int
    folder_names: list[str]  # Each with its ancestors' names, in preorder.
    titles: list[str]
    tags: list[str]
    omissions: list[Omission]

    def format_rows(self) -> list[tuple[str, str]]:
        """Return (heading, text) rows for a preview: omitted photos and names, public text, then omitted text."""
        omitted_rows = [(f"Omitted {kind}", f"{text}: {reason}") for kind, text, reason in self.omissions]
        leading_count = sum(omission.kind in ("name", "photo") for omission in self.omissions)
        public_texts = {"Public folder": self.folder_names, "Public title": self.titles, "Public tag": self.tags}
        public_rows = [(heading, text) for heading, texts in public_texts.items() for text in texts]
        return [*omitted_rows[:leading_count], *public_rows, *omitted_rows[leading_count:]]


@dataclass(frozen=True)
class ExportPlan:
    """A planned export. `steps` is empty if the destination is up to date."""

    summary: str
    steps: Sequence[ExportStep] = field(repr=False)
    problems: Sequence[Problem]
    run: Callable[[Job], ExportResult] = field(repr=False)
    photo_count: int  # Excludes the photos that are omitted, unreadable, or skipped as offline.
    publication: Publication | None = field(default=None, repr=False)  # Only for a gallery.
