"""Recognizes photos that were re-saved under their own file name, and migrates their feedback."""

import heapq
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from organizer.jobs import Job
from organizer.scanning.identity_recorder import read_signatures, record_locations
from organizer.scanning.version_1_identities import recover_identities
from organizer.storage.identity_store import PhotoIdentity, get_location
from organizer.storage.stores import Stores

# Minimum results of `compare_signatures`. Unrelated photos reached 0.71 in a sample of 300 pairs.
_MIN_SIMILARITY = 0.72
_MIN_SIMILARITY_OLD_PRESENT = 0.85  # The old photo is still there under another name, as after renumbering.
_MIN_SIMILARITY_RENAMED = 0.92  # The new photo was already cataloged under another name.
_MIN_SIMILARITY_OTHER_DATE = 0.98
_MAX_CANDIDATE_COUNT = 4


class CatalogState(NamedTuple):
    """The catalog before a scan. It is left empty if no photo has been decided."""

    fingerprints_by_path: Mapping[str, int]
    is_complete: bool  # The last scan finished, so its photos have been examined.
    scope: Set[str] | None  # The prefixes of the directories that the scan lists; None for all.


class _Candidate(NamedTuple):
    """A photo that may be a new version of the decided photo last seen at `old_location`."""

    path: str
    new_fingerprint: int
    old_fingerprint: int
    old_location: str


def capture_catalog(stores: Stores, scope: Set[str] | None) -> CatalogState:
    """Return the state of the catalog, and record its decided photos before a scan overwrites their entries."""
    if not (decided := stores.identities.get_decided_fingerprints()):
        return CatalogState({}, is_complete=False, scope=scope)
    fingerprints_by_path = stores.catalog.get_directory_fingerprints(scope)
    record_locations(stores, fingerprints_by_path, decided, is_current=False)
    return CatalogState(fingerprints_by_path, stores.catalog.get_status().digest is not None, scope)


def migrate_feedback(stores: Stores, previous: CatalogState, removed_paths: Set[str], job: Job) -> None:
    """Copy the feedback of each decided photo to its new version. `removed_paths` are cataloged but no longer exist."""
    if not stores.identities.get_decided_fingerprints():
        return
    locate = partial(get_location, stores.root_directory)
    current = {
        path: photo
        for path, photo in stores.catalog.get_directory_fingerprints(previous.scope).items()
        if path not in removed_paths
    }
    if not previous.is_complete:
        recover_identities(stores, current)
    examined = previous.fingerprints_by_path if previous.is_complete else {}
    unexamined = {path: photo for path, photo in current.items() if examined.get(path) != photo}
    if not unexamined:
        return
    locations = stores.identities.get_locations()
    present_paths = stores.catalog.get_fingerprints_by_path(locations.values())
    present = {photo for path, photo in present_paths.items() if path not in removed_paths}
    candidates = _find_candidates(locate, unexamined, locations, present)
    pending = stores.feedback.find_pending_migrations((c.new_fingerprint, c.old_fingerprint) for c in candidates)
    candidates = [c for c in candidates if (c.new_fingerprint, c.old_fingerprint) in pending]
    old_identities = stores.identities.get_identities({candidate.old_fingerprint for candidate in candidates})
    entries = stores.catalog.get_entries({candidate.path for candidate in candidates})
    new_identities = {entry.path: PhotoIdentity.from_photo(entry.photo) for entry in entries if entry and entry.photo}
    previous_fingerprints = set(previous.fingerprints_by_path.values())

    thresholds: dict[_Candidate, float] = {}
    for candidate in candidates:
        path, new_fingerprint, old_fingerprint, old_location = candidate
        if (old := old_identities.get(old_fingerprint)) and (new := new_identities.get(path)):
            threshold = _get_min_similarity(
                (old.taken, new.taken),
                is_in_place=old_location == locate(path),
                is_old_present=old_fingerprint in present,
                is_renamed=new_fingerprint in previous_fingerprints
                and previous.fingerprints_by_path.get(path) != new_fingerprint,
            )
            if threshold is not None:
                thresholds[candidate] = threshold

    items = list(dict.fromkeys((candidate.new_fingerprint, candidate.path) for candidate in thresholds))
    for index, ((_, path), signature) in enumerate(
        zip(items, read_signatures(stores.root_directory, items, job), strict=True)
    ):
        job.report_progress("Comparing changed photos", index, len(items))
        new_identities[path] = new_identities[path]._replace(signature=signature)
    matches: dict[int, _Candidate] = {}
    for candidate, threshold in thresholds.items():
        job.raise_if_cancelled()
        old, new = old_identities[candidate.old_fingerprint], new_identities[candidate.path]
        is_in_place = candidate.old_location == locate(candidate.path)
        if candidate.new_fingerprint not in matches and _is_same_photo(old, new, threshold, is_in_place=is_in_place):
            matches[candidate.new_fingerprint] = candidate
    stores.feedback.migrate_feedback({fingerprint: match.old_fingerprint for fingerprint, match in matches.items()})
    stores.identities.save_identities(
        {fingerprint: new_identities[match.path] for fingerprint, match in matches.items()},
        {locate(match.path): fingerprint for fingerprint, match in matches.items()},
        obsolete=[match.old_location for match in matches.values()],
    )


