"""The directories that the next scan of the window has to list."""

from collections.abc import Collection
from threading import Lock


class PendingChanges:
    """Collects catalog prefixes from any thread. None stands for the whole library."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._prefixes: frozenset[str] | None = None

    def add_prefixes(self, prefixes: Collection[str] | None) -> None:
        with self._lock:
            self._prefixes = None if prefixes is None or self._prefixes is None else self._prefixes.union(prefixes)

    def take_prefixes(self) -> frozenset[str] | None:
        with self._lock:
            prefixes, self._prefixes = self._prefixes, frozenset()
            return prefixes
