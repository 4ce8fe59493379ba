"""The tree that users browse."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from organizer.model.feedback import FollowMode
from organizer.model.photos import PhotoSet, PhotoTable

if TYPE_CHECKING:  # The scan's worker processes import this module, and start faster without NumPy.
    import numpy as np
    from numpy.typing import NDArray

NodeKind = Literal[
    "topic", "label", "unsorted",  # In the topic tree.
    "date", "place", "directory", "person", "recent", "album", "search",
]  # fmt: skip
TreeGrouping = Literal["date", "place", "directory"]
TreeBy = Literal["topic", TreeGrouping]

UNSORTED_NAME = "Unsorted"


class FaceCover(NamedTuple):
    """The part of a photo that stands for a person."""

    path: str
    rectangle: tuple[float, ...]  # As in `Person`.


def create_node_id(prefix: str, *names: str) -> str:
    """Return the ID of a node that `names` identify. It has no space, and its text before "-" is `prefix`."""
    return f"{prefix}-{hashlib.blake2b(ascii(names).encode(), digest_size=8).hexdigest()}"


@dataclass(frozen=True, eq=False)
class Folder:
    """A node of the tree. `rows` are the photos directly in it, most typical first."""

    id: str  # Stable across trees.
    name: str
    kind: NodeKind
    tags: Mapping[str, float]  # The key tags, each with the fraction of the node's photos that have it.
    rows: NDArray[np.int32] = field(repr=False)
    folders: tuple[Folder, ...] = field(repr=False)
    table: PhotoTable = field(repr=False)
    name_tags: tuple[str, ...] = ()  # The tags that the name is made of.
    is_date_node: bool = False  # An event, a month or a year, for photos that neither tags nor pixels could place.
    label: int | None = None  # The label ID of a label node.
    adjustment_ids: tuple[int, ...] = ()  # The adjustments that were applied to this node.
    follow_mode: FollowMode | None = None  # For a label with examples: its stored mode, or else the inferred one.
    follow_text: str = ""  # Describes `follow_mode` to the user, as in "Follows: what is in the picture".
    description: str = ""  # For a saved search: its query, and why it has no result if that is so.
    face: FaceCover | None = None  # For a person.

    @property
    def photos(self) -> list[str]:
        """The paths of the photos directly in this node."""
        return PhotoSet(self.table, self.rows).paths

    @cached_property
    def count(self) -> int:
        """The number of photos in this node and its descendants."""
        return len(self.rows) + sum(node.count for node in self.folders)

    def walk(self) -> Iterator[Folder]:
        """Yield this node and its descendants, parents first."""
        yield self
        for node in self.folders:
            yield from node.walk()

    def get_subtree_rows(self) -> NDArray[np.int32]:
        """Return the rows of this node and its descendants."""
        import numpy as np

        return np.concatenate([node.rows for node in self.walk()])

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": "topic" if self.kind in get_args(TreeGrouping) else self.kind,
            "tags": {tag: round(share, 2) for tag, share in self.tags.items()},
            "photos": self.photos,
            "folders": [node.as_json() for node in self.folders],
        }


@dataclass(frozen=True, eq=False)
class Tree:
    """Label nodes, then topic nodes, then Unsorted. Each photo is directly in one node."""

    folders: tuple[Folder, ...]
    vigilance: float
    table: PhotoTable = field(repr=False)
    placed: NDArray[np.bool_] = field(repr=False)  # By row: the label is a placement, not a prediction.
    typicality: NDArray[np.float32] = field(repr=False)  # By row: how typical the photo is of its node, from 0 to 1.
    by: TreeBy = "topic"  # Any other tree has no labels, and its vigilance is 0.

    def walk(self) -> Iterator[Folder]:
        """Yield every node, parents first."""
        for node in self.folders:
            yield from node.walk()

    def trails(self) -> Iterator[tuple[Folder, ...]]:
        """Yield the path of every node, from its top-level ancestor to the node itself."""
        pending: list[tuple[Folder, ...]] = [(node,) for node in reversed(self.folders)]
        while pending:
            node_path = pending.pop()
            yield node_path
            pending.extend((*node_path, node) for node in reversed(node_path[-1].folders))

    def find_node_path(self, node_id: str) -> tuple[Folder, ...]:
        """Return the path of the node `node_id`; empty if the tree has no such node."""
        return next((node_path for node_path in self.trails() if node_path[-1].id == node_id), ())

    def find_label_node(self, label: int) -> Folder | None:
        return next((node for node in self.walk() if node.label == label), None)

    def find_row_path(self, row: int) -> tuple[Folder, ...]:
        """Return the path of the node that directly contains `row`; empty if the tree omits the photo."""
        return next((node_path for node_path in self.trails() if row in node_path[-1].rows), ())

    def as_json(self) -> dict[str, Any]:
        return {"vigilance": self.vigilance, "folders": [node.as_json() for node in self.folders]}
