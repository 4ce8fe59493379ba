"""Reading the data sets that docs/quality.md describes, and writing them as photo libraries."""

import json
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import xxhash
from lxml.builder import ElementMaker
from lxml.etree import tostring
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

DRAW_COUNT = 3
EXAMPLES_PER_LABEL = 3
_PHOTOS_PER_DIRECTORY = 500
_RESPELLING_PROBABILITY = 0.3
_NAMESPACES = {"rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "dc": "http://purl.org/dc/elements/1.1/"}


@dataclass(frozen=True)
class DatasetItem:
    """One photo. Without an `image_path` it is written as a small JPEG of random pixels."""

    tags: tuple[str, ...]
    class_name: str | None
    image_path: Path | None = None
    taken: datetime | None = None
    position: tuple[float, float] | None = None  # Latitude and longitude in degrees.
    event: str | None = None  # The event's directory, relative to the library.


@dataclass(eq=False)
class Dataset:
    """A photo library with its ground truth. `items` is keyed by path relative to `directory`."""

    directory: Path
    items: dict[str, DatasetItem]
    groups: dict = field(default_factory=dict)  # By group: {"names": [...], "classes": [...]}.
    ambiguous_classes: tuple[str, ...] = ()  # Excluded from the scores of groups.

    @cached_property
    def paths_by_class(self):
        return group_paths({path: item.class_name for path, item in self.items.items()})

    @cached_property
    def class_names(self):
        return sorted(self.paths_by_class)

    def get_class_indices(self, paths=None):
        """Return the index in `class_names`, or -1, for each of `paths`; by default, for all in sorted order."""
        indices = {name: index for index, name in enumerate(self.class_names)}
        return np.int32([indices.get(self.items[path].class_name, -1) for path in paths or sorted(self.items)])

    def get_outermost_group(self, class_name):
        """Return the largest group that contains `class_name`, or else `class_name`."""
        groups = [group for group, entry in self.groups.items() if class_name in entry["classes"]]
        return max(groups, key=lambda group: len(self.groups[group]["classes"]), default=class_name)

    def sample_examples(self, draw, class_step=1):
        """Return example paths by class, for every `class_step`-th class. `draw` is the seed and the first class."""
        rng = random.Random(draw)
        return {
            name: rng.sample(self.paths_by_class[name], min(EXAMPLES_PER_LABEL, len(self.paths_by_class[name])))
            for name in self.class_names[draw % class_step :: class_step]
        }


def group_paths(keys_by_path):
    """Invert `keys_by_path`, omitting the key None."""
    paths_by_key = defaultdict(list)
    for path, key in keys_by_path.items():
        if key is not None:
            paths_by_key[key].append(path)
    return dict(paths_by_key)


def read_items(data_directory, name):
    with open(data_directory / f"{name}.jsonl", encoding="utf-8") as file:
        return [
            DatasetItem(
                tuple(record["tags"]), record["class"], data_directory / record["file"] if "file" in record else None
            )
            for record in map(json.loads, file)
        ]


def read_groups(data_directory, name):
    """Return the `groups` and `ambiguous_classes` of a Dataset, which are empty without a groups file."""
    path = data_directory / f"{name}.groups.json"
    document = json.loads(path.read_bytes()) if path.exists() else {}
    return document.get("groups", {}), tuple(document.get("ambiguous", ()))


def resample_items(items, count):
    """Return `count` shuffled items. Repetitions get some new tags, so that the vocabulary grows sublinearly."""
    rng = random.Random(0)
    items = rng.sample(items, len(items))
    sample = items[:count]
    for index in range(len(items), count):
        item, suffix = items[index % len(items)], format_as_word(int((index // len(items)) ** 0.6))
        tags = tuple(tag + suffix * (rng.random() < _RESPELLING_PROBABILITY) for tag in item.tags)
        sample.append(replace(item, tags=tags))
    return sample


def format_as_word(number):
    """Return a distinct word for each `number`, without digits, which tag normalization would drop."""
    return "q" + str(number).translate(str.maketrans("0123456789", "abcdefghij"))


def create_download(work_directory, name, items):
    """Write `items` under uninformative paths unless they exist. Return the directory and the items by path."""
    items_by_path = {
        f"{index // _PHOTOS_PER_DIRECTORY:04}/IMG_{index:07}.jpg": item for index, item in enumerate(items)
    }
    directory = work_directory / f"{name}-{xxhash.xxh32_hexdigest(repr(items_by_path).encode())}"
    if not directory.exists():
        write_photos(directory.with_suffix(".part"), items_by_path)
        directory.with_suffix(".part").rename(directory)
    return directory, items_by_path


def write_photos(directory, items_by_path):
    """Replace `directory` with a JPEG for each item, and an XMP sidecar for each item with tags."""
    shutil.rmtree(directory, ignore_errors=True)
    rng = random.Random(0)
    for path, item in items_by_path.items():
        jpeg = item.image_path.read_bytes() if item.image_path else _generate_jpeg(rng)
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(_insert_exif(jpeg, item) if item.taken else jpeg)
        if item.tags:
            (directory / f"{path}.xmp").write_bytes(_encode_sidecar(item.tags))


def _generate_jpeg(rng):
    buffer = BytesIO()
    Image.frombytes("RGB", (6, 4), rng.randbytes(6 * 4 * 3)).resize((96, 64)).save(buffer, "JPEG")
    return buffer.getvalue()


def _insert_exif(jpeg, item):
    """Add an APP1 segment without re-encoding, so that the fingerprint and its cached embedding stay valid."""
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = item.taken.strftime("%Y:%m:%d %H:%M:%S")
    if item.position:
        latitude, longitude = item.position
        exif[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "N" if latitude >= 0 else "S",
            GPS.GPSLatitude: (abs(latitude), 0, 0),
            GPS.GPSLongitudeRef: "E" if longitude >= 0 else "W",
            GPS.GPSLongitude: (abs(longitude), 0, 0),
        }
    payload = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + (len(payload) + 2).to_bytes(2, "big") + payload + jpeg[2:]


def _encode_sidecar(tags):
    rdf, dc = (ElementMaker(namespace=uri, nsmap=_NAMESPACES) for uri in _NAMESPACES.values())
    return tostring(rdf.RDF(rdf.Description(dc.subject(rdf.Bag(*map(rdf.li, tags))))), encoding="utf-8")
