import os
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from io import BytesIO

import numpy as np
import psutil
import pytest
from PIL import Image

from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import THUMBNAIL_SIDE, ImageSource
from organizer.imaging.thumbnail_service import ThumbnailService
from organizer.runtime.priority_executor import PriorityExecutor, ProcessTask
from tests.image_builders import QUADRANT_COLORS, make_quadrant_image, sample_quadrants


@pytest.fixture
def thumbnails():
    with closing(ThumbnailService()) as service:
        yield service


@pytest.fixture
def photo_path(tmp_path):
    make_quadrant_image((1200, 800)).save(tmp_path / "a.bmp")
    return tmp_path / "a.bmp"


def open_thumbnail(future):
    return Image.open(BytesIO(future.result()))


def test_thumbnail_and_preview_match_photo(thumbnails, photo_path):
    thumbnail = open_thumbnail(thumbnails.request_thumbnail(ImageSource(photo_path)))
    assert thumbnail.width == THUMBNAIL_SIDE
    np.testing.assert_allclose(sample_quadrants(thumbnail), QUADRANT_COLORS, atol=5)
    pixels = thumbnails.request_preview(ImageSource(photo_path), 600).result()
    assert (pixels.width, pixels.height, pixels.full_size) == (600, 400, (1200, 800))
    np.testing.assert_array_equal(sample_quadrants(Image.frombytes("RGB", (600, 400), pixels.rgb)), QUADRANT_COLORS)


def test_thumbnail_is_cached_until_content_changes_with_same_size_and_mtime(thumbnails, photo_path, monkeypatch):
    first, stat_result = thumbnails.request_thumbnail(ImageSource(photo_path)).result(), photo_path.stat()
    with closing(ThumbnailService()) as second_service:
        monkeypatch.setattr(second_service._executor, "submit_task", lambda task, _: task.future.cancel())
        assert second_service.request_thumbnail(ImageSource(photo_path)).result() == first
    Image.new("RGB", (1200, 800)).save(photo_path)
    os.truncate(photo_path, stat_result.st_size)
    os.utime(photo_path, ns=(stat_result.st_atime_ns, stat_result.st_mtime_ns))
    assert not open_thumbnail(thumbnails.request_thumbnail(ImageSource(photo_path))).getbbox()


def test_thumbnail_corrupt_cache_entry_is_regenerated(thumbnails, photo_path, home):
    first = thumbnails.request_thumbnail(ImageSource(photo_path)).result()
    [entry] = [path for path in home.rglob("*") if path.is_file()]
    entry.write_bytes(entry.read_bytes()[:200])
    assert thumbnails.request_thumbnail(ImageSource(photo_path)).result() == first


def test_thumbnail_unwritable_cache_still_succeeds(thumbnails, photo_path, home):
    (home / "cache").write_text("a file in the way")
    assert open_thumbnail(thumbnails.request_thumbnail(ImageSource(photo_path))).width == THUMBNAIL_SIDE


def test_thumbnail_missing_file_fails_only_its_request(thumbnails, photo_path):
    missing, present = (
        thumbnails.request_thumbnail(ImageSource(photo_path.with_name("missing.jpg"))),
        thumbnails.request_thumbnail(ImageSource(photo_path)),
    )
    assert isinstance(missing.exception(), OrganizerError)
    assert open_thumbnail(present).width == THUMBNAIL_SIDE


def test_close_completes_all_futures_and_stops_workers(photo_path):
    def get_worker_pids():
        return {child.pid for child in psutil.Process().children() if "LokyProcess" in "".join(child.cmdline())}

    initial_pids, service = get_worker_pids(), ThumbnailService()
    futures = [service.request_preview(ImageSource(photo_path), None) for _ in range(100)]
    futures[0].result()
    assert get_worker_pids() - initial_pids
    service.close()
    assert all(future.done() for future in futures)
    assert service.request_thumbnail(ImageSource(photo_path)).cancelled()
    assert not get_worker_pids() - initial_pids


def test_executor_crash_fails_only_its_task():
    crashing, following = Future(), Future()
    with closing(PriorityExecutor(1)) as executor:
        executor.submit_task(ProcessTask(crashing, partial(os._exit, 1)), 0)
        executor.submit_task(ProcessTask(following, partial(abs, -2)), 0)
        assert "crashed" in str(crashing.exception())
        assert following.result() == 2


def test_executor_orders_by_priority_and_skips_cancelled_tasks():
    finished, futures = [], [Future() for _ in range(5)]
    with closing(PriorityExecutor(1)) as executor:
        for index, priority in enumerate([0, 1, 1, 0, 1]):  # The first task blocks while its worker starts.
            futures[index].add_done_callback(lambda future: future.cancelled() or finished.append(future.result()))
            executor.submit_task(ProcessTask(futures[index], partial(abs, index)), priority)
        futures[2].cancel()
        futures[4].result()
    assert finished == [0, 3, 1, 4]
