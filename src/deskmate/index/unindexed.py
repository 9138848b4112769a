"""A table's rows for the files that the index is not current for: unsaved buffers, recent writes, or all of them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from typing import Any, NamedTuple

from deskmate.base.activity import patience_left, waiting
from deskmate.documents.loader import Loader
from deskmate.documents.project import ProjectFiles, Wanted
from deskmate.index.index import ProjectIndex
from deskmate.index.tables import Table
from deskmate.settings.source import Root
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_for

Choose = Callable[[Collection[str]], Awaitable[list[str]]]
WAIT_SECONDS = 10.0
_FEW = 150  # files, which are read sooner than the index is built
_TOO_MANY_TO_WAIT_FOR = 10_000
_SECONDS = 3  # for reading the likeliest of too many


class RowsAtHand(NamedTuple):
    """`rows` is by path from the root."""

    rows: dict[str, Any]
    left_out: int
    stale: list[str]  # paths from the root whose stored rows do not count
    name_of: Callable[[int], str | None]  # for an id in the index; None if its rows are not to be used


class Unindexed:
    """Keeps the rows for as long as the file's text stays the same."""

    def __init__(self, root: Root, index: ProjectIndex, project: ProjectFiles, loader: Loader) -> None:
        self._root, self.index, self._project, self._loader = root, index, project, loader
        self._known: dict[Table, dict[str, tuple[str, Any]]] = {}

    async def rows(self, table: Table, wanted: Wanted, choose: Choose, seconds: float = WAIT_SECONDS) -> RowsAtHand:
        """If there are many, the index gets some seconds to catch up. Then `choose` says which matter most."""
        project, unsaved = self._project, self._project.unsaved()
        if len(pending := self.index.unparsed()) > _FEW:
            with waiting("the index"):
                await self.index.complete(
                    0 if len(pending) > _TOO_MANY_TO_WAIT_FOR else min(seconds, patience_left() / 2)
                )
            pending = self.index.unparsed()

        def is_readable(path: str) -> bool:
            is_ours = path in project.tree.project or path in unsaved
            return is_ours and path not in project.tree.links and not project.policy.denial(path)

        def is_wanted(path: str) -> bool:
            return wanted(path) and is_readable(path)

        def sort_out() -> list[str]:
            """Of a few, all: how rare a word is depends on the files that are not wanted too."""
            return sorted(filter(is_wanted if is_many else is_readable, pending.union(unsaved)))

        is_many = len(pending) > _FEW
        paths = await asyncio.to_thread(sort_out) if is_many else sort_out()
        chosen = paths
        if len(paths) > _FEW:
            chosen = list(dict.fromkeys([*filter(is_wanted, unsaved), *await choose(paths)]))[:_FEW]
        rows, done = await self._read(table, chosen, hurry=is_many)
        superseded = {*unsaved, *chosen}

        def name_of(file: int) -> str | None:
            path = self.index.path_of(file)
            return self._root.inside(path) if path and path not in superseded and is_wanted(path) else None

        ignored = (path for path in project.tree.ignored if language_for(project.tree.language_of(path)).is_code)
        stale = [self._root.inside(path) for path in superseded.union(ignored, () if is_many else pending)]
        return RowsAtHand(rows, len(paths) - done, stale, name_of)

    async def _read(self, table: Table, paths: list[str], *, hurry: bool) -> tuple[dict[str, Any], int]:
        """And for how many of the files there was time."""
        known, kept = self._known.get(table, {}), dict[str, tuple[str, Any]]()
        done, ends = 0, time.monotonic() + _SECONDS
        for path in paths:
            if hurry and time.monotonic() > ends:
                break
            done += 1
            document = await self._loader.load(path)
            if not document or not table.covers(document.syntax.language):
                continue
            name = self._root.inside(path)
            if name in known and known[name][0] == document.text:
                kept[name] = known[name]
            else:
                source = Parsed(document.masked.text, document.language)
                kept[name] = document.text, await asyncio.to_thread(table.rows, source, name)
        self._known[table] = known | kept if len(known) <= _FEW else kept
        return {name: rows for name, (_, rows) in kept.items()}, done
