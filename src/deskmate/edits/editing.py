"""Carrying out a plan, or trying it: check, commit, check again. The caller holds the gate alone."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from deskmate.base.activity import waiting
from deskmate.base.errors import DeskmateError
from deskmate.base.request_context import edit_id
from deskmate.documents.changes import Changes
from deskmate.documents.commit import Committer
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.plan import FileChange, Plan
from deskmate.documents.store import Store
from deskmate.edits.checks import Checker
from deskmate.edits.interference import Interference
from deskmate.edits.shares import Share
from deskmate.edits.verdict import CheckResult
from deskmate.lsp.pool import Pool
from deskmate.sync.barrier import Barrier

log = logging.getLogger(__name__)
_QUICK_TO_COMPARE = 200_000  # characters


@dataclass
class Outcome:
    """What became of a plan."""

    id: str | None = None  # None for a dry run, and for a plan that changes nothing
    files: Sequence[FileChange] = ()
    unsaved: list[str] = field(default_factory=list)  # the files whose change is in a buffer only
    autosaving: list[str] = field(default_factory=list)  # of those, the ones that the editor will save by itself
    save_errors: list[str] = field(default_factory=list)
    verdict: CheckResult = field(default_factory=CheckResult)
    dry_run: bool = False


class Editing:
    """What every tool that changes files goes through."""

    def __init__(
        self, drafts: Drafts, committer: Committer, checker: Checker, barrier: Barrier, store: Store, pool: Pool
    ) -> None:
        self._drafts, self._committer, self._checker = drafts, committer, checker
        self._barrier, self._store, self._pool = barrier, store, pool

    def draft(self, *, buffer_only: bool = False) -> Draft:
        return self._drafts.new(buffer_only=buffer_only)

    async def apply(
        self, plan: Plan, *, dry_run: bool = False, save: bool = False, join_undo: bool = False, check: bool = True
    ) -> Outcome:
        """With `save`, the buffers that it changes are saved too, with whatever the user has typed in them."""
        outcome = Outcome(None, plan.files, [change.path for change in plan.buffers if not (save and dry_run)])
        outcome.dry_run = dry_run
        if not plan:
            return outcome
        await _find_hunks(plan.files)
        await self._committer.verify(plan)
        with Interference(self._barrier, self._store, plan.files) as others:
            shares = await self._checker.before(plan.files, dry_run=dry_run) if check else []
            if dry_run:
                outcome.verdict = await self._try(plan.files, shares)
            else:
                outcome.id = edit_id(await self._committer.commit(plan, join_undo=join_undo))
                if save:
                    await self._save_buffers(outcome)
                outcome.verdict = await self._judge(plan.files, shares, others)
        self._review_buffers(outcome)
        return outcome

    async def save(self, path: str) -> bool:
        """Have the editor write a modified buffer. False if there is none."""
        return await self._committer.save(path)

    @asynccontextmanager
    async def pretending(self, texts: Mapping[str, str]) -> AsyncIterator[None]:
        """Show the language servers these texts, and afterwards the real ones again."""
        changes = Changes(buffers=set(texts))
        try:
            with self._store.pretending(texts):
                await self._pool.sync(changes)
                yield
        finally:
            await self._pool.sync(changes)

    async def _save_buffers(self, outcome: Outcome) -> None:
        for path in list(outcome.unsaved):
            try:
                await self._committer.save(path)
                outcome.unsaved.remove(path)
            except DeskmateError as error:
                outcome.save_errors.append(str(error))

    def _review_buffers(self, outcome: Outcome) -> None:
        """The user or the editor may have saved a buffer during the check, or be about to."""
        for file in outcome.files:
            if file.path not in outcome.unsaved:
                continue
            buffers = self._drafts.overlays.open(file.path)
            if any(not buffer.modified and buffer.text == file.after for buffer in buffers):
                outcome.unsaved.remove(file.path)
            elif any(buffer.autosaves for buffer in buffers):
                outcome.autosaving.append(file.path)

    async def _judge(self, files: Sequence[FileChange], shares: list[Share], others: Interference) -> CheckResult:
        """The edit has been made, and the answer has to say so whatever becomes of the check."""
        try:
            await self._barrier.cross()
            verdict = await self._checker.after(shares, files, dry_run=False)
            if (verdict.new or verdict.fixed) and await others.happened():
                return others.attribute(verdict, await self._try_undoing(others))
            return verdict
        except Exception:
            log.exception("the check after an edit failed")
            return CheckResult(unchecked=["the whole project: the check failed; call `diagnostics`"])

    async def _try_undoing(self, others: Interference) -> CheckResult | None:
        undoing = others.undoing()
        return await self._try(undoing, await self._checker.before(undoing, dry_run=True)) if undoing else None

    async def _try(self, files: Sequence[FileChange], shares: list[Share]) -> CheckResult:
        changes = [change for share in shares if share.pending for change in share.changes]
        removed = {file.old_path: "" for file in changes if file.old_path and file.old_path != file.new_path}
        texts = removed | {file.new_path: file.after for file in changes if file.new_path and file.after is not None}
        async with self.pretending(texts):
            verdict = await self._checker.after(shares, files, dry_run=True)
        if any(file.old_path != file.new_path for file in changes):
            verdict.unchecked.append("imports of files that come or go, since the server still sees the disk as it is")
        return verdict


async def _find_hunks(files: Sequence[FileChange]) -> None:
    """The check and the answer both need them, and for a wide edit they would hold the event loop."""
    if sum(len(file.before or "") + len(file.after or "") for file in files) > _QUICK_TO_COMPARE:
        with waiting("the files to be compared"):
            await asyncio.to_thread(lambda: [file.hunks for file in files])
