"""The settings of one open library."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from organizer.model.settings import Settings
from organizer.storage.stores import Stores


class LibrarySettings:
    """The stored settings, and `overrides` that are never stored. `on_saved` receives the names of saved fields."""

    def __init__(self, stores: Stores, overrides: dict[str, Any]) -> None:
        self._stores, self._overrides = stores, overrides
        self.on_saved: Callable[[Collection[str]], object] = lambda _: None
        stores.settings.update_identities(stores.root_directory)
        self.reload()

    @property
    def current(self) -> Settings:
        return replace(self.stored, **self._overrides)

    def reload(self) -> None:
        self.stored: Settings = self._stores.settings.load_settings(self._stores.root_directory)

    def save(self, **changes: Any) -> None:
        """Store `changes`, which replace any override of the same field."""
        self._stores.settings.save_settings(self._stores.root_directory, changes)
        self.reload()
        self._overrides = {name: value for name, value in self._overrides.items() if name not in changes}
        self.on_saved(changes)
