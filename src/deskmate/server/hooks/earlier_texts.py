"""The text of every source file before a command that may change any of them, without a copy of the project.

Git has the files that equal a commit. Only the others are copied, and each again only after it has changed.
"""

import asyncio
import contextlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from deskmate.base.errors import DeskmateError
from deskmate.documents.changes import Changes
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.sync.barrier import Barrier
from deskmate.vcs.blobs import file_at
from deskmate.vcs.repository import Repositories
from deskmate.vcs.status import Statuses

_COPIED_FILES = 2000
_COPIED_CHARACTERS = 16 << 20


class Baseline(NamedTuple):
    """The source files at one moment: as in `copies`, and the rest as in the commit."""

    commit: str | None
    copies: Mapping[str, str | None]  # None for a file that could not be copied


class EarlierTexts:
    """Makes baselines, and reads from them."""

    def __init__(
        self, tree: Tree, store: Store, barrier: Barrier, repositories: Repositories, statuses: Statuses
    ) -> None:
        self._tree, self._store, self._repositories, self._statuses = tree, store, repositories, statuses
        self._latest: Baseline | None = None
        self._changed: set[str] = set()  # since the latest baseline
        self._turn = asyncio.Lock()
        barrier.changed.connect(self._notice)

    async def baseline(self) -> Baseline:
        """As of the last barrier. Git is asked the first time, and after a change as wide as another branch."""
        async with self._turn:
            latest, changed = self._latest, self._changed
            self._latest, self._changed = None, set()
            if latest and changed and len(latest.copies) + len(changed) > _COPIED_FILES:
                latest = None
            if not latest:
                commit, changed = await self._differences()
                latest = Baseline(commit, {})
            if changed:
                latest = Baseline(latest.commit, await asyncio.to_thread(self._copy, latest.copies, changed))
            self._latest = latest
            return latest

    async def text(self, baseline: Baseline, path: str) -> str | None:
        """None if it is not known."""
        if path in baseline.copies or not baseline.commit:
            return baseline.copies.get(path)
        with contextlib.suppress(DeskmateError):
            repository = await self._repositories.main()
            return (await file_at(repository, baseline.commit, repository.path_of(path))).text
        return None

    async def _differences(self) -> tuple[str | None, set[str]]:
        """The present commit, and the files that are not as it has them."""
        try:
            repository = await self._repositories.main()
            status = await self._statuses.of(repository)
        except DeskmateError:
            return None, set(self._tree.project)
        entries = (entry for section in status.sections.values() for entry in section)
        return status.commit, {repository.absolute(entry.path) for entry in entries}

    def _copy(self, kept: Mapping[str, str | None], paths: Iterable[str]) -> dict[str, str | None]:
        sources = sorted(filter(self._tree.language_of, paths))
        copies = {**kept, **dict.fromkeys(sources)}
        room = _COPIED_CHARACTERS - sum(len(text or "") for text in copies.values())
        for path in sources[:_COPIED_FILES]:
            if room > 0 and path in self._tree.project:
                with contextlib.suppress(DeskmateError):
                    copies[path] = text = self._store.saved(path).text
                    room -= len(text)
        return copies

    def _notice(self, changes: Changes) -> None:
        paths = (changes.created | changes.changed | changes.deleted) - self._tree.ignored
        self._changed.update(filter(self._tree.language_of, paths))
