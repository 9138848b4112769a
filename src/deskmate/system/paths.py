"""How paths are spelt. A file has one path, which is absolute and native. A name, from some folder, has `/` in it."""

import os
import stat
import sys

from deskmate.system import LINUX, WINDOWS

URI_SAFE = "/:" if WINDOWS else "/"  # what is not encoded in a file URI
_DEVICES = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"} | {p + n for p in ("COM", "LPT") for n in "123456789¹²³"}
_FORBIDDEN = {*'<>"|?*', *map(chr, range(32))}


def slashed(path: str) -> str:
    return path.replace("\\", "/") if WINDOWS else path


def native(name: str) -> str:
    return name.replace("/", "\\") if WINDOWS else name


def joined(folder: str, given: str) -> str:
    """A path as someone wrote it, made absolute and normal without a look at the disk."""
    if not WINDOWS:
        return os.path.normpath(os.path.join(folder, given))
    given = native(given)
    if given[:8].upper() == "\\\\?\\UNC\\":
        given = "\\" + given[7:]
    elif given.startswith("\\\\?\\") and given[5:7] == ":\\":
        given = given[4:]
    elif given[1:2] == ":" and given[2:3] != "\\":  # `a:1` is a line of the file `a`, and not a file on drive A
        given = ".\\" + given
    path = os.path.normpath(folder.rstrip("\\") + given[1:] if given[:2] == ".\\" else os.path.join(folder, given))
    return path[0].upper() + path[1:]


def from_uri(host: str, path: str) -> str | None:
    """The path that the decoded parts of a file URI name, if this system can reach it as a file."""
    if not WINDOWS:
        return None if host else path
    if host:
        return joined("", host + path if host.endswith(":") else f"//{host}{path}")
    return joined("", path[1:] if path[2:3] == ":" else path)


def to_uri(path: str) -> str:
    """What follows `file:` in a path's URI, not yet encoded."""
    if not WINDOWS:
        return "//" + path
    return slashed(path if path.startswith("\\\\") else "///" + path.lstrip("\\"))


def share_of(path: str) -> str:
    """The `\\\\host\\share` of a path, if any. Just to look there would have Windows log in to that host."""
    return os.path.splitdrive(path)[0].lower() if WINDOWS and path.startswith("\\\\") else ""


def misspelling(path: str) -> str | None:
    """Why the system would take this path for something other than the file that it spells."""
    if not WINDOWS:
        return None
    drive, rest = os.path.splitdrive(path)
    if drive.startswith(("\\\\.", "\\\\?")):
        return "Windows takes it for a device"
    for name in rest.split("\\"):
        if ":" in name:
            return "Windows takes a `:` in a name for a hidden stream of another file"
        if name.endswith((".", " ")):
            return "Windows drops a dot or space at the end of a name"
        if not _FORBIDDEN.isdisjoint(name):
            return 'Windows allows none of <>"|?* in a name, and no control character'
        if name.partition(".")[0].rstrip(" ").upper() in _DEVICES:
            return f"Windows takes the name {name} for a device"
    return None


def resolved(path: str) -> str:
    """With links resolved, and spelt as on the disk. Nothing is remembered, since a link can appear."""
    if _is_kernels_name(path) or misspelling(path):  # a device is not to be opened
        return path
    folder, name = os.path.split(path)
    if name not in ("", os.curdir, os.pardir) and _is_kernels_name(folder) and not os.path.lexists(path):
        return os.path.join(folder, name)  # as for a target's `path:line`
    real = os.path.realpath(path)  # which on Windows also restores letter case and long names
    return real if LINUX or WINDOWS else _as_listed(real)


def is_miscased(path: str) -> bool:
    """Whether this path finds a file only because the disk ignores letter case."""
    real = resolved(path)
    return real != path and real.casefold() == path.casefold()


def folded(path: str) -> str:
    """The same for all spellings of a path on a disk that ignores letter case and the way that accents are composed."""
    import unicodedata

    return unicodedata.normalize("NFD", path).casefold()


def _as_listed(path: str) -> str:
    folder, name = os.path.split(path)
    if not name or _is_kernels_name(path):
        return path
    folder = _as_listed(folder)
    try:
        names = os.listdir(folder) if os.path.lexists(path) else [name]
    except OSError:
        names = [name]
    if name not in names:
        name = next((listed for listed in names if folded(listed) == folded(name)), name)
    return os.path.join(folder, name)


def _is_kernels_name(path: str) -> bool:
    """The kernel's own name for a file has no link in it, and is quicker to get than a look at each folder."""
    try:
        if sys.platform == "linux":
            descriptor = os.open(path, os.O_PATH)  # which finds the file without opening it
        elif sys.platform == "darwin" and stat.S_IFMT(os.lstat(path).st_mode) in (stat.S_IFREG, stat.S_IFDIR):
            descriptor = os.open(path, os.O_EVTONLY | os.O_NONBLOCK)
        else:
            return False
        try:
            if sys.platform == "darwin":
                import fcntl

                return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0]) == path
            return os.readlink(f"/proc/self/fd/{descriptor}") == path
        finally:
            os.close(descriptor)
    except OSError:
        return False
