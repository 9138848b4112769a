"""The tests that can reach what has changed."""

import asyncio
import contextlib
from functools import partial

from deskmate.analysis.impact.selection import TestSelector
from deskmate.base.tasks import computed
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.settings.source import Config
from deskmate.syntax.declarations import walk
from deskmate.syntax.parsed import Parsed
from deskmate.text.diffs import hunks
from deskmate.text.positions import split_lines
from deskmate.tools.budget import leading
from deskmate.tools.git.review import share_of_time
from deskmate.tools.impact import test_lines, tests_summary
from deskmate.vcs.changed_files import UNREADABLE, ChangedFile, ChangedFiles

_MOST_FILES = 60
_ROOM = 1500
_ADVICE = "ask `usages` with kind=tests"


class ChangedTests:
    """Words them, within a share of the time limit. A project without test files gets no line."""

    def __init__(self, config: Config, store: Store, tree: Tree, items: ChangedFiles, selector: TestSelector) -> None:
        self._config, self._store, self._tree, self._items, self._selector = config, store, tree, items, selector

    async def describe(self, sources: dict[str, ChangedFile]) -> list[str]:
        if not sources or not await self._selector.suite.names():
            return []
        if len(sources) > _MOST_FILES:
            return [f"tests: not worked out, since over {_MOST_FILES} source files changed; narrow with `paths`"]
        try:
            async with share_of_time(self._config):
                selection = await self._selector.of_changes(*await self._changes(sources))
        except TimeoutError:
            return [f"tests: not worked out in time; {_ADVICE}"]
        gaps = [f"  incomplete: {gap}" for gap in selection.gaps]
        if not selection.tests:
            return ["tests that may reach the changes: none found", *gaps]
        lines = [f"  {line}" for line in test_lines(selection, _ROOM - 200, with_certainty=False)]
        shown = leading(lines, len(lines), _ROOM, lambda left_out: f"    and {left_out} more files; {_ADVICE}")
        return [f"tests that may reach the changes, going by names: {tests_summary(selection)}", *gaps, *shown]

    async def _changes(self, sources: dict[str, ChangedFile]) -> tuple[dict[str, list[int]], set[str]]:
        changed, removed = dict[str, list[int]](), set[str]()
        for path, item in sources.items():
            with contextlib.suppress(*UNREADABLE):
                before, now = (
                    Parsed(await self._items.before(item), self._tree.language_of(path)),
                    self._store.find(path),
                )
                removed |= await asyncio.to_thread(_removed, before, now)
                if now:
                    changed[path] = await computed(len(now.text), partial(_offsets, before.text, now))
        return changed, removed


def _removed(before: Parsed, now: Document | None) -> set[str]:
    kept = {each.path for each in walk(now.syntax.declarations)} if now else set()
    return {each.name for each in walk(before.declarations) if each.path not in kept and not each.is_local}


def _offsets(before: str, now: Document) -> list[int]:
    """In the masked text, on each new line of code, and on the line above lines that were only deleted."""
    offsets, masked, comment = [], now.masked, now.syntax.language.line_comment or "\n"
    for hunk in hunks(split_lines(before), split_lines(now.text)):
        for line in hunk.new or [max(hunk.new.start - 1, 0)]:
            text = masked.line(line).rstrip() if line < masked.line_count else ""
            if text and not text.lstrip().startswith(comment):
                offsets.append(masked.start_of(line) + len(text) - len(text.lstrip()))
    return offsets
