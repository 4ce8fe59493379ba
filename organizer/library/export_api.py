"""The adapter between a library and the exporters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from organizer.errors import OrganizerError
from organizer.export.label_history import LabelHistory
from organizer.formatting import format_quoted
from organizer.jobs import Job
from organizer.model.photo_edits import PhotoEdits, apply_edits
from organizer.model.photos import Photo, PhotoSet, PhotoTable, Problem
from organizer.model.tree import Folder, Tree
from organizer.scanning.volumes import find_offline_paths
from organizer.storage.feedback_schema import LABEL_ASSIGNMENT_TABLES
from organizer.storage.feedback_store import FeedbackStore
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from organizer.export.plan import ExportOptions, ExportPlan, ExportResult, ExportStep, Publication
    from organizer.tags.rules import TagFilter


class ExportPreview(NamedTuple):
    """The result of a dry run."""

    summary: str
    total: int  # The number of steps; 0 if the destination is up to date.
    steps: list[ExportStep]  # Truncated to the requested limit.
    problems: list[Problem]
    publication: Publication | None  # Only for a gallery.
    photo_count: int  # Excludes the photos that are omitted, unreadable, or skipped as offline.


class ExportSelection(NamedTuple):
    """The photos of `tree` that are in `branch` and in `rows`. None does not restrict them."""

    tree: Tree
    branch: Folder | None
    rows: NDArray[np.int32] | None


def select_photos(tree: Tree, branch: Folder | str | None, photo_sets: Iterable[PhotoSet]) -> ExportSelection:
    """Select the photos of `tree` that are in `branch` and in all `photo_sets`, in the order of the first set."""
    import numpy as np

    branch, photo_sets = find_branch(tree, branch) if isinstance(branch, str) else branch, list(photo_sets)
    if branch and not tree.find_node_path(branch.id):  # An album, a person, or a node of another tree.
        photo_sets.append(PhotoSet(branch.table, branch.get_subtree_rows()))
        branch = None
    if not photo_sets and sum(node.count for node in tree.folders) == len(tree.table):
        return ExportSelection(tree, branch, None)
    nodes = [branch] if branch else tree.folders
    tree_rows = np.concatenate([np.empty(0, np.int32), *(node.get_subtree_rows() for node in nodes)])
    rows, *other_rows = (*(photos.map_rows(tree.table) for photos in photo_sets), tree_rows)
    for allowed_rows in other_rows:
        rows = rows[np.isin(rows, allowed_rows)]
    if not len(rows):
        raise OrganizerError("No photo matches, so there is nothing to export.")
    return ExportSelection(tree, branch, rows[np.sort(np.unique(rows, return_index=True)[1])])


def preview_export(
    stores: Stores, options: ExportOptions, selection: ExportSelection, limit: int | None, job: Job
) -> ExportPreview:
    """Plan an export of `selection`, and return at most `limit` of its steps."""
    plan = _create_plan(stores, options, selection, job)
    steps = list(plan.steps[:limit])
    return ExportPreview(plan.summary, len(plan.steps), steps, list(plan.problems), plan.publication, plan.photo_count)


def run_export(stores: Stores, options: ExportOptions, selection: ExportSelection, job: Job) -> ExportResult:
    return _create_plan(stores, options, selection, job).run(job)


def find_branch(tree: Tree, name: str) -> Folder:
    """Return the node that `name` identifies: a node name, optionally preceded by ancestors' names and "/"."""
    suffix = name.casefold().strip()
    paths = [("/".join(node.name for node in node_path), node_path[-1]) for node_path in tree.trails()]
    matches = [(path, node) for path, node in paths if path.casefold() == suffix]
    matches = matches or [(path, node) for path, node in paths if path.casefold().endswith(f"/{suffix}")]
    if not matches:
        raise OrganizerError(f"The tree has no folder {format_quoted(name)}.")
    if len(matches) > 1:
        raise OrganizerError(
            f"Several folders are called {format_quoted(name)}; "
            f"give the full path of one, such as {format_quoted(matches[0][0])}."
        )
    return matches[0][1]


def _create_plan(stores: Stores, options: ExportOptions, selection: ExportSelection, job: Job) -> ExportPlan:
    from organizer.export.hidden_topics import detach_from_hidden_topics
    from organizer.export.plan import ExportScope
    from organizer.export.registry import plan_export
    from organizer.tags.rules import TagFilter

    tree, branch, rows = selection
    if not len(tree.table):  # An unmounted drive scans as empty, which must not empty an earlier export.
        raise OrganizerError(f"There is nothing to export from {stores.root_directory}.")
    if options.kind == "xmp" and tree.by != "topic":  # It would remove the labels from the sidecars.
        raise OrganizerError(f"An XMP export writes labels and topics, which the tree by {tree.by} does not have.")
    feedback = stores.feedback.read()
    tree = detach_from_hidden_topics(tree, feedback.tag_rules)
    branch = branch and (tree.find_node_path(branch.id) or (branch,))[-1]
    excluded_prefixes = stores.list_excluded_prefixes()
    read_photos = partial(
        _read_photos, stores, TagFilter(feedback.tag_rules), feedback.photo_edits, excluded_prefixes, tree.table
    )
    read_history = partial(_read_label_history, stores.feedback)
    root, *added_roots = stores.get_roots().values()
    scope = ExportScope(
        root,
        tree,
        branch,
        read_photos,
        feedback.tag_rules.added,
        feedback,
        read_history,
        selected_rows=rows,
        is_flat=options.flat,
        added_roots=tuple(added_roots),
        offline=find_offline_paths(stores),
        cache_directory=stores.cache_directory,
    )
    return plan_export(scope, options, job)


def _read_label_history(store: FeedbackStore) -> LabelHistory:
    feedback = store.read()
    removed_rows = {row for table_name in LABEL_ASSIGNMENT_TABLES for row in store.list_removed_rows(table_name)}
    former_assignments = list(removed_rows - feedback.placements.items() - feedback.adopted.items())
    return LabelHistory(store_id=store.get_database_id(), feedback=feedback, former_assignments=former_assignments)


def _read_photos(
    stores: Stores,
    tag_filter: TagFilter,
    edits: PhotoEdits,
    excluded_prefixes: tuple[str, ...],
    table: PhotoTable,
    rows: NDArray[np.int32],
) -> Iterator[Photo]:
    from organizer.export.plan import UnlistedPhoto

    photos = PhotoSet(table, rows)
    entries = list(stores.catalog.get_entries(photos.paths))
    for path, fingerprint, entry in zip(photos.paths, photos.fingerprints.tolist(), entries, strict=True):
        photo = apply_edits((entry and entry.photo) or UnlistedPhoto(path, fingerprint), edits)
        # A directory that was excluded after the last scan is still in the catalog.
        yield tag_filter.apply_rules(UnlistedPhoto(*photo) if path.startswith(excluded_prefixes) else photo)
