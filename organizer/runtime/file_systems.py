"""Detection of network file systems."""

from pathlib import Path

_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afp", "afs", "webdav", "9p", "ceph", "lustre", "gpfs", "fuse.")


def is_on_network(path: Path) -> bool:
    """Test whether `path`, which need not exist, is on a file system that other computers may change."""
    import psutil

    path = path.resolve()
    if path.drive.startswith("\\\\"):  # Windows resolves a mapped network drive to a UNC path.
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    # Of two mounts on one directory the later is visible: an automounted share follows its autofs entry.
    mounts.sort(key=lambda mount: len(mount.mountpoint))
    return bool(mounts) and mounts[-1].fstype.startswith(_NETWORK_FILE_SYSTEMS)
