"""Other programs that have a file open for writing, and so would go on writing to it once it is replaced."""

import contextlib
import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import psutil

from deskmate.system import LINUX
from deskmate.system.files import OPEN_FLAGS

_PATIENCE_SECONDS = 0.1  # for another program to close a file
_LSOF_SECONDS = 10
_NETWORK_DISKS = ("nfs", "cifs", "smb")  # which refuse a lease whether or not the file is in use


class OpenWriters:
    """Good for one round of questions. Linux and Windows tell of each file; elsewhere every process is asked once."""

    def __init__(self) -> None:
        self._holders: dict[str, set[int]] | None = None
        self._turn = threading.Lock()

    def has(self, path: str, former_path: str = "") -> bool:
        """Whether the file has one that does not close it soon."""
        if sys.platform == "win32":
            return not _soon(lambda: _opens_without_writers(path))
        if LINUX:
            descriptor = os.open(path, os.O_RDONLY | OPEN_FLAGS)
            try:
                return not _soon(lambda: _lease(descriptor, path, exclusive=False))
            finally:
                os.close(descriptor)
        with self._turn:
            if self._holders is None:
                self._holders = _holders_by_path()
        holders = self._holders.get(path, set()) | self._holders.get(former_path, set())
        return bool(holders) and not _soon(lambda: not _is_written_by(holders, path))


@contextlib.contextmanager
def opened_alone(path: str) -> Iterator[int]:
    """A descriptor for reading and writing. On Linux others who open the file wait, and on Windows writers fail."""
    if sys.platform == "win32":
        from deskmate.system.windows import open_without_writers

        _soon(lambda: _opens_without_writers(path))
        descriptor = open_without_writers(path, writing=True)
    else:
        descriptor = os.open(path, os.O_RDWR | OPEN_FLAGS)
    try:
        _soon(lambda: _lease(descriptor, path, exclusive=True))  # a program that only reads can prevent it
        yield descriptor
    finally:
        os.close(descriptor)


def _opens_without_writers(path: str) -> bool:
    if sys.platform == "win32":
        from deskmate.system.windows import open_without_writers

        try:
            os.close(open_without_writers(path, writing=False))
        except PermissionError:
            return False
    return True


def _holders_by_path() -> dict[str, set[int]]:
    """The processes that have each file open in any way, among those that we may look into."""
    holders = defaultdict(set)
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            for file in process.open_files():
                holders[file.path].add(process.pid)
    return holders


def _is_written_by(holders: set[int], path: str) -> bool:
    """Only `lsof` tells on macOS how a file was opened. It is slow, so it is asked about few processes."""
    if not (lsof := shutil.which("lsof", path="/usr/sbin:/usr/bin")):
        return False
    argv = [lsof, "-w", "-F", "a", "-a", "-p", ",".join(map(str, holders)), "--", path]
    try:
        fields = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LSOF_SECONDS).stdout
    except subprocess.TimeoutExpired:
        raise OSError(errno.EBUSY, "another program has it open", path) from None
    return not {b"aw", b"au"}.isdisjoint(fields.split())


def _lease(descriptor: int, path: str, *, exclusive: bool) -> bool:
    """False if another program's use of the file stands in the way. The lease ends with the descriptor."""
    if sys.platform == "linux" and LINUX:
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
