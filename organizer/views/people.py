"""The people and pets that the photos name."""

from collections import Counter, defaultdict

import numpy as np

from organizer.model.photos import PhotoTable
from organizer.model.tree import FaceCover, Folder, create_node_id


def build_person_nodes(table: PhotoTable) -> tuple[Folder, ...]:
    """Return a node per name, the most photographed first. Names that differ only in case are one person."""
    rows_by_key: defaultdict[str, dict[int, str]] = defaultdict(dict)  # The spelling of the name, by row.
    best_faces: dict[str, tuple[float, FaceCover]] = {}
    rows = np.flatnonzero(table.people.astype(bool))
    for row, people, flag in zip(rows.tolist(), table.people[rows], table.flags[rows].tolist(), strict=True):
        for name, rectangle in people:
            rows_by_key[key := name.casefold()][row] = name
            if rectangle:
                # The largest face is the sharpest in a thumbnail. A rejected photo is the last choice.
                score = rectangle[2] * rectangle[3] - (flag < 0)
                if key not in best_faces or score > best_faces[key][0]:
                    best_faces[key] = score, FaceCover(table.paths[row], rectangle)
    nodes = (
        Folder(
            create_node_id("person", key),
            Counter(spellings.values()).most_common(1)[0][0],
            "person",
            {},
            np.fromiter(spellings, np.int32),
            (),
            table,
            face=best_faces[key][1] if key in best_faces else None,
        )
        for key, spellings in rows_by_key.items()
    )
    return tuple(sorted(nodes, key=lambda node: (-node.count, node.name.casefold())))
