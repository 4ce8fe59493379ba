"""The rendering of sidecars, with a cache of those that it left unchanged, so that a re-export need not parse them."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from xxhash import xxh3_64_intdigest, xxh3_128

from organizer.errors import OrganizerError
from organizer.export.xmp.editor import update_sidecar
from organizer.export.xmp.inheritance import InheritedMetadata, read_inherited_metadata
from organizer.export.xmp.keywords import SidecarTarget
from organizer.export.xmp.packet import EMPTY_SIDECAR
from organizer.export.xmp.sidecar_paths import SidecarLocation
from organizer.indexing.cache_version import compute_code_version
from organizer.storage.pickle_cache import PickleCache

_CACHE_NAME = "digests"


class SidecarRenderer:
    """Renders the sidecars under `root`. The cache hashes the contents of all inputs, and trusts no file time."""

    def __init__(self, root: Path, cache_directory: Path | None) -> None:
        self._root = root
        self._cache = cache_directory and PickleCache(cache_directory / "current-sidecars")
        self._digests: dict[int, int] = {}  # By hash of the path; negative if the inherited metadata is included.
        if self._cache and self._cache.has_value(_CACHE_NAME):
            with suppress(OrganizerError):
                self._digests = self._cache.load_value(_CACHE_NAME)

    def render_sidecar(self, location: SidecarLocation, content: bytes | None, target: SidecarTarget) -> bytes | None:
        """Return the new content of a sidecar; None if it is a generated one with nothing left in it."""
        read_inherited = cache(partial(self._read_inherited, location, target))
        new_content = update_sidecar(EMPTY_SIDECAR if content is None else content, target, read_inherited)
        if new_content == content and target.is_cacheable:
            inherited = read_inherited() if read_inherited.cache_info().currsize else None
            self._digests[_hash_path(location)] = _hash_inputs(new_content, target, inherited)
        return None if new_content == EMPTY_SIDECAR else new_content

    def is_current(self, location: SidecarLocation, content: bytes, target: SidecarTarget) -> bool:
        """Return whether `render_sidecar` is known to return `content` for these arguments."""
        if not target.is_cacheable or (digest := self._digests.get(_hash_path(location))) is None:
            return False
        return digest == _hash_inputs(content, target, self._read_inherited(location, target) if digest < 0 else None)

    def save_cache(self) -> None:
        """Store the cache if possible; without it the next export is only slower."""
        if self._cache:
            with suppress(OrganizerError):
                self._cache.save_value(_CACHE_NAME, self._digests)

    def _read_inherited(self, location: SidecarLocation, target: SidecarTarget) -> InheritedMetadata:
        overridden_paths = [self._root / path for path in location.overridden_paths]
        return read_inherited_metadata(self._root / location.media_path, overridden_paths, target.is_hidden)


def _hash_path(location: SidecarLocation) -> int:
    return xxh3_64_intdigest(ascii(location.path).encode())


def _hash_inputs(content: bytes, target: SidecarTarget, inherited: InheritedMetadata | None) -> int:
    inputs = compute_code_version(), *target.keywords, target.labels, target.edits, inherited
    digest = xxh3_128(ascii(inputs).encode() + content).intdigest()
    return -digest if inherited else digest
