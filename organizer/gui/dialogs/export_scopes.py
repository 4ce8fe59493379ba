"""The sets of photos that the export dialog offers."""

from typing import NamedTuple

import numpy as np

from organizer.formatting import format_count, format_quoted
from organizer.gui.state.navigation import Navigator
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder, Tree
from organizer.views.predicates import FLAG_CODES, match_flag


class ScopeChoice(NamedTuple):
    caption: str
    photo_count: int
    branch: Folder | None = None
    photos: PhotoSet | None = None  # None for the whole tree.
    prefers_flat: bool = False

    def get_photos(self, *, is_flat: bool) -> PhotoSet | None:
        """Return the `photos` argument of an export. A whole branch has none, so that its earlier export is updated."""
        is_whole_branch = self.branch is not None and self.branch.count == self.photo_count
        return None if is_whole_branch and not is_flat else self.photos


def list_scope_choices(navigator: Navigator, node: Folder | None) -> list[ScopeChoice]:
    """List the choices, the default first. `node` is the node whose menu opened the dialog."""
    view, selected, tree = navigator.view, navigator.selection.photos, navigator.session.tree
    choices = []
    if node:
        branch = _find_branch(tree, node)
        rows = (source := branch or node).get_subtree_rows()
        is_hidden = match_flag(source.table, "reject") & view.spec._replace(source=node).hides_rejects
        photos = PhotoSet(source.table, rows[~is_hidden[rows]])
        caption = f"{format_quoted(node.name)} ({format_count(len(photos), 'photo')})"
        choices.append(ScopeChoice(caption, len(photos), branch, photos, not branch and not node.folders))
    if len(selected):
        choices.append(ScopeChoice(format_count(len(selected), "selected photo"), len(selected), None, selected, True))
    whole_choice = _create_whole_choice(tree, is_subset=navigator.session.subset is not None)
    is_narrowed = view.spec.source is not None or view.spec.matches is not None
    shown_choices = []
    if len(view.all_photos) and (is_narrowed or len(view.all_photos) != whole_choice.photo_count):
        source_text = f" in {format_quoted(view.folder.name)}" if view.folder else ""
        caption = f"{format_count(len(view.all_photos), 'photo')} shown{source_text}"
        branch = view.folder and _find_branch(tree, view.folder)
        prefers_flat = not branch and not view.folders
        shown_choices = [ScopeChoice(caption, len(view.all_photos), branch, view.all_photos, prefers_flat)]
    # Hiding the rejected photos is no request to leave them out of a backup, or their flags out of the sidecars.
    if is_narrowed or view.spec.filter:
        return [*choices, *shown_choices, whole_choice]
    return [*choices, whole_choice, *shown_choices]


def _find_branch(tree: Tree, node: Folder) -> Folder | None:
    return next(reversed(tree.find_node_path(node.id)), None)


def _create_whole_choice(tree: Tree, *, is_subset: bool) -> ScopeChoice:
    rejected_count = sum(np.count_nonzero(tree.table.flags[node.rows] == FLAG_CODES["reject"]) for node in tree.walk())
    photo_count = sum(node.count for node in tree.folders)
    name = "The organised results" if is_subset else "The whole library"
    rejected_text = f", {rejected_count:,} of them rejected" if rejected_count else ""
    return ScopeChoice(f"{name} ({format_count(photo_count, 'photo')}{rejected_text})", photo_count)
