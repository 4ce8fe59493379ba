"""Reading of a photo's sidecars, each with the first format that recognizes it."""

from collections.abc import Iterable
from pathlib import Path

from organizer.model.photos import Problem
from organizer.sources.files import create_problem
from organizer.sources.formats import FORMATS
from organizer.sources.formats.base import Sidecar
from organizer.sources.metadata import Metadata, validate_metadata


def read_sidecars(
    root: Path, paths: Iterable[str], photos: tuple[str, ...], problems: list[Problem]
) -> tuple[dict[str, Metadata], tuple[str, ...]]:
    """Read the sidecars at `paths` for the item whose files are `photos`, and append to `problems`.

    Return their metadata by path in the order of FORMATS, and all paths of the item, including unreadable ones.
    """
    ranked_sources: list[tuple[str, int, Metadata]] = []
    used_paths = []
    # A sidecar whose name includes the photo's extension takes precedence.
    for path in sorted(paths, key=lambda path: (not path.startswith(photos[0]), path)):
        try:
            if not (ranked := _parse_sidecar(Sidecar(root, path, photos))):
                continue
            ranked_sources.append((path, *ranked))
        except Exception as error:  # No file content may abort the scan.
            problems.append(create_problem(path, error))
        used_paths.append(path)
    ranked_sources.sort(key=lambda ranked: ranked[1])
    return {path: metadata for path, _, metadata in ranked_sources}, tuple(used_paths)


def _parse_sidecar(sidecar: Sidecar) -> tuple[int, Metadata] | None:
    path = sidecar.path.lower()
    for rank, format_ in enumerate(FORMATS):
        if format_.read_sidecar and path.endswith(format_.suffixes) and (metadata := format_.read_sidecar(sidecar)):
            return rank, validate_metadata(metadata)
    return None
