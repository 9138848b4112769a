"""Carrying out a plan, or trying it. The caller has its turn at the gate; questions wait only while it writes."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial

from deskmate.base.activity import until_in_time, waiting
from deskmate.base.errors import DeskmateError
from deskmate.base.request_context import edit_id
from deskmate.documents.commit import Committer
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.plan import FileChange, Plan
from deskmate.edits.change_check import ChangeCheck
from deskmate.edits.pretending import Pretender
from deskmate.edits.verdict import CheckResult
from deskmate.review.approval import Approval
from deskmate.review.review import Commit, Supervisor
from deskmate.sync.gate import Gate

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
        self,
        drafts: Drafts,
        committer: Committer,
        checks: ChangeCheck,
        pretender: Pretender,
        gate: Gate,
        approval: Approval,
    ) -> None:
        self._drafts, self._committer, self._checks = drafts, committer, checks
        self._pretender, self._gate, self._approval = pretender, gate, approval

    def draft(self, *, buffer_only: bool = False) -> Draft:
        return self._drafts.new(buffer_only=buffer_only)

    async def apply(
        self,
        plan: Plan,
        *,
        dry_run: bool = False,
        save: bool = False,
        join_undo: bool = False,
        check: bool = True,
        by_user: Supervisor | None = None,
    ) -> Outcome:
        """With `save`, the buffers that it changes are saved too, with whatever the user has typed in them.

        `by_user` is for an edit that is the user's own will. Any other may have to be approved first.
        """
        await _find_hunks(plan.files)
        if plan and not (dry_run or by_user) and self._approval.is_needed:
            await self._committer.verify(plan)
            plan, by_user = await self._approval.of(plan)
        outcome = Outcome(None, plan.files, [change.path for change in plan.buffers if not (save and dry_run)])
        outcome.dry_run = dry_run
        if not plan:
            return outcome
        await self._committer.verify(plan)
        commit = partial(self._committer.commit, plan, join_undo=join_undo)
        write = partial(self._write, partial(by_user, commit) if by_user else commit, outcome, save=save)
        if check and dry_run:
            outcome.verdict = await self._checks.of_trying(plan.files)
        elif check:
            outcome.verdict = await self._checks.of_making(plan.files, write)
        elif not dry_run:
            await write()
        self._review_buffers(outcome)
        return outcome

    async def save(self, path: str) -> bool:
        """Have the editor write a modified buffer. False if there is none."""
        return await self._committer.save(path)

    def pretending(self, texts: Mapping[str, str]) -> AbstractAsyncContextManager[None]:
        """Show the language servers these texts, and keep other calls from them meanwhile."""
        return self._pretender.showing(texts)

    async def _write(self, commit: Commit, outcome: Outcome, *, save: bool) -> None:
        await until_in_time()
        async with self._gate.writing():
            outcome.id = edit_id(await commit())
            if save:
                await self._save_buffers(outcome)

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


async def _find_hunks(files: Sequence[FileChange]) -> None:
    """The check and the answer both need them, and for a wide edit they would hold the event loop."""
    if sum(file.size for file in files) > _QUICK_TO_COMPARE:
        with waiting("the files to be compared"):
            await asyncio.to_thread(lambda: [file.hunks for file in files])
