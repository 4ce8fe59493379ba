import errno
import queue
from contextlib import suppress
from threading import Thread
from types import SimpleNamespace

import pytest

from organizer import Cancelled, Library
from organizer.jobs import Job, Progress, StageId
from organizer.library.progress_checkpoints import add_progress_checkpoints
from organizer.scanning import watcher
from organizer.sources import media_file
from organizer.storage.stores import Stores
from tests.sample_library import get_photo_path, write_photo
from tests.sources.file_builders import create_exif, create_image


def test_scan_repeated_reads_only_changed_files(mutable_sample_library):
    library = Library(mutable_sample_library)
    assert library.scan().summary == "96 photos (96 read)."
    assert library.scan().summary == "96 photos (no changes)."
    (mutable_sample_library / f"{get_photo_path('dog', 0)}.xmp").unlink()
    (mutable_sample_library / get_photo_path("dog", 1)).unlink()
    (mutable_sample_library / f"{get_photo_path('dog', 1)}.xmp").unlink()
    write_photo(mutable_sample_library / "new.jpg", ["Fresh"])
    assert library.scan().summary == "96 photos (2 read, 1 gone)."
    keywords = {photo.path: photo.keywords for photo in library.photos()}
    assert (keywords["new.jpg"], keywords[get_photo_path("dog", 0)]) == (("Fresh",), ())


def test_scan_invalid_file_is_reported_until_replaced(tmp_path):
    write_photo(tmp_path / "good.jpg")
    (tmp_path / "bad.jpg").touch()
    for _ in range(2):
        report = Library(tmp_path).scan()
        assert (report.photos, [problem.path for problem in report.problems]) == (1, ["bad.jpg"])
    write_photo(tmp_path / "bad.jpg")
    assert Library(tmp_path).scan().problems == []


def test_scan_excluded_and_cache_directories_are_skipped(mutable_sample_library, monkeypatch):
    monkeypatch.setenv("ORGANIZER_HOME", str(mutable_sample_library / "organizer"))
    write_photo(mutable_sample_library / "organizer" / "cache" / "thumbnail.jpg")
    library = Library(mutable_sample_library)
    library.remember(excluded=("2020",))
    assert {photo.path.partition("/")[0] for photo in library.photos()} == {"2019"}


def test_scan_transient_error_retries_unchanged_file(tmp_path, monkeypatch):
    def raise_busy_error(*_):
        raise OSError(errno.EBUSY, "Locked")

    write_photo(tmp_path / "a.jpg", ["sea"])
    library = Library(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(media_file, "_parse_media_file", raise_busy_error)
        assert library.scan().summary == "0 photos (1 read); 1 problem."
        assert library.scan().summary == "0 photos (no changes); 1 problem."
    assert library.scan().summary == "1 photo (1 read)."


def test_scan_same_stem_files_are_paired_when_dates_match(tmp_path):
    write_photo(tmp_path / "a.jpg", taken="2019-07-14T18:02:11")
    (tmp_path / "a.nef").write_bytes(create_image("TIFF", exif=create_exif({}, {0x9003: "2023:01:01 10:00:00"})))
    library = Library(tmp_path)
    assert library.scan().summary == "2 photos (2 read)."
    write_photo(tmp_path / "b.jpg")
    assert library.scan().summary == "3 photos (1 read)."
    write_photo(tmp_path / "a.jpg", taken="2023-01-01T10:00:00")
    assert library.scan().summary == "2 photos (1 read, 1 gone)."


def test_watcher_replaced_directory_still_reports_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "_IDENTITY_CHECK_MS", 50)
    monkeypatch.setattr(watcher, "_DEBOUNCE_MS", 20)
    (directory := tmp_path / "drive" / "photos").mkdir(parents=True)
    changes, job = queue.Queue(), Job()

    def run_watcher():
        with suppress(Cancelled):
            watcher.watch_library(Stores(directory), job.with_observer(changes.put))

    def write_and_wait(index):
        write_photo(directory / f"new{index}.jpg")
        with suppress(queue.Empty):
            return changes.get(timeout=0.3)

    thread = Thread(target=run_watcher)
    thread.start()
    try:
        assert any(map(write_and_wait, range(100)))  # The first files may arrive before the watch has begun.
        directory.parent.rename(tmp_path / "unplugged")
        for _ in range(5):  # Exceeds the number of events that may still be queued.
            assert any(map(write_and_wait, range(30)))
    finally:
        job.cancel()
        thread.join()


@pytest.mark.parametrize("error", [PermissionError("Permission denied"), OSError("OS file watch limit reached")])
def test_watcher_incomplete_watch_falls_back_to_polling(tmp_path, monkeypatch, error):
    def watch_partially(*_, ignore_permission_denied, **__):
        if not ignore_permission_denied:  # watchfiles suppresses every set-up error with this option.
            raise error
        yield from [set()] * 3
        pytest.fail("The watcher relies on events, although some directories have none.")

    monkeypatch.setattr("watchfiles.watch", watch_partially)
    monkeypatch.setattr(watcher, "_POLL_INTERVAL_SECONDS", -1)
    job = Job()
    with pytest.raises(Cancelled):
        watcher.watch_library(Stores(tmp_path), job.with_observer(lambda _: job.cancel()))


def test_watcher_network_drive_is_polled(tmp_path, monkeypatch):
    mounts = [SimpleNamespace(mountpoint=str(tmp_path), fstype="cifs")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    monkeypatch.setattr(watcher, "_IDENTITY_CHECK_MS", 50)
    monkeypatch.setattr(watcher, "_POLL_INTERVAL_SECONDS", 0)
    job = Job()
    with pytest.raises(Cancelled):
        watcher.watch_library(Stores(tmp_path), job.with_observer(lambda _: job.cancel()))


def test_progress_checkpoints_grow_geometrically_and_stop_before_end():
    events = []
    job = add_progress_checkpoints(Job(events.append), StageId.READ_METADATA, 100, lambda: events.append("checkpoint"))
    for done in range(0, 10_001, 50):
        job.report_progress("Reading", done, 10_000, StageId.READ_METADATA)
    preceding = [events[index - 1] for index, event in enumerate(events) if event == "checkpoint"]
    assert preceding == [Progress("Reading", done, 10_000, StageId.READ_METADATA) for done in (100, 400, 1600)]
