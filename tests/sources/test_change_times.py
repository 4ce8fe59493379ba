import os
import struct

import pytest

from organizer.export.directory.source_matching import stat_source_files
from organizer.imaging.thumbnail_cache import ImageSource, read_version
from organizer.runtime import change_times
from tests.sources.file_builders import scan_files, write_files


class FakeKernel32:
    """The documented structure layouts of kernel32, filled with the times in `times_by_name`."""

    def __init__(self):
        self.times_by_name, self.opened_names, self.open_handles = {}, [], {}

    def CreateFileW(self, path, *_):
        if not os.path.exists(path):
            return -1
        self.opened_names.append(os.path.basename(path))
        self.open_handles[len(self.opened_names)] = os.listdir(path) if os.path.isdir(path) else os.path.realpath(path)
        return len(self.opened_names)

    def CloseHandle(self, handle):
        del self.open_handles[handle.value]

    def GetFileInformationByHandleEx(self, handle, information_class, buffer, _):
        target = self.open_handles[handle.value]
        if information_class == 0:
            buffer.raw = struct.pack("<4qI", 1, 2, 3, self.times_by_name.get(os.path.basename(target), 9), 0)
            return True
        assert information_class == 14
        names, target[:] = target[:2], target[2:]
        data = b""
        for name in names:
            encoded_name, next_offset = name.encode("utf-16-le"), 0 if name == names[-1] else 256
            times = 1, 2, 3, self.times_by_name.get(name, 9)
            header = struct.pack("<2I6q3I", next_offset, 0, *times, 4, 5, 6, len(encoded_name), 0)
            data += (header + encoded_name).ljust(256, b"x")
        buffer.raw = data
        return bool(names)


@pytest.fixture
def kernel32(monkeypatch):
    kernel32 = FakeKernel32()
    monkeypatch.setattr(change_times, "IS_CTIME_CREATION_TIME", True)
    monkeypatch.setattr(change_times, "_load_kernel32", lambda: kernel32)
    yield kernel32
    assert not kernel32.open_handles


def test_windows_scan_detects_change_time_without_opening_files(tmp_path, kernel32):
    names = ["a.jpg", "b.jpg", "Köln 😀.jpg"]
    write_files(tmp_path, dict.fromkeys(names, ...))
    for name in names:
        before = scan_files(tmp_path)
        kernel32.times_by_name[name] = 134 * 10**15
        after = scan_files(tmp_path)
        assert after.digest != before.digest
        assert [path for path in names if after.signatures[path] != before.signatures[path]] == [name]
    assert set(kernel32.opened_names) == {tmp_path.name}


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_windows_scan_detects_change_time_of_link_target(tmp_path, kernel32):
    write_files(tmp_path, {"target.jpg": ..., "photos/a.jpg": ...})
    (tmp_path / "photos/link.jpg").symlink_to(tmp_path / "target.jpg")
    digest = scan_files(tmp_path / "photos").digest
    kernel32.times_by_name["target.jpg"] = 10
    assert scan_files(tmp_path / "photos").digest != digest


def test_windows_change_time_invalidates_thumbnail_and_exported_copy(tmp_path, kernel32):
    photo, path = scan_files(tmp_path, {"a.jpg": ...}).photos["a.jpg"], tmp_path / "a.jpg"
    keys = []
    for change_time in (10, 10, 11):
        kernel32.times_by_name["a.jpg"] = change_time
        keys += read_version(ImageSource(path)), *stat_source_files(tmp_path, photo)
    assert keys[:2] == keys[2:4]
    assert len(set(keys)) == 4


@pytest.mark.usefixtures("kernel32")
def test_change_time_of_missing_path_is_unavailable(tmp_path):
    assert change_times.read_change_time(tmp_path / "missing") == 0
    assert list(change_times.iterate_change_times(str(tmp_path / "missing"))) == []
