"""Edits that wait for the user, under `review.mode` "before"."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.base.author import Author
from deskmate.base.signal import Signal
from deskmate.documents.plan import FileChange, Plan, Put
from deskmate.review.entries import ChangeKind
from deskmate.review.marks import new_id
from deskmate.settings.source import Root
from deskmate.text.wording import count, some

FILES_SHOWN = 50


class UserVerdict(NamedTuple):
    """The user's answer to a proposal."""

    accepted: bool
    reason: str = ""
    texts: Mapping[str, str] = {}  # by path, what they want in place of the proposed text


@dataclass(eq=False)
class Proposal:
    """An edit on show. Its verdict is None if the last editor leaves first."""

    plan: Plan
    author: Author
    id: str = field(default_factory=new_id)
    verdict: asyncio.Future[UserVerdict | None] = field(default_factory=asyncio.Future)
    ending: str = "the agent cancelled it"  # why it is over, for the user; nothing after their own verdict

    def title(self, root: Root) -> str:
        files = self.plan.files
        added, removed = (sum(len(hunk[side]) for file in files for hunk in file.hunks) for side in (1, 0))
        names = some([root.inside(file.path) for file in files], 3) or count(len(self.plan.steps), "folder")
        return f"{self.author.name} proposes +{added} -{removed} in {names}"

    def can_change(self, file: FileChange) -> bool:
        """An undo has to stay what it says, and a file that only moves has no text in the plan."""
        is_written = file.unsaved or any(
            isinstance(step, Put) and step.after and step.path == (file.old_path or file.path)
            for step in self.plan.steps
        )
        return bool(is_written) and file.after is not None and not self.plan.undoes


def kind_of(file: FileChange) -> ChangeKind:
    if not file.old_path or not file.new_path:
        return "deleted" if file.old_path else "created"
    return "change" if file.old_path == file.new_path else "moved"


class Proposals:
    """The open proposals, and how many editors can show them."""

    def __init__(self) -> None:
        self.open: dict[str, Proposal] = {}
        self.viewers = 0
        self.opened: Signal[[Proposal]] = Signal()
        self.closed: Signal[[Proposal]] = Signal()

    @contextmanager
    def showing(self, proposal: Proposal) -> Iterator[None]:
        self.open[proposal.id] = proposal
        self.opened.emit(proposal)
        try:
            yield
        finally:
            del self.open[proposal.id]
            proposal.verdict.cancel()
            self.closed.emit(proposal)

    @contextmanager
    def viewing(self) -> Iterator[None]:
        """For as long as an editor is attached."""
        self.viewers += 1
        try:
            yield
        finally:
            self.viewers -= 1
            for proposal in () if self.viewers else self.open.values():
                if not proposal.verdict.done():
                    proposal.verdict.set_result(None)
