"""Photos, and tables and sets of them.

A *row* is a photo's index in a `PhotoTable`. Arrays of rows represent sets of photos, so that a large library needs
no Python object per photo. Rows change with a scan; a *fingerprint*, a signed 64-bit hash of the image data, does not.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from organizer.model.dates import DIRECTORY_NAME_SOURCE, FILE_NAME_SOURCE, PhotoDate

if TYPE_CHECKING:  # The scan's worker processes import this module, and start faster without NumPy.
    import numpy as np
    from numpy.typing import NDArray

HiddenReason = Literal["trashed", "archived", "locked", "hidden"]
NameOrigin = Literal["typed", "generated", "unknown"]

_FLAGS = {"pick": 1, None: 0, "reject": -1}
_NUMBER = re.compile("[0-9]+")


class Person(NamedTuple):
    """A person or pet that a photo's metadata names."""

    name: str
    rectangle: tuple[float, ...] | None = None  # Left, top, width and height, as fractions of the upright image.


class StatedLocation(NamedTuple):
    """The location names in a photo's metadata, as written. An absent one is ""."""

    country: str = ""
    region: str = ""
    town: str = ""
    district: str = ""  # IPTC's sublocation, which may also be a landmark.


class Exposure(NamedTuple):
    """The camera settings of a photo."""

    seconds: float | None = None
    f_number: float | None = None
    iso: float | None = None
    focal_length_mm: float | None = None


class Photo(NamedTuple):
    """A photo or video with its metadata as written. Paths have `/`, and are absolute only in an added directory."""

    path: str
    fingerprint: int
    keywords: tuple[str, ...] = ()
    hierarchical: tuple[str, ...] = ()  # Levels are joined by "|".
    title: str | None = None
    description: str | None = None
    taken: str | None = None  # The local time, as 2019-07-14T18:02:11. `date` has its precision.
    stars: int = 0
    flag: Literal["pick", "reject"] | None = None
    colour_label: str | None = None
    camera: str | None = None
    position: tuple[float, float] | None = None  # Latitude and longitude in degrees.
    size: tuple[int, int] | None = None  # Width and height, upright.
    is_video: bool = False
    companions: tuple[str, ...] = ()  # The RAW of a JPEG, or the video of a Live Photo.
    sidecars: tuple[str, ...] = ()  # Metadata files of this item, excluding those of a whole directory.
    origins: tuple[tuple[str, tuple[str, ...]], ...] = ()  # Each source's name and keywords.
    placed_under: tuple[str, ...] = ()  # The label, outermost first, that an XMP export recorded as the user's choice.
    adopted_under: tuple[str, ...] = ()  # As `placed_under`, for a photo of a topic that became a label.
    hidden_reason: HiddenReason | None = None  # Set if another program keeps the photo out of its main view.
    date: PhotoDate | None = None
    people: tuple[Person, ...] = ()
    location: StatedLocation | None = None
    exposure: Exposure | None = None
    lens: str | None = None
    duration_seconds: float | None = None
    orientation: int = 1  # The EXIF orientation that a sidecar adds to the file's own.
    copies: tuple[str, ...] = ()  # The same file in the album directories of a Google Takeout.
    hashtags: tuple[str, ...] = ()  # The keywords that are hashtags in the description of any source.
    albums: tuple[str, ...] = ()  # The albums of a Google Takeout or an iCloud export that have it.
    is_raw: bool = False  # The file or one of its companions is a RAW.
    is_screenshot: bool = False
    root_length: int = 0  # The length of the added directory's prefix in `path`; 0 in the library's own directory.
    exported_edits: tuple[str, ...] = ()  # The user's edits that an XMP export recorded, each as JSON [field, value].

    @property
    def relative_path(self) -> str:
        """`path` below its root. Only this part may be evidence, since a mount point says nothing about a photo."""
        return self.path[self.root_length :]

    @property
    def recorded_time(self) -> str | None:
        """`taken`, unless it comes from `path`, in which case it says nothing about the file's content."""
        return None if self.date and self.date.source in (FILE_NAME_SOURCE, DIRECTORY_NAME_SOURCE) else self.taken

    @property
    def event_time(self) -> str | None:
        """The time that events and galleries use; None for a year, a month, or a date from a directory name."""
        if not (date := self.date):
            return self.taken
        if date.precision in ("year", "month") or date.source == DIRECTORY_NAME_SOURCE:
            return None
        # Events assign the hours after midnight to the previous day, so a date without a time counts as noon.
        return self.taken if date.has_time else f"{date.text}T12:00:00"


