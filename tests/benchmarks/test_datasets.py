from dataclasses import replace
from datetime import datetime

import pytest

from benchmarks.datasets import DatasetItem, write_photos
from organizer import Library


def test_write_photos_metadata_is_readable_and_keeps_fingerprint(tmp_path):
    write_photos(tmp_path / "source", {"a.jpg": DatasetItem((), None)})
    plain = DatasetItem((), None, tmp_path / "source" / "a.jpg")
    annotated = replace(plain, tags=("R&D", "море"), taken=datetime(2020, 5, 1, 9, 30), position=(-33.87, -70.5))
    write_photos(tmp_path / "photos", {"a.jpg": plain, "b.jpg": annotated})

    with Library(tmp_path / "photos") as library:
        first, second = library.photos()
    assert first.fingerprint == second.fingerprint
    assert (second.keywords, second.taken) == (annotated.tags, "2020-05-01T09:30:00")
    assert second.position == pytest.approx(annotated.position)
