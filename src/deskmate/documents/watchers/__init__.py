"""Ways to learn which paths were touched. Each can say exactly when it has caught up, without sleeping."""

import logging
from typing import Protocol

import psutil

from deskmate.system.files import WATCHER
from deskmate.system.paths import share_of
from deskmate.wire.roots import within

log = logging.getLogger(__name__)

# Writes from another machine, or from a container's host, raise no event on these.
_REMOTE = ("nfs", "cifs", "smb", "9p", "vboxsf", "virtiofs", "fuse.sshfs", "fuse.grpcfuse", "afpfs", "drvfs")


class Watcher(Protocol):
    """Reports the paths that were touched in the folders that it is given."""

    name: str
    drops_events: bool  # without a sign, when too many come at once

    def watch(self, folder: str) -> bool:
        """Report this folder's entries from now on. False if that is not possible, so it must be scanned."""

    def unwatch(self, folder: str) -> None: ...

    async def drain(self) -> set[str] | None:
        """Every path touched since the last drain, up to this moment. None if some were lost."""

    def close(self) -> None: ...


class NoWatcher:
    """Watches nothing, so that every folder is scanned."""

    name = "scan"
    drops_events = False

    def watch(self, folder: str) -> bool:
        return False

    def unwatch(self, folder: str) -> None:
        pass

    async def drain(self) -> set[str] | None:
        return set()

    def close(self) -> None:
        pass


def open_watcher(kind: str, root: str) -> Watcher:
    if kind == "auto":
        kind = "scan" if _is_remote(root) else WATCHER
    try:
        if kind == "inotify":
            from deskmate.documents.watchers.inotify import InotifyWatcher

            return InotifyWatcher(root)
        if kind == "windows":
            from deskmate.documents.watchers.windows import WindowsWatcher

            return WindowsWatcher(root)
        if kind == "watchfiles":
            from deskmate.documents.watchers.portable import PortableWatcher

            return PortableWatcher(root)
    except (OSError, ImportError, UnicodeError) as error:
        log.warning("cannot watch with %s, so every call scans: %s", kind, error)
    return NoWatcher()


def _is_remote(root: str) -> bool:
    if share_of(root):
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if within(root, mount.mountpoint)]
    return bool(mounts) and max(reversed(mounts), key=lambda m: len(m.mountpoint)).fstype.startswith(_REMOTE)
