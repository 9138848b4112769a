"""The calls of Windows that Python's library lacks. Only imported there."""

import ctypes
import importlib
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes
from typing import Any

# Untyped, so that this module can be checked on any system.
_ctypes: Any = ctypes
_msvcrt: Any = importlib.import_module("msvcrt")

_READ, _WRITE, _DELETE, _READ_ATTRIBUTES = 0x80000000, 0x40000000, 0x10000, 0x80
_SHARE_ALL, _SHARE_ALL_BUT_WRITING = 7, 5
_FOLDERS_TOO, _LINK_ITSELF, _OVERLAPPED = 0x02000000, 0x00200000, 0x40000000
_EPOCH = 116_444_736_000_000_000  # 1970, in tenths of a microsecond since 1601
_ANY_CHANGE = 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x40 | 0x100  # names, attributes, size, times of writing and birth, rights
_CHANGES_BYTES = 1 << 20
_MODIFIED = 3
Handle = wintypes.HANDLE

_kernel = _ctypes.WinDLL("kernel32", use_last_error=True)
for _name in ("CreateFileW", "CreateEventW", "CreateJobObjectW", "OpenProcess"):
    getattr(_kernel, _name).restype = Handle


def _checked(result: Any) -> Any:
    if not result or result == Handle(-1).value:
        raise _ctypes.WinError(_ctypes.get_last_error())
    return result


@contextmanager
def _closing(handle: Handle) -> Iterator[Handle]:
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _open(path: str, access: int, sharing: int, flags: int) -> Handle:
    existing = 3
    try:
        return Handle(_checked(_kernel.CreateFileW(path, wintypes.DWORD(access), sharing, None, existing, flags, None)))
    except OSError as error:
        error.filename = path
        raise


def change_time(path: str, *, follow_link: bool) -> int:
    """In nanoseconds. Unlike the time of the last write, programs do not put it back."""
    times = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO
    with _closing(
        _open(path, _READ_ATTRIBUTES, _SHARE_ALL, _FOLDERS_TOO | (0 if follow_link else _LINK_ITSELF))
    ) as file:
        _checked(_kernel.GetFileInformationByHandleEx(file, 0, times, ctypes.sizeof(times)))
    return (int(times[3] or times[2]) - _EPOCH) * 100  # FAT keeps no time of change


def open_without_writers(path: str, *, writing: bool) -> int:
    """A descriptor. While it is open no other program can write to the file, and if one can now, this fails."""
    handle = _open(path, _READ | _WRITE if writing else _READ, _SHARE_ALL_BUT_WRITING, _LINK_ITSELF)
    return int(_msvcrt.open_osfhandle(handle.value, 0))


def check_removable(path: str) -> None:
    _kernel.CloseHandle(_open(path, _DELETE, _SHARE_ALL, _LINK_ITSELF))


def copy_access_list(path: str, copy: str) -> None:
    security, access_list = _ctypes.WinDLL("advapi32", use_last_error=True), 4  # DACL_SECURITY_INFORMATION
    descriptor, size = ctypes.create_string_buffer(1 << 17), wintypes.DWORD()
    if security.GetFileSecurityW(path, access_list, descriptor, len(descriptor), ctypes.byref(size)):
        _checked(security.SetFileSecurityW(copy, access_list, descriptor))


def short_path(path: str) -> str:
    """In names of eight and three characters, as far as the disk has those."""
    short = ctypes.create_unicode_buffer(1 << 15)
    return short.value if _kernel.GetShortPathNameW(path, short, len(short)) else path


def has_input() -> bool:
    """Whether a read of standard input would return at once. One that is not a pipe always seems so."""
    waiting, pipe = wintypes.DWORD(), Handle(_msvcrt.get_osfhandle(0))
    return not _kernel.PeekNamedPipe(pipe, None, 0, None, ctypes.byref(waiting), None) or waiting.value > 0


def lower_priority() -> None:
    this_process, below_normal = Handle(-1), 0x4000
    _kernel.SetPriorityClass(this_process, below_normal)


class Job:
    """A process and all that it starts from now on. They end when this is closed, or when we end, however that is."""

    def __init__(self, pid: int, *, memory_limit: int = 0) -> None:
        kill_on_close, may_break_away, limit_memory = 0x2000, 0x800, 0x100
        flags = kill_on_close | may_break_away | (limit_memory if memory_limit else 0)
        limits = struct.pack("qqINNINII0q6QNNNN", 0, 0, flags, *[0] * 12, memory_limit, 0, 0, 0)
        self._handle = Handle(_checked(_kernel.CreateJobObjectW(None, None)))
        _checked(_kernel.SetInformationJobObject(self._handle, 9, limits, len(limits)))  # its extended limits
        set_quota_and_terminate = 0x101
        with _closing(Handle(_kernel.OpenProcess(set_quota_and_terminate, False, pid))) as process:
            _kernel.AssignProcessToJobObject(self._handle, process)  # which fails for one that has ended already

    def close(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)
        _kernel.CloseHandle(self._handle)


class FolderChanges:
    """The changes anywhere below a folder. The kernel keeps them between reads, and says if it had to drop some.

    Windows cancels a read when the thread that began it ends, so use this from one that lasts.
    """

    def __init__(self, folder: str) -> None:
        list_folder = 1
        self._folder = _open(folder, list_folder, _SHARE_ALL, _FOLDERS_TOO | _OVERLAPPED)
        self._done = Handle(_checked(_kernel.CreateEventW(None, True, False, None)))
        self._request = ctypes.create_string_buffer(struct.pack("PPIIP", 0, 0, 0, 0, self._done.value))  # OVERLAPPED
        self._buffer = ctypes.create_string_buffer(_CHANGES_BYTES)
        self._is_pending = False
        try:
            self._begin()
        except OSError:
            self.close()
            raise

    def take(self) -> list[tuple[str, bool]] | None:
        """The names so far, each with whether it was only modified. None if some were lost."""
        changes: list[tuple[str, bool]] = []
        size = wintypes.DWORD()
        while not _kernel.WaitForSingleObject(self._done, 0):
            self._is_pending = False
            is_whole = _kernel.GetOverlappedResult(self._folder, self._request, ctypes.byref(size), False)
            records = ctypes.string_at(self._buffer, size.value if is_whole else 0)
            self._begin()
            if not records:
                return None
            changes += _changes_in(records)
        return changes

    def close(self) -> None:
        if self._is_pending:  # the kernel must be done with the buffer before that is freed
            _kernel.CancelIoEx(self._folder, self._request)
            _kernel.WaitForSingleObject(self._done, 5000)
        _kernel.CloseHandle(self._folder)
        _kernel.CloseHandle(self._done)

    def _begin(self) -> None:
        arguments = self._buffer, len(self._buffer), True, _ANY_CHANGE, None, self._request, None
        _checked(_kernel.ReadDirectoryChangesW(self._folder, *arguments))
        self._is_pending = True


def _changes_in(records: bytes) -> Iterator[tuple[str, bool]]:
    start, step = 0, -1
    while step:
        step, action, length = struct.unpack_from("III", records, start)  # FILE_NOTIFY_INFORMATION
        yield records[start + 12 : start + 12 + length].decode("utf-16-le", "surrogatepass"), action == _MODIFIED
        start += step
