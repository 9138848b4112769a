"""Taking an edit that was cut off out of the editors' buffers, which outlive the server that was making it."""

import asyncio
import time
from contextvars import Context

from deskmate.base.activity import CatchUp
from deskmate.base.errors import DeskmateError
from deskmate.documents.commit import Committer
from deskmate.documents.draft import Drafts
from deskmate.documents.journal import Journal
from deskmate.documents.overlays import Overlays
from deskmate.documents.plan import Retype
from deskmate.settings.source import Root
from deskmate.sync.gate import Gate
from deskmate.text.merging import without_change

_REJOIN_SECONDS = 1


class BufferRollback:
    """Takes one change out of a buffer, around what the user has typed since."""

    def __init__(self, overlays: Overlays, drafts: Drafts, committer: Committer) -> None:
        self._overlays, self._drafts, self._committer = overlays, drafts, committer

    async def take_back(self, number: int, change: Retype, catch_up: CatchUp) -> bool:
        """Whether the file is now known to be free of the change. What the user has saved since is theirs."""
        for _ in range(3):  # the user may be typing
            await catch_up()
            if not self._overlays.open(change.path):
                return False
            try:
                draft = self._drafts.new()
                document = draft.document(change.path)
                text = without_change(document.text, change.before, change.after)
                if text is None or (text != document.text and document.state == "saved"):
                    return False
                if text != document.text:
                    draft.write(change.path, text)
                    await self._committer.commit(draft.plan(undoes=number))
                return True
            except DeskmateError:
                continue
        return False


class Recovery:
    """The disk was put back before the server listened. The buffers have to wait until their editors rejoin."""

    def __init__(self, root: Root, journal: Journal, overlays: Overlays, gate: Gate, rollback: BufferRollback) -> None:
        self._root, self._journal, self._overlays = root, journal, overlays
        self._gate, self._rollback = gate, rollback
        self._work: asyncio.Task[None] | None = None

    async def finish(self, catch_up: CatchUp) -> None:
        if self._journal.unsettled:
            self._work = self._work or asyncio.create_task(self._settle(catch_up), context=Context())
            await asyncio.wait([self._work])

    async def _settle(self, catch_up: CatchUp) -> None:
        async with self._gate.changing(), self._gate.writing():
            await self._await_editors()
            for number, changes in sorted(self._journal.unsettled.items(), reverse=True):
                kept = [each for each in changes if not await self._rollback.take_back(number, each, catch_up)]
                left = [self._root.relative(change.path) for change in kept]
                await asyncio.to_thread(self._journal.settle, number, left)

    async def _await_editors(self) -> None:
        paths = [change.path for changes in self._journal.unsettled.values() for change in changes]
        deadline = time.monotonic() + _REJOIN_SECONDS
        while not all(map(self._overlays.open, paths)) and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
