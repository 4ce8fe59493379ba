"""Data that release 23dce11 did not store is derived when its database is first opened."""

import json
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from organizer import Library
from organizer.export.plan import ExportOptions
from organizer.storage.stores import Stores
from tests.sample_library import get_placements, write_photo


def test_migrated_database_first_scan_records_signatures(root_directory, stored_decisions, home):
    with Library(root_directory) as library:
        library.scan()
    for sidecar in root_directory.glob("*.xmp"):
        sidecar.unlink()
    with Image.open(root_directory / "dog_0.jpg") as image:
        image.rotate(90, expand=True).save(root_directory / "dog_0.jpg")
    write_photo(root_directory / "dog_1.jpg", pixel_seed="another subject")
    with Library(root_directory) as library:
        assert get_placements(library.tree()).keys() == {"dog_0.jpg", "dog_2.jpg", "city_0.jpg"}


@pytest.mark.parametrize("is_renamed", [False, True])
def test_photo_resaved_before_first_scan_keeps_label(root_directory, stored_decisions, expected, is_renamed):
    cache_directory = Stores(root_directory).cache_directory
    cache_directory.mkdir(parents=True)
    with closing(sqlite3.connect(cache_directory / "photos-1.1.sqlite")) as connection, connection:
        connection.execute("PRAGMA user_version = 1")
        connection.execute("CREATE TABLE items (photo TEXT)")
        for name, taken in (("dog_0.jpg", "2019-07-14T18:02:11"), ("dog_1.jpg", "2019-07-14T18:03:00")):
            fingerprint, size = expected["fingerprints"][name], [64, 48]
            photo = [name, fingerprint, [], [], None, None, taken, 0, None, None, None, None, size]
            connection.execute("INSERT INTO items VALUES (?)", (json.dumps(photo),))
            (root_directory / f"{name}.xmp").unlink()
    write_photo(root_directory / "dog_0.jpg", taken="2019-07-14T18:02:11", quality=40)
    write_photo(root_directory / "dog_1.jpg", taken="2024-01-01T10:00:00", pixel_seed="another subject")
    with Library(
        root_directory.rename(root_directory.with_name("renamed")) if is_renamed else root_directory
    ) as library:
        assert get_placements(library.tree()).keys() == {"dog_0.jpg", "dog_2.jpg", "city_0.jpg"}


def test_migrated_label_with_adoptions_only_in_history_has_generated_name(root_directory, stored_decisions):
    with closing(sqlite3.connect(stored_decisions)) as connection, connection:
        rows = connection.execute("SELECT * FROM adopted").fetchall()
        connection.execute("DELETE FROM adopted")
        changes = json.dumps({"adopted": [rows, []]})
        connection.execute("INSERT INTO history (description, changes) VALUES ('Released', ?)", (changes,))
    labels = Stores(root_directory).feedback.read().labels.values()
    assert {label.id for label in labels if label.name_origin == "generated"} == {rows[0][1]}


def test_migrated_settings_renamed_library_are_kept(root_directory, stored_decisions):
    Library(root_directory).close()
    with Library(root_directory.rename(root_directory.with_name("renamed"))) as library:
        assert library.settings.excluded == ("private",)


def test_migrated_database_takes_photo_edits_above_its_history(root_directory, stored_decisions, expected):
    paths, stored_step = ["dog_0.jpg"], expected["history"][expected["current_step"]]
    with Library(root_directory) as library:
        (original,) = (photo for photo in library.photos() if photo.path in paths)
        library.rate(2, paths)
        library.edits.set_date("1998", paths)
        assert not library.export(ExportOptions("xmp")).problems
        assert b"1998" in (root_directory / "dog_0.jpg.xmp").read_bytes()
        library.scan()
        library.undo()
        library.undo()
        assert [photo._replace(exported_edits=()) for photo in library.photos() if photo.path in paths] == [original]
        assert stored_step["description"] in library.undo().summary
