"""The resolution and the size of files, by which one chooses among copies."""

from contextlib import suppress

from organizer.formatting import format_size
from organizer.jobs import Job
from organizer.model.photos import Photo
from organizer.storage.stores import Stores


def read_photos(stores: Stores, paths: list[str]) -> list[Photo]:
    """Return the metadata of `paths`. A photo that a later scan has removed has none but its path."""
    entries = zip(paths, stores.catalog.get_entries(paths), strict=True)
    return [(entry and entry.photo) or Photo(path, 0) for path, entry in entries]


def read_file_size(stores: Stores, path: str) -> int:
    """Return the size of `path` in bytes, or 0 if it is unavailable."""
    with suppress(OSError):
        return (stores.root_directory / path).stat().st_size
    return 0


def describe_files(stores: Stores, paths: list[str], job: Job) -> list[str]:
    """Return a text such as "4000 × 3000 · 5.2 MB" for each of `paths`."""
    texts = []
    for photo in read_photos(stores, paths):
        job.raise_if_cancelled()
        byte_count = read_file_size(stores, photo.path)
        parts = (photo.size and "{} × {}".format(*photo.size), byte_count and format_size(byte_count))
        texts.append(" · ".join(str(part) for part in parts if part))
    return texts
