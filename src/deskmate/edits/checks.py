"""Checking the project before and after an edit. A check that cannot finish never stops the edit."""

import asyncio
import contextlib
import math
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from deskmate.analysis.problems import Checkup, Problems
from deskmate.base.activity import patience_left, waiting
from deskmate.base.errors import DeskmateError, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.documents.plan import FileChange
from deskmate.documents.tree import Tree
from deskmate.edits.rehearsal import Rehearsal
from deskmate.edits.syntax_check import check_syntax, not_among
from deskmate.edits.verdict import Verdict, compare
from deskmate.index.finder import Finder
from deskmate.lsp.diagnostics import checks_whole_project
from deskmate.lsp.pool import Pool
from deskmate.lsp.registry import first_class
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import Problem
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.sync.barrier import Barrier
from deskmate.syntax.table import language_by_name, language_by_shebang
from deskmate.text.diffs import whole_lines
from deskmate.text.wording import count, some
from deskmate.text.words import WORD

_FEW_FILES = 40  # for a server that has to be asked file by file
_NAMES = 12
_SHARE = 0.8  # of the time left, so that the call itself never runs out
_SLOW_SECONDS, _SLOW_PATIENCE = 30, 1.0


@dataclass
class Share:
    """One server's share of a check."""

    server: LanguageServer
    changes: list[FileChange]
    others: set[str] | None = None  # the unchanged files to check. None for all.
    left_out: int = 0
    before: Checkup | None = None
    after: Checkup | None = None
    failure: str = ""

    @property
    def pending(self) -> bool:
        return not self.after and not self.failure


