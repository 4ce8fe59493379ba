"""Writable copies of the files that release 23dce11 stored."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote_from_bytes

import pytest
import xxhash

VERSION_1_DIRECTORY = Path(__file__).parent / "version_1"
ORIGINAL_ROOT = "/tmp/photos"


@pytest.fixture(scope="session")
def expected():
    return json.loads((VERSION_1_DIRECTORY / "expected.json").read_text("utf-8"))


@pytest.fixture
def stored_directory(tmp_path):
    """Return a copy of `version_1/` whose manifests identify the copied library."""
    directory = shutil.copytree(VERSION_1_DIRECTORY, tmp_path.resolve() / "stored")
    old_id, new_id = (xxhash.xxh3_128_hexdigest(os.fsencode(root)) for root in (ORIGINAL_ROOT, directory / "photos"))
    for manifest in directory.glob("*/.photo-organizer-export"):
        manifest.write_bytes(manifest.read_bytes().replace(old_id.encode(), new_id.encode()))
    return directory


@pytest.fixture
def root_directory(stored_directory):
    return stored_directory / "photos"


@pytest.fixture
def data_directory(home):
    directory = home / "data"
    directory.mkdir(exist_ok=True)
    return directory


@pytest.fixture
def stored_decisions(stored_directory, root_directory, data_directory):
    """Install the stored database as the user's, with the library's path rewritten."""
    path = shutil.copy(stored_directory / "decisions.sqlite", data_directory)
    keys = (ORIGINAL_ROOT, quote_from_bytes(os.fsencode(root_directory)))
    with closing(sqlite3.connect(path)) as connection, connection:
        for table, column in (("labels", "home"), ("folders", "path"), ("history", "changes")):
            connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", keys)
    return path
