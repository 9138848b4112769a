"""The record of edits, kept outside the workspace. It is what recovery and `undo` work from.

Each edit is one file, written in full before the workspace is touched. Its name is `NUMBER.UNDOES.STATE`, where
the state is `done`, or how many stages of the edit have been begun. So each change of state is one rename.
"""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, NamedTuple, TypeVar

from deskmate.base.author import NOBODY, Author
from deskmate.base.errors import NotFound, Refused
from deskmate.base.request_context import edit_id
from deskmate.documents import writer
from deskmate.documents.plan import Plan, Retype, Step
from deskmate.documents.records import UNREADABLE, Damaged, RecordHeading, read_heading, read_plan, write_record
from deskmate.documents.spool import Spool
from deskmate.settings.source import Root
from deskmate.system.files import OPEN_FLAGS, patiently, sync_folder
from deskmate.text.wording import some
from deskmate.wire.home import state_folder

log = logging.getLogger(__name__)
T = TypeVar("T")
SIZE_LIMIT = 256 << 20
COUNT_LIMIT = 500
_NAME = re.compile(r"(\d+)\.(\d+)\.(done|\d+)")


class JournalEntry(NamedTuple):
    """What the name and size of an edit's file say."""

    number: int
    undoes: int
    begun: int | None  # None once it is done
    size: int

    @property
    def name(self) -> str:
        return f"{self.number}.{self.undoes}.{'done' if self.begun is None else self.begun}"


