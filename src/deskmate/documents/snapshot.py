"""The status of the files below some folders, kept current by a watcher."""

import asyncio
import contextlib
import os
import stat
import sys
import time
from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field

from deskmate.documents.changes import Changes
from deskmate.documents.scope import DEFINING_NAMES, Omission, Scope
from deskmate.documents.stamps import Stamp
from deskmate.documents.watchers import Watcher
from deskmate.system.files import is_folder, link_status

_TURN_SECONDS = 0.01
_SWEEP, _QUIET_SWEEP = 2000, 200  # entries, at each catch-up


@dataclass(slots=True)
class Folder:
    """The names in one folder."""

    files: dict[str, bytes] = field(default_factory=dict)  # each one's stamp, packed
    folders: set[str] = field(default_factory=set)

    def stamp(self, name: str) -> Stamp | None:
        return Stamp.unpacked(packed) if (packed := self.files.get(name)) else None


class Snapshot:
    """Walks once. After that it looks only at what the watcher names, and at folders that cannot be watched."""

    def __init__(self, watcher: Watcher, scope: Scope) -> None:
        self.watcher, self._scope = watcher, scope
        self.tops: set[str] = set()
        self.folders: dict[str, Folder] = {}
        self.omitted: dict[str, Omission] = {}
        self.unwatched: set[str] = set()
        self.unreadable: set[str] = set()  # files and folders
        self.links: set[str] = set()
        self._changes = Changes()
        self._unswept: deque[str] = deque()
        self._suspect = 0  # how many of the next folders to be swept may have missed an event
        self._turn_ends = 0.0

    def stamp(self, path: str) -> Stamp | None:
        parent, _, name = path.rpartition(os.sep)
        folder = self.folders.get(parent or os.sep)
        return folder.stamp(name) if folder else None

    async def add(self, top: str) -> None:
        self.tops.add(top)
        await self.scan(top, deep=True)

    def remove(self, top: str) -> None:
        self._drop_folder(top)
        self.tops.discard(top)

    def take_changes(self) -> Changes:
        changes, self._changes = self._changes, Changes()
        return changes

    async def catch_up(self) -> None:
        self._turn_ends = time.monotonic() + _TURN_SECONDS
        touched = await self.watcher.drain()
        redefined, regrouped = await self._scope.refresh()
        if touched is None:
            touched, redefined = set(), set(self.tops)
        redefined |= {os.path.dirname(path) for path in touched if self._scope.redefined_by(path)}
        for folder in sorted(redefined):
            if folder in self.folders or folder in self.omitted:
                self._changes.ignore_rules = True
                await self.scan(folder, deep=True)
        for path in sorted(touched):
            await self._look_at(path)
        self._changes.regrouped |= regrouped
        await self._look_at_hard_links(touched)
        for folder in sorted(self.unwatched | _respelled(touched) | self._to_sweep(bool(touched))):
            if folder in self.folders:
                await self.scan(folder, deep=False)

    def _to_sweep(self, any_events: bool) -> set[str]:
        """Where events are dropped in silence, the folders are compared with the disk in turn, for ever.

        A round goes faster after any event. Even with none it goes on, since on macOS one queue serves all folders.
        """
        if not self.watcher.drops_events:
            return set()
        if any_events:
            self._suspect = len(self.folders)
        chosen: set[str] = set()
        room = _SWEEP if self._suspect > 0 else _QUIET_SWEEP
        while room > 0 and len(chosen) < len(self.folders):
            self._unswept = self._unswept or deque(self.folders)
            if (path := self._unswept.popleft()) in self.folders and path not in chosen:
                chosen.add(path)
                room -= 1 + len(self.folders[path].files)
        self._suspect -= len(chosen)
        return chosen

    async def _look_at_hard_links(self, touched: Collection[str]) -> None:
        """A write shows only under the name that it was made through."""
        inodes = set()
        for path in self._changes.changed:
            with contextlib.suppress(OSError):
                if (status := os.lstat(path)).st_nlink > 1:
                    inodes.add(status.st_ino)
        folders = self.folders.items() if inodes else ()
        files = ((path, *file) for path, folder in folders for file in folder.files.items())
        twins = [os.path.join(path, name) for path, name, packed in files if Stamp.unpacked(packed).inode in inodes]
        for path in twins:
            if path not in touched:
                await self._look_at(path)

    async def _look_at(self, path: str) -> None:
        await self._yield_turn()
        parent, name = os.path.split(path)
        if parent not in self.folders:
            return
        status = _status(path)
        if status and stat.S_ISDIR(status.st_mode):
            self._drop_file(parent, name)
            await self.scan(path, deep=True)
        else:
            self._drop_folder(path)
            if status and self._scope.keeps(name):
                self._note_file(parent, name, status, written=True)
            else:
                self._drop_file(parent, name)

    async def scan(self, top: str, *, deep: bool) -> None:
        """Bring a folder up to date, with its new subfolders; with all of them if `deep`."""
        pending = deque([top])
        if not deep:
            known, definition = set(self.folders[top].folders), self._definition(top)
            names = await self._take_in(top, self._list(top))
            if definition == self._definition(top, names):
                pending = deque(os.path.join(top, name) for name in names - known)
            else:
                self._changes.ignore_rules = True
        while pending:
            path = pending.popleft()
            pending += (os.path.join(path, name) for name in await self._enter(path))

    def _definition(self, path: str, subfolders: Collection[str] | None = None) -> object:
        """The state of the entries by which the scope judges a folder."""
        folder = self.folders[path]
        files = [stamp[:3] for name in DEFINING_NAMES if (stamp := folder.stamp(name))]
        return files, [name in (folder.folders if subfolders is None else subfolders) for name in DEFINING_NAMES]

    async def _enter(self, path: str) -> set[str]:
        """Read a folder if the scope admits it, and return the names of its subfolders."""
        top = path in self.tops
        omission = None if top else self._scope.omits(path)
        entries = {} if omission else self._list(path)
        if omission := omission or await self._scope.enter(path, entries, top=top):
            self._omit(path, omission)
            return set()
        return await self._take_in(path, entries)

    async def _take_in(self, path: str, entries: dict[str, os.DirEntry[str]]) -> set[str]:
        await self._yield_turn()
        folder = self._admit(path)
        subfolders = {name for name, entry in entries.items() if is_folder(entry)}
        files = set(filter(self._scope.keeps, entries.keys() - subfolders))
        for name in folder.folders - subfolders:
            self._drop_folder(os.path.join(path, name))
        for name in folder.files.keys() - files:
            self._drop_file(path, name)
        for name in files:
            if status := _status(entries[name].path):
                self._note_file(path, name, status, written=False)
            else:
                self._drop_file(path, name)
            if time.monotonic() > self._turn_ends:
                await self._yield_turn()
        return subfolders

    def _list(self, path: str) -> dict[str, os.DirEntry[str]]:
        """Watch first and list second, so that nothing falls between."""
        if self.watcher.watch(path):
            self.unwatched.discard(path)
        else:
            self.unwatched.add(path)
        self.unreadable.discard(path)
        try:
            with os.scandir(path) as entries:
                return {entry.name: entry for entry in entries}
        except PermissionError:
            self.unreadable.add(path)
        except OSError:
            pass
        return {}

    def _admit(self, path: str) -> Folder:
        if path not in self.folders:
            self.folders[path] = Folder()
            self._changes.created_folders.add(path)
            self._changes.deleted_folders.discard(path)
            self._changes.omissions |= bool(self.omitted.pop(path, None))
            if path not in self.tops:
                self.folders[os.path.dirname(path)].folders.add(os.path.basename(path))
        return self.folders[path]

    def _omit(self, path: str, omission: Omission) -> None:
        if self.omitted.get(path) != omission:
            self._drop_folder(path)
            self.folders[os.path.dirname(path)].folders.add(os.path.basename(path))
            self.omitted[path] = omission
            self._changes.omissions |= omission != Omission.TOOLING
        self._release(path)

    def _note_file(self, parent: str, name: str, status: os.stat_result, *, written: bool) -> None:
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
            self._drop_file(parent, name)
            return
        path = sys.intern(parent.rstrip(os.sep) + os.sep + name)  # several times quicker than a join
        folder, stamp, changes = self.folders[parent], Stamp.of(path, status), self._changes
        old, folder.files[name] = folder.stamp(name), stamp.packed()
        if old and not written and old.vouches_for(stamp):
            return
        looks_the_same = old and old.looks_like(stamp)
        if not looks_the_same:
            changes.presumed.discard(path)
        if not old:
            (changes.changed if path in changes.deleted else changes.created).add(path)
            changes.deleted.discard(path)
        elif path not in changes.created and path not in changes.changed:
            changes.changed.add(path)
            if old.modified == stamp.modified:
                changes.disguised.add(path)
            if looks_the_same:
                changes.presumed.add(path)
        self.links.discard(path)
        self.unreadable.discard(path)
        if stat.S_ISLNK(status.st_mode):
            self.links.add(path)
        elif ~status.st_mode & (stat.S_IRUSR | stat.S_IROTH) and not os.access(path, os.R_OK):
            self.unreadable.add(path)

    def _drop_file(self, parent: str, name: str) -> None:
        if self.folders[parent].files.pop(name, None):
            path = os.path.join(parent, name)
            for paths in (self.links, self.unreadable, self._changes.created, self._changes.changed):
                paths.discard(path)
            self._changes.deleted.add(path)

    def _drop_folder(self, top: str) -> None:
        if holder := self.folders.get(os.path.dirname(top)):
            holder.folders.discard(os.path.basename(top))
        pending = [top]
        while pending:
            path = pending.pop()
            self._changes.omissions |= self.omitted.pop(path, Omission.TOOLING) != Omission.TOOLING
            if path in self.folders:
                for name in list(self.folders[path].files):
                    self._drop_file(path, name)
                pending += (os.path.join(path, name) for name in self.folders.pop(path).folders)
                self._changes.deleted_folders.add(path)
                self._changes.created_folders.discard(path)
                self._scope.leave(path)
                self._release(path)

    def _release(self, folder: str) -> None:
        self.watcher.unwatch(folder)
        self.unwatched.discard(folder)
        self.unreadable.discard(folder)

    async def _yield_turn(self) -> None:
        if time.monotonic() > self._turn_ends:
            await asyncio.sleep(0)
            self._turn_ends = time.monotonic() + _TURN_SECONDS


def _respelled(touched: Collection[str]) -> set[str]:
    """The folders where a name may have changed only in case. Some disks find both, so only a listing tells."""
    spellings = Counter(map(str.casefold, touched))
    return {os.path.dirname(path) for path in touched if spellings[path.casefold()] > 1}


def _status(path: str) -> os.stat_result | None:
    try:
        return link_status(path)
    except OSError:
        return None
