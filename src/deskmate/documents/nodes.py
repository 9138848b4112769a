"""Looking at what is at a path, and the hidden copy that stands beside it during a commit."""

import errno
import hashlib
import os
import stat

from deskmate.documents.plan import FileNode
from deskmate.system.files import OPEN_FLAGS, link_status, patiently


class Changed(Exception):
    """A path no longer holds what the plan found there."""

    def __init__(self, path: str) -> None:
        self.path = path


def node_at(path: str) -> FileNode | None:
    try:
        status = link_status(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    mode, owner = stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid)
    if stat.S_ISDIR(status.st_mode):
        return FileNode("folder", b"", mode, owner)
    if stat.S_ISLNK(status.st_mode):
        return FileNode("link", os.fsencode(os.readlink(path)), None, owner)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is a pipe, socket or device", path)
    with open(os.open(path, os.O_RDONLY | OPEN_FLAGS), "rb", buffering=0) as file:
        return FileNode("file", file.read(), mode, owner)


def same_content(one: FileNode | None, other: FileNode | None) -> bool:
    return (one and (one.kind, one.data)) == (other and (other.kind, other.data))


def is_redirected(path: str) -> bool:
    """Whether a link has taken the place of a folder above a resolved path."""
    folder = os.path.dirname(path)
    return os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder)


def beside(path: str) -> str:
    """The name of a path's copy. It follows from the path, so that recovery can find one that was left behind."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".deskmate-{hashlib.blake2s(os.fsencode(name), digest_size=8).hexdigest()}~")


def write_new(path: str, data: bytes, mode: int, *, durably: bool) -> None:
    discard(path)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | OPEN_FLAGS, mode), "wb") as file:
        file.write(data)
        file.flush()
        if durably:
            os.fsync(file.fileno())


def discard(path: str) -> None:
    try:
        is_folder = stat.S_ISDIR(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return
    if is_folder:
        patiently(os.rmdir, path)
    else:
        patiently(os.unlink, path)
