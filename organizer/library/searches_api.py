"""`Library.searches`."""

from collections.abc import Callable
from functools import partial

from organizer.errors import OrganizerError
from organizer.feedback import album_edits
from organizer.feedback.label_edits import normalize_label_name
from organizer.formatting import format_quoted
from organizer.library.edit_result import EditResult
from organizer.model.albums import SavedSearch
from organizer.model.feedback import Feedback, FeedbackEditor, normalize_name
from organizer.model.photos import PhotoSet
from organizer.search.parser import require_terms
from organizer.storage.feedback_store import FeedbackStore


class SearchesApi:
    """Saved searches, which all libraries share. One is given by its name, in any case; each edit is one undo step."""

    def __init__(self, store: FeedbackStore, search: Callable[[str], PhotoSet], edit_feedback: FeedbackEditor) -> None:
        self._store, self._search, self._edit_feedback = store, search, edit_feedback

    def list_all(self) -> list[SavedSearch]:
        """List the saved searches by name."""
        return sorted(self._store.read().saved_searches.values(), key=lambda search: normalize_name(search.name))

    def find(self, name: str) -> SavedSearch:
        """Return the saved search `name`, or raise `OrganizerError`."""
        if search := album_edits.find_by_name(self._store.read().saved_searches, normalize_label_name(name)):
            return search
        raise OrganizerError(f"There is no saved search {format_quoted(name)}.")

    def get_photos(self, name: str) -> PhotoSet:
        """Return the photos that the saved search `name` matches now, best first."""
        return self._search(self.find(name).query)

    def save(self, name: str, query: str) -> EditResult:
        """Save `query` under the new name `name`. Raise `OrganizerError` if the query is invalid."""
        name = normalize_label_name(name)
        self._search(require_terms(query))
        return self._save_search(f"Search {format_quoted(name)} saved", name, query, None)

    def set_query(self, name: str, query: str) -> EditResult:
        search = self.find(name)
        self._search(require_terms(query))
        return self._save_search(f"Saved search {format_quoted(search.name)} changed", search.name, query, search.id)

    def rename(self, name: str, new_name: str) -> EditResult:
        search, new_name = self.find(name), normalize_label_name(new_name)
        summary = f"Saved search {format_quoted(search.name)} renamed to {format_quoted(new_name)}"
        return self._save_search(summary, new_name, search.query, search.id)

    def delete(self, name: str) -> EditResult:
        search = self.find(name)
        summary = f"Saved search {format_quoted(search.name)} deleted"
        self._edit_feedback(summary, partial(album_edits.delete_search, search_id=search.id))
        return EditResult(summary, affects_tree=False)

    def _save_search(self, summary: str, name: str, query: str, search_id: int | None) -> EditResult:
        def save_search(feedback: Feedback) -> Feedback:
            if (other := album_edits.find_by_name(feedback.saved_searches, name)) and other.id != search_id:
                raise OrganizerError(f"There is already a saved search {format_quoted(other.name)}.")
            return album_edits.save_search(feedback, name, query, search_id)

        self._edit_feedback(summary, save_search)
        return EditResult(summary, affects_tree=False)
