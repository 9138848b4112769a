"""What language servers read beside the project: ignored folders, installed packages and linked sibling projects."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from deskmate.documents.changes import Changes
from deskmate.documents.scope import Omission, Scope, holds_environment
from deskmate.documents.snapshot import Snapshot
from deskmate.documents.stamps import Stamp, is_unchanged, stamp_of, statuses_in
from deskmate.documents.watchers import Watcher
from deskmate.syntax.table import extension_of, language_by_name, language_for
from deskmate.wire.roots import within

_LIMIT = 100_000  # entries below one folder, outer ones first
_FOLDER_COST = 10  # it also takes a watch
_CLOCK_TICK_NS = 10_000_000
_CACHE_MARK = "CACHEDIR.TAG"
_READ_TOO = frozenset(("json", "toml", "mod", "typed", "inc", "def"))
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


class _DependencySources(Scope):
    """Only the files that a language server may read, and only up to the limit."""

    def __init__(self) -> None:
        self._costs: dict[str, tuple[str, int]] = {}  # each folder's top, and its share of that one's limit
        self._spent: Counter[str] = Counter()

    async def enter(self, folder: str, names: Collection[str], *, top: bool) -> Omission | None:
        self.leave(folder)
        owner = folder if top else self._costs[os.path.dirname(folder)][0]
        if omission := await super().enter(folder, names, top=top):
            return omission
        cost = _FOLDER_COST + len(names)
        if not top and (_CACHE_MARK in names or self._spent[owner] + cost > _LIMIT):
            return Omission.TOOLING
        self._costs[folder] = owner, cost
        self._spent[owner] += cost
        return None

    def leave(self, folder: str) -> None:
        owner, cost = self._costs.pop(folder, (folder, 0))
        self._spent[owner] -= cost

    def keeps(self, name: str) -> bool:
        return extension_of(name) in _READ_TOO or language_for(language_by_name(name)).is_code


class Dependencies:
    """Watched only once a language server has started, since nothing else reads them."""

    def __init__(self, project: Snapshot, open_watcher: Callable[[], Watcher]) -> None:
        self._project, self._open_watcher = project, open_watcher
        self._snapshot: Snapshot | None = None
        self._turn = asyncio.Lock()
        self._active = False
        self._ignored: set[str] = set()
        self._asked: dict[str, int] = {}  # the folders not yet walked, and since when a server may have read them
        self._stamps: dict[str, Stamp | None] = {}  # of the tops, for which no event tells that one was replaced
        self._installs: dict[str, tuple[Stamp | None, dict[str, int]]] = {}

    async def activate(self) -> None:
        """Before a language server starts."""
        async with self._turn:
            if not self._active:
                await self._follow_ignored()
                if self._snapshot:
                    self._snapshot.take_changes()
                self._active = True

    def follow(self, folder: str, since: int) -> None:
        """A folder that a server has read since that time. The walk is left to the next catch-up."""
        if folder in self._project.folders or any(within(top, folder) for top in self._project.tops):
            return
        holds_packages = os.path.basename(folder) in _PACKAGE_FOLDERS
        if holds_packages and folder not in self._installs:
            self._installs[folder] = stamp_of(folder), _entries(folder)
        if not holds_packages or self._project.watcher.name != "scan":  # they are too many to scan at each call
            self._asked.setdefault(folder, since)

    def ignored_files(self) -> Iterator[str]:
        """The source files in the ignored folders that the project leaves out."""
        folders = self._snapshot.folders if self._snapshot else {}
        pending = list(self._ignored)
        while pending:
            if folder := folders.get(path := pending.pop()):
                yield from (os.path.join(path, name) for name in folder.files)
                pending += (os.path.join(path, name) for name in folder.folders)

    async def catch_up(self, *, omissions_changed: bool) -> Changes:
        async with self._turn:
            if not self._active:
                return Changes()
            if self._snapshot:
                await self._snapshot.catch_up()
                await self._look_at_tops(self._snapshot)
            if omissions_changed:
                await self._follow_ignored()
            changes = self._snapshot.take_changes() if self._snapshot else Changes()
            while self._asked:
                changes = changes.plus(await self._first_walk(*self._asked.popitem()))
            changes.libraries |= self._packages_changed()
            return changes

    def close(self) -> None:
        if self._snapshot:
            self._snapshot.watcher.close()

    async def _follow_ignored(self) -> None:
        wanted = {folder for folder, why in self._project.omitted.items() if why == Omission.IGNORED}
        self._remove(self._ignored - wanted)
        for folder in wanted - self._ignored:
            await self._add(folder)
        self._ignored = wanted

    async def _first_walk(self, folder: str, since: int) -> Changes:
        """What was written there after a server began to read it."""

        def is_new(stamp: Stamp | None) -> bool:
            return not stamp or stamp.changed == -1 or stamp.changed > since - _CLOCK_TICK_NS

        await self._add(folder)
        if not (snapshot := self._snapshot):
            return Changes()
        found = snapshot.take_changes()
        written = {path for path in found.created if is_new(snapshot.stamp(path))}
        rearranged = any(is_new(stamp_of(path)) for path in found.created_folders - self._installs.keys())
        return Changes(changed=written, disguised=written, libraries=rearranged)

    async def _add(self, folder: str) -> None:
        if holds_environment(folder) or os.path.exists(os.path.join(folder, _CACHE_MARK)):
            return
        snapshot = self._snapshot = self._snapshot or Snapshot(self._open_watcher(), _DependencySources())
        if folder not in snapshot.folders:
            self._remove([top for top in snapshot.tops if within(top, folder)])
            self._stamps[folder] = stamp_of(folder)
            await snapshot.add(folder)

    def _remove(self, tops: Iterable[str]) -> None:
        for top in tops:
            if self._snapshot and top in self._stamps:
                del self._stamps[top]
                self._snapshot.remove(top)

    async def _look_at_tops(self, snapshot: Snapshot) -> None:
        for top, before in self._stamps.items():
            if not is_unchanged(top, before):
                now = self._stamps[top] = stamp_of(top)
                await snapshot.scan(top, deep=not (before and now and before.inode == now.inode))

    def _packages_changed(self) -> bool:
        """An install shows in the top level of a folder of packages."""
        changed = False
        for folder, (stamp, before) in self._installs.items():
            if not is_unchanged(folder, stamp):
                self._installs[folder] = stamp_of(folder), (now := _entries(folder))
                changed |= now != before
        return changed


def _entries(folder: str) -> dict[str, int]:
    return {name: status.st_mtime_ns for name, status in statuses_in(folder).items() if name != "__pycache__"}
