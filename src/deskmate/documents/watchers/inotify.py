"""Linux. The kernel queues an event before the write returns, so reading the queue dry is an exact catch-up."""

import contextlib
import os

from inotify_simple import INotify, flags

_MASK = flags.CREATE | flags.DELETE | flags.MODIFY | flags.ATTRIB | flags.MOVED_FROM | flags.MOVED_TO
_MASK |= flags.CLOSE_WRITE | flags.ONLYDIR | flags.DONT_FOLLOW
_MASK |= flags.MASK_ADD  # else watching a folder again clears its mask for a moment, and events are lost
_OVERFLOW = int(flags.Q_OVERFLOW)  # an enum is slow to test for each of thousands of events


class InotifyWatcher:
    """One watch for each folder."""

    name = "inotify"
    drops_events = False

    def __init__(self, root: str) -> None:
        self._root = root
        self._queue = INotify()
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}

    def watch(self, folder: str) -> bool:
        try:
            watch = self._queue.add_watch(folder, int(_MASK))
        except OSError:
            return False
        if self._watches.get(folder, watch) != watch:
            self.unwatch(folder)
        self._folders[watch], self._watches[folder] = folder, watch
        return True

    def unwatch(self, folder: str) -> None:
        watch = self._watches.pop(folder, -1)
        if self._folders.get(watch) == folder:  # else the folder was moved, and is watched under its new name
            del self._folders[watch]
            with contextlib.suppress(OSError):
                self._queue.rm_watch(watch)

    async def drain(self) -> set[str] | None:
        events = self._queue.read(timeout=0)
        if any(event.mask & _OVERFLOW for event in events):
            return None
        named = {(event.wd, event.name) for event in events if event.name}  # one write makes several
        touched = {os.path.join(folder, name) for watch, name in named if (folder := self._folders.get(watch))}
        return None if self._root_was_replaced() else touched

    def _root_was_replaced(self) -> bool:
        """As by a new clone in its place. No watched folder holds the root, so no event tells."""
        if (before := self._watches.get(self._root)) is None:
            return False
        if not self.watch(self._root):
            self.unwatch(self._root)
        return self._watches.get(self._root) != before

    def close(self) -> None:
        self._queue.close()