def _find_candidates(
    locate: Callable[[str], str],
    fingerprints_by_path: Mapping[str, int],
    locations: Mapping[str, int],
    present: Set[int],
) -> list[_Candidate]:
    """Pair each photo with the decided photo last seen at its location, or else with missing ones of the same name.

    The second case arises when a directory has been renamed too. `present` holds the library's decided photos.
    """
    locations_by_name: dict[str, list[str]] = defaultdict(list)
    for location in locations:
        locations_by_name[location.rpartition("/")[2].casefold()].append(location)

    @cache
    def list_missing_locations(name: str) -> list[str]:
        return [location for location in locations_by_name.get(name, ()) if not os.path.exists(location)]

    candidates = []
    for path, fingerprint in fingerprints_by_path.items():
        location, name = locate(path), path.rpartition("/")[2].casefold()
        if location in locations:
            old_locations = [location]
        else:
            depths = {old: _count_common_suffix(old, location) for old in list_missing_locations(name)}
            # A photo that is still in the library has merely moved, unless it had a copy in a directory of this name.
            eligible = (old for old, depth in depths.items() if depth > 1 or locations[old] not in present)
            old_locations = heapq.nlargest(_MAX_CANDIDATE_COUNT, eligible, key=depths.__getitem__)
        if all(locations[old] != fingerprint for old in old_locations):
            candidates += [_Candidate(path, fingerprint, locations[old], old) for old in old_locations]
    return candidates


def _count_common_suffix(first_path: str, second_path: str) -> int:
    """Count the trailing components that two paths share."""
    pairs = zip(reversed(first_path.split("/")), reversed(second_path.split("/")), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _get_min_similarity(
    dates: tuple[str | None, str | None], *, is_in_place: bool, is_old_present: bool, is_renamed: bool
) -> float | None:
    """Return the similarity that two versions of one photo must reach, or None if they are different photos."""
    if is_renamed and is_old_present:
        return None
    if all(dates) and dates[0] != dates[1]:
        return _MIN_SIMILARITY_OTHER_DATE if is_in_place and not (is_renamed or is_old_present) else None
    if is_renamed or is_old_present:
        return _MIN_SIMILARITY_RENAMED if is_renamed else _MIN_SIMILARITY_OLD_PRESENT
    return _MIN_SIMILARITY


def _is_same_photo(old: PhotoIdentity, new: PhotoIdentity, min_similarity: float, *, is_in_place: bool) -> bool:
    from organizer.features.signature import compare_signatures

    if old.signature and new.signature:
        return compare_signatures(old.signature, new.signature) >= min_similarity
    # The photo changed before its signature was computed, or cannot be decoded: only its metadata is left to compare.
    if min_similarity > _MIN_SIMILARITY or old.taken != new.taken:
        return False
    return bool(old.taken) or (is_in_place and old.pixel_count == new.pixel_count)
