"""Windows. The kernel queues a change before the call returns and tells of an overflow, so a catch-up is exact."""

import os
import re
from functools import cache

from deskmate.system.files import is_link
from deskmate.system.windows import FolderChanges
from deskmate.wire.roots import within

_SHORT_NAME = re.compile(r"[^.a-z]{1,6}~[0-9A-Z]{1,6}(\.[^.a-z]{1,3})?")


class WindowsWatcher:
    """One stream of changes for the root, and one for each folder outside it."""

    name = "windows"
    drops_events = False

    def __init__(self, root: str) -> None:
        self._streams: dict[str, tuple[FolderChanges, int]] = {}
        self._folders: set[str] = set()
        self._root = root
        self._open(root)

    def watch(self, folder: str) -> bool:
        try:
            if not any(within(folder, top) for top in self._streams):
                self._open(folder)
        except OSError:
            return False
        self._folders.add(folder)
        return True

    def unwatch(self, folder: str) -> None:
        self._folders.discard(folder)
        if folder != self._root:
            self._close(folder)

    async def drain(self) -> set[str] | None:
        streams = {top: self._take(top) for top in list(self._streams)}
        if None in streams.values():
            return None
        # A change comes under the spelling that its maker used, which may be a short name or in another case.
        real_folder = cache(os.path.realpath)
        touched: set[str] = set()
        for top, changes in streams.items():
            for name, is_modified in set(changes or ()):
                folder, last = os.path.split(os.path.join(top, name))
                if folder not in self._folders and (folder := real_folder(folder)) not in self._folders:
                    continue
                path = os.path.join(folder, last)
                if is_modified and os.path.isdir(path):  # which only says that one of its entries has changed
                    continue
                is_short = _SHORT_NAME.fullmatch(last)
                if is_short and not os.path.lexists(path):  # nothing tells any more whose name it was
                    return None
                real = path if is_link(path) else os.path.realpath(path)
                touched |= {real} if is_short else {real, path}
        return touched

    def close(self) -> None:
        for top in list(self._streams):
            self._close(top)

    def _take(self, top: str) -> list[tuple[str, bool]] | None:
        """A stream that is broken, or whose folder was replaced, is closed. The scan that follows opens another."""
        stream, inode = self._streams[top]
        try:
            if os.stat(top).st_ino == inode:
                return stream.take()
        except OSError:
            pass
        self._close(top)
        return None

    def _open(self, top: str) -> None:
        inode = os.stat(top).st_ino
        self._streams[top] = FolderChanges(top), inode

    def _close(self, top: str) -> None:
        if top in self._streams:
            self._streams.pop(top)[0].close()
