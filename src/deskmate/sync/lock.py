"""A readers-writer lock, first come first served."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskmate.base.activity import queueing
from deskmate.base.errors import TimedOut
from deskmate.base.signal import Signal
from deskmate.settings.source import Config
from deskmate.settings.time_limits import longest_call

Ticket = asyncio.Future[None]  # done once its holder is let in


class SharedLock:
    """Held by many, or by one alone. `contested` is emitted when someone asks to be alone, or has to wait."""

    def __init__(self, config: Config, contested: Signal[[]]) -> None:
        self._config, self._contested = config, contested
        self._moved = 0.0  # when the queue last let someone in
        self._inside: set[Ticket] = set()
        self._alone = False
        self._queue: deque[tuple[bool, Ticket]] = deque()

    @property
    def has_queue(self) -> bool:
        return bool(self._queue)

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        ticket = self.request(alone=True)
        try:
            await self.wait(ticket)
            yield
        finally:
            self.release(ticket)

    def request(self, *, alone: bool) -> Ticket:
        """Take a place in the queue. It has to be released, whether or not its turn came."""
        ticket = asyncio.get_running_loop().create_future()
        self._queue.append((alone, ticket))
        self._admit()
        if alone or not ticket.done():
            self._contested.emit()
        return ticket

    def release(self, ticket: Ticket) -> None:
        self._inside.discard(ticket)
        ticket.cancel()
        self._admit()

    async def wait(self, ticket: Ticket) -> None:
        """As long as the queue moves."""
        while not ticket.done():
            limit = longest_call(self._config.current.mcp)
            left = self._moved + limit - time.monotonic()
            if limit and left <= 0:
                raise TimedOut(
                    f"timed out waiting for another call, which has held the workspace for over {limit * 1000:.0f} ms. "
                    "Nothing was changed. If this lasts, the user can run `deskmate restart`."
                )
            with queueing():
                await asyncio.wait([ticket], timeout=left if limit else None)

    def _admit(self) -> None:
        while self._queue:
            alone, ticket = self._queue[0]
            if not ticket.cancelled():
                if self._inside and (alone or self._alone):
                    return
                self._inside.add(ticket)
                self._alone, self._moved = alone, time.monotonic()
                ticket.set_result(None)
            self._queue.popleft()
