import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from organizer import Library
from organizer.storage.database import CacheDatabase
from tests.sample_library import write_photo


def mount_directory(monkeypatch, directory, *file_systems):
    mounts = [SimpleNamespace(mountpoint=str(directory), fstype=name) for name in file_systems]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)


def get_journal_mode(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize(("file_systems", "expect_wal"), [(["ext4"], True), (["autofs", "nfs4"], False)])
def test_cache_database_uses_wal_only_on_local_file_system(tmp_path, monkeypatch, file_systems, expect_wal):
    mount_directory(monkeypatch, tmp_path, *file_systems)
    path = tmp_path / "cache.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA journal_mode = {'DELETE' if expect_wal else 'WAL'}")
    with CacheDatabase(path, ["CREATE TABLE numbers (value)"]).open(write=True) as connection:
        connection.execute("INSERT INTO numbers VALUES (1)")
    assert (get_journal_mode(path) == "wal") == expect_wal


def test_library_with_network_home_scans_labels_and_searches(tmp_path, monkeypatch):
    mount_directory(monkeypatch, tmp_path, "nfs")
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "home"))
    write_photo(tmp_path / "photos" / "a.jpg", ["dog"])
    with Library(tmp_path / "photos") as library:
        library.label("Rex", ["a.jpg"])
        write_photo(tmp_path / "photos" / "a.jpg", ["dog"], quality=50)
        write_photo(tmp_path / "photos" / "b.jpg", ["dog"])
        library.scan()
        library.refresh()
        assert library.search("dog").paths == ["a.jpg", "b.jpg"]
    assert {get_journal_mode(path) for path in (tmp_path / "home").rglob("*.sqlite")} == {"delete"}
