import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from organizer import Library, OrganizerError
from organizer.model.feedback import Adjustment, Feedback, Label, TagRules
from organizer.storage import feedback_store
from organizer.storage.durable_database import DurableDatabase
from organizer.storage.feedback_schema import MIGRATIONS
from organizer.storage.feedback_store import FeedbackStore

FULL_FEEDBACK = Feedback(
    labels={1: Label(1, "Animals", None, "/a"), 2: Label(2, "'); DROP TABLE labels; --", 1, "")},
    placements={-(2**63): 2, 2**63 - 1: 1},
    adopted={5: 1},
    rejections=frozenset({(7, 2)}),
    tag_rules=TagRules(frozenset({"x"}), frozenset({"犬"}), {"a": "b"}, {5: ("p", "q")}, {7: ("r",)}),
    adjustments=(Adjustment(3, (1, 2), 10, -1, 0),),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.sqlite"


def open_store(path, migrations=MIGRATIONS):
    return FeedbackStore(DurableDatabase(path, migrations))


def test_store_all_feedback_fields_survive_undo_and_redo(path):
    open_store(path).edit("All", lambda _: FULL_FEEDBACK)
    assert open_store(path).read() == FULL_FEEDBACK
    assert open_store(path).undo() == "All"
    assert open_store(path).read() == Feedback()
    assert open_store(path).redo() == "All"
    assert open_store(path).read() == FULL_FEEDBACK


def test_history_new_edit_clears_redo_and_length_is_bounded(path, monkeypatch):
    monkeypatch.setattr(feedback_store, "MAX_HISTORY_STEPS", 3)
    store = open_store(path)
    for index in range(5):
        store.edit(str(index), lambda f, index=index: replace(f, labels={1: Label(1, str(index))}))
    assert len(list(iter(store.undo, None))) == 3
    store.edit("New", lambda _: FULL_FEEDBACK)
    assert store.get_undo_state() == ("New", None)


def test_migration_success_writes_backup_and_older_version_raises(path):
    open_store(path).edit("All", lambda _: FULL_FEEDBACK)
    assert open_store(path, [*MIGRATIONS, ["CREATE TABLE later (x)"]]).read() == FULL_FEEDBACK
    assert open_store(path.parent / "backups" / f"version-{len(MIGRATIONS)}.sqlite").read() == FULL_FEEDBACK
    before = path.read_bytes()
    with pytest.raises(OrganizerError, match="newer Photo Organizer"):
        open_store(path)
    assert path.read_bytes() == before


def test_migration_failure_changes_nothing(path):
    open_store(path).edit("All", lambda _: FULL_FEEDBACK)
    with pytest.raises(sqlite3.OperationalError):
        open_store(path, [*MIGRATIONS, ["DELETE FROM labels", "NOT SQL"]])
    assert open_store(path).read() == FULL_FEEDBACK


def test_open_corrupt_inner_pages_restores_backup(path):
    open_store(path).edit("All", lambda _: FULL_FEEDBACK)
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 8192)
    assert open_store(path).read() == FULL_FEEDBACK


def test_edit_concurrent_writers_lose_nothing(path):
    def add_labels(writer):
        store = open_store(path)
        for index in range(10 * writer, 10 * writer + 10):
            store.edit("Add", lambda f, n=index: replace(f, labels={**f.labels, n: Label(n, str(n))}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_labels, range(4)))
    assert sorted(open_store(path).read().labels) == list(range(40))


DISK_FULL_SCRIPT = """
import resource, signal, sys
from organizer import Library, OrganizerError
library = Library(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
try:
    for number in range(10_000):
        print(library.labels.create(f"{number:0200}").label)
except OrganizerError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="RLIMIT_FSIZE simulates the full disk")
def test_edit_full_disk_raises_and_keeps_acknowledged_labels(tmp_path, home):
    Library(tmp_path)
    limit = (home / "data" / "decisions.sqlite").stat().st_size + 20_000
    child = subprocess.run(
        [sys.executable, "-c", DISK_FULL_SCRIPT, tmp_path, str(limit)], capture_output=True, text=True
    )
    assert "the disk is full" in child.stderr
    assert "Traceback" not in child.stderr
    assert [str(label.id) for label in Library(tmp_path).labels.list_all()] == child.stdout.split() != []
    with closing(sqlite3.connect(home / "data" / "decisions.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_large_database_frequent_writes_share_one_backup(path):
    database = DurableDatabase(path, [("CREATE TABLE items (content BLOB)",)])

    def insert_item(byte_count, *, defer_backup):
        with database.open(write=True, defer_backup=defer_backup) as connection:
            connection.execute("INSERT INTO items VALUES (zeroblob(?))", (byte_count,))
        return count_backed_up_items()

    def count_backed_up_items():
        with closing(sqlite3.connect(path.parent / "backups" / "latest.sqlite")) as connection:
            return connection.execute("SELECT count(*) FROM items").fetchone()[0]

    assert [insert_item(size, defer_backup=True) for size in (1, 1, 3_000_000, 1)] == [1, 2, 2, 2]
    assert [insert_item(1, defer_backup=defer_backup) for defer_backup in (False, True)] == [5, 5]
    database.flush_backup()
    assert count_backed_up_items() == 6
