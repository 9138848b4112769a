"""The reach of two kinds of edit that change many files, and leave what those show to others as it was."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange
from deskmate.edits.reach_files import ReachFiles
from deskmate.languages.surfaces.parts import EditedSource
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.lsp.spec import Spec
from deskmate.syntax.parsed import Parsed

_EDITED_LIMIT, _PARSED_LIMIT = 300, 200  # files


class RefactorReach:
    """It goes by the texts alone, so it does not matter which tool has made the edit."""

    def __init__(self, files: ReachFiles, spec: Spec, limit: int) -> None:
        self._files, self._languages, self._limit = files, spec.languages, limit
        self._infers_returns = spec.checking.infers_returns
        self._reader = surface_reader(spec.languages[0])

    async def find(self, changes: Sequence[FileChange]) -> list[str] | None:
        """The other files. None unless the edit only moves definitions, or only changes a function's parameters."""
        edited = []
        for change in changes if 1 < len(changes) <= _EDITED_LIMIT else ():
            language = self._files.language_of(change.path)
            if language not in self._languages or change.after is None or change.old_path not in (None, change.path):
                return None
            before = None if change.before is None else self._files.parsed(change.path, change.before)
            edited.append(EditedSource(change.path, before, Parsed(change.after, language)))
        if not edited:
            return None
        if name := await asyncio.to_thread(self._reader.new_parameters, edited, infers_returns=self._infers_returns):
            return await self._users(name)
        return [] if await self._is_whole_move(edited) else None

    async def _users(self, function: str) -> list[str] | None:
        def aliases(documents: list[Document], name: str) -> list[set[str] | None]:
            read = partial(self._reader.function_aliases, infers_returns=self._infers_returns)
            return [read(document.syntax, document.path, name) for document in documents]

        names, users = [function], set[str]()
        for name in names:
            users |= (paths := await self._files.holding([name], self._languages))
            if len(users) > self._limit:
                return None
            for found in await asyncio.to_thread(aliases, await self._files.load(paths), name):
                if found is None:
                    return None
                names += found.difference(names)
        return sorted(users)

    async def _is_whole_move(self, edited: list[EditedSource]) -> bool:
        """Whether it is a move that has left no user behind."""
        files = self._files.file_set(each.path for each in edited)
        if not (move := await asyncio.to_thread(self._reader.pure_move, edited, files)):
            return False
        imports = await self._files.imports_with(move.words, self._languages, _PARSED_LIMIT)
        groups = None if imports is None else await asyncio.to_thread(move.use_patterns, imports)
        for group in groups or ():
            for pattern in group:
                if not await self._files.matching([pattern], self._languages):
                    break
            else:
                return False
        return groups is not None
