"""Looking at files, and putting one in the place of another."""

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from deskmate.system import LINUX, MACOS, WINDOWS

# A path has been resolved and checked, so a link or a pipe that has taken its place must not be opened.
OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
WATCHER = "inotify" if LINUX else "windows" if WINDOWS else "watchfiles"

_PATIENCE_SECONDS = 2  # on Windows, for a virus scanner or an indexer to close a file
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)  # the last from a container's filter
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT


def link_status(path: str) -> os.stat_result:
    """As `os.lstat`, but a junction of Windows is a link too. Python calls it a folder, though it can lead anywhere."""
    status = os.lstat(path)
    if WINDOWS and _is_junction(status):
        times = {name: getattr(status, name) for name in ("st_mtime", "st_mtime_ns", "st_ctime_ns")}
        return os.stat_result((stat.S_IFLNK | 0o777, *status[1:]), times)
    return status


def is_link(path: str) -> bool:
    try:
        return stat.S_ISLNK(link_status(path).st_mode)
    except (OSError, ValueError):
        return False


def is_folder(entry: os.DirEntry[str]) -> bool:
    """And no link to one."""
    return entry.is_dir(follow_symlinks=False) and not (WINDOWS and _is_junction(entry.stat(follow_symlinks=False)))


def _is_junction(status: os.stat_result) -> bool:
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION


def change_time(path: str, status: os.stat_result) -> int:
    """When anything about the file last changed, in nanoseconds. On Windows, `st_ctime` is when it was made."""
    if sys.platform == "win32":
        from deskmate.system import windows

        try:
            return windows.change_time(path, follow_link=not stat.S_ISLNK(status.st_mode))
        except OSError:
            return status.st_mtime_ns
    return status.st_ctime_ns


def patiently(change: Callable[..., object], path: str, *more: str) -> None:
    """Rename or remove, which Windows refuses for as long as any program has one of the files open."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            change(path, *more)
            return
        except PermissionError as error:
            if not WINDOWS:
                raise
            if time.monotonic() > deadline:
                error.strerror = "another program has it open, or access to it is denied"
                raise
        time.sleep(0.005)


def exchange(path: str, other: str) -> bool:
    """Swap two files, so that `path` has one or the other at every moment. False if this disk cannot.

    A watcher hears last that `path` has arrived. A crash can leave a file at `spare_name(other)`.
    """
    if _rename(path, other, linux_flag=2, macos_flag=2):  # RENAME_EXCHANGE, RENAME_SWAP
        return True
    if sys.platform == "win32":  # where the spare name of a file that is held open could not be removed either
        from deskmate.system.windows import check_removable

        patiently(check_removable, path)
    spare = spare_name(other)
    try:
        os.link(path, spare)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EIO):
            raise
        return False
    try:
        patiently(os.replace, other, path)
        patiently(os.rename, spare, other)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(spare)
        raise
    return True


def spare_name(path: str) -> str:
    return path + "~"


def rename_to_new(source: str, path: str) -> None:
    """Raises `FileExistsError` rather than replace what another program has just put there.

    A crash can leave a file under both names, which `is_half_renamed` tells.
    """
    if WINDOWS:
        patiently(os.rename, source, path)
    elif not _rename(source, path, linux_flag=1, macos_flag=4):  # RENAME_NOREPLACE, RENAME_EXCL
        _rename_by_link(source, path)


def is_half_renamed(source: str, path: str) -> bool:
    try:
        is_one_file = os.path.samestat(os.lstat(source), os.lstat(path))
        return is_one_file and all(
            os.path.basename(each) in os.listdir(os.path.dirname(each)) for each in (source, path)
        )
    except OSError:
        return False


def _rename_by_link(source: str, path: str) -> None:
    try:
        os.link(source, path, follow_symlinks=False)
    except OSError:  # a folder can replace only an empty one, and a disk without links has no surer way
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path) from None
        os.rename(source, path)
    else:
        os.unlink(source)


def copy_metadata(path: str, status: os.stat_result, copy: str) -> None:
    """Give `copy` the owner, mode, access list and extended attributes of `path`. Raises `PermissionError`."""
    import ctypes
    import shutil

    set_owner(copy, (status.st_uid, status.st_gid))
    if MACOS:
        access_list_and_attributes = 1 | 4  # COPYFILE_ACL | COPYFILE_XATTR
        if _libc().copyfile(os.fsencode(path), os.fsencode(copy), None, access_list_and_attributes):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    elif sys.platform == "win32":
        from deskmate.system import windows

        windows.copy_access_list(path, copy)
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


def _rename(source: str, path: str, *, linux_flag: int, macos_flag: int) -> bool:
    """False if the platform or the disk has no such kind of rename."""
    import ctypes

    old, new = os.fsencode(source), os.fsencode(path)
    if LINUX and hasattr(_libc(), "renameat2"):
        here = -100  # AT_FDCWD
        rename, arguments = _libc().renameat2, [here, old, here, new, linux_flag]
    elif MACOS:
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
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)
