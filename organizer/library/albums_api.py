"""`Library.albums`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace

from organizer.errors import OrganizerError
from organizer.feedback import album_edits
from organizer.feedback.label_edits import normalize_label_name
from organizer.formatting import format_count, format_list, format_quoted
from organizer.indexing.index import Index
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.library.path_resolution import PathResolver, PhotoSelection
from organizer.library.recovery import Provider
from organizer.model.albums import Album
from organizer.model.feedback import Feedback, FeedbackEditor, normalize_name
from organizer.model.photos import PhotoSet, PhotoTable
from organizer.model.tree import Folder
from organizer.search.parser import replace_term
from organizer.storage.settings_store import encode_directory_key
from organizer.storage.stores import Stores
from organizer.views.albums import AlbumResolver


class AlbumsApi:
    """Fixed, ordered lists of photos. An album is given by its name, in any case; each edit is one undo step."""

    def __init__(
        self, stores: Stores, resolver: PathResolver, index: Provider[Index], edit_feedback: FeedbackEditor
    ) -> None:
        self._store, self._resolver, self._index, self._edit_feedback = stores.feedback, resolver, index, edit_feedback
        self._root = encode_directory_key(stores.root_directory)
        self._album_resolver: AlbumResolver | None = None

    def list_all(self, table: PhotoTable | None = None, job: Job | None = None) -> tuple[Folder, ...]:
        """List the albums by name, imported ones included. Their rows refer to `table`, by default the current one."""
        return self._get_album_resolver(table, job).list_albums(self._store.read(), self._root)

    def get_revision(self) -> object:
        """Return a value that differs after any process has edited an album or a saved search. Fast enough to poll."""
        feedback = self._store.read()
        return feedback.albums, feedback.album_positions, feedback.album_exclusions, feedback.saved_searches

    def get_photos(self, name: str) -> PhotoSet:
        """Return the photos of the album `name`, in its order."""
        node = self._get_node(name)
        return PhotoSet(node.table, node.rows)

    def create(self, name: str, photos: PhotoSelection = ()) -> EditResult:
        """Create the album `name` with `photos`. Raise `OrganizerError` if it exists."""
        if node := self._find_node(name := normalize_label_name(name)):
            raise OrganizerError(f"There is already an album {format_quoted(node.name)}.")
        fingerprints = self._resolver.resolve_fingerprints(photos)
        note = f" with {format_count(len(fingerprints), 'photo')}" if fingerprints else ""
        return self._save_edit(
            f"Album {format_quoted(name)} made{note}",
            lambda feedback: album_edits.add_photos(feedback, name, self._root, fingerprints)[0],
        )

    def add(self, name: str, photos: PhotoSelection) -> EditResult:
        """Append `photos` to the album `name`, creating it if necessary. Those already in it keep their position."""
        if not (node := self._find_node(normalize_label_name(name))):
            return self.create(name, photos)
        fingerprints = self._resolver.resolve_fingerprints(photos)
        new_count = len(set(fingerprints).difference(_list_fingerprints(node)))
        note = f"; {len(fingerprints) - new_count:,} already in it" if new_count < len(fingerprints) else ""
        summary = f"{format_count(new_count, 'photo')} added to {format_quoted(node.name)}{note}"
        if not new_count:
            return EditResult(summary, kind="unchanged", affects_tree=False)
        return self._edit_album(
            node,
            summary,
            lambda feedback, album: album_edits.add_photos(feedback, album.name, self._root, fingerprints)[0],
        )

    def remove(self, name: str, photos: PhotoSelection) -> EditResult:
        """Remove `photos`, which must all be in it, from the album `name`."""
        node = self._get_node(name)
        fingerprints = self._require_members(node, photos)
        imported = set(self._get_imported_fingerprints(node)).intersection(fingerprints)
        return self._edit_album(
            node,
            f"{format_count(len(fingerprints), 'photo')} removed from {format_quoted(node.name)}",
            lambda feedback, album: album_edits.exclude_imported_photos(
                album_edits.remove_photos(feedback, album, fingerprints), node.name, imported
            ),
        )

    def move(
        self, name: str, photos: PhotoSelection, before: PhotoSet | str | os.PathLike[str] | None = None
    ) -> EditResult:
        """Move `photos`, in the given order, in front of the photo `before`, or to the end of the album `name`."""
        node = self._get_node(name)
        fingerprints = self._require_members(node, photos)
        anchors = (
            [] if before is None else self._require_members(node, before if isinstance(before, PhotoSet) else [before])
        )
        anchor = next(iter(anchors), None)
        return self._edit_album(
            node,
            f"{format_count(len(fingerprints), 'photo')} moved in {format_quoted(node.name)}",
            lambda feedback, album: album_edits.move_photos(feedback, album, fingerprints, anchor),
        )

    def rename(self, name: str, new_name: str) -> EditResult:
        """Rename the album `name`, also in the queries of saved searches."""
        node, new_name = self._get_node(name), normalize_label_name(new_name)
        is_same_key = normalize_name(new_name) == normalize_name(node.name)
        if not is_same_key and (other := self._find_node(new_name)):
            raise OrganizerError(f"There is already an album {format_quoted(other.name)}.")
        imported = [] if is_same_key else self._get_imported_fingerprints(node)
        imported_names = [node.name] if imported else []

        def rename_album(feedback: Feedback, album: Album) -> Feedback:
            if not is_same_key and album_edits.find_by_name(feedback.albums, new_name):
                raise OrganizerError(f"Another library already has an album {format_quoted(new_name)}.")
            searches = {
                search.id: search._replace(query=replace_term(search.query, "album", node.name, new_name))
                for search in feedback.saved_searches.values()
            }
            feedback = album_edits.exclude_imported_photos(feedback, node.name, imported)
            feedback = album_edits.rename_album(feedback, album, new_name)
            return replace(album_edits.add_imported_names(feedback, album.id, imported_names), saved_searches=searches)

        summary = f"Album {format_quoted(node.name)} renamed to {format_quoted(new_name)}"
        return self._edit_album(node, summary, rename_album)

    def delete(self, name: str) -> EditResult:
        """Delete the album `name` from this library. No photo is deleted."""
        node = self._get_node(name)
        imported, members = self._get_imported_fingerprints(node), _list_fingerprints(node)
        return self._edit_album(
            node,
            f"Album {format_quoted(node.name)} deleted",
            lambda feedback, album: album_edits.exclude_imported_photos(
                album_edits.delete_album(feedback, album, self._root, members), node.name, imported
            ),
        )

    def _get_album_resolver(self, table: PhotoTable | None, job: Job | None = None) -> AlbumResolver:
        table = self._index.read(lambda index: index.data.table, job) if table is None else table
        resolver = self._album_resolver
        if not resolver or resolver.table is not table:
            self._album_resolver = resolver = AlbumResolver(table)
        return resolver

    def _get_imported_fingerprints(self, node: Folder) -> list[int]:
        return self._get_album_resolver(node.table).get_imported_fingerprints(node.name)

    def _find_node(self, name: str) -> Folder | None:
        key = normalize_name(name)
        return next((node for node in self.list_all() if normalize_name(node.name) == key), None)

    def _get_node(self, name: str) -> Folder:
        if node := self._find_node(normalize_label_name(name)):
            return node
        raise OrganizerError(f"There is no album {format_quoted(name)}.")

    def _require_members(self, node: Folder, photos: PhotoSelection) -> list[int]:
        """Return the distinct fingerprints of `photos`, or raise `OrganizerError` if the album `node` lacks one."""
        if not (items := self._resolver.find_selected_items(photos)):
            raise OrganizerError("Give at least one photo.")
        members = set(_list_fingerprints(node))
        if missing := [path for path, fingerprint in items.items() if fingerprint not in members]:
            verb = "is" if len(missing) == 1 else "are"
            raise OrganizerError(f"{format_list(missing)} {verb} not in the album {format_quoted(node.name)}.")
        return list(dict.fromkeys(items.values()))

    def _edit_album(self, node: Folder, summary: str, edit: Callable[[Feedback, Album], Feedback]) -> EditResult:
        """Save `edit` after storing the imported photos of `node`, whose order is the user's from then on."""
        resolver = self._get_album_resolver(node.table)
        redirected = resolver.get_redirected_fingerprints(self._store.read(), node.name)
        members = _list_fingerprints(node) if redirected or self._get_imported_fingerprints(node) else []

        def edit_album(feedback: Feedback) -> Feedback:
            for imported_name, fingerprints in redirected.items():
                feedback = album_edits.exclude_imported_photos(feedback, imported_name, fingerprints)
            return edit(*album_edits.add_photos(feedback, node.name, self._root, members))

        return self._save_edit(summary, edit_album)

    def _save_edit(self, summary: str, edit: Callable[[Feedback], Feedback]) -> EditResult:
        self._edit_feedback(summary, edit)
        return EditResult(summary, affects_tree=False)


def _list_fingerprints(node: Folder) -> list[int]:
    fingerprints: list[int] = node.table.fingerprints[node.rows].tolist()
    return fingerprints
