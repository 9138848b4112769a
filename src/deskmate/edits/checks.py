"""Checking the project before and after an edit. A check that cannot finish never stops the edit."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from deskmate.base.activity import patience_left, waiting
from deskmate.base.errors import DeskmateError, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.plan import FileChange
from deskmate.edits.shares import Share, ShareChecker
from deskmate.edits.syntax_check import check_syntax, not_among
from deskmate.edits.verdict import CheckResult, compare
from deskmate.lsp.pool import Pool
from deskmate.lsp.registry import first_class
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.values import Problem
from deskmate.settings.source import Config, Root
from deskmate.settings.time_limits import default_limits
from deskmate.syntax.table import language_by_name, language_by_shebang
from deskmate.text.wording import count, some

_SHARE = 0.8  # of the time left, so that the call itself never runs out
_LONGEST_SECONDS, _GRACE_SECONDS = 30, 2
_SLOW_SECONDS, _SLOW_PATIENCE = 30, 1.0


class Checker:
    """Finds the errors before an edit and after it, each server within its time."""

    def __init__(self, root: Root, config: Config, pool: Pool, share_checker: ShareChecker) -> None:
        self._root, self._config, self._pool, self._share_checker = root, config, pool, share_checker
        self._late: dict[str, float] = {}  # when each server last ran out of time

    async def before(self, files: Sequence[FileChange], *, dry_run: bool) -> list[Share]:
        shares: dict[LanguageServer, Share] = {}
        by_language: dict[str, list[FileChange]] = {}
        for file in files:
            for language in {self._language(file, path) for path in (file.old_path, file.new_path) if path}:
                by_language.setdefault(language, []).append(file)
        for language, changes in by_language.items():
            with contextlib.suppress(Unsupported):  # a mistake in the settings, which `diagnostics` names
                for server in self._pool.for_language(language):
                    shares.setdefault(server, Share(server, [])).changes.extend(changes)
        for share in shares.values():  # a file that moves may have two of one server's languages
            share.changes = list({id(change): change for change in share.changes}.values())

        check = partial(self._share_checker.before, files=files, dry_run=dry_run)
        await gather(self._in_time(share, check, patience_left()) for share in shares.values())
        return list(shares.values())

    async def after(self, shares: list[Share], files: Sequence[FileChange], *, dry_run: bool) -> CheckResult:
        """The language servers have been given the new text, for good or for the dry run."""
        check = partial(self._share_checker.after, dry_run=dry_run)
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
        verdict = await asyncio.to_thread(compare, old, new, files) if old and new else compare(old, new, files)
        unsteady = {share.server.spec.checking.unsteady_word for share in shares}
        if doubtful := verdict.set_aside(unsteady, files):
            names = list(dict.fromkeys(self._root.relative(problem.path) for problem in doubtful))
            gaps.append(f"{some(names, 3)}: {count(len(doubtful), 'error')} of a kind that differs between runs")
        verdict.checked, verdict.unchecked = checked, gaps
        verdict.is_nearby = any(share.is_nearby for share in shares)
        await self._add_syntax_errors(verdict, shares, files)
        return verdict

    async def _add_syntax_errors(self, verdict: CheckResult, shares: list[Share], files: Sequence[FileChange]) -> None:
        compilers = {spec.id for spec in first_class()}
        for share in shares:
            if share.before and share.after and share.server.spec.id in compilers:
                unchecked = share.before.unchecked | share.after.unchecked
                verdict.compiled.update(change.path for change in share.changes if change.path not in unchecked)
        syntax = await check_syntax(files, verdict.compiled)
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
            gaps.append(f"{count(share.left_out, 'file')} further from the edit, for lack of time; call `diagnostics`")
        return gaps

    async def _in_time(self, share: Share, check: Callable[[Share], Awaitable[None]], seconds: float) -> None:
        name = share.server.spec.id
        hurried = time.monotonic() - self._late.get(name, -math.inf) < _SLOW_SECONDS  # edits in a row do not each wait
        seconds = min(seconds * _SHARE, _SLOW_PATIENCE if hurried else math.inf)
        share.ends_at = time.monotonic() + seconds
        try:
            with waiting(f"{name} to check the edit"):
                await self._until(share, check, seconds, may_go_on=not hurried)
            self._late.pop(name, None)
        except TimeoutError:
            if not hurried and not share.is_slow:
                self._late[name] = time.monotonic()
            share.failure = f"{name} did not finish in time; call `diagnostics` shortly"
        except (DeskmateError, OSError) as error:
            share.failure = str(error)

    async def _until(
        self, share: Share, check: Callable[[Share], Awaitable[None]], seconds: float, *, may_go_on: bool
    ) -> None:
        """Under the default time limit, a server that is at work gets longer: a first check can be slow."""
        is_lenient = may_go_on and "readTimeout" in default_limits(self._config.current.mcp)
        task, began = asyncio.ensure_future(check(share)), time.monotonic()
        try:
            await asyncio.wait([task], timeout=seconds if seconds < math.inf else None)
            while is_lenient and not task.done() and time.monotonic() - began < _LONGEST_SECONDS:
                is_lenient = share.is_slow = await self._pool.is_computing()
                await asyncio.wait([task], timeout=_GRACE_SECONDS)  # even if not, its answer may be on the way
            if not task.done():
                raise TimeoutError
            task.result()
        finally:
            task.cancel()
