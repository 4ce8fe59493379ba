"""Selection of the photos that a gallery publishes, and of the fields that it publishes for each."""

import os
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from organizer.export import files
from organizer.export.html.public_text import check_keywords, check_title
from organizer.export.plan import ExportScope, Omission, UnlistedPhoto
from organizer.jobs import Job
from organizer.model.photos import Photo, Problem
from organizer.sources.files import get_stat_signature
from organizer.tags.rules import TagFilter


class PublicPhoto(NamedTuple):
    """The complete list of fields that reach the page for one photo."""

    key: str  # Names the image files. It changes with the source file and reveals nothing about it.
    title: str
    day: str  # YYYY-MM-DD, or "" if unknown.
    tags: tuple[str, ...]
    is_video: bool
    id: str  # Names the photo in URLs. A hash of the image data, so it survives moves and metadata edits.


class GalleryItem(NamedTuple):
    """A published photo, with the private data that the export needs to process it."""

    public: PublicPhoto
    node_id: str
    source_path: str
    source_size: int
    fingerprint: int
    orientation: int
    hidden_variants: frozenset[str]  # The match keys of the tags that are hidden on it.


def compute_photo_id(fingerprint: int) -> str:
    return files.compute_digest(str(fingerprint).encode())[:14]


def select_photos(
    scope: ExportScope, existing_keys: Mapping[str, str], job: Job, problems: list[Problem]
) -> tuple[list[GalleryItem], list[Omission]]:
    """Return the photos to publish, in order, and what is omitted. Unreadable files are appended to `problems`.

    An offline photo is published only if `existing_keys` maps its ID to images that the destination already has.
    """
    offline_paths = []
    rules = scope.feedback.tag_rules
    tag_filter = TagFilter(rules)
    duplicate_reasons = _find_excluded_duplicates(scope)
    items: list[GalleryItem] = []
    omissions: dict[Omission, None] = {}
    for member in scope.iter_items(job, "Listing photos"):
        photo = member.photo
        if reason := _get_exclusion_reason(photo) or duplicate_reasons.get(photo.fingerprint):
            omissions[Omission("photo", photo.path, reason)] = None
            continue
        photo_id, is_offline = compute_photo_id(photo.fingerprint), scope.offline.contains(photo.path)
        if is_offline and photo_id not in existing_keys:
            offline_paths.append(photo.path)
            continue
        keyword_reasons = dict(check_keywords(photo, rules.added.get(photo.fingerprint, ()), tag_filter))
        omissions |= {Omission("tag", keyword, reason): None for keyword, reason in keyword_reasons.items() if reason}
        tags = tuple(keyword for keyword, reason in keyword_reasons.items() if not reason)
        title = photo.title or ""
        if title and (reason := check_title(photo, scope.root.name, tag_filter)):
            omissions[Omission("title", title, reason)] = None
            title = ""
        with files.collect_errors(photo.path, problems):
            key, size = (existing_keys[photo_id], 0) if is_offline else _read_key_and_size(scope, photo)
            public_photo = PublicPhoto(key, title, (photo.event_time or "")[:10], tags, photo.is_video, photo_id)
            node_id, hidden_variants = member.node_path[-1].id, tag_filter.get_hidden_variants(photo.fingerprint)
            items.append(
                GalleryItem(
                    public_photo, node_id, photo.path, size, photo.fingerprint, photo.orientation, hidden_variants
                )
            )
    problems += scope.report_offline_photos(offline_paths)
    return items, list(omissions)


def _read_key_and_size(scope: ExportScope, photo: Photo) -> tuple[str, int]:
    status = os.stat(source_path := os.path.join(scope.root, photo.path))
    rotation = "" if photo.orientation == 1 else photo.orientation
    signature = get_stat_signature(source_path, status)
    return files.compute_digest(f"{photo.fingerprint} {signature}{rotation}".encode())[:16], status.st_size


def _get_exclusion_reason(photo: Photo) -> str | None:
    if isinstance(photo, UnlistedPhoto):
        return "It is excluded or no longer in the library."
    if photo.hidden_reason:
        return f"It is {photo.hidden_reason}."
    return "It is rejected." if photo.flag == "reject" else None


def _find_excluded_duplicates(scope: ExportScope) -> dict[int, str]:
    """Map a fingerprint to a reason if any file with it, also outside `scope.branch`, is rejected or hidden."""
    _, inverse, counts = np.unique(scope.tree.table.fingerprints, return_inverse=True, return_counts=True)
    return {
        photo.fingerprint: f"An identical copy is {photo.hidden_reason or 'rejected'}."
        for photo in scope.read_photos(np.flatnonzero(counts[inverse] > 1).astype(np.int32))
        if photo.hidden_reason or photo.flag == "reject"
    }
