"""The files on disk below the root, kept current by the watcher."""

import asyncio
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from deskmate.documents.changes import Changes
from deskmate.documents.dependencies import Dependencies
from deskmate.documents.links import BehindLinks
from deskmate.documents.scope import Omission, ProjectScope, Scope, Standing
from deskmate.documents.snapshot import Snapshot
from deskmate.documents.stamps import Stamp
from deskmate.documents.watchers import open_watcher
from deskmate.settings.source import Config, Root
from deskmate.syntax.table import language_by_name, language_by_shebang
from deskmate.system.files import link_status
from deskmate.wire.roots import within

_FILES_A_TURN = 1000
_IN_PROJECT = (Standing.PROJECT, Standing.VENDORED)
_OWN_CODE = (Standing.PROJECT, Standing.IGNORED)


class Tree:
    """The project's files on disk, and the ignored ones beside them whose code may use it. None has passed the policy.

    `ProjectFiles` adds unsaved buffers and the policy. Whatever keeps a path for each file interns it, to share it.
    """

    def __init__(self, root: Root, config: Config, scope: Scope | None = None) -> None:
        self._root = root.path
        new_watcher = partial(open_watcher, config.current.server.watcher, root.path)
        self._scope = scope or ProjectScope(root.path)
        self._snapshot = Snapshot(new_watcher(), self._scope)
        self.dependencies = Dependencies(self._snapshot, new_watcher)
        self.project: set[str] = set()  # tracked, or untracked and not ignored
        self.ignored: set[str] = set()
        self.absent: set[str] = set()  # tracked, and left out by a sparse checkout
        self.asked_about: set[str] = set()  # files in omitted folders that a check has named
        self.links: dict[str, str] = {}  # a symbolic link, and where it leads
        self.behind_links = BehindLinks()
        self._files: set[str] = set()
        self._sparse: set[str] = set()
        self._languages: defaultdict[str, set[str]] = defaultdict(set)
        self._scripts: dict[str, str] = {}

    @property
    def watching(self) -> str:
        name, unwatched = self._snapshot.watcher.name, self._snapshot.unwatched
        return f"{name}, and {len(unwatched)} folders scanned at each call" if unwatched and name != "scan" else name

    @property
    def omitted(self) -> Mapping[str, Omission]:
        """The outermost folders that are left out."""
        return self._snapshot.omitted

    @property
    def unreadable(self) -> set[str]:
        """The files and folders that the system does not let us read."""
        return self._snapshot.unreadable

    def files(self) -> Iterator[str]:
        return iter(list(self._files))

    def files_in(self, languages: Iterable[str]) -> set[str]:
        return set().union(*(self._languages.get(language, ()) for language in languages))

    def count_in(self, languages: Iterable[str]) -> int:
        return sum(len(self._languages.get(language, ())) for language in languages)

    def languages(self) -> list[str]:
        return [language for language, files in self._languages.items() if files and language]

    def language_of(self, path: str) -> str:
        return self._scripts.get(path) or language_by_name(path)

    def holds(self, path: str) -> bool:
        """Whether a path is spelt as one below the root."""
        return within(path, self._root)

    def has_folder(self, path: str) -> bool:
        return path in self._snapshot.folders

    def is_resolved(self, path: str) -> bool:
        """Whether this is one of its files, with no link on the way to it."""
        return path in self._files and path not in self.links

    def omission(self, path: str) -> Omission | None:
        """Why the path, or a folder above it, is left out."""
        while path not in self._snapshot.folders and len(path) > len(self._root):
            if path in self.omitted:
                return self.omitted[path]
            path = path.rpartition(os.sep)[0]
        return None

    def is_foreign(self, path: str) -> bool:
        """Whether the path is in a worktree that lies inside this one."""
        return path not in self._files and self.omission(path) == Omission.WORKTREE

    def has_moved_on(self, path: str) -> bool:
        """Whether one of its files has changed since the last catch-up."""
        known = self._snapshot.stamp(path)
        try:
            return known is not None and known[:3] != Stamp.of(path, link_status(path))[:3]
        except OSError:
            return True

    async def catch_up(self) -> Changes:
        """What changed since the last call. Only the barrier calls this, one call at a time."""
        if self._snapshot.tops:
            await self._snapshot.catch_up()
        else:
            await self._snapshot.add(self._root)
        changes = self._snapshot.take_changes()
        await self._sort_files(changes)
        changes.behind_links = await self.behind_links.catch_up(self.links, changes.changed)
        if changes and self.links:
            paths = changes.paths
            changes.changed |= {link for link, real in self.links.items() if real in paths and link not in paths}
        return changes

    async def aclose(self) -> None:
        self._snapshot.watcher.close()
        self.dependencies.close()

    async def _sort_files(self, changes: Changes) -> None:
        paths = changes.paths | changes.regrouped
        if changes.ignore_rules:
            paths.update(os.path.join(p, name) for p, folder in self._snapshot.folders.items() for name in folder.files)
        for number, path in enumerate(paths, 1):
            if path not in changes.created:
                self._forget(path)
            if path in changes.created or self._snapshot.stamp(path):
                self._sort(sys.intern(path))
            if number % _FILES_A_TURN == 0:
                await asyncio.sleep(0)
        if changes.regrouped or changes.ignore_rules or changes.created_folders or changes.deleted_folders:
            self._sparse = self._scope.sparse()
        if changes and (self._sparse or self.absent):
            self.absent = self._sparse - self.project

    def _sort(self, path: str) -> None:
        standing = self._scope.standing(path)
        if standing in _IN_PROJECT:
            self.project.add(path)
        elif standing == Standing.IGNORED:
            self.ignored.add(path)
        if path in self._snapshot.links:
            self.links[path] = os.path.realpath(path)
        if standing in _OWN_CODE:
            language = language_by_name(path)
            if not language and path not in self.links and (language := _script_language(path)):
                self._scripts[path] = language
            self._files.add(path)
            self._languages[language].add(path)

    def _forget(self, path: str) -> None:
        if path in self._files:
            self._files.remove(path)
            self._languages[self.language_of(path)].discard(path)
            self._scripts.pop(path, None)
        self.project.discard(path)
        self.ignored.discard(path)
        self.links.pop(path, None)


def _script_language(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return language_by_shebang(file.read(100).decode("latin-1"))
    except OSError:
        return ""
