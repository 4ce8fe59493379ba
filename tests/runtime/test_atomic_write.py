import os
import stat
import struct
import sys

import pytest

from organizer.runtime.atomic_write import create_file, write_atomically, write_durably

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux modes and extended attributes")
ACCESS_ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def build_acl(user_id):
    """Encode the ACL user::rw-, user:`user_id`:r--, group::---, mask::r--, other::---."""
    entries = ((0x01, 6, -1), (0x02, 4, user_id), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1))
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "source"
    path.write_bytes(b"old")
    os.setxattr(path, "user.comment", b"checked")
    return path


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444, 0o755])
def test_create_file_with_source_is_private_until_complete(source, tmp_path, mode):
    source.chmod(mode)
    target = tmp_path / "target"
    with create_file(target, source):
        assert get_mode(target) == 0o600
    assert get_mode(target) == mode
    assert os.getxattr(target, "user.comment") == b"checked"


def test_write_durably_derived_file_is_writable_and_has_no_user_attributes(source, tmp_path):
    source.chmod(0o550)
    write_durably(tmp_path / "target", b"new", source, is_derived=True)
    assert get_mode(tmp_path / "target") == 0o640
    assert "user.comment" not in os.listxattr(tmp_path / "target")


def test_write_atomically_existing_file_keeps_permissions(source):
    os.setxattr(source, ACCESS_ACL, build_acl(1234))
    write_atomically(source, b"new")
    assert (source.read_bytes(), get_mode(source)) == (b"new", 0o640)
    assert os.getxattr(source, ACCESS_ACL) == build_acl(1234)


def test_create_file_directory_with_default_acl_grants_no_extra_access(source, tmp_path):
    source.chmod(0o640)
    os.setxattr(tmp_path, DEFAULT_ACL, build_acl(1234))
    write_durably(tmp_path / "target", b"new", source)
    assert ACCESS_ACL not in os.listxattr(tmp_path / "target")


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can assign any owner")
@pytest.mark.parametrize("can_chown", [True, False])
def test_create_file_other_group_is_copied_or_loses_access(source, tmp_path, monkeypatch, can_chown):
    os.chown(source, 1234, 5678)
    source.chmod(0o640)
    if not can_chown:
        monkeypatch.setattr(os, "chown", lambda *arguments: None)
    write_durably(target := tmp_path / "target", b"new", source)
    expected = (1234, 5678, 0o640) if can_chown else (0, os.getegid(), 0o600)
    assert (target.stat().st_uid, target.stat().st_gid, get_mode(target)) == expected
