"""Reading of a media file's fingerprint, pixel size and embedded metadata."""

import os
from pathlib import Path
from typing import NamedTuple

from organizer.model.photos import Problem
from organizer.sources.containers import parse_container
from organizer.sources.containers.byte_reader import ByteReader
from organizer.sources.embedded import read_embedded
from organizer.sources.file_index import get_extension
from organizer.sources.files import create_problem, format_error_clause
from organizer.sources.fingerprint import compute_fingerprint
from organizer.sources.limits import check_pixel_count
from organizer.sources.metadata import Metadata
from organizer.sources.orientation import TRANSPOSED_ORIENTATIONS


class MediaFile(NamedTuple):
    fingerprint: int
    size: tuple[int, int] | None  # (width, height) after applying the orientation.
    is_video: bool
    duration_seconds: float
    embedded: list[Metadata]
    orientation: int  # As decoders apply it.
    exif_orientation: int  # Differs from `orientation` if the container overrides it.


def read_media_file(root: Path, path: str, problems: list[Problem]) -> MediaFile | None:
    """Read the file at `path`, relative to `root`, and append to `problems`. Return None if it has no image data."""
    try:
        with open(os.path.join(root, path), "rb", buffering=0) as file:
            return _parse_media_file(ByteReader(file, os.fstat(file.fileno()).st_size), path, problems)
    except Exception as error:  # No file content may abort the scan.
        problems.append(create_problem(path, error))
        return None


def _parse_media_file(reader: ByteReader, path: str, problems: list[Problem]) -> MediaFile:
    container, info = parse_container(reader)
    check_pixel_count(info.size or (0, 0))
    if (extension := get_extension(path)) not in container.extensions:
        problems.append(Problem(path, f"The extension {extension} does not match the content ({container.name})."))
    if info.is_truncated:
        problems.append(Problem(path, f"The {container.name} is truncated, so only part of it can be shown."))
    embedded, exif = read_embedded(reader, info)
    problems += dict.fromkeys(
        create_problem(path, error)._replace(reason=f"Some embedded metadata was skipped: {format_error_clause(error)}")
        for error in info.errors
    )
    size = info.size if info.size and all(info.size) else exif.size
    orientation = info.orientation or exif.orientation
    if size and orientation in TRANSPOSED_ORIENTATIONS:
        size = (size[1], size[0])
    fingerprint = compute_fingerprint(reader, info)
    return MediaFile(fingerprint, size, info.is_video, info.duration_seconds, embedded, orientation, exif.orientation)
