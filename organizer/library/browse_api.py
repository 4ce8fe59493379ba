"""`Library.browse`: the ways into a library other than its topics."""

from typing import get_args

import numpy as np

from organizer.errors import OrganizerError
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.library.recovery import Provider
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder, Tree, TreeBy, TreeGrouping
from organizer.views.filters import build_row_mask, filter_tree
from organizer.views.people import build_person_nodes
from organizer.views.recent import list_recent_photos


class BrowseApi:
    def __init__(self, index: Provider[Index]) -> None:
        self._index = index

    def build_tree(self, by: TreeGrouping, among: PhotoSet | None = None, job: Job | None = None) -> Tree:
        """Build the tree of all photos, or of `among`, by date, place or directory."""
        from organizer.hierarchy import grouped_trees

        if by not in get_args(TreeGrouping):
            raise OrganizerError(f"by={by!r} is not one of {', '.join(get_args(TreeBy))}.")
        build_nodes = {
            "date": grouped_trees.build_date_nodes,
            "place": grouped_trees.build_place_nodes,
            "directory": grouped_trees.build_directory_nodes,
        }[by]
        data = self._index.read(lambda index: index.data, job or Job())
        table = data.table
        tree = Tree(build_nodes(data), 0, table, np.zeros(len(table), bool), np.zeros(len(table), np.float32), by)
        return tree if among is None else filter_tree(tree, build_row_mask(among, table))

    def list_recently_added(self, job: Job | None = None) -> PhotoSet:
        """Return the photos that scans have found since the first one, latest first.

        The list reaches back 30 days from the latest addition. A moved, copied or edited photo is not new.
        """
        return self._index.read(lambda index: list_recent_photos(index.data.table), job or Job())

    def list_people(self, job: Job | None = None) -> tuple[Folder, ...]:
        """Return a node for each name in the files or the user's edits, the most photographed first."""
        return self._index.read(lambda index: build_person_nodes(index.data.table), job or Job())
