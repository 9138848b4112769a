"""A dry run of an edit that creates, moves or deletes files.

A server can be shown other text for a file, but it looks at the disk to learn which files there are. So the sources
are copied out of the workspace, and a second server checks the copy before and after the edit is made there.
"""

import asyncio
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace

from deskmate.analysis.problems import Checkup
from deskmate.base.errors import TooLarge
from deskmate.documents.overlays import Overlays
from deskmate.documents.plan import FileChange
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.lsp.launch import Launcher
from deskmate.lsp.scratch import FileEvent, ScratchServer, scratch_server
from deskmate.lsp.spec import Spec
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.syntax.table import extension_of
from deskmate.wire.home import state_folder
from deskmate.wire.roots import within

_FILE_LIMIT = 20_000
_SCRIPT = ".deskmate-script.py"  # the server would pass over a file with no extension


class Rehearsal:
    """Checks an edit in a copy of the project."""

    def __init__(
        self, root: Root, tree: Tree, store: Store, overlays: Overlays, policy: PathPolicy, launcher: Launcher
    ) -> None:
        self._root, self._tree, self._store, self._overlays = root.path, tree, store, overlays
        self._policy, self._launcher = policy, launcher
        self._folder = os.path.join(state_folder(root.path), "rehearsal")
        self._removal: asyncio.Future[None] | None = None
        self._copy = os.path.join(self._folder, os.path.basename(root.path))

    async def run(self, spec: Spec, files: Sequence[FileChange], only: Sequence[str] | None) -> tuple[Checkup, Checkup]:
        """The problems before and after, under their real paths: the project's, or `only` those of some files."""
        await self._remove_copy()
        try:
            await self._copy_sources(spec)
            async with scratch_server(self._launcher, spec, self._copy) as server:
                before = await self._check(server, only)
                server.tell(self._edit(files))
                return before, await self._check(server, only)
        finally:
            await self._remove_copy()

    async def _remove_copy(self) -> None:
        """A removal goes on if its caller is cancelled, so the next one waits for it."""
        if self._removal:
            await asyncio.shield(self._removal)
        self._removal = asyncio.ensure_future(asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True))
        await asyncio.shield(self._removal)

    async def _copy_sources(self, spec: Spec) -> None:
        sources = self._tree.files_in(spec.languages)
        sources |= {path for path in self._overlays.unsaved_paths() if self._tree.language_of(path) in spec.languages}
        if len(sources) > _FILE_LIMIT:
            raise TooLarge(f"a dry run that adds or removes files is checked only up to {_FILE_LIMIT} source files")
        os.makedirs(os.path.join(self._copy, ".git"))  # so that no settings from further up apply
        self._write(os.path.join(self._root, "pyproject.toml"), "")
        names = surface_reader(spec.languages[0]).settings_files
        settings = (path for path in self._tree.files() if os.path.basename(path) in names)
        for number, path in enumerate({*sources, *settings}):
            if document := self._store.find(path):
                self._write(path, document.text)
            elif path in sources and not self._policy.can_read(path):
                self._write(path, spec.sync.stand_in)
            if number % 20 == 0:
                await asyncio.sleep(0)

    async def _check(self, server: ScratchServer, only: Sequence[str] | None) -> Checkup:
        checkup = Checkup(checked=1)
        copies = None if only is None else list(filter(os.path.isfile, map(self._in_copy, only)))
        for problem in await server.problems(copies):
            copy = problem.path.removesuffix(_SCRIPT)
            if within(copy, self._copy) and self._policy.can_read(path := self._root + copy[len(self._copy) :]):
                checkup.problems.append(replace(problem, path=path))
        checkup.problems.sort(key=lambda problem: (problem.path, problem.line))
        return checkup

    def _edit(self, files: Sequence[FileChange]) -> dict[str, FileEvent]:
        events: dict[str, FileEvent] = {}
        for path in (file.old_path for file in files if file.old_path and file.old_path != file.new_path):
            if (copy := self._in_copy(path)) and os.path.exists(copy):
                os.unlink(copy)
                events[copy] = "deleted"
                while not os.listdir(copy := os.path.dirname(copy)):  # an empty folder would still be a package
                    os.rmdir(copy)
                    events[copy] = "deleted"
        for file in files:
            if file.new_path and file.after is not None and (copy := self._in_copy(file.new_path)):
                folder = os.path.dirname(copy)
                while not os.path.isdir(folder):
                    events[folder], folder = "created", os.path.dirname(folder)
                events[copy] = "changed" if file.old_path == file.new_path else "created"
                self._write(file.new_path, file.after, (1, 1))  # a server may go by the time alone
        return events

    def _in_copy(self, path: str) -> str:
        """Empty for a file outside the root."""
        script = not extension_of(path) and self._tree.language_of(path)
        copy = self._copy + path[len(self._root) :] + (_SCRIPT if script else "")
        return copy if within(path, self._root) else ""

    def _write(self, path: str, text: str, times: tuple[int, int] | None = None) -> None:
        if copy := self._in_copy(path):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            with open(copy, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
            os.utime(copy, times)
