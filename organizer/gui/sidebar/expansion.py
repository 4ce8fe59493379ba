"""The expanded branches of the sidebar, which persist between runs."""

from collections.abc import Iterable

from organizer.gui.state.preferences import Preferences
from organizer.model.tree import Folder

_MAX_STORED_COUNT = 500


class ExpansionState:
    """A top-level topic is expanded until the user collapses it, so that its subjects are visible without a click."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._is_expanded_by_id = {entry[1:]: entry[0] == "+" for entry in preferences.toggled_node_ids.split()}

    def set_expanded(self, node_id: str, is_expanded: bool) -> None:
        self._is_expanded_by_id.pop(node_id, None)  # The latest entries are the ones that are stored.
        self._is_expanded_by_id[node_id] = is_expanded
        entries = ["-+"[state] + key for key, state in self._is_expanded_by_id.items()]
        self._preferences.toggled_node_ids = " ".join(entries[-_MAX_STORED_COUNT:])

    def get_expanded_ids(self, roots: Iterable[Folder | None]) -> set[str]:
        """Return the IDs of the expanded nodes in and below `roots`, among others."""
        defaults = {node.id: True for node in roots if node and node.kind == "topic" and not node.is_date_node}
        return {key for key, is_expanded in (defaults | self._is_expanded_by_id).items() if is_expanded}
