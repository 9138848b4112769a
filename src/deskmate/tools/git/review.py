"""What the parser and the language servers add to a list of changed files: the symbols that changed, and the errors."""

import asyncio
import contextlib
import os
from collections.abc import Sequence
from functools import partial

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.problems import Problems
from deskmate.base.errors import Rejected, ServerFailed, Unsupported
from deskmate.base.tasks import computed, gather
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.lsp.pool import Pool
from deskmate.settings.source import Config, Root
from deskmate.syntax.parsed import Parsed, prepare
from deskmate.syntax.table import language_for
from deskmate.text.diffs import hunks
from deskmate.text.positions import split_lines
from deskmate.text.wording import count, some
from deskmate.tools.budget import leading
from deskmate.tools.git.diff_text import DiffSection
from deskmate.tools.git.touched import touched
from deskmate.tools.source import problem_text, unchecked_lines
from deskmate.vcs.changed_files import UNREADABLE, ChangedFile, ChangedFiles
from deskmate.vcs.names import printable

_OUTLINED = 60
_CHECKED = 300
_ROOM = 2500
_SHARE = 3  # of the call's time limit, for each part


class ChangedSources:
    """Picks the files of code out of a list of changes."""

    def __init__(self, root: Root, tree: Tree, pool: Pool) -> None:
        self._root, self._tree, self._pool = root, tree, pool

    def among(self, sections: Sequence[DiffSection]) -> dict[str, ChangedFile]:
        """Each changed file of code, by its present path, with the first change that was made to it."""
        first: dict[str, ChangedFile] = {}
        hidden = {item.name for section in sections for item in section.items if item.hidden}
        for item in (item for section in sections for item in section.items):
            first[item.name] = first.pop(item.origin or item.name, item)
        paths = {self._root.absolute(name): i for name, i in first.items() if not hidden & {name, i.name}}
        return {path: item for path, item in paths.items() if self._is_code(path)}

    def _is_code(self, path: str) -> bool:
        language = self._tree.language_of(path)
        return bool(language_for(language).is_code or self._pool.for_language(language)) and not os.path.islink(path)


class ChangedSymbols:
    """Words the functions and classes that changed, within a share of the time limit."""

    def __init__(
        self, root: Root, config: Config, store: Store, tree: Tree, items: ChangedFiles, navigator: Navigator
    ) -> None:
        self._root, self._config, self._store, self._tree = root, config, store, tree
        self._items, self._navigator = items, navigator

    async def describe(self, sources: dict[str, ChangedFile]) -> list[str]:
        rows, done = list[str](), set[str]()
        with contextlib.suppress(TimeoutError):
            async with share_of_time(self._config):
                for path in sorted(sources, key=lambda path: sources[path].code in "AD?")[:_OUTLINED]:
                    with contextlib.suppress(Unsupported, ServerFailed, Rejected, *UNREADABLE):
                        document = self._store.find(path)
                        outline = await self._navigator.outline(document) if document else ()
                        before = Parsed(await self._items.before(sources[path]), self._tree.language_of(path))
                        await prepare([before], declarations=True)
                        length = len(before.text) + (len(document.text) if document else 0)
                        names = await computed(length, partial(touched, before, document, outline))
                        rows += [f"  {printable(self._root.relative(path))}: {some(names, 12)}"] if names else []
                        done.add(path)
        lines = ["functions and classes, over all of this work:", *_within(rows, "files")] if rows else []
        if rest := [self._root.relative(path) for path in sources if path not in done]:
            lines.append(f"functions and classes not worked out for {count(len(rest), 'file')}: {some(rest, 3)}")
        return lines


class ChangedErrors:
    """Words the errors in the changed files, within a share of the time limit."""

    def __init__(self, root: Root, config: Config, store: Store, items: ChangedFiles, problems: Problems) -> None:
        self._root, self._config, self._store, self._items, self._problems = root, config, store, items, problems

    async def describe(self, sources: dict[str, ChangedFile]) -> list[str]:
        present = [path for path in sources if self._store.find(path)] if len(sources) <= _CHECKED else None
        if present is None:
            return [f"errors: not checked, since over {_CHECKED} source files changed; ask `diagnostics`"]
        if not present:
            return ["errors: nothing to check, since no source file was added or modified"]
        try:
            async with share_of_time(self._config):
                checkup = await self._problems.in_paths(present)
        except TimeoutError:
            return ["errors: not checked, since the language servers did not finish in time; ask `diagnostics`"]
        found = [problem for problem in checkup.problems if problem.severity == "error"]
        files = sorted({problem.path for problem in found} & sources.keys())
        changed = dict(zip(files, await gather(self._changed_lines(p, sources[p]) for p in files), strict=True))
        recent = [problem for problem in found if problem.line in changed.get(problem.path, ())]
        older = [problem for problem in found if problem.line not in changed.get(problem.path, ())]
        rows = [f"  {self._root.relative(p.path)}:{p.line + 1} {problem_text(p)}" for p in recent + older]
        head = f"{count(len(found), 'error')} in the changed files ({checkup.checked} checked)"
        if found:
            order = ", listed first" if recent and older else ""
            head += f"; {len(recent)} on changed lines{order}:"
        lines = [head] if checkup.checked else []
        return [*lines, *_within(rows, "errors"), *unchecked_lines(checkup, self._root)]

    async def _changed_lines(self, path: str, first: ChangedFile) -> set[int]:
        try:
            texts = (await self._items.before(first), self._store.get(path).text)
        except UNREADABLE:
            return set()
        changes = await computed(sum(map(len, texts)), lambda: hunks(*map(split_lines, texts)))
        return {line for hunk in changes for line in hunk.new}


def share_of_time(config: Config) -> asyncio.Timeout:
    return asyncio.timeout(config.current.mcp.read_timeout / 1000 / _SHARE or None)


def _within(rows: Sequence[str], noun: str) -> list[str]:
    return leading(rows, len(rows), _ROOM, lambda left_out: f"  and {left_out} more {noun}; narrow with `paths`")
