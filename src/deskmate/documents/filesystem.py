"""The file operations that differ by platform. Nothing else in the commit path asks which platform it is on."""

import contextlib
import ctypes
import errno
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache

# A path has been resolved and checked, so a link or a pipe that has taken its place must not be opened.
OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

_PATIENCE_SECONDS = 0.1  # for another program to close a file
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)  # the last from a container's filter
_NETWORK_DISKS = ("nfs", "cifs", "smb")  # which refuse a lease whether or not the file is in use


def exchange(path: str, other: str) -> bool:
    """Swap two files in one step. False if this disk cannot. A watcher hears last that `path` has arrived."""
    return _rename(path, other, linux_flag=2, macos_flag=2)  # RENAME_EXCHANGE, RENAME_SWAP


def rename_to_new(source: str, path: str) -> None:
    """Raises `FileExistsError` rather than replace what another program has just put there."""
    if not _rename(source, path, linux_flag=1, macos_flag=4):  # RENAME_NOREPLACE, RENAME_EXCL
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
        os.rename(source, path)


def copy_metadata(path: str, status: os.stat_result, copy: str) -> None:
    """Give `copy` the owner, mode, access list and extended attributes of `path`. Raises `PermissionError`."""
    set_owner(copy, (status.st_uid, status.st_gid))
    if sys.platform == "darwin":
        access_list_and_attributes = 1 | 4  # COPYFILE_ACL | COPYFILE_XATTR
        if _libc().copyfile(os.fsencode(path), os.fsencode(copy), None, access_list_and_attributes):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    elif sys.platform == "win32":
        security, access_list = ctypes.windll.advapi32, 4  # DACL_SECURITY_INFORMATION
        descriptor, size = ctypes.create_string_buffer(1 << 17), ctypes.c_ulong()
        found = security.GetFileSecurityW(path, access_list, descriptor, len(descriptor), ctypes.byref(size))
        if found and not security.SetFileSecurityW(copy, access_list, descriptor):
            raise ctypes.WinError()
    shutil.copystat(path, copy)
    os.utime(copy)


def set_owner(path: str, owner: tuple[int, int]) -> None:
    if sys.platform != "win32":
        os.chown(path, *owner, follow_symlinks=False)


def sync_folder(path: str) -> None:
    """Make the names in a folder survive a loss of power."""
    if sys.platform != "win32":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def has_writer(path: str) -> bool:
    """Whether some program keeps the file open for writing, and so would go on writing to it once it is replaced.

    Only Linux can tell. Windows refuses to replace such a file.
    """
    descriptor = os.open(path, os.O_RDONLY | OPEN_FLAGS)
    try:
        return not _soon(lambda: _lease(descriptor, path, exclusive=False))
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def opened_alone(path: str) -> Iterator[int]:
    """A descriptor for reading and writing. On Linux, others who open the file wait until it closes."""
    descriptor = os.open(path, os.O_RDWR | OPEN_FLAGS)
    try:
        _soon(lambda: _lease(descriptor, path, exclusive=True))  # a program that only reads can prevent it
        yield descriptor
    finally:
        os.close(descriptor)


def _lease(descriptor: int, path: str, *, exclusive: bool) -> bool:
    """False if another program's use of the file stands in the way. The lease ends with the descriptor."""
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal to a holder would end us
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK if exclusive else fcntl.F_RDLCK)
        except BlockingIOError:
            return _is_on_network_disk(os.path.dirname(path))
        except OSError:  # the file is another user's, or the disk has no leases
            pass
    return True


@cache
def _is_on_network_disk(folder: str) -> bool:
    import psutil

    above = [
        disk for disk in psutil.disk_partitions(all=True) if f"{folder}/".startswith(os.path.join(disk.mountpoint, ""))
    ]
    return bool(above) and max(reversed(above), key=lambda disk: len(disk.mountpoint)).fstype.startswith(_NETWORK_DISKS)


def _soon(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return condition()
        time.sleep(0.001)
    return True


def _rename(source: str, path: str, *, linux_flag: int, macos_flag: int) -> bool:
    """False if the platform or the disk has no such kind of rename."""
    old, new = os.fsencode(source), os.fsencode(path)
    if sys.platform == "linux" and hasattr(_libc(), "renameat2"):
        here = -100  # AT_FDCWD
        rename, arguments = _libc().renameat2, [here, old, here, new, linux_flag]
    elif sys.platform == "darwin":
        rename, arguments = _libc().renamex_np, [old, new, macos_flag]
    else:
        return False
    sys.audit("os.rename", source, path, -1, -1)
    if not rename(*arguments):
        return True
    if (code := ctypes.get_errno()) in _UNSUPPORTED:
        return False
    raise OSError(code, os.strerror(code), source, None, path)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
