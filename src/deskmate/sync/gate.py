"""Many questions at once, or one change."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskmate.base.activity import waiting
from deskmate.base.errors import TimedOut
from deskmate.base.signal import Signal
from deskmate.settings.source import Config


class Gate:
    """A readers-writer lock, first come first served. No question sees half an edit, or a dry run's text."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._moved = 0.0  # when the queue last let a call in
        self._inside = 0
        self._alone = False
        self._queue: deque[tuple[bool, asyncio.Future[None]]] = deque()
        self.contested: Signal[[]] = Signal()  # a change wants in, or a call has to wait: unwanted work should give way

    @property
    def has_queue(self) -> bool:
        return bool(self._queue)

    @asynccontextmanager
    async def enter(self, *, alone: bool) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._queue.append((alone, turn))
        self._admit()
        if alone or not turn.done():
            self.contested.emit()
        try:
            with waiting("another call to finish"):
                await self._wait(turn)
            yield
        finally:
            if turn.done() and not turn.cancelled():
                self._inside -= 1
            turn.cancel()
            self._admit()

    async def _wait(self, turn: asyncio.Future[None]) -> None:
        """As long as the queue moves. No call may stay longer than a change and the check after it can take."""
        mcp = self._config.current.mcp
        limit = 2 * mcp.read_timeout + mcp.timeout if mcp.read_timeout and mcp.timeout else 0
        while not turn.done():
            left = self._moved + limit / 1000 - time.monotonic()
            if limit and left <= 0:
                raise TimedOut(
                    f"timed out waiting for another call, which has held the workspace for over {limit} ms. "
                    "Nothing was changed. If this lasts, the user can run `deskmate restart`."
                )
            await asyncio.wait([turn], timeout=left if limit else None)

    def _admit(self) -> None:
        while self._queue:
            alone, turn = self._queue[0]
            if not turn.cancelled():
                if self._inside and (alone or self._alone):
                    return
                self._inside += 1
                self._alone, self._moved = alone, time.monotonic()
                turn.set_result(None)
            self._queue.popleft()
