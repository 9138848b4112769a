"""Asking the user before an edit is made."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from deskmate.base.activity import catch_up, queueing, remark, until_in_time
from deskmate.base.errors import Refused
from deskmate.base.request_context import current_author
from deskmate.documents.plan import FileChange, Plan, Put
from deskmate.review.amending import amended, amendments_to
from deskmate.review.proposals import Proposal, Proposals, UserVerdict
from deskmate.review.review import Commit, Review, Supervisor
from deskmate.review.wording import diff_lines
from deskmate.settings.source import Config, Root
from deskmate.sync.gate import Gate
from deskmate.text.diffs import whole_lines
from deskmate.text.wording import clip

# Puts a question to the user through the agent's client. The second argument names the edit.
Elicit = Callable[[str, str], Awaitable[UserVerdict]]
_DIFF_LINES = 200
_NOTHING = "Nothing was changed"


@dataclass
class _Asking:
    elicit: Elicit | None = None
    approved: str = ""  # names what the user has accepted, in this call
    amendments: Sequence[FileChange] = ()  # their own changes to that
    reason: str = ""


_asking: ContextVar[_Asking] = ContextVar("asking")


@contextmanager
def asking_through(elicit: Elicit | None) -> Iterator[None]:
    """For one call: how to reach the user if no editor is attached."""
    token = _asking.set(_Asking(elicit))
    try:
        yield
    finally:
        _asking.reset(token)


class Approval:
    """The wait counts against no deadline but its own, and other calls go on meanwhile."""

    def __init__(self, root: Root, config: Config, proposals: Proposals, gate: Gate, review: Review) -> None:
        self._root, self._config, self._proposals, self._gate, self._review = root, config, proposals, gate, review

    @property
    def is_needed(self) -> bool:
        return self._config.current.review.mode == "before"

    async def of(self, plan: Plan) -> tuple[Plan, Supervisor]:
        """The plan as the user wants it, and how to commit that. Raises `Refused`.

        If a file changes during the wait, the call is planned again. The same changes are then not shown twice.
        """
        asking, name = _asking.get(_Asking()), await asyncio.to_thread(_name_of, plan)
        if asking.approved != name and not asking.amendments:
            await self._ask(plan, asking, name)
        if not asking.amendments:
            return plan, self._review.pass_approved
        lines = await asyncio.to_thread(diff_lines, asking.amendments, self._root, _DIFF_LINES)
        changes = "\n".join([f"{asking.reason} From your text to theirs:", *lines])
        is_same = asking.approved == name
        if not is_same or (final := await asyncio.to_thread(amended, plan, asking.amendments, self._root)) is None:
            raise Refused(
                f"The user changed this edit and accepted it, but its lines had changed meanwhile. {_NOTHING}. "
                f"Read them, and make it again their way.{changes}"
            )
        if not final:
            raise Refused(f"The user rejected this edit, by taking out all its changes. {_NOTHING}.{asking.reason}")
        return final, partial(self._commit_amended, f"The user changed the edit before accepting it.{changes}")

    async def _ask(self, plan: Plan, asking: _Asking, name: str) -> None:
        await until_in_time()
        async with self._gate.stepping_aside():
            with queueing("the user to review the edit"):
                verdict = await self._verdict(Proposal(plan, current_author()), asking.elicit, name)
            asking.reason = f' They said: "{clip(verdict.reason, 2000)}"' if verdict.reason else ""
            if not verdict.accepted:
                raise Refused(f"The user rejected this edit. {_NOTHING}.{asking.reason}")
        await catch_up()
        asking.approved, asking.amendments = name, await asyncio.to_thread(amendments_to, plan, verdict.texts)

    async def _commit_amended(self, note: str, commit: Commit) -> int:
        number = await self._review.pass_approved(commit)
        remark(note)
        return number

    async def _verdict(self, proposal: Proposal, elicit: Elicit | None, name: str) -> UserVerdict:
        seconds = self._config.current.review.timeout_seconds
        try:
            if self._proposals.viewers:
                return await self._from_editor(proposal, seconds)
            if elicit:
                lines = await asyncio.to_thread(diff_lines, proposal.plan.files, self._root, _DIFF_LINES)
                question = "\n".join([f"{proposal.title(self._root)}. Apply it?", "", *lines])
                return await asyncio.wait_for(elicit(question, name), seconds)
        except TimeoutError:
            raise Refused(
                f"The user did not review this edit in {seconds:g} s (review.timeoutSeconds). {_NOTHING}, "
                "and it will not be applied later"
            ) from None
        raise Refused(
            'The user approves each edit first (review.mode is "before"), but no editor is attached and this client '
            f"cannot ask them (MCP elicitation). {_NOTHING}. Ask them to attach their editor"
        )

    async def _from_editor(self, proposal: Proposal, seconds: float) -> UserVerdict:
        with self._proposals.showing(proposal):
            await asyncio.wait([proposal.verdict], timeout=seconds)
            if not proposal.verdict.done():
                proposal.ending = "it timed out"
                raise TimeoutError
            verdict, proposal.ending = proposal.verdict.result(), ""
        if not verdict:
            raise Refused(f"The user's editor left before they reviewed this edit. {_NOTHING}")
        return verdict


def _name_of(plan: Plan) -> str:
    """The same for plans that make the same changes, wherever in their files those now are."""
    parts: list[object] = [step.path for step in plan.steps if not (isinstance(step, Put) and step.rewrites)]
    for file in plan.files:
        old, new = whole_lines(file.before or ""), whole_lines(file.after or "")
        parts += [file.old_path, file.new_path]
        parts += ((old[max(a.start - 1, 0) : a.stop], new[b.start : b.stop]) for a, b in file.hunks)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
