"""All vaults. A question is answered after the index has caught up with the disk and the editors."""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from deskmate.base.activity import remark, waiting
from deskmate.base.errors import Denied, DeskmateError, NotFound
from deskmate.base.tasks import Background
from deskmate.documents.overlays import Overlays
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.sources.notes.index import Index
from deskmate.sources.notes.search import NoteSearch
from deskmate.sources.notes.vault import Vault, identity_of
from deskmate.text.wording import count, some
from deskmate.wire.home import state_folder
from deskmate.wire.roots import within

T = TypeVar("T")
_PATIENCE_SECONDS = 55


class Library:
    """The configured vaults, and their index."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy, overlays: Overlays) -> None:
        self._root, self._config, self._policy, self._overlays = root, config, policy, overlays
        self._index = Index(os.path.join(state_folder(root.path), "notes.db"))
        self._vaults: dict[str, Vault] = {}
        self._turn = asyncio.Lock()
        self._work = Background()
        self._settings_changed = True
        config.changed.connect(self._notice_settings)

    async def ask(self, vault: str, question: Callable[[NoteSearch], T]) -> T:
        """`question` runs on a thread. Indexing goes on if the caller gives up."""
        unsaved = {path: self._overlays.modified(path)[-1].text for path in self._overlays.unsaved_paths()}
        task = self._work.spawn(self._answer(vault, question, unsaved))
        with waiting("the notes to be indexed"):
            await asyncio.wait([task], timeout=_PATIENCE_SECONDS)
        if not task.done():
            left = sum(len(vault.pending) for vault in self._vaults.values())
            raise DeskmateError(f"still indexing, with {count(left, 'note')} to go; ask again shortly")
        if isinstance(result := task.result(), DeskmateError):
            raise result
        return result

    async def aclose(self) -> None:
        await self._work.aclose()
        for vault in self._vaults.values():
            await vault.aclose()

    async def _answer(
        self, name: str, question: Callable[[NoteSearch], T], unsaved: dict[str, str]
    ) -> T | DeskmateError:
        async with self._turn:
            try:
                try:
                    return await self._caught_up(name, question, unsaved)
                except sqlite3.DatabaseError:  # damaged, or removed under us
                    self._index.clear()
                    self._notice_settings()
                    return await self._caught_up(name, question, unsaved)
            except DeskmateError as error:
                return error

    async def _caught_up(self, name: str, question: Callable[[NoteSearch], T], unsaved: dict[str, str]) -> T:
        vaults = await self._open(name)
        for vault in vaults:
            await vault.catch_up(self._index, {p: text for p, text in unsaved.items() if within(p, vault.folder)})
            while vault.pending:
                await asyncio.to_thread(vault.index_some, self._index)
        folders = {vault.name: vault.folder for vault in vaults}
        finder = NoteSearch(
            self._index, folders, self._root.path, among_others=len(self._config.current.notes.vaults) > 1
        )
        if problems := [f"{finder.label(note)} ({why})" for note, why in self._index.problems(list(folders))]:
            remark(f"{count(len(problems), 'note')} could not be indexed: {some(problems, 3)}")
        return await asyncio.to_thread(question, finder)

    async def _open(self, wanted: str) -> list[Vault]:
        """The vault of that name, or all that can be read."""
        configured = self._config.current.notes.vaults
        if self._settings_changed:
            self._settings_changed = False
            await asyncio.to_thread(self._forget_all_but, set(configured))
            for name, vault in list(self._vaults.items()):
                vault.doubt()
                if name not in configured:
                    await self._vaults.pop(name).aclose()
        if not configured:
            raise NotFound('no notes are set up; the user can add {"name": "folder"} to notes.vaults')
        if wanted and wanted not in configured:
            raise NotFound(f"no vault is named {wanted}; there are: {', '.join(configured)}")
        vaults, errors = [], []
        for name in [wanted] if wanted else configured:
            try:
                vaults.append(await self._vault(name, configured[name]))
            except DeskmateError as error:
                errors.append(error)
        if not vaults:
            raise errors[0]
        for problem in errors:
            remark(f"left out: {problem}")
        return vaults

    async def _vault(self, name: str, given: str) -> Vault:
        folder = self._policy.absolute(os.path.expanduser(given))
        if reason := self._policy.denial(folder) or self._policy.denial(os.path.realpath(folder)):
            raise Denied(f"the vault {name} is denied: {reason}")
        identity = identity_of(folder)
        if name in self._vaults and self._vaults[name].identity != identity:
            await self._vaults.pop(name).aclose()
        if not identity:
            raise NotFound(f"the vault {name} is missing: {folder} is not a folder (notes.vaults)")
        if name not in self._vaults:
            self._vaults[name] = Vault(name, folder, self._config, self._policy)
        return self._vaults[name]

    def _forget_all_but(self, names: set[str]) -> None:
        with self._index.transaction():
            for note in self._index.every():
                if note.vault not in names:
                    self._index.remove(note.vault, note.path)

    def _notice_settings(self) -> None:
        self._settings_changed = True