class Journal:
    """Its methods block, and the commit path calls them one at a time."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._folder = os.path.join(state_folder(root.path), "journal")
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        with os.scandir(self._folder) as files:
            entries = [entry for file in files if (entry := _entry_of(file))]
        self._entries = {entry.number: entry for entry in sorted(entries, key=lambda entry: entry.number)}
        self._headings: dict[int, RecordHeading] = {}
        self._news: list[str] = []
        self.unsettled: dict[int, Sequence[Retype]] = {}  # edits that were cut off, and that buffers may still have

    def begin(self, plan: Plan, author: Author) -> int:
        """Record a plan, and return its number."""
        draft = os.path.join(self._folder, "new")
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | OPEN_FLAGS, 0o600), "wb", 1 << 18) as file:
                write_record(file, plan, author)
                entry = JournalEntry(max(self._entries, default=0) + 1, plan.undoes, 0, file.tell())
                file.flush()
                os.fsync(file.fileno())
            patiently(os.rename, draft, self._path(entry))
        finally:
            if os.path.exists(draft):
                os.unlink(draft)
        self._entries[entry.number] = entry
        return entry.number

    def carry_out(self, number: int, plan: Plan, begun: list[Step]) -> None:
        """Each step is added to `begun` as it is reached."""
        for index, stage in enumerate(writer.stages(plan.steps), 1):
            self._mark(number, index)
            sync_folder(self._folder)
            writer.make(stage, begun)

    def finish(self, number: int) -> None:
        self._mark(number, None)
        total = sum(entry.size for entry in self._entries.values())
        for entry in list(self._entries.values())[:-1]:
            if entry.begun is None and (total > SIZE_LIMIT or len(self._entries) > COUNT_LIMIT):
                total -= entry.size
                self._forget(entry.number)

    def take_back(self, number: int, plan: Plan, begun: Sequence[Step]) -> list[str]:
        """Revert an edit that is not done. Returns the paths that were left because someone else changed them."""
        left, ours = [], set(map(id, begun))
        stages = writer.stages(plan.steps)[: self._entries[number].begun]
        while stages:
            writer.discard_copies(stages[-1])
            left += writer.unmake([step for step in stages.pop() if id(step) in ours])
            if stages or number in self.unsettled:
                self._mark(number, len(stages))
        if number not in self.unsettled:
            self._forget(number)
        return left

    def recover(self, *, starting: bool = False) -> bool:
        """Settle any edit that was cut off: keep it if its last step was made, else take it back. False on failure.

        At a start, one that went to buffers too stays on record until `settle`.
        """
        for entry in [e for e in self._entries.values() if e.begun is not None and e.number not in self.unsettled]:
            try:
                plan = self.read(entry.number)
                stages = writer.stages(plan.steps)
                if stages and not plan.buffers and entry.begun == len(stages) and writer.is_finished(stages[-1]):
                    writer.discard_copies(stages[-1])
                    self.finish(entry.number)
                    continue
                if starting and plan.buffers:
                    self.unsettled[entry.number] = plan.buffers
                left = [self._root.relative(path) for path in self.take_back(entry.number, plan, plan.steps)]
                but = f", but for {some(left, 5)}, which changed since" if left else ""
                self._news.append(f"an edit was cut off before it finished, and has been taken back{but}")
            except Refused as error:
                self._news.append(f"an edit was cut off before it finished, and {error}")
                self._mark(entry.number, None)
            except OSError as error:
                log.warning("recovery failed: %s", error)
                self._news.append(f"an edit was cut off, and could not be taken back yet: {error}")
                return False
        return True

    def settle(self, number: int, left: list[str]) -> None:
        """The buffers have been dealt with, but for those named."""
        if left:
            self._news.append(f"{some(left, 5)} may still have a part of the edit that was cut off; read to check")
        if not self._entries[number].begun:  # else the disk is still to be put back
            self._forget(number)
        del self.unsettled[number]

    def news(self) -> list[str]:
        """What recovery did, told once."""
        news, self._news = self._news, []
        return list(dict.fromkeys(news))

    def last_by(self, author: Author) -> int | None:
        """The author's latest edit that still stands."""
        mine = (number for number, heading in self.standing() if heading.author.id == author.id != NOBODY.id)
        return next(mine, None)

    def standing(self) -> Iterator[tuple[int, RecordHeading]]:
        """The edits that have not been undone and are no undo themselves, the latest first."""
        undone = self.undone()
        for entry in reversed(list(self._entries.values())):
            if entry.begun is None and not entry.undoes and entry.number not in undone:
                yield entry.number, self._heading(entry.number)

    @property
    def last_done(self) -> int:
        return max((entry.number for entry in list(self._entries.values()) if entry.begun is None), default=0)

    def done_between(self, after: int, last: int) -> list[tuple[int, RecordHeading]]:
        """The edits, undos among them, in order."""
        done = (entry.number for entry in list(self._entries.values()) if entry.begun is None)
        return [(number, self._heading(number)) for number in done if after < number <= last]

    def holds(self, number: int) -> bool:
        return number in self._entries

    def undone(self) -> dict[int, int]:
        """The edits that have been undone, each with the number of the undo."""
        undone: dict[int, int] = {}
        for entry in reversed(self._entries.values()):
            if entry.undoes and entry.begun is None and entry.number not in undone:
                undone[entry.undoes] = entry.number
        return undone

    def read(self, number: int) -> Plan:
        if number not in self._entries:
            kept = f"{edit_id(min(self._entries))} to {edit_id(max(self._entries))}" if self._entries else "none"
            raise NotFound(f"there is no edit {edit_id(number)} in the journal, which holds {kept}")
        return self._from_record(number, lambda file: read_plan(file, Spool(os.path.dirname(self._folder))))

    def _heading(self, number: int) -> RecordHeading:
        if number not in self._headings:
            try:
                self._headings[number] = self._from_record(number, read_heading)
            except Refused:
                return UNREADABLE
        return self._headings[number]

    def _from_record(self, number: int, read: Callable[[BinaryIO], T]) -> T:
        try:
            with open(self._path(self._entries[number]), "rb") as file:
                return read(file)
        except (KeyError, FileNotFoundError, Damaged):  # a commit may push it out while the review reads
            raise Refused(f"the record of {edit_id(number)} is damaged, or from a later version of deskmate") from None

    def _path(self, entry: JournalEntry) -> str:
        return os.path.join(self._folder, entry.name)

    def _mark(self, number: int, begun: int | None) -> None:
        entry = self._entries[number]._replace(begun=begun)
        patiently(os.rename, self._path(self._entries[number]), self._path(entry))
        self._entries[number] = entry

    def _forget(self, number: int) -> None:
        if os.path.exists(path := self._path(self._entries[number])):
            patiently(os.unlink, path)
        del self._entries[number]
        self._headings.pop(number, None)


def _entry_of(file: os.DirEntry[str]) -> JournalEntry | None:
    if not (name := _NAME.fullmatch(file.name)):
        return None
    number, undoes, state = name.groups()
    return JournalEntry(int(number), int(undoes), None if state == "done" else int(state), file.stat().st_size)
