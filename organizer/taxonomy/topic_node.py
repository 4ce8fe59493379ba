"""The mutable tree in which clusters and photos are placed."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from organizer.taxonomy.concepts import NO_CONCEPT


class TopicNode:
    """A topic. `term` indexes a `TermTable`; it is `NO_CONCEPT` for the root, and lower for an unnamed cluster."""

    def __init__(self, parent: TopicNode | None = None, term: int = NO_CONCEPT, *, is_kind: bool = True) -> None:
        self.parent, self.term = parent, term
        self.is_kind: bool = is_kind and (not parent or parent.is_kind)  # It is a kind or a part of its parent.
        self.path: list[TopicNode] = [*parent.path, self] if parent else []
        self.children: dict[int, TopicNode] = {}
        self.rows: NDArray[np.intp] = np.zeros(0, np.intp)  # The photos directly in it.

    def get_child(self, term: int, *, is_kind: bool = True) -> TopicNode:
        """Return the child for `term`, which is created if it is missing."""
        if term not in self.children:
            self.children[term] = TopicNode(self, term, is_kind=is_kind)
        return self.children[term]

    def iterate_descendants(self) -> Iterator[TopicNode]:
        """Yield each descendant before its children."""
        for child in self.children.values():
            yield child
            yield from child.iterate_descendants()
