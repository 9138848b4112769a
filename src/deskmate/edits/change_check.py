"""The errors that a change adds and fixes, whether it is about to be made, only tried, or already made."""

import logging
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from deskmate.base.activity import catch_up
from deskmate.documents.plan import FileChange
from deskmate.documents.store import Store
from deskmate.edits.checks import Checker
from deskmate.edits.interference import Interference
from deskmate.edits.pretending import Pretender
from deskmate.edits.shares import Share
from deskmate.edits.syntax_check import check_syntax, not_among
from deskmate.edits.verdict import CheckResult
from deskmate.sync.barrier import Barrier

log = logging.getLogger(__name__)
_ATTEMPTS = 3


class ChangeCheck:
    """The caller has its turn at the gate, so only other programs and the user can change files meanwhile."""

    def __init__(self, checker: Checker, barrier: Barrier, store: Store, pretender: Pretender) -> None:
        self._checker, self._changed, self._store, self._pretender = checker, barrier.changed, store, pretender

    async def of_making(self, files: Sequence[FileChange], make: Callable[[], Awaitable[None]]) -> CheckResult:
        """Once `make` has returned, the answer has to say so whatever becomes of the check."""
        with Interference(self._changed, self._store, files) as others:
            shares = await self._checker.before(files, dry_run=False)
            await make()
            try:
                await catch_up()
                verdict = await self._checker.after(shares, files, dry_run=False)
                if (verdict.new or verdict.fixed) and await others.happened():
                    undoing = others.undoing()
                    return others.attribute(verdict, await self.of_trying(undoing) if undoing else None)
                return verdict
            except Exception:
                log.exception("the check after an edit failed")
                return CheckResult(unchecked=["the whole project: the check failed; call `diagnostics`"])

    async def of_trying(self, files: Sequence[FileChange]) -> CheckResult:
        """It starts again if another call tells the servers of someone else's change between its two checks."""
        for _ in range(_ATTEMPTS):
            with Interference(self._changed, self._store, files) as others:
                verdict = await self._pretend(files, await self._checker.before(files, dry_run=True))
            if not others.may_explain(verdict):
                return verdict
        return others.attribute(verdict, None)

    async def of_made(self, earlier: Mapping[str, str | None]) -> CheckResult:
        """For what another tool has written: the files as they are, against their earlier texts by absolute path.

        None stands for a file that was not there. It is compared with an empty one, which needs no copy of the project.
        """
        made = []
        for path, before in earlier.items():
            document = self._store.find(path)
            if document and document.text != before:
                made.append(FileChange(path, path, before or "", document.text))
            elif not document and before is not None and not os.path.lexists(path):
                made.append(FileChange(path, None, before, None))
        undoing = [FileChange(file.new_path, file.old_path, file.after, file.before) for file in made]
        undone = await self.of_trying(undoing)
        syntax = await check_syntax(made, undone.compiled)
        fixed = [problem for problem in undone.new if problem.source != "syntax"]
        return replace(undone, new=not_among(syntax.new, undone.fixed) + undone.fixed, fixed=fixed)

    async def _pretend(self, files: Sequence[FileChange], shares: list[Share]) -> CheckResult:
        changes = [change for share in shares if share.pending for change in share.changes]
        if not changes:
            return await self._checker.after(shares, files, dry_run=True)
        removed = {file.old_path: "" for file in changes if file.old_path and file.old_path != file.new_path}
        texts = removed | {file.new_path: file.after for file in changes if file.new_path and file.after is not None}
        async with self._pretender.showing(texts):
            verdict = await self._checker.after(shares, files, dry_run=True)
        if any(file.old_path != file.new_path for file in changes):
            verdict.unchecked.append("imports of files that come or go, since the server still sees the disk as it is")
        return verdict
