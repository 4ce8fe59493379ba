"""Detection of the copies that Google Takeout makes of a photo, in the directory of each album that has it."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from organizer.sources.file_index import FileIndex, get_extension, get_file_name, strip_extension
from organizer.sources.formats.takeout_names import YEAR_DIRECTORY, get_album_key, split_counter
from organizer.sources.text import normalize_name


def find_album_copies(file_index: FileIndex, is_eligible: Callable[[str], bool]) -> dict[str, str]:
    """Map each album file for which `is_eligible` holds to a file of the same name and size in a year directory."""
    year_files: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    album_directories = []
    for prefix, photos in file_index.photos_by_directory.items():
        parent, _, name = get_album_key(prefix)[:-1].rpartition("/")
        if YEAR_DIRECTORY.fullmatch(normalize_name(name)):
            for photo in photos:
                year_files[parent, _get_name_key(photo)].append(photo)
        elif prefix:
            album_directories.append((parent, photos))
    takeout_parents = {parent for parent, _ in year_files}
    originals = {}
    for parent, photos in album_directories:
        for photo in filter(is_eligible, photos) if parent in takeout_parents else ():
            with suppress(OSError):  # Reading the file reports the error.
                for candidate in year_files.get((parent, _get_name_key(photo)), ()):
                    if os.path.getsize(file_index.root / candidate) == os.path.getsize(file_index.root / photo):
                        originals[photo] = candidate
                        break
    return originals


def _get_name_key(path: str) -> str:
    """Return the file name without its counter, which Takeout assigns per directory."""
    return split_counter(normalize_name(strip_extension(get_file_name(path))))[0] + get_extension(path)
