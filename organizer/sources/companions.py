"""Detection of files that form one item: RAW+JPEG pairs and Live Photos.

Cameras reuse file names, so an equal stem only selects candidates, and the embedded metadata decides.
"""

from __future__ import annotations

import re
from collections.abc import Container
from datetime import datetime
from typing import TYPE_CHECKING

from organizer.sources.date_parsers import infer_utc_offset, split_zone
from organizer.sources.extensions import RAW_EXTENSIONS
from organizer.sources.file_index import FileIndex, get_extension, strip_extension
from organizer.sources.text import normalize_name

if TYPE_CHECKING:
    from organizer.sources.media_file import MediaFile

_PRIMARY_EXTENSIONS = (".heic", ".heif", ".hif", ".jpg", ".jpeg")  # In descending priority.
_LIVE_VIDEO_EXTENSIONS = (".mov", ".mp4")
# In an Apple Photos library, UUID_3 is the video of a Live Photo and UUID_4 is the RAW of a pair.
_APPLE_LIBRARY_COMPANION = re.compile(r"((?:.*/)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})_[34]", re.DOTALL)

# In seconds.
_MAX_LIVE_VIDEO_DURATION = 6
_TIME_TOLERANCE = 10


def find_primary_files(file_index: FileIndex, excluded: Container[str]) -> dict[str, str]:
    """Map the path of each candidate companion to the path of its primary image. Neither is in `excluded`."""
    primary_files = {}
    for path in file_index.get_files(*RAW_EXTENSIONS, *_LIVE_VIDEO_EXTENSIONS):
        stems = _list_primary_stems(normalize_name(strip_extension(path)))
        photos = (photo for stem in stems for photo in file_index.photos_by_stem.get(stem, ()))
        images = [photo for photo in photos if get_extension(photo) in _PRIMARY_EXTENSIONS and photo not in excluded]
        if images and path not in excluded:
            primary_files[path] = min(images, key=lambda photo: _PRIMARY_EXTENSIONS.index(get_extension(photo)))
    return primary_files


def _list_primary_stems(stem: str) -> list[str]:
    """Return the stems that the primary image of the companion `stem` may have."""
    if (base_stem := stem.removesuffix(".raw-02.original")) != stem:  # A Pixel phone; "mp" marks a motion photo.
        return [f"{base_stem}.raw-01.cover", f"{base_stem}.raw-01.mp.cover"]
    if match := _APPLE_LIBRARY_COMPANION.fullmatch(stem):
        return [match[1]]
    return [stem, stem.removesuffix("_hevc")]  # As iCloud names the video of a Live Photo.


def is_same_capture(image: MediaFile, companion: MediaFile) -> bool:
    """Return whether two files with the same stem are one capture. Their clocks may be in different time zones."""
    image_time, companion_time = _get_capture_time(image), _get_capture_time(companion)
    if companion.is_video:
        image_id, video_id = _get_content_id(image), _get_content_id(companion)
        if image_id and video_id:
            return image_id == video_id
        # Unrelated images and videos often share a stem, such as "1", so a pair needs evidence.
        if not (image_time and companion_time and 0 < companion.duration_seconds <= _MAX_LIVE_VIDEO_DURATION):
            return False
    if not (image_time and companion_time):
        return True
    return infer_utc_offset(image_time - companion_time, _TIME_TOLERANCE) is not None


def _get_content_id(file: MediaFile) -> str | None:
    return next((source.content_id.upper() for source in file.embedded if source.content_id), None)


def _get_capture_time(file: MediaFile) -> datetime | None:
    dates = (date for source in file.embedded for date in (source.taken, source.digitized, source.container_time))
    originals = (source.taken for source in file.embedded)
    times = (split_zone(date)[0] for date in (*originals, *dates) if date and "T" in date)
    return next(map(datetime.fromisoformat, times), None)
