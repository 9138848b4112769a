"""Keeping calls apart: no question sees half an edit or a dry run's text, and no change overtakes another.

There are three locks, always taken in this order:

- the turn, which a change holds from its plan to its check, and which no question needs;
- the servers, shared by the questions that have asked a language server, and held alone to write or to pretend;
- the files, shared by all other questions, and held alone to write.

A writer waits for the slow questions while it holds only the first two, so the quick ones go past it.
"""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from contextvars import ContextVar

from deskmate.base.activity import guarding_servers
from deskmate.base.errors import Shifted
from deskmate.base.signal import Signal
from deskmate.settings.source import Config
from deskmate.sync.lock import SharedLock, Ticket


class Gate:
    """Many questions at once, beside one change that keeps them out only while it writes."""

    def __init__(self, config: Config) -> None:
        self.contested: Signal[[]] = Signal()  # a change wants in, or a call has to wait: unwanted work should give way
        self._turn, self.servers, self.files = (SharedLock(config, self.contested) for _ in range(3))
        self.writes = 0  # how many have begun
        self._tickets: ContextVar[list[Ticket]] = ContextVar("turn")  # of the change in progress; the last is in use

    @property
    def has_queue(self) -> bool:
        return self._turn.has_queue or self.servers.has_queue or self.files.has_queue

    @asynccontextmanager
    async def asking(self, *, can_restart: bool) -> AsyncIterator["GatePass"]:
        """For a question. If it `can_restart`, a write that overtakes it ends it with `Shifted`."""
        gate_pass = GatePass(self, can_restart)
        try:
            await gate_pass.renew()
            with guarding_servers(gate_pass.reach_servers):
                yield gate_pass
        finally:
            gate_pass.close()

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """For a change, from its plan to its check."""
        token = self._tickets.set(tickets := [self._turn.request(alone=True)])
        try:
            await self._turn.wait(tickets[-1])
            yield
        finally:
            self._turn.release(tickets[-1])
            self._tickets.reset(token)

    @asynccontextmanager
    async def stepping_aside(self) -> AsyncIterator[None]:
        """Within `changing`: other changes may go first. After an exception the turn is not taken again."""
        tickets = self._tickets.get()
        self._turn.release(tickets[-1])
        yield
        tickets.append(self._turn.request(alone=True))
        await self._turn.wait(tickets[-1])

    def pretending(self) -> AbstractAsyncContextManager[None]:
        """Within `changing`: no question is put to a language server meanwhile."""
        return self.servers.alone()

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        """Within `changing`: no question is under way meanwhile."""
        async with self.servers.alone(), self.files.alone():
            self.writes += 1
            yield


class GatePass:
    """One question's place in the gate. It shares the files, and trades them for the servers when it first asks one."""

    def __init__(self, gate: Gate, can_restart: bool) -> None:
        self._gate, self._can_restart = gate, can_restart
        self._lock = gate.files
        self._ticket: Ticket | None = self._lock.request(alone=False)
        self._writes = gate.writes

    @property
    def is_overtaken(self) -> bool:
        """Whether a change was written while it waited for the servers, so that what it read before is outdated."""
        return self._writes != self._gate.writes

    async def renew(self) -> None:
        """Before its work begins, or begins again."""
        if self._ticket:
            await self._lock.wait(self._ticket)
        self._writes = self._gate.writes

    async def reach_servers(self) -> None:
        if not self._ticket:  # a task that has outlived the question
            return
        if self._lock is self._gate.files:
            files_ticket = self._ticket
            self._lock, self._ticket = self._gate.servers, self._gate.servers.request(alone=False)
            self._gate.files.release(files_ticket)
        await self._lock.wait(self._ticket)
        if self._can_restart and self._ticket and self.is_overtaken:
            raise Shifted("another agent's edit came first")

    def close(self) -> None:
        if self._ticket:
            self._lock.release(self._ticket)
        self._ticket = None
