"""The change time of files on Windows, where `st_ctime` is the creation time.

NTFS records a change time as POSIX systems do, but Python does not expose it. Its unit is 100 ns since 1601.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

IS_CTIME_CREATION_TIME = sys.platform == "win32"

_FILE_LIST_DIRECTORY, _FILE_READ_ATTRIBUTES = 0x1, 0x80
_FILE_SHARE_ALL, _OPEN_EXISTING, _FILE_FLAG_BACKUP_SEMANTICS = 0x7, 3, 0x02000000
_INVALID_HANDLE_VALUE = -1
_FILE_BASIC_INFO_CLASS, _FILE_FULL_DIRECTORY_INFO_CLASS = 0, 14
_FILE_BASIC_INFO = struct.Struct("<24xq8x")  # ChangeTime.
_FILE_FULL_DIR_INFO = struct.Struct("<I28xq20xI4x")  # NextEntryOffset, ChangeTime, FileNameLength; the name follows.
_BUFFER_BYTES = 64 * 1024


def read_change_time(path: str | os.PathLike[str]) -> int:
    """Return the change time of the file at `path`, following symbolic links; 0 if it is unavailable."""
    with _open_handle(path, _FILE_READ_ATTRIBUTES) as handle:
        data = _query_handle(handle, _FILE_BASIC_INFO_CLASS, _FILE_BASIC_INFO.size)
    return _FILE_BASIC_INFO.unpack(data)[0] if data else 0


def iterate_change_times(directory: str) -> Iterator[tuple[str, int]]:
    """Yield (name, change time) for the entries of `directory`, without opening them. An error ends the iteration."""
    with _open_handle(directory, _FILE_LIST_DIRECTORY) as handle:
        while data := _query_handle(handle, _FILE_FULL_DIRECTORY_INFO_CLASS, _BUFFER_BYTES):
            offset, entry_bytes = 0, None
            while entry_bytes != 0:
                entry_bytes, change_time, name_bytes = _FILE_FULL_DIR_INFO.unpack_from(data, offset)
                name_offset = offset + _FILE_FULL_DIR_INFO.size
                yield data[name_offset : name_offset + name_bytes].decode("utf-16-le", "surrogatepass"), change_time
                offset += entry_bytes


@contextmanager
def _open_handle(path: str | os.PathLike[str], access_mask: int) -> Iterator[ctypes.c_void_p | None]:
    kernel32 = _load_kernel32()
    value = kernel32.CreateFileW(
        os.fspath(path), access_mask, _FILE_SHARE_ALL, None, _OPEN_EXISTING, _FILE_FLAG_BACKUP_SEMANTICS, None
    )
    handle = None if value == _INVALID_HANDLE_VALUE else ctypes.c_void_p(value)
    try:
        yield handle
    finally:
        if handle:
            kernel32.CloseHandle(handle)


def _query_handle(handle: ctypes.c_void_p | None, information_class: int, byte_count: int) -> bytes | None:
    buffer = ctypes.create_string_buffer(byte_count)
    if handle and _load_kernel32().GetFileInformationByHandleEx(handle, information_class, buffer, byte_count):
        return buffer.raw
    return None


@cache
def _load_kernel32() -> Any:
    kernel32 = vars(ctypes)["WinDLL"]("kernel32")  # Type checkers on other systems do not know the attribute.
    kernel32.CreateFileW.restype = ctypes.c_ssize_t
    return kernel32