class Checker:
    def __init__(
        self,
        root: Root,
        policy: PathPolicy,
        config: Config,
        pool: Pool,
        tree: Tree,
        problems: Problems,
        barrier: Barrier,
        finder: Finder,
        rehearsal: Rehearsal,
    ) -> None:
        self._root, self._config, self._pool, self._tree = root, config, pool, tree
        self._policy, self._problems, self._barrier, self._finder = policy, problems, barrier, finder
        self._rehearsal = rehearsal
        self._known: dict[str, tuple[object, Checkup]] = {}  # each server's last whole check, and of what state
        self._late: dict[str, float] = {}  # when each server last ran out of time

    async def before(self, files: Sequence[FileChange], *, dry_run: bool) -> list[Share]:
        shares: dict[LanguageServer, Share] = {}
        for file in files:
            languages = {self._language(file, path) for path in (file.old_path, file.new_path) if path}
            with contextlib.suppress(Unsupported):  # a mistake in the settings, which `diagnostics` names
                for server in {server for language in languages for server in self._pool.for_language(language)}:
                    shares.setdefault(server, Share(server, [])).changes.append(file)

        async def check(share: Share) -> None:
            if (
                dry_run
                and share.server.spec.checking.pulls_project
                and any(f.old_path != f.new_path for f in share.changes)
            ):
                share.before, share.after = await self._rehearsal.run(share.server.spec, files)
            else:
                await self._choose_files(share)
                share.before = await self._check(share, after=False, real=True)

        await gather(self._in_time(share, check, patience_left()) for share in shares.values())
        return list(shares.values())

    async def after(self, shares: list[Share], files: Sequence[FileChange], *, dry_run: bool) -> Verdict:
        """The language servers have been given the new text, for good or for the dry run."""

        async def check(share: Share) -> None:
            touched = {change.path for change in share.changes if not change.unsaved}
            if not dry_run and (unwatched := touched - self._tree.files_in(share.server.spec.languages)):
                await share.server.sync(Changes(changed=set(filter(os.path.exists, unwatched))))  # no event tells it
            share.after = await self._check(share, after=True, real=not dry_run)

        seconds = patience_left() if dry_run else self._config.current.mcp.read_timeout / 1000 or math.inf
        await gather(self._in_time(share, check, seconds) for share in shares if share.pending)
        old, new, gaps, checked = list[Problem](), list[Problem](), [], False
        for share in shares:
            if not share.before or not share.after:
                gaps.append(f"{share.server.spec.languages[0]} files: {share.failure}")
                continue
            unchecked = share.before.unchecked | share.after.unchecked
            old += (problem for problem in share.before.problems if problem.path not in unchecked)
            new += (problem for problem in share.after.problems if problem.path not in unchecked)
            checked |= bool(share.after.checked) or not unchecked
            gaps += self._gaps(share, unchecked)
        verdict = compare(old, new, files)
        if doubtful := verdict.set_aside({share.server.spec.checking.unsteady_word for share in shares}, files):
            names = list(dict.fromkeys(self._root.relative(problem.path) for problem in doubtful))
            gaps.append(f"{some(names, 3)}: {count(len(doubtful), 'error')} of a kind that differs between runs")
        verdict.checked, verdict.unchecked = checked, gaps
        await self._add_syntax_errors(verdict, shares, files)
        return verdict

    async def _add_syntax_errors(self, verdict: Verdict, shares: list[Share], files: Sequence[FileChange]) -> None:
        compilers, vouched_for = {spec.id for spec in first_class()}, set[str]()
        for share in shares:
            if share.before and share.after and share.server.spec.id in compilers:
                unchecked = share.before.unchecked | share.after.unchecked
                vouched_for.update(change.path for change in share.changes if change.path not in unchecked)
        syntax = await check_syntax(files, vouched_for)
        verdict.new = not_among(syntax.new, verdict.new) + verdict.new
        verdict.parsed = bool(syntax.checked)
        verdict.unchecked += (f"{self._root.relative(path)}: {why}" for path, why in syntax.unchecked.items())

    def _language(self, file: FileChange, path: str) -> str:
        return language_by_name(path) or language_by_shebang((file.after or file.before or "")[:100])

    def _gaps(self, share: Share, unchecked: dict[str, str]) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for path, reason in sorted(unchecked.items()):
            by_reason.setdefault(reason, []).append(self._root.relative(path))
        gaps = [f"{some(names, 3)}: {reason}" for reason, names in by_reason.items()]
        if share.left_out:
            gaps.append(f"{count(share.left_out, 'file')} further from the edit: `diagnostics` checks them all")
        return gaps

    async def _in_time(self, share: Share, check: Callable[[Share], Awaitable[None]], seconds: float) -> None:
        name = share.server.spec.id
        hurried = time.monotonic() - self._late.get(name, -math.inf) < _SLOW_SECONDS  # edits in a row do not each wait
        seconds = min(seconds * _SHARE, _SLOW_PATIENCE if hurried else math.inf)
        try:
            with waiting(f"{name} to check the edit"):
                async with asyncio.timeout(seconds if seconds < math.inf else None):
                    await check(share)
            self._late.pop(name, None)
        except TimeoutError:
            if not hurried:
                self._late[name] = time.monotonic()
            share.failure = f"{name} did not finish in time; call `diagnostics` shortly"
        except (DeskmateError, OSError) as error:
            share.failure = str(error)

    async def _check(self, share: Share, *, after: bool, real: bool) -> Checkup:
        server = share.server
        paths = {path for change in share.changes if (path := change.new_path if after else change.old_path)}
        paths = {path for path in paths if self._tree.language_of(path) in (*server.spec.languages, "")}
        if share.others is not None:
            return await self._problems.by_server({server: files} if (files := paths | share.others) else {})
        state = (self._barrier.generation, await server.ready())
        known = self._known.get(server.spec.id)
        whole = known[1] if real and known and known[0] == state else await self._problems.by_server({server: None})
        if real and not whole.unchecked:
            self._known[server.spec.id] = (state, whole)
        # A project-wide check is silent about a file that the server leaves out, such as one that git ignores.
        unseen = paths - {problem.path for problem in whole.problems}
        if not unseen or len(unseen) > _FEW_FILES:
            return whole
        extra = await self._problems.by_server({server: unseen})
        return Checkup(whole.problems + extra.problems, whole.checked, whole.unchecked | extra.unchecked)

    async def _choose_files(self, share: Share) -> None:
        """Where the project cannot be checked in one go: all its files if they are few, else the likeliest."""
        if await checks_whole_project(share.server):
            return
        languages = share.server.spec.languages
        touched = {path for change in share.changes for path in (change.old_path, change.new_path)}
        others = self._tree.files_in(languages) - self._tree.links.keys() - touched
        others = {path for path in others if not self._policy.denial(path)}
        share.others = others
        if len(others) > _FEW_FILES:
            scores: dict[str, float] = {}
            for documents, _ in await gather(self._finder.mentioning(n, languages) for n in _names(share.changes)):
                for path in others.intersection(document.path for document in documents):
                    scores[path] = scores.get(path, 0) + 1 / len(documents)
            share.others = set(sorted(scores, key=lambda path: (-scores[path], path))[:_FEW_FILES])
            share.left_out = len(others) - len(share.others)


def _names(changes: list[FileChange]) -> list[str]:
    """Words that a file would hold if the edit could break it: the names of the files, and those on changed lines."""
    names = [os.path.splitext(os.path.basename(change.old_path or change.path))[0] for change in changes[:4]]
    for change in changes:
        lines = whole_lines(change.before or "")
        names += (word for hunk in change.hunks[:_NAMES] for n in hunk.old[:3] for word in WORD.findall(lines[n]))
    return [name for name in dict.fromkeys(names) if len(name) > 2][:_NAMES]