class ImageReference(NamedTuple):
    """The fields of a `Photo` that determine its decoded image."""

    fingerprint: int
    orientation: int
    path: str


class Problem(NamedTuple):
    """A file that could not be read, and the reason."""

    path: str
    reason: str
    is_transient: bool = False  # The cause is outside the file, such as a lock; the next scan retries `path`.


@dataclass(frozen=True, eq=False)
class PhotoTable:
    """The columns that browsing needs, with one row per photo, sorted by path."""

    paths: Sequence[str] = field(repr=False)
    fingerprints: NDArray[np.int64] = field(repr=False)
    taken: NDArray[np.datetime64] = field(repr=False)  # `Photo.event_time` in seconds; NaT where unknown.
    # (photo_count, 2): the first and last day of every date, including those that `taken` omits.
    date_ranges: NDArray[np.datetime64] = field(repr=False)
    orientations: NDArray[np.int8] = field(repr=False)
    # (photo_count, 2): the files' stars and flags. A library writes the user's ratings over the next two, in place.
    file_ratings: NDArray[np.int8] = field(repr=False)
    stars: NDArray[np.int8] = field(repr=False)
    flags: NDArray[np.int8] = field(repr=False)  # 1 for a pick, -1 for a reject.
    is_video: NDArray[np.bool_] = field(repr=False)
    durations: NDArray[np.float32] = field(repr=False)  # In seconds; 0 where unknown.
    is_raw: NDArray[np.bool_] = field(repr=False)
    is_screenshot: NDArray[np.bool_] = field(repr=False)
    imported_albums: NDArray[np.object_] = field(repr=False)  # `Photo.albums`, a tuple per row.
    people: NDArray[np.object_] = field(repr=False)  # `Photo.people` with the user's edits, a tuple per row.
    positions: NDArray[np.float32] = field(repr=False)  # Latitude and longitude; NaN where unknown.
    name_ranks: NDArray[np.int32] = field(repr=False)  # The rank by file name, with "2" before "10".
    directories: Sequence[str] = field(repr=False)  # Sorted; "" is the root directory.
    directory_indices: NDArray[np.int32] = field(repr=False)
    root_lengths: NDArray[np.int16] = field(repr=False)  # `Photo.root_length`.
    added: NDArray[np.datetime64] = field(repr=False)  # In UTC seconds; NaT for what the library's first scan found.

    @classmethod
    def from_photos(cls, photos: Iterable[Photo]) -> PhotoTable:
        """Build the table of `photos`, which must be sorted by path."""
        import numpy as np

        no_gps = (np.nan, np.nan)
        photos = list(photos)
        date_texts = [(p.date.text if p.date else p.taken or "NaT")[:10] for p in photos]
        first_days = np.array(date_texts, "datetime64[D]")
        last_days, text_lengths = first_days.copy(), np.fromiter(map(len, date_texts), np.int8)
        for text_length, month_count in ((len("2019"), 12), (len("2019-07"), 1)):
            rows = text_lengths == text_length
            next_months = first_days[rows].astype("datetime64[M]") + np.timedelta64(month_count, "M")
            last_days[rows] = next_months - np.timedelta64(1, "D")
        records = [
            (p.path, p.fingerprint, p.event_time or "NaT", p.stars, _FLAGS[p.flag], p.is_video, p.position or no_gps)
            for p in photos
        ]
        paths, fingerprints, taken, stars, flags, videos, positions = ([r[i] for r in records] for i in range(7))
        parents: list[str] = [str(path).rpartition("/")[0] for path in paths]
        indices = {directory: index for index, directory in enumerate(sorted(set(parents)))}
        names = [compute_natural_key(str(path).rpartition("/")[2]) for path in paths]
        album_tuples: dict[tuple[str, ...], tuple[str, ...]] = {}  # Equal tuples are shared, and so pickled once.
        return cls(
            paths=list(map(str, paths)),
            fingerprints=np.array(fingerprints, np.int64),
            taken=np.array(taken, "datetime64[s]"),
            date_ranges=np.column_stack([first_days, last_days]),
            orientations=np.array([p.orientation for p in photos], np.int8),
            file_ratings=np.column_stack([stars, flags]).astype(np.int8),
            stars=np.array(stars, np.int8),
            flags=np.array(flags, np.int8),
            is_video=np.array(videos, np.bool_),
            durations=np.array([p.duration_seconds or 0 for p in photos], np.float32),
            is_raw=np.array([p.is_raw for p in photos], np.bool_),
            is_screenshot=np.array([p.is_screenshot for p in photos], np.bool_),
            imported_albums=np.fromiter((album_tuples.setdefault(p.albums, p.albums) for p in photos), object),
            people=np.fromiter((p.people for p in photos), object),
            positions=np.array(positions, np.float32).reshape(-1, 2),
            name_ranks=np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int32),
            directories=list(indices),
            directory_indices=np.array([indices[parent] for parent in parents], np.int32),
            root_lengths=np.array([p.root_length for p in photos], np.int16),
            added=np.full(len(photos), "NaT", "datetime64[s]"),
        )

    def __getstate__(self) -> dict[str, Any]:
        # One string loads several times faster than a list of them, and the window's start waits for it.
        return {**self.__dict__, "paths": "\0".join(self.paths)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, paths=state["paths"].split("\0") if state["paths"] else [])

    def __len__(self) -> int:
        return len(self.paths)

    def match_period(self, first: np.datetime64, last: np.datetime64) -> NDArray[np.bool_]:
        """Return a mask of the photos whose whole date range lies between two years, months or days, inclusive."""
        return (self.date_ranges[:, 0] >= first) & (self.date_ranges[:, 1].astype(last.dtype) <= last)

    def find_row(self, path: str) -> int | None:
        row = bisect_left(self.paths, path)
        return row if row < len(self) and self.paths[row] == path else None


def compute_natural_key(name: str) -> str:
    return _NUMBER.sub(lambda match: match[0].zfill(20), name.casefold())


@dataclass(frozen=True, eq=False)
class PhotoSet:
    """An ordered set of rows. It references its table, so it remains valid after a scan."""

    table: PhotoTable = field(repr=False)
    rows: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def paths(self) -> list[str]:
        return [self.table.paths[row] for row in self.rows.tolist()]

    @property
    def fingerprints(self) -> NDArray[np.int64]:
        return self.table.fingerprints[self.rows]

    def list_images(self) -> list[ImageReference]:
        return list(
            map(ImageReference, self.fingerprints.tolist(), self.table.orientations[self.rows].tolist(), self.paths)
        )

    def map_rows(self, table: PhotoTable, *, keep_missing: bool = False) -> NDArray[np.int32]:
        """Return the rows of these photos in `table`, by path. A missing photo is dropped, or -1 if `keep_missing`."""
        import numpy as np

        if table is self.table or table.paths == self.table.paths:
            return self.rows
        rows = np.array([-1 if row is None else row for row in map(table.find_row, self.paths)], np.int32)
        return rows if keep_missing else rows[rows >= 0]
