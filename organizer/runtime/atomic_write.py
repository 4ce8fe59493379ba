"""Atomic file writes, optionally with the permissions of another file."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

TEMPORARY_PREFIX = ".photo-organizer-partial-"

_ACL_ATTRIBUTE = "system.posix_acl_access"
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4  # From <copyfile.h> on macOS.


@contextmanager
def reserve_temporary_path(directory: Path) -> Iterator[Path]:
    """Yield an unused temporary path in `directory`, and delete the file on exit unless it has been renamed."""
    temporary_path = directory / f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}"
    try:
        yield temporary_path
    finally:
        with suppress(OSError):
            temporary_path.unlink()


@contextmanager
def create_file(path: Path, source: Path | None = None, *, is_derived: bool = False) -> Iterator[BinaryIO]:
    """Create `path`, which must not exist, with the mode, owner, ACL and extended attributes of `source`.

    Only the owner can open the file until it is complete. With `source=None` the umask applies. `is_derived` is for a
    file that describes `source` instead of copying it: it is writable by its owner, is not executable, and takes no
    extended attribute except the ACL.
    """
    with open(path, "xb", opener=partial(os.open, mode=0o600 if source else 0o666)) as file:
        yield file
        if source:
            file.flush()
            copy_permissions(source, path, is_derived=is_derived)


def write_durably(
    path: Path, content: bytes | Iterable[bytes], source: Path | None = None, *, is_derived: bool = False
) -> None:
    """Write `content` to a new file and fsync it. `source` and `is_derived` are as for `create_file`."""
    with create_file(path, source, is_derived=is_derived) as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Create or replace `path`, keeping its permissions. A crash leaves either the old file or the new one."""
    with reserve_temporary_path(path.parent) as temporary_path:
        write_durably(temporary_path, content, path if path.is_file() else None)
        temporary_path.replace(path)


def find_backup_path(path: Path) -> Path:
    """Return the first unused path of the form "NAME (earlier N).EXT" beside `path`."""
    number = 1
    while (backup := path.with_stem(f"{path.stem} (earlier {number})")).exists():
        number += 1
    return backup


def has_same_permissions(source: Path, target: Path) -> bool:
    """Return whether `target` has the mode and, on Linux, all extended attributes of `source`."""
    if source.stat().st_mode & 0o777 != target.stat().st_mode & 0o777:
        return False
    if sys.platform != "linux":
        return True
    names = set(os.listxattr(source))
    has_same_values = (os.getxattr(source, name) == os.getxattr(target, name) for name in names)
    return names.issubset(os.listxattr(target)) and all(has_same_values)


def copy_permissions(source: Path, target: Path, *, is_derived: bool = False) -> None:
    """Give `target` the permissions of `source`, as `create_file` describes.

    If the file system or the user's privileges prevent copying the group or the ACL, the mode is narrowed instead.
    """
    status = source.stat()
    mode = status.st_mode & 0o666 | stat.S_IWUSR if is_derived else status.st_mode & 0o777
    if sys.platform != "win32":
        for user_id, group_id in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(target, user_id, group_id)
    has_same_group = target.stat().st_gid == status.st_gid
    if not _copy_attributes(source, target, has_same_group=has_same_group, is_derived=is_derived):
        mode &= stat.S_IRWXU
    elif not has_same_group:  # Members of either group get only what both groups had.
        common_bits = mode >> 3 & mode & stat.S_IRWXO
        mode = mode & stat.S_IRWXU | common_bits << 3 | common_bits
    with suppress(OSError):  # FAT and some network file systems have no modes.
        target.chmod(mode)


def _copy_attributes(source: Path, target: Path, *, has_same_group: bool, is_derived: bool) -> bool:
    """Copy the extended attributes, and return False if `source` has an ACL that `target` did not get."""
    has_lost_acl = False
    if sys.platform == "darwin":
        import ctypes

        flags = _COPYFILE_ACL if is_derived else _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(target), None, flags)
    elif sys.platform == "linux":
        with suppress(OSError):  # An ACL inherited from the directory could grant more than `source` does.
            os.removexattr(target, _ACL_ATTRIBUTE)
        with suppress(OSError):
            names = os.listxattr(source)
            has_lost_acl = _ACL_ATTRIBUTE in names
            for name in () if is_derived else set(names) - {_ACL_ATTRIBUTE}:
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))
            if has_lost_acl and has_same_group:  # Last, because the ACL can revoke write access.
                os.setxattr(target, _ACL_ATTRIBUTE, os.getxattr(source, _ACL_ATTRIBUTE))
                has_lost_acl = False
    return not has_lost_acl
