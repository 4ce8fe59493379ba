"""The details of one photo, including the reason for its position in the tree."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from organizer.geo.place_resolution import locate_photos
from organizer.library.explanation import explain_membership
from organizer.model.photo_edits import EditField, apply_edits
from organizer.model.photos import Photo
from organizer.model.places import Place
from organizer.model.tree import Folder, Tree
from organizer.storage.stores import Stores
from organizer.tags.normalization import normalize_tag
from organizer.tags.rules import get_keywords

if TYPE_CHECKING:
    from organizer.indexing.index import Index

USER_TAG_SOURCE = "Added by you"
_MAX_SUGGESTION_COUNT = 5


class TagLine(NamedTuple):
    tag: str
    source: str  # Such as "XMP sidecar", or `USER_TAG_SOURCE`.
    counts: bool  # False if clean-up or the user left it out of clustering.


class Details(NamedTuple):
    photo: Photo  # With the user's edits, but without tag rules.
    file: Path
    trail: tuple[Folder, ...]
    placed: bool
    why: str
    tags: list[TagLine]
    hidden: list[str]
    suggestions: list[str]  # From the picture model; `Library.tags.add` accepts one.
    place: str | None  # The town.
    location: Place | None = None
    offline: bool = False  # Its drive was disconnected at the last scan.
    edits: Mapping[EditField, Any] = {}  # The values of `photo` that are the user's.


def build_details(stores: Stores, index: Index | None, tree: Tree, row: int) -> Details:
    path = tree.table.paths[row]
    (entry,) = stores.catalog.get_entries([path])
    file_photo = (entry and entry.photo) or Photo(path, int(tree.table.fingerprints[row]))
    feedback = stores.feedback.read()
    photo = apply_edits(file_photo, feedback.photo_edits)
    keywords = get_keywords(photo, feedback.tag_rules)
    sources = {keyword: source for source, tags in reversed(photo.origins) for keyword in tags}
    sources |= dict.fromkeys(feedback.tag_rules.added.get(photo.fingerprint, ()), USER_TAG_SOURCE)
    hidden = list(feedback.tag_rules.hidden.get(photo.fingerprint, ()))

    # The index may be older or newer than the tree, or not built yet.
    data = index.data if index else None
    index_row = data.table.find_row(path) if data else None
    node_path, is_placed = tree.find_row_path(row), bool(tree.placed[row])
    lines = [TagLine(tag, sources.get(tag, "Keyword hierarchy"), True) for tag in keywords]
    details = Details(photo, stores.root_directory / path, node_path, is_placed, "", lines, hidden, [], None)
    details = details._replace(edits=feedback.photo_edits.get_values(photo.fingerprint))
    details = details._replace(offline=stores.catalog.get_status().offline.contains(path))
    if data is None or index_row is None:
        return details
    existing_keys = {normalize_tag(tag) for tag in (*keywords, *hidden, *data.keywords.list_row_tags(index_row))}
    suggested = data.suggested_tags.list_row_tags(index_row) if data.suggested_tags else []
    place = data.get_place(index_row)
    if "town" in details.edits:  # The index may not have the correction yet.
        ((_, place),) = locate_photos([photo])
    return details._replace(
        why=explain_membership(data, index_row, node_path, is_placed, feedback.adopted.get(photo.fingerprint)),
        tags=[
            line._replace(counts=line.source == USER_TAG_SOURCE or data.keywords.find_column(line.tag) is not None)
            for line in lines
        ],
        suggestions=[tag for tag in suggested if normalize_tag(tag) not in existing_keys][:_MAX_SUGGESTION_COUNT],
        place=place.town if place else None,
        location=place,
    )
